"""The distributed parts of docs/performance: measurements, and a projection to many GPUs."""

import json

from report_parts import RESULTS, Row, failures, machine_line, mean_cells, peers_of, read_row, table

#: Bytes a second that one GPU sends: by NVLink 4 within a node, and by its own 400 Gb/s card.
NVLINK = 450e9
NETWORK = 50e9
GPUS_PER_NODE = 8
SIDE = 2048


def measured_parts(rows: list[Row]) -> list[str]:
    peers = peers_of(rows)
    lines = [
        [
            row.name,
            row.dtype,
            f"{row.best['tilefft'].ms:.4g}",
            *(f"{row.ratio(peer):.2f}×{'' if row.best[peer].agrees else ' †'}" for peer in peers),
            f"{row.best['tilefft'].error:.1e}",
        ]
        for row in rows
    ]
    means = ["geometric mean", "", "", *(mean_cells(rows, peer)[0] for peer in peers), ""]
    return [table(["job", "input", "tilefft, ms", *peers, "error"], [*lines, means])]


def projection() -> list[str]:
    """Computing goes at the speed of the largest cube measured, and is not overlapped."""
    rows = map(read_row, json.loads((RESULTS / "large.json").read_text())["rows"])
    cube = next(row for row in rows if (row.name, row.dtype) == ("1024x1024x1024", "complex64"))
    lines = []
    for gpus in (8, 16, 64, 256, 1024):
        to_each = 8 * SIDE**3 / gpus**2
        near, far = (GPUS_PER_NODE - 1) * to_each, (gpus - GPUS_PER_NODE) * to_each
        exchange = 1000 * max(near / NVLINK, far / NETWORK)
        computing = cube.best["tilefft"].ms * (SIDE / 1024) ** 3 / gpus
        cells = [(near + far) / 2**20, computing, exchange, computing + exchange, exchange / 4]
        lines.append(
            [str(gpus), *(f"{cell:.0f}" if cell > 99 else f"{cell:.3g}" for cell in cells)]
        )
    header = ["GPUs", "MiB sent by each", "computing, ms", "exchange, ms", "in all, ms"]
    return [table([*header, "exchange if padded by 2, ms"], lines)]


def ranks_section(suite: str) -> list[str]:
    if suite == "ranks_projection":
        return projection()
    parts = []
    for path in sorted(RESULTS.glob(f"{suite}.*json")):
        report = json.loads(path.read_text())
        parts.append(machine_line(report["machine"]))
        if finished := [read_row(row) for row in report["rows"] if "failed" not in row]:
            parts += measured_parts(finished)
        parts += failures(report["rows"])
    return parts
