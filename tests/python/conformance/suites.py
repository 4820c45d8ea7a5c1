"""The installed test suites, and how tilefft takes the place of what each one tests."""

import importlib
import importlib.util
import types
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import numpy_adapter
import scipy.fft

import tilefft

FOURIER = [
    family + form
    for family in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
    for form in ("", "2", "n")
]
TRIGONOMETRIC = [family + form for family in ("dct", "idct", "dst", "idst") for form in ("", "n")]
HELPERS = ["fftshift", "ifftshift", "fftfreq", "rfftfreq"]
SIGNAL = ["hilbert", "resample", "czt", "zoom_fft", "coherence", "periodogram"]
LENGTHS = ["next_fast_len", "prev_fast_len"]

#: SciPy's own engine, which 1.18 renamed.
ENGINE = next(
    name
    for name in ("scipy.fft._duccfft", "scipy.fft._pocketfft")
    if importlib.util.find_spec(name)
)


class Suite(NamedTuple):
    modules: list[str]
    #: Takes a wrapper that counts a function's calls.
    install: Callable
    #: Before collection, for tests that bind the functions as they are imported.
    installs_early: bool
    #: Fewer passes than this mean that tests were lost, or that they no longer reach tilefft.
    least_passed: int
    #: Each must be called.
    functions: list[str]


def replace(module, names, counted):
    for name in names:
        setattr(importlib.import_module(module), name, counted(getattr(tilefft, name)))


def install_backend(counted):
    def dispatch(method, args, kwargs):
        def call(*args, **kwargs):
            return tilefft.scipy_backend.__ua_function__(method, args, kwargs)

        call.__name__ = method.__name__
        return counted(call)(*args, **kwargs)

    backend = types.SimpleNamespace(
        __ua_domain__=tilefft.scipy_backend.__ua_domain__, __ua_function__=dispatch
    )
    scipy.fft.set_global_backend(backend, only=True)
    # These have no dispatch, so they are replaced where the tests look them up.
    replace("scipy.fft", HELPERS, counted)
    replace("scipy.fft.tests.test_helper", LENGTHS, counted)
    replace("scipy.fft.tests.test_fftlog", ["fhtoffset"], counted)


def install_as_engine(counted):
    replace(ENGINE, FOURIER + TRIGONOMETRIC, counted)
    replace(f"{ENGINE}.realtransforms", TRIGONOMETRIC, counted)


def install_in_numpy(counted):
    for name in FOURIER:
        if hasattr(np.fft, name):
            setattr(np.fft, name, numpy_adapter.adapt(counted(getattr(tilefft, name))))


def install_in_signal(counted):
    for module in ("", ".tests.test_czt", ".tests.test_signaltools", ".tests.test_spectral"):
        replace(f"scipy.signal{module}", SIGNAL, counted)


SUITES = {
    "scipy": Suite(
        ["scipy.fft.tests"],
        install_backend,
        False,
        3300,
        [*FOURIER, *TRIGONOMETRIC, *HELPERS, *LENGTHS, "fht", "ifht", "fhtoffset"],
    ),
    "scipy_engine": Suite(
        [f"{ENGINE}.tests"],
        install_as_engine,
        True,
        1750,
        ["fft", "ifft", "rfft", "irfft", "fftn", "ifftn", "rfftn", "irfftn", *TRIGONOMETRIC],
    ),
    "scipy_signal": Suite(
        [
            "scipy.signal.tests.test_czt",
            "scipy.signal.tests.test_signaltools::TestHilbert",
            "scipy.signal.tests.test_signaltools::TestResample",
            "scipy.signal.tests.test_spectral::TestCoherence",
            "scipy.signal.tests.test_spectral::TestPeriodogram",
        ],
        install_in_signal,
        False,
        100,
        SIGNAL,
    ),
    "numpy": Suite(
        ["numpy.fft.tests.test_pocketfft"],
        install_in_numpy,
        True,
        130,
        [name for name in FOURIER if hasattr(np.fft, name)],
    ),
}
