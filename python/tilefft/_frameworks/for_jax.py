"""JAX's arrays."""

from __future__ import annotations

import importlib
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from tilefft import _core
from tilefft._core import View
from tilefft._engine.library import Library

_DLPACK_CPU, _DLPACK_CUDA = 1, 2


@dataclass
class _Result:
    """Memory of ours, which `from_dlpack` takes over."""

    capsule: object
    device: int

    def __dlpack__(self, **options: object) -> object:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_DLPACK_CPU, 0) if self.device < 0 else (_DLPACK_CUDA, self.device)


class Jax(Library):
    """It has no public stream or allocator, so work runs on the default stream and is awaited."""

    name = "JAX"
    is_immutable = True

    @staticmethod
    def owns(array_type: type) -> bool:
        return array_type.__module__.partition(".")[0] in ("jax", "jaxlib")

    def __init__(self) -> None:
        self._jax = importlib.import_module("jax")
        self.xp = self._jax.numpy
        self.array_type = (self._jax.Array, self._jax.core.Tracer)

    def view(self, array: Any) -> View | None:
        if isinstance(array, self._jax.core.Tracer):
            raise TypeError(
                "x: a JAX tracer has no memory to read. Call tilefft outside jit, grad and vmap, "
                "or through jax.pure_callback."
            )
        if len(array.devices()) > 1:
            raise ValueError(
                f"x: it is spread over {len(array.devices())} devices. Put it on one with "
                "jax.device_put."
            )
        if array.dtype.kind == "i" and not self._jax.config.jax_enable_x64:
            return None  # The result would be double, which JAX then narrows.
        return _core.import_view(array.block_until_ready().__dlpack__())

    def take_output(self, out: Any) -> View:
        raise TypeError("out: JAX arrays are immutable. Use the array that is returned.")

    def convert(self, value: Any, dtype: str, like: Any) -> Any:
        return self.xp.array(value, dtype, device=like.device)

    def from_numpy(self, values: NDArray[Any], like: Any) -> Any:
        # Without its x64 mode, JAX narrows the type.
        return self.convert(values, self.xp.result_type(values).name, like)

    def empty(self, shape: tuple[int, ...], dtype: str, device: int) -> tuple[Any, int]:
        return _core.allocate(shape, dtype, device)

    def finish(self, result: Any, device: int, like: Any = None) -> Any:
        _core.synchronize(device)
        array = self.xp.from_dlpack(_Result(result, device))
        return array if like is None else self.beside(array, like)

    def with_doubles(self) -> Any:
        # It was experimental before JAX 0.8.
        home = self._jax if hasattr(self._jax, "enable_x64") else self._jax.experimental
        return home.enable_x64(True)

    def beside(self, array: Any, like: Any) -> Any:
        # DLPack knows one CPU, and JAX may count several.
        return array if like.device == array.device else array.to_device(like.device)

    def _loadable_type(self, array: Any) -> str:
        return super()._loadable_type(array) if self._jax.config.jax_enable_x64 else "float32"
