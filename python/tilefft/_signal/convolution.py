"""Convolution as two ordinary transforms: the kernel's, and the signal's with that as its filter.

So memory, streams and gradients are those of any other call. A short correlation is a direct sum.
"""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from tilefft import _core
from tilefft._core import ConvolutionOptions, Method, Mode, View
from tilefft._engine.arguments import Integers, checked_axis, choice, integers
from tilefft._engine.cache import with_room
from tilefft._engine.library import NUMPY, Library
from tilefft._engine.transforms import fftn, rfftn
from tilefft._engine.types import complex_type, is_complex, real_type, type_name
from tilefft._engine.workers import count_workers
from tilefft._signal.arrays import check_one_device, in_one_library
from tilefft._signal.integers import exact_convolution, integer_type


def fftconvolve(in1: Any, in2: Any, mode: str = "full", axes: Integers = None) -> Any:
    """The convolution of two arrays, as `scipy.signal.fftconvolve`.

    No padded copy is made, and only the kernel's spectrum is stored: so let `in2` be the one with
    the smaller batch. The result is of the inputs' kind, on their device. PyTorch's autograd sees
    both.

    Parameters
    ----------
    in1, in2 : array
        With as many axes as each other. Integers are computed in double precision. A list or a
        NumPy array is copied to the other's library and device.
    mode : {"full", "same", "valid"}
        All of the result, its middle in the shape of `in1`, or the part that needs no padding.
    axes : ints, optional
        By default all. The others broadcast.
    """
    library, in1, in2 = _operands(in1, in2)
    with library.on_device_of(in1):
        listed = _listed(axes, in1.ndim)
        return _convolve(library, choice(Mode, mode, "mode"), listed, Method.fft, in1, in2)


def correlate(
    in1: Any, in2: Any, mode: str = "full", method: str = "auto", *, axes: Integers = None
) -> Any:
    """The convolution of `in1` with `in2` reversed and conjugated, as `scipy.signal.correlate`.

    `method="direct"` sums the products, which keeps a NaN or a huge value to the results that it is
    a term of. "fft" spreads it over all. "auto" is direct wherever SciPy's is. Two arrays of
    integers give exact integers by any method. The other arguments are those of `fftconvolve`.
    """
    way, kept = choice(Method, method, "method"), choice(Mode, mode, "mode")
    library, in1, in2 = _operands(in1, in2)
    listed = _listed(axes, in1.ndim)
    excess = [in1.shape[axis] - in2.shape[axis] for axis in listed]
    if kept is Mode.valid and min(excess, default=0) < 0 < max(excess, default=0):
        raise ValueError(
            f"mode: for 'valid', one input must be at least as large as the other on every axis, "
            f"and each of {tuple(in1.shape)} and {tuple(in2.shape)} is longer on one. Use another."
        )
    with library.on_device_of(in1):
        kernel = library.xp.flip(in2, listed) if listed else in2
        if "complex" in str(kernel.dtype):
            kernel = kernel.conj()
        convolve = functools.partial(_convolve, library, kept, listed, way)
        dtype = integer_type(library, in1, in2)
        if dtype is None or 0 in in1.shape or 0 in in2.shape:
            return convolve(in1, kernel)
        terms = math.prod(in1.shape[axis] * in2.shape[axis] for axis in listed)
        return exact_convolution(library, convolve, in1, kernel, terms, dtype)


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


def _take(library: Library, array: Any) -> tuple[Any, View]:
    """A tensor that autograd follows may have no memory, so its view is only a layout."""
    return (array, library.layout(array)) if library.is_tracked(array) else library.take(array)


def _convolve(
    library: Library, kept: Mode, listed: tuple[int, ...], method: Method, in1: Any, in2: Any
) -> Any:
    if 0 in in1.shape or 0 in in2.shape:
        return library.blank((0,), _take(library, in1)[1].device)
    # Where either has one value, the convolution is a product, which broadcasting gives.
    axes = [axis for axis in listed if in1.shape[axis] > 1 and in2.shape[axis] > 1]
    for axis, (n, m) in enumerate(zip(in1.shape, in2.shape, strict=True)):
        if axis not in axes and n != m and 1 not in (n, m):
            raise ValueError(
                f"incompatible shapes for in1 and in2: {tuple(in1.shape)} and {tuple(in2.shape)}. "
                f"Axis {axis} is not convolved, so the lengths must match, or one be 1."
            )
        if kept is Mode.same and n == 1 < m:
            in2 = in2[(slice(None),) * axis + (slice((m - 1) // 2, (m + 1) // 2),)]
    if not axes:
        return in1 * in2

    (signal, layout), (kernel, taps) = _take(library, in1), _take(library, in2)
    check_one_device(layout, taps, "in1 and in2")
    real = not is_complex(layout.dtype) and not is_complex(taps.dtype)
    wider = layout.dtype if real_type(layout.dtype) == "float64" else taps.dtype
    if _core.convolves_directly(
        layout.shape, taps.shape, ConvolutionOptions(axes, kept, True, method, 1)
    ):
        dtype = (real_type if real else complex_type)(wider)
        signal, kernel = _as(library, signal, dtype), _as(library, kernel, dtype)
        if library.is_tracked(signal) or library.is_tracked(kernel):
            run = functools.partial(_sum, library)
            return library.differentiate_sum(signal, kernel, kept, axes, run)
        return _sum(library, signal, kernel, kept, axes)

    if real_type(layout.dtype) != real_type(taps.dtype):
        signal = _as(library, signal, "complex128" if is_complex(layout.dtype) else "float64")
        kernel = _as(library, kernel, "complex128" if is_complex(taps.dtype) else "float64")
    options = ConvolutionOptions(axes, kept, False, Method.fft, 1)
    ordered, size, crop = _core.convolution_job(layout, taps.shape, real, options)
    batch = _core.convolution_shape(layout.shape, taps.shape, options)
    shape = tuple(n if axis in axes else batch[axis] for axis, n in enumerate(layout.shape))
    if shape != layout.shape:
        signal = library.xp.broadcast_to(signal, shape)
    transform = rfftn if real else fftn
    spectrum = transform(kernel, size, ordered)
    return transform(signal, size, ordered, filter=spectrum, crop=[slice(*part) for part in crop])


@with_room
def _sum(library: Library, signal: Any, kernel: Any, kept: Mode, axes: list[int]) -> Any:
    """Both are of the result's type."""
    if library.is_traced():
        return library.xp.compiler.disable(_sum)(library, signal, kernel, kept, axes)
    (signal, layout), (kernel, taps) = library.take(signal), library.take(kernel)
    options = ConvolutionOptions(axes, kept, False, Method.direct, count_workers(None, signal))
    shape, device = _core.convolution_shape(layout.shape, taps.shape, options), layout.device
    out, address = library.empty(shape, layout.dtype, device)
    sink = View(layout.dtype, shape, (), device, address)
    _core.convolve(layout, taps, sink, options, library.stream(device))
    return library.finish(out, device, signal)


def _as(library: Library, array: Any, dtype: str) -> Any:
    return array if type_name(array) == dtype else library.convert(array, dtype, array)
