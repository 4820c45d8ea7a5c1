"""Runs a chain as one job of the engine. Only what the job has no room for is done around it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

from tilefft._core import View
from tilefft._engine.fusion import PlacedStep, operand_layout
from tilefft._engine.types import complex_type, real_type, type_name, working_type
from tilefft._operators.conjugates import settled
from tilefft._operators.links import (
    NONLINEAR,
    REAL_PART,
    Link,
    holds_reals,
    is_real_after,
    multiply,
    position_of_transform,
    scale,
    shape_after,
)
from tilefft._operators.machine import Machine
from tilefft._operators.shapes import Like, Shape, aligned, broadcast
from tilefft._operators.tables import table_size
from tilefft._operators.unfused import conformed, run_unfused

#: On each side of a job.
_MOST_STEPS, _MOST_ARRAYS = 6, 2

_PRODUCTS = ("multiply", "table")


def run_chain(machine: Machine, x: Any, links: Sequence[Link], wanted: Like, terms: int = 1) -> Any:
    """The result is summed or broadcast to the wanted shape, and divided by `terms`."""
    precision = real_type(wanted.dtype)
    is_real = holds_reals(x)
    links = settled([*links, *[REAL_PART] * holds_reals(wanted)], is_real)
    middle = position_of_transform(links)
    if middle is None:
        links += [scale(1 / terms)] * (terms > 1)
        return conformed(machine, run_unfused(machine, x, links, precision), wanted)

    before, core, after = links[:middle], links[middle], links[middle + 1 :]
    family = core.arguments[0].family
    if family in ("irfft", "hfft") and is_real:
        x, before = _complex_first(machine, x, before, precision)
    is_trig = "fft" not in family
    has_room = not is_trig or holds_reals(x)
    early, load = _split_load(_merged(machine, before, precision), has_room)
    x = run_unfused(machine, x, early, precision)
    if family in ("irfft", "hfft") and holds_reals(x):
        x = machine.cast(x, complex_type(precision))

    is_real = is_real_after([*load, core], holds_reals(x))
    store, late = _split_store(_merged(machine, after, precision), has_room, is_real)
    fused = [*load, core, *store]
    dtype = real_type(precision) if is_real_after(store, is_real) else complex_type(precision)
    shape = shape_after(fused, tuple(x.shape))
    rank = max(len(shape), len(wanted.shape))
    shape, whole = aligned(shape, rank), aligned(wanted.shape, rank)
    lines = {*core.arguments[0].axes, *(k.arguments[0] - 1 for k in load if k.name == "frames")}
    summed: tuple[int, ...] = ()
    if not late and not core.arguments[0].taps:
        summed = tuple(a for a in range(-rank, 0) if shape[a] > 1 == whole[a])
        summed = tuple(a for a in summed if a not in core.arguments[0].axes)
        shape = broadcast(shape, whole, list(lines))
    is_mean = terms > 1 and terms == math.prod(shape[axis] for axis in summed)
    if terms > 1 and not is_mean:
        return run_chain(machine, x, [*fused, *late, scale(1 / terms)], wanted)
    reduced = tuple(1 if axis in summed else shape[axis] for axis in range(-rank, 0))
    if not late and reduced == whole and working_type(wanted.dtype) == dtype:
        dtype = wanted.dtype
    result = _Job(machine, precision, shape, lines).run(
        x, load, core, store, summed, is_mean, dtype
    )
    return conformed(machine, run_unfused(machine, result, late, precision), wanted)


def _complex_first(
    machine: Machine, x: Any, links: list[Link], precision: str
) -> tuple[Any, list[Link]]:
    """A C2R takes complex input, so a real one changes places with its first complex factor."""
    for i, link in enumerate(links):
        if link.name == "multiply" and not holds_reals(link.array):
            if link.array.shape[-x.ndim :] == broadcast(link.array.shape, x.shape):
                return link.array, [*links[:i], multiply(x), *links[i + 1 :]]
        if link.name not in (*_PRODUCTS, "scale"):
            break
    return x, links


def _merged(machine: Machine, links: list[Link], precision: str) -> list[Link]:
    """While a side has too many arrays, multiplies its two smallest real ones together."""
    links = list(links)
    while sum(link.name in _PRODUCTS for link in links) > _MOST_ARRAYS:
        pairs = [
            (i, j)
            for i, j in itertools.combinations(range(len(links)), 2)
            if _is_real_product(links[i]) and _is_real_product(links[j])
            if not any(link.name in (*NONLINEAR, "restore", "detrend") for link in links[i:j])
        ]
        if not pairs:
            break
        i, j = min(pairs, key=lambda pair: sum(_size(links[k]) for k in pair))
        one, other = links[i], links.pop(j)
        if one.name == other.name == "table":
            links[i] = Link("table", one.arguments + other.arguments)
        else:
            links[i] = multiply(math.prod(_array(machine, k, precision) for k in (one, other)))
    return links


def _is_real_product(link: Link) -> bool:
    return link.name == "table" or (link.name == "multiply" and holds_reals(link.array))


def _size(link: Link) -> int:
    return table_size(link.arguments) if link.name == "table" else math.prod(link.array.shape)


def _array(machine: Machine, link: Link, precision: str) -> Any:
    if link.name == "table":
        return machine.table(link.arguments, precision)
    array = machine.cast(link.array, working_type(type_name(link.array), precision))
    return machine.xp.conj(array) if link.is_conjugated else array


def _fits(steps: Sequence[Link]) -> bool:
    names = [step.name for step in steps]
    return (
        len(names) <= _MOST_STEPS
        and sum(name in _PRODUCTS for name in names) <= _MOST_ARRAYS
        and not {"frames", "detrend", "overlap_add", "restore"} & set(names)
    )


def _split_load(links: list[Link], has_room: bool) -> tuple[list[Link], list[Link]]:
    for start in range(len(links) if has_room else 0):
        steps = links[start:]
        for name in ("frames", "detrend"):
            steps = steps[1:] if steps and steps[0].name == name else steps
        if _fits(steps):
            return links[:start], links[start:]
    return links, []


def _split_store(links: list[Link], has_room: bool, is_real: bool) -> tuple[list[Link], list[Link]]:
    """Real results stay real in a job."""
    for stop in range(len(links) if has_room else 0, 0, -1):
        steps = [link for link in links[:stop] if link.name != "cross"]
        if _fits(steps) and (not is_real or is_real_after(steps, True)):
            return links[:stop], links[stop:]
    return [], links


class _Job:
    """Gathers the arrays of one run. `shape` is the result's before any sum."""

    def __init__(self, machine: Machine, precision: str, shape: Shape, lines: set[int]) -> None:
        self._machine, self._precision, self._shape, self._lines = machine, precision, shape, lines
        self._arrays: list[Any] = []

    def run(
        self,
        x: Any,
        load: list[Link],
        core: Link,
        store: list[Link],
        summed: tuple[int, ...],
        is_mean: bool,
        dtype: str,
    ) -> Any:
        request, fusion = core.arguments
        frames = load[0].arguments if load and load[0].name == "frames" else None
        second = store[0].array if store and store[0].name == "cross" else None
        if second is not None and type_name(second) != type_name(x):
            both = real_type if holds_reals(x) and holds_reals(second) else complex_type
            x, second = (self._machine.cast(array, both(dtype)) for array in (x, second))
        source = self._input(x, frames)
        fusion = fusion._replace(
            load=self._steps(load) + fusion.load,
            store=self._steps(store) + fusion.store,
            filter=None if core.array is None else self._operand(core),
            second=None if second is None else self._input(second, frames),
            reduce=summed,
            reduction="mean" if is_mean else "sum",
            dtype=dtype,
        )
        return self._machine.run_job((request, source, fusion, None, False), self._arrays)

    def _input(self, x: Any, frames: tuple[int, int, int] | None) -> View:
        """Cut into segments and repeated along the batch, both by its strides."""
        if not type_name(x).startswith("int") and real_type(type_name(x)) != self._precision:
            x = self._machine.cast(x, working_type(type_name(x), self._precision))
        x, view = self._machine.readable(x)
        self._arrays.append(x)
        rank = len(self._shape)
        shape = list(aligned(view.shape, rank))
        strides = [0] * (rank - len(view.shape)) + list(view.strides)
        strides = [stride if n > 1 else 0 for n, stride in zip(shape, strides, strict=True)]
        if frames:
            axis, segment, hop = frames
            shape[axis - 1], shape[axis] = (shape[axis] - segment) // hop + 1, segment
            strides[axis - 1] = hop * strides[axis]
        return View(
            view.dtype, broadcast(shape, self._shape, list(self._lines)), strides, view.device
        )

    def _steps(self, links: list[Link]) -> tuple[PlacedStep, ...]:
        return tuple(
            PlacedStep("multiply", (), self._operand(link))
            if link.name in _PRODUCTS
            else PlacedStep(
                link.name, link.arguments[:1] if link.name == "detrend" else link.arguments
            )
            for link in links
            if link.name not in ("frames", "cross")
        )

    def _operand(self, link: Link) -> View:
        array, view = self._machine.readable(_array(self._machine, link, self._precision))
        self._arrays.append(array)
        return operand_layout(view.dtype, view.shape, view.strides, view.device)
