"""Redraws the tables and plots of the README and the performance pages from bench/results/*.json.

A suite's part of a page lies between `<!-- SUITE -->` and `<!-- end -->`. It is left as it is
if the suite has no results.
"""

import json
import re
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from cpu_report import cpu_section
from headline import draw_headline, headline_table
from matplotlib import rcParams
from matplotlib.figure import Figure
from ranks_report import ranks_section
from report_parts import (
    COLOURS,
    MARKERS,
    PLOTS,
    RESULTS,
    ROOT,
    SINGLE,
    VERSIONED,
    Row,
    failures,
    finished_rows,
    machine_line,
    mean_cells,
    peers_of,
    read_row,
    save,
    table,
)
from suites_report import PARTS, machines_section
from summary_report import SUMMARIES, summary_table

ARRAYS = {"numpy": "NumPy, CPU", "torch": "PyTorch", "cupy": "CuPy"}


def peer_cell(row: Row, library: str) -> str:
    if library not in row.best:
        return ""
    result = row.best[library]
    return f"{result.ms:.3f} ({row.ratio(library):.2f}×){'' if result.agrees else ' †'}"


def summary(rows: list[Row], library: str) -> str:
    ratios = [row.ratio(library) for row in rows if library in row.best]
    subject = library if library in VERSIONED else f"A {library}"
    return (
        f"{subject} takes {geometric_mean(ratios):.2f}× as long in geometric mean "
        f"({min(ratios):.2f}× to {max(ratios):.2f}×)."
    )


def error_summary(rows: list[Row], library: str) -> str:
    pairs = [
        (row.best["tilefft"].error, row.best[library].error) for row in rows if library in row.best
    ]
    ratios = [ours / theirs for ours, theirs in pairs if ours and theirs]
    return f"Our error is {geometric_mean(ratios):.2f}× that of {library}." if ratios else ""


def throughput_text(rows: list[Row]) -> str:
    peers = peers_of(rows)
    lines = []
    for row in rows:
        ours = row.best["tilefft"]
        lines.append(
            [
                row.name,
                row.dtype,
                f"{ours.ms:.3f}",
                *(peer_cell(row, peer) for peer in peers),
                f"{row.ratio('copy'):.0%}",
                f"{ours.scratch_bytes / 2**20:.3g}",
                f"{ours.error:.1e}" if ours.error else "",
            ]
        )
    header = ["job", "input", "tilefft, ms", *peers, "of a copy", "scratch, MiB", "error"]
    sentences = [summary(rows, peer) for peer in peers]
    sentences += [error_summary(rows, peer) for peer in peers[:1]]
    return (
        f"{' '.join(sentences).strip()}\n\n<details><summary>Every row</summary>\n\n"
        f"{table(header, lines)}\n\n</details>"
    )


def means_text(rows: list[Row]) -> str:
    groups = {
        "all": rows,
        **{row.family: [other for other in rows if other.family == row.family] for row in rows},
        "float": [row for row in rows if row.dtype in SINGLE],
        "double": [row for row in rows if row.dtype not in SINGLE],
    }
    peers = peers_of(rows)
    titles = [title for peer in peers for title in (f"{peer}'s time over ours", "lowest")]
    return table(
        ["lengths", "rows", *titles],
        [
            [name, str(len(group)), *(cell for peer in peers for cell in mean_cells(group, peer))]
            for name, group in groups.items()
            if group
        ],
    )


def small_text(rows: list[Row]) -> str:
    def cell(row: Row, library: str) -> str:
        if library not in row.best:
            return ""
        result = row.best[library]
        return f"{1000 * result.ms:.2f} / {result.host_us:.2f}{'' if result.agrees else ' †'}"

    libraries = ["tilefft", *peers_of(rows)]
    return "Microseconds per call, on the GPU / on the host.\n\n" + table(
        ["job", "input", *libraries],
        [[row.name, row.dtype, *(cell(row, library) for library in libraries)] for row in rows],
    )


