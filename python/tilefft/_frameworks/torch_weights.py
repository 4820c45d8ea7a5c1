"""Tensors that scale the ends of axes, as steps of an adjoint.

They are kept between calls, because making one takes longer than a small transform.
"""

from __future__ import annotations

import functools
from typing import NamedTuple

import torch

from tilefft import steps
from tilefft._engine.cache import Cache


class Arc(NamedTuple):
    """The `stored` indices from `start` on, round an axis of `length`."""

    axis: int
    start: int
    stored: int
    length: int


class Weight(NamedTuple):
    """Along an arc: `at_ends` at the indices `ends`, and `elsewhere` at the rest."""

    arc: Arc
    ends: tuple[int, ...]
    at_ends: float
    elsewhere: float = 1.0


def multiplications(weights: list[Weight], fft_order: bool, like: torch.Tensor) -> list[steps.Step]:
    """A side takes two arrays, so each is the outer product of every other weight."""
    groups = [tuple(group) for group in (weights[::2], weights[1::2]) if group]
    return [steps.multiply(_tensor(group, fft_order, like)) for group in groups]


def _tensor(weights: tuple[Weight, ...], fft_order: bool, like: torch.Tensor) -> torch.Tensor:
    arguments = weights, fft_order, like.ndim, like.dtype.to_real(), like.device
    if not like.is_cuda:
        return _kept(*arguments)
    with torch.cuda.device(like.device):
        # A graph must own what it reads, and fills it only when it is replayed.
        if torch.cuda.is_current_stream_capturing():
            return _outer_product(*arguments)
        tensor = _kept(*arguments)
        tensor.record_stream(torch.cuda.current_stream())
        return tensor


_tensors: Cache[torch.Tensor] = Cache(32)


def _kept(
    weights: tuple[Weight, ...],
    fft_order: bool,
    rank: int,
    dtype: torch.dtype,
    device: torch.device,
) -> torch.Tensor:
    key = weights, fft_order, rank, dtype, device
    if (found := _tensors.get(key)) is not None:
        return found
    # The copy is complete when it returns, so any stream may read it.
    tensor = _outer_product(weights, fft_order, rank, dtype, torch.device("cpu")).to(device)
    return _tensors.put(key, tensor, tensor.nbytes)


def _outer_product(
    weights: tuple[Weight, ...],
    fft_order: bool,
    rank: int,
    dtype: torch.dtype,
    device: torch.device,
) -> torch.Tensor:
    lines = []
    for (axis, start, stored, length), ends, at_ends, elsewhere in weights:
        line = torch.full((stored,), elsewhere, dtype=dtype, device=device)
        wrapped = max(start + stored - length, 0) if fft_order else 0
        for end in ends:
            if (position := (end - start) % length) < stored:
                line[(position + wrapped) % stored].fill_(at_ends)
        lines.append(line.view(stored, *(1,) * (rank - axis - 1)))
    return functools.reduce(torch.mul, lines)
