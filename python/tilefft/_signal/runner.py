"""Runs a spectrum on one signal or two, through a bounded cache of plans."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from tilefft import _core
from tilefft._core import View
from tilefft._engine.arguments import checked_axis
from tilefft._engine.cache import Cache, with_room
from tilefft._engine.library import Library, library_of
from tilefft._engine.types import is_complex
from tilefft._operators.framework import Framework
from tilefft._signal.arrays import (
    check_one_device,
    in_one_library,
    take_samples,
)
from tilefft._signal.operated import spectrum_by_operator
from tilefft._signal.request import SpectrumRequest, engine_options, is_operand

#: A CUDA graph reads the tables of the plans that it captured, and may outlive the cache.
_captured: set[SpectrumRunner] = set()


class SpectrumRunner:
    def __init__(self, request: SpectrumRequest, library: Library, x: View, y: View | None) -> None:
        options = engine_options(request, len(x.shape))
        arguments: list[Any] = [x, options] if y is None else [x, y, options]
        info = _core.spectrum_info(*arguments)
        # A result that cannot fit fails here, before any table is made.
        library.empty(info.shape, info.dtype, x.device)
        self._plan = _core.SpectrumPlan(*arguments)
        self._library, self._device = library, x.device
        self._shape, self._dtype = info.shape, info.dtype
        self._scratch_bytes = self._plan.scratch_bytes
        self._coordinates = _coordinates(request, info, library, x.device)
        tables = sum(table.nbytes for table in self._coordinates) + len(request.window)
        self.table_bytes = self._plan.table_bytes + tables
        self.warning = info.warning

    def run(self, x: int, y: int = 0) -> list[Any]:
        """The frequencies and times that the function has, then the spectrum."""
        library, device, scratch_bytes = self._library, self._device, self._scratch_bytes
        out, sink = library.empty(self._shape, self._dtype, device)
        _, scratch = library.scratch(scratch_bytes, device) if scratch_bytes else (None, 0)
        stream = library.stream(device)
        self._plan.run(x, y, sink, stream, scratch)
        if stream and library.is_captured(out):
            _captured.add(self)
        return [*(library.convert(table, "float64", table) for table in self._coordinates), out]


#: A plan holds its window and its frequencies, and a spectrogram's its times too.
runners: Cache[SpectrumRunner] = Cache(32)


def runner_for(
    request: SpectrumRequest, library: Library, x: View, y: View | None
) -> SpectrumRunner:
    key = request, library, x, y
    if found := runners.get(key):
        return found
    runner = SpectrumRunner(*key)
    return runners.put(key, runner, runner.table_bytes)


def _coordinates(
    request: SpectrumRequest, info: _core.SpectrumInfo, library: Library, device: int
) -> list[Any]:
    """They stay on the device, ready for any stream, so that a later call uploads nothing."""
    if request.function == "mean_spectrum":
        return []
    tables = [info.frequencies(), *([info.times()] if request.function == "spectrogram" else [])]
    like = library.blank((1,), device)
    uploaded = [library.from_numpy(table, like) for table in tables]
    library.wait_for_stream(device)
    return uploaded


Signal = tuple[Any, View]


@with_room
def auto_spectrum(request: SpectrumRequest, window: Any, x: Any) -> list[Any]:
    library = library_of(x)
    x, source = take_samples(library, x)
    if 0 in source.shape:
        return _empty_results(request, library, source.shape, source.device)
    if request.function == "spectrogram" and request.one_sided and is_complex(source.dtype):
        _warn("Input data is complex, switching to return_onesided=False")
    results, warning = _spectrum(request, library, window, [(x, source)])
    _warn(warning)
    return results


@with_room
def cross_spectrum(request: SpectrumRequest, window: Any, x: Any, y: Any) -> list[Any]:
    library, x, y = in_one_library(x, y, "x and y")
    (x, first), (y, second) = take_samples(library, x), take_samples(library, y)
    if not library.is_immutable:  # JAX places its arrays itself.
        check_one_device(first, second, "x and y")
    if request.one_sided and is_complex(second.dtype) and not is_complex(first.dtype):
        raise ValueError(
            f"return_onesided: y is {second.dtype}, so the spectrum has two sides. Pass False."
        )
    if first.dtype != second.dtype or len(first.shape) != len(second.shape):
        (x, first), (y, second) = _matched(library, request.axis, (x, first), (y, second))
    if 0 in first.shape or 0 in second.shape:
        shape = _common_shape(first, second, request.axis, min)
        return _empty_results(request, library, shape, first.device)
    results, warning = _spectrum(request, library, window, [(x, first), (y, second)])
    _warn(warning)
    return results


def _warn(message: str) -> None:
    if message:
        warnings.warn(message, UserWarning, stacklevel=6)


def _spectrum(
    request: SpectrumRequest, library: Library, window: Any, signals: list[Signal]
) -> tuple[list[Any], str]:
    """Also gives a warning, or an empty string."""
    if callable(request.detrend):
        return _with_own_detrend(request, library, window, signals)
    (x, first), (y, second) = signals[0], signals[-1]
    if isinstance(library, Framework):
        operand = window if is_operand(window, x) else None
        if operand is not None or library.needs_operator(x) or library.needs_operator(y):
            return spectrum_by_operator(request, library, operand, signals)
    runner = runner_for(request, library, first.at(0), second.at(0) if signals[1:] else None)
    return runner.run(first.address, second.address), runner.warning


def _matched(library: Library, axis: int, *signals: Signal) -> list[Signal]:
    """Gives the signals one type, in the caller's memory, and one rank."""
    types = {view.dtype for _, view in signals}
    is_double = bool(types & {"float64", "complex128"})
    if any(map(is_complex, types)):
        dtype = "complex128" if is_double else "complex64"
    else:
        dtype = "float64" if is_double else "float32"
    rank = max(len(view.shape) for _, view in signals)
    matched = []
    for array, view in signals:
        along = checked_axis(axis, len(view.shape))
        if len(types) > 1 and view.dtype != dtype:
            array = library.convert(array, dtype, array)
        widened = array[(None,) * (rank - len(view.shape))]
        if axis >= 0 and len(view.shape) < rank:
            widened = library.moveaxis(widened, along - len(view.shape), along)
        matched.append(library.describe(widened))
    return matched


