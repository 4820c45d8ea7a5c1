"""Element types, by the engine's names."""

from typing import Any

_SINGLE = frozenset({"float16", "bfloat16", "float32", "complex_float16", "complex64"})


def type_name(array: Any) -> str:
    return str(array.dtype).removeprefix("torch.")


def is_complex(dtype: str) -> bool:
    return dtype.startswith("complex")


def real_type(dtype: str) -> str:
    """Of the precision that `dtype` is transformed in. As in SciPy, integers take double."""
    return "float32" if dtype in _SINGLE else "float64"


def complex_type(dtype: str) -> str:
    return "complex64" if dtype in _SINGLE else "complex128"
