"""The Hankel transform of samples that are evenly spaced in log r.

It takes the power r^s to U(s) k^-s, where U(s) = 2^s Gamma((mu+1+s)/2) / Gamma((mu+1-s)/2). A
Fourier series in log r is a sum of such powers, with s = bias + iw. So the transform is a circular
convolution whose filter is U, and its result runs backwards, since log r turns into -log k.
"""

from __future__ import annotations

import math
import warnings
from typing import Any, cast

import numpy as np

from tilefft._engine.arguments import checked_axis, real_number
from tilefft._engine.hints import Array, ArrayLike
from tilefft._engine.library import library_of
from tilefft._engine.tracing import traceable
from tilefft._engine.transforms import rfft


def _special() -> Any:
    try:
        import scipy.special
    except ImportError as error:
        raise ImportError("Hankel transforms need SciPy's gamma function. Install it.") from error
    return scipy.special


def _log_gain(power: Any, mu: float) -> Any:
    """log U, away from the real axis, where its poles are."""
    loggamma = _special().loggamma
    return power * math.log(2) + loggamma((mu + 1 + power) / 2) - loggamma((mu + 1 - power) / 2)


def _filter(n: int, dln: float, mu: float, offset: float, bias: float, inverse: bool) -> Any:
    frequencies = 2 * np.pi / (n * dln) * np.arange(1, n // 2 + 1)
    gains = np.exp(_log_gain(bias + 1j * frequencies, mu) - 1j * frequencies * offset)
    if n % 2 == 0:
        gains[-1] = gains[-1].real
    # As a rising factorial, U stays finite where a pole cancels a pole.
    constant = 2**bias * float(_special().poch((mu + 1 - bias) / 2, bias))
    if inverse:
        gains, constant = 1 / gains, 1 / constant if constant else math.inf
    if math.isinf(constant):
        warnings.warn(
            f"bias: with mu = {mu} and bias = {bias} the transform is singular, so its constant "
            "term is left out. Use another bias.",
            stacklevel=5,
        )
        constant = 0
    return np.concatenate(([constant], gains))


def _checked(dln: Any, **others: Any) -> list[float]:
    if real_number(dln, "dln") == 0:
        raise ValueError("dln: it is 0. Pass the logarithm of the ratio of neighbouring points.")
    return [real_number(value, name) for name, value in {"dln": dln, **others}.items()]


def _hankel(x: Any, dln: float, mu: float, offset: float, bias: float, inverse: bool) -> Any:
    dln, mu, offset, bias = _checked(dln, mu=mu, offset=offset, bias=bias)
    library = library_of(x)
    x = library.as_array(x)
    n = int(x.shape[checked_axis(-1, x.ndim)])
    if n == 0:
        raise ValueError(f"The last axis of shape {tuple(x.shape)} is empty. Pass 1 point or more.")
    load = store = None
    if bias:
        log_r = (np.arange(n) - (n - 1) / 2) * dln
        before, after = (log_r - offset, log_r) if inverse else (log_r, log_r - offset)
        load, store = np.exp(-bias * before), np.exp(bias * after)
    gains = _filter(n, dln, mu, offset, bias, inverse)
    if inverse:
        return rfft(library.xp.flip(x, (-1,)), load=load, filter=gains, store=store)
    return library.xp.flip(rfft(x, load=load, filter=gains, store=store), (-1,))


@traceable
def fht(
    a: ArrayLike[Array], dln: float, mu: float, offset: float = 0.0, bias: float = 0.0
) -> Array:
    """The Hankel transform of order `mu` along the last axis, as `scipy.fft.fht`. It needs SciPy.

    `a` is real, and its points are `dln` apart in log r. `offset` is log(k r) at the middle of the
    two grids. With a `bias`, it is ``a / r**bias`` that is taken as periodic.
    """
    return cast(Array, _hankel(a, dln, mu, offset, bias, inverse=False))


@traceable
def ifht(
    A: ArrayLike[Array], dln: float, mu: float, offset: float = 0.0, bias: float = 0.0
) -> Array:
    """The inverse of `fht` with the same arguments, as `scipy.fft.ifht`."""
    return cast(Array, _hankel(A, dln, mu, offset, bias, inverse=True))


def fhtoffset(dln: float, mu: float, initial: float = 0.0, bias: float = 0.0) -> float:
    """The `offset` nearest `initial` at which `fht` rings least, its Nyquist gain being real."""
    dln, mu, initial, bias = _checked(dln, mu=mu, initial=initial, bias=bias)
    one = dln * float(_log_gain(complex(bias, math.pi / dln), mu).imag) / math.pi
    return initial + math.remainder(one - initial, dln)
