"""The rules that both frameworks use: reverse mode, forward mode, and mapping over an axis."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

from tilefft._operators.machine import Machine
from tilefft._operators.shapes import Like, aligned
from tilefft._operators.task import Apply, Task


def pull_back(
    apply: Apply,
    task: Task,
    arrays: Sequence[Any],
    index: int,
    own: Like,
    cotangent: Any,
    is_transposed: bool = False,
) -> Any:
    """The gradient for array `index`, which is like `own`. A multilinear form does not read it."""
    form, hole = task.form, task.hole
    if not form.is_multilinear:
        terms = [
            pull_back(apply, Task(linear, task.dtype), slots, slot, own, cotangent, is_transposed)
            for linear, slots, slot in form.linearized(arrays, index, apply)
        ]
        return functools.reduce(operator.add, terms)
    everything = list(arrays)
    place = len(arrays) if hole is None else hole
    everything.insert(place, cotangent)
    slot = index if index < place else index + 1
    del everything[slot]
    new_hole = None if slot == len(everything) else slot
    return apply(Task(form, own.dtype, new_hole, own.shape, is_transposed), everything)


class FinalGradient(NamedTuple):
    """All of `pull_back` as one piece of work, where nothing will differentiate its result.

    Its arrays are those of the task that are read, and then the cotangent.
    """

    task: Task
    position: int
    own: Like

    def evaluate(self, machine: Machine, arrays: Sequence[Any]) -> Any:
        *given, cotangent = arrays
        if self.task.form.is_multilinear:
            given.insert(self.position, None)

        def apply(task: Task, slots: Sequence[Any]) -> Any:
            return task.evaluate(machine, slots)

        return pull_back(apply, self.task, given, self.position, self.own, cotangent)


def push_forward(apply: Apply, task: Task, arrays: Sequence[Any], tangents: Sequence[Any]) -> Any:
    """A tangent that is None is zero, and not all are."""
    terms = []
    for index, tangent in enumerate(tangents):
        if tangent is None:
            continue
        if task.form.is_multilinear:
            forms = [(task.form, list(arrays), index)]
        else:
            forms = task.form.linearized(arrays, index, apply)
        for form, slots, slot in forms:
            slots[slot] = tangent
            terms.append(apply(task._replace(form=form), slots))
    return functools.reduce(operator.add, terms)


def over_axis(
    apply: Apply, moveaxis: Any, task: Task, arrays: Sequence[Any], axes: Sequence[int | None]
) -> Any:
    """Maps the task over an axis of some arrays, which becomes the first axis of the result."""
    moved = [
        array[None] if axis is None else moveaxis(array, axis, 0)
        for array, axis in zip(arrays, axes, strict=True)
    ]
    count = next(a.shape[0] for a, axis in zip(moved, axes, strict=True) if axis is not None)
    rank = max(len(task.shape or ()), *(array.ndim - 1 for array in moved))
    if -rank - 1 in task.form.line_axes(rank + 1):
        raise NotImplementedError(
            "vmap: it would change the indices that a callback sees. Give x that axis yourself."
        )
    moved = [array[(slice(None), *(None,) * (rank + 1 - array.ndim))] for array in moved]
    if task.shape is None:
        return apply(task, moved)
    result = apply(task._replace(shape=(count, *aligned(task.shape, rank))), moved)
    return result.reshape((count, *task.shape))
