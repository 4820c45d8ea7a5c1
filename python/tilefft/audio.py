"""The short-time Fourier transform, its inverse and mel spectrograms, each in one pass.

They have the arguments and values of `torch.stft` and `torch.istft`, for arrays of NumPy, CuPy,
PyTorch and JAX with any number of batch axes. PyTorch and JAX can differentiate and compile them.
"""

from __future__ import annotations

from typing import Any, cast

from tilefft._engine import hints
from tilefft._engine.hints import Array, ArrayLike
from tilefft._engine.library import library_of
from tilefft._engine.tracing import traceable
from tilefft._signal.short_time import Prepared, call, forward, framing_of, inverse

__all__ = ["istft", "mel_spectrogram", "stft"]


@traceable
def stft(
    x: ArrayLike[Array],
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Any = None,
    center: bool = True,
    pad_mode: hints.PadMode = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
    align_to_window: bool | None = None,
    *,
    power: float | None = None,
) -> Array:
    """The spectra of a signal's frames, which end in (bins, frames), as `torch.stft`.

    Parameters
    ----------
    x : array
        Time is its last axis. Types of up to four bytes give single precision.
    n_fft : int
        The length of each transform.
    hop_length : int, optional
        From one frame to the next, by default a quarter of `n_fft`.
    win_length : int, optional
        Of the window, which lies in the middle of its frame. By default `n_fft`.
    window : array, optional
        By default all ones. It is best of the signal's library, device and precision.
    center : bool
        Pads the signal by half of `n_fft` at each end, so that frame t is centred on sample
        ``t * hop_length``.
    pad_mode : {"reflect", "constant", "replicate", "circular"}
        What fills that pad.
    normalized : bool
        Divides by the root of `n_fft`.
    onesided : bool, optional
        Keeps half the bins. That is the default if the signal and the window are real.
    return_complex : bool, optional
        False gives the real and imaginary parts, along one more axis.
    align_to_window : bool, optional
        Without `center`, starts the first window on the first sample, and not the first frame.
    power : {1, 2}, optional
        Gives |X| or |X|^2, with no array of complex values.
    """
    options = n_fft, hop_length, win_length, center, pad_mode, normalized, onesided, power

    def prepare(arrays: list[Any]) -> Prepared:
        taper = None if window is None else arrays[1]
        framing, mode = (
            framing_of(n_fft, hop_length, win_length, taper, center, normalized),
            pad_mode,
        )
        if align_to_window is not None and center:
            raise ValueError("align_to_window: it is for center=False. Leave one of them out.")
        if align_to_window:
            framing, mode = framing._replace(pad=framing.left), "constant"
        return forward(arrays, framing, taper is not None, mode, onesided, power, None)

    result = call([x, window], ("stft", *options, align_to_window), prepare)
    if return_complex is None or return_complex or power is not None:
        return cast(Array, result)
    return cast(Array, library_of(result).xp.stack([result.real, result.imag], -1))


@traceable
def istft(
    x: ArrayLike[Array],
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Any = None,
    center: bool = True,
    normalized: bool = False,
    onesided: bool | None = None,
    length: int | None = None,
    return_complex: bool = False,
) -> Array:
    """The signal whose `stft` is nearest to `x`, as `torch.istft`.

    It is cut to `length`, or ends in zeros. `return_complex` is for a complex signal.
    The other arguments are those that `stft` had.

    A window whose squares add up to nearly 0 under some sample is refused. To check that, a window
    on a GPU is read once, which waits for the stream. One that is being traced or captured is not
    checked, and a sample that it leaves uncovered is 0.
    """
    options = n_fft, hop_length, win_length, center, normalized, onesided, length, return_complex

    def prepare(arrays: list[Any]) -> Prepared:
        taper = None if window is None else arrays[1]
        framing = framing_of(n_fft, hop_length, win_length, taper, center, normalized)
        return inverse(arrays, framing, onesided, length, return_complex)

    return cast(Array, call([x, window], ("istft", *options), prepare))


@traceable
def mel_spectrogram(
    x: ArrayLike[Array],
    filters: Any,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Any = None,
    center: bool = True,
    pad_mode: hints.PadMode = "reflect",
    normalized: bool = False,
    onesided: bool | None = None,
    *,
    power: float = 2,
    log_floor: float | None = None,
) -> Array:
    """``filters @ stft(x, ..., power=power)``, which ends in (bands, frames).

    `filters` is any real matrix (bands, bins). It is quick where each band is a short run of bins,
    as mel bands are. With a `log_floor` the result is ``log(max(., log_floor))``. The other
    arguments are those of `stft`.
    """
    options = n_fft, hop_length, win_length, center, pad_mode, normalized, onesided, power

    def prepare(arrays: list[Any]) -> Prepared:
        if power is None or filters is None:
            raise ValueError("filters and power: one is None. Pass a matrix, and 1 or 2.")
        taper = None if window is None else arrays[1]
        framing = framing_of(n_fft, hop_length, win_length, taper, center, normalized)
        return forward(arrays, framing, taper is not None, pad_mode, onesided, power, log_floor)

    return cast(Array, call([x, window, filters], ("mel", *options, log_floor), prepare))
