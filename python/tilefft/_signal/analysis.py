"""More of scipy.signal. Each is a job or two, whose pads, crops, steps and filters do the work."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Literal, cast, overload

import numpy as np
from numpy.typing import NDArray

from tilefft import _core
from tilefft._engine import hints
from tilefft._engine.arguments import bounded, checked_axis, integer, real_number
from tilefft._engine.helpers import next_fast_len
from tilefft._engine.hints import Array, ArrayLike
from tilefft._engine.library import library_of
from tilefft._engine.tracing import traceable
from tilefft._engine.transforms import fft, ifft, irfft, rfft
from tilefft._engine.types import (
    complex_type,
    is_complex,
    real_type,
    result_type_name,
    type_name,
    working_type,
)
from tilefft._operators.shapes import along
from tilefft._operators.unfused import part
from tilefft._signal.arrays import host_constant, in_one_library
from tilefft._signal.request import window_function, window_key


def _lines(x: Any, axis: int) -> tuple[Any, int, int]:
    """The array in a type that is loaded, the axis from the end, and its length."""
    x = library_of(x).describe(x)[0]
    axis = checked_axis(integer(axis, "axis"), x.ndim) - x.ndim
    return x, axis, int(x.shape[axis])


def _table(x: Any, axis: int, dtype: str, key: Hashable, make: Callable[[], Any]) -> Any:
    return host_constant(x, (key, axis, dtype), lambda: along(make(), axis).astype(dtype))


@traceable
def hilbert(x: ArrayLike[Array], N: int | None = None, axis: int = -1) -> Array:
    """The analytic signal of a real one, at `N` points, as `scipy.signal.hilbert`."""
    x, axis, n = _lines(x, axis)
    if is_complex(type_name(x)):
        raise ValueError(f"x must be real, and is {type_name(x)}. Pass its real part.")
    n = n if N is None else int(bounded(N, "N"))
    if n <= 0:
        raise ValueError(f"N must be positive, and is {n}.")

    def gains() -> Any:
        twice = 2 * np.arange(n)
        return np.where(twice % n == 0, 1, 2 * (twice < n))

    return cast(
        Array,
        fft(x, n, axis, filter=_table(x, axis, complex_type(type_name(x)), ("hilbert", n), gains)),
    )


@overload
def resample(
    x: ArrayLike[Array],
    num: int,
    t: None = None,
    axis: int = 0,
    window: Any = None,
    domain: Literal["time", "freq"] = "time",
) -> Array: ...
@overload
def resample(
    x: ArrayLike[Array],
    num: int,
    t: hints.Shaped | Sequence[float],
    axis: int = 0,
    window: Any = None,
    domain: Literal["time", "freq"] = "time",
) -> tuple[Array, Any]: ...
@traceable
def resample(
    x: Any,
    num: int,
    t: Any = None,
    axis: int = 0,
    window: Any = None,
    domain: Literal["time", "freq"] = "time",
) -> Any:
    """A periodic signal at `num` points, as `scipy.signal.resample`.

    With `t`, the times of its samples, the new times are returned too. `window` weights the
    spectrum: it is a name as in `welch`, an array in the order of `fftfreq`, or a function of those
    frequencies. With ``domain="freq"``, `x` is the spectrum.
    """
    if domain not in ("time", "freq"):
        raise ValueError(f"Parameter {domain=} not in ('time', 'freq')! Pass one of those.")
    x, axis, n = _lines(x, axis)
    library, num = library_of(x), int(bounded(num, "num", 1))
    is_real = domain == "time" and not is_complex(type_name(x))
    # The bins from `first` to `last` are kept. An even count has one bin for both ends.
    last = min(n, num) // 2
    first, splits = 0 if is_real else -last, min(n, num) % 2 == 0 and n != num
    count = min(last - first + 1, n)
    ends = 1 if not splits else 0.5 if num > n else 2 if is_real else 1

    def gains() -> Any:
        return np.where(abs(first + np.arange(count)) == last, ends, 1) * (num / n)

    with library.on_device_of(x):
        store = [_table(x, axis, real_type(type_name(x)), ("resample", n, num, is_real), gains)]
        if window is not None:
            taper = _spectral_window(x, window, n)
            kept = library.xp.roll(taper, -first)[:count]
            if is_real:
                kept = (kept + library.xp.roll(library.xp.flip(taper, (0,)), 1)[:count]) / 2
            store.append(along(kept, axis))
        if domain == "time":
            crop = slice(first, first + count)
            forward: Any = rfft if is_real else fft
            spectrum = forward(x, axis=axis, crop=crop, store=store)
        else:
            spectrum = math.prod(
                store, start=part(library.xp.roll(x, -first, axis), axis, 0, count)
            )
        if splits and not is_real:
            low = part(spectrum, axis, 0, 1)
            parts = [spectrum, low]
            if num < n:
                parts = [low + part(spectrum, axis, num, count), part(spectrum, axis, 1, num)]
            spectrum = library.xp.concatenate(parts, axis)
        inverse: Any = irfft if is_real else ifft
        result = inverse(spectrum, num, axis, offset=first)
    if t is None:
        return result
    t = library_of(t).as_array(t)
    return result, t[0] + (t[1] - t[0]) * (n / num) * library_of(t).from_numpy(np.arange(num), t)


def _spectral_window(x: Any, window: Any, n: int) -> Any:
    """In the order of `fftfreq`, beside `x`."""
    if callable(window):
        window = window(np.fft.fftfreq(n))
    if not hasattr(window, "shape") or window.shape == ():
        key = window_key(window, x)

        def values() -> Any:
            return np.fft.fftshift(_core.get_window(window_function(key), n))

        return _table(x, -1, real_type(type_name(x)), ("spectral", key, n), values)
    if tuple(window.shape) != (n,):
        raise ValueError(
            f"window.shape={tuple(window.shape)} != ({n},). Give a weight for each bin."
        )
    library, _, window = in_one_library(x, window, "x and window")
    return library.cast(window, working_type(type_name(window), type_name(x)))


@traceable
def czt(
    x: ArrayLike[Array],
    m: int | None = None,
    w: complex | None = None,
    a: complex = 1 + 0j,
    *,
    axis: int = -1,
    dtype: Any = None,
) -> Array:
    """The z-transform at ``a * w**-k`` for k below `m`, as `scipy.signal.czt`.

    As in SciPy it works in double precision, unless `dtype` is complex64.
    """
    x, axis, n = _lines(x, axis)
    m, w, a = _count(n, m), None if w is None else complex(w), complex(a)
    if a == 0 or w == 0:
        raise ValueError(f"{'a' if a == 0 else 'w'}: it is 0, which has no spiral. Use another.")

    def chirp(k: NDArray[Any]) -> Any:
        return np.exp(-1j * np.pi * (k * k % (2 * m)) / m) if w is None else w ** (k * k / 2)

    return cast(Array, _chirp_z(x, axis, n, m, ("czt", w, a), chirp, lambda k: a**-k, dtype))


@traceable
def zoom_fft(
    x: ArrayLike[Array],
    fn: Any,
    m: int | None = None,
    *,
    fs: float = 2,
    endpoint: bool = False,
    axis: int = -1,
    dtype: Any = None,
) -> Array:
    """The spectrum at `m` frequencies in the range `fn`, or up to it, as `scipy.signal.zoom_fft`.

    `dtype` is as in `czt`.
    """
    x, axis, n = _lines(x, axis)
    m, rate = _count(n, m), real_number(fs, "fs")
    if np.size(fn) not in (1, 2):
        raise ValueError(f"fn must be a scalar or 2-length sequence, and is {fn!r}.")
    low, high = (real_number(f, "fn") for f in (0, *np.ravel(fn))[-2:])
    if rate == 0 or (endpoint and m == 1):
        raise ValueError(f"fs is {fs} and m is {m}, so the frequencies have no spacing. Raise one.")
    first, step = low / rate, (high - low) / rate / (m - bool(endpoint))
    return cast(
        Array,
        _chirp_z(
            x,
            axis,
            n,
            m,
            ("zoom", first, step),
            lambda k: np.exp(-1j * np.pi * step * (k * k)),
            lambda k: np.exp(-2j * np.pi * first * k),
            dtype,
        ),
    )


def _count(n: int, m: Any) -> int:
    for name, count in (("data", n), ("output", n if m is None else m)):
        if not isinstance(count, numbers.Integral) or int(count) < 1:
            raise ValueError(
                f"Invalid number of CZT {name} points ({count}). Use an integer from 1."
            )
    return n if m is None else int(m)


def _chirp_z(
    x: Any, axis: int, n: int, m: int, key: Hashable, chirp: Any, start: Any, dtype: Any
) -> Any:
    """nk = (n^2 + k^2 - (k - n)^2) / 2 makes the sum a convolution with a chirp (Bluestein)."""
    dtype = library_of(x).stored_type(result_type_name(dtype or "complex128"))
    size = next_fast_len(n + m - 1, True)

    def table(name: str, make: Callable[[], Any]) -> Any:
        return _table(x, axis, complex_type(dtype), (key, n, m, name), make)

    return fft(
        x,
        size,
        axis,
        load=table("load", lambda: start(np.arange(n)) * chirp(np.arange(n))),
        filter=table("filter", lambda: fft(1 / chirp(abs(np.arange(1 - n, m))), size)),
        crop=slice(n - 1, n + m - 1),
        store=table("store", lambda: chirp(np.arange(m))),
        dtype=dtype,
    )
