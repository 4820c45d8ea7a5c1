"""Which part of a global array a rank holds."""

from __future__ import annotations

import copy
import numbers
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, TypeVar

from tilefft import _core
from tilefft._engine.arguments import bounded, integers
from tilefft.distributed._context import current_context

_Self = TypeVar("_Self", bound="Distribution")


class Distribution:
    """Which part of a global array each rank holds: a `Slab` or a `Box`."""

    def copy(self: _Self) -> _Self:
        return copy.copy(self)


class Slab(Distribution):
    """Splits one axis. Of a length S, rank r of P holds S // P, and one more if r < S % P."""

    X: ClassVar[Slab]
    Y: ClassVar[Slab]
    Z: ClassVar[Slab]

    def __init__(self, partition_dim: int, ndim: int | None = None) -> None:
        is_axis = isinstance(partition_dim, numbers.Integral) and 0 <= partition_dim < (ndim or 16)
        if not is_axis:
            raise ValueError(f"partition_dim: {partition_dim!r} is no axis. Count them from 0.")
        self.partition_dim, self.ndim = int(partition_dim), ndim

    @property
    def name(self) -> str:
        axis = self.partition_dim
        return f"Slab.{'XYZ'[axis]}" if axis < 3 else f"Slab({axis})"

    def __repr__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Slab) and other.partition_dim == self.partition_dim

    def __hash__(self) -> int:
        return self.partition_dim

    def box(self, rank: int, global_shape: Sequence[int]) -> Box:
        """Of a rank of the context in use."""
        ranks = current_context().process_group.nranks
        own, shape = bounded(rank, "rank", 0, ranks - 1), integers(global_shape, "global_shape")
        return Box(*_core.slab_box(self.partition_dim, own, ranks, shape or ()))

    def shape(self, rank: int, global_shape: Sequence[int]) -> tuple[int, ...]:
        """Of that rank's part of an array of `global_shape`."""
        return self.box(rank, global_shape).shape()


Slab.X, Slab.Y, Slab.Z = Slab(0), Slab(1), Slab(2)


class Box(Distribution):
    """From `lower` to before `upper`, in global coordinates. It may be empty."""

    def __init__(self, lower: Sequence[int], upper: Sequence[int]) -> None:
        self.lower = integers(lower, "lower") or ()
        self.upper = integers(upper, "upper") or ()
        if len(self.lower) != len(self.upper):
            raise ValueError(f"{self} has corners of different lengths. Give each axis in both.")
        if min(self.shape(), default=0) < 0:
            raise ValueError(f"{self} ends before it starts. Give the lower corner first.")

    @property
    def ndim(self) -> int:
        return len(self.lower)

    @property
    def slices(self) -> tuple[slice, ...]:
        """Its part of a global array that starts at 0."""
        return tuple(map(slice, self.lower, self.upper))

    @property
    def box_shape(self) -> tuple[int, ...]:
        return self.shape()

    def shape(self, rank: int = 0, global_shape: Any = None) -> tuple[int, ...]:
        return tuple(stop - start for start, stop in zip(self.lower, self.upper, strict=True))

    def __repr__(self) -> str:
        return f"Box({self.lower}, {self.upper})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Box) and tuple(other) == tuple(self)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return iter((self.lower, self.upper))

    def __getitem__(self, index: int) -> tuple[int, ...]:
        return (self.lower, self.upper)[index]


def _is_pair(given: Any) -> bool:
    return hasattr(given, "__len__") and not isinstance(given, str) and len(given) == 2


def as_box(given: Any, name: str) -> Box:
    """From a Box, or from its two corners."""
    if isinstance(given, Box):
        return given
    if not _is_pair(given) or not all(hasattr(corner, "__len__") for corner in given):
        raise ValueError(f"{name}: {given!r} is not a box. Pass Box(lower, upper).")
    return Box(*given)


def as_distribution(given: Any) -> Slab | tuple[Box, Box]:
    if isinstance(given, Slab):
        return given
    if not _is_pair(given):
        raise ValueError(
            f"distribution: {given!r} is neither a slab nor two boxes. Pass Slab.X, Slab.Y or "
            "(input_box, output_box)."
        )
    return as_box(given[0], "distribution"), as_box(given[1], "distribution")
