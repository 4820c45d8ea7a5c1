"""What spectra and convolution ask of an array's library, beyond what a transform does."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefft._arguments import device_name
from tilefft._core import View
from tilefft._libraries import NUMPY, Library, library_of

_LOADED = ("int8", "int16", "float16", "bfloat16")


def name_of(library: Library) -> str:
    """One of numpy, cupy, torch and jax.numpy."""
    return str(library.xp.__name__)


def refuse_gradient(library: Library, array: Any, name: str) -> None:
    if library.is_tracked(array):
        raise NotImplementedError(
            f"{name}: it requires grad, and the fused spectra have no gradient. Detach it, or "
            "build the spectrum from tilefft.rfft(x.unfold(-1, segment, hop) * window)."
        )


def take_samples(library: Library, x: Any, name: str) -> tuple[Any, View]:
    """As in scipy.signal, types of one or two bytes are computed in single precision."""
    refuse_gradient(library, x, name)
    if _needs_single(getattr(x, "dtype", None)):
        x = library.convert(x, "float32", x)
    return library.take(x)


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
        return own, first, from_numpy(own, np.asarray(second), first)
    if own is NUMPY:
        return other, from_numpy(other, np.asarray(first), second), second
    raise TypeError(
        f"{names}: they are arrays of {name_of(own)} and of {name_of(other)}. Use one library."
    )


def check_one_device(first: View, second: View, names: str) -> None:
    if first.device != second.device:
        a, b = device_name(first.device), device_name(second.device)
        raise ValueError(f"{names}: they are on {a} and on {b}. Use one device.")


def from_numpy(library: Library, values: NDArray[Any], like: Any) -> Any:
    """Without its x64 mode, JAX narrows the type."""
    dtype = library.xp.result_type(values) if name_of(library) == "jax.numpy" else values.dtype
    return library.convert(values, dtype.name, like)


def to_numpy(library: Library, array: Any) -> NDArray[Any]:
    if name_of(library) == "torch":
        return np.asarray((array if array.is_complex() else array.double()).numpy(force=True))
    return np.asarray(array.get() if name_of(library) == "cupy" else array)


def blank(library: Library, shape: tuple[int, ...], device: int) -> Any:
    """An array to return empty, or to stand for its device."""
    return library.finish(library.empty(shape, "float64", device)[0], device)


def on_device_of(library: Library, array: Any) -> contextlib.AbstractContextManager[Any]:
    """CuPy's own operations run on the current device, wherever their operands lie."""
    return array.device if name_of(library) == "cupy" else contextlib.nullcontext()


def wait_for_stream(library: Library, device: int) -> None:
    if device >= 0 and name_of(library) == "torch":
        library.xp.cuda.current_stream(device).synchronize()
    elif name_of(library) == "cupy":
        with library.xp.cuda.Device(device):
            library.xp.cuda.get_current_stream().synchronize()


def is_capturing(library: Library, device: int) -> bool:
    """Whether the current stream, which is not the default one, is recording a CUDA graph."""
    if name_of(library) == "torch":
        return bool(library.xp.cuda.is_current_stream_capturing())
    return bool(library.xp.cuda.get_current_stream(device).is_capturing())
