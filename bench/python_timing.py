"""What the benchmarks in Python share: timing in turns, and the files that they write."""

import ctypes
import importlib
import json
import math
import os
import platform
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import tilefft

Entry = dict[str, Any]

#: Each timing repeats its call for about this long.
SECONDS = 0.002


def keep_freed_memory() -> None:
    """Otherwise malloc may map fresh pages for each result, whose faults would hide all else."""
    trim_threshold, mmap_max = -1, -4
    ctypes.CDLL(None).mallopt(mmap_max, 0)
    ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)


def wait(xp: Any) -> None:
    if xp.__name__ == "torch":
        xp.cuda.synchronize()
    elif xp.__name__ == "cupy":
        xp.cuda.Device().synchronize()


def times_in_turns(
    calls: Mapping[str, Callable[[], Any]],
    finish: Callable[[], Any] = lambda: None,
    rounds: int = 5,
) -> dict[str, float]:
    """The least milliseconds of each call, until `finish` returns. A busy host only adds time."""

    def seconds(call: Callable[[], Any], count: int) -> float:
        finish()
        start = time.perf_counter()
        for _ in range(count):
            call()
        finish()
        return (time.perf_counter() - start) / count

    counts = {name: math.ceil(SECONDS / seconds(call, 1)) for name, call in calls.items()}
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            times[name].append(seconds(call, counts[name]))
    return {name: 1000 * min(own) for name, own in times.items()}


def host_machine(packages: list[str], on_gpu: bool = False) -> Entry:
    names = {"scipy": "SciPy", "cupy": "CuPy", "torch": "PyTorch", "jax": "JAX"}
    versions = {
        names.get(name, name): importlib.import_module(name).__version__ for name in packages
    }
    info = tilefft.system_info()
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = os.environ.get("TILEFFT_BENCH_PROCESSOR", model[1] if model else platform.machine())
    device = info.gpus[0].name if on_gpu else f"{processor}, {info.instruction_set}"
    return {"device": device, "Python": platform.python_version(), **versions}


def save_report(
    folder: Path, suite: str, packages: list[str], on_gpu: bool = False, **contents: Any
) -> None:
    """A suite keeps one file for each machine."""
    machine = host_machine(packages, on_gpu)
    name = re.sub(r"\W+", "-", machine["device"])
    write_atomically({"machine": machine, **contents}, folder / f"{suite}.{name}.json")


def write_atomically(report: Entry, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial_file = path.with_suffix(".partial")
    partial_file.write_text(json.dumps(report, indent=1, sort_keys=True) + "\n")
    partial_file.replace(path)
