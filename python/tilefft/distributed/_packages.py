"""The buffers behind arrays of NumPy, CuPy and PyTorch, and new arrays in such buffers."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tilefft._engine.library import library_of


class Buffer(NamedTuple):
    """From an array's first element on."""

    address: int
    size: int
    #: What the package makes further arrays from, and where in it the buffer starts.
    memory: Any
    offset: int


class Package:
    """NumPy. The others override what differs. Strides are in elements."""

    name = "numpy"
    spaces: tuple[str, ...] = ("cpu",)

    def __init__(self) -> None:
        self.module: Any = sys.modules[self.name]

    def dtype(self, given: Any, name: str) -> Any:
        """The default for None."""
        try:
            return np.dtype(given)
        except TypeError:
            raise ValueError(f"{name}: {given!r} is not a dtype of {self.name}'s.") from None

    def dtype_name(self, dtype: Any) -> str:
        return str(dtype)

    def device(self, array: Any) -> int:
        return -1

    def strides(self, array: Any) -> tuple[float, ...]:
        return tuple(stride / array.itemsize for stride in array.strides)

    def claim(self, array: Any, writes: bool) -> None:
        """Raises unless the engine may work on the array's bytes."""
        if array.dtype.hasobject or (writes and not array.flags.writeable):
            raise ValueError(
                f"operand: this {array.dtype} array is read-only or holds objects. Pass a "
                "writable array of numbers."
            )

    def buffer(self, array: Any) -> Buffer:
        root = array.base if isinstance(array.base, np.ndarray) and array.base.flags.forc else array
        if root.flags.forc:
            memory = root.reshape(-1, order="A")
        else:
            count = span(root.shape, self.strides(root))
            memory = np.lib.stride_tricks.as_strided(root, (count,), (root.itemsize,))
        offset = array.ctypes.data - root.ctypes.data
        return Buffer(array.ctypes.data, memory.nbytes - offset, memory, offset)

    def is_part_of_a_grid(self, array: Any) -> bool:
        """Whether what follows it in its buffer is another part of an array of several axes."""
        return getattr(array.base, "ndim", 0) > 1

    def allocate_on_cpu(self, size: int) -> Buffer:
        return self.buffer(np.empty(size, np.uint8))

    def adopt(self, owner: Any) -> Buffer:
        """GPU memory, which `owner` describes by the CUDA array interface."""
        raise NotImplementedError

    def array(
        self, buffer: Buffer, dtype: Any, shape: Sequence[int], strides: Sequence[int]
    ) -> Any:
        steps = [stride * dtype.itemsize for stride in strides]
        return np.ndarray(shape, dtype, buffer.memory, buffer.offset, steps)


class _CuPy(Package):
    name = "cupy"
    spaces = ("cuda",)

    def device(self, array: Any) -> int:
        return int(array.device.id)

    def claim(self, array: Any, writes: bool) -> None:
        pass

    def buffer(self, array: Any) -> Buffer:
        memory = array.data.mem
        offset = array.data.ptr - memory.ptr
        return Buffer(array.data.ptr, memory.size - offset, memory, offset)

    def adopt(self, owner: Any) -> Buffer:
        memory = self.module.cuda.UnownedMemory(owner.address, owner.size, owner, owner.device)
        return Buffer(owner.address, owner.size, memory, 0)

    def array(
        self, buffer: Buffer, dtype: Any, shape: Sequence[int], strides: Sequence[int]
    ) -> Any:
        pointer = self.module.cuda.MemoryPointer(buffer.memory, buffer.offset)
        steps = tuple(stride * dtype.itemsize for stride in strides)
        return self.module.ndarray(tuple(shape), dtype, pointer, steps)