def _common_shape(x: View, y: View, axis: int, pick_length: Any) -> tuple[int, ...]:
    axis = checked_axis(axis, len(x.shape))
    length = pick_length(x.shape[axis], y.shape[axis])
    return np.broadcast_shapes(*((*v.shape[:axis], length, *v.shape[axis + 1 :]) for v in (x, y)))


def _empty_results(
    request: SpectrumRequest, library: Library, shape: tuple[int, ...], device: int
) -> list[Any]:
    """As in SciPy, each has the signal's shape."""
    count = {"mean_spectrum": 1, "welch": 2, "spectrogram": 3}[request.function]
    return [library.blank(shape, device) for _ in range(count)]


def _with_own_detrend(
    request: SpectrumRequest, library: Library, window: Any, signals: list[Signal]
) -> tuple[list[Any], str]:
    """The caller's function gets copies of the segments, which are then laid end to end."""
    plain, first = request._replace(detrend=False), signals[0][1]
    layout = View(first.dtype, _common_shape(first, signals[-1][1], request.axis, max))
    info = _core.spectrum_info(layout, engine_options(plain, len(layout.shape)))
    length = max(int(array.shape[request.axis]) for array, _ in signals)
    joined = [_detrended(request, library, array, length, info) for array, _ in signals]
    spacing = info.segment if request.function == "mean_spectrum" else 0
    plain = plain._replace(segment=info.segment, spacing=spacing)
    results, _ = _spectrum(plain, library, window, joined)
    if request.function == "spectrogram":
        results[1] = library.from_numpy(info.times(), results[0])
    return results, info.warning


def _detrended(
    request: SpectrumRequest, library: Library, signal: Any, length: int, info: _core.SpectrumInfo
) -> Signal:
    assert callable(request.detrend)
    xp = library.xp
    with library.on_device_of(signal):
        lines = library.moveaxis(signal, request.axis, -1)
        channels = tuple(lines.shape[:-1])
        if missing := length - lines.shape[-1]:
            zeros = xp.broadcast_to(xp.zeros_like(lines[..., :1]), (*channels, missing))
            lines = xp.concatenate([lines, zeros], axis=-1)
        segments = lines[
            ..., xp.arange(info.segments)[:, None] * info.hop + xp.arange(info.segment)
        ]
        returned = request.detrend(segments)
        if tuple(np.shape(returned)) != tuple(segments.shape):
            raise ValueError(
                f"detrend: it made {tuple(np.shape(returned))} of segments of shape "
                f"{tuple(segments.shape)}. Return the same shape."
            )
        _, _, returned = in_one_library(segments, returned, "x and the result of detrend")
        joined = library.moveaxis(returned.reshape((*channels, -1)), -1, request.axis)
        joined, view = take_samples(library, joined)
        if view.dtype in ("float64", "complex128") and info.dtype in ("float32", "complex64"):
            single = "complex64" if is_complex(view.dtype) else "float32"
            return library.describe(library.convert(joined, single, joined))
        return joined, view
