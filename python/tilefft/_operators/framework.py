"""A library that has operators of its own, and the way from a call to one of its tasks."""

from __future__ import annotations

import abc
import functools
import re
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from tilefft import _core
from tilefft._core import View
from tilefft._engine.cache import add_shortcut
from tilefft._engine.fusion import (
    Fusion,
    PlacedFusion,
    PlacedStep,
    callbacks_of,
    operand_layout,
    operand_type,
    parse,
)
from tilefft._engine.job import Request, axes_and_size, make_job
from tilefft._engine.library import Library, library_of
from tilefft._engine.types import complex_type, is_complex, precision_of, type_name
from tilefft._operators.chain import chain_of
from tilefft._operators.eager import repeater_of, run_now
from tilefft._operators.links import CONJUGATE, Link, transform
from tilefft._operators.stored import with_numbers
from tilefft._operators.task import Task

_SHIFTS = ("fftshift", "ifftshift")


class Framework(Library, abc.ABC):
    @abc.abstractmethod
    def apply(self, task: Task, arrays: Sequence[Any]) -> Any:
        """Runs it in whichever way the arrays need."""

    @abc.abstractmethod
    def example(self, array: Any) -> View:
        """Its type and device, with the shape that it has in this call."""

    @abc.abstractmethod
    def adopt(self, value: Any, name: str, like: Any) -> Any:
        """A number or an array, as one of this library that can go with `like`."""

    @abc.abstractmethod
    def arange(self, count: int, like: Any) -> Any:
        """In the widest float."""

    @abc.abstractmethod
    def sort(self, x: Any, axis: int) -> Any: ...

    @abc.abstractmethod
    def pad(self, x: Any, axis: int, before: int, after: int) -> Any:
        """With zeros. `axis` counts from the end."""

    def task_repeater(self, task: Task, arrays: Sequence[Any]) -> Callable[[Sequence[Any]], Any]:
        """The shortest way to apply it again, to arrays with the same `signature`."""
        return functools.partial(self.apply, task)

    def example_number(self, number: Any) -> int:
        """What a symbolic length is in this call."""
        return int(number)

    def write(self, out: Any, result: Any, adds: bool) -> Any:
        """Puts the result into `out`, or adds it, in a library whose arrays can change."""
        raise NotImplementedError

    def describe(self, x: Any) -> tuple[Any, View]:
        if not self.needs_operator(x):
            return self.take(x)
        x = self.cast(x, self.loaded_type(x))
        return x, self.example(x)

    def operate(
        self, request: Request, x: Any, out: Any, fusion: Fusion, key: Hashable, arrays: list[Any]
    ) -> Any:
        given = [x, *arrays]
        if library_of(x) is not self:
            x = self.adopt(x, "x", None)
        if out is not None and (library_of(out) is not self or self.is_immutable):
            raise TypeError(
                f"out: a {type(out).__name__} cannot take this result of {self.name}'s. Use the "
                "array that is returned."
            )
        if not request.axes and not fusion and not axes_and_size(request, self.shape_of(x))[0]:
            return x if out is None else self.write(out, x, False)
        task, slots, adds = self._task(request, x, out, fusion)
        if out is not None:
            return self.write(out, self.apply(task, slots), adds)
        result = self.apply(task, slots)
        places = {id(array): place for place, array in enumerate(given)}
        if key is not None and len(places) == len(given) and {*map(id, slots)} == {*places}:
            order = [places[id(slot)] - 1 for slot in slots[1:]]
            repeat = self.task_repeater(task, slots)
            add_shortcut(key, lambda x, arrays: repeat([x, *[arrays[i] for i in order]]))
        return result

    def _task(
        self, request: Request, x: Any, out: Any, fusion: Fusion
    ) -> tuple[Task, list[Any], bool]:
        """Checks the call as the engine would. Also says whether it adds to its output."""
        if any(step.array is not None for step in callbacks_of(fusion)):
            raise ValueError(
                f"user: {self.name} cannot see what a callback does with this array, and must see "
                "this whole call. Drop the array, or make the call outside autograd and tracers."
            )
        stored = self.without_lazy_conjugate(x) if fusion.get("load") is None else None
        x = x if stored is None else stored
        x = self.cast(x, self.loaded_type(x))
        if request.family in ("irfft", "hfft") and not is_complex(type_name(x)):
            x = self.cast(x, complex_type(type_name(x)))
        source, operands = self.example(x), []

        def operand(value: Any, name: str, least: str) -> View:
            array = self.adopt(value, name, x)
            operands.append(self.cast(array, operand_type(type_name(array), least)))
            view = self.example(operands[-1])
            return operand_layout(view.dtype, view.shape, (), source.device)

        placed = parse(fusion, source, operand)
        example = with_numbers((request, placed), self.example_number)
        job = make_job(example[0], source, example[1], None if out is None else self.example(out))
        _core.validate(job.source, job.sink, job.options)

        rank = x.ndim
        # A model that is trained on grids keeps their shape, where sequences differ in length.
        is_grid = len(job.options.axes) > 1 and any(map(self.is_tracked, (x, *operands)))
        request = request._replace(
            axes=tuple(axis - rank for axis in job.options.axes),
            is_planned=request.is_planned
            or self.has_fixed_shape(x)
            or (is_grid and self.is_concrete(x)),
        )
        links = [CONJUGATE] * (stored is not None) + _links(request, placed, operands)
        form, slots = chain_of(x, links, precision_of(source.dtype, placed.dtype))
        form = form._replace(
            reduce=tuple(axis - rank for axis in job.options.reduce),
            divisor=None if placed.reduction == "mean" else 1,
        )
        return Task(form, job.dtype), slots, PlacedStep("add_to_output") in placed.store


def _links(request: Request, placed: PlacedFusion, operands: list[Any]) -> list[Link]:
    load, store = ([s for s in side if s.name in _SHIFTS] for side in (placed.load, placed.store))
    geometry = placed._replace(
        load=tuple(load), store=tuple(store), filter=None, reduce=(), reduction="sum", dtype=None
    )
    if PlacedStep("add_to_output") in placed.store[:-1]:
        raise ValueError("store: under a tracer, add_to_output must come last. Move it there.")
    arrays = iter(operands)

    def side(steps: tuple[PlacedStep, ...]) -> list[Link]:
        return [
            Link(
                name,
                (*arguments, request, geometry) if name == "detrend" else arguments,
                None if layout is None else next(arrays),
            )
            for name, arguments, layout in steps
            if name not in (*_SHIFTS, "add_to_output") and arguments != ("none",)
        ]

    before, after = side(placed.load), side(placed.store)
    return [*before, transform(request, geometry, next(arrays, None)), *after]


def check_version(name: str, version: str, oldest: tuple[int, ...]) -> None:
    if tuple(map(int, re.findall(r"\d+", version)[:3])) < oldest:
        raise ImportError(
            f"{name}: its version is {version}, and tilefft needs {'.'.join(map(str, oldest))} or "
            "later. Upgrade it, or pass NumPy arrays."
        )


def run_task(library: Library, task: Task, arrays: Sequence[Any]) -> Any:
    """On arrays of any library."""
    if isinstance(library, Framework):
        return library.apply(task, arrays)
    return run_now(library, task, arrays)


def task_repeater(
    library: Library, task: Task, arrays: Sequence[Any]
) -> Callable[[Sequence[Any]], Any]:
    """The shortest way to do that again, on arrays with the same `signature`."""
    if isinstance(library, Framework):
        return library.task_repeater(task, arrays)
    return repeater_of(library, task, arrays) or functools.partial(run_now, library, task)
