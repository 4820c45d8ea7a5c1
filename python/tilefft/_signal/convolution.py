"""The convolutions of scipy.signal: their arguments, and their rules for integers."""

from __future__ import annotations

import math
from typing import Any, cast

import numpy as np

from tilefft._core import Effort, Method, Mode
from tilefft._engine import hints
from tilefft._engine.arguments import Integers, checked_axis, choice, integers
from tilefft._engine.cache import shortcuts, with_room
from tilefft._engine.hints import Array, ArrayLike
from tilefft._engine.library import NUMPY, Library
from tilefft._engine.signature import arrays_signature
from tilefft._engine.tracing import traceable
from tilefft._engine.types import result_type_name
from tilefft._engine.workers import count_workers
from tilefft._signal.arrays import in_one_library
from tilefft._signal.convolver import Convolver
from tilefft._signal.integers import exact_convolution, integer_type


@traceable
def fftconvolve(
    in1: ArrayLike[Array],
    in2: ArrayLike[Array],
    mode: hints.Mode = "full",
    axes: Integers = None,
    *,
    effort: hints.Effort = "automatic",
    dtype: Any = None,
) -> Array:
    """The convolution of two arrays, as `scipy.signal.fftconvolve`, by the quickest method.

    That is one transform, overlapping blocks, or a direct sum of a few taps. No padded copy is
    made, and only the kernel's spectrum is stored: so let `in2` be the one with the smaller batch.
    The result is of the inputs' kind, on their device. Both have gradients.

    Parameters
    ----------
    in1, in2 : array
        With as many axes as each other. Integers are computed in double precision. A list or a
        NumPy array is copied to the other's library and device.
    mode : {"full", "same", "valid", "causal", "circular"}
        All of the result, or the part that needs no padding ("valid"). The others have the shape of
        `in1`: the middle, the start, or the result for a periodic `in1`.
    axes : ints, optional
        By default all. The others broadcast.
    effort, dtype
        As in `fftn`.
    """
    return cast(Array, _convolve(in1, in2, mode, "auto", axes, effort, dtype, False))


@traceable
def oaconvolve(
    in1: ArrayLike[Array],
    in2: ArrayLike[Array],
    mode: hints.Mode = "full",
    axes: Integers = None,
    *,
    effort: hints.Effort = "automatic",
    dtype: Any = None,
) -> Array:
    """As `scipy.signal.oaconvolve`. It is `fftconvolve`, which takes blocks where they gain."""
    return fftconvolve(in1, in2, mode, axes, effort=effort, dtype=dtype)


@traceable
def convolve(
    in1: ArrayLike[Array],
    in2: ArrayLike[Array],
    mode: hints.Mode = "full",
    method: hints.Method = "auto",
    *,
    axes: Integers = None,
    effort: hints.Effort = "automatic",
    dtype: Any = None,
) -> Array:
    """The convolution of two arrays, as `scipy.signal.convolve`.

    `method="direct"` sums the products, which keeps a NaN or a huge value to the results that it is
    a term of. "fft" spreads it further. "auto" is direct wherever SciPy's is. Two arrays of
    integers give exact integers by any method. The other arguments are those of `fftconvolve`.
    """
    return cast(Array, _convolve(in1, in2, mode, method, axes, effort, dtype, True))


@traceable
def correlate(
    in1: ArrayLike[Array],
    in2: ArrayLike[Array],
    mode: hints.Mode = "full",
    method: hints.Method = "auto",
    *,
    axes: Integers = None,
    effort: hints.Effort = "automatic",
    dtype: Any = None,
) -> Array:
    """`convolve` of `in1` with `in2` reversed and conjugated, as `scipy.signal.correlate`.

    A circular correlation starts at lag 0.
    """
    library, in1, in2 = _operands(in1, in2)
    listed = _listed(axes, in1.ndim)
    with library.on_device_of(in1):
        kernel = library.xp.flip(in2, listed) if listed else in2
        if "complex" in str(kernel.dtype):
            kernel = kernel.conj()
        result = _convolve(in1, kernel, mode, method, axes, effort, dtype, True)
        if mode != "circular" or 0 in result.shape or not listed:
            return cast(Array, result)
        return cast(
            Array, library.xp.roll(result, [1 - in2.shape[axis] for axis in listed], listed)
        )


_repeat = with_room(lambda function, arrays: function(arrays))


def _convolve(
    in1: Any,
    in2: Any,
    mode: str,
    method: str,
    axes: Integers,
    effort: str,
    dtype: Any,
    is_local: bool,
) -> Any:
    """`is_local` gives the rules of `convolve`, and not those of `fftconvolve`."""
    dtype = None if dtype is None else result_type_name(dtype)
    options = mode, method, axes, effort, dtype, is_local, count_workers(None, in1)
    key = arrays_signature([in1, in2], options)
    if key and (repeat := shortcuts.get(key)):
        return _repeat(repeat, [in1, in2])
    library, in1, in2 = _operands(in1, in2)
    convolver = Convolver(
        library,
        choice(Mode, mode, "mode"),
        choice(Method, method, "method"),
        choice(Effort, effort, "effort"),
        is_local,
        dtype and library.stored_type(dtype),
    )
    listed = _listed(axes, in1.ndim)
    if is_local and mode == "valid":
        _check_one_covers(in1, in2, listed)
    with library.on_device_of(in1):
        exact = integer_type(library, in1, in2) if is_local and not dtype else None
        if exact is None or 0 in in1.shape or 0 in in2.shape:
            return convolver.convolve(in1, in2, listed, key)
        terms = int(math.prod(in1.shape[axis] * in2.shape[axis] for axis in listed))
        return exact_convolution(
            library, lambda a, b: convolver.convolve(a, b, listed), in1, in2, terms, exact
        )


def _check_one_covers(in1: Any, in2: Any, listed: tuple[int, ...]) -> None:
    excess = [in1.shape[axis] - in2.shape[axis] for axis in listed]
    if len(excess) > 1 and min(excess) < 0 < max(excess):
        raise ValueError(
            f"mode: for 'valid', one input must be at least as large as the other on every axis, "
            f"and each of {tuple(in1.shape)} and {tuple(in2.shape)} is longer on one. Use another."
        )


def _operands(in1: Any, in2: Any) -> tuple[Library, Any, Any]:
    library, in1, in2 = in_one_library(in1, in2, "in1 and in2")
    if library is NUMPY:
        in1, in2 = np.asarray(in1), np.asarray(in2)
    if in1.ndim != in2.ndim:
        raise ValueError(
            f"in1 and in2 should have the same dimensionality, and are {tuple(in1.shape)} and "
            f"{tuple(in2.shape)}. Add axes of length 1."
        )
    return library, in1, in2


def _listed(axes: Integers, rank: int) -> tuple[int, ...]:
    given = integers(axes, "axes")
    if given is None:
        return tuple(range(rank))
    listed = tuple(checked_axis(axis, rank, "axes") for axis in given)
    if not listed or len(set(listed)) < len(listed):
        raise ValueError(f"axes: {axes!r} is empty or repeats one. List each axis once.")
    return listed
