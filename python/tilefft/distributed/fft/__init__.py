"""Distributed transforms, in place. By default nothing is scaled: ifft(fft(x)) is N x."""

from tilefft.distributed._agreement import InvalidFFTState
from tilefft.distributed._boxes import Slab
from tilefft.distributed.fft._operand import allocate_operand
from tilefft.distributed.fft._options import FFTDirection, FFTOptions
from tilefft.distributed.fft._transform import FFT, clear_plan_cache, fft, ifft, irfft, rfft

__all__ = [
    "FFT",
    "FFTDirection",
    "FFTOptions",
    "InvalidFFTState",
    "Slab",
    "allocate_operand",
    "clear_plan_cache",
    "fft",
    "ifft",
    "irfft",
    "rfft",
]
