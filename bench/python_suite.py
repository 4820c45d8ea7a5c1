"""Times the Python package beside torch.fft, cupy.fft and scipy.fft, and writes python.json."""

import argparse
import contextlib
import importlib
import itertools
import math
import platform
import sys
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from python_jobs import JOBS, TAPS, Call, Job
from python_timing import Entry, wait, write_atomically

import tilefft

ROUNDS = 7
QUEUED_CALLS = 5
#: Few enough that the GPU's queue never fills, which would make the host wait.
SMALL_CALLS = 200
SMALL_ROUNDS = 31
LINE = 1024


def gpu_modules() -> list[Any]:
    """PyTorch and CuPy, if each is installed and sees a GPU."""
    modules = []
    for name in ("torch", "cupy") if tilefft.gpu_count() else ():
        try:
            module = importlib.import_module(name)
            if module.cuda.is_available():
                modules.append(module)
        except Exception as error:
            print(f"{name} is left out: {error}", file=sys.stderr)
    return modules


def torch_beside(xp: Any) -> Any:
    """CuPy compiles each operation that it meets, so PyTorch does its untimed work if it can."""
    torch = sys.modules.get("torch")
    return torch if xp.__name__ == "cupy" and torch and torch.cuda.is_available() else None


def random_array(xp: Any, shape: tuple[int, ...], dtype: str) -> Any:
    if torch := torch_beside(xp):
        return xp.from_dlpack(random_array(torch, shape, dtype))
    if xp.__name__ == "torch":
        xp.manual_seed(1)
        return xp.randn(shape, dtype=getattr(xp, dtype), device="cuda")
    real = np.finfo(dtype).dtype
    parts = np.dtype(dtype).itemsize // real.itemsize
    generator = xp.random.RandomState(1)
    values = generator.standard_normal((*shape[:-1], parts * shape[-1]))
    return values.astype(real).view(dtype)


def release_memory(xp: Any) -> None:
    if xp.__name__ == "torch":
        xp.cuda.empty_cache()
    elif xp.__name__ == "cupy":
        xp.get_default_memory_pool().free_all_blocks()


def device_milliseconds(xp: Any, call: Call) -> float:
    """The first call keeps the GPU busy while the timed ones are queued."""
    is_torch = xp.__name__ == "torch"
    start, stop = (
        xp.cuda.Event(enable_timing=True) if is_torch else xp.cuda.Event() for _ in range(2)
    )
    call()
    start.record()
    for _ in range(QUEUED_CALLS):
        call()
    stop.record()
    stop.synchronize()
    elapsed = start.elapsed_time(stop) if is_torch else xp.cuda.get_elapsed_time(start, stop)
    return float(elapsed) / QUEUED_CALLS


def host_milliseconds(xp: Any, call: Call) -> float:
    wait(xp)
    start = time.perf_counter()
    for _ in range(SMALL_CALLS):
        call()
    return 1000 * (time.perf_counter() - start) / SMALL_CALLS


def distance(xp: Any, found: Any, expected: Any) -> float:
    """Relative L2."""
    if found.shape != expected.shape:
        raise ValueError(f"the shapes {found.shape} and {expected.shape} differ")
    if torch := torch_beside(xp):
        xp, found, expected = torch, torch.from_dlpack(found), torch.from_dlpack(expected)
    return math.sqrt((xp.abs(found - expected) ** 2).sum() / (xp.abs(expected) ** 2).sum())


def compare(
    xp: Any,
    ours: Call,
    peers: dict[str, Call],
    timer: Callable[[Any, Call], float],
    rounds: int,
    part: str = ".fft",
) -> list[Entry]:
    """Checks each way against tilefft, then times them in turns. A peer's way may fail alone."""
    peer = ("scipy" if xp is np else xp.__name__) + part
    result = ours()
    # In single precision a peer's sum over half a million segments loses a few digits.
    tolerance = 1e-13 if "128" in str(result.dtype) else 1e-4
    entered: list[tuple[Entry, Call]] = [({"library": "tilefft", "method": "one call"}, ours)]
    for method, call in peers.items():
        try:
            apart = distance(xp, call(), result)
        except Exception as error:
            print(f"{peer}, {method}, is left out: {error!r}", file=sys.stderr)
            continue
        entry = {"library": peer, "method": method, "agrees": apart < tolerance, "distance": apart}
        entered.append((entry, call))
    del result
    if not any(entry.get("agrees") for entry, _ in entered):
        raise ValueError(f"no peer confirms the result: {[entry for entry, _ in entered[1:]]}")
    times = [[timer(xp, call) for _, call in entered] for _ in range(rounds)]
    return [
        {**entry, "ms": median(column)}
        for (entry, _), column in zip(entered, zip(*times, strict=True), strict=True)
    ]


