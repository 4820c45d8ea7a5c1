"""A convolution that PyTorch's autograd can follow. Its derivatives are convolutions too."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch

from tilefft._core import Mode

Sum = Callable[[torch.Tensor, torch.Tensor, Mode, list[int]], torch.Tensor]


class _DirectSum(torch.autograd.Function):
    @staticmethod
    def forward(x: torch.Tensor, k: torch.Tensor, mode: Mode, axes: list[int], run: Sum) -> Any:
        # A gradient that is known to be zero has no memory.
        x, k = (
            torch.zeros(t.shape, dtype=t.dtype, device=t.device)
            if t._is_zerotensor()
            else t.detach()
            for t in (x, k)
        )
        return run(x, k, mode, axes)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
        x, k, *ctx.job = inputs
        ctx.save_for_backward(x, k)
        ctx.save_for_forward(x, k)

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        (x, k), (_, axes, run), kept = ctx.saved_tensors, ctx.job, gradients[0]
        # Every mode keeps the middle of the full result.
        cuts = [
            x.shape[a] + k.shape[a] - 1 - kept.shape[a] if a in axes else 0 for a in range(x.ndim)
        ]
        full = torch.nn.functional.pad(
            kept, [n for cut in cuts[::-1] for n in (cut // 2, cut - cut // 2)]
        )
        found = (
            direct_sum(full, other.flip(axes).conj(), Mode.valid, axes, run).sum_to_size(own.shape)
            if wanted
            else None
            for own, other, wanted in zip((x, k), (k, x), ctx.needs_input_grad, strict=False)
        )
        return *found, None, None, None

    @staticmethod
    def jvp(ctx: Any, *tangents: torch.Tensor) -> torch.Tensor:
        x, k = ctx.saved_tensors
        return direct_sum(tangents[0], k, *ctx.job) + direct_sum(x, tangents[1], *ctx.job)

    @staticmethod
    def vmap(info: Any, in_dims: tuple[int, ...], *arguments: Any) -> tuple[torch.Tensor, int]:
        x, k = (
            t.unsqueeze(-1) if dim is None else t.movedim(dim, -1)
            for t, dim in zip(arguments[:2], in_dims, strict=False)
        )
        return direct_sum(x, k, *arguments[2:]), x.ndim - 1


def direct_sum(*arguments: Any) -> torch.Tensor:
    result: torch.Tensor = _DirectSum.apply(*arguments)  # type: ignore[no-untyped-call]
    return result
