"""Long signals and images with short kernels, beside the convolutions of SciPy or CuPy."""

import argparse
import importlib
import re
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from python_timing import Entry, keep_freed_memory, save_report, times_in_turns, wait

import tilefft

Shape = tuple[int, ...]

#: The shapes of the signal and of the kernel.
ON_CPU: list[tuple[Shape, Shape]] = [
    *(((1 << 20,), (taps,)) for taps in (3, 9, 16, 33, 100, 255, 500, 1024, 4096)),
    ((16, 100000), (1, 301)),
    *(((1000, 1500), (taps, taps)) for taps in (3, 7, 31)),
    ((100, 100, 100), (7, 7, 7)),
]
ON_GPU: list[tuple[Shape, Shape]] = [
    *(((1 << 26,), (taps,)) for taps in (3, 16, 33, 255, 1000, 8000)),
    ((64, 1 << 20), (1, 2047)),
    *(((8192, 8192), (taps, taps)) for taps in (3, 9, 31, 63)),
    ((400, 400, 400), (7, 7, 7)),
]
PIECES = 16


def in_pieces(signal: Any, taps: Any) -> list[Any]:
    stream, size = tilefft.FirFilter(taps), signal.shape[-1] // PIECES
    return [stream(signal[..., i * size : (i + 1) * size]) for i in range(PIECES)]


def measure(xp: Any, peer: Any, signal: Any, kernel: Any) -> dict[str, float]:
    names = ["fftconvolve", "oaconvolve"] + ["convolve"] * (
        xp is np or (kernel.ndim == 1 and kernel.size < 300)
    )
    peers = {name: partial(getattr(peer, name), signal, kernel) for name in names}
    ours = {
        name: partial(getattr(tilefft, name), signal, kernel)
        for name in ("fftconvolve", "convolve")
    }
    expected = peers["fftconvolve"]()
    for name, call in ours.items():
        if not xp.linalg.norm(call() - expected) < 1e-4 * xp.linalg.norm(expected):
            raise ValueError(f"tilefft's {name} is not the peer's")
    if kernel.size == kernel.shape[-1]:
        ours["FirFilter"] = partial(in_pieces, signal, kernel.ravel())
    times = times_in_turns(
        ours | {f"their {name}": call for name, call in peers.items()}, partial(wait, xp), 3
    )
    return {name: times.pop(name) for name in ours} | {"peer": min(times.values())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true", help="on CuPy's arrays")
    parser.add_argument("--filter", default="", help="a regular expression for a row's name")
    parser.add_argument("--output", type=Path, help="the folder for the JSON file of a whole run")
    given = parser.parse_args()
    xp = importlib.import_module("cupy") if given.gpu else np
    peer = importlib.import_module("cupyx.scipy.signal" if given.gpu else "scipy.signal")
    keep_freed_memory()
    rows: list[Entry] = []
    for dtype in ["float32"] if given.gpu else ["float32", "float64"]:
        for shapes in ON_GPU if given.gpu else ON_CPU:
            name = " with ".join("x".join(map(str, shape)) for shape in shapes)
            if not re.search(given.filter, f"{name}, {dtype}"):
                continue
            arrays = [xp.random.RandomState(1).standard_normal(n).astype(dtype) for n in shapes]
            rows.append({"name": name, "dtype": dtype, "ms": measure(xp, peer, *arrays)})
            listed = ", ".join(f"{way} {ms:.3g}" for way, ms in rows[-1]["ms"].items())
            print(f"{name}, {dtype}: {listed} ms", flush=True)
    if given.output and not given.filter:
        save_report(
            given.output, "filters", ["cupy" if given.gpu else "scipy"], given.gpu, rows=rows
        )


if __name__ == "__main__":
    main()
