"""Moves a distributed array from one tiling to another, out of place."""

from __future__ import annotations

import dataclasses
import logging
import math
from collections.abc import Sequence
from typing import Any, Literal

from tilefft import _core
from tilefft.distributed._agreement import InvalidReshapeState
from tilefft.distributed._boxes import Box, Slab, as_box
from tilefft.distributed._operation import Operand, Operation, check_choice, copy_of_options
from tilefft.distributed._packages import Buffer, has_strides, packed_strides
from tilefft.distributed._symmetric import allocate_on_gpu, free_symmetric_memory

#: The engine moves bits, so any of its types of the right size serves.
_TYPE_OF_SIZE = {1: "int8", 2: "int16", 4: "float32", 8: "complex64", 16: "complex128"}


@dataclasses.dataclass
class RedistributeOptions:
    logger: logging.Logger | None = None
    blocking: Literal[True, "auto"] = "auto"
    #: The result is in the operand's order, so this can only say which that must be.
    result_layout: Literal["auto", "C", "F"] = "auto"

    def __post_init__(self) -> None:
        check_choice("blocking", self.blocking, True, "auto")
        check_choice("result_layout", self.result_layout, "auto", "C", "F")


Given = Slab | Box | Sequence[Sequence[int]]
Options = RedistributeOptions | dict[str, Any] | None


def _strides_in(order: str, shape: Sequence[int]) -> tuple[int, ...]:
    return packed_strides(shape, range(len(shape))[:: 1 if order == "F" else -1])


def _orders_of(operand: Operand) -> list[str]:
    array = operand.array
    return [o for o in "CF" if has_strides(operand.package, array, _strides_in(o, array.shape))]


def _as_tiling(given: Given, name: str, facts: dict[str, Any]) -> Slab | Box:
    facts[name] = given if isinstance(given, Slab) else "boxes"
    return given if isinstance(given, Slab) else as_box(given, name)


def _own_box(side: Slab | Box, source: Slab | Box, boxes: list[Box], rank: int) -> Box:
    """`boxes` are those of the input or, if that is a slab, its shapes."""
    if isinstance(side, Box):
        return side
    filled = [box for box in boxes if all(box.shape())] or boxes
    lower = [min(ends) for ends in zip(*(box.lower for box in filled), strict=True)]
    shape = [max(box.upper[axis] for box in filled) - start for axis, start in enumerate(lower)]
    if isinstance(source, Slab) and source.partition_dim < len(shape):
        shape[source.partition_dim] = sum(box.upper[source.partition_dim] for box in boxes)
    corners = side.box(rank, shape)
    return Box(*([a + b for a, b in zip(corner, lower, strict=True)] for corner in corners))


