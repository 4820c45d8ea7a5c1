"""Checks of plain arguments, with the exception types that SciPy raises."""

from __future__ import annotations

import contextlib
import enum
import operator
from collections.abc import Sequence
from typing import Any, TypeVar

from numpy.exceptions import AxisError

_Enum = TypeVar("_Enum", bound=enum.Enum)

Integers = int | Sequence[int] | None

MAX_RANK = 16

#: The sum of two such numbers still fits 64 bits.
_LIMIT = 2**62 - 1


def is_symbolic(value: Any) -> bool:
    """Whether it is a number that PyTorch is tracing. To read its value would fix it for good."""
    return type(value).__name__ in ("SymInt", "SymFloat")


def _index(given: Any) -> int:
    if type(given) is int or type(given).__name__ == "SymInt":
        return given  # type: ignore[no-any-return]
    return operator.index(given)


def integer(given: Any, name: str) -> int:
    try:
        return _index(given)
    except TypeError:
        raise TypeError(f"{name}: {given!r} is not an integer. Pass an int.") from None


def bounded(given: Any, name: str, least: int = -_LIMIT, most: int = _LIMIT) -> int:
    """An integer that the engine's type for it can hold."""
    value = integer(given, name)
    if not is_symbolic(value) and not least <= value <= most:
        fix = f"Pass one from {least} to {most}." if least >= 0 else "Keep it within 2^62 of 0."
        raise ValueError(f"{name}: {value} is out of range. {fix}")
    return value


def real_number(given: Any, name: str) -> float:
    if not isinstance(given, str | complex):
        with contextlib.suppress(TypeError, ValueError):
            return float(given)
    raise TypeError(f"{name}: {given!r} is not a real number. Pass a float.")


def integers(given: Any, name: str) -> tuple[int, ...] | None:
    """From one integer or several."""
    if given is None:
        return None
    try:
        values = tuple(map(_index, given if _has_items(given) else (given,)))
    except TypeError as error:
        raise ValueError(
            f"{name} must be a scalar or iterable of integers, and is {given!r}."
        ) from error
    if len(values) > MAX_RANK:
        raise ValueError(f"{name}: it has {len(values)} entries. Pass at most {MAX_RANK}.")
    for value in values:
        if type(value) is int and abs(value) > _LIMIT:
            bounded(value, name)
    return values


def _has_items(given: Any) -> bool:
    return hasattr(given, "__iter__") and getattr(given, "ndim", 1) > 0


def checked_axis(axis: int, rank: int, name: str = "axis") -> int:
    """Counted from the front. AxisError is both a ValueError and an IndexError."""
    if not -rank <= axis < rank:
        raise AxisError(
            f"{name} exceeds dimensionality of input: an array of {rank} axes has no axis {axis}."
        )
    return int(axis) % rank


def choice(options: type[_Enum], given: Any, name: str) -> _Enum:
    if isinstance(given, str) and given in options.__members__:
        return options[given]
    *others, last = (f'"{option}"' for option in options.__members__)
    raise ValueError(f"Invalid {name} value {given!r}, should be {', '.join(others)} or {last}.")


def device_name(device: int) -> str:
    return "the CPU" if device < 0 else f"cuda:{device}"
