"""Brings the signals of a spectrum or a convolution into one library, device and loadable type."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefft._core import View
from tilefft._engine.arguments import device_name
from tilefft._engine.constants import constant
from tilefft._engine.library import NUMPY, Library, library_of
from tilefft._operators.framework import Framework

_LOADED = ("int8", "int16", "float16", "bfloat16")


def take_samples(library: Library, x: Any) -> tuple[Any, View]:
    """As in scipy.signal, types of one or two bytes are computed in single precision."""
    if _needs_single(getattr(x, "dtype", None)):
        x = library.convert(x, "float32", x)
    return library.describe(x)


@functools.lru_cache(maxsize=64)
def _needs_single(dtype: Any) -> bool:
    is_narrow = getattr(dtype, "itemsize", 8) <= 2
    return is_narrow and str(dtype).removeprefix("torch.") not in _LOADED


def in_one_library(first: Any, second: Any, names: str) -> tuple[Library, Any, Any]:
    """A list or a NumPy array joins the other's library and device."""
    own, other = library_of(first), library_of(second)
    if own is other:
        return own, first, second
    if other is NUMPY:
        return own, first, own.from_numpy(np.asarray(second), first)
    if own is NUMPY:
        return other, other.from_numpy(np.asarray(first), second), second
    raise TypeError(f"{names}: they are arrays of {own.name} and of {other.name}. Use one library.")


def host_constant(like: Any, key: Hashable, make: Callable[[], NDArray[Any]]) -> Any:
    """The values of `make`, in the library of `like` and where that is. `key` names them."""
    library = library_of(like)
    if isinstance(library, Framework) and not library.is_concrete(like):
        return library.adopt(make(), "values", like)
    layout = library.example(like) if isinstance(library, Framework) else library.layout(like)
    return constant(library, layout.device, key, make)


def check_one_device(first: View, second: View, names: str) -> None:
    if first.device != second.device:
        a, b = device_name(first.device), device_name(second.device)
        raise ValueError(f"{names}: they are on {a} and on {b}. Use one device.")
