"""Spectra of a long signal, cut into segments. `welch` documents what they all share."""

from __future__ import annotations

from typing import Any, cast

from tilefft._engine import hints
from tilefft._engine.arguments import checked_axis
from tilefft._engine.hints import Array, ArrayLike
from tilefft._engine.library import library_of
from tilefft._engine.tracing import traceable
from tilefft._signal.arrays import in_one_library
from tilefft._signal.request import Detrend, make_request, plain_request
from tilefft._signal.runner import auto_spectrum, cross_spectrum


@traceable
def mean_spectrum(
    x: ArrayLike[Array],
    segment: int = 1024,
    hop: int | None = None,
    window: Any = None,
    of: hints.Of = "power",
    axis: int = -1,
    *,
    nfft: int | None = None,
    detrend: Detrend = False,
) -> Array:
    """The plain mean over segments of |X|^2, |X| or X, with no scaling.

    `of` is "power", "magnitude" or "complex". Segments start `hop` apart, by default `segment`.
    A real signal gives half the spectrum. The other arguments are those of `welch`.
    """
    request = plain_request(segment, hop, window, of, axis, nfft, detrend, x)
    return cast(Array, auto_spectrum(request, window, x)[0])


@traceable
def welch(
    x: ArrayLike[Array],
    fs: float = 1.0,
    window: Any = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: hints.Scaling = "density",
    axis: int = -1,
    average: hints.Average = "mean",
) -> tuple[Array, Array]:
    """The frequencies and the power spectrum by Welch's method, as `scipy.signal.welch`.

    An array of NumPy, CuPy, PyTorch or JAX is read where it lies, and no segment is stored. Both
    results are of the same kind on the same device. On a GPU the work is queued on the library's
    current stream. PyTorch and JAX can differentiate it, for the window too.

    Parameters
    ----------
    x : array
        float32, complex64 and types of one or two bytes give single precision, and others double.
    fs : float
        The sample rate.
    window : str, tuple, float or array
        A name or a tuple as for `scipy.signal.get_window`, Kaiser's beta, or the values. Values on
        a GPU are read back at every call, which waits for the stream: prefer a NumPy array.
    nperseg : int, optional
        A segment's length: by default 256, or that of a window's values. It shrinks to fit a
        shorter signal, with a warning.
    noverlap : int, optional
        The samples that neighbouring segments share, by default half.
    nfft : int, optional
        The length that a segment is padded to.
    detrend : "constant", "linear", False or callable
        What is removed from each segment. A function is called once, with a copy of all the
        segments and time as the last axis, and returns that shape.
    return_onesided : bool
        Complex input has both sides whatever this says, in the order of `fftfreq`.
    scaling : {"density", "spectrum"}
        Power per unit of frequency, or per bin.
    axis : int
        Of time. The others are channels.
    average : {"mean", "median"}
        The median stores every segment's spectrum.
    """
    request = make_request(
        "welch",
        fs,
        window,
        nperseg,
        noverlap,
        nfft,
        detrend,
        return_onesided,
        scaling,
        axis,
        average,
        x,
    )
    frequencies, power = auto_spectrum(request, window, x)
    return frequencies, power


@traceable
def csd(
    x: ArrayLike[Array],
    y: Any,
    fs: float = 1.0,
    window: Any = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: hints.Scaling = "density",
    axis: int = -1,
    average: hints.Average = "mean",
) -> tuple[Array, Array]:
    """The frequencies and the average of conj(X) Y, as `scipy.signal.csd`.

    The channels broadcast, and the shorter signal is padded with zeros. The result is complex,
    unless `y is x`. The other arguments are those of `welch`.
    """
    request = make_request(
        "welch",
        fs,
        window,
        nperseg,
        noverlap,
        nfft,
        detrend,
        return_onesided,
        scaling,
        axis,
        average,
        x,
    )
    frequencies, power = (
        auto_spectrum(request, window, x) if y is x else cross_spectrum(request, window, x, y)
    )
    return frequencies, power


@traceable
def spectrogram(
    x: ArrayLike[Array],
    fs: float = 1.0,
    window: Any = ("tukey_periodic", 0.25),
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: hints.Scaling = "density",
    axis: int = -1,
    mode: hints.SpectrogramMode = "psd",
) -> tuple[Array, Array, Array]:
    """The frequencies, the times and each segment's spectrum, as `scipy.signal.spectrogram`.

    Frequency replaces `axis`, and time is a new last axis. Segments overlap by an eighth by
    default. `mode` is "psd", "complex", "magnitude", "angle", or "phase", which is unwrapped.
    The other arguments are those of `welch`.
    """
    request = make_request(
        "spectrogram",
        fs,
        window,
        nperseg,
        noverlap,
        nfft,
        detrend,
        return_onesided,
        scaling,
        axis,
        mode,
        x,
    )
    frequencies, times, spectra = auto_spectrum(request, window, x)
    return frequencies, times, spectra


@traceable
def periodogram(
    x: ArrayLike[Array],
    fs: float = 1.0,
    window: Any = "boxcar",
    nfft: int | None = None,
    detrend: Detrend = "constant",
    return_onesided: bool = True,
    scaling: hints.Scaling = "density",
    axis: int = -1,
) -> tuple[Array, Array]:
    """`welch` of one segment, as `scipy.signal.periodogram`: all of `x`, or its first `nfft`."""
    x = library_of(x).as_array(x)
    length = None
    if 0 not in x.shape:
        axis = checked_axis(int(axis), x.ndim)
        length = int(x.shape[axis] if nfft is None else min(x.shape[axis], nfft))
        x = x[(slice(None),) * axis + (slice(length),)] if 0 < length < x.shape[axis] else x
        if getattr(window, "shape", ()) not in ((), (length,)):
            raise ValueError(
                "window: the size of the window must be the same size of the input on the "
                f"specified axis. It has shape {tuple(window.shape)}, so give it {length} values."
            )
    taper = "boxcar" if window is None else window
    return welch(x, fs, taper, length, 0, nfft, detrend, return_onesided, scaling, axis)


@traceable
def coherence(
    x: ArrayLike[Array],
    y: Any,
    fs: float = 1.0,
    window: Any = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Detrend = "constant",
    axis: int = -1,
) -> tuple[Array, Array]:
    """The frequencies, and |`csd`|^2 over the two `welch`s, as `scipy.signal.coherence`."""
    library, x, y = in_one_library(x, y, "x and y")
    options = fs, window, nperseg, noverlap, nfft, detrend
    frequencies, cross = csd(x, y, *options, axis=axis)
    first, second = (welch(signal, *options, axis=axis)[1] for signal in (x, y))
    with library.on_device_of(cross):
        return frequencies, (abs(cross) / first) * (abs(cross) / second)
