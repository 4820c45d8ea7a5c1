"""PyTorch's tensors, allocator and streams, and what autograd and the compiler must know."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefft import _core
from tilefft._core import View
from tilefft._engine.library import Library, is_subclass


class PyTorch(Library):
    name = "PyTorch"

    @staticmethod
    def owns(array_type: type) -> bool:
        return is_subclass(array_type, "torch", "Tensor")

    def __init__(self) -> None:
        torch = self.xp = importlib.import_module("torch")
        self.array_type = torch.Tensor
        # Unlike Tensor.__dlpack__, this takes any device and waits for no stream.
        self._export = torch.utils.dlpack.to_dlpack
        self._is_wrapped = torch._C._functorch.is_functorch_wrapped_tensor
        self._forward_ad = torch.autograd.forward_ad
        self._is_compiling = torch.compiler.is_dynamo_compiling
        self._is_jit_tracing = torch._C._is_tracing
        self._is_in_mode = torch.utils._python_dispatch.is_in_torch_dispatch_mode

    def _refuse_tracers(self) -> None:
        """A write through an address is invisible to them, so their graph would lack the FFT."""
        if not self._is_jit_tracing():
            if not self._is_in_mode():
                return
            keys, find = self.xp._C._TorchDispatchModeKey, self.xp._C._get_dispatch_mode
            early = self.xp._ops._get_dispatch_mode_pre_dispatch(keys.PROXY)
            if find(keys.PROXY) is None and find(keys.FAKE) is None and early is None:
                return
        raise NotImplementedError(
            "x: PyTorch is tracing this call, and its graph would lack the transform. Use "
            "torch.fft under torch.jit.trace, torch.export and make_fx, or use torch.compile."
        )

    def view(self, array: Any) -> View | None:
        self._refuse_tracers()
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

    def layout(self, array: Any) -> View:
        return View(self._loadable_type(array), array.shape, array.stride(), array.get_device())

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
        return value.to(like.device, getattr(self.xp, dtype), copy=True)

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return np.asarray((array if array.is_complex() else array.double()).numpy(force=True))

    def empty(self, shape: tuple[int, ...], dtype: str, device: int) -> tuple[Any, int]:
        where = "cpu" if device < 0 else self.xp.device("cuda", device)
        array = self.xp.empty(shape, dtype=getattr(self.xp, dtype), device=where)
        return array, array.data_ptr()

    def scratch(self, size: int, device: int) -> tuple[Any, int]:
        return (None, 0) if device < 0 else self.empty((size,), "uint8", device)

    def threads(self, array: Any) -> int:
        return int(self.xp.get_num_threads()) if array.is_cpu else 1

    def stream(self, device: int) -> int:
        # torch.cuda.current_stream gives the same, in more time than a launch takes.
        return 0 if device < 0 else int(self.xp._C._cuda_getCurrentRawStream(device))

    def wait_for_stream(self, device: int) -> None:
        if device >= 0:
            self.xp.cuda.current_stream(device).synchronize()

    def is_captured(self, array: Any) -> bool:
        return bool(array.is_cuda and self.xp.cuda.is_current_stream_capturing())

    def signature(self, x: Any) -> Hashable:
        if self._is_compiling() or x.requires_grad or self._forward_ad._current_level >= 0:
            return None
        if self._is_jit_tracing() or self._is_in_mode():
            return None
        if x.is_conj() or x.is_neg() or type(x) is not self.array_type or self._is_wrapped(x):
            return None
        try:
            return x.dtype, x.shape, x.stride(), x.device, x.layout
        except RuntimeError:  # It is not dense.
            return None

    def repeater(self, runner: Any, x: Any, result: Any) -> Callable[[Any, list[Any]], Any]:
        run, device = runner.plan.run, result.get_device()
        if device >= 0 and runner.scratch_bytes:
            return super().repeater(runner, x, result)
        shape, strides = tuple(result.shape), result.stride()
        dtype, where = result.dtype, result.device
        is_alike = (dtype, shape, strides) == (x.dtype, x.shape, x.stride())
        empty_like, empty_strided = self.xp.empty_like, self.xp.empty_strided
        stream = self.stream if device < 0 else self.xp._C._cuda_getCurrentRawStream

        def repeat(x: Any, arrays: list[Any]) -> Any:
            out = (
                empty_like(x)
                if is_alike
                else empty_strided(shape, strides, dtype=dtype, device=where)
            )
            run(
                x.data_ptr(),
                out.data_ptr(),
                stream(device),
                0,
                arrays and [a.data_ptr() for a in arrays],
            )
            return out

        return repeat

    def is_traced(self) -> bool:
        traced: bool = self._is_compiling()
        return traced

    def is_tracked(self, array: Any) -> bool:
        self._refuse_tracers()
        if (array.requires_grad and self.xp.is_grad_enabled()) or self._is_wrapped(array):
            return True
        # Forward mode attaches a tangent without requiring grad.
        forward = self._forward_ad
        return forward._current_level >= 0 and forward.unpack_dual(array).tangent is not None

    def differentiate(self, request: Any, x: Any, out: Any, fusion: Any) -> Any:
        from tilefft._frameworks.torch_autograd import differentiate

        return differentiate(request, x, out, fusion)

    def differentiate_sum(self, x: Any, k: Any, mode: Any, axes: list[int], run: Any) -> Any:
        from tilefft._frameworks.torch_sums import direct_sum

        return direct_sum(x, k, mode, axes, run)

    def without_lazy_conjugate(self, x: Any) -> Any | None:
        return x.conj() if x.is_conj() else None

    def _loadable_type(self, array: Any) -> str:
        if array.is_complex():
            return "complex128" if array.element_size() == 16 else "complex64"
        return "float32" if array.is_floating_point() and array.element_size() <= 4 else "float64"
