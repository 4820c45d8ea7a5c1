"""The tables of docs/performance.md, which have one line for each suite."""

from statistics import geometric_mean
from typing import Any, NamedTuple

from report_parts import RESULTS, finished_rows, peers_of, read_row, table

ON_GPU = ".NVIDIA*"
ON_CPU = ".[!N]*"

#: For each table and line: a title, the page and section with its rows, and the files of those.
SUMMARIES = {
    "summary_gpu": [
        ("Lengths from 2 to 2²⁶", "gpu-plain.md#a-sweep-of-lengths", "sweep"),
        ("Large 2-D and 3-D", "gpu-plain.md#large-2-d-and-3-d", "large"),
        ("Planes, cubes and long lines", "gpu-plain.md#planes-cubes-and-long-lines", "relays"),
        ("Small planes and cubes", "gpu-plain.md#small-planes-and-cubes", "bricks"),
        ("The middle axis", "gpu-plain.md#the-middle-axis", "middle"),
        ("Rows, powers of two", "gpu-plain.md#contiguous-rows-powers-of-two", "rows"),
        ("Rows, other lengths", "gpu-plain.md#contiguous-rows-other-lengths", "smooth"),
        ("The block FFT", "gpu-plain.md#the-block-fft", "blocks"),
        ("Pad and crop, 3-D", "gpu-fused.md#pad-and-crop-by-2-in-3-d", "windows3d"),
        ("Pad and crop, 2-D", "gpu-fused.md#pad-and-crop-by-2-in-2-d", "windows2d"),
        ("Convolution, 1-D", "gpu-fused.md#convolution-in-1-d", "convolve1d"),
        ("Convolution, 2-D", "gpu-fused.md#convolution-in-2-d", "convolve2d"),
        ("Averaged spectra", "gpu-fused.md#averaged-spectra", "welch"),
        ("Training", "python.md#training", f"training{ON_GPU}"),
        ("STFT and signals", "python.md#short-time-transforms-and-the-toolbox", f"signals{ON_GPU}"),
        ("Short kernels", "python.md#long-signals-with-short-kernels", f"filters{ON_GPU}"),
    ],
    "summary_cpu": [
        ("Lines, one thread", "cpu.md#lines", "cpu_lines.*"),
        ("Lines, all threads", "cpu.md#lines", "threads_lines.*"),
        ("Grids, one thread", "cpu.md#the-middle-axis-2-d-and-3-d", "cpu_grids.*"),
        ("Grids, all threads", "cpu.md#the-middle-axis-2-d-and-3-d", "threads_grids.*"),
        ("Pad and crop, one thread", "cpu.md#pad-and-crop-by-2", "cpu_windows.*"),
        ("Pad and crop, all threads", "cpu.md#pad-and-crop-by-2", "threads_windows.*"),
        ("Welch, one thread", "cpu.md#welchs-method", "cpu_welch.*"),
        ("Welch, all threads", "cpu.md#welchs-method", "threads_welch.*"),
        ("DCT and DST, one thread", "cpu.md#dct-and-dst", "cpu_trig.*"),
        ("Training", "python.md#training", f"training{ON_CPU}"),
        ("STFT and signals", "python.md#short-time-transforms-and-the-toolbox", f"signals{ON_CPU}"),
        ("Short kernels", "python.md#long-signals-with-short-kernels", f"filters{ON_CPU}"),
    ],
}

#: The Python suites name their ways. Of these ours is the first that a row has, and none is a peer.
OUR_WAYS = ("tilefft", "fftconvolve", "tilefft, compiled", "convolve", "FirFilter")


class Contest(NamedTuple):
    name: str
    dtype: str
    ms: float
    #: The fastest.
    peer: str
    peer_ms: float

    @property
    def ratio(self) -> float:
        return self.peer_ms / self.ms


def contest_of(entry: dict[str, Any]) -> Contest | None:
    """None if no peer could do the job."""
    if "ms" in entry:
        ours = next(entry["ms"][way] for way in OUR_WAYS if way in entry["ms"])
        theirs = {way: ms for way, ms in entry["ms"].items() if way not in OUR_WAYS}
    else:
        row = read_row(entry)
        ours = row.best["tilefft"].ms
        results = {peer: row.best[peer] for peer in peers_of([row])}
        theirs = {name + ("" if it.agrees else " †"): it.ms for name, it in results.items()}
    if not theirs:
        return None
    peer = min(theirs, key=theirs.__getitem__)
    return Contest(entry["name"], entry.get("dtype", ""), ours, peer, theirs[peer])


def contests_in(files: str) -> list[Contest]:
    entries = [row for path in sorted(RESULTS.glob(f"{files}.json")) for row in finished_rows(path)]
    return [contest for entry in entries if (contest := contest_of(entry))]


def summary_table(name: str) -> str:
    lines = []
    for title, place, files in SUMMARIES[name]:
        if ratios := [contest.ratio for contest in contests_in(files)]:
            figures = geometric_mean(ratios), min(ratios), max(ratios)
            cells = [str(len(ratios)), *(f"{figure:.2f}×" for figure in figures)]
            lines.append([f"[{title}](performance/{place})", *cells])
    return table(["jobs", "rows", "fastest peer's time over ours", "lowest", "highest"], lines)
