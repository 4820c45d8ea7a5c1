"""Evaluates tasks on PyTorch's tensors."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import torch

from tilefft import _core
from tilefft._engine.cache import Cache
from tilefft._operators.eager import EagerMachine
from tilefft._operators.shapes import Like
from tilefft._operators.tables import Recipe, make_table

_tables: Cache[torch.Tensor] = Cache(64)

#: A CUDA graph reads the tables that it captured, and may outlive the cache.
_captured: set[torch.Tensor] = set()


def _table(recipes: tuple[Recipe, ...], dtype: str, device: int) -> torch.Tensor:
    key = recipes, dtype, device
    if (table := _tables.get(key)) is not None:
        return table
    table = torch.from_numpy(make_table(recipes, dtype))
    if device >= 0:
        # Not from PyTorch's allocator, which may be filling a pool that belongs to a graph. The
        # copy is complete when it returns, so any stream may read it.
        table = torch.from_dlpack(_core.allocate(table.shape, dtype, device)[0]).copy_(table)
    return _tables.put(key, table, table.nbytes)


def _in_use(table: torch.Tensor) -> torch.Tensor:
    if table.is_cuda and torch._C._cuda_isCurrentStreamCapturing():
        _captured.add(table)
    return table


class TorchMachine(EagerMachine):
    library: Any

    def table(self, recipes: tuple[Recipe, ...], dtype: str) -> Any:
        return self.constant(functools.partial(_in_use, _table(recipes, dtype, self.device)))

    def zeros(self, wanted: Like) -> Any:
        return torch.zeros(wanted.shape, **self._where(wanted.dtype))

    def arange(self, count: int, dtype: str) -> Any:
        return torch.arange(count, **self._where(dtype))

    def pad(self, x: Any, axis: int, before: int, after: int) -> Any:
        return self.library.pad(x, axis, before, after)

    def frames(self, x: Any, axis: int, segment: int, hop: int) -> Any:
        return x.squeeze(axis - 1).unfold(axis, segment, hop).movedim(-1, axis)

    def overlap_add(self, x: Any, axis: int, length: int, hop: int) -> Any:
        shape = [*x.shape[: axis - 1], length, *x.shape[x.ndim + axis + 1 :]]
        added = torch.ops.aten.unfold_backward(
            x.movedim(axis, -1), shape, len(shape) + axis, x.shape[axis], hop
        )
        return added.unsqueeze(axis - 1)

    def packed(self, result: Any, arrays: Sequence[Any]) -> Any:
        result = self.library.plain(result)
        memory = result.untyped_storage().data_ptr()
        is_shared = any(memory == array.untyped_storage().data_ptr() for array in arrays)
        if is_shared or not result.is_contiguous() or result.storage_offset():
            return result.clone(memory_format=torch.contiguous_format)
        # Autograd lets nobody change a view that an operator returned.
        return result.new_empty(0).set_(result.untyped_storage(), 0, result.shape)

    def _where(self, dtype: str) -> dict[str, Any]:
        device = "cpu" if self.device < 0 else torch.device("cuda", self.device)
        return {"dtype": self.library.type_named(dtype), "device": device}
