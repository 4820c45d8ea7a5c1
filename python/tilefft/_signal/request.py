"""The arguments of a spectrum in a hashable form, and the engine's options for them."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from tilefft import _core
from tilefft._engine.arguments import checked_axis, choice
from tilefft._engine.hints import Trend
from tilefft._engine.library import library_of
from tilefft._engine.types import is_complex, type_name
from tilefft._engine.workers import count_workers

Detrend = Trend | Callable[[Any], Any] | None

#: A name with its parameters, or the bytes of the values in double precision. A window that
#: `is_operand` has ones here.
WindowKey = tuple[Any, ...] | bytes

_TREND_NAMES = {False: "none", None: "none", "c": "constant", "l": "linear"}


class SpectrumRequest(NamedTuple):
    function: Literal["mean_spectrum", "welch", "spectrogram"]
    fs: float
    window: WindowKey
    segment: int | None
    #: The hop for `mean_spectrum`, and the overlap for the others.
    spacing: int | None
    nfft: int | None
    detrend: Detrend
    one_sided: bool
    scaling: str
    axis: int
    #: Each function's own choice: `of`, `average` or `mode`.
    variant: str
    workers: int


def make_request(
    function: Literal["mean_spectrum", "welch", "spectrogram"],
    fs: float,
    window: Any,
    segment: int | None,
    spacing: int | None,
    nfft: int | None,
    detrend: Detrend,
    one_sided: bool,
    scaling: str,
    axis: int,
    variant: str,
    x: Any = None,
) -> SpectrumRequest:
    """As in SciPy, a length may be a float."""
    return SpectrumRequest(
        function,
        float(fs),
        window_key(window, x),
        None if segment is None else int(segment),
        None if spacing is None else int(spacing),
        None if nfft is None else int(nfft),
        detrend,
        bool(one_sided),
        scaling,
        int(axis),
        variant,
        count_workers(None, x),
    )


def plain_request(
    segment: int,
    hop: int | None,
    window: Any,
    of: str,
    axis: int,
    nfft: int | None,
    trend: Detrend,
    x: Any = None,
) -> SpectrumRequest:
    taper = "boxcar" if window is None else window
    return make_request(
        "mean_spectrum", 1, taper, int(segment), hop, nfft, trend, True, "", axis, of, x
    )


def is_operand(window: Any, x: Any) -> bool:
    """Whether the window's values stay in their array, because a framework has to see them."""
    library = library_of(window)
    return library.is_tracked(window) or (library is library_of(x) and library.needs_operator(x))


def window_key(window: Any, x: Any) -> WindowKey:
    if isinstance(window, str):
        return (window,)
    if isinstance(window, tuple):
        return _named_window(window)
    if isinstance(window, numbers.Real):
        return ("kaiser", float(window))
    library = library_of(window)
    if is_operand(window, x):
        if library is not library_of(x):
            raise TypeError(
                f"window: {library.name} follows it, and the signal is not an array of "
                f"{library.name}'s. Make it one, or detach the window."
            )
        kind = complex if is_complex(type_name(window)) else float
        values = np.ones([int(n) for n in library.shape_of(window)], kind)
    else:
        values = library.to_numpy(window)
    if values.ndim != 1 or values.size == 0 or values.dtype.kind not in "biuf":
        raise ValueError(
            f"window must be 1-D, real and not empty, and is {values.dtype} {values.shape}. Pass "
            "such an array, a name, or a tuple of a name and its parameters."
        )
    return values.astype(np.float64, copy=False).tobytes()


def _named_window(window: tuple[Any, ...]) -> WindowKey:
    if not window or not isinstance(window[0], str):
        raise ValueError(
            f"window: the tuple {window!r} does not start with a name. Pass values as an array."
        )
    parameters: list[float] = []
    for given in window[1:]:
        if given is None or isinstance(given, float | int):
            parameters.append(math.nan if given is None else given)
        else:
            parameters += np.asarray(given, np.float64).ravel().tolist()
    return (window[0], *parameters)


def window_function(key: WindowKey) -> _core.WindowFunction:
    if isinstance(key, bytes):
        return _core.WindowFunction("", (), np.frombuffer(key).tolist())
    return _core.WindowFunction(key[0], key[1:], ())


def trend_name(request: SpectrumRequest) -> str:
    detrend: Any = request.detrend
    return choice(_core.Detrend, _TREND_NAMES.get(detrend, detrend), "detrend").name


def engine_options(
    request: SpectrumRequest, rank: int
) -> _core.MeanSpectrumOptions | _core.WelchOptions | _core.SpectrogramOptions:
    (
        function,
        fs,
        key,
        segment,
        spacing,
        nfft,
        _,
        one_sided,
        scaling,
        axis,
        variant,
        workers,
    ) = request
    names = ("segment", "hop") if function == "mean_spectrum" else ("nperseg", "noverlap")
    for name, value in zip((*names, "nfft"), (segment, spacing, nfft), strict=True):
        if value is not None and abs(value) >= 2**62:
            raise ValueError(f"{name}: {value} is not a number of samples. Stay within 2^56.")
    window = window_function(key)
    trend = _core.Detrend[trend_name(request)]
    axis = checked_axis(axis, rank)
    if function == "mean_spectrum":
        of = choice(_core.Of, variant, "of")
        return _core.MeanSpectrumOptions(
            segment or 0, spacing, window, of, axis, trend, nfft, workers
        )
    scale = choice(_core.Scaling, scaling, "scaling")
    shared = (fs, window, segment, spacing, nfft, trend, one_sided, scale, axis)
    if function == "welch":
        return _core.WelchOptions(*shared, choice(_core.Average, variant, "average"), workers)
    return _core.SpectrogramOptions(
        *shared, choice(_core.SpectrogramMode, variant, "mode"), workers
    )
