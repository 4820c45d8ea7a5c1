"""What an operator computes, as plain data.

A form is a function f of some arrays, its slots. With a cotangent g it gives the number Re <g, f>.
If f is linear in a slot, then the gradient for that slot is the one array whose inner product with
the slot gives that number, and it does not depend on the slot: so we call it a hole. The result f
is itself the hole at g. Every derivative of a hole is another hole of the same form, which is why
one operator serves for a job, its backward pass and all that are beyond.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from tilefft._operators.machine import Machine
from tilefft._operators.shapes import Like, Shape

#: Runs a task as an operator of the framework, which can differentiate that in turn.
Apply = Callable[["Task", Sequence[Any]], Any]


class Form(Protocol):
    """Its axes count from the end, and its slots broadcast along all but its `line_axes`."""

    @property
    def is_multilinear(self) -> bool: ...

    def line_axes(self, rank: int) -> set[int]: ...

    def result_shape(self, shapes: Sequence[Shape]) -> Shape:
        """The lengths may be symbolic."""

    def for_shapes(self, shapes: Sequence[Shape]) -> Form:
        """A form whose results for parts of this batch add up to the result for all of it."""

    def result(self, machine: Machine, slots: Sequence[Any], wanted: Like) -> Any: ...

    def gradient(
        self, machine: Machine, slots: Sequence[Any], hole: int, g: Any, is_transposed: bool
    ) -> Any:
        """Of a multilinear form. The slot at `hole` is a `Like`."""

    def linearized(
        self, slots: Sequence[Any], slot: int, apply: Apply
    ) -> list[tuple[Form, list[Any], int]]:
        """Multilinear forms with their slots, whose derivatives add up to this one's for `slot`."""


class Task(NamedTuple):
    """Its arrays are the slots, or for a gradient the other slots and then g."""

    form: Form
    dtype: str
    #: None for the result.
    hole: int | None = None
    #: What to sum or broadcast to. By default, that of the result.
    shape: Shape | None = None
    #: JAX pairs complex arrays without a conjugate, where PyTorch takes the inner product.
    is_transposed: bool = False

    def result_shape(self, shapes: Sequence[Shape]) -> Shape:
        return self.form.result_shape(shapes) if self.shape is None else self.shape

    def slots(self, arrays: Sequence[Any]) -> list[Any]:
        """With a `Like` in the hole, and without g."""
        if self.hole is None:
            return list(arrays)
        hole = Like(self.shape or (), self.dtype)
        return [*arrays[: self.hole], hole, *arrays[self.hole : -1]]

    def for_arrays(self, arrays: Sequence[Any]) -> Task:
        shapes = [tuple(slot.shape) for slot in self.slots(arrays)]
        return self._replace(form=self.form.for_shapes(shapes))

    def evaluate(self, machine: Machine, arrays: Sequence[Any]) -> Any:
        wanted = Like(self.result_shape([tuple(a.shape) for a in arrays]), self.dtype)
        if 0 in wanted.shape or any(0 in array.shape for array in arrays):
            return machine.zeros(wanted)
        if self.hole is None:
            return self.form.result(machine, arrays, wanted)
        slots = self.slots(arrays)
        return self.form.gradient(machine, slots, self.hole, arrays[-1], self.is_transposed)
