"""The one call that Dynamo sees. It reads `call` and what that uses, so they are kept plain."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from tilefft.steps import Step

_ATOMS = (torch.Tensor, np.ndarray, int, float, complex, str, slice, torch.dtype, torch.SymInt)


def _fits_a_graph(value: Any) -> bool:
    if isinstance(value, Step):
        return value.array is None or (value.name != "callback" and _fits_a_graph(value.array))
    if isinstance(value, (tuple, list)):
        return all([_fits_a_graph(item) for item in value])
    if isinstance(value, dict):
        return all([_fits_a_graph(item) for item in value.values()])
    return value is None or isinstance(value, _ATOMS)


def _flattened(value: Any) -> Any:
    if isinstance(value, Step):
        return {"step": (value.name, value.arguments, _flattened(value.array))}
    if isinstance(value, (tuple, list)):
        items = [_flattened(item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, dict):
        return {key: _flattened(item) for key, item in value.items()}
    return torch.from_numpy(value) if isinstance(value, np.ndarray) else value


def _restored(value: Any) -> Any:
    if isinstance(value, dict):
        if "step" in value:
            return Step(*value["step"])
        return {key: _restored(item) for key, item in value.items()}
    if isinstance(value, (tuple, list)):
        return (list if isinstance(value, list) else tuple)(map(_restored, value))
    return value


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def tilefft_call(module: str, name: str, arguments: Any, keywords: Any) -> Any:
    return getattr(sys.modules[module], name)(*_restored(arguments), **_restored(keywords))


def call(
    function: Callable[..., Any], module: str, name: str, arguments: Any, keywords: Any
) -> Any:
    first = arguments[0] if arguments else keywords.get("x", keywords.get("in1"))
    if isinstance(first, torch.Tensor) and _fits_a_graph((arguments, keywords)):
        return tilefft_call(module, name, _flattened(arguments), _flattened(keywords))
    return torch.compiler.disable(function)(*arguments, **keywords)
