"""Arrays of NumPy, CuPy, PyTorch and JAX: how to view one, make one, and order work on it.

A framework is imported only once one of its arrays turns up.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from tilefft import _core
from tilefft._core import View


class Library:
    """NumPy, and whatever `numpy.asarray` takes. The others override what differs."""

    name = "NumPy"
    xp: Any = np
    array_type: Any = np.ndarray

    def view(self, array: Any) -> View | None:
        """None if the array cannot be read where it lies."""
        return _core.import_view(array)

    def take(self, x: Any) -> tuple[Any, View]:
        """`x` itself and a view of it, or else a copy in a type that the engine loads."""
        array = x if isinstance(x, self.array_type) else self.as_array(x)
        view = self.view(array)
        if view is None:
            array = self.convert(array, self._loadable_type(array), array)
            view = self.view(array)
            if view is None:
                raise TypeError(f"x: {self.name} cannot export this array by DLPack. Pass a copy.")
        return array, view

    def take_output(self, out: Any) -> View:
        view = self.view(out) if out.flags.writeable else None
        if view is None:
            raise (ValueError if out.dtype.char in "fdFD" else TypeError)(
                f"out: this {out.dtype} array is read-only, misaligned or of a type that no result "
                "has. Pass a writable array of the result's type."
            )
        return view

    def address(self, array: Any) -> int:
        """Of an array on a GPU, of any type."""
        raise TypeError(f"user: it is a {type(array).__name__}. Pass a CuPy or PyTorch GPU array.")

    def as_array(self, x: Any) -> Any:
        if isinstance(x, self.array_type):
            return x
        if hasattr(x, "__dlpack__") and not hasattr(x, "__array__"):
            return np.from_dlpack(x)
        return np.asarray(x)

    def convert(self, value: Any, dtype: str, like: Any) -> Any:
        """A new array of `value`, in this library and on the device of `like`."""
        return np.array(value, dtype)

    def empty(self, shape: tuple[int, ...], dtype: str, device: int) -> tuple[Any, int]:
        """A packed array from the library's own allocator, and its address."""
        array = np.empty(shape, dtype)
        return array, _core.import_view(array).address  # type: ignore[union-attr]

    def scratch(self, size: int, device: int) -> tuple[Any, int]:
        """The same for bytes. An address of 0 leaves them to the engine."""
        return None, 0

    def stream(self, device: int) -> int:
        return 0

    def finish(self, result: Any, device: int, like: Any = None) -> Any:
        """What to return, once the work that fills an array from `empty` is queued."""
        return result

    def signature(self, x: Any) -> Hashable:
        """A key for the layout of a plain array, if `repeater` can run it. Otherwise None."""
        return None

    def repeater(self, plan: _core.Plan, x: Any, result: Any) -> Callable[[Any], Any]:
        """The shortest way to repeat the run that made `result` of `x`, with no scratch."""
        raise NotImplementedError

    def is_traced(self) -> bool:
        """Whether torch.compile is reading this call, which it cannot follow into the engine."""
        return False

    def is_tracked(self, array: Any) -> bool:
        """Whether autograd must see what is done with it."""
        return False

    def without_lazy_conjugate(self, x: Any) -> Any | None:
        """If `x` is only marked as conjugated, the array that it is the conjugate of."""
        return None

    def _loadable_type(self, array: Any) -> str:
        dtype = array.dtype
        if dtype.char in "gG" and dtype.itemsize > (8 if dtype.kind == "f" else 16):
            raise NotImplementedError(
                f"x: tilefft has no {dtype.name}. Convert it to double precision."
            )
        if dtype.kind == "c":
            return "complex64" if dtype.itemsize == 8 else "complex128"
        return "float32" if dtype.kind == "f" and dtype.itemsize <= 4 else "float64"


