"""Runs a convolution as a direct sum, or as two ordinary transforms.

Those are the kernel's, and the signal's with that as its filter. So memory, streams and gradients
are those of any other call.
"""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

from tilefft import _core
from tilefft._core import ConvolutionOptions, Effort, Method, Mode, View
from tilefft._engine.cache import with_room
from tilefft._engine.execute import execute
from tilefft._engine.job import Request
from tilefft._engine.library import Library
from tilefft._engine.types import complex_type, is_complex, real_type, type_name
from tilefft._engine.workers import count_workers
from tilefft._signal.arrays import check_one_device


class _Transforms(NamedTuple):
    of_kernel: Request
    of_signal: Request
    crop: tuple[slice, ...]
    effort: Any
    #: The signal's, with the batch of both.
    shape: tuple[int, ...]


class Convolver(NamedTuple):
    library: Library
    mode: Mode
    method: Method
    effort: Effort
    #: Whether "auto" is a direct sum wherever SciPy's is, and not only where that is quickest.
    is_local: bool

    def convolve(self, in1: Any, in2: Any, listed: tuple[int, ...]) -> Any:
        library, mode = self.library, self.mode
        if 0 in in1.shape or 0 in in2.shape:
            return library.blank((0,), _take(library, in1)[1].device)
        axes, in2 = _convolved_axes(mode, listed, in1, in2)
        if not axes:
            return in1 * in2
        if mode in (Mode.full, Mode.valid) and _is_far_longer(in2.shape, in1.shape, axes):
            in1, in2 = in2, in1

        (signal, layout), (kernel, taps) = _take(library, in1), _take(library, in2)
        check_one_device(layout, taps, "in1 and in2")
        real = not is_complex(layout.dtype) and not is_complex(taps.dtype)
        wider = layout.dtype if real_type(layout.dtype) == "float64" else taps.dtype
        dtype = (real_type if real else complex_type)(wider)
        is_tracked = library.is_tracked(signal) or library.is_tracked(kernel)
        # For speed alone, a direct sum is not worth converting the signal, and loses on a GPU.
        may_sum = self.is_local or (layout.dtype == dtype and layout.device < 0)
        if may_sum and _core.convolves_directly(
            layout.shape,
            taps.shape,
            ConvolutionOptions(axes, mode, self.is_local, self.method, 1, self.effort),
        ):
            signal, kernel = _as(library, signal, dtype), _as(library, kernel, dtype)
            if is_tracked:
                return self._replace(method=Method.direct)._differentiate(signal, kernel, axes)
            return _sum(library, signal, kernel, mode, axes)

        if real_type(layout.dtype) != real_type(taps.dtype):
            signal = _as(library, signal, "complex128" if is_complex(layout.dtype) else "float64")
            kernel = _as(library, kernel, "complex128" if is_complex(taps.dtype) else "float64")
            layout = _take(library, signal)[1]
        workers = count_workers(None, signal)
        jobs = _transforms(layout.at(0), taps.shape, real, axes, mode, self.effort, workers)
        if is_tracked and jobs.of_signal.taps:
            return self._differentiate(
                _as(library, signal, dtype), _as(library, kernel, dtype), axes
            )
        if jobs.shape != layout.shape:
            signal = library.xp.broadcast_to(signal, jobs.shape)
        spectrum = execute(jobs.of_kernel, kernel, None, {"effort": jobs.effort})
        return execute(
            jobs.of_signal,
            signal,
            None,
            {"filter": spectrum, "crop": jobs.crop, "effort": jobs.effort},
        )

    def _differentiate(self, signal: Any, kernel: Any, axes: tuple[int, ...]) -> Any:
        """Its gradients are convolutions too, of the modes that keep the middle."""

        def run(x: Any, k: Any, mode: Mode, along: list[int]) -> Any:
            return self._replace(mode=mode).convolve(x, k, tuple(along))

        mode = Mode.full if self.mode is Mode.causal else self.mode
        result = self.library.differentiate_sum(signal, kernel, mode, list(axes), run)
        if mode is self.mode:
            return result
        return result[tuple(slice(n if a in axes else None) for a, n in enumerate(signal.shape))]


def _convolved_axes(
    mode: Mode, listed: tuple[int, ...], in1: Any, in2: Any
) -> tuple[tuple[int, ...], Any]:
    """Where either has one value, the convolution is a product, which broadcasting gives.

    Also returns the part of `in2` that such a product keeps.
    """
    axes = tuple(
        axis
        for axis in listed
        if in2.shape[axis] > 1 and (in1.shape[axis] > 1 or mode is Mode.circular)
    )
    for axis, (n, m) in enumerate(zip(in1.shape, in2.shape, strict=True)):
        if axis not in axes and n != m and 1 not in (n, m):
            raise ValueError(
                f"incompatible shapes for in1 and in2: {tuple(in1.shape)} and {tuple(in2.shape)}. "
                f"Axis {axis} is not convolved, so the lengths must match, or one be 1."
            )
        if n == 1 < m and (mode is Mode.same or (mode is Mode.causal and axis in listed)):
            first = (m - 1) // 2 if mode is Mode.same else 0
            in2 = in2[(slice(None),) * axis + (slice(first, first + 1),)]
    return axes, in2


def _is_far_longer(shape: tuple[int, ...], other: tuple[int, ...], axes: tuple[int, ...]) -> bool:
    ratio = math.prod(shape[axis] / other[axis] for axis in axes)
    return ratio > 4 and math.prod(shape) > math.prod(other)


@functools.lru_cache(maxsize=64)
def _transforms(
    layout: View,
    kernel: tuple[int, ...],
    real: bool,
    axes: tuple[int, ...],
    mode: Mode,
    effort: Effort,
    workers: int,
) -> _Transforms:
    effort = Effort.shared if effort is Effort.automatic else effort
    options = ConvolutionOptions(axes, mode, False, Method.fft, 1, effort)
    ordered, size, crop, taps, effort = _core.convolution_job(layout, kernel, real, options)
    batch = _core.convolution_shape(layout.shape, kernel, options)
    request = Request("rfft" if real else "fft", size, ordered, None, workers=workers)
    return _Transforms(
        request,
        request._replace(taps=taps),
        tuple(slice(*part) for part in crop),
        effort.name,
        tuple(n if axis in axes else batch[axis] for axis, n in enumerate(layout.shape)),
    )


def _take(library: Library, array: Any) -> tuple[Any, View]:
    """A tensor that autograd follows may have no memory, so its view is only a layout."""
    return (array, library.layout(array)) if library.is_tracked(array) else library.take(array)


@with_room
def _sum(library: Library, signal: Any, kernel: Any, mode: Mode, axes: tuple[int, ...]) -> Any:
    """Both are of the result's type."""
    if library.is_traced():
        return library.xp.compiler.disable(_sum)(library, signal, kernel, mode, axes)
    (signal, layout), (kernel, taps) = library.take(signal), library.take(kernel)
    workers = count_workers(None, signal)
    options = ConvolutionOptions(axes, mode, False, Method.direct, workers, Effort.automatic)
    shape, device = _core.convolution_shape(layout.shape, taps.shape, options), layout.device
    out, address = library.empty(shape, layout.dtype, device)
    sink = View(layout.dtype, shape, (), device, address)
    _core.convolve(layout, taps, sink, options, library.stream(device))
    return library.finish(out, device, signal)


def _as(library: Library, array: Any, dtype: str) -> Any:
    return array if type_name(array) == dtype else library.convert(array, dtype, array)
