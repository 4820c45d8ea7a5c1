"""Element types, by the engine's names."""

import contextlib
import functools
from collections.abc import Hashable
from typing import Any

import numpy as np

_SINGLE = frozenset({"float16", "bfloat16", "float32", "complex_float16", "complex64"})

_RESULTS = _SINGLE | {"float64", "complex128"}

#: What the engine reads where it lies.
LOADED = _RESULTS | {"int8", "int16"}


@functools.lru_cache(maxsize=64)
def _name(dtype: Any) -> str:
    name = str(dtype).removeprefix("torch.")
    return "complex_float16" if name == "complex32" else name


def type_name(array: Any) -> str:
    return _name(array.dtype)


def result_type_name(dtype: Any) -> str:
    """Of the argument `dtype`, in any library's spelling."""
    name = _name(dtype) if isinstance(dtype, Hashable) else ""
    if name not in _RESULTS:
        with contextlib.suppress(TypeError, ValueError):
            name = str(np.dtype(dtype))
    if name not in _RESULTS:
        raise TypeError(
            f"dtype: no result is {dtype!r}. Pass a float or a complex type of half, single or "
            "double precision."
        )
    return name


def is_complex(dtype: str) -> bool:
    return dtype.startswith("complex")


def real_type(dtype: str) -> str:
    """Of the precision that `dtype` is transformed in. As in SciPy, integers take double."""
    return "float32" if dtype in _SINGLE else "float64"


def complex_type(dtype: str) -> str:
    return "complex64" if dtype in _SINGLE else "complex128"


def working_type(dtype: str, precision: str | None = None) -> str:
    """What `dtype` is loaded as, in the precision of another type or else in its own."""
    return (complex_type if is_complex(dtype) else real_type)(precision or dtype)


def precision_of(source: str, result: str | None) -> str:
    """A job works in that of its input, but integers go with either."""
    return real_type(result if result and source.startswith("int") else source)


def check_holds(name: str, dtype: str, natural: str) -> None:
    """That `dtype` is real or complex as the result is."""
    if is_complex(dtype) != is_complex(natural):
        kind = "complex" if is_complex(natural) else "real"
        raise TypeError(
            f"{name}: it is {dtype}, and cannot hold the {kind} result. Make it {natural}."
        )
