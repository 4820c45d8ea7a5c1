"""What fusion costs on one CPU thread, from Python.

It times each step beside the plain transform, each mode of `spectrogram` beside SciPy's, each form
of `welch` beside that of planar samples, and first calls at new lengths.
"""

import argparse
import random
import re
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import scipy.fft
import scipy.signal
from cliff_jobs import MODES, Call, is_smooth
from python_timing import Entry, keep_freed_memory, save_report, times_in_turns

import tilefft

#: A row's group, name and type, and what measures it.
Row = tuple[str, str, str, Callable[[], dict[str, float]]]

ROUNDS = 15
#: With the axes that are transformed.
SHAPES: list[tuple[tuple[int, ...], tuple[int, ...]]] = [
    ((4096, 64), (1,)),
    ((256, 1000), (1,)),
    ((32, 8192), (1,)),
    ((512, 512), (0,)),
    ((480, 640), (0, 1)),
]

SAMPLES = 1 << 20
FIRST_CALLS = 40


def noise(shape: tuple[int, ...], real: str, is_complex: bool = False) -> Any:
    values = np.random.default_rng(1).standard_normal((*shape, 2)).astype(real)
    return values[..., 0] + 1j * values[..., 1] if is_complex else values[..., 0].copy()


def checked(calls: dict[str, Call], peer: str) -> dict[str, float]:
    found, expected = calls["tilefft"](), calls[peer]()
    if not np.median(abs(found - expected)) < 1e-3 * np.median(abs(expected)):
        raise ValueError(f"tilefft's result is not that of {peer}")
    return times_in_turns(calls, rounds=ROUNDS)


def step_rows(real: str, shape: tuple[int, ...], axes: tuple[int, ...]) -> Iterator[Row]:
    x, z = noise(shape, real), noise(shape, real, True)
    half = tilefft.rfftn(x, axes=axes)
    window = noise(tuple(n if i == axes[-1] else 1 for i, n in enumerate(shape)), real)

    def row(name: str, family: str, data: Any, before: Any, after: Any, **fused: Any) -> Row:
        transform = partial(getattr(tilefft, family + "n"), axes=axes)
        converted = data.astype(real) if data.dtype.itemsize == 2 else data
        calls: dict[str, Call] = {
            "tilefft": partial(transform, data, **fused),
            "plain": partial(transform, converted),
            "plain and NumPy": lambda: after(transform(before(data))),
        }
        title = f"{family}, {name}, {'x'.join(map(str, shape))} on {list(axes)}"
        return "steps", title, real, partial(checked, calls, "plain and NumPy")

    def same(values: Any) -> Any:
        return values

    tapered = partial(np.multiply, window)
    afterwards = {
        "magnitude": abs,
        "squared_magnitude": lambda y: y.real**2 + y.imag**2,
        "real_part": lambda y: y.real.copy(),
        "conjugate": np.conj,
        "angle": np.angle,
    }
    for name, after in afterwards.items():
        yield row(f"store {name}", "fft", z, same, after, store=name)
    yield row("store scale", "fft", z, same, lambda y: y * 0.25, store=0.25)
    yield row("load window", "fft", z, tapered, same, load=window)
    yield row("load window", "rfft", x, tapered, same, load=window)
    yield row("store magnitude", "rfft", x, same, abs, store="magnitude")
    yield row("store window", "irfft", half, same, tapered, store=window)
    yield row("load window", "dct", x, tapered, same, load=window)
    narrow = (100 * x).astype("float16" if real == "float32" else "int16")
    yield row(f"of {narrow.dtype}", "rfft", narrow, lambda data: data.astype(real), same)


def spectrum(library: Any, function: str, x: Any, **options: Any) -> Any:
    return getattr(library, function)(x, **options)[-1]


