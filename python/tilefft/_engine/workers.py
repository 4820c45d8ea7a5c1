"""The `workers` argument, and its default for the calling thread."""

from __future__ import annotations

import contextlib
import contextvars
import os
from collections.abc import Iterator

from tilefft._engine.arguments import integer

_default = contextvars.ContextVar("tilefft.workers", default=1)
default_workers = _default.get


def count_workers(workers: int | None) -> int:
    if workers is None:
        return _default.get()
    count = integer(workers, "workers")
    if count > 0:
        return min(count, 1 << 16)
    if count == 0:
        raise ValueError("workers must not be zero. Pass 1 or more, or -1 for every CPU.")
    cpus = os.cpu_count() or 1
    if count < -cpus:
        raise ValueError(f"workers value out of range; got {count}, must not be less than {-cpus}")
    return count + 1 + cpus


def get_workers() -> int:
    """The number of CPU threads that a call without `workers` may use."""
    return _default.get()


@contextlib.contextmanager
def set_workers(workers: int) -> Iterator[None]:
    """Sets that number within a `with` block. -1 is every CPU, and -2 all but one."""
    token = _default.set(count_workers(integer(workers, "workers")))
    try:
        yield
    finally:
        _default.reset(token)