def first_calls_text(rows: list[dict[str, Any]]) -> str:
    lines = [
        [
            row["name"],
            row["dtype"],
            result["library"],
            f"{result['lengths']} of {row['lengths']}",
            f"{result['ms'] / 1000:.2f}",
            f"{result['ms'] / result['lengths']:.1f}",
            f"{result['slowest_ms']:.0f}",
        ]
        for row in rows
        for result in row["results"]
    ]
    return table(
        ["job", "input", "library", "lengths done", "in all, s", "mean, ms", "slowest, ms"], lines
    )


def latency_text(rows: list[dict[str, Any]]) -> str:
    header = ["job", "input", "first plan, ms", "from disk, ms", "launch, µs", "cuFFT's launch, µs"]
    figures = {"first_plan_ms": 0, "cached_plan_ms": 1, "launch_us": 2, "cufft_launch_us": 2}
    return table(
        header,
        [
            [row["name"], row["dtype"], *(f"{row[key]:.{n}f}" for key, n in figures.items())]
            for row in rows
        ],
    )


def cpp_milliseconds(row: dict[str, Any]) -> float | None:
    """Of the C++ row that a Python row repeats."""
    path = RESULTS / f"{row['suite']}.json"
    for other in finished_rows(path) if path.exists() else []:
        if (other["name"], other["dtype"]) == (row["name"], row["dtype"]):
            return read_row(other).best["tilefft"].ms
    return None


def python_tables(rows: list[dict[str, Any]]) -> list[str]:
    large, small = [], []
    for row in rows:
        ours = row["results"][0]["ms"]
        peer = min(row["results"][1:], key=lambda entry: entry["ms"])
        job = [row["name"], row["dtype"], ARRAYS[row["arrays"]]]
        ratio = f"({peer['ms'] / ours:.2f}×){'' if peer['agrees'] else ' †'}"
        if "suite" not in row:
            times = [f"{1000 * ours:.1f}", f"{1000 * peer['ms']:.1f} {ratio}"]
            small.append([*job, *times, peer["library"]])
            continue
        job[0] = {"middle": "middle axis of ", "welch": "Welch, "}.get(row["suite"], "") + job[0]
        cpp = cpp_milliseconds(row)
        beside = [f"{cpp:.3f}", f"{ours / cpp:.3f}"] if cpp else ["", ""]
        way = f"{peer['library']}: {peer['method']}"
        large.append([*job, f"{ours:.3f}", *beside, f"{peer['ms']:.3f} {ratio}", way])
    on_gpu = ["tilefft, ms", "from C++, ms", "Python over C++", "peer, ms", "its best way"]
    on_host = ["tilefft, µs on the host", "peer, µs", "peer"]
    return [
        table(["job", "input", "arrays", *titles], lines)
        for titles, lines in ((on_gpu, large), (on_host, small))
        if lines
    ]


def draw(rows: list[Row], path: Path) -> None:
    """One panel per input type, with each library's speed as a share of a copy's."""
    panels = {row.dtype: [other for other in rows if other.dtype == row.dtype] for row in rows}
    longest = max(len(panel) for panel in panels.values())
    figure = Figure(figsize=(10, 1.2 + 0.27 * longest), layout="constrained")
    for index, (dtype, panel) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), index)
        for library, colour in COLOURS.items():
            places = [i for i, row in enumerate(panel) if library in row.best]
            shares = [100 * panel[i].best["copy"].ms / panel[i].best[library].ms for i in places]
            if places:
                order = 3 if library == "tilefft" else 2
                axes.plot(
                    shares, places, MARKERS[library], color=colour, label=library, zorder=order
                )
        axes.set_yticks(range(len(panel)), [row.name for row in panel])
        axes.set(title=f"{dtype} input", xlabel="% of copy speed", xlim=(0, 108))
        axes.set_ylim(longest - 0.5, -0.5)
        axes.grid(color="0.9")
    save(figure, path)


