"""One run of the engine, from links that fit into it."""

from __future__ import annotations

from typing import Any

from tilefft._core import View
from tilefft._engine.fusion import Framing, PlacedStep, operand_layout
from tilefft._engine.types import complex_type, real_type, type_name, working_type
from tilefft._operators.links import Link, holds_reals, is_real_after, shape_after
from tilefft._operators.machine import Machine
from tilefft._operators.shapes import Like, aligned, broadcast

PRODUCTS = ("multiply", "table")


def array_of(machine: Machine, link: Link, precision: str) -> Any:
    if link.name == "table":
        return machine.table(link.arguments, precision)
    array = machine.cast(link.array, working_type(type_name(link.array), precision))
    return machine.xp.conj(array) if link.is_conjugated else array


class Job:
    """`end` is an overlap or a sum into bands, with what may follow that."""

    def __init__(
        self,
        machine: Machine,
        precision: str,
        x: Any,
        load: list[Link],
        core: Link,
        store: list[Link],
        end: list[Link],
    ) -> None:
        self._machine, self._precision, self._x = machine, precision, x
        self._load, self._core, self._store, self._end = load, core, store, end
        self._cut = load[0].arguments if load and load[0].name == "frames" else None
        self._has_frames = bool(end or (self._cut and any(self._cut[3:5])))
        axes = core.arguments[0].axes
        self._lines = [*axes, axes[0] - 1] if self._cut or end else list(axes)
        is_real = is_real_after([*load, core, *store], holds_reals(x))
        self._dtype = (real_type if is_real else complex_type)(precision)
        self._arrays: list[Any] = []
        #: Of the results, before any sum or `end`.
        self.shape = shape_after([*load, core, *store], tuple(x.shape))
        self.summed: tuple[int, ...] = ()

    def fit(self, wanted: Like) -> None:
        """Makes it sum, repeat and convert its results as far as it can."""
        request, rank = self._core.arguments[0], max(len(self.shape), len(wanted.shape))
        whole = aligned(wanted.shape, rank)
        self.shape = shape = broadcast(self.shape, whole, self._lines)
        if not request.taps and not self._has_frames:
            batch = (axis for axis in range(-rank, 0) if axis not in request.axes)
            self.summed = tuple(axis for axis in batch if shape[axis] > 1 == whole[axis])
        reduced = tuple(1 if axis in self.summed else shape[axis] for axis in range(-rank, 0))
        if not self._end and reduced == whole and working_type(wanted.dtype) == self._dtype:
            self._dtype = wanted.dtype

    def run(self, is_mean: bool) -> Any:
        (request, fusion), x, store = self._core.arguments, self._x, self._store
        second = store[0].array if store and store[0].name == "cross" else None
        if second is not None and type_name(second) != type_name(x):
            both = real_type if holds_reals(x) and holds_reals(second) else complex_type
            x, second = (self._machine.cast(a, both(self._precision)) for a in (x, second))
        source = self._input(x)
        fusion = fusion._replace(
            load=self._steps(self._load) + fusion.load,
            store=self._steps(store) + fusion.store,
            filter=None if self._core.array is None else self._operand(self._core),
            second=None if second is None else self._input(second),
            frames=self._framing() if self._has_frames else None,
            reduce=self.summed,
            reduction="mean" if is_mean else "sum",
            dtype=self._dtype,
        )
        sink = None
        if self._has_frames:
            sink = View(self._dtype, shape_after(self._end, self.shape), (), source.device)
        return self._machine.run_job((request, source, fusion, sink, False), self._arrays)

    def _input(self, x: Any) -> View:
        """Repeated along the batch by its strides. They cut it too, unless the engine does that."""
        if not type_name(x).startswith("int") and real_type(type_name(x)) != self._precision:
            x = self._machine.cast(x, working_type(type_name(x), self._precision))
        x, view = self._machine.readable(x)
        self._arrays.append(x)
        shape = list(aligned(view.shape, len(self.shape)))
        strides = [0] * (len(shape) - len(view.shape)) + list(view.strides)
        strides = [stride if n > 1 else 0 for n, stride in zip(shape, strides, strict=True)]
        if self._cut and not self._has_frames:
            axis, segment, hop = self._cut[:3]
            shape[axis - 1], shape[axis] = self.shape[axis - 1], segment
            strides[axis - 1] = hop * strides[axis]
        kept = self._lines if self._cut else self._core.arguments[0].axes
        return View(view.dtype, broadcast(shape, self.shape, kept), strides, view.device)

    def _framing(self) -> Framing:
        weights, floor = None, None
        for link in self._end:
            if link.name == "log":
                (floor,) = link.arguments
            elif link.array is not None:
                view, rank = self._operand(link), 2 if link.name == "bands" else 1
                weights = View(view.dtype, view.shape[-rank:], view.strides[-rank:], view.device)
        if self._cut:
            _, segment, hop, before, after, mode = self._cut
            return Framing(segment, hop, before, after, mode, False, weights, floor)
        axis, _, hop, before, after, mode = self._end[0].arguments
        return Framing(self.shape[axis], hop, before, after, mode, True, weights, None)

    def _steps(self, links: list[Link]) -> tuple[PlacedStep, ...]:
        return tuple(
            PlacedStep("multiply", (), self._operand(link))
            if link.name in PRODUCTS
            else PlacedStep(link.name, link.arguments[: 1 if link.name == "detrend" else None])
            for link in links
            if link.name not in ("frames", "cross")
        )

    def _operand(self, link: Link) -> View:
        array, view = self._machine.readable(array_of(self._machine, link, self._precision))
        self._arrays.append(array)
        return operand_layout(view.dtype, view.shape, view.strides, view.device)
