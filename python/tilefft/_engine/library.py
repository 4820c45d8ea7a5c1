"""What tilefft asks of an array's library: how to view an array, make one, and order work on it."""

from __future__ import annotations

import contextlib
import functools
import math
import os
import sys
import threading
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefft import _core
from tilefft._core import View
from tilefft._engine.types import LOADED, type_name


class Library:
    """NumPy, and whatever `numpy.asarray` takes. The others override what differs."""

    name = "NumPy"
    xp: Any = np
    array_type: Any = np.ndarray
    is_immutable = False

    @staticmethod
    def owns(array_type: type) -> bool:
        return True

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

    def describe(self, x: Any) -> tuple[Any, View]:
        """As `take`, but an array that `needs_operator` gets only an example of its layout."""
        return self.take(x)

    def shape_of(self, array: Any) -> tuple[int, ...]:
        return tuple(array.shape)

    def layout(self, array: Any) -> View:
        """Of an array that the engine can read as it is."""
        return self.take(array)[1].at(0)

    def layout_key(self, array: Any) -> Hashable:
        """The same, as a key that is quicker to make."""
        return array.dtype, array.shape, array.strides

    def plain(self, array: Any) -> Any:
        """With its values in its memory, as they are not in a lazy conjugate."""
        return array

    def loaded_type(self, array: Any) -> str:
        name = type_name(array)
        return name if name in LOADED else self._loadable_type(array)

    def stored_type(self, dtype: str) -> str:
        """The type of a result for which `dtype` is asked."""
        if dtype in ("bfloat16", "complex_float16"):
            raise TypeError(f"dtype: {self.name} has no {dtype}. Use another precision.")
        return dtype

    def take_output(self, out: Any) -> View:
        view = self.view(out) if out.flags.writeable else None
        if view is None:
            raise (ValueError if out.dtype.char in "efdFD" else TypeError)(
                f"out: this {out.dtype} array is read-only, misaligned or of a type that no result "
                "has. Pass a writable array of the result's type."
            )
        return view

    def address(self, array: Any) -> int:
        return _core.import_view(array).address  # type: ignore[union-attr]

    def lends_to_callbacks(self, array: Any) -> bool:
        """Whether it lies on a GPU, at an address that stays."""
        return False

    def as_array(self, x: Any) -> Any:
        if isinstance(x, self.array_type):
            return x
        if hasattr(x, "__dlpack__") and not hasattr(x, "__array__"):
            return np.from_dlpack(x)
        return np.asarray(x)

    def convert(self, value: Any, dtype: str, like: Any) -> Any:
        """A new array of `value`, in this library and on the device of `like`."""
        return np.array(value, dtype)

    def cast(self, array: Any, dtype: str) -> Any:
        """The array itself, if it has that type."""
        return array if type_name(array) == dtype else self.convert(array, dtype, array)

    def moveaxis(self, array: Any, source: int, destination: int) -> Any:
        return self.xp.moveaxis(array, source, destination)

    def from_numpy(self, values: NDArray[Any], like: Any) -> Any:
        return self.convert(values, values.dtype.name, like)

    def upload(self, values: NDArray[Any], device: int) -> Any:
        """An array that is complete when this returns, so that any stream may read it."""
        array = self.from_numpy(values, self.blank((1,), device))
        self.wait_for_stream(device)
        return array

    def to_numpy(self, array: Any) -> NDArray[Any]:
        return np.asarray(array)

    def empty(self, shape: tuple[int, ...], dtype: str, device: int) -> tuple[Any, int]:
        """A packed array from the library's own allocator, and its address."""
        try:
            array = np.empty(shape, dtype)
        except MemoryError:
            raise MemoryError(
                f"result: its {math.prod(shape)} points, {dtype} {shape}, do not fit in memory. "
                "Use a shorter transform or a smaller batch."
            ) from None
        return array, self.address(array)

    def blank(self, shape: tuple[int, ...], device: int) -> Any:
        """An array to return empty, or to stand for its device."""
        return self.empty(shape, "float64", device)[0]

    def scratch(self, size: int, device: int) -> tuple[Any, int]:
        """The same for bytes. An address of 0 leaves them to the engine."""
        return None, 0

    def threads(self, array: Any) -> int:
        """Those that the library's own operations on `array` would use."""
        return 1

    def stream(self, device: int) -> int:
        return 0

    def wait_for_stream(self, device: int) -> None:
        pass

    def is_captured(self, array: Any) -> bool:
        """Whether work on it is being recorded, to be run later on other values."""
        return False

    def on_device_of(self, array: Any) -> contextlib.AbstractContextManager[Any]:
        """In which the library's own operations can work on `array`."""
        return contextlib.nullcontext()

    def with_doubles(self) -> contextlib.AbstractContextManager[Any]:
        """In which the library has types of 64 bits."""
        return contextlib.nullcontext()

    def signature(self, x: Any) -> Hashable:
        """A key for the layout of a plain array, if `repeater` can run it. Otherwise None."""
        return (x.dtype, x.shape, x.strides) if type(x) is np.ndarray and x.flags.aligned else None

    def repeater(self, runner: Any, x: Any, result: Any) -> Callable[[Any, list[Any]], Any]:
        """The shortest way to repeat the run that made `result` of `x`, with its steps' arrays."""
        at = self.address
        return lambda x, arrays: runner.run(self, at(x), [at(array) for array in arrays])

    def is_tracked(self, array: Any) -> bool:
        """Whether autograd or a tracer must see what is done with it."""
        return False

    def needs_operator(self, array: Any) -> bool:
        """Whether work on it must go through the library's own dispatch, and not by its address."""
        return False

    def is_concrete(self, array: Any) -> bool:
        """Whether it has values, and no tracer is recording what is done."""
        return True

    def version(self, array: Any) -> int:
        """Changes when its values do, as far as the library knows."""
        return 0

    def has_fixed_shape(self, array: Any) -> bool:
        """Whether a program is being compiled for just this shape, which earns it kernels."""
        return False

    def operate(
        self, request: Any, x: Any, out: Any, fusion: Any, key: Hashable, arrays: list[Any]
    ) -> Any:
        """What `execute` gives, through that dispatch. `key` may get a shortcut, given `arrays`."""
        raise NotImplementedError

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


NUMPY = Library()

#: Filled in by `tilefft._frameworks`.
FRAMEWORKS: list[type[Library]] = []


def is_subclass(array_type: type, module: str, name: str) -> bool:
    """Without importing the module, which another thread may have only begun to import."""
    return issubclass(array_type, getattr(sys.modules.get(module), name, ()))


#: A library is made only once, since it registers operators and is compared by identity.
_making = threading.RLock()
os.register_at_fork(
    before=_making.acquire, after_in_parent=_making.release, after_in_child=_making.release
)


@functools.cache
def _made(name: str) -> Library:
    return next((kind() for kind in FRAMEWORKS if kind.name == name), NUMPY)


def library_named(name: str) -> Library:
    with _making:
        return _made(name)


def library_of(array: Any) -> Library:
    array_type: Any = type(array)
    return _library_of_type(array_type)


@functools.lru_cache(maxsize=64)
def _library_of_type(array_type: type) -> Library:
    return next((library_named(kind.name) for kind in FRAMEWORKS if kind.owns(array_type)), NUMPY)
