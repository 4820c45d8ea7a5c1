"""A padded transform over slow links, beside the transform of an array that is padded already.

Three hosts of two ranks are network namespaces of this machine, which takes the rights of root.
"""

import argparse
import json
import pathlib
import sys
import tempfile
from typing import Any

sys.path.append(str(pathlib.Path(__file__).parents[1] / "tests" / "hosts"))

from launch import RANKS, build, checked_report, launch
from network import Network

MPI = "Open MPI"
RUNS = 5
JOBS = {"tilefft": "padded", "padding first": "whole"}


def measure(folder: pathlib.Path, program: pathlib.Path, rate: str) -> dict[str, Any]:
    results = []
    for library, job in JOBS.items():
        with Network(folder, RANKS // 2).running() as network:
            for host in network.hosts:
                network.slow_down(host, rate)
            report = checked_report(launch(network, MPI, program, job, RUNS))
        results.append({"library": library, "method": job, "agrees": True, **report})
        print(rate, library, f"{report['ms']:.1f} ms")
    name = f"48³ to 96³ at {rate}/s"
    return {"name": name, "dtype": "complex128", "bytes": 16 * 96**3, "results": results}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=pathlib.Path, default=pathlib.Path())
    output = parser.parse_args().output
    with tempfile.TemporaryDirectory() as name:
        folder = pathlib.Path(name)
        program = build(MPI, folder)
        rows = [measure(folder, program, rate) for rate in ("100mbit", "1gbit")]
    machine = {"device": f"{RANKS // 2} network namespaces, ranks: {RANKS}"}
    (output / "ranks_link.json").write_text(json.dumps({"machine": machine, "rows": rows}) + "\n")


if __name__ == "__main__":
    main()
