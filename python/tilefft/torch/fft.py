"""The functions of `torch.fft`, with its arguments and the fused keywords of `tilefft.fftn`.

Tensors of half precision are transformed in single, at any length, and give complex64 or float32
unless `dtype` says otherwise.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

import torch
from torch.fft import fftfreq, fftshift, ifftshift, rfftfreq

from tilefft._engine import transforms
from tilefft._engine.arguments import Integers
from tilefft._engine.fusion import Fusion
from tilefft._engine.hints import Norm

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "hfft2",
    "hfftn",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]


class _Keywords(Fusion, total=False):
    out: torch.Tensor | None


class _OnLine(Protocol):
    def __call__(
        self,
        input: torch.Tensor,
        n: int | None = ...,
        dim: int = ...,
        norm: Norm | None = ...,
        **keywords: Unpack[_Keywords],
    ) -> torch.Tensor: ...


class _OnAxes(Protocol):
    def __call__(
        self,
        input: torch.Tensor,
        s: Integers = ...,
        dim: Integers = ...,
        norm: Norm | None = ...,
        **keywords: Unpack[_Keywords],
    ) -> torch.Tensor: ...


def _run(
    function: Callable[..., Any], x: torch.Tensor, size: Any, dim: Any, norm: Any, keywords: Any
) -> torch.Tensor:
    if not (x.is_floating_point() or x.is_complex()):
        x = x.to(torch.get_default_dtype())
    out = keywords.get("out")
    if out is None or out.numel() > 0:
        result: torch.Tensor = function(x, size, dim, norm, **keywords)
        return result
    # PyTorch gives an empty `out` the shape that it needs.
    result = function(x, size, dim, norm, **{**keywords, "out": None})
    filled: torch.Tensor = out.resize_(result.shape).copy_(result)
    return filled


def _rename(function: Any, name: str) -> None:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"As `torch.fft.{name}`, with the keywords of `tilefft.fftn`."


def _on_line(name: str) -> _OnLine:
    function = getattr(transforms, name)

    def transform(
        input: torch.Tensor,
        n: int | None = None,
        dim: int = -1,
        norm: Norm | None = None,
        **keywords: Unpack[_Keywords],
    ) -> torch.Tensor:
        return _run(function, input, n, dim, norm, keywords)

    _rename(transform, name)
    return transform


def _on_axes(name: str) -> _OnAxes:
    function = getattr(transforms, name)
    default = (-2, -1) if name.endswith("2") else None
    is_to_real = name.startswith(("irfft", "hfft"))

    def transform(
        input: torch.Tensor,
        s: Integers = None,
        dim: Integers = default,
        norm: Norm | None = None,
        **keywords: Unpack[_Keywords],
    ) -> torch.Tensor:
        if is_to_real and isinstance(s, (tuple, list)) and s and s[-1] == -1:
            # Here -1 stands for the default, where in SciPy it is the input's length.
            last = -1 if dim is None else dim if isinstance(dim, int) else dim[-1]
            s = (*s[:-1], 2 * (input.shape[last] - 1))
        return _run(function, input, s, dim, norm, keywords)

    _rename(transform, name)
    return transform


fft, fft2, fftn = _on_line("fft"), _on_axes("fft2"), _on_axes("fftn")
ifft, ifft2, ifftn = _on_line("ifft"), _on_axes("ifft2"), _on_axes("ifftn")
rfft, rfft2, rfftn = _on_line("rfft"), _on_axes("rfft2"), _on_axes("rfftn")
irfft, irfft2, irfftn = _on_line("irfft"), _on_axes("irfft2"), _on_axes("irfftn")
hfft, hfft2, hfftn = _on_line("hfft"), _on_axes("hfft2"), _on_axes("hfftn")
ihfft, ihfft2, ihfftn = _on_line("ihfft"), _on_axes("ihfft2"), _on_axes("ihfftn")
