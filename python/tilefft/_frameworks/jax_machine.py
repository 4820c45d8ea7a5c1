"""Evaluates a task while JAX lowers it: each run of the engine becomes a call from XLA's program.

The result and the scratch are both results of that call, so XLA plans all the memory.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from tilefft import _core
from tilefft._core import View
from tilefft._engine.execute import Key
from tilefft._engine.job import make_job
from tilefft._engine.stored import plain_layout
from tilefft._engine.types import type_name
from tilefft._operators.machine import DirectSum, Machine
from tilefft._operators.shapes import Like
from tilefft._operators.tables import Recipe, make_table, table_size
from tilefft._operators.unfused import part

_TARGET = "tilefft"

#: A larger table is computed by the program, and not written into it.
_MOST_LITERAL = 1 << 16

jax.ffi.register_ffi_target(_TARGET, _core.xla_handler(False), platform="cpu")
jax.ffi.register_ffi_target(_TARGET, _core.xla_handler(True), platform="CUDA")


def _digest(description: Any) -> str:
    """The same in every process, so that JAX's cache of programs on disk works."""

    def plain(value: Any) -> Any:
        if isinstance(value, View):
            return plain_layout(value)
        return [plain(item) for item in value] if isinstance(value, tuple) else value

    return hashlib.sha256(repr(plain(description)).encode()).hexdigest()[:32]


def _call(name: str, arrays: Sequence[Any], output: View, scratch_bytes: int) -> Any:
    results = (
        jax.ShapeDtypeStruct(output.shape, jnp.dtype(output.dtype)),
        jax.ShapeDtypeStruct((scratch_bytes,), jnp.uint8),
    )
    return jax.ffi.ffi_call(_TARGET, results)(*arrays, job=name)[0]


def pad(x: Any, axis: int, before: int, after: int) -> Any:
    return jnp.pad(x, [(before, after) if a == axis else (0, 0) for a in range(-x.ndim, 0)])


class JaxMachine(Machine):
    xp = jnp

    def __init__(self, device: int) -> None:
        self.device = device

    def readable(self, array: Any) -> tuple[Any, View]:
        strides = [math.prod(array.shape[axis + 1 :]) for axis in range(array.ndim)]
        return array, View(type_name(array), array.shape, strides, self.device)

    def run_job(self, key: Key, arrays: Sequence[Any]) -> Any:
        if self.device >= 0:
            key = (key[0]._replace(workers=1), *key[1:])
        job, name = make_job(*key), _digest(key)
        scratch_bytes = _core.add_xla_job(
            name, job.source, job.sink, job.options, job.second, job.frames
        )
        # On the CPU the engine's own is quicker, since it stays mapped between runs.
        return _call(name, arrays, job.sink, scratch_bytes if self.device >= 0 else 0)

    def run_sum(self, job: DirectSum, signal: Any, kernel: Any) -> Any:
        name = _digest(job)
        _core.add_xla_sum(name, job.signal, job.kernel, job.output, job.options())
        return _call(name, [signal, kernel], job.output, 0)

    def cast(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype)

    def table(self, recipes: tuple[Recipe, ...], dtype: str) -> Any:
        xp = np if table_size(recipes) <= _MOST_LITERAL else jnp
        return jnp.asarray(make_table(recipes, dtype, xp))

    def zeros(self, wanted: Like) -> Any:
        return jnp.zeros(wanted.shape, wanted.dtype)

    def arange(self, count: int, dtype: str) -> Any:
        return jnp.arange(count, dtype=dtype)

    def pad(self, x: Any, axis: int, before: int, after: int) -> Any:
        return pad(x, axis, before, after)

    def matmul(self, a: Any, b: Any) -> Any:
        return jnp.matmul(a, b, precision="highest")

    def frames(self, x: Any, axis: int, segment: int, hop: int) -> Any:
        starts = hop * jnp.arange((x.shape[axis] - segment) // hop + 1)
        return jnp.take(
            x.squeeze(axis - 1), starts[:, None] + jnp.arange(segment), axis, mode="clip"
        )

    def overlap_add(self, x: Any, axis: int, length: int, hop: int) -> Any:
        """Without a scatter, whose order of addition would vary."""
        x = jnp.moveaxis(x, (axis - 1, axis), (-2, -1))
        *batch, count, segment = x.shape
        layers = -(-segment // hop)
        pieces = pad(x, -1, 0, layers * hop - segment).reshape(*batch, count, layers, hop)
        rows = pad(pieces.swapaxes(-2, -3), -2, 0, layers).reshape(*batch, -1)
        # Read as rows that are one hop shorter, each layer starts one hop later.
        width = (count + layers - 1) * hop
        added = rows[..., : layers * width].reshape(*batch, layers, width).sum(-2)
        whole = part(pad(added, -1, 0, max(length - width, 0)), -1, 0, length)
        return jnp.moveaxis(whole[..., None, :], (-2, -1), (axis - 1, axis))
