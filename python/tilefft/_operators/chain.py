"""A transform with its steps and its sum, as a form. Its first slot is the input."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from tilefft._engine.types import complex_type, real_type, type_name
from tilefft._operators.adjoint import Geometry, adjoint
from tilefft._operators.fused import run_chain
from tilefft._operators.links import (
    CONJUGATE,
    NONLINEAR,
    REAL_PART,
    Link,
    holds_reals,
    is_real_after,
    multiply,
    position_of_transform,
    scale,
    shape_after,
    transform,
)
from tilefft._operators.machine import Machine
from tilefft._operators.shapes import Like, Shape
from tilefft._operators.task import Apply, Form, Task
from tilefft._operators.unfused import conformed, reciprocal


class Chain(NamedTuple):
    links: tuple[Link, ...]
    #: Of the arithmetic: "float32" or "float64".
    precision: str
    is_multilinear: bool
    reduce: tuple[int, ...] = ()
    #: What the sum is divided by, or None for the number of its terms.
    divisor: int | None = 1

    def line_axes(self, rank: int) -> set[int]:
        axes: set[int] = set()
        for link in self.links:
            if link.name == "callback":
                return set(range(-rank, 0))
            if link.name in ("transform", "detrend"):
                axes.update(link.arguments[-2].axes)
            elif link.name == "bands":
                axes.update((-2, -1))
            elif link.name in ("frames", "overlap_add"):
                axes.update((link.arguments[0] - 1, link.arguments[0]))
            elif link.name == "table":
                axes.update(recipe.axis for recipe in link.arguments)
        return axes

    def result_shape(self, shapes: Sequence[Shape]) -> Shape:
        shape = self._unsummed_shape(shapes)
        return tuple(1 if axis in self.reduce else shape[axis] for axis in range(-len(shape), 0))

    def for_shapes(self, shapes: Sequence[Shape]) -> Chain:
        shape = self._unsummed_shape(shapes)
        return self._replace(divisor=self.divisor or math.prod(shape[a] for a in self.reduce))

    def result(self, machine: Machine, slots: Sequence[Any], wanted: Like) -> Any:
        return run_chain(machine, slots[0], self._bound(slots), wanted, self._terms(slots))

    def gradient(
        self, machine: Machine, slots: Sequence[Any], hole: int, g: Any, is_transposed: bool
    ) -> Any:
        x, links, wanted, terms = slots[0], self._bound(slots), slots[hole], self._terms(slots)
        links += [scale(1 / terms)] * (terms > 1)
        flip = [CONJUGATE] * is_transposed
        links += flip
        if hole == 0:
            back = adjoint(links, tuple(x.shape), holds_reals(x))
            return run_chain(machine, g, back + flip, wanted)

        place = self._places()[hole - 1]
        before, link = links[:place], links[place]
        flip += [CONJUGATE] * link.is_conjugated
        shape = shape_after(links[: place + 1], tuple(x.shape))
        is_real = is_real_after(links[: place + 1], holds_reals(x))
        back = adjoint(links[place + 1 :], shape, is_real)
        if link.name == "transform":
            before, back = _to_spectra(before, link, back, tuple(x.shape))

        def value(array: Any, chain: list[Link]) -> Any:
            return run_chain(machine, array, chain, self._like_after(chain, array))

        if link.name == "bands":
            product = machine.matmul(value(g, back).swapaxes(-1, -2), value(x, before))
            return conformed(machine, product, wanted)
        # The factor's gradient is conj(what comes to it) times what comes back to it.
        if position_of_transform(before) is None:
            back.append(multiply(value(x, before), is_conjugated=True))
            return run_chain(machine, g, back + flip, wanted)
        if link.name == "transform" and _can_cross(x, before, g, back):
            return run_chain(machine, x, [*before, Link("cross", (), g), *back[1:], *flip], wanted)
        return run_chain(machine, x, [*before, CONJUGATE, multiply(value(g, back)), *flip], wanted)

    def linearized(
        self, slots: Sequence[Any], slot: int, apply: Apply
    ) -> list[tuple[Form, list[Any], int]]:
        x, links = slots[0], self._bound(slots)
        place = -1 if slot == 0 else self._places()[slot - 1]
        cross = next((i for i, link in enumerate(links) if link.name == "cross"), None)
        if cross is None or place > cross:
            return [self._linearized(x, links, place, apply)]
        # conj(X) Y is also the conjugate of conj(Y) X.
        swapped = [*links[:cross], Link("cross", (), x), CONJUGATE, *links[cross + 1 :]]
        terms = [] if place == cross else [self._linearized(x, links, place, apply)]
        if place >= 0:
            own = -1 if place == cross else place
            terms.append(self._linearized(links[cross].array, swapped, own, apply))
        return terms

    def _linearized(
        self, x: Any, links: list[Link], place: int, apply: Apply
    ) -> tuple[Form, list[Any], int]:
        """For the array of the link at `place`, or at -1 for the input."""

        def value(array: Any, chain: list[Link]) -> Any:
            form, arrays = chain_of(array, chain, self.precision)
            return apply(Task(form, self._like_after(chain, array).dtype), arrays)

        # Up to the last nonlinear link ahead of the slot, all is just another input.
        start = max((i + 1 for i in range(place) if links[i].name in NONLINEAR), default=0)
        linear: list[Link] = []
        slot = 0
        for i, link in enumerate(links[start:], start):
            if i == place:
                slot = 1 + sum(other.array is not None for other in linear)
            if link.name == "cross":
                linear += [CONJUGATE, multiply(value(link.array, links[:i]))]
            elif link.name == "normalize":
                count, window = shape_after(links[: i - 1], tuple(x.shape))[-2], link.array
                shape = (*window.shape[:-2], count, window.shape[-1])
                repeat = Task(chain_of(window, [], self.precision)[0], self.precision, shape=shape)
                windows = apply(repeat, [window])
                gain = reciprocal(value(windows * windows, [links[i - 1]]))
                linear.append(multiply(gain))
                if i == place:  # Then only the sum of squares changes.
                    change = -2 * gain * value(x, links[: i + 1])
                    linear = [multiply(windows), links[i - 1], multiply(change)]
                    x, start, slot = window, 0, 0
            elif link.name in NONLINEAR:
                linear += _tangent(link, lambda *more, x=x, i=i: value(x, [*links[:i], *more]))
            else:
                linear.append(link)
        form, slots = chain_of(value(x, links[:start]) if start else x, linear, self.precision)
        return form._replace(reduce=self.reduce, divisor=self.divisor), slots, slot

    def _places(self) -> list[int]:
        """Of the links that take the slots after the first."""
        return [i for i, link in enumerate(self.links) if link.array]

    def _bound(self, slots: Sequence[Any]) -> list[Link]:
        arrays = iter(slots[1:])
        return [link._replace(array=next(arrays)) if link.array else link for link in self.links]

    def _unsummed_shape(self, shapes: Sequence[Shape]) -> Shape:
        return shape_after(self._bound([Like(shape, "") for shape in shapes]), tuple(shapes[0]))

    def _terms(self, slots: Sequence[Any]) -> int:
        return self.divisor or self.for_shapes([slot.shape for slot in slots]).divisor or 1

    def _like_after(self, links: Sequence[Link], x: Any) -> Like:
        kind = real_type if is_real_after(links, holds_reals(x)) else complex_type
        return Like(shape_after(links, tuple(x.shape)), kind(self.precision))


def chain_of(x: Any, links: Sequence[Link], precision: str) -> tuple[Chain, list[Any]]:
    """The form of links that hold their arrays, and its slots."""
    plain = tuple(link if link.array is None else link._replace(array=True) for link in links)
    is_multilinear = not any(link.name in NONLINEAR for link in links)
    arrays = [link.array for link in links if link.array is not None]
    return Chain(plain, precision, is_multilinear), [x, *arrays]


def _tangent(link: Link, value: Any) -> list[Link]:
    """The links that do to a small change what a nonlinear step does. `value` gives its input."""
    name = link.name
    if name == "magnitude":
        return [multiply(value(Link("sign")), is_conjugated=True), REAL_PART]
    if name == "squared_magnitude":
        return [multiply(value(), is_conjugated=True), REAL_PART, scale(2)]
    if name == "callback":
        raise ValueError(
            "callback: it has no derivative, and one was asked for. Write the step as operations "
            "of the framework, or keep gradients from this call."
        )
    u = value()
    if name == "log":
        return [multiply(reciprocal(u * (u >= link.arguments[0])))]
    if holds_reals(u):
        return [scale(0)]
    # The angle changes by Im(du / u), and the sign turns by that much.
    turn = [multiply(-1j * reciprocal(u)), REAL_PART]
    return turn if name == "angle" else [*turn, scale(1j), multiply(value(Link("sign")))]


def _to_spectra(
    before: list[Link], link: Link, back: list[Link], shape: Shape
) -> tuple[list[Link], list[Link]]:
    """Extends the chains on each side of a filter to the spectrum that it multiplies."""
    geometry = Geometry(link, shape_after(before, shape))
    request = geometry.request._replace(norm=None)
    size = request.s or ()
    weights = [scale(1 / math.prod(size))]
    if request.family == "rfft":
        weights.append(
            geometry.inputs[-1]._replace(start=0, stored=size[-1] // 2 + 1).bin_weights(2)
        )
    return (
        [*before, transform(request, geometry.between(geometry.inputs, ()))],
        [*back, transform(request, geometry.between(geometry.outputs, ())), *weights],
    )


def _can_cross(x: Any, before: list[Link], g: Any, back: list[Link]) -> bool:
    """Whether one job can transform both."""
    if len(before) > 1 or back[0].name != "transform" or before[0] != back[0]:
        return False
    axes = before[0].arguments[0].axes
    return type_name(x) == type_name(g) and all(x.shape[a] == g.shape[a] for a in axes)
