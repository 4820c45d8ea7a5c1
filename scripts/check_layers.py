"""Checks that each layer of docs/architecture.md includes or imports only those that it may."""

import ast
import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

#: Public headers that only describe a job, a run or a result. The others are the API.
TYPES = {"dims", "error", "explanation", "export", "options", "plan", "steps", "system", "view"}

LINE = {"tile", "types", "support", "line"}
ENGINE = LINE | {"problem", "planner", "runtime"}
PUBLIC = {"types", "public"}
MAY_INCLUDE = {
    "tile": set(),
    "types": set(),
    "public": {"types"},
    "support": {"types"},
    "line": LINE,
    "problem": LINE,
    "planner": LINE | {"problem"},
    "runtime": ENGINE,
    "cpu": ENGINE,
    "gpu/kernels": {"tile", "line"},
    "gpu/plan": ENGINE | {"gpu/kernels"},
    "gpu": ENGINE,
    "gpu/cuda": ENGINE | {"gpu", "gpu/kernels", "gpu/plan"},
    "explain": ENGINE | {"gpu/plan"},
    "api": ENGINE | PUBLIC | {"cpu", "gpu", "explain"},
    "signal": ENGINE | PUBLIC | {"api"},
    "distributed": ENGINE | PUBLIC | {"api", "gpu/kernels"},
    "cli": PUBLIC | {"support"},
    "compat": PUBLIC | {"support"},
    "python": PUBLIC | {"support"},
}

#: A module that is not listed is public, and may import any.
MAY_IMPORT = {
    "_core": set(),
    "_engine": {"_core", "steps"},
    "_operators": {"_core", "steps", "_engine"},
    "_signal": {"_core", "steps", "_engine", "_operators"},
    "_frameworks": {"_core", "steps", "_engine", "_operators"},
}


def layer_of(name: Path) -> str:
    """`name` is as an #include spells it."""
    if name.as_posix() == "problem/plan_many.hpp":
        return "support"  # The stand-ins share it, so it may use only the public types.
    if name.parts[0] == "gpu":
        return name.parent.as_posix()
    if name.parts[0] != "tilefft":
        return name.parts[0]
    part = Path(name.parts[1]).stem
    return "tile" if part == "tile" else "types" if part in TYPES else "public"


def include_faults(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*")):
        if path.suffix not in {".h", ".hpp", ".cpp", ".cuh"}:
            continue
        layer = layer_of(path.relative_to(folder))
        for name in re.findall(r'^#include "(.*/.*)"', path.read_text(), re.MULTILINE):
            if (used := layer_of(Path(name))) not in MAY_INCLUDE[layer] | {layer}:
                yield f"{path.relative_to(ROOT)}: {name} is in {used}, which {layer} may not use"


def import_graph(folder: Path) -> dict[str, set[str]]:
    """An import inside a function counts too."""
    paths = {
        ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): path
        for path in folder.rglob("*.py")
    }
    known = {*paths, "tilefft._core"}
    return {"tilefft._core": set()} | {
        module: {
            whole if (whole := f"{node.module}.{name.name}") in known else node.module
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.ImportFrom) and node.module and node.module in known
            for name in node.names
        }
        for module, path in paths.items()
    }


def import_faults(folder: Path) -> Iterator[str]:
    graph = import_graph(folder)
    part = {module: f"{module}.".split(".")[1] for module in graph}
    for module, imports in graph.items():
        layer = part[module]
        for used in imports if layer in MAY_IMPORT else ():
            if part[used] not in MAY_IMPORT[layer] | {layer}:
                yield f"{module}: it imports {used}, which {layer} may not use"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield f"these import each other in a circle: {', '.join(error.args[1])}"


if __name__ == "__main__":
    faults = [*include_faults(ROOT / "include"), *include_faults(ROOT / "src")]
    sys.exit("\n".join([*faults, *import_faults(ROOT / "python")]) or 0)