def draw_sweep(rows: list[Row], path: Path) -> None:
    """One panel per family and input type, with bandwidth against length."""
    families = list(dict.fromkeys(row.family for row in rows))
    dtypes = sorted({row.dtype for row in rows}, key=lambda name: (name[0], name not in SINGLE))
    figure = Figure(figsize=(11, 0.8 + 2.2 * len(families)), layout="constrained")
    grid = figure.subplots(len(families), len(dtypes), sharex=True, sharey=True, squeeze=False)
    for axes, (family, dtype) in zip(grid.flat, product(families, dtypes), strict=True):
        panel = [row for row in rows if (row.family, row.dtype) == (family, dtype)]
        panel.sort(key=lambda row: row.length)
        for library in ["copy", *peers_of(rows), "tilefft"]:
            entered = [row for row in panel if library in row.best]
            axes.plot(
                [row.length for row in entered],
                [row.gigabytes_per_second(library) for row in entered],
                color=COLOURS.get(library, "0.6"),
                marker=MARKERS.get(library, ""),
                markersize=3,
                linewidth=1,
                label=library,
            )
        axes.set_xscale("log", base=2)
        axes.set_xticks([2**exponent for exponent in range(1, 27, 5)])
        axes.set_title(f"{family}, {dtype}", fontsize="medium")
        axes.grid(color="0.9")
    figure.axes[0].set_ylim(bottom=0)
    figure.supxlabel("length")
    figure.supylabel("GB/s of input plus output")
    save(figure, path)


def findings(suite: str, entries: list[dict[str, Any]]) -> list[str]:
    """The paragraphs on a suite's finished rows. It draws the plot that they show."""
    if suite == "python":
        return python_tables(entries)
    if suite == "latency":
        return [latency_text(entries)]
    if suite == "first_calls":
        return [first_calls_text(entries)]
    rows = [read_row(entry) for entry in entries]
    if suite == "small":
        return [small_text(rows)]
    if suite in ("blocks", "callbacks"):
        return [throughput_text(rows)]
    plot = PLOTS / f"{suite}.svg"
    if suite == "sweep":
        draw_sweep(rows, plot)
        image = "![Bandwidth against length](../plots/sweep.svg)"
        return [image, means_text(rows), throughput_text(rows)]
    draw(rows, plot)
    return [f"![Speed as a share of a copy's](../plots/{suite}.svg)", throughput_text(rows)]


def section(suite: str) -> list[str]:
    if suite in SUMMARIES:
        return [summary_table(suite)]
    if suite == "headline":
        return [headline_table()]
    if suite.startswith(("cpu_", "threads_")):
        return cpu_section(suite)
    if suite in PARTS:
        return machines_section(suite)
    if suite.startswith("ranks_"):
        return ranks_section(suite)
    path = RESULTS / f"{suite}.json"
    if not path.exists():
        return []
    report = json.loads(path.read_text())
    parts = [machine_line(report["machine"])]
    if finished := [row for row in report["rows"] if "failed" not in row]:
        parts += findings(suite, finished)
    return parts + failures(report["rows"])


def redrawn(match: re.Match[str]) -> str:
    parts = section(match[1])
    return "\n\n".join([f"<!-- {match[1]} -->", *parts, "<!-- end -->"]) if parts else match[0]


def main() -> None:
    rcParams.update({"svg.hashsalt": "tilefft", "svg.fonttype": "none"})
    pattern = re.compile(r"<!-- (\w+) -->.*?<!-- end -->", re.DOTALL)
    for page in (
        ROOT / "README.md",
        *ROOT.glob("docs/performance/*.md"),
        ROOT / "docs/performance.md",
    ):
        page.write_text(pattern.sub(redrawn, page.read_text(encoding="utf-8")), encoding="utf-8")
    draw_headline()


if __name__ == "__main__":
    main()
