"""Small arrays that the host computes, kept on the device for the next call."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

from numpy.typing import NDArray

from tilefft._engine.cache import Cache
from tilefft._engine.library import Library

_constants: Cache[Any] = Cache(64)

#: By identity. A CUDA graph reads the arrays that it captured, and may outlive the cache.
_captured: dict[int, Any] = {}


def constant(library: Library, device: int, key: Hashable, make: Callable[[], NDArray[Any]]) -> Any:
    """`key` says all that `make` depends on. Nothing may write to the result."""
    if (array := _constants.get((library, device, key))) is None:
        values = make()
        array = _constants.put(
            (library, device, key), library.upload(values, device), values.nbytes
        )
    return in_use(library, array) if device >= 0 else array


def in_use(library: Library, array: Any) -> Any:
    if library.is_captured(array):
        _captured[id(array)] = array
    return array
