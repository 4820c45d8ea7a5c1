"""Gives tilefft's functions numpy.fft's conventions, where those differ from SciPy's.

It computes nothing, and refuses nothing that tilefft accepts.
"""

import functools
import warnings

import numpy as np

import tilefft

#: The start of an error of ours, and the words that NumPy's tests look for in it.
WORDING = {
    (ValueError, "invalid number of data points"): "Invalid number of FFT data points",
    (ValueError, "out: it has the wrong shape"): "has wrong shape",
    (TypeError, "out: it is a str"): "must be of ArrayType",
    (TypeError, "out: it is float"): "Cannot cast",
}


def call(function, a, size, axes, norm, out):
    # NumPy allows any overlap. tilefft allows only the same layout, which is passed on as it is.
    if isinstance(out, np.ndarray) and np.shares_memory(a, out):
        a = a if a.__array_interface__ == out.__array_interface__ else a.copy()
    try:
        return function(a, size, axes, norm, out=out)
    except (TypeError, ValueError) as error:
        for (kind, ours), theirs in WORDING.items():
            if isinstance(error, kind) and str(error).startswith(ours):
                raise kind(theirs) from error
        raise


def adapt(function):
    @functools.wraps(function)
    def on_line(a, n=None, axis=-1, norm=None, out=None):
        return call(function, a, n, axis, norm, out)

    default_axes = (-2, -1) if function.__name__.endswith("2") else None

    @functools.wraps(function)
    def on_axes(a, s=None, axes=default_axes, norm=None, out=None):
        if s is not None and axes is None:
            warnings.warn("`axes` should not be `None` if `s`", DeprecationWarning, stacklevel=2)
        if s is not None and None in s:
            warnings.warn("array containing `None` values to `s`", DeprecationWarning, stacklevel=2)
            s = [-1 if n is None else n for n in s]
        if s is not None and axes is not None and axes[0] in axes[1:]:
            # A repeated axis is transformed again, after the others.
            again = tilefft.ifft if function.__name__.startswith("i") else tilefft.fft
            return call(again, on_axes(a, s[1:], axes[1:], norm), s[0], axes[0], norm, out)
        return call(function, a, s, axes, norm, out)

    return on_line if function.__name__.endswith("fft") else on_axes
