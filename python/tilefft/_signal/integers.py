"""Convolves integers exactly, in floating point.

Each operand is cut into digits so small that the rounding error of their convolution stays under a
half. The results are rounded, and put together again as integers, which wrap as NumPy's do.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tilefft._engine.library import Library
from tilefft._engine.types import type_name

#: An FFT's error in any result is under 3 log2(N) eps times the product of the operands' L2 norms.
#: So that product may have this many bits, for any length up to 2^40.
_NORM_BITS = 43


def _holds_integers(array: Any) -> bool:
    if type_name(array) == "object":
        return all(isinstance(value, int) for value in array.flat)
    return type_name(array).startswith(("int", "uint", "bool"))


def integer_type(library: Library, a: Any, b: Any) -> str | None:
    """That of their product, if it is an integer."""
    if not (_holds_integers(a) and _holds_integers(b)):
        return None
    dtype = str(library.xp.promote_types(a.dtype, b.dtype)).removeprefix("torch.")
    return None if dtype.startswith("float") else dtype


def _bits(library: Library, array: Any, wide: Any) -> int:
    """Of the largest magnitude. In a graph, of the largest that a replay could meet."""
    if library.is_captured(array):
        return min(8 * int(array.dtype.itemsize), 63)
    return max(-int(wide.min()), int(wide.max()), 1).bit_length()


def exact_convolution(
    library: Library, convolve: Callable[[Any, Any], Any], a: Any, b: Any, terms: int, dtype: str
) -> Any:
    """`terms` is the product of the two operands' sizes along the convolved axes."""
    # Python's own integers have no width.
    whole = "object" if dtype == "object" else "int64"

    def digits(wide: Any, bits: int, width: int) -> dict[int, Any]:
        """By their place. The highest has the sign."""
        found = {}
        for shift in range(0, bits, width):
            digit = wide >> shift if shift + width >= bits else (wide >> shift) & (2**width - 1)
            found[shift] = library.convert(digit, "float64", wide)
        return found

    with library.with_doubles():
        wide_a, wide_b = library.convert(a, whole, a), library.convert(b, whole, b)
        bits_a, bits_b = _bits(library, a, wide_a), _bits(library, b, wide_b)
        room = max(_NORM_BITS - (terms.bit_length() + 1) // 2, 2)
        width = min(bits_a, max(room // 2, room - bits_b))
        of_b = digits(wide_b, bits_b, room - width)
        total = None
        for shift_a, digit_a in digits(wide_a, bits_a, width).items():
            for shift_b, digit_b in of_b.items():
                if shift_a + shift_b >= 64 and whole != "object":
                    continue
                part = library.convert(library.xp.round(convolve(digit_a, digit_b)), "int64", a)
                if whole == "object":
                    part = part.astype(object)
                part = part << shift_a + shift_b
                total = part if total is None else total + part
        return library.convert(total, dtype, a)
