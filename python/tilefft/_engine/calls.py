"""From the two forms of SciPy's signatures to a request."""

from __future__ import annotations

import functools
from typing import Any, NoReturn

from tilefft._engine.arguments import Integers, integer, integers
from tilefft._engine.execute import execute
from tilefft._engine.fusion import Fusion
from tilefft._engine.job import Request, make_request
from tilefft._engine.workers import count_workers, default_workers


def _refuse_plan() -> NoReturn:
    raise NotImplementedError(
        "Passing a precomputed plan is not supported here. Call the tilefft.Plan itself."
    )


@functools.lru_cache(maxsize=256, typed=True)
def _line_request(family: str, n: int | None, axis: int, *others: Any) -> Request:
    """Remembered, since making one takes a tenth of a small call."""
    norm, type, orthogonalize, workers = others
    s = None if n is None else integers(n, "n")
    return make_request(
        family, s, (integer(axis, "axis"),), norm, True, type, orthogonalize, workers
    )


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
    if plan is not None:
        _refuse_plan()
    workers = default_workers() if workers is None else count_workers(workers)
    n = None if n is None else integer(n, "n")
    try:
        request = _line_request(family, n, axis, norm, type, orthogonalize, workers)
    except TypeError:  # An argument may only be unhashable, as a 0-d array is.
        request = None
    if request is None:
        request = _line_request.__wrapped__(family, n, axis, norm, type, orthogonalize, workers)
    return execute(request, x, out, fusion)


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
    if plan is not None:
        _refuse_plan()
    size, listed = integers(s, "shape"), integers(axes, "axes")
    request = make_request(
        family, size, listed, norm, False, type, orthogonalize, count_workers(workers)
    )
    return execute(request, x, out, fusion)
