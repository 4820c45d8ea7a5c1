"""Element-wise work, fused into a transform's first pass (`load`) or its last (`store`).

Both take one step or a list of them. A step with no argument may be given by its name, `scale` as
a number, `multiply` as an array and `callback` as its source.
"""

from __future__ import annotations

import dataclasses
from typing import Any, Literal

from tilefft._engine.arguments import is_symbolic

__all__ = [
    "Step",
    "add_to_output",
    "angle",
    "callback",
    "conjugate",
    "detrend",
    "fftshift",
    "ifftshift",
    "magnitude",
    "multiply",
    "real_part",
    "scale",
    "sign",
    "squared_magnitude",
]


@dataclasses.dataclass(frozen=True, eq=False)
class Step:
    """Made by the functions of this module."""

    name: str
    arguments: tuple[Any, ...] = ()
    array: Any = None


def scale(factor: complex) -> Step:
    """Multiplies by a real or complex number."""
    try:
        # A symbolic float has no value to convert yet, and Dynamo shows it as a plain one.
        is_float = isinstance(factor, float) or is_symbolic(factor)
        return Step("scale", (factor if is_float else complex(factor),))
    except (TypeError, ValueError):
        raise TypeError(
            f"factor: {factor!r} is not a number. For an array, use multiply."
        ) from None


def conjugate() -> Step:
    """Takes the complex conjugate."""
    return Step("conjugate")


def multiply(array: Any) -> Step:
    """Multiplies by an array that broadcasts to the input on load, or to the result on store.

    An array of the transform's own library, device and precision is read where it lies.
    """
    if array is None or isinstance(array, str) or callable(array):
        raise TypeError(f"array: {array!r} is not an array. Pass the values to multiply by.")
    return Step("multiply", array=array)


def magnitude() -> Step:
    """Takes the absolute value, which makes the result real."""
    return Step("magnitude")


def squared_magnitude() -> Step:
    """Takes the absolute value squared, which makes the result real."""
    return Step("squared_magnitude")


def real_part() -> Step:
    """Drops the imaginary part."""
    return Step("real_part")


def angle() -> Step:
    """Takes the angle in radians, which makes the result real."""
    return Step("angle")


def sign() -> Step:
    """Divides each value by its magnitude, and leaves 0 as it is."""
    return Step("sign")


def detrend(trend: Literal["constant", "linear"] = "constant") -> Step:
    """Subtracts each line's mean or its straight line. It comes first in `load`, on one axis."""
    if not isinstance(trend, str) or trend not in ("none", "constant", "linear"):
        raise ValueError(f'Invalid trend value {trend!r}, should be "constant" or "linear".')
    return Step("detrend", (trend,))


def add_to_output() -> Step:
    """Adds what `out` held before. For `store` only."""
    return Step("add_to_output")


def fftshift() -> Step:
    """Moves index 0 to the middle of each transformed axis that is not halved."""
    return Step("fftshift")


def ifftshift() -> Step:
    """Undoes `fftshift`."""
    return Step("ifftshift")


def callback(source: str, user: Any = None, *, addresses_itself: bool = False) -> Step:
    """CUDA C++ that is compiled into the kernel, for arrays on a GPU.

    It defines ``__device__ V callback(V value, const long long* index, void* user)``, where V is
    float2 or double2, or float or double where the values are real. `user` is an array on that
    GPU, whose first element the pointer then addresses. With `addresses_itself` the callback does
    the reading or the writing, and answers for it.
    """
    if not isinstance(source, str):
        raise TypeError(f"source: {source!r} is not a string. Pass the text of CUDA C++.")
    return Step("callback", (source, bool(addresses_itself)), user)
