"""The calls to ducc0 and SciPy that python_peers.cpp times, on the benchmark's own arrays."""

import json
from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any

View = dict[str, Any]


def answer(function: str, arguments: str) -> Any:
    return globals()[function](**json.loads(arguments))


def version(package: str, otherwise: str) -> str:
    """ducc0's includes the width of its vectors, since some builds have only SSE2."""
    try:
        module = import_module(package)
    except ImportError:
        return otherwise
    text = str(module.__version__)
    if package == "ducc0" and hasattr(module.misc, "native_vector_lengths"):
        text += f" ({32 * module.misc.native_vector_lengths()[0]}-bit vectors)"
    return text


def array(view: View) -> Any:
    numpy = import_module("numpy")
    dtype = numpy.dtype(view["dtype"])
    interface = {
        "version": 3,
        "data": (view["address"], False),
        "typestr": dtype.str,
        "shape": tuple(view["shape"]),
        "strides": tuple(stride * dtype.itemsize for stride in view["strides"]),
    }
    return numpy.asarray(SimpleNamespace(__array_interface__=interface))


def ducc_transform(
    source: View, target: View, axes: list[int], threads: int, trig_type: int, is_sine: bool
) -> Callable[[], Any]:
    fft = import_module("ducc0").fft
    if trig_type != 0:
        trig = fft.dst if is_sine else fft.dct
        return partial(trig, array(source), trig_type, axes, 0, array(target), threads)
    function = fft.c2c if source["dtype"].startswith("complex") else fft.r2c
    # Keywords would make the call slower. These are a, axes, forward, inorm, out and nthreads.
    return partial(function, array(source), axes, True, 0, array(target), threads)


def scipy_welch(source: View, target: View, segment: int, threads: int) -> Callable[[], None]:
    welch = import_module("scipy.signal").welch
    set_workers = import_module("scipy.fft").set_workers
    signal, density = array(source), array(target)

    def call() -> None:
        with set_workers(threads):
            density[:] = welch(signal, nperseg=segment)[1]

    return call
