"""The `workers` argument, and its default for the calling thread."""

from __future__ import annotations

import contextlib
import contextvars
import os
from collections.abc import Iterator
from typing import Any

from tilefft._engine.arguments import integer
from tilefft._engine.library import library_of

_default: contextvars.ContextVar[int | None] = contextvars.ContextVar(
    "tilefft.workers", default=None
)


def count_workers(workers: int | None, x: Any = None) -> int:
    """Without `workers` or `set_workers`, the library of the array `x` decides."""
    if workers is None:
        return _default.get() or library_of(x).threads(x)
    count = integer(workers, "workers")
    if count > 0:
        return min(count, 1 << 16)
    if count == 0:
        raise ValueError("workers must not be zero. Pass 1 or more, or -1 for every CPU.")
    cpus = os.cpu_count() or 1
    if count < -cpus:
        raise ValueError(f"workers value out of range; got {count}, must not be less than {-cpus}")
    return count + 1 + cpus


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0))


def get_workers() -> int:
    """The number of CPU threads that a call without `workers` may use.

    Outside `set_workers` it is 1. But PyTorch's tensors take `torch.get_num_threads()`, and JAX's
    arrays every CPU, as those libraries' own FFTs do.
    """
    return count_workers(None)


@contextlib.contextmanager
def set_workers(workers: int) -> Iterator[None]:
    """Sets that number within a `with` block. -1 is every CPU, and -2 all but one."""
    token = _default.set(count_workers(integer(workers, "workers")))
    try:
        yield
    finally:
        _default.reset(token)
