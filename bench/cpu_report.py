"""The CPU's parts of docs/performance, from bench/results/SUITE.MACHINE.json."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from report_parts import (
    COLOURS,
    MARKERS,
    PLOTS,
    RESULTS,
    SINGLE,
    Row,
    failures,
    machine_line,
    mean_cells,
    peers_of,
    read_row,
    table,
)

Entry = dict[str, Any]
FASTEST = "the fastest peer"
FASTEST_BY_METHOD = {"full": "the fastest full pipeline", "pruned": "the fastest pruned pipeline"}
DUCC_WITHOUT_PYTHON = "ducc0, where Python is under 5%"
ONE_THREAD = "one thread"


def with_derived_peers(entry: Entry) -> Row:
    """Adds contenders that stand for a choice among the real ones."""
    row = read_row(entry)
    theirs = [result for result in entry["results"] if result["library"] in peers_of([row])]
    chosen = {FASTEST: theirs}
    for method, name in FASTEST_BY_METHOD.items():
        chosen[name] = [result for result in theirs if result["method"] == method]
    derived = [
        {**result, "library": name} for name, results in chosen.items() for result in results
    ]
    best = row.best | read_row({**entry, "results": derived}).best
    if (ducc := best.get("ducc0")) and ducc.host_us < 0.05 * 1000 * ducc.ms:
        best[DUCC_WITHOUT_PYTHON] = ducc
    return replace(row, best=best)


def grouped(rows: list[Row], keys: Iterable[Callable[[Row], str]]) -> dict[str, list[Row]]:
    groups = {"all": rows}
    for key in keys:
        for row in rows:
            groups.setdefault(key(row), []).append(row)
    return groups


def precision(row: Row) -> str:
    return "float" if row.dtype in SINGLE else "double"


def kind(row: Row) -> str:
    return "C2C" if row.dtype.startswith("complex") else "R2C"


def batching(row: Row) -> str:
    return row.name.split()[-1]


def means_tables(groups: dict[str, list[Row]], peers: list[str]) -> list[str]:
    """Each peer's time over ours: in geometric mean by group, and at its lowest."""

    def entered(rows: list[Row], peer: str) -> list[Row]:
        return [row for row in rows if peer in row.best]

    def mean(rows: list[Row], peer: str) -> str:
        if peer == DUCC_WITHOUT_PYTHON and (rows := entered(rows, peer)):
            return f"{mean_cells(rows, peer)[0]} on {len(rows)}"
        return mean_cells(rows, peer)[0]

    rows = groups["all"]
    peers = [peer for peer in peers if entered(rows, peer)]
    if not peers:
        return []
    means = [
        [name, str(len(group)), *(mean(group, peer) for peer in peers)]
        for name, group in groups.items()
    ]
    lowest = ["lowest row", "", *(mean_cells(rows, peer)[1] for peer in peers)]
    parts = [table(["time over ours", "rows", *peers], [*means, lowest])]
    if behind := [row for row in entered(rows, "FFTW") if row.ratio("FFTW") < 0.7]:
        parts.append(f"FFTW takes under 0.7× our time on {len(behind)} of {len(rows)} rows.")
    return parts


def microseconds(row: Row, library: str) -> str:
    time = 1000 * row.best[library].ms
    return f"{time:.0f}" if time >= 100 else f"{time:.3g}"


def every_row(rows: list[Row], peers: list[str]) -> str:
    def ratio(row: Row, peer: str) -> str:
        if peer not in row.best:
            return "absent"
        return f"{row.ratio(peer):.2f}×{'' if row.best[peer].agrees else ' †'}"

    lines = [
        [
            row.name,
            row.dtype,
            microseconds(row, "tilefft"),
            *(ratio(row, peer) for peer in peers),
            f"{row.ratio('copy'):.0%}",
            f"{row.best['tilefft'].scratch_bytes / 2**20:.2g}",
            f"{error:.1e}" if (error := row.best["tilefft"].error) else "",
        ]
        for row in rows
    ]
    header = ["job", "input", "tilefft, µs", *peers, "of a copy", "scratch, MiB", "error"]
    return f"<details><summary>Every row</summary>\n\n{table(header, lines)}\n\n</details>"


def planning_table(entries: list[Entry]) -> str:
    return table(
        ["input", "median, ms", "worst, ms", "at length", "lengths over 1 ms"],
        [
            [
                entry["dtype"],
                f"{entry['median_ms']:.3f}",
                f"{entry['worst_ms']:.3f}",
                str(entry["worst_length"]),
                str(entry["over_1_ms"]),
            ]
            for entry in entries
        ],
    )


