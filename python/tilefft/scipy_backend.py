"""Runs scipy.fft's transforms, and the parts of SciPy that call them, on tilefft.

    with scipy.fft.set_backend(tilefft.scipy_backend):
        scipy.signal.fftconvolve(a, b)

Long double and arrays of over 16 axes are passed on to the next backend, by default SciPy's own.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any

from tilefft._engine import hankel, transforms
from tilefft._engine.arguments import MAX_RANK
from tilefft._engine.job import FAMILIES
from tilefft._engine.workers import get_workers, set_workers

__ua_domain__ = "numpy.scipy.fft"

_NAMES = {"fht", "ifht"} | {family + form for family in FAMILIES for form in ("", "2", "n")}

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    name: function
    for module in (transforms, hankel)
    for name, function in vars(module).items()
    if name in _NAMES
}


@functools.cache
def _pass_on() -> Any:
    # A global backend takes the place of SciPy's own, which is then not the next one by itself.
    sys.modules["scipy.fft"].register_backend("scipy")
    return NotImplemented


def __ua_function__(method: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    function = _FUNCTIONS.get(method.__name__)
    x = args[0] if args else next((kwargs[name] for name in "xaA" if name in kwargs), None)
    if function is None or getattr(x, "ndim", 0) > MAX_RANK:
        return _pass_on()
    workers = sys.modules["scipy.fft"].get_workers()
    try:
        if workers == get_workers():
            return function(*args, **kwargs)
        with set_workers(workers):
            return function(*args, **kwargs)
    except NotImplementedError:
        if kwargs.get("plan") is not None:
            raise
        return _pass_on()
