"""From the two forms of SciPy's signatures to a request."""

from __future__ import annotations

import functools
import operator
from typing import Any

from tilefft._arguments import Integers, integers
from tilefft._execute import execute
from tilefft._fusion import Fusion
from tilefft._job import Request
from tilefft._workers import count_workers


def _check_reserved(workers: int | None, plan: None) -> None:
    count_workers(workers)
    if plan is not None:
        raise NotImplementedError(
            "Passing a precomputed plan is not supported here. Call the tilefft.Plan itself."
        )


def _request(
    family: str,
    s: tuple[int, ...] | None,
    axes: tuple[int, ...] | None,
    norm: str | None,
    is_line: bool,
    type: int,
    orthogonalize: bool | None,
) -> Request:
    orthogonal = None if orthogonalize is None else bool(orthogonalize)
    return Request(family, s, axes, norm, is_line, operator.index(type), orthogonal)


@functools.lru_cache(maxsize=256, typed=True)
def _line_request(family: str, n: int | None, axis: int, *others: Any) -> Request:
    """Remembered, since making one takes a tenth of a small call."""
    norm, type, orthogonalize = others
    s = None if n is None else integers(operator.index(n), "n")
    return _request(family, s, (operator.index(axis),), norm, True, type, orthogonalize)


def on_line(
    family: str,
    x: Any,
    n: int | None,
    axis: int,
    norm: str | None,
    workers: int | None,
    plan: None,
    out: Any,
    fusion: Fusion,
    type: int = 2,
    orthogonalize: bool | None = None,
) -> Any:
    if workers is not None or plan is not None:
        _check_reserved(workers, plan)
    n = None if n is None else operator.index(n)
    return execute(_line_request(family, n, axis, norm, type, orthogonalize), x, out, fusion)


def on_axes(
    family: str,
    x: Any,
    s: Integers,
    axes: Integers,
    norm: str | None,
    workers: int | None,
    plan: None,
    out: Any,
    fusion: Fusion,
    type: int = 2,
    orthogonalize: bool | None = None,
) -> Any:
    _check_reserved(workers, plan)
    size, listed = integers(s, "shape"), integers(axes, "axes")
    return execute(_request(family, size, listed, norm, False, type, orthogonalize), x, out, fusion)
