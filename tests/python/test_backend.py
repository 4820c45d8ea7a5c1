"""`tilefft.scipy_backend`. SciPy's own tests of it are run in conformance/."""

import inspect
import subprocess
import sys

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from numpy.testing import assert_allclose, assert_array_equal

import tilefft

X = np.random.default_rng(6).standard_normal((6, 40))

DISPATCHED = [name for name in scipy.fft.__all__ if hasattr(getattr(scipy.fft, name), "domain")]


def test_scipy_dispatches_28_functions():
    assert len(DISPATCHED) == 28


@pytest.mark.parametrize("name", DISPATCHED)
def test_arguments_arrive_by_position_or_by_keyword(name):
    theirs = getattr(scipy.fft, name)
    keywords = {"dln": 0.1, "mu": 0.5} if "fht" in name else {"norm": "ortho", "workers": 2}
    expected = theirs(X, **keywords)
    bound = inspect.signature(theirs).bind(X, **keywords)
    bound.apply_defaults()
    with scipy.fft.set_backend(tilefft.scipy_backend, only=True):
        results = theirs(*bound.args, **bound.kwargs), theirs(**bound.arguments)
    for result in results:
        assert_array_equal(result, getattr(tilefft, name)(X, **keywords))
        assert_allclose(result, expected, atol=1e-12)


@pytest.mark.parametrize("x", [X.astype(np.longdouble), np.ones((1,) * 16 + (4,))])
def test_what_tilefft_lacks_goes_to_the_next_backend(x):
    expected = scipy.fft.rfft(x)
    with scipy.fft.set_backend(tilefft.scipy_backend):
        assert_array_equal(scipy.fft.rfft(x=x), expected, strict=True)
    with scipy.fft.set_backend(tilefft.scipy_backend, only=True):
        with pytest.raises(NotImplementedError, match="backend"):
            scipy.fft.rfft(x)


def test_a_bad_argument_is_raised_rather_than_passed_on():
    with scipy.fft.set_backend(tilefft.scipy_backend):
        with pytest.raises(NotImplementedError, match="tilefft.Plan"):
            scipy.fft.fft(X, plan="mine")
        with pytest.raises(ValueError, match="Use at least 1"):
            scipy.fft.fft(X, 0)


def test_the_default_workers_are_scipys():
    seen = []

    class Spy:
        def __array__(self, dtype=None, copy=None):
            seen.append(tilefft.get_workers())
            return X

    with scipy.fft.set_backend(tilefft.scipy_backend, only=True), tilefft.set_workers(5):
        scipy.fft.fft(Spy())
        with scipy.fft.set_workers(3):
            scipy.fft.fft(Spy())
        assert (seen, tilefft.get_workers()) == ([1, 3], 5)


def test_scipy_signal_runs_on_the_backend():
    def run():
        return scipy.signal.fftconvolve(X, X[:2, :5]), scipy.signal.welch(X, nperseg=16)[1]

    with scipy.fft.set_backend(tilefft.scipy_backend, only=True):
        results = run()
    for result, expected in zip(results, run(), strict=True):
        assert_allclose(result, expected, atol=1e-12)


def test_importing_tilefft_imports_no_other_library():
    code = "import sys, tilefft; tilefft.scipy_backend.__ua_domain__; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "torch", "jax", "cupy"} & set(modules)