def scaling_parts(rows: list[Row], threads: int) -> list[str]:
    lines = [
        [
            row.name,
            row.dtype,
            f"{row.best['tilefft'].ms:.1f}",
            f"{row.ratio(ONE_THREAD):.1f}×",
            f"{row.ratio('copy'):.0%}",
        ]
        for row in rows
    ]
    speed_up = geometric_mean(row.ratio(ONE_THREAD) for row in rows)
    return [
        f"{threads} threads are {speed_up:.1f}× as fast as one in geometric mean.",
        table(["job", "input", "ms", "over one thread", "of a threaded copy"], lines),
    ]


def style(peer: str) -> dict[str, Any]:
    return {"color": COLOURS[peer], "marker": MARKERS[peer], "markersize": 4, "linestyle": ""}


def draw_lengths(rows: list[Row], peers: list[str]) -> Figure:
    """One panel per family and batching, with each peer's time over ours against length."""
    families = list(dict.fromkeys(row.family for row in rows))
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    grid = figure.subplots(2, len(families), sharex=True, sharey=True, squeeze=False)
    for axes, panel in zip(grid.flat, product(("single", "batched"), families), strict=True):
        for peer in peers:
            shown = [r for r in rows if (batching(r), r.family) == panel and peer in r.best]
            axes.plot([r.length for r in shown], [r.ratio(peer) for r in shown], **style(peer))
        axes.axhline(1, color=COLOURS["tilefft"])
        axes.set_xscale("log", base=2)
        axes.set_yscale("log", base=2)
        axes.yaxis.set_major_formatter("{x:g}×")
        axes.set_title(", ".join(reversed(panel)), fontsize="medium")
        axes.grid(color="0.9")
    figure.supxlabel("length")
    figure.supylabel("time over tilefft's")
    return figure


def draw_jobs(rows: list[Row], peers: list[str]) -> Figure:
    """One panel per input type, with each peer's time over ours for each job."""
    names = list(dict.fromkeys(row.name for row in rows))
    dtypes = list(dict.fromkeys(row.dtype for row in rows))
    figure = Figure(figsize=(10, 1.4 + 0.24 * len(names)), layout="constrained")
    panels: Iterable[Axes] = figure.subplots(
        1, len(dtypes), sharex=True, sharey=True, squeeze=False
    ).flat
    for axes, dtype in zip(panels, dtypes, strict=True):
        for peer in peers:
            shown = [row for row in rows if row.dtype == dtype and peer in row.best]
            places = [names.index(row.name) for row in shown]
            axes.plot([row.ratio(peer) for row in shown], places, **style(peer))
        axes.axvline(1, color=COLOURS["tilefft"])
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}×")
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.5, -0.5)
        axes.set_title(f"{dtype} input", fontsize="medium")
        axes.grid(color="0.9")
    figure.supxlabel("time over tilefft's")
    return figure


def machine_parts(path: Path, entries: list[Entry]) -> list[str]:
    """The paragraphs on one machine's finished rows. It draws the plot that they show."""
    topic = path.name.split(".")[0].split("_")[1]
    if topic == "planning":
        return [planning_table(entries)]
    plain = [read_row(entry) for entry in entries]
    if topic == "scaling":
        return scaling_parts(plain, entries[0]["threads"])
    peers = peers_of(plain)
    rows = [with_derived_peers(entry) for entry in entries]
    keys: list[Callable[[Row], str]] = [lambda row: row.family, kind, precision]
    if topic == "lines":
        keys.insert(1, batching)
        columns = [*peers, DUCC_WITHOUT_PYTHON]
    elif topic == "welch":
        keys, columns = [precision], peers
    elif topic == "trig":
        keys[1] = lambda row: f"type {row.name.split()[1][-1]}"
        return [*means_tables(grouped(rows, keys), [FASTEST, *peers]), every_row(rows, peers)]
    else:
        columns = [FASTEST, *FASTEST_BY_METHOD.values(), *peers]

    figure = (draw_lengths if topic == "lines" else draw_jobs)(rows, peers)
    handles = [Line2D([], [], label=peer, **style(peer)) for peer in peers]
    figure.legend(handles=handles, loc="outside upper center", ncols=4)
    plot = f"{path.stem}.svg"
    figure.savefig(PLOTS / plot, metadata={"Date": None})
    image = f"![Each peer's time over tilefft's](../plots/{plot})"
    return [*means_tables(grouped(rows, keys), columns), image, every_row(rows, peers)]


def cpu_section(suite: str) -> list[str]:
    parts = []
    for path in sorted(RESULTS.glob(f"{suite}.*.json")):
        report = json.loads(path.read_text())
        finished = [row for row in report["rows"] if "failed" not in row]
        names = {result["library"] for row in finished for result in row.get("results", [])}
        names |= {name for row in finished for name in row.get("absent", [])}
        machine = {k: v for k, v in report["machine"].items() if k == "device" or k in names}
        if finished and suite.startswith("threads_"):
            machine["device"] += f", {finished[0]['threads']} threads"
        parts.append(machine_line(machine))
        if finished:
            parts += machine_parts(path, finished)
        parts += failures(report["rows"])
    return parts
