"""Brings Python's own checks to the engine's agreement, so that every rank leaves in one way."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from tilefft import _core
from tilefft.distributed.process_group import Transport


class InvalidFFTState(RuntimeError):
    """An FFT was used after `free`."""


class InvalidReshapeState(RuntimeError):
    """A Redistribute or a Reshape was used after `free`."""


#: An error travels as the first of these that it is an instance of.
_KINDS = (
    _core.BindDistributionError,
    InvalidFFTState,
    InvalidReshapeState,
    ValueError,
    TypeError,
    MemoryError,
    NotImplementedError,
    RuntimeError,
)


def _encoded(error: Exception) -> tuple[int, str]:
    kind = next((kind for kind in _KINDS if isinstance(error, kind)), RuntimeError)
    # Text that is not UTF-8 would fail on this rank alone, and leave the others waiting.
    return _KINDS.index(kind), str(error).encode(errors="backslashreplace").decode()


@contextlib.contextmanager
def agreement(transport: Transport, call: str) -> Iterator[dict[str, Any]]:
    """The block is local. It puts what must be the same on every rank into the dictionary."""
    given: dict[str, Any] = {"call": call}
    error = None
    try:
        yield given
    except Exception as raised:
        error = raised
    facts = [(name, str(value)) for name, value in given.items()]
    if first := _core.agree(transport, None if error is None else _encoded(error), facts):
        kind, message = first
        raise _KINDS[kind](message) from error
