"""Data whose length changes from call to call, on a GPU, from an empty kernel cache.

Each job runs at seeded lengths in a new process, and again in a second one. A few of those lengths
are then timed warm, beside cuFFT through PyTorch or CuPy and beside `effort="compile"`.
"""

import argparse
import importlib
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from python_timing import Entry, save_report, times_in_turns

import tilefft

torch, cupy, cupy_fft, cupy_signal = map(
    importlib.import_module, ("torch", "cupy", "cupyx.scipy.fft", "cupyx.scipy.signal")
)

#: Our call, which takes an effort, and the peers'.
Calls = tuple[Callable[..., Any], list[Callable[[], Any]]]
#: Draws a length between its argument and a hundred times that.
Draw = Callable[[int], int]


def noise(*shape: int) -> Any:
    return torch.randn(shape, device="cuda")


def convolution(signal: Any, kernel: Any) -> Calls:
    arrays = cupy.asarray(signal), cupy.asarray(kernel)
    peers = cupy_signal.fftconvolve, cupy_signal.oaconvolve
    return partial(tilefft.fftconvolve, signal, kernel), [partial(peer, *arrays) for peer in peers]


def transform(name: str, x: Any, **options: Any) -> Calls:
    peers: list[Callable[[], Any]] = [partial(getattr(cupy_fft, name), cupy.asarray(x), **options)]
    if hasattr(torch.fft, name):
        peers.append(partial(getattr(torch.fft, name), x, **options))
    return partial(getattr(tilefft, name), x, **options), peers


def welch(x: Any) -> Calls:
    samples = cupy.asarray(x)
    return lambda **_: tilefft.welch(x)[1], [lambda: cupy_signal.welch(samples)[1]]


JOBS: dict[str, Callable[[Draw], Calls]] = {
    "fftconvolve, 101 taps": lambda n: convolution(noise(n(20000)), noise(101)),
    "rfft of a recording": lambda n: transform("rfft", noise(n(20000))),
    "512 rows padded to 4096": lambda n: transform("rfft", noise(512, n(40)), n=4096),
    "dct of one row": lambda n: transform("dct", noise(n(20))),
    "welch": lambda n: welch(noise(n(20000))),
    "fftconvolve of images, 31 x 31": lambda n: convolution(noise(n(40), n(40)), noise(31, 31)),
    "rfft of 512 rows": lambda n: transform("rfft", noise(512, n(100))),
    "rfft2 of images": lambda n: transform("rfft2", noise(n(40), n(40))),
}


def calls_of(job: str, seed: int, index: int) -> Calls:
    draw = random.Random(f"{seed} {index}")
    return JOBS[job](lambda least: round(least * 100 ** draw.random()))


def first_calls(job: str, seed: int, count: int) -> Entry:
    times = []
    for index in range(count):
        ours = calls_of(job, seed, index)[0]
        torch.cuda.synchronize()
        start = time.perf_counter()
        ours()
        torch.cuda.synchronize()
        times.append(1000 * (time.perf_counter() - start))
    return {"ms": sum(times), "median_ms": median(times), "slowest_ms": max(times)}


def in_new_processes(job: str, seed: int, count: int) -> Entry:
    command = [sys.executable, __file__, "--child", job, f"--seed={seed}", f"--count={count}"]
    with tempfile.TemporaryDirectory() as cache:
        run = partial(
            subprocess.check_output, command, env={**os.environ, "TILEFFT_CACHE_DIR": cache}
        )
        first = json.loads(run())
        return {"first": first, "kernels": len(os.listdir(cache)), "second": json.loads(run())}


def warm_times(calls: Calls) -> dict[str, float]:
    ours, peers = calls
    expected = torch.as_tensor(peers[0](), device="cuda")
    for effort in ("automatic", "compile"):
        if not (ours(effort=effort) - expected).norm() < 1e-4 * expected.norm():
            raise ValueError(f"tilefft's result with effort {effort} is not the peer's")
    ways: dict[str, Callable[[], Any]] = {
        "tilefft": ours,
        "compile": partial(ours, effort="compile"),
    }
    times = times_in_turns(
        ways | {str(i): peer for i, peer in enumerate(peers)}, torch.cuda.synchronize
    )
    return {way: times.pop(way) for way in ways} | {"cuFFT": min(times.values())}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=200, help="of lengths for each job")
    parser.add_argument("--warm", type=int, default=12, help="of those that are timed warm")
    parser.add_argument("--jobs", type=int, default=1, help="that make their first calls at once")
    parser.add_argument("--filter", default="", help="a regular expression for a job's name")
    parser.add_argument("--output", type=Path, help="the folder for the JSON file of a whole run")
    parser.add_argument("--child", help=argparse.SUPPRESS)
    return parser.parse_args()


def main() -> None:
    given = parse_arguments()
    if given.child:
        print(json.dumps(first_calls(given.child, given.seed, given.count)))
        return
    names = [name for name in JOBS if re.search(given.filter, name)]
    with ThreadPoolExecutor(given.jobs) as pool:
        cold = list(pool.map(lambda job: in_new_processes(job, given.seed, given.count), names))
    rows = []
    for job, row in zip(names, cold, strict=True):
        drawn = [calls_of(job, given.seed, index) for index in range(given.warm)]
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda calls: calls[0](effort="compile"), drawn))
        warm = [warm_times(calls) for calls in drawn]
        rows.append({"name": job, "lengths": given.count, **row, "warm_ms": warm})
        print(f"{job}: {row}")
        for way in ("cuFFT", "compile"):
            ratios = [times[way] / times["tilefft"] for times in warm]
            print(f"  {way} takes {geometric_mean(ratios):.2f}x our time: ", end="")
            print(*(f"{ratio:.2f}" for ratio in ratios), flush=True)
    if given.output and not given.filter:
        save_report(given.output, "varying", ["cupy"], True, rows=rows)


if __name__ == "__main__":
    main()
