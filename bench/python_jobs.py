"""The GPU jobs of the Python suite, as a user of tilefft, PyTorch or CuPy would write them.

Most are rows of a C++ suite, with the shape and the options that it has in gpu/cases.cpp.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import tilefft

Call = Callable[[], Any]

CUBE = (1, 2, 3)
SMALL, LARGE = 64, 128
SEGMENT, HOP = 1024, 512
PARTIAL_SUMS = 512
TAPS = 33


@dataclass(frozen=True)
class Job:
    #: Of the C++ row, if there is one.
    suite: str
    name: str
    dtype: str
    shape: tuple[int, ...]
    ours: Callable[[Any], Call]
    #: Takes the array's module too, and names each way.
    peers: Callable[[Any, Any], dict[str, Call]]
    #: Of that module, which the peers use.
    part: str = ".fft"


def packed(xp: Any, x: Any) -> Any:
    return x.contiguous() if xp.__name__ == "torch" else xp.ascontiguousarray(x)


def middle_peers(xp: Any, x: Any) -> dict[str, Call]:
    """A result may have any strides."""
    return {
        "one call": lambda: xp.fft.fft(x, None, 1),
        "transpose, one call": lambda: xp.fft.fft(packed(xp, x.swapaxes(1, 2))).swapaxes(1, 2),
    }


def pad_peers(xp: Any, x: Any) -> dict[str, Call]:
    def by_axis() -> Any:
        result = x
        for axis in CUBE:
            result = xp.fft.fft(result, LARGE, axis)
        return result

    return {"one call": lambda: xp.fft.fftn(x, (LARGE,) * 3, CUBE), "axis by axis": by_axis}


def crop_peers(xp: Any, x: Any) -> dict[str, Call]:
    def whole() -> Any:
        return packed(xp, xp.fft.ifftn(x, None, CUBE, "forward")[:, :SMALL, :SMALL, :SMALL])

    def by_axis() -> Any:
        result = x
        for axis in reversed(CUBE):
            result = xp.fft.ifft(result, None, axis, "forward")
            result = result[(slice(None),) * axis + (slice(SMALL),)]
        return packed(xp, result)

    return {"one call, slice": whole, "axis by axis": by_axis}


def welch_peers(xp: Any, x: Any) -> dict[str, Call]:
    hann = np.hanning(SEGMENT + 1)[:-1].astype(np.float32)
    count = (len(x) - SEGMENT) // HOP + 1
    if xp.__name__ == "torch":
        window, segments = xp.from_numpy(hann).to(x.device), x.unfold(0, SEGMENT, HOP)
    else:
        strides = (HOP * x.itemsize, x.itemsize)
        window = xp.asarray(hann)
        segments = xp.lib.stride_tricks.as_strided(x, (count, SEGMENT), strides)

    def spectra() -> Any:
        return xp.fft.rfft(segments * window)

    def by_norm() -> Any:
        return xp.linalg.vector_norm(spectra(), dim=0) ** 2 / count

    def by_kernel() -> Any:
        """In two stages, since a few hundred sums would leave most of the GPU idle."""
        values, split = spectra(), count - count % PARTIAL_SUMS
        sums = sum_of_squares(values[:split].reshape(-1, PARTIAL_SUMS, values.shape[1]), axis=0)
        return (sums.sum(0) + sum_of_squares(values[split:], axis=0)) / count

    ways: dict[str, Call] = {"abs, square, mean": lambda: (xp.abs(spectra()) ** 2).mean(0)}
    if xp.__name__ == "torch":
        return {**ways, "vector_norm": by_norm}
    sum_of_squares = xp.ReductionKernel(
        "complex64 z", "float32 total", "norm(z)", "a + b", "total = a", "0", "sum_of_squares"
    )
    return {**ways, "a reduction kernel": by_kernel}


def correlation_peers(xp: Any, x: Any) -> dict[str, Call]:
    taps = x[:TAPS]
    if xp.__name__ == "torch":
        return {"conv1d": lambda: xp.conv1d(x[None, None], taps[None, None])[0, 0]}
    return {"correlate": lambda: xp.correlate(x, taps)}


def plain_peers(xp: Any, x: Any) -> dict[str, Call]:
    return {"one call": lambda: xp.fft.fftn(x)}


def causal_peers(xp: Any, x: Any) -> dict[str, Call]:
    n = x.shape[-1]
    rfft, irfft = xp.fft.rfft, xp.fft.irfft
    return {"three calls, slice": lambda: irfft(rfft(x, 2 * n) * rfft(x[:1], 2 * n))[..., :n]}


def our_plain(x: Any) -> Call:
    return partial(tilefft.fftn, x)


def our_causal(x: Any) -> Call:
    return partial(tilefft.fftconvolve, x, x[:1], "causal", -1)


def our_correlation(x: Any) -> Call:
    return partial(tilefft.correlate, x, x[:TAPS], "valid", "direct")


def our_middle(x: Any) -> Call:
    return partial(tilefft.fft, x, axis=1)


def our_pad(x: Any) -> Call:
    return partial(tilefft.fftn, x, s=(LARGE,) * 3, axes=CUBE)


def our_crop(x: Any) -> Call:
    return partial(tilefft.ifftn, x, axes=CUBE, norm="forward", crop=(slice(0, SMALL),) * 3)


def our_welch(x: Any) -> Call:
    return partial(tilefft.mean_spectrum, x, segment=SEGMENT, hop=HOP, window="hann")


JOBS = [
    Job("middle", "(512, 512, 512)", "complex64", (512,) * 3, our_middle, middle_peers),
    Job("windows3d", "pad 64^3 to 128^3", "complex64", (64, *[SMALL] * 3), our_pad, pad_peers),
    Job("windows3d", "crop 128^3 to 64^3", "complex64", (64, *[LARGE] * 3), our_crop, crop_peers),
    Job("welch", "1024, hop 512", "float32", (2**28,), our_welch, welch_peers),
    Job("alone", "one plane of 1024^2", "complex64", (1024, 1024), our_plain, plain_peers),
    Job("alone", "one line of 2^20", "complex64", (2**20,), our_plain, plain_peers),
    Job(
        "causal",
        "causal convolution of 4x256x65536",
        "float32",
        (4, 256, 65536),
        our_causal,
        causal_peers,
    ),
    Job(
        "direct",
        f"correlate 2^26 with {TAPS}",
        "float32",
        (2**26,),
        our_correlation,
        correlation_peers,
        "",
    ),
]