class _CuPy(Library):
    name = "CuPy"

    def __init__(self) -> None:
        self.xp = sys.modules["cupy"]
        self.array_type = self.xp.ndarray

    def view(self, array: Any) -> View | None:
        view = _core.import_view(array.__dlpack__(stream=-1))
        if view is None or array.flags.c_contiguous:
            return view
        if any(stride % array.itemsize for stride in array.strides):
            return None
        # CuPy has exported negative strides as unsigned.
        strides = [stride // array.itemsize for stride in array.strides]
        return View(view.dtype, view.shape, strides, view.device, view.address)

    def take_output(self, out: Any) -> View:
        view = self.view(out)
        if view is None:
            raise TypeError(f"out: no result is {out.dtype}. Pass an array of the result's type.")
        return view

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def convert(self, value: Any, dtype: str, like: Any) -> Any:
        with like.device:
            return self.xp.array(value, dtype)

    def empty(self, shape: tuple[int, ...], dtype: str, device: int) -> tuple[Any, int]:
        if self.xp.cuda.runtime.getDevice() != device:
            with self.xp.cuda.Device(device):
                return self.empty(shape, dtype, device)
        array = self.xp.empty(shape, dtype)
        return array, array.data.ptr

    def scratch(self, size: int, device: int) -> tuple[Any, int]:
        return self.empty((size,), "uint8", device)

    def stream(self, device: int) -> int:
        return int(self.xp.cuda.get_current_stream(device).ptr)


class _PyTorch(Library):
    name = "PyTorch"

    def __init__(self) -> None:
        torch = self.xp = sys.modules["torch"]
        self.array_type = torch.Tensor
        # Unlike Tensor.__dlpack__, this takes any device and waits for no stream.
        self._export = torch.utils.dlpack.to_dlpack
        self._is_wrapped = torch._C._functorch.is_functorch_wrapped_tensor
        self._forward_ad = torch.autograd.forward_ad
        self._is_compiling = torch.compiler.is_dynamo_compiling

    def view(self, array: Any) -> View | None:
        # DLPack drops the marks of a lazy conjugate or negation.
        if array.is_conj() or array.is_neg():
            return None
        try:
            return _core.import_view(self._export(array))
        except (BufferError, RuntimeError) as error:
            raise TypeError(
                f"x: a {array.layout} tensor on {array.device} has no memory to read. "
                "Pass a dense tensor on the CPU or an NVIDIA GPU."
            ) from error

    def take_output(self, out: Any) -> View:
        if self.is_tracked(out):
            raise ValueError("out: it requires grad, which writing to it would lose. Leave it out.")
        view = self.view(out)
        if view is None:
            raise TypeError(
                f"out: this {out.dtype} tensor is a lazy conjugate or negation, or has a type that "
                "no result has. Pass a plain tensor of the result's type."
            )
        self.xp.autograd.graph.increment_version(out)
        return view

    def address(self, array: Any) -> int:
        return int(array.data_ptr()) if array.is_cuda else super().address(array)

    def convert(self, value: Any, dtype: str, like: Any) -> Any:
        if not isinstance(value, self.xp.Tensor):
            # PyTorch takes no negative strides.
            value = self.xp.from_numpy(np.array(value, dtype, order="C"))
        return value.to(like.device, getattr(self.xp, dtype), copy=True)

    def empty(self, shape: tuple[int, ...], dtype: str, device: int) -> tuple[Any, int]:
        where = "cpu" if device < 0 else self.xp.device("cuda", device)
        array = self.xp.empty(shape, dtype=getattr(self.xp, dtype), device=where)
        return array, array.data_ptr()

    def scratch(self, size: int, device: int) -> tuple[Any, int]:
        return (None, 0) if device < 0 else self.empty((size,), "uint8", device)

    def stream(self, device: int) -> int:
        # torch.cuda.current_stream gives the same, in more time than a launch takes.
        return 0 if device < 0 else int(self.xp._C._cuda_getCurrentRawStream(device))

    def signature(self, x: Any) -> Hashable:
        if self._is_compiling() or x.requires_grad or self._forward_ad._current_level >= 0:
            return None
        if x.is_conj() or x.is_neg() or type(x) is not self.array_type or self._is_wrapped(x):
            return None
        try:
            return x.dtype, x.shape, x.stride(), x.device, x.layout
        except RuntimeError:  # It is not dense.
            return None

    def repeater(self, plan: _core.Plan, x: Any, result: Any) -> Callable[[Any], Any]:
        run, device = plan.run, result.get_device()
        shape, strides = tuple(result.shape), result.stride()
        dtype, where = result.dtype, result.device
        is_alike = (dtype, shape, strides) == (x.dtype, x.shape, x.stride())
        empty_like, empty_strided = self.xp.empty_like, self.xp.empty_strided
        stream = self.stream if device < 0 else self.xp._C._cuda_getCurrentRawStream

        def repeat(x: Any) -> Any:
            out = (
                empty_like(x)
                if is_alike
                else empty_strided(shape, strides, dtype=dtype, device=where)
            )
            run(x.data_ptr(), out.data_ptr(), stream(device), 0)
            return out

        return repeat

    def is_traced(self) -> bool:
        traced: bool = self._is_compiling()
        return traced

    def is_tracked(self, array: Any) -> bool:
        if (array.requires_grad and self.xp.is_grad_enabled()) or self._is_wrapped(array):
            return True
        # Forward mode attaches a tangent without requiring grad.
        forward = self._forward_ad
        return forward._current_level >= 0 and forward.unpack_dual(array).tangent is not None

    def without_lazy_conjugate(self, x: Any) -> Any | None:
        return x.conj() if x.is_conj() else None

    def _loadable_type(self, array: Any) -> str:
        if array.is_complex():
            return "complex128" if array.element_size() == 16 else "complex64"
        return "float32" if array.is_floating_point() and array.element_size() <= 4 else "float64"


class _Jax(Library):
    """It has no public stream or allocator, so work runs on the default stream and is awaited."""

    name = "JAX"

    def __init__(self) -> None:
        self._jax = sys.modules["jax"]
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

    def empty(self, shape: tuple[int, ...], dtype: str, device: int) -> tuple[Any, int]:
        return _core.allocate(shape, dtype, device)

    def finish(self, result: Any, device: int, like: Any = None) -> Any:
        _core.synchronize(device)
        array = self.xp.from_dlpack(result)
        # DLPack knows one CPU, and JAX may count several.
        return (
            array if like is None or like.device == array.device else array.to_device(like.device)
        )

    def _loadable_type(self, array: Any) -> str:
        return super()._loadable_type(array) if self._jax.config.jax_enable_x64 else "float32"


NUMPY = Library()


@functools.cache
def _framework(kind: type[Library]) -> Library:
    return kind()


def library_of(array: Any) -> Library:
    array_type: Any = type(array)
    return _library_of_type(array_type)


@functools.lru_cache(maxsize=64)
def _library_of_type(array_type: type) -> Library:
    for module, name, kind in (("torch", "Tensor", _PyTorch), ("cupy", "ndarray", _CuPy)):
        if module in sys.modules and issubclass(array_type, getattr(sys.modules[module], name)):
            return _framework(kind)
    if array_type.__module__.partition(".")[0] in ("jax", "jaxlib"):
        return _framework(_Jax)
    return NUMPY
