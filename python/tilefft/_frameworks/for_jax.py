"""JAX's arrays. All work on them is a primitive of JAX's, so XLA orders it and owns its memory."""

from __future__ import annotations

import importlib
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefft import _core
from tilefft._core import View
from tilefft._engine.library import library_of
from tilefft._engine.types import type_name
from tilefft._engine.workers import usable_cpus
from tilefft._operators.framework import Framework, check_version
from tilefft._operators.task import Task

#: The last for Python 3.10.
OLDEST = (0, 6, 2)


class Jax(Framework):
    name = "JAX"
    is_immutable = True

    @staticmethod
    def owns(array_type: type) -> bool:
        return any(
            kind.__module__.partition(".")[0] in ("jax", "jaxlib") for kind in array_type.__mro__
        )

    def __init__(self) -> None:
        jax = self._jax = importlib.import_module("jax")
        check_version(self.name, jax.__version__, OLDEST)
        self.xp = jax.numpy
        self.array_type = (jax.Array, jax.core.Tracer)
        self._primitive = importlib.import_module("tilefft._frameworks.jax_primitive")

    def apply(self, task: Task, arrays: Sequence[Any]) -> Any:
        return self._primitive.apply(task, arrays)

    def is_tracked(self, array: Any) -> bool:
        return isinstance(array, self._jax.core.Tracer)

    def needs_operator(self, array: Any) -> bool:
        return True

    def is_concrete(self, array: Any) -> bool:
        # Under jit, even what is made from a concrete array is a tracer.
        return not self.is_tracked(array) and not self.is_tracked(self._jax.lax.neg(0))

    def is_captured(self, array: Any) -> bool:
        return not self.is_concrete(array)

    def upload(self, values: NDArray[Any], device: int) -> Any:
        return self.xp.asarray(values)

    def has_fixed_shape(self, array: Any) -> bool:
        return self.is_tracked(array) and array.to_concrete_value() is None

    def signature(self, x: Any) -> Hashable:
        if self.is_tracked(x) or not isinstance(x, self._jax.Array):
            return None
        return x.dtype, x.shape, x.sharding, self._jax.config.jax_enable_x64

    def threads(self, array: Any) -> int:
        return usable_cpus()

    def example(self, array: Any) -> View:
        is_placed = isinstance(array, self._jax.Array) and not self.is_tracked(array)
        platform = (
            next(iter(array.devices())).platform if is_placed else self._jax.default_backend()
        )
        return View(type_name(array), array.shape, (), -1 if platform == "cpu" else 0)

    def adopt(self, value: Any, name: str, like: Any) -> Any:
        own = library_of(value)
        return self.xp.asarray(value if own is self else own.to_numpy(own.as_array(value)))

    def arange(self, count: int, like: Any) -> Any:
        values = self.xp.arange(count, dtype=self.stored_type("float64"))
        return self._beside(values, like)

    def sort(self, x: Any, axis: int) -> Any:
        return self.xp.sort(x, axis)

    def pad(self, x: Any, axis: int, before: int, after: int) -> Any:
        return self._primitive.pad(x, axis, before, after)

    def view(self, array: Any) -> View | None:
        if self.is_tracked(array):
            raise TypeError(
                "x: a JAX tracer has no memory to read. Make plans and fill accumulators outside "
                "jit, grad and vmap."
            )
        if len(array.devices()) > 1:
            raise ValueError(
                f"x: it is spread over {len(array.devices())} devices. Put it on one with "
                "jax.device_put."
            )
        if self.loaded_type(array) != type_name(array):
            return None
        return _core.import_view(array.block_until_ready().__dlpack__())

    def take_output(self, out: Any) -> View:
        raise TypeError("out: JAX arrays are immutable. Use the array that is returned.")

    def loaded_type(self, array: Any) -> str:
        # Without x64, integers cannot give doubles.
        is_exact = not self.xp.issubdtype(array.dtype, self.xp.inexact)
        if is_exact and not self._jax.config.jax_enable_x64:
            return "float32"
        return super().loaded_type(array)

    def stored_type(self, dtype: str) -> str:
        if dtype == "complex_float16":
            return super().stored_type(dtype)
        return str(self._jax.dtypes.canonicalize_dtype(dtype))

    def as_array(self, x: Any) -> Any:
        return self.xp.asarray(x)

    def convert(self, value: Any, dtype: str, like: Any) -> Any:
        array = self.xp.asarray(value, dtype)
        return array if value is like else self._beside(array, like)

    def from_numpy(self, values: NDArray[Any], like: Any) -> Any:
        # Without its x64 mode, JAX narrows the type.
        return self.convert(values, self.xp.result_type(values).name, like)

    def blank(self, shape: tuple[int, ...], device: int) -> Any:
        place = self._jax.local_devices(backend="cpu" if device < 0 else "gpu")[max(device, 0)]
        return self.xp.asarray(np.zeros(shape), device=place)

    def with_doubles(self) -> Any:
        return self._primitive.with_doubles()

    def _beside(self, array: Any, like: Any) -> Any:
        if self.is_tracked(like) or self.is_tracked(array) or len(like.devices()) > 1:
            return array
        return array.to_device(like.device) if like.committed else array

    def _loadable_type(self, array: Any) -> str:
        is_narrow_float = (
            self.xp.issubdtype(array.dtype, self.xp.floating) and array.dtype.itemsize < 4
        )
        is_single = is_narrow_float or not self._jax.config.jax_enable_x64
        return "float32" if is_single else super()._loadable_type(array)
