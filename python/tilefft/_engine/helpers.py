"""The functions of scipy.fft that transform nothing: shifts, frequencies and fast lengths."""

from __future__ import annotations

import functools
from typing import Any, cast

import numpy as np

from tilefft._engine.arguments import Integers, checked_axis, integer, integers
from tilefft._engine.hints import Array, ArrayLike
from tilefft._engine.library import library_of
from tilefft._engine.tracing import traceable


def _shift(name: str, x: Any, axes: Integers) -> Any:
    library = library_of(x)
    array = library.as_array(x)
    listed = range(array.ndim) if axes is None else integers(axes, "axes") or ()
    checked = tuple(checked_axis(axis, array.ndim, "axes") for axis in listed)
    return getattr(library.xp.fft, name)(array, checked) if checked else array


@traceable
def fftshift(x: ArrayLike[Array], axes: Integers = None) -> Array:
    """Moves index 0 to the middle of `axes`, by default all, in a copy by the array's library.

    ``store="fftshift"`` does the same inside a transform, with no copy.
    """
    return cast(Array, _shift("fftshift", x, axes))


@traceable
def ifftshift(x: ArrayLike[Array], axes: Integers = None) -> Array:
    """Undoes `fftshift`, which for an odd length is not its own inverse."""
    return cast(Array, _shift("ifftshift", x, axes))


def _frequencies(name: str, n: int, d: float, xp: Any, device: Any) -> Any:
    where = {} if device is None else {"device": device}
    return getattr((np if xp is None else xp).fft, name)(n, d=d, **where)


def fftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Any:
    """The frequency of each result of `fft`, for `n` samples that are `d` apart.

    `xp` is the module whose array to return: numpy by default, or cupy, torch or jax.numpy.
    """
    return _frequencies("fftfreq", n, d, xp, device)


def rfftfreq(n: int, d: float = 1.0, *, xp: Any = None, device: Any = None) -> Any:
    """As `fftfreq`, for the ``n // 2 + 1`` results of `rfft`."""
    return _frequencies("rfftfreq", n, d, xp, device)


def _odd_parts(limit: int, real: bool) -> list[int]:
    """Of the fast lengths, up to `limit`. Every fast length is one of these times a power of 2."""
    parts = [1]
    for prime in (3, 5) if real else (3, 5, 7, 11):
        multiples = parts
        while multiples := [part * prime for part in multiples if part * prime <= limit]:
            parts += multiples
    return parts


@functools.lru_cache(maxsize=256)
def _fast_neighbours(target: int, real: bool) -> tuple[int, int]:
    """The engine has these too, but torch.compile can only trace Python."""
    if not 0 <= target < 2**61:
        raise ValueError(f"target: {target} is not a length. Pass one from 0 to 2^61.")
    if target == 0:
        return 0, 0
    parts = _odd_parts(2 * target, real)
    below = max(part << (target // part).bit_length() - 1 for part in parts if part <= target)
    above = min(part << ((target - 1) // part).bit_length() for part in parts)
    return below, above


def next_fast_len(target: int, real: bool = False) -> int:
    """The least length from `target` up with no prime factor over 11, or if `real` over 5."""
    return _fast_neighbours(integer(target, "target"), bool(real))[1]


def prev_fast_len(target: int, real: bool = False) -> int:
    """As `next_fast_len`, but the greatest such length that is no more than `target`."""
    return _fast_neighbours(integer(target, "target"), bool(real))[0]
