"""The cosine and sine transforms of scipy.fft."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tilefft._engine.arguments import Integers
from tilefft._engine.calls import on_axes, on_line

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from tilefft._engine.fusion import Fusion


def dct(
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
    """The discrete cosine transform of `type` 1 to 4, along one axis.

    As `scipy.fft.dct`, with the further keywords of `fftn`.
    """
    return on_line("dct", x, n, axis, norm, workers, None, out, fusion, type, orthogonalize)


def dctn(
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
    """The discrete cosine transform of `type` 1 to 4, over any axes.

    As `scipy.fft.dctn`, with the further keywords of `fftn`.
    """
    return on_axes("dct", x, s, axes, norm, workers, None, out, fusion, type, orthogonalize)


def idct(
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
    """The inverse of `dct` of that `type`, along one axis.

    As `scipy.fft.idct`, with the further keywords of `fftn`.
    """
    return on_line("idct", x, n, axis, norm, workers, None, out, fusion, type, orthogonalize)


def idctn(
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
    """The inverse of `dctn` of that `type`, over any axes.

    As `scipy.fft.idctn`, with the further keywords of `fftn`.
    """
    return on_axes("idct", x, s, axes, norm, workers, None, out, fusion, type, orthogonalize)


def dst(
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
    """The discrete sine transform of `type` 1 to 4, along one axis.

    As `scipy.fft.dst`, with the further keywords of `fftn`.
    """
    return on_line("dst", x, n, axis, norm, workers, None, out, fusion, type, orthogonalize)


def dstn(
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
    """The discrete sine transform of `type` 1 to 4, over any axes.

    As `scipy.fft.dstn`, with the further keywords of `fftn`.
    """
    return on_axes("dst", x, s, axes, norm, workers, None, out, fusion, type, orthogonalize)


def idst(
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
    """The inverse of `dst` of that `type`, along one axis.

    As `scipy.fft.idst`, with the further keywords of `fftn`.
    """
    return on_line("idst", x, n, axis, norm, workers, None, out, fusion, type, orthogonalize)


def idstn(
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
    """The inverse of `dstn` of that `type`, over any axes.

    As `scipy.fft.idstn`, with the further keywords of `fftn`.
    """
    return on_axes("idst", x, s, axes, norm, workers, None, out, fusion, type, orthogonalize)
