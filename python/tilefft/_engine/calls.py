"""The signatures of scipy.fft's transforms, and the way from each to a request."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from types import MethodType
from typing import TYPE_CHECKING, Any, TypeVar, cast

from tilefft._engine.arguments import Integers, integer, integers
from tilefft._engine.execute import execute
from tilefft._engine.fusion import Fusion, fused_keywords
from tilefft._engine.hints import Array, ArrayLike, Norm
from tilefft._engine.job import Request, make_request
from tilefft._engine.tracing import enter_graph, is_dynamo_tracing
from tilefft._engine.workers import count_workers

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Method = TypeVar("_Method", bound=Callable[..., Any])


@functools.cache
def _signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Without `self`, and with the fused keywords spelled out."""
    _, *own, _ = inspect.signature(function).parameters.values()
    return inspect.Signature([*own, *inspect.signature(fused_keywords).parameters.values()])


def public(name: str, method: _Method, summary: str) -> _Method:
    """The function `tilefft.NAME`, from a bound method of a `Family`."""

    def transform(*arguments: Any, **keywords: Any) -> Any:
        if is_dynamo_tracing():
            return enter_graph(transform, "tilefft", name, arguments, keywords)
        return method(*arguments, **keywords)

    transform.__name__ = transform.__qualname__ = name
    transform.__doc__ = f"{summary}\n\nAs `scipy.fft.{name}`, with the keywords of `fftn`."
    transform.__module__ = "tilefft"
    transform.__dict__["__signature__"] = _signature_of(cast(MethodType, method).__func__)
    return cast(_Method, transform)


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


class Family:
    """The transforms of one name, such as "rfft". Each method is one of SciPy's signatures."""

    def __init__(self, name: str) -> None:
        self.name = name

    def on_line(
        self,
        x: ArrayLike[Array],
        n: int | None = None,
        axis: int = -1,
        norm: Norm | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Any = None,
        **fusion: Unpack[Fusion],
    ) -> Array:
        """As SciPy's function, with the keywords of `tilefft.fftn`."""
        if TYPE_CHECKING:
            fused_keywords(**fusion)
        if plan is not None:
            _refuse_plan()
        result: Array = execute(
            _line_request(self.name, n, axis, norm, count_workers(workers, x)), x, out, fusion
        )
        return result

    def on_plane(
        self,
        x: ArrayLike[Array],
        s: Integers = None,
        axes: Integers = (-2, -1),
        norm: Norm | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Any = None,
        **fusion: Unpack[Fusion],
    ) -> Array:
        """As SciPy's function, with the keywords of `tilefft.fftn`."""
        if TYPE_CHECKING:
            fused_keywords(**fusion)
        if plan is not None:
            _refuse_plan()
        result: Array = execute(
            _axes_request(self.name, s, axes, norm, count_workers(workers, x)), x, out, fusion
        )
        return result

    def on_axes(
        self,
        x: ArrayLike[Array],
        s: Integers = None,
        axes: Integers = None,
        norm: Norm | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: Any = None,
        **fusion: Unpack[Fusion],
    ) -> Array:
        """As SciPy's function, with the keywords of `tilefft.fftn`."""
        if TYPE_CHECKING:
            fused_keywords(**fusion)
        if plan is not None:
            _refuse_plan()
        result: Array = execute(
            _axes_request(self.name, s, axes, norm, count_workers(workers, x)), x, out, fusion
        )
        return result

    def trig_on_line(
        self,
        x: ArrayLike[Array],
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: Norm | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Any = None,
        **fusion: Unpack[Fusion],
    ) -> Array:
        """As SciPy's function, with the keywords of `tilefft.fftn`."""
        if TYPE_CHECKING:
            fused_keywords(**fusion)
        request = _line_request(
            self.name, n, axis, norm, count_workers(workers, x), type, orthogonalize
        )
        result: Array = execute(request, x, out, fusion)
        return result

    def trig_on_axes(
        self,
        x: ArrayLike[Array],
        type: int = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm | None = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: Any = None,
        **fusion: Unpack[Fusion],
    ) -> Array:
        """As SciPy's function, with the keywords of `tilefft.fftn`."""
        if TYPE_CHECKING:
            fused_keywords(**fusion)
        request = _axes_request(
            self.name, s, axes, norm, count_workers(workers, x), type, orthogonalize
        )
        result: Array = execute(request, x, out, fusion)
        return result
