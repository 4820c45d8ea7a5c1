"""The signatures of scipy.fft's transforms, and the way from each to a request."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

from tilefft._engine.arguments import Integers, integer, integers
from tilefft._engine.execute import execute
from tilefft._engine.fusion import Fusion
from tilefft._engine.job import Request, make_request
from tilefft._engine.tracing import enter_graph, is_dynamo_tracing
from tilefft._engine.workers import count_workers

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Arguments = ParamSpec("_Arguments")


def _for_each_family(
    body: Callable[Concatenate[str, _Arguments], Any],
) -> Callable[[str, str], Callable[_Arguments, Any]]:
    """Gives a function that makes the transform of a name: `body`, with its family filled in."""
    signature = inspect.signature(body)
    signature = signature.replace(parameters=list(signature.parameters.values())[1:])

    def make(name: str, summary: str) -> Callable[_Arguments, Any]:
        family = name.rstrip("2n")

        def transform(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Any:
            if is_dynamo_tracing():
                return enter_graph(transform, "tilefft", name, arguments, keywords)
            return body(family, *arguments, **keywords)

        transform.__name__ = transform.__qualname__ = name
        transform.__doc__ = f"{summary}\n\nAs `scipy.fft.{name}`, with the keywords of `fftn`."
        transform.__module__ = "tilefft"
        transform.__dict__["__signature__"] = signature
        return transform

    return make


def _refuse_plan() -> None:
    raise NotImplementedError(
        "Passing a precomputed plan is not supported here. Call the tilefft.Plan itself."
    )


@functools.lru_cache(maxsize=256, typed=True)
def _remembered(family: str, n: int | None, axis: int, *others: Any) -> Request:
    """Making one takes a tenth of a small call."""
    norm, type, orthogonalize, workers = others
    s = None if n is None else integers(n, "n")
    return make_request(
        family, s, (integer(axis, "axis"),), norm, True, type, orthogonalize, workers
    )


def _line_request(
    family: str,
    n: Any,
    axis: Any,
    norm: Any,
    workers: int,
    type: Any = 2,
    orthogonalize: Any = None,
) -> Request:
    n = None if n is None else integer(n, "n")
    try:
        return _remembered(family, n, axis, norm, type, orthogonalize, workers)
    except TypeError:  # An argument may only be unhashable, as a 0-d array is.
        pass
    return _remembered.__wrapped__(family, n, axis, norm, type, orthogonalize, workers)


def _axes_request(
    family: str,
    s: Any,
    axes: Any,
    norm: Any,
    workers: int,
    type: Any = 2,
    orthogonalize: Any = None,
) -> Request:
    size, listed = integers(s, "shape"), integers(axes, "axes")
    return make_request(family, size, listed, norm, False, type, orthogonalize, workers)


@_for_each_family
def on_line(
    family: str,
    /,
    x: Any,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
    **fusion: Unpack[Fusion],
) -> Any:
    if plan is not None:
        _refuse_plan()
    return execute(_line_request(family, n, axis, norm, count_workers(workers, x)), x, out, fusion)


@_for_each_family
def on_plane(
    family: str,
    /,
    x: Any,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
    **fusion: Unpack[Fusion],
) -> Any:
    if plan is not None:
        _refuse_plan()
    return execute(_axes_request(family, s, axes, norm, count_workers(workers, x)), x, out, fusion)


@_for_each_family
def on_axes(
    family: str,
    /,
    x: Any,
    s: Integers = None,
    axes: Integers = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
    **fusion: Unpack[Fusion],
) -> Any:
    if plan is not None:
        _refuse_plan()
    return execute(_axes_request(family, s, axes, norm, count_workers(workers, x)), x, out, fusion)


@_for_each_family
def trig_on_line(
    family: str,
    /,
    x: Any,
    type: int = 2,
    n: int | None = None,
    axis: int = -1,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Any = None,
    **fusion: Unpack[Fusion],
) -> Any:
    request = _line_request(family, n, axis, norm, count_workers(workers, x), type, orthogonalize)
    return execute(request, x, out, fusion)


@_for_each_family
def trig_on_axes(
    family: str,
    /,
    x: Any,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: str | None = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Any = None,
    **fusion: Unpack[Fusion],
) -> Any:
    request = _axes_request(family, s, axes, norm, count_workers(workers, x), type, orthogonalize)
    return execute(request, x, out, fusion)
