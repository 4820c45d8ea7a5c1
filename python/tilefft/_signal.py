"""The part of scipy.signal that tilefft has."""

from tilefft._accumulator import SpectrumAccumulator
from tilefft._convolution import correlate, fftconvolve
from tilefft._spectra import csd, mean_spectrum, spectrogram, welch

__all__ = [
    "SpectrumAccumulator",
    "correlate",
    "csd",
    "fftconvolve",
    "mean_spectrum",
    "spectrogram",
    "welch",
]
