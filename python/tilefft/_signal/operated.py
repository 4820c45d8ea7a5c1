"""A spectrum as a chain, for arrays that PyTorch or JAX must see. Their lengths may be symbolic."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from tilefft import _core
from tilefft._core import View
from tilefft._engine.arguments import checked_axis
from tilefft._engine.fusion import PLAIN
from tilefft._engine.job import Request
from tilefft._engine.types import is_complex, real_type
from tilefft._operators.adjoint import Arc
from tilefft._operators.chain import chain_of
from tilefft._operators.framework import Framework
from tilefft._operators.links import Link, frames, multiply, transform
from tilefft._operators.shapes import along
from tilefft._operators.tables import Window
from tilefft._operators.task import Task
from tilefft._operators.unfused import part
from tilefft._signal.request import SpectrumRequest, engine_options, trend_name

#: Where segments are many, their length was chosen, and is worth kernels of its own.
_MANY_SEGMENTS = 32

_STEPS = {"magnitude": ["magnitude"], "complex": [], "angle": ["angle"], "phase": ["angle"]}


def spectrum_by_operator(
    request: SpectrumRequest, library: Framework, window: Any, signals: list[tuple[Any, View]]
) -> tuple[list[Any], str]:
    """The results, and a warning. `window` is an array that stays one, or None."""
    rank = len(signals[0][1].shape)
    views: list[Any] = [view for _, view in signals]
    info = _core.spectrum_info(*views, engine_options(request, rank))  # type: ignore[call-overload]
    axis = checked_axis(request.axis, rank) - rank
    arrays, length = _of_one_length(library, [array for array, _ in signals], axis)
    if info.warning or length < info.segment:
        length = int(length)  # The segment follows it, so the graph is for this length alone.
    x, *others = (array[(..., None, *(slice(None),) * -axis)] for array in arrays)

    job = Request(
        "rfft" if info.one_sided else "fft",
        (info.nfft,),
        (axis,),
        None,
        workers=request.workers,
        is_planned=info.segments >= _MANY_SEGMENTS,
    )
    links = [frames(axis, info.segment, info.hop)]
    if (trend := trend_name(request)) != "none":
        links.append(Link("detrend", (trend, job, PLAIN)))
    links += [*_taper(request, library, window, x, info, axis), transform(job)]
    steps = _STEPS.get(request.variant, ["squared_magnitude"])
    links += [Link("cross", (), others[0])] if others else [Link(name) for name in steps]
    if request.variant not in _STEPS and request.scaling and info.one_sided:
        links.append(Arc(axis, 0, info.nfft // 2 + 1, info.nfft).bin_weights(2.0))

    form, slots = chain_of(x, links, real_type(info.dtype))
    is_mean = request.function != "spectrogram" and request.variant != "median"
    if is_mean:
        form = form._replace(reduce=(axis - 1,), divisor=None)
    result = library.apply(Task(form, info.dtype), slots)
    if request.variant == "median":
        result = _median(library, result, axis - 1, is_complex(info.dtype))
    if request.variant == "phase":
        result = _unwrapped(library, result, axis)
    if request.function == "mean_spectrum":
        return [result.squeeze(axis - 1)], info.warning

    bins = library.arange(info.nfft // 2 + 1 if info.one_sided else info.nfft, x)
    if not info.one_sided:
        bins = library.xp.where(2 * bins < info.nfft, bins, bins - info.nfft)
    frequencies = bins * request.fs / info.nfft
    if request.function == "welch":
        return [frequencies, result.squeeze(axis - 1)], info.warning
    starts = library.arange(result.shape[axis - 1], x) * info.hop
    times = (starts + info.segment / 2) / request.fs
    return [frequencies, times, library.moveaxis(result, axis - 1, -1)], info.warning


def _of_one_length(library: Framework, arrays: list[Any], axis: int) -> tuple[list[Any], int]:
    lengths = [library.shape_of(array)[axis] for array in arrays]
    if len(arrays) == 1 or lengths[0] == lengths[1]:
        return arrays, lengths[0]
    longest = max(lengths)
    pairs = zip(arrays, lengths, strict=True)
    return [library.pad(a, axis, 0, longest - n) if n < longest else a for a, n in pairs], longest


def _taper(
    request: SpectrumRequest,
    library: Framework,
    window: Any,
    x: Any,
    info: _core.SpectrumInfo,
    axis: int,
) -> list[Link]:
    """The window, with the root of SciPy's scale."""

    def gain(values: Any) -> Any:
        if not request.scaling or request.variant in ("angle", "phase"):
            return 1.0
        if request.scaling == "density":
            return (request.fs * (values * values).sum()) ** -0.5
        return 1 / abs(values.sum())

    if window is not None:
        values = library.cast(library.adopt(window, "window", x), real_type(info.dtype))
        return [multiply(along(values * gain(values), axis))]
    key = request.window
    named: Any = ("", *np.frombuffer(key).tolist()) if isinstance(key, bytes) else key
    recipe = Window(axis, info.segment, named[0], tuple(named[1:]))
    values = recipe.line(np, "float64")
    recipe = recipe._replace(gain=float(gain(values)))
    return [] if (recipe.gain * values == 1).all() else [Link("table", (recipe,))]


def _median(library: Framework, spectra: Any, axis: int, has_parts: bool) -> Any:
    """As SciPy's, which is corrected for its bias."""
    if has_parts:
        real, imaginary = (_median(library, p, axis, False) for p in (spectra.real, spectra.imag))
        return real + 1j * imaginary
    count, ordered = int(spectra.shape[axis]), library.sort(spectra, axis)
    low, high, last = (
        part(ordered, axis, i, i + 1) for i in ((count - 1) // 2, count // 2, count - 1)
    )
    bias = 1 + sum(1 / (2 * i + 1) - 1 / (2 * i) for i in range(1, (count + 1) // 2))
    return library.xp.where(library.xp.isnan(last), last, (low / 2 + high / 2) / bias)


def _unwrapped(library: Framework, angles: Any, axis: int) -> Any:
    count = angles.shape[axis]
    jumps = part(angles, axis, 1, count) - part(angles, axis, 0, count - 1)
    turns = library.xp.cumsum(library.xp.round(jumps / (2 * math.pi)), axis)
    return angles - 2 * math.pi * library.pad(turns, axis, 1, 0)
