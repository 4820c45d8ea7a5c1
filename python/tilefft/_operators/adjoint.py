"""The adjoint of a linear chain, which is a chain too.

A transform's adjoint goes in the opposite direction, with pad and crop exchanged. Where a transform
counts some elements twice, such as the bins that stand for their own mirror images as well, the
adjoint corrects for that with weights on its load or its store.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tilefft._engine.fusion import PlacedFusion, PlacedStep
from tilefft._engine.job import Request, axes_and_size
from tilefft._operators.links import (
    REAL_PART,
    Link,
    is_real_after,
    result_windows,
    scale,
    shape_after,
    transform,
)
from tilefft._operators.shapes import Shape
from tilefft._operators.tables import Ends

_PAIRS = {"fft": "ifft", "rfft": "irfft", "hfft": "ihfft", "dct": "idct", "dst": "idst"}
_INVERSE = _PAIRS | {inverse: forward for forward, inverse in _PAIRS.items()}

#: What keeps the factor of a transform whose direction is changed.
OPPOSITE_NORM = {None: "forward", "backward": "forward", "ortho": "ortho", "forward": "backward"}


class Arc(NamedTuple):
    """The `stored` indices from `start` on, round an axis of `length`."""

    axis: int
    start: int
    stored: int
    length: int
    fft_order: bool = False

    @property
    def wrapped(self) -> int:
        """How many are stored ahead of `start`."""
        return max(self.start + self.stored - self.length, 0) if self.fft_order else 0

    def weights(self, ends: Sequence[int], at_ends: float, elsewhere: float = 1.0) -> Link:
        places = ((end - self.start) % self.length for end in ends)
        positions = {(i + self.wrapped) % self.stored for i in places if i < self.stored}
        recipe = Ends(self.axis, self.stored, tuple(sorted(positions)), at_ends, elsewhere)
        return Link("table", (recipe,))

    def bin_weights(self, paired: float) -> Link:
        """For the bins of a half spectrum that are not their own mirror images."""
        return self.weights((0,) if self.length % 2 else (0, self.length // 2), 1.0, paired)


class Geometry:
    """Where a transform's input and its result lie on their circles."""

    def __init__(self, link: Link, shape: Shape) -> None:
        request, fusion = link.arguments
        size = axes_and_size(request, shape)[1]
        self.request: Request = request._replace(s=size, is_line=False)
        self.inputs: list[Arc] = []
        self.outputs: list[Arc] = []
        self._shape = shape
        self._fusion: PlacedFusion = fusion
        crops = result_windows(link, size)
        offsets = fusion.offset or (0,) * len(size)
        for axis, n, offset, (start, stop) in zip(request.axes, size, offsets, crops, strict=True):
            is_last, order = axis == request.axes[-1], fusion.fft_order
            room = n
            if is_last and request.family in ("irfft", "hfft"):
                room = n // 2 + 1 - offset
            else:
                offset = (offset + _shift(fusion.load, n)) % n
            self.inputs.append(Arc(axis, offset, min(shape[axis], room), n, order))
            is_halved = is_last and request.family in ("rfft", "ihfft") and link.array is None
            shift = 0 if is_halved else _shift(fusion.store, n)
            self.outputs.append(Arc(axis, (start - shift) % n, stop - start, n, order))

    def gaps(self) -> tuple[tuple[int, int, int], ...]:
        """The axis, place and count of the input that does not fit. In FFT order it is a middle."""
        return tuple(
            (arc.axis, arc.wrapped or arc.stored, self._shape[arc.axis] - arc.stored)
            for arc in self.inputs
            if self._shape[arc.axis] > arc.stored
        )

    def between(self, inputs: Sequence[Arc], outputs: Sequence[Arc]) -> PlacedFusion:
        """With no `outputs`, the whole result is kept."""
        return self._fusion._replace(
            offset=tuple(arc.start for arc in inputs),
            crop=tuple((arc.start, arc.start + arc.stored) for arc in outputs),
            load=(),
            store=(),
        )


def _shift(shifts: tuple[PlacedStep, ...], length: int) -> int:
    """How far the steps move each element up an axis."""
    return sum(1 if step.name == "fftshift" else -1 for step in shifts) * (length // 2)


def adjoint(links: Sequence[Link], shape: Shape, is_real: bool) -> list[Link]:
    """Of links that take values of that shape. If those are real, so are the adjoint's results."""
    backward: list[Link] = []
    for link in links:
        backward = _adjoint_of(link, shape) + [REAL_PART] * is_real + backward
        shape, is_real = shape_after([link], shape), is_real_after([link], is_real)
    return backward


def _adjoint_of(link: Link, shape: Shape) -> list[Link]:
    if link.name == "scale":
        return [scale(link.arguments[0].conjugate())]
    if link.name in ("multiply", "bands"):
        return [link._replace(is_conjugated=not link.is_conjugated)]
    if link.name in ("frames", "overlap_add"):
        axis, _, *others = link.arguments
        name = "frames" if link.name == "overlap_add" else "overlap_add"
        return [Link(name, (axis, shape[axis], *others))]
    if link.name != "transform":
        return [link]

    geometry = Geometry(link, shape)
    request, fusion = geometry.request, geometry.between(geometry.outputs, geometry.inputs)
    restore = [Link("restore", gaps)] if (gaps := geometry.gaps()) else []
    if link.array is not None:
        return [Link(link.name, (request, fusion), link.array, not link.is_conjugated), *restore]
    opposite = request._replace(family=_INVERSE[request.family], norm=OPPOSITE_NORM[request.norm])
    on_load, on_store = _corrections(request, geometry.inputs, geometry.outputs)
    return [*on_load, transform(opposite, fusion), *on_store, *restore]


def _corrections(
    request: Request, inputs: list[Arc], outputs: list[Arc]
) -> tuple[list[Link], list[Link]]:
    """The weights before and after the opposite transform that make it the adjoint."""
    if request.family in ("fft", "ifft"):
        return [], []
    if request.family in ("rfft", "ihfft"):
        return [outputs[-1].bin_weights(0.5)], []
    if request.family in ("irfft", "hfft"):
        return [], [inputs[-1].bin_weights(2.0)]

    is_sine = request.family in ("dst", "idst")
    orthogonal = request.norm == "ortho" if request.orthogonalize is None else request.orthogonalize
    if orthogonal or request.type == 4 or (request.type == 1 and is_sine):
        return [], []

    def at_ends(arcs: list[Arc], factor: float) -> list[Link]:
        ends = (0, -1) if request.type == 1 else (-1,) if is_sine else (0,)
        return [arc.weights(ends, factor) for arc in arcs]

    if request.type == 1:
        return at_ends(outputs, 2.0), at_ends(inputs, 0.5)
    # The inverse of type 2 is type 3, and the reverse.
    if (request.type == 2) == (request.family in ("dct", "dst")):
        return at_ends(outputs, 2.0), []
    return [], at_ends(inputs, 0.5)
