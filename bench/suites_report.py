"""The parts of docs/performance for the suites in Python that keep a file for each machine."""

import json
from collections.abc import Callable
from statistics import geometric_mean
from typing import Any

from report_parts import RESULTS, machine_line, table

Entry = dict[str, Any]


def cliffs_parts(report: Entry) -> list[str]:
    parts = []
    for summary in report["summaries"]:
        worst = [
            [str(job["index"]), job["name"], f"{job['ms']:.3g}", f"{job['ratio']:.2f}×"]
            for job in summary["worst"]
        ]
        parts += [
            f"In {summary['jobs']} jobs of seed {report['seed']}, {summary['peer']} takes "
            f"{summary['mean']:.2f}× our time in geometric mean, and less than ours in "
            f"{summary['slower']}.",
            "<details><summary>The worst</summary>",
            table(["number", "job", "tilefft, ms", "time over ours"], worst),
            "</details>",
        ]
    return parts + [f"**tilefft failed on** {line}" for line in report["failed"]]


def steps_parts(report: Entry) -> list[str]:
    ranked: dict[tuple[str, str], list[tuple[float, str]]] = {}
    for row in report["rows"]:
        group = "angle" if row["group"] == "steps" and "angle" in row["name"] else row["group"]
        for way, ms in row["ms"].items():
            if way != "tilefft":
                entry = ms / row["ms"]["tilefft"], f"{row['name']}, {row['dtype']}"
                ranked.setdefault((group, way), []).append(entry)
    lines = [
        [
            *names,
            str(len(entries)),
            f"{geometric_mean(ratio for ratio, _ in entries):.2f}×",
            "{:.2f}× ({})".format(*min(entries)),
        ]
        for names, entries in ranked.items()
    ]
    return [table(["jobs", "beside", "rows", "its time over ours", "lowest"], lines)]


def varying_parts(report: Entry) -> list[str]:
    def warm(row: Entry, way: str) -> str:
        ratios = [times[way] / times["tilefft"] for times in row["warm_ms"]]
        return f"{geometric_mean(ratios):.2f}×, at least {min(ratios):.2f}×"

    header = ["job", "kernels", "in all, s", "median, ms", "second process's slowest, ms"]
    lines = [
        [
            row["name"],
            str(row["kernels"]),
            f"{row['first']['ms'] / 1000:.1f}",
            f"{row['first']['median_ms']:.1f}",
            f"{row['second']['slowest_ms']:.0f}",
            warm(row, "cuFFT"),
            warm(row, "compile"),
        ]
        for row in report["rows"]
    ]
    return [table([*header, "cuFFT, warm", "`compile`, warm"], lines)]


def filters_parts(report: Entry) -> list[str]:
    ways = ["fftconvolve", "convolve", "FirFilter"]

    def cell(times: dict[str, float], way: str) -> str:
        return f"{times[way]:.3g} ({times['peer'] / times[way]:.1f}×)" if way in times else ""

    lines = [
        [
            row["name"],
            row["dtype"],
            f"{row['ms']['peer']:.3g}",
            *(cell(row["ms"], way) for way in ways),
        ]
        for row in report["rows"]
    ]
    return [table(["signal and kernel", "type", "peer, ms", *(f"`{way}`" for way in ways)], lines)]


def training_parts(report: Entry) -> list[str]:
    def line(row: Entry) -> list[str]:
        times, sizes = row["ms"], row.get("mib")
        peers = [way for way in ("eager", "compiled") if way in times]
        best = min(times[way] for way in peers)
        return [
            row["name"],
            *(f"{times[way]:.3g}" if way in times else "" for way in ("eager", "compiled")),
            *(
                f"{times[way]:.3g} ({best / times[way]:.2f}×)" if way in times else ""
                for way in ("tilefft", "tilefft, compiled")
            ),
            f"{sizes['tilefft']:.0f} of {min(sizes[way] for way in peers):.0f}" if sizes else "",
        ]

    header = ["job", "eager, ms", "compiled", "tilefft", "tilefft in `torch.compile`", "peak MiB"]
    return [table(header, [line(row) for row in report["rows"]])]


def signals_parts(report: Entry) -> list[str]:
    lines, ratios = [], []
    for row in report["rows"]:
        ours = row["ms"]["tilefft"]
        ms, peer = min((ms, way) for way, ms in row["ms"].items() if way != "tilefft")
        ratios.append(ms / ours)
        lines.append([row["name"], f"{ours:.3g}", peer, f"{ms:.3g} ({ratios[-1]:.2f}×)"])
    return [
        f"The fastest peer takes {geometric_mean(ratios):.2f}× our time in geometric mean.",
        table(["job", "tilefft, ms", "fastest peer", "its time, ms"], lines),
    ]


PARTS: dict[str, Callable[[Entry], list[str]]] = {
    "cliffs": cliffs_parts,
    "filters": filters_parts,
    "signals": signals_parts,
    "steps": steps_parts,
    "training": training_parts,
    "varying": varying_parts,
}


def machines_section(suite: str) -> list[str]:
    parts = []
    for path in sorted(RESULTS.glob(f"{suite}.*.json")):
        report = json.loads(path.read_text())
        parts += [machine_line(report["machine"]), *PARTS[suite](report)]
    return parts
