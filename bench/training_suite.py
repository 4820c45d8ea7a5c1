"""The examples' models, forward and backward, beside the FFTs of PyTorch and of JAX."""

import argparse
import importlib
import os
import re
import sys
from pathlib import Path

from python_timing import Entry, keep_freed_memory, save_report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--eager", action="store_true", help="leaves out torch.compile")
    parser.add_argument("--filter", default="", help="a regular expression for a row's name")
    parser.add_argument("--output", type=Path, help="the folder for the JSON file of a whole run")
    given = parser.parse_args()
    sys.path.append(str(Path(__file__).resolve().parents[1] / "examples"))
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    os.environ["JAX_PLATFORMS"] = "cuda" if given.gpu else "cpu"
    keep_freed_memory()
    rows: list[Entry] = []
    for framework in ("torch", "jax"):
        suite = importlib.import_module(f"training_{framework}")
        for row in suite.rows("cuda" if given.gpu else "cpu"):
            if re.search(given.filter, row.name):
                rows.append({"name": row.name, **suite.measure(row, not given.eager)})
                for unit in sorted(rows[-1].keys() - {"name"}, reverse=True):
                    listed = "; ".join(f"{way} {v:.4g}" for way, v in rows[-1][unit].items())
                    print(f"{row.name}, {unit}: {listed}", flush=True)
    if given.output and not given.filter and not given.eager:
        save_report(given.output, "training", ["torch", "jax"], given.gpu, rows=rows)


if __name__ == "__main__":
    main()
