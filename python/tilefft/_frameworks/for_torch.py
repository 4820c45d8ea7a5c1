"""PyTorch's tensors, allocator and streams, and what autograd and the compiler must know."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefft import _core
from tilefft._core import View
from tilefft._engine.arguments import is_symbolic
from tilefft._engine.library import is_subclass, library_of
from tilefft._engine.types import LOADED, type_name, working_type
from tilefft._operators.framework import Framework, check_version
from tilefft._operators.task import Task

#: The first whose compiler and exporter take the operator.
OLDEST = (2, 6)


class PyTorch(Framework):
    name = "PyTorch"

    @staticmethod
    def owns(array_type: type) -> bool:
        return is_subclass(array_type, "torch", "Tensor")

    def __init__(self) -> None:
        torch = self.xp = importlib.import_module("torch")
        check_version(self.name, torch.__version__, OLDEST)
        self.array_type = torch.Tensor
        self._plain_types = (torch.Tensor, torch.nn.Parameter)
        # Unlike Tensor.__dlpack__, this takes any device and waits for no stream.
        self._export = torch.utils.dlpack.to_dlpack
        self._is_wrapped = torch._C._functorch.is_functorch_wrapped_tensor
        self._is_in_func = torch._C._are_functorch_transforms_active
        self._forward_ad = torch.autograd.forward_ad
        self._is_jit_tracing = torch._C._is_tracing
        self._is_in_mode = torch.utils._python_dispatch.is_in_torch_dispatch_mode
        self._is_grad_enabled = torch.is_grad_enabled
        self._operator = importlib.import_module("tilefft._frameworks.torch_operator").Operator(
            self
        )

    def apply(self, task: Task, arrays: Sequence[Any]) -> Any:
        operator, requires_grad, is_plain = self._operator, False, True
        for array in arrays:
            if self._is_wrapped(array):
                return operator.under_func(task, arrays)
            requires_grad = requires_grad or array.requires_grad
            is_plain = is_plain and type(array) in self._plain_types and not array.is_meta
        if self._is_in_func():
            return operator.under_func(task, arrays)
        if not is_plain or self._is_in_mode() or self._is_jit_tracing():
            return operator.dispatch(task, arrays)
        if (requires_grad and self._is_grad_enabled()) or self._forward_ad._current_level >= 0:
            return operator.under_autograd(task, arrays)
        return operator.run(task, arrays)

    def task_repeater(self, task: Task, arrays: Sequence[Any]) -> Callable[[Sequence[Any]], Any]:
        repeat: Callable[[Sequence[Any]], Any] = self._operator.repeater(task, arrays)
        return repeat

    def is_tracked(self, array: Any) -> bool:
        if (array.requires_grad and self._is_grad_enabled()) or self._is_wrapped(array):
            return True
        if type(array) not in self._plain_types and self._has_dispatch(array):
            return True
        # Forward mode attaches a tangent without requiring grad.
        forward = self._forward_ad
        return forward._current_level >= 0 and forward.unpack_dual(array).tangent is not None

    def _has_dispatch(self, array: Any) -> bool:
        return bool(self.xp._C._dispatch_keys(array).has(self.xp._C.DispatchKey.Python))

    def needs_operator(self, array: Any) -> bool:
        """A write through an address is invisible to tracers, modes and subclasses."""
        return not self.is_concrete(array) or self.is_tracked(array)

    def is_concrete(self, array: Any) -> bool:
        if type(array) not in self._plain_types or array.is_meta or self._is_wrapped(array):
            return False
        return not (self._is_in_func() or self._is_in_mode() or self._is_jit_tracing())

    def version(self, array: Any) -> int:
        return 0 if array.is_inference() else int(array._version)

    def upload(self, values: NDArray[Any], device: int) -> Any:
        with self.xp.inference_mode(False):
            array = self.xp.from_numpy(np.ascontiguousarray(values))
            if device < 0:
                return array
            # Not from PyTorch's allocator, which may be filling a pool that belongs to a graph.
            memory = _core.allocate(values.shape, values.dtype.name, device)[0]
            return self.xp.from_dlpack(memory).copy_(array)

    def has_fixed_shape(self, array: Any) -> bool:
        is_traced = type(array) is not self.array_type and self.xp._subclasses.fake_tensor.is_fake(
            array
        )
        return is_traced and not any(map(is_symbolic, array.shape))

    def example(self, array: Any) -> View:
        if array.layout != self.xp.strided or array.device.type not in ("cpu", "cuda", "meta"):
            raise _no_memory(array)
        shape = [self.example_number(n) for n in self.shape_of(array)]
        return View(type_name(array), shape, (), array.device.index or 0 if array.is_cuda else -1)

    def shape_of(self, array: Any) -> tuple[int, ...]:
        if not self._is_jit_tracing():
            return tuple(array.shape)
        # That tracer would turn the lengths into tensors.
        state = self.xp._C._get_tracing_state()
        self.xp._C._set_tracing_state(None)
        try:
            return tuple(array.shape)
        finally:
            self.xp._C._set_tracing_state(state)

    def example_number(self, number: Any) -> int:
        if not is_symbolic(number):
            return int(number)
        # A length that depends on data has no value yet. The operator checks it when it runs.
        return 64 if number.node.hint is None else int(number.node.hint)

    def adopt(self, value: Any, name: str, like: Any) -> Any:
        if like is None:
            raise TypeError(
                f"{name}: it is a {type(value).__name__}, and PyTorch follows a step or the "
                "filter. Make x a tensor, or detach that array."
            )
        if is_symbolic(value):
            return self.xp.scalar_tensor(value, dtype=self.xp.float64, device=like.device)
        own = library_of(value)
        if own is not self:
            value, view = own.take(value)
            if view.device >= 0:
                raise ValueError(f"{name}: its array is not PyTorch's, and x is. Pass a tensor.")
            return self.convert(value, working_type(view.dtype), like)
        if value.is_cuda and value.device != like.device:
            raise ValueError(
                f"{name}: its array is on {value.device}. Move it to {like.device}, like x."
            )
        return value.to(like.device)

    def write(self, out: Any, result: Any, adds: bool) -> Any:
        if result.requires_grad or (out.requires_grad and self._is_grad_enabled()):
            raise ValueError(
                "out: autograd cannot follow a write into it, and an argument requires grad. "
                "Use the tensor that is returned, or call under torch.no_grad()."
            )
        return out.add_(result) if adds else out.copy_(result)

    def arange(self, count: int, like: Any) -> Any:
        return self.xp.arange(count, dtype=self.xp.float64, device=like.device)

    def moveaxis(self, array: Any, source: int, destination: int) -> Any:
        # Under vmap, only this name works.
        return array.movedim(source, destination)

    def sort(self, x: Any, axis: int) -> Any:
        return x.sort(axis).values

    def pad(self, x: Any, axis: int, before: int, after: int) -> Any:
        return self.xp.constant_pad_nd(x, (0, 0) * (-axis - 1) + (before, after))

    def view(self, array: Any) -> View | None:
        # DLPack drops the marks of a lazy conjugate or negation.
        if array.is_conj() or array.is_neg():
            return None
        try:
            if not self._is_wrapped(array) and not self._has_dispatch(array):
                return _core.import_view(self._export(array))
        except (BufferError, RuntimeError) as error:
            if type_name(array) not in LOADED and array.layout == self.xp.strided:
                return None
            raise _no_memory(array) from error
        raise TypeError(
            f"x: this {type(array).__name__} is being traced, and has no memory to read. Make "
            "plans and fill accumulators outside the traced function."
        )

    def layout(self, array: Any) -> View:
        return View(type_name(array), array.shape, array.stride(), array.get_device())

    def layout_key(self, array: Any) -> Hashable:
        return array.dtype, array.shape, array.stride(), array.get_device()

    def plain(self, array: Any) -> Any:
        if array.is_conj() or array.is_neg():
            return array.resolve_conj().resolve_neg()
        # A gradient that is known to be zero has no memory.
        return (
            self.xp.zeros(array.shape, dtype=array.dtype, device=array.device)
            if array._is_zerotensor()
            else array
        )

    def stored_type(self, dtype: str) -> str:
        return dtype

    def type_named(self, dtype: str) -> Any:
        return getattr(self.xp, "complex32" if dtype == "complex_float16" else dtype)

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
        return int(array.data_ptr())

    def lends_to_callbacks(self, array: Any) -> bool:
        return bool(array.is_cuda)

    def convert(self, value: Any, dtype: str, like: Any) -> Any:
        if not isinstance(value, self.xp.Tensor):
            # PyTorch takes no negative strides.
            value = self.xp.from_numpy(np.array(value, dtype, order="C"))
        return value.to(like.device, self.type_named(dtype), copy=True)

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return np.asarray((array if array.is_complex() else array.double()).numpy(force=True))

    def empty(self, shape: tuple[int, ...], dtype: str, device: int) -> tuple[Any, int]:
        where = "cpu" if device < 0 else self.xp.device("cuda", device)
        array = self.xp.empty(shape, dtype=self.type_named(dtype), device=where)
        return array, array.data_ptr()

    def scratch(self, size: int, device: int) -> tuple[Any, int]:
        return (None, 0) if device < 0 else self.empty((size,), "uint8", device)

    def threads(self, array: Any) -> int:
        return 1 if array.is_cuda else int(self.xp.get_num_threads())

    def stream(self, device: int) -> int:
        # torch.cuda.current_stream gives the same, in more time than a launch takes.
        return 0 if device < 0 else int(self.xp._C._cuda_getCurrentRawStream(device))

    def wait_for_stream(self, device: int) -> None:
        if device >= 0:
            self.xp.cuda.current_stream(device).synchronize()

    def is_captured(self, array: Any) -> bool:
        if not self.is_concrete(array):
            return True
        return bool(array.is_cuda and self.xp._C._cuda_isCurrentStreamCapturing())

    def signature(self, x: Any) -> Hashable:
        if self._forward_ad._current_level >= 0 or self._is_in_func():
            return None
        if self._is_jit_tracing() or self._is_in_mode():
            return None
        if x.is_conj() or x.is_neg() or type(x) not in self._plain_types or self._is_wrapped(x):
            return None
        try:
            is_tracked = x.requires_grad and self._is_grad_enabled()
            return x.dtype, x.shape, x.stride(), x.device, x.layout, is_tracked
        except RuntimeError:  # It is not dense.
            return None

    def repeater(self, runner: Any, x: Any, result: Any) -> Callable[[Any, list[Any]], Any]:
        run, device = runner.plan.run, result.get_device()
        scratch_bytes = runner.scratch_bytes if device >= 0 else 0
        shape, strides = tuple(result.shape), result.stride()
        dtype, where, byte = result.dtype, result.device, self.xp.uint8
        is_alike = (dtype, shape, strides) == (x.dtype, x.shape, x.stride())
        empty_like, empty_strided = self.xp.empty_like, self.xp.empty_strided
        stream = self.stream if device < 0 else self.xp._C._cuda_getCurrentRawStream

        def repeat(x: Any, arrays: list[Any]) -> Any:
            out = (
                empty_like(x)
                if is_alike
                else empty_strided(shape, strides, dtype=dtype, device=where)
            )
            # A stream's pool gives a freed block only to later work on that stream.
            scratch: Any = scratch_bytes and empty_strided(
                (scratch_bytes,), (1,), dtype=byte, device=where
            )
            run(
                x.data_ptr(),
                out.data_ptr(),
                stream(device),
                scratch_bytes and scratch.data_ptr(),
                arrays and [a.data_ptr() for a in arrays],
            )
            return out

        return repeat

    def without_lazy_conjugate(self, x: Any) -> Any | None:
        return x.conj() if x.is_conj() else None

    def _loadable_type(self, array: Any) -> str:
        if array.is_complex():
            return "complex128" if array.element_size() == 16 else "complex64"
        return "float32" if array.is_floating_point() and array.element_size() <= 4 else "float64"


def _no_memory(array: Any) -> TypeError:
    return TypeError(
        f"x: a {array.layout} tensor on {array.device} has no memory to read. "
        "Pass a dense tensor on the CPU or an NVIDIA GPU."
    )
