"""FFTs of arrays as they lie: any axes and strides, padded, cropped, windowed or averaged.

The functions are those of scipy.fft and scipy.signal, for NumPy, CuPy, PyTorch and JAX.
`help(tilefft.fftn)` lists what they add.
"""

from tilefft import _frameworks, audio, distributed, scipy_backend, steps  # noqa: F401
from tilefft._core import gpu_count, system_info
from tilefft._core import version as __version__
from tilefft._engine import nvrtc as _nvrtc
from tilefft._engine.cache import clear_plan_cache
from tilefft._engine.explanation import Explanation, explain_plan_many
from tilefft._engine.hankel import fht, fhtoffset, ifht
from tilefft._engine.helpers import (
    fftfreq,
    fftshift,
    ifftshift,
    next_fast_len,
    prev_fast_len,
    rfftfreq,
)
from tilefft._engine.plan import Plan, explain, precompile
from tilefft._engine.transforms import (
    dct,
    dctn,
    dst,
    dstn,
    fft,
    fft2,
    fftn,
    hfft,
    hfft2,
    hfftn,
    idct,
    idctn,
    idst,
    idstn,
    ifft,
    ifft2,
    ifftn,
    ihfft,
    ihfft2,
    ihfftn,
    irfft,
    irfft2,
    irfftn,
    rfft,
    rfft2,
    rfftn,
)
from tilefft._engine.workers import get_workers, set_workers
from tilefft._signal.accumulator import SpectrumAccumulator
from tilefft._signal.analysis import czt, hilbert, resample, zoom_fft
from tilefft._signal.convolution import convolve, correlate, fftconvolve, oaconvolve
from tilefft._signal.fir_filter import FirFilter
from tilefft._signal.spectra import coherence, csd, mean_spectrum, periodogram, spectrogram, welch

__all__ = [
    "Explanation",
    "FirFilter",
    "Plan",
    "SpectrumAccumulator",
    "__version__",
    "audio",
    "clear_plan_cache",
    "coherence",
    "convolve",
    "correlate",
    "csd",
    "czt",
    "dct",
    "dctn",
    "distributed",
    "dst",
    "dstn",
    "explain",
    "explain_plan_many",
    "fft",
    "fft2",
    "fftconvolve",
    "fftfreq",
    "fftn",
    "fftshift",
    "fht",
    "fhtoffset",
    "get_workers",
    "gpu_count",
    "hfft",
    "hfft2",
    "hfftn",
    "hilbert",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ifht",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "mean_spectrum",
    "next_fast_len",
    "oaconvolve",
    "periodogram",
    "precompile",
    "prev_fast_len",
    "resample",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
    "scipy_backend",
    "set_workers",
    "spectrogram",
    "steps",
    "system_info",
    "welch",
    "zoom_fft",
]

_nvrtc.announce()
