"""CuPy's arrays, pool and streams."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefft import _core
from tilefft._core import View
from tilefft._engine.library import Library, is_subclass


class CuPy(Library):
    name = "CuPy"

    @staticmethod
    def owns(array_type: type) -> bool:
        return is_subclass(array_type, "cupy", "ndarray")

    def __init__(self) -> None:
        self.xp = importlib.import_module("cupy")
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

    def lends_to_callbacks(self, array: Any) -> bool:
        return True

    def signature(self, x: Any) -> Any:
        return x.dtype, x.shape, x.strides, x.data.device_id, x.data.ptr % x.itemsize

    def layout_key(self, array: Any) -> Any:
        return self.signature(array)

    def convert(self, value: Any, dtype: str, like: Any) -> Any:
        with like.device:
            return self.xp.array(value, dtype)

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.get())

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

    def wait_for_stream(self, device: int) -> None:
        with self.xp.cuda.Device(device):
            self.xp.cuda.get_current_stream().synchronize()

    def is_captured(self, array: Any) -> bool:
        stream = self.xp.cuda.get_current_stream(array.device.id)
        return bool(stream.ptr and stream.is_capturing())

    def on_device_of(self, array: Any) -> Any:
        return array.device
