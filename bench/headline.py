"""The README's plot and table: whole jobs, each beside the peer that was fastest on it."""

from matplotlib.figure import Figure
from report_parts import COLOURS, PLOTS, save, table
from summary_report import ON_GPU, Contest, contests_in

#: A title, and the files, name and type of its row.
GPU_JOBS = {
    "Rows of 1024": ("rows", "1024", "complex64"),
    "Middle axis of 512³": ("middle", "(512, 512, 512)", "complex64"),
    "Middle axis of 700 × 1001 × 96": ("middle", "(700, 1001, 96)", "complex64"),
    "8192 planes of 128²": ("bricks", "128^2", "complex64"),
    "512 planes of 512²": ("relays", "512^2", "complex64"),
    "64 × (64³ padded to 128³)": ("windows3d", "pad 64^3 to 128^3", "complex64"),
    "65536 convolutions of 1024 with 1024": ("convolve1d", "1024", "complex64"),
    "Mean power of 2²⁸ float32 samples": ("welch", "1024, hop 512", "float32"),
}
OTHER_JOBS = {
    "Log-mel of 128 clips of 30 s, H100": (
        f"signals{ON_GPU}",
        "log-mel, 128x480000, 400 by 160",
        "",
    ),
    "Causal convolution of 4 × 256 × 65536 with its backward pass, H100": (
        f"training{ON_GPU}",
        "causal convolution, 4x256x65536",
        "",
    ),
    "A plane of 64² in complex64, one Xeon core": ("cpu_grids.*Xeon*", "2-D 64x64", "complex64"),
    "A cube of 128³ in complex64, one Xeon core": (
        "cpu_grids.*Xeon*",
        "3-D 128x128x128",
        "complex64",
    ),
    "64³ padded to 128³ in complex64, one Xeon core": (
        "cpu_windows.*Xeon*",
        "pad 64^3 to 128^3",
        "complex64",
    ),
    "Welch's method on 2²⁰ float32 samples, one Xeon core": (
        "cpu_welch.*Xeon*",
        "Welch 1024",
        "float32",
    ),
}
#: The training suite names PyTorch's two ways.
PEERS = {"eager": "torch.fft", "compiled": "torch.fft, compiled"}


def find_rows(jobs: dict[str, tuple[str, str, str]]) -> dict[str, Contest]:
    return {
        title: contest
        for title, (files, name, dtype) in jobs.items()
        for contest in contests_in(files)
        if (contest.name, contest.dtype) == (name, dtype)
    }


def headline_table() -> str:
    lines = [
        [title, f"{row.ms:.3g}", PEERS.get(row.peer, row.peer), f"{row.ratio:.2f}×"]
        for title, row in find_rows(OTHER_JOBS).items()
    ]
    return table(["job", "tilefft, ms", "fastest peer", "its time over ours"], lines)


def draw_headline() -> None:
    """Leaves the plot as it is after a run that left out one of its bars."""
    rows = list(find_rows(GPU_JOBS).values())
    if len(rows) < len(GPU_JOBS):
        return
    figure = Figure(figsize=(8.5, 4), layout="constrained")
    axes = figure.subplots()
    bars = {
        "tilefft": (COLOURS["tilefft"], [(row.ms, "") for row in rows]),
        "the faster of cuFFT and VkFFT": ("#999999", [(row.peer_ms, row.peer) for row in rows]),
    }
    for place, (label, (colour, times)) in enumerate(bars.items()):
        places = [index + 0.4 * place - 0.2 for index in range(len(rows))]
        drawn = axes.barh(places, [ms for ms, _ in times], 0.4, color=colour, label=label)
        axes.bar_label(drawn, [f"{ms:.2f} {peer}" for ms, peer in times], padding=2, fontsize=8)
    axes.set_yticks(range(len(rows)), list(GPU_JOBS))
    axes.set(xlabel="milliseconds; shorter is faster", ylim=(len(rows) - 0.5, -0.5))
    axes.spines[["top", "right"]].set_visible(False)
    save(figure, PLOTS / "headline.svg")
