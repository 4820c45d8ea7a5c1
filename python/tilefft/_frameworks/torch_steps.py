"""The element-wise steps as PyTorch operations, which autograd can follow."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from tilefft._engine.library import library_of
from tilefft._engine.types import is_complex
from tilefft.steps import Step

_UNARY: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "conjugate": torch.conj_physical,
    "magnitude": torch.abs,
    "squared_magnitude": lambda x: (x * x.conj()).real.contiguous(),
    "real_part": lambda x: x.real.contiguous(),
    "angle": torch.angle,
}


def working_type(x: torch.Tensor, as_complex: bool = False) -> torch.dtype:
    """Half types work in single precision, and integers in double."""
    is_exact = not (x.is_floating_point() or x.is_complex())
    is_double = is_exact or x.dtype in (torch.float64, torch.complex128)
    real = torch.float64 if is_double else torch.float32
    return real.to_complex() if as_complex or x.is_complex() else real


def multiply(x: torch.Tensor, array: Any, name: str) -> torch.Tensor:
    """The product has the shape and the precision of `x`."""
    if not isinstance(array, torch.Tensor):
        array, view = library_of(array).take(array)
        if view.device >= 0:
            raise ValueError(f"{name}: its array is not PyTorch's, and x is. Pass a tensor.")
        dtype = "complex128" if is_complex(view.dtype) else "float64"
        array = library_of(x).convert(array, dtype, x)
    if array.is_cuda and array.device != x.device:
        raise ValueError(f"{name}: its array is on {array.device}. Move it to {x.device}, like x.")
    pairs = zip(reversed(array.shape), reversed(x.shape), strict=False)
    if array.ndim > x.ndim or any(given not in (1, wanted) for given, wanted in pairs):
        raise ValueError(
            f"{name}: shape {tuple(array.shape)} does not broadcast to {tuple(x.shape)}. "
            "Counting from the last axis, each length must match or be 1."
        )
    dtype_of_x = x.dtype.to_complex() if array.is_complex() else x.dtype.to_real()
    product: torch.Tensor = x * array.to(x.device, dtype_of_x)
    return product


def detrend(x: torch.Tensor, trend: str, axis: int, dropped: slice) -> torch.Tensor:
    """The fit leaves out the `dropped` elements, which the transform has no room for."""
    x = x.to(working_type(x))
    count, dtype = x.shape[axis], x.dtype.to_real()
    kept = torch.ones((count, *(1,) * (x.ndim - axis - 1)), dtype=dtype, device=x.device)
    kept[dropped].zero_()
    terms = [] if trend == "none" else [kept]
    if trend == "linear" and count - len(range(count)[dropped]) > 1:
        ramp = kept * torch.arange(count, dtype=dtype, device=x.device).view_as(kept)
        terms.append(ramp - kept * ramp.sum() / kept.sum())
    # The second round removes what the rounding of a large trend leaves.
    for term in terms * 2:
        x = x - term * (x * term).sum(axis, keepdim=True) / term.square().sum()
    return x


def run_steps(x: torch.Tensor, steps: list[Step], side: str) -> torch.Tensor:
    """`steps` holds no shifts, since those move windows rather than values."""
    for step in steps:
        x = x.to(working_type(x))
        if step.name in _UNARY:
            x = _UNARY[step.name](x)
        elif step.name == "scale":
            (factor,) = step.arguments
            x = x * (factor if factor.imag else factor.real)
        elif step.name == "multiply":
            x = multiply(x, step.array, side)
        elif step.name == "detrend":
            raise ValueError(
                f"{side}: detrend fits the lines of a signal. Make it the first step of load, in "
                "fft, ifft, rfft or ihfft on one axis."
            )
        else:
            raise ValueError(
                f"{side}: autograd cannot follow a {step.name} step, and an argument requires "
                "grad. Write the step as PyTorch operations, or call under torch.no_grad()."
            )
    return x
