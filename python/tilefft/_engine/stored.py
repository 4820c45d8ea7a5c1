"""What a pickle holds. It is plain data, so that every later release can read it."""

from __future__ import annotations

from typing import Any

from tilefft._core import View
from tilefft._engine.fusion import Fusion, as_steps
from tilefft._engine.types import result_type_name
from tilefft.steps import Step

VERSION = 1

REQUEST_FIELDS = ("family", "s", "axes", "norm", "is_line", "type", "orthogonalize", "workers")


def check_version(state: dict[str, Any]) -> None:
    if state["version"] > VERSION:
        raise ValueError(
            f"pickle: it has format {state['version']}, and this tilefft reads up to {VERSION}. "
            "Upgrade tilefft."
        )


def plain_layout(view: View) -> tuple[Any, ...]:
    """The arguments of `View`."""
    return view.dtype, view.shape, view.strides, view.device


def plain_fusion(fusion: Fusion) -> dict[str, Any]:
    """The arrays stay objects, which their libraries store and copy."""
    dtype = {} if fusion.get("dtype") is None else {"dtype": result_type_name(fusion["dtype"])}
    return {**fusion, **dtype} | {
        side: [(step.name, step.arguments, step.array) for step in as_steps(fusion.get(side), side)]
        for side in ("load", "store")
    }


def fusion_from(plain: dict[str, Any]) -> Any:
    return plain | {side: [Step(*step) for step in plain[side]] for side in ("load", "store")}