def spectrogram_rows(real: str) -> Iterator[Row]:
    x = noise((SAMPLES,), real)
    for segment in (256, 1000):
        for mode in MODES:
            run = partial(spectrum, function="spectrogram", x=x, nperseg=segment, mode=mode)
            calls: dict[str, Call] = {
                "tilefft": partial(run, tilefft),
                "SciPy": partial(run, scipy.signal),
            }
            yield "spectrogram", f"{mode}, {segment}", real, partial(checked, calls, "SciPy")


def welch_rows(real: str) -> Iterator[Row]:
    """Every form has the same number of real values."""
    planar = noise((2, SAMPLES // 2), real)
    forms: dict[str, tuple[Any, dict[str, Any]]] = {
        f"{count} interleaved": (noise((SAMPLES // count, count), real), {"axis": 0})
        for count in (2, 8, 32)
    }
    forms["complex"] = noise((SAMPLES // 2,), real, True), {"return_onesided": False}
    forms["linear trend"] = planar, {"detrend": "linear"}
    if real == "float32":
        forms["int16"] = (100 * planar).astype("int16"), {}
        forms["int16, 2 interleaved"] = (100 * planar.T).astype("int16", order="C"), {"axis": 0}
    for segment in (256, 1024):
        run = partial(spectrum, function="welch", nperseg=segment)
        for name, (x, options) in forms.items():
            calls: dict[str, Call] = {
                "tilefft": partial(run, tilefft, x=x, **options),
                "planar": partial(run, tilefft, x=planar),
            }
            np.testing.assert_allclose(calls["tilefft"](), run(scipy.signal, x=x, **options), 1e-3)
            yield "welch", f"{name}, {segment}", real, partial(times_in_turns, calls, rounds=ROUNDS)


def first_calls(function: str, real: str, low: int, smooth: bool) -> dict[str, float]:
    """The geometric mean over lengths from `low` to ten times that, each met once."""
    lengths = [n for n in range(low, 10 * low) if is_smooth(n) == smooth]
    times: dict[str, list[float]] = {"tilefft": [], "SciPy": []}
    for length in random.Random(low).sample(lengths, min(FIRST_CALLS, len(lengths))):
        x = noise((length,), real, function == "fft")
        results = []
        for name, library in (("tilefft", tilefft), ("SciPy", scipy.fft)):
            start = time.perf_counter()
            results.append(getattr(library, function)(x))
            times[name].append(1000 * (time.perf_counter() - start))
        np.testing.assert_allclose(results[0], results[1], atol=1e-4 * length**0.5)
    return {name: geometric_mean(own) for name, own in times.items()}


def first_call_rows(real: str) -> Iterator[Row]:
    for function in ("fft", "rfft", "dct"):
        for low in (300, 3000, 30000):
            for smooth in (True, False):
                name = f"{function}, {'smooth' if smooth else 'any'}, {low} to {10 * low}"
                yield "first calls", name, real, partial(first_calls, function, real, low, smooth)


def all_rows() -> Iterator[Row]:
    for real in ("float32", "float64"):
        for shape, axes in SHAPES:
            yield from step_rows(real, shape, axes)
        yield from spectrogram_rows(real)
        yield from welch_rows(real)
        yield from first_call_rows(real)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--filter", default="", help="a regular expression for a row's line")
    parser.add_argument("--output", type=Path, help="the folder for the JSON file of a whole run")
    given = parser.parse_args()
    keep_freed_memory()
    rows: list[Entry] = []
    for group, name, real, measure in all_rows():
        title = f"{group}: {name}, {real}"
        if not re.search(given.filter, title):
            continue
        times = measure()
        rows.append({"group": group, "name": name, "dtype": real, "ms": times})
        others = [f"{way} {ms / times['tilefft']:.2f}x" for way, ms in times.items()][1:]
        print(f"{title}: {times['tilefft']:.3f} ms, {', '.join(others)}", flush=True)
    if given.output and not given.filter:
        save_report(given.output, "steps", ["scipy"], rows=rows)


if __name__ == "__main__":
    main()
