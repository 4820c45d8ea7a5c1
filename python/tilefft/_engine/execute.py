"""Runs a request on an array, through a bounded cache of plans.

Every call comes this way, so what a cached one does not need is left to `make_job`.
"""

from __future__ import annotations

import functools
import operator
from typing import Any, NamedTuple

from tilefft import _core, steps
from tilefft._core import View
from tilefft._engine.cache import Cache, add_shortcut, is_out_of_memory, shortcuts, with_room
from tilefft._engine.fusion import PLAIN, Fusion, PlacedFusion, arrays_of, place
from tilefft._engine.job import Job, Request, axes_and_size, make_job
from tilefft._engine.library import Library, library_of
from tilefft._engine.signature import call_signature
from tilefft._engine.types import (
    check_holds,
    complex_type,
    is_complex,
    precision_of,
    real_type,
    result_type_name,
    type_name,
    working_type,
)


class Runner(NamedTuple):
    plan: _core.Plan
    shape: tuple[int, ...]
    dtype: str
    device: int
    scratch_bytes: int

    def run(
        self,
        library: Library,
        source: int,
        addresses: list[int],
        out: Any = None,
        sink: int = 0,
    ) -> Any:
        plan, shape, dtype, device, scratch_bytes = self
        if out is None:
            out, sink = library.empty(shape, dtype, device)
        # A stream's pool gives a freed block only to later work on that stream.
        _, scratch = library.scratch(scratch_bytes, device) if scratch_bytes else (None, 0)
        plan.run(source, sink, library.stream(device), scratch, addresses)
        return out


#: The arguments of `make_job`.
Key = tuple[Request, View, PlacedFusion, View | None, bool]

#: A plan holds tables about as large as one line, and never an array or scratch.
_runners: Cache[Runner] = Cache(64)


def make_runner(key: Key, job: Job) -> Runner:
    plan = _core.Plan(job.source, job.sink, job.options, job.second, job.frames)
    runner = Runner(plan, job.shape, job.dtype, job.source.device, plan.scratch_bytes)
    return _runners.put(key, runner, plan.table_bytes)


def runner_for(key: Key) -> Runner:
    return _runners.get(key) or make_runner(key, make_job(*key))


def run_anew(library: Library, key: Key, source: int, addresses: list[int]) -> tuple[Runner, Any]:
    """Into a new array. One that cannot fit fails before any table is made."""
    out, sink = None, 0
    if not (runner := _runners.get(key)):
        job = make_job(*key)
        out, sink = library.empty(job.shape, job.dtype, job.source.device)
        runner = make_runner(key, job)
    return runner, runner.run(library, source, addresses, out, sink)


def take_input(request: Request, library: Library, x: Any) -> tuple[Any, View]:
    x, source = library.take(x)
    if request.family in ("irfft", "hfft") and not is_complex(source.dtype):
        return library.take(library.convert(x, complex_type(source.dtype), x))
    return x, source


def take_output(library: Library, out: Any) -> View:
    if library_of(out) is not library or not hasattr(out, "shape"):
        raise TypeError(f"out: it is a {type(out).__name__}. Pass a {library.name} array, like x.")
    return library.take_output(out)


def key_of(request: Request, source: View, placed: PlacedFusion, sink: View | None) -> Key:
    if sink is None:
        return request, source.at(0), placed, None, False
    return request, source.at(0), placed, sink.at(0), source.address == sink.address


def execute(request: Request, x: Any, out: Any, fusion: Fusion) -> Any:
    library = library_of(x)
    signature = library.signature(x)
    arrays: list[Any] = []
    if signature is not None and (fusion or out is not None):
        signature = call_signature(library, signature, x, out, fusion, arrays)
    if signature is not None and (repeat := shortcuts.get((request, signature))):
        try:
            return repeat(x, arrays) if out is None else repeat(x, arrays, out)
        except (MemoryError, RuntimeError) as error:
            if not is_out_of_memory(error):
                raise
    operating = operating_library(x, fusion)
    if fusion.get("dtype") is not None and out is None:
        library = operating or library
        x, dtype = library.as_array(x), library.stored_type(result_type_name(fusion["dtype"]))
        fusion, loaded = {**fusion, "dtype": dtype}, library.loaded_type(x)
        loaded = complex_type(loaded) if request.family in ("irfft", "hfft") else loaded
        if precision_of(loaded, dtype) != real_type(dtype):
            return _with_other_precision(request, library, x, fusion)
    if operating:
        key = None if signature is None else (request, signature)
        return operating.operate(request, x, out, fusion, key, arrays)
    return _run(request, library, x, out, fusion, signature, arrays)


def _with_other_precision(request: Request, library: Library, x: Any, fusion: Fusion) -> Any:
    """The job works in double precision, and a conversion comes before it or after."""
    dtype = fusion["dtype"]
    with library.on_device_of(x):
        if real_type(dtype) == "float64":
            return execute(
                request, library.cast(x, working_type(type_name(x), dtype)), None, fusion
            )
        result = execute(request, x, None, {**fusion, "dtype": None})
        check_holds("dtype", dtype, type_name(result))
        return library.cast(result, dtype)


@with_room
def _run(
    request: Request,
    library: Library,
    x: Any,
    out: Any,
    fusion: Fusion,
    signature: Any,
    arrays: list[Any],
) -> Any:
    stored = library.without_lazy_conjugate(x)
    if stored is not None and "fft" in request.family and fusion.get("load") is None:
        x, fusion = stored, {**fusion, "load": steps.conjugate()}
    given = x
    x, source = take_input(request, library, x)
    if not request.axes and not fusion and not axes_and_size(request, source.shape)[0]:
        return x if out is None else _copy(library, x, out)

    placed, addresses, held = place(fusion, library, x, source) if fusion else (PLAIN, [], [])
    can_repeat = (
        signature is not None
        and x is given
        and len(arrays) == len(addresses)
        and all(map(operator.is_, arrays, held))
    )
    if out is None:
        key = key_of(request, source, placed, None)
        runner, result = run_anew(library, key, source.address, addresses)
        if can_repeat:
            add_shortcut((request, signature), library.repeater(runner, x, result))
        return result
    sink = take_output(library, out)
    runner = runner_for(key_of(request, source, placed, sink))
    result = runner.run(library, source.address, addresses, out, sink.address)
    if can_repeat and (out is x) == (source.address == sink.address):
        add_shortcut((request, signature), functools.partial(_repeat_into, library, runner))
    return result


def _repeat_into(library: Library, runner: Runner, x: Any, arrays: list[Any], out: Any) -> Any:
    at, sink = library.address, library.take_output(out)
    return runner.run(library, at(x), [at(array) for array in arrays], out, sink.address)


def operating_library(x: Any, fusion: Fusion) -> Library | None:
    """The one that must see this call as an operator of its own."""
    if (library := library_of(x)).needs_operator(x):
        return library
    for array in arrays_of(fusion) if fusion else ():
        if (library := library_of(array)).is_tracked(array):
            return library
    return None


def _copy(library: Library, x: Any, out: Any) -> Any:
    if take_output(library, out).shape != tuple(x.shape):
        raise ValueError(f"out: it has the wrong shape, {out.shape}. Give it shape {x.shape}.")
    out[...] = x
    return out