def large_row(xp: Any, job: Job) -> list[Entry]:
    x = random_array(xp, job.shape, job.dtype)
    return compare(xp, job.ours(x), job.peers(xp, x), device_milliseconds, ROUNDS, job.part)


def small_row(xp: Any, dtype: str) -> list[Entry]:
    x = random_array(xp, (LINE,), dtype)
    peer = importlib.import_module("scipy.fft") if xp is np else xp.fft
    peers: dict[str, Call] = {"one call": partial(peer.fft, x)}
    return compare(xp, partial(tilefft.fft, x), peers, host_milliseconds, SMALL_ROUNDS)


def window_row(xp: Any, count: int) -> list[Entry]:
    """Each call takes the next of `count` windows, which have equal values."""
    x = random_array(xp, (LINE,), "float32")
    windows = itertools.cycle([abs(x) for _ in range(count)])
    peer = importlib.import_module("scipy.fft") if xp is np else xp.fft
    peers: dict[str, Call] = {"multiply, one call": lambda: peer.rfft(x * next(windows))}
    return compare(
        xp, lambda: tilefft.rfft(x, load=next(windows)), peers, host_milliseconds, SMALL_ROUNDS
    )


def correlation_row(length: int) -> list[Entry]:
    x = random_array(np, (length,), "float32")
    peer = importlib.import_module("scipy.signal").correlate
    ours, theirs = (partial(f, x, x[:TAPS], "valid") for f in (tilefft.correlate, peer))
    return compare(np, ours, {"auto": theirs}, host_milliseconds, ROUNDS, ".signal")


def planned_rows(modules: list[Any]) -> list[tuple[Any, Entry, Callable[[], list[Entry]]]]:
    """The large rows have the `suite` of their C++ row."""
    rows: list[tuple[Any, Entry, Callable[[], list[Entry]]]] = [
        (xp, {"name": f"one line of {LINE}", "dtype": dtype}, partial(small_row, xp, dtype))
        for xp in (np, *modules)
        for dtype in ("complex64", "complex128")
    ]
    for xp in (np, *modules):
        for name, count in (("the same window", 1), ("a new window", 1000)):
            row = {"name": f"one line of {LINE}, {name}", "dtype": "float32"}
            rows.append((xp, row, partial(window_row, xp, count)))
    for length in (LINE, 64 * LINE):
        row = {"name": f"correlate {length} with {TAPS}", "dtype": "float32"}
        rows.append((np, row, partial(correlation_row, length)))
    for xp in modules:
        for job in JOBS:
            row = {"name": job.name, "dtype": job.dtype, "suite": job.suite}
            rows.append((xp, row, partial(large_row, xp, job)))
    return rows


def describe_machine(modules: list[Any]) -> Entry:
    device = tilefft.system_info().gpus[0].name if modules else f"{platform.machine()} CPU"
    names = {"torch": "PyTorch", "cupy": "CuPy", "scipy": "SciPy"}
    versions = {
        names[module.__name__]: str(module.__version__)
        for module in (*modules, importlib.import_module("scipy"))
    }
    return {"device": device, "Python": platform.python_version(), **versions}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True, help="the folder for python.json")
    output = parser.parse_args().output / "python.json"
    modules = gpu_modules()
    report: Entry = {"machine": describe_machine(modules), "rows": []}
    for xp, row, measure in planned_rows(modules):
        row["arrays"] = xp.__name__
        try:
            row["results"] = measure()
        except Exception as error:
            traceback.print_exc()
            row["failed"] = repr(error)
        with contextlib.suppress(Exception):  # After a fault on the GPU, this fails too.
            release_memory(xp)
        times = [f"{r['library']} ({r['method']}) {r['ms']:.4f}" for r in row.get("results", [])]
        summary = f"{', '.join(times)} ms" if times else "failed"
        print(f"{row['name']}, {row['dtype']}, {row['arrays']}: {summary}", flush=True)
        report["rows"].append(row)
        write_atomically(report, output)
    return int(any("failed" in row for row in report["rows"]))


if __name__ == "__main__":
    sys.exit(main())
