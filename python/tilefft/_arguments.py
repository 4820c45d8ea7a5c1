"""Checks of plain arguments, with the exception types that SciPy raises."""

from __future__ import annotations

import enum
import operator
from collections.abc import Sequence
from typing import Any, TypeVar

from numpy.exceptions import AxisError

_Enum = TypeVar("_Enum", bound=enum.Enum)

Integers = int | Sequence[int] | None

MAX_RANK = 16


def integers(given: Any, name: str) -> tuple[int, ...] | None:
    """From one integer or several."""
    if given is None:
        return None
    try:
        values = tuple(map(operator.index, given if _has_items(given) else (given,)))
    except TypeError as error:
        raise ValueError(
            f"{name} must be a scalar or iterable of integers, and is {given!r}."
        ) from error
    if len(values) > MAX_RANK or any(abs(value) >= 2**62 for value in values):
        raise ValueError(f"{name}: {given!r} is past the limits of {MAX_RANK} axes and 2^62.")
    return values


def _has_items(given: Any) -> bool:
    return hasattr(given, "__iter__") and getattr(given, "ndim", 1) > 0


def checked_axis(axis: int, rank: int, name: str = "axis") -> int:
    """Counted from the front. AxisError is both a ValueError and an IndexError."""
    if not -rank <= axis < rank:
        raise AxisError(
            f"{name} exceeds dimensionality of input: an array of {rank} axes has no axis {axis}."
        )
    return axis % rank


def choice(options: type[_Enum], given: Any, name: str) -> _Enum:
    if isinstance(given, str) and given in options.__members__:
        return options[given]
    raise ValueError(
        f"Invalid {name} value {given!r}; should be one of {', '.join(options.__members__)}."
    )
