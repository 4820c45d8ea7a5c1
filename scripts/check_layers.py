"""Checks that each layer of docs/architecture.md includes only those that it may."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

#: Public headers that only describe a job or a result. The others are the API.
TYPES = {"dims", "error", "explanation", "export", "options", "plan", "steps", "system", "view"}

ENGINE = {"tile", "types", "support", "line", "problem", "planner", "runtime"}
PUBLIC = {"types", "public"}
MAY_INCLUDE = {
    "tile": set(),
    "types": set(),
    "public": {"types"},
    "support": {"types"},
    "line": {"tile", "types", "support"},
    "problem": {"tile", "types", "line"},
    "planner": ENGINE - {"runtime"},
    "runtime": ENGINE,
    "cpu": ENGINE,
    "gpu": ENGINE,
    "explain": ENGINE | {"gpu"},
    "api": ENGINE | PUBLIC | {"cpu", "gpu", "explain"},
    "signal": ENGINE | PUBLIC | {"api"},
    "distributed": ENGINE | PUBLIC | {"api"},
    "cli": PUBLIC | {"support"},
    "compat": PUBLIC | {"support"},
    "python": PUBLIC,
}


def layer_of(name: Path) -> str:
    """`name` is as an #include spells it."""
    if name.as_posix() == "problem/plan_many.hpp":
        return "support"  # The stand-ins share it, so it may use only the public types.
    if name.parts[0] != "tilefft":
        return name.parts[0]
    part = Path(name.parts[1]).stem
    return "tile" if part == "tile" else "types" if part in TYPES else "public"


def faults(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*")):
        if path.suffix not in {".h", ".hpp", ".cpp", ".cuh"}:
            continue
        layer = layer_of(path.relative_to(folder))
        for name in re.findall(r'^#include "(.*/.*)"', path.read_text(), re.MULTILINE):
            if (used := layer_of(Path(name))) not in MAY_INCLUDE[layer] | {layer}:
                yield f"{path.relative_to(ROOT)}: {name} is in {used}, which {layer} may not use"


if __name__ == "__main__":
    sys.exit("\n".join([*faults(ROOT / "include"), *faults(ROOT / "src")]) or 0)
