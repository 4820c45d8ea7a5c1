"""Transforms that PyTorch's autograd can follow.

Padding, the transform, the crop and a sum are one linear map, which saves no tensor and has one
job as its adjoint. Element-wise steps and a filter run around it as PyTorch operations.
"""

from __future__ import annotations

from typing import Any

import torch

from tilefft._core import View
from tilefft._engine.arguments import checked_axis, integers
from tilefft._engine.fusion import Fusion, PlacedFusion, as_steps, place
from tilefft._engine.job import Request, axes_and_size, make_job
from tilefft._engine.library import library_of
from tilefft._frameworks.torch_adjoint import INVERSE, LinearMap
from tilefft._frameworks.torch_steps import detrend, multiply, run_steps, working_type
from tilefft.steps import Step


class _Transform(torch.autograd.Function):
    """A map or its adjoint. Each is the other's backward, so there is no highest derivative."""

    @staticmethod
    def forward(x: torch.Tensor, linear: LinearMap, is_adjoint: bool) -> torch.Tensor:
        if x._is_zerotensor():
            # A gradient that is known to be zero has no memory.
            x = torch.zeros(x.shape, dtype=x.dtype, device=x.device)
        return linear.apply_adjoint(x) if is_adjoint else linear.apply(x.detach())

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
        _, ctx.linear, ctx.is_adjoint = inputs

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        return _apply(gradients[0], ctx.linear, not ctx.is_adjoint), None, None

    @staticmethod
    def jvp(ctx: Any, *tangents: torch.Tensor) -> torch.Tensor:
        return _apply(tangents[0], ctx.linear, ctx.is_adjoint)

    @staticmethod
    def vmap(info: Any, in_dims: tuple[int, ...], *arguments: Any) -> tuple[torch.Tensor, int]:
        x, linear, is_adjoint = arguments
        return _apply(x.movedim(in_dims[0], -1), linear, is_adjoint), x.ndim - 1


def _apply(x: torch.Tensor, linear: LinearMap, is_adjoint: bool) -> torch.Tensor:
    result: torch.Tensor = _Transform.apply(x, linear, is_adjoint)  # type: ignore[no-untyped-call]
    return result


def _layout(x: torch.Tensor) -> View:
    """Enough of `x` to check a job that has no arrays against."""
    return View("float32", x.shape)


def _placed(fusion: Fusion, x: torch.Tensor) -> PlacedFusion:
    return place(fusion, library_of(x), x, _layout(x))[0]


def _transform(request: Request, x: torch.Tensor, fusion: Fusion) -> torch.Tensor:
    if x.is_complex() and "fft" not in request.family:
        # The adjoint's weights are steps, which a cosine or sine transform takes on real data.
        parts = _transform(request, torch.view_as_real(x.resolve_conj()), fusion)
        return torch.view_as_complex(parts)
    if request.family in ("irfft", "hfft") and not x.is_complex():
        x = x.to(working_type(x, as_complex=True))
    return _apply(x, LinearMap(request, fusion, _placed(fusion, x), x), False)


def _convolve(request: Request, x: torch.Tensor, spectrum: Any, fusion: Fusion) -> torch.Tensor:
    if request.family not in ("fft", "rfft"):
        raise ValueError(
            f"filter: it goes between a forward FFT and its inverse, and this is {request.family}. "
            "Use fft or rfft."
        )
    forward = _transform(request, x, {**fusion, "crop": None, "store": None, "reduce": None})
    inverse = request._replace(family=INVERSE[request.family])
    product = multiply(forward, spectrum, "filter")
    return _transform(inverse, product, {**fusion, "offset": None, "load": None})


def _shifts_and_others(given: Any, side: str) -> tuple[list[Step] | None, list[Step]]:
    listed = as_steps(given, side)
    shifts = [step for step in listed if step.name in ("fftshift", "ifftshift")]
    return shifts or None, [step for step in listed if step not in shifts]


def differentiate(request: Request, x: Any, out: Any, fusion: Fusion) -> torch.Tensor:
    """What `execute` gives, as a node of the autograd graph."""
    run = _differentiate
    if torch.compiler.is_compiling():
        # Not a decorator, which would import the compiler for everyone.
        run = torch.compiler.disable(run)  # type: ignore[no-untyped-call]
    return run(request, x, out, fusion)


def _differentiate(request: Request, x: Any, out: Any, fusion: Fusion) -> torch.Tensor:
    if not isinstance(x, torch.Tensor):
        raise TypeError(
            f"x: it is a {type(x).__name__}, and a step or the filter requires grad. "
            "Make x a tensor, or detach that array."
        )
    if out is not None:
        raise ValueError(
            "out: autograd cannot follow a write into it, and an argument requires grad. "
            "Use the tensor that is returned, or call under torch.no_grad()."
        )
    listed = integers(fusion.get("reduce"), "reduce") or ()
    reduce = tuple(checked_axis(axis, x.ndim, "reduce") for axis in listed)
    axes, size = axes_and_size(request, tuple(x.shape), reduce)
    if not axes and not fusion:
        return x
    request = request._replace(axes=axes, s=size)

    load_shifts, load = _shifts_and_others(fusion.get("load"), "load")
    store_shifts, store = _shifts_and_others(fusion.get("store"), "store")
    linear: Fusion = {
        **fusion,
        "load": load_shifts,
        "store": store_shifts,
        "filter": None,
        "reduce": reduce,
    }
    sums_last = bool(store and reduce)
    if sums_last:
        # No job will see the sum, so its arguments are checked here.
        make_job(request, _layout(x), _placed({**linear, "crop": None}, x))
        linear["reduce"] = None

    takes_lines = len(axes) == 1 and request.family in ("fft", "ifft", "rfft", "ihfft")
    if takes_lines and load and load[0].name == "detrend":
        (dropped,) = LinearMap(request, linear, _placed(linear, x), x).dropped()
        x = detrend(x, load.pop(0).arguments[0], axes[0], dropped)
    x = run_steps(x, load, "load")
    spectrum = fusion.get("filter")
    if spectrum is None:
        y = _transform(request, x, linear)
    else:
        y = _convolve(request, x, spectrum, linear)
    y = run_steps(y, store, "store")
    if not sums_last:
        return y
    return y.mean(reduce, True) if fusion.get("reduction") == "mean" else y.sum(reduce, True)
