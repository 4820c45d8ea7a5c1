"""The transforms of scipy.fft. `fftn` documents what they all share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tilefft._engine.arguments import Integers
from tilefft._engine.calls import on_axes, on_line

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from tilefft._engine.fusion import Fusion


def fft(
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
    """The discrete Fourier transform, along one axis.

    As `scipy.fft.fft`, with the further keywords of `fftn`.
    """
    return on_line("fft", x, n, axis, norm, workers, plan, out, fusion)


def fft2(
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
    """The discrete Fourier transform, by default over the last two axes.

    As `scipy.fft.fft2`, with the further keywords of `fftn`.
    """
    return on_axes("fft", x, s, axes, norm, workers, plan, out, fusion)


def fftn(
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
    """The discrete Fourier transform over any axes, as `scipy.fft.fftn`.

    An array of NumPy, CuPy, PyTorch or JAX is read where it lies, whatever its strides, and the
    result is of the same kind on the same device. On a GPU the work is queued on the library's
    current stream. PyTorch's autograd sees it.

    Parameters
    ----------
    x : array
        Half and single precision are transformed in single, and all else in double.
    s : ints, optional
        The length on each of `axes`. The input is cut, or padded with zeros without a copy.
    axes : ints, optional
        By default all, or the last ``len(s)``.
    norm : {"backward", "ortho", "forward"}, optional
        Where 1/N goes: on the inverse, as its root on both, or on the forward transform.
    overwrite_x : bool
        Has no effect. Pass ``out=x`` to work in place.
    workers : int, optional
        The most CPU threads to use; -1 is every CPU. See `set_workers`.
    plan : None
        SciPy reserves it. Call a `Plan` instead.
    out : array, optional
        Receives the result, whose shape and type it must have.
    crop : slices, optional
        The results to keep, on each of `axes`. ``slice(-32, 32)`` is the 64 lowest frequencies.
    offset : ints, optional
        The index at which the input starts, on each of `axes`. -32 puts that crop back.
    fft_order : bool
        Stores a window that wraps with index 0 first, rather than ascending.
    load, store : steps, optional
        Element-wise work on the input and on the result. See `tilefft.steps`.
    filter : array, optional
        Multiplies the spectrum, and the inverse follows: a circular convolution.
    reduce : ints, optional
        Batch axes to sum over, or with ``reduction="mean"`` to average. They keep a length of 1.
    scratch_limit : int, optional
        The batch runs in chunks that keep scratch under this many bytes.
    effort : {"automatic", "quick", "compile", "measure"}
        How hard a GPU plan works to find its kernels.
    """
    return on_axes("fft", x, s, axes, norm, workers, plan, out, fusion)


def ifft(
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
    """The inverse of `fft`, along one axis.

    As `scipy.fft.ifft`, with the further keywords of `fftn`.
    """
    return on_line("ifft", x, n, axis, norm, workers, plan, out, fusion)


def ifft2(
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
    """The inverse of `fft2`, by default over the last two axes.

    As `scipy.fft.ifft2`, with the further keywords of `fftn`.
    """
    return on_axes("ifft", x, s, axes, norm, workers, plan, out, fusion)


def ifftn(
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
    """The inverse of `fftn`, over any axes.

    As `scipy.fft.ifftn`, with the further keywords of `fftn`.
    """
    return on_axes("ifft", x, s, axes, norm, workers, plan, out, fusion)


def rfft(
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
    """The transform of real input, halved on `axis`.

    As `scipy.fft.rfft`, with the further keywords of `fftn`.
    """
    return on_line("rfft", x, n, axis, norm, workers, plan, out, fusion)


def rfft2(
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
    """The transform of real input, halved on the last of `axes`.

    As `scipy.fft.rfft2`, with the further keywords of `fftn`.
    """
    return on_axes("rfft", x, s, axes, norm, workers, plan, out, fusion)


def rfftn(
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
    """The transform of real input, halved on the last of `axes`.

    As `scipy.fft.rfftn`, with the further keywords of `fftn`.
    """
    return on_axes("rfft", x, s, axes, norm, workers, plan, out, fusion)


def irfft(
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
    """The inverse of `rfft`, with a real result, along one axis.

    As `scipy.fft.irfft`, with the further keywords of `fftn`.
    """
    return on_line("irfft", x, n, axis, norm, workers, plan, out, fusion)


def irfft2(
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
    """The inverse of `rfft2`, with a real result, by default over the last two axes.

    As `scipy.fft.irfft2`, with the further keywords of `fftn`.
    """
    return on_axes("irfft", x, s, axes, norm, workers, plan, out, fusion)


def irfftn(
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
    """The inverse of `rfftn`, with a real result, over any axes.

    As `scipy.fft.irfftn`, with the further keywords of `fftn`.
    """
    return on_axes("irfft", x, s, axes, norm, workers, plan, out, fusion)


def hfft(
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
    """The real spectrum of half a Hermitian signal, along one axis.

    As `scipy.fft.hfft`, with the further keywords of `fftn`.
    """
    return on_line("hfft", x, n, axis, norm, workers, plan, out, fusion)


def hfft2(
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
    """The real spectrum of half a Hermitian signal, by default over the last two axes.

    As `scipy.fft.hfft2`, with the further keywords of `fftn`.
    """
    return on_axes("hfft", x, s, axes, norm, workers, plan, out, fusion)


def hfftn(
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
    """The real spectrum of half a Hermitian signal, over any axes.

    As `scipy.fft.hfftn`, with the further keywords of `fftn`.
    """
    return on_axes("hfft", x, s, axes, norm, workers, plan, out, fusion)


def ihfft(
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
    """The inverse of `hfft`, of real input, along one axis.

    As `scipy.fft.ihfft`, with the further keywords of `fftn`.
    """
    return on_line("ihfft", x, n, axis, norm, workers, plan, out, fusion)


def ihfft2(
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
    """The inverse of `hfft2`, of real input, by default over the last two axes.

    As `scipy.fft.ihfft2`, with the further keywords of `fftn`.
    """
    return on_axes("ihfft", x, s, axes, norm, workers, plan, out, fusion)


def ihfftn(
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
    """The inverse of `hfftn`, of real input, over any axes.

    As `scipy.fft.ihfftn`, with the further keywords of `fftn`.
    """
    return on_axes("ihfft", x, s, axes, norm, workers, plan, out, fusion)