class Redistribute(Operation):
    """A move that is planned once. The operand is packed, in C or in Fortran order."""

    _freed_error = InvalidReshapeState
    _names = "input_distribution", "output_distribution"

    def __init__(
        self,
        operand: Any,
        /,
        input_distribution: Given,
        output_distribution: Given,
        *,
        options: Options = None,
        stream: Any = None,
    ) -> None:
        super().__init__()
        with self._agreement("__init__") as facts:
            self.options = copy_of_options(RedistributeOptions, options)
            source = _as_tiling(input_distribution, self._names[0], facts)
            sink = _as_tiling(output_distribution, self._names[1], facts)
            Operand.of(operand, self._context, facts)
        own = source if isinstance(source, Box) else Box((0,) * operand.ndim, operand.shape)
        boxes = self._context._transport.gather_objects(own)
        with self._agreement("__init__") as facts:
            self.input_box, self.output_box = (
                _own_box(side, source, boxes, self._context.process_group.rank)
                for side in (source, sink)
            )
            facts["result_layout"] = self.options.result_layout
            first = self._checked(operand, facts)
            if operand.itemsize not in _TYPE_OF_SIZE:
                raise ValueError(
                    f"operand: a {first.dtype} has {operand.itemsize} bytes. Use elements of 1, 2, "
                    "4, 8 or 16."
                )
        # A box with one long axis, or none, is in both orders.
        orders = self._context._transport.gather_objects(_orders_of(first))
        shared = [order for order in "CF" if all(order in each for each in orders)]
        if not shared:
            raise ValueError(
                f"operand: rank {orders.index(['C'])} has it in C order, but rank "
                f"{orders.index(['F'])} in Fortran order. It must be the same on every rank."
            )
        wanted = self.options.result_layout
        if wanted not in ("auto", *shared):
            raise NotImplementedError(
                f"result_layout: it is {wanted!r}, but the operand is in {shared[0]} order, which "
                f"a move keeps. Put the operand in {wanted} order."
            )
        self._order = shared[0] if wanted == "auto" else wanted
        self._element = _core.View(_TYPE_OF_SIZE[operand.itemsize], (), (), first.device)
        self._operand = first
        self._engine_plan()

    def _checked(self, array: Any, facts: dict[str, Any]) -> Operand:
        operand = self._take(array, facts)
        operand.package.claim(array, writes=False)
        if tuple(array.shape) != self.input_box.shape():
            raise ValueError(
                f"operand: its shape is {tuple(array.shape)}, but that of {self._names[0]} is "
                f"{self.input_box.shape()}. Make them the same."
            )
        if not _orders_of(operand):
            raise ValueError("operand: it is in neither C nor Fortran order. Pass a packed array.")
        return operand

    def _engine_plan(self) -> Any:
        if not self._plans:
            step = -1 if self._order == "F" else 1
            source, sink = (
                (box.lower[::step], box.upper[::step]) for box in (self.input_box, self.output_box)
            )
            self._plans[0] = _core.Redistribution(
                self._context._engine, self._element, (source, sink)
            )
        return self._plans[0]

    def plan(self, stream: Any = None) -> None:
        """Only meets the other ranks, since the move was planned when it was made."""
        with self._agreement("plan"):
            pass
        self._is_planned = True

    def reset_operand(self, operand: Any = None, *, stream: Any = None) -> None:
        """Takes another operand of the same package, dtype, device and layout."""
        if operand is None:
            return self.release_operand()
        with self._agreement("reset_operand") as facts:
            taken = self._checked(operand, facts)
            if self._order not in _orders_of(taken):
                raise ValueError(f"operand: it is not in {self._order} order, as the first was.")
        self._operand = taken

    reset_operand_unchecked = reset_operand

    def execute(
        self,
        stream: Any = None,
        release_workspace: bool = False,
        sync_symmetric_memory: bool = True,
    ) -> Any:
        """Returns a new array. On a GPU it is symmetric memory, which the caller frees."""
        shape = self.output_box.shape()
        with self._agreement("execute") as facts:
            operand, queue = self._ready(stream, writes=False)
            facts["release_workspace"] = bool(release_workspace)
            size = math.prod(shape) * operand.array.itemsize
            buffer: Buffer | None = (
                operand.package.allocate_on_cpu(size) if operand.device < 0 else None
            )
        plan = self._engine_plan()
        buffer = buffer or allocate_on_gpu(self._context, operand.package, size, True)
        result = operand.package.array(
            buffer, operand.array.dtype, shape, _strides_in(self._order, shape)
        )
        try:
            self._run(plan, operand.buffer, buffer, device=operand.device, stream=queue)
        except TypeError:
            with self._context:
                free_symmetric_memory(result)
            raise
        del plan
        if release_workspace:
            self._release_workspace()
        return result


def redistribute(
    operand: Any,
    /,
    input_distribution: Given,
    output_distribution: Given,
    *,
    sync_symmetric_memory: bool = True,
    options: Options = None,
    stream: Any = None,
) -> Any:
    """Returns this rank's part, by `output_distribution`, of the array that the ranks give."""
    with Redistribute(operand, input_distribution, output_distribution, options=options) as move:
        move.plan()
        return move.execute(stream)
