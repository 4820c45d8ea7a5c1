"""Evaluates tasks on PyTorch's tensors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch

from tilefft._engine.constants import constant
from tilefft._operators.eager import EagerMachine
from tilefft._operators.tables import Recipe, make_table


class TorchMachine(EagerMachine):
    library: Any

    def table(self, recipes: tuple[Recipe, ...], dtype: str) -> Any:
        return self.constant(
            constant(
                self.library, self.device, (recipes, dtype), lambda: make_table(recipes, dtype)
            )
        )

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

    def matmul(self, a: Any, b: Any) -> Any:
        with torch.autocast(a.device.type, enabled=False):
            return a @ b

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
