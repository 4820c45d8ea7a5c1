"""Shapes and types without arrays. A length may be symbolic, and an axis counts from the end."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from tilefft._engine.types import type_name

Shape = tuple[int, ...]


class Like(NamedTuple):
    """Stands for an array whose values are not needed."""

    shape: Shape
    dtype: str


def like(array: Any) -> Like:
    return Like(tuple(array.shape), type_name(array))


def aligned(shape: Sequence[int], rank: int) -> Shape:
    return (1,) * (rank - len(shape)) + tuple(shape)


def along(values: Any, axis: int) -> Any:
    """One axis, as it broadcasts along that of another array, counted from the end."""
    return values.reshape(-1, *(1,) * (-axis - 1))


def broadcast(shape: Sequence[int], other: Sequence[int], kept: Sequence[int] = ()) -> Shape:
    """But that the `kept` axes stay those of `shape`. It compares no two symbolic lengths."""
    rank = max(len(shape), len(other))
    pairs = zip(range(-rank, 0), aligned(shape, rank), aligned(other, rank), strict=True)
    return tuple(m if axis not in kept and n == 1 else n for axis, n, m in pairs)
