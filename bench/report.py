"""Redraws the tables and plots of docs/performance.md from bench/results/*.json.

A suite's part of the page lies between `<!-- SUITE -->` and `<!-- end -->`.
"""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from matplotlib import rcParams
from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "performance.md"
COLOURS = {"tilefft": "#0b62c4", "cuFFT": "#3f9b0b", "VkFFT": "#d9730d", "FFTW": "#8e44ad"}


@dataclass(frozen=True)
class Result:
    ms: float
    agrees: bool
    scratch_bytes: int
    error: float | None


@dataclass(frozen=True)
class Row:
    name: str
    dtype: str
    best: dict[str, Result]

    def ratio(self, library: str) -> float:
        """How many times longer `library` takes than tilefft."""
        return self.best[library].ms / self.best["tilefft"].ms


def read_row(row: dict[str, Any]) -> Row:
    """Keeps each library's fastest way, even if its output was wrong."""
    best: dict[str, Result] = {}
    for entry in row["results"]:
        result = Result(
            entry["ms"],
            entry.get("agrees", True),
            entry.get("scratch_bytes", 0),
            entry.get("error"),
        )
        if entry["library"] not in best or result.ms < best[entry["library"]].ms:
            best[entry["library"]] = result
    return Row(row["name"], row["dtype"], best)


def table(header: list[str], lines: list[list[str]]) -> str:
    return "\n".join(
        f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *lines]
    )


def peer_cell(row: Row, library: str) -> str:
    if library not in row.best:
        return ""
    result = row.best[library]
    return f"{result.ms:.3f} ({row.ratio(library):.2f}×){'' if result.agrees else ' †'}"


def summary(rows: list[Row], library: str) -> str:
    ratios = [row.ratio(library) for row in rows if library in row.best]
    subject = library if library in COLOURS else f"A {library}"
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
    libraries = dict.fromkeys(library for row in rows for library in row.best)
    peers = [library for library in libraries if library not in ("tilefft", "copy")]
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
    sentences = [*(summary(rows, peer) for peer in peers), error_summary(rows, peers[0])]
    return (
        f"{' '.join(sentences).strip()}\n\n<details><summary>Every row</summary>\n\n"
        f"{table(header, lines)}\n\n</details>"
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


def draw(rows: list[Row], path: Path) -> None:
    """One panel per input type, with each library's speed as a share of a copy's."""
    panels = {row.dtype: [other for other in rows if other.dtype == row.dtype] for row in rows}
    longest = max(len(panel) for panel in panels.values())
    figure = Figure(figsize=(10, 1.2 + 0.27 * longest), layout="constrained")
    for index, (dtype, panel) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), index)
        for (library, colour), marker in zip(COLOURS.items(), "osD^", strict=True):
            places = [i for i, row in enumerate(panel) if library in row.best]
            shares = [100 * panel[i].best["copy"].ms / panel[i].best[library].ms for i in places]
            if places:
                order = 3 if library == "tilefft" else 2
                axes.plot(shares, places, marker, color=colour, label=library, zorder=order)
        axes.set_yticks(range(len(panel)), [row.name for row in panel])
        axes.set(title=f"{dtype} input", xlabel="% of copy speed", xlim=(0, 108))
        axes.set_ylim(longest - 0.5, -0.5)
        axes.grid(color="0.9")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, metadata={"Date": None})


def section(suite: str) -> str:
    report = json.loads((ROOT / "bench" / "results" / f"{suite}.json").read_text())
    machine = report["machine"]
    versions = [f"{key} {value}" for key, value in machine.items() if key in COLOURS]
    parts = [f"*{'; '.join([machine['device'].strip(), *versions])}.*"]
    if suite == "latency":
        parts.append(latency_text(report["rows"]))
    else:
        rows = [read_row(row) for row in report["rows"]]
        if suite != "callbacks":
            draw(rows, PAGE.parent / "plots" / f"{suite}.svg")
            parts.append(f"![Speed as a share of a copy's](plots/{suite}.svg)")
        parts.append(throughput_text(rows))
    return "\n\n".join([f"<!-- {suite} -->", *parts, "<!-- end -->"])


def main() -> None:
    rcParams.update({"svg.hashsalt": "tilefft", "svg.fonttype": "none"})
    pattern = re.compile(r"<!-- (\w+) -->.*?<!-- end -->", re.DOTALL)
    page = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(pattern.sub(lambda match: section(match[1]), page), encoding="utf-8")


if __name__ == "__main__":
    main()
