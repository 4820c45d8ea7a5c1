"""Looks for cliffs: times seeded jobs beside their unfused ways, and prints the worst.

The peers are SciPy and ducc0 with NumPy for the steps or, on a GPU, CuPy. A job with steps is also
timed as tilefft's own plain transform with those steps around it. Every result is checked.
"""

import argparse
import importlib
import re
import sys
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from cliff_jobs import Job, draw_job
from python_timing import Entry, keep_freed_memory, save_report, times_in_turns, wait

import tilefft

UNFUSED = "tilefft, unfused"
WORST = 12


def peers_for(xp: Any) -> dict[bool, dict[str, Any]]:
    """Those of spectra, and of transforms."""
    load = importlib.import_module
    if xp is not np:
        return {
            True: {"CuPy": load("cupyx.scipy.signal")},
            False: {"CuPy": load("cupyx.scipy.fft")},
        }
    transforms = {"SciPy": load("scipy.fft"), "ducc0": load("ducc_as_scipy")}
    return {True: {"SciPy": load("scipy.signal")}, False: transforms}


def check(xp: Any, job: Job, found: Any, expected: Any) -> None:
    if found.shape != expected.shape:
        raise ValueError(f"its shape is {found.shape}, and the peer's {expected.shape}")
    # The peers' sums and fits lose digits in single precision, as does the angle of a small bin.
    tolerance = 1e-9 if found.real.dtype == expected.real.dtype == "float64" else 1e-3
    if job.is_angle:
        apart, tolerance = xp.median(abs(xp.sin(found) - xp.sin(expected))), 10 * tolerance
    else:
        apart = xp.sqrt(
            (abs(found - expected) ** 2).sum(dtype="d") / (abs(expected) ** 2).sum(dtype="d")
        )
    if not apart < tolerance:
        raise ValueError(f"it is {apart:.1e} from the peer's result")


def measure(xp: Any, job: Job, peers: dict[str, Any]) -> dict[str, float]:
    libraries = peers | ({UNFUSED: tilefft} if job.is_fused else {})
    calls = {name: partial(job.unfused, library) for name, library in libraries.items()}
    found = job.ours()
    for call in calls.values():
        check(xp, job, found, call())
    del found
    return times_in_turns({"tilefft": job.ours, **calls}, lambda: wait(xp))


def ratios_of(row: Entry) -> dict[str, float]:
    """The time of the fastest peer over ours, and that of our own unfused way."""
    times = dict(row["ms"])
    ours, unfused = times.pop("tilefft"), times.pop(UNFUSED, None)
    own = {} if unfused is None else {UNFUSED: unfused / ours}
    return {"the fastest peer": min(times.values()) / ours, **own}


def summaries(rows: list[Entry]) -> list[Entry]:
    ranked: dict[str, list[Entry]] = {}
    for row in rows:
        for peer, ratio in ratios_of(row).items():
            entry = {"index": row["index"], "name": row["name"], "ms": row["ms"]["tilefft"]}
            ranked.setdefault(peer, []).append({**entry, "ratio": ratio})
    return [
        {
            "peer": peer,
            "jobs": len(entries),
            "mean": geometric_mean(entry["ratio"] for entry in entries),
            "slower": sum(entry["ratio"] < 1 for entry in entries),
            "worst": sorted(entries, key=lambda entry: entry["ratio"])[:WORST],
        }
        for peer, entries in ranked.items()
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=500, help="of jobs")
    parser.add_argument("--only", type=int, nargs="+", help="the numbers of the jobs to run")
    parser.add_argument("--filter", default="", help="a regular expression for a job's name")
    parser.add_argument("--gpu", action="store_true", help="on CuPy's arrays")
    parser.add_argument("--output", type=Path, help="the folder for the JSON file of a whole run")
    return parser.parse_args()


def main() -> int:
    given = parse_arguments()
    xp = importlib.import_module("cupy") if given.gpu else np
    peers = peers_for(xp)
    keep_freed_memory()
    rows: list[Entry] = []
    failed: list[str] = []
    for index in given.only or range(given.count):
        job = draw_job(xp, given.seed, index, (20, 25) if given.gpu else (12, 21))
        if not re.search(given.filter, job.name):
            continue
        try:
            times = measure(xp, job, peers[job.is_spectrum])
        except Exception as error:
            failed.append(f"{index}: {job.name}: {error!r}")
            continue
        rows.append({"index": index, "name": job.name, "ms": times})
        listed = ", ".join(f"{name} {ms:.3g}" for name, ms in times.items())
        print(f"{index}: {job.name}: {listed} ms", flush=True)

    found = summaries(rows)
    for summary in found:
        print(f"\nThe time of {summary['peer']} over ours, in {summary['jobs']} jobs: ", end="")
        print(f"{summary['mean']:.2f}x in geometric mean, and under 1x in {summary['slower']}.")
        for entry in summary["worst"]:
            print("  {ratio:.2f}x of {ms:.3g} ms, {index}: {name}".format(**entry))
    for line in failed:
        print(f"FAILED {line}")
    if given.output and not given.only and not given.filter:
        packages = ["cupy"] if given.gpu else ["scipy", "ducc0"]
        save_report(
            given.output,
            "cliffs",
            packages,
            given.gpu,
            seed=given.seed,
            summaries=found,
            failed=failed,
        )
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