class _PyTorch(Package):
    name = "torch"
    spaces = ("cpu", "cuda")

    def dtype(self, given: Any, name: str) -> Any:
        dtype = getattr(self.module, given, None) if isinstance(given, str) else given
        if given is not None and not isinstance(dtype, self.module.dtype):
            raise ValueError(f"{name}: {given!r} is not a dtype of torch's.")
        return dtype or self.module.get_default_dtype()

    def dtype_name(self, dtype: Any) -> str:
        return str(dtype).removeprefix("torch.")

    def device(self, array: Any) -> int:
        if array.device.type not in self.spaces:
            raise TypeError(f"operand: it is on {array.device}. Use the CPU or an NVIDIA GPU.")
        return int(array.get_device())

    def strides(self, array: Any) -> tuple[float, ...]:
        return tuple(array.stride())

    def claim(self, array: Any, writes: bool) -> None:
        if array.is_conj() or array.is_neg() or library_of(array).is_tracked(array):
            raise ValueError(
                "operand: it requires grad, or is a lazy conjugate or negation. Copy its values "
                "into a tensor from allocate_operand."
            )
        if writes and not array.is_inference():
            self.module.autograd.graph.increment_version(array)

    def buffer(self, array: Any) -> Buffer:
        storage = array.untyped_storage()
        offset = array.storage_offset() * array.itemsize
        return Buffer(storage.data_ptr() + offset, storage.nbytes() - offset, storage, offset)

    def is_part_of_a_grid(self, array: Any) -> bool:
        return getattr(array._base, "ndim", 0) > 1

    def allocate_on_cpu(self, size: int) -> Buffer:
        try:
            return self.buffer(self.module.empty(size, dtype=self.module.uint8, device="cpu"))
        except RuntimeError as error:
            raise MemoryError(f"cannot allocate {size} bytes on the CPU. Free some.") from error

    def adopt(self, owner: Any) -> Buffer:
        return self.buffer(self.module.as_tensor(owner, device=f"cuda:{owner.device}"))

    def array(
        self, buffer: Buffer, dtype: Any, shape: Sequence[int], strides: Sequence[int]
    ) -> Any:
        empty = self.module.empty(0, dtype=dtype, device=buffer.memory.device)
        return empty.set_(buffer.memory, buffer.offset // dtype.itemsize, shape, strides)


_KINDS = {kind.name: kind for kind in (Package, _CuPy, _PyTorch)}


def span(shape: Sequence[int], strides: Sequence[float]) -> int:
    """The elements from an array's first to past its last."""
    if math.prod(shape) == 0:
        return 0
    return 1 + int(sum((n - 1) * max(stride, 0) for n, stride in zip(shape, strides, strict=True)))


def has_strides(package: Package, array: Any, strides: Sequence[int]) -> bool:
    """Those of an axis of length 1, or of an empty array, mean nothing."""
    both = zip(array.shape, package.strides(array), strides, strict=True)
    return math.prod(array.shape) == 0 or all(n == 1 or own == other for n, own, other in both)


def packed_strides(shape: Sequence[int], fastest_first: Sequence[int]) -> tuple[int, ...]:
    strides, stride = [0] * len(shape), 1
    for axis in fastest_first:
        strides[axis], stride = stride, stride * max(shape[axis], 1)
    return tuple(strides)


def package_named(module: Any) -> Package:
    name = getattr(module, "__name__", "")
    if name not in _KINDS or sys.modules.get(name) is not module:
        raise ValueError(f"package: it is {module!r}. Pass the module numpy, cupy or torch.")
    return _KINDS[name]()


def package_of(array: Any) -> Package:
    library = library_of(array)
    if library.xp.__name__ not in _KINDS or not isinstance(array, library.array_type):
        raise TypeError(
            f"operand: it is a {type(array).__name__}. Pass an array of NumPy, CuPy or PyTorch."
        )
    return _KINDS[library.xp.__name__]()


def stream_address(stream: Any, array: Any, device: int) -> int:
    """By default that of the package's current stream."""
    if stream is None or device < 0:
        return library_of(array).stream(device)
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    address = getattr(stream, "ptr", getattr(stream, "cuda_stream", stream))
    if not isinstance(address, int) or not 0 <= address < 2**64:
        raise TypeError(f"stream: {stream!r} is not a CUDA stream. Pass one, or its address.")
    return address
