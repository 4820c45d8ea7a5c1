"""What the GPU's and the CPU's parts of the report share: rows, tables and the look of plots."""

import json
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parent.parent
RESULTS = ROOT / "bench" / "results"
PLOTS = ROOT / "docs" / "plots"
COLOURS = {
    "tilefft": "#0b62c4",
    "cuFFT": "#3f9b0b",
    "VkFFT": "#d9730d",
    "FFTW": "#8e44ad",
    "ducc0": "#c0392b",
    "oneMKL": "#0e9aa7",
    "SciPy": "#8d6e00",
}
MARKERS = dict(zip(COLOURS, "osD^vPX", strict=True))
SINGLE = ("complex64", "float32")
VERSIONED = (*COLOURS, "cuFFTDx", "Python", "PyTorch", "CuPy")


@dataclass(frozen=True)
class Result:
    ms: float
    agrees: bool
    scratch_bytes: int
    error: float | None
    host_us: float


@dataclass(frozen=True)
class Row:
    name: str
    dtype: str
    bytes: int
    best: dict[str, Result]

    def ratio(self, library: str) -> float:
        """How many times longer `library` takes than tilefft."""
        return self.best[library].ms / self.best["tilefft"].ms

    def gigabytes_per_second(self, library: str) -> float:
        """Of input plus output."""
        return self.bytes / self.best[library].ms / 1e6

    @property
    def family(self) -> str:
        """A row of the sweep is named by its family and its length."""
        return self.name.split()[0]

    @property
    def length(self) -> int:
        return int(self.name.split()[1])


def read_row(row: dict[str, Any]) -> Row:
    """Keeps each library's fastest way, even if its output was wrong."""
    best: dict[str, Result] = {}
    for entry in row["results"]:
        result = Result(
            entry["ms"],
            entry.get("agrees", True),
            entry.get("scratch_bytes", 0),
            entry.get("error"),
            entry.get("host_us", 0),
        )
        if entry["library"] not in best or result.ms < best[entry["library"]].ms:
            best[entry["library"]] = result
    return Row(row["name"], row["dtype"], row["bytes"], best)


def finished_rows(path: Path) -> list[dict[str, Any]]:
    return [row for row in json.loads(path.read_text())["rows"] if "failed" not in row]


def peers_of(rows: list[Row]) -> list[str]:
    libraries = dict.fromkeys(library for row in rows for library in row.best)
    return [library for library in libraries if library not in ("tilefft", "copy")]


def table(header: list[str], lines: list[list[str]]) -> str:
    return "\n".join(
        f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *lines]
    )


def mean_cells(rows: list[Row], peer: str) -> list[str]:
    """The geometric mean of the peer's time over ours, and the row where that is lowest."""
    entered = [row for row in rows if peer in row.best]
    if not entered:
        return ["", ""]
    counts = {
        "absent": len(rows) - len(entered),
        "†": sum(not row.best[peer].agrees for row in entered),
    }
    notes = "".join(f", {count} {what}" for what, count in counts.items() if count)
    lowest = min(entered, key=lambda row: row.ratio(peer))
    return [
        f"{geometric_mean(row.ratio(peer) for row in entered):.2f}×{notes}",
        f"{lowest.ratio(peer):.2f}× ({lowest.name}, {lowest.dtype})",
    ]


def machine_line(machine: dict[str, Any]) -> str:
    versions = [f"{key} {value}" for key, value in machine.items() if key in VERSIONED]
    return f"*{'; '.join([machine['device'].strip(), *versions])}.*"


def failures(entries: list[dict[str, Any]]) -> list[str]:
    failed = [f"{row['name']} ({row['dtype']})" for row in entries if "failed" in row]
    return [f"**tilefft failed on:** {'; '.join(failed)}."] if failed else []


def save(figure: Figure, path: Path) -> None:
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, metadata={"Date": None})
