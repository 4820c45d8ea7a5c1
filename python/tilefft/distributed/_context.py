"""A process group with its GPU and its symmetric memory, and which one is in use."""

from __future__ import annotations

import atexit
import contextlib
import contextvars
import importlib
from collections.abc import Callable, Sequence
from typing import Any

from tilefft import _core
from tilefft._engine.arguments import bounded
from tilefft.distributed._agreement import agreement
from tilefft.distributed.process_group import (
    MPIProcessGroup,
    MpiTransport,
    ProcessGroup,
    TorchProcessGroup,
    TorchTransport,
    Transport,
)

_BACKENDS = ("nvshmem", "nccl")
_KEPT_PLANS = 8
_OMITTED: Any = object()

_entered: contextvars.ContextVar[tuple[DistributedContext, ...]] = contextvars.ContextVar(
    "tilefft.distributed", default=()
)
_initialized: DistributedContext | None = None


def _check_backends(backends: Any) -> None:
    is_list = isinstance(backends, Sequence) and not isinstance(backends, str)
    if not is_list or not backends or any(name not in _BACKENDS for name in backends):
        raise ValueError(
            f'backends: {backends!r} is not a list of "nvshmem" and "nccl". Pass one, or leave '
            "it out."
        )


class DistributedContext:
    """Made by `initialize`, or directly for another communicator. `with` then puts it in use.

    With `direct`, the ranks of a node store into each other's memory, and otherwise all goes as
    messages. Ranks that give different numbers as `partition` count as on different nodes.
    `cuda_aware` says whether MPI takes GPU memory, in place of MPI's own answer.
    """

    nccl_comm = None

    def __init__(
        self,
        device_id: int | None,
        process_group: Any,
        backends: Sequence[str] = _BACKENDS,
        *,
        direct: bool = True,
        partition: int = 0,
        cuda_aware: bool | None = None,
    ) -> None:
        if process_group is None:
            raise ValueError("process_group: it is None. Pass a communicator of mpi4py's.")
        if not isinstance(process_group, ProcessGroup):
            process_group = MPIProcessGroup(process_group)
        self.process_group: ProcessGroup = process_group
        self.communicator = process_group.communicator
        self._transport: Transport = (
            TorchTransport(process_group)
            if isinstance(process_group, TorchProcessGroup)
            else MpiTransport(process_group, cuda_aware)
        )
        try:
            with agreement(self._transport, "initialize"):
                _check_backends(backends)
                gpu = None if device_id is None else bounded(device_id, "device_id", 0, 2**31 - 1)
                number = bounded(partition, "partition", 0, 2**31 - 1)
        except Exception:
            self._transport.close()
            raise
        self.device_id = gpu
        #: Whether there is symmetric memory. It is tilefft's own, and needs no NVSHMEM.
        self.nvshmem_available = gpu is not None
        self._group: _core.Group | None = _core.Group(self._transport, bool(direct), number)
        #: By address, until each is freed by hand.
        self._allocations: dict[int, _core.SymmetricMemory] = {}
        #: Those of the one-call functions, the latest last. Every rank has the same ones in the
        #: same places, each under a key of its own.
        self._plans: list[tuple[Any, _core.DistributedPlan]] = []

    def __enter__(self) -> DistributedContext:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        _entered.set(_entered.get()[:-1])

    def close(self) -> None:
        """Frees its duplicate of the communicator, and symmetric memory that has no array left."""
        if self._group is not None:
            with self._agreement("finalize"):
                pass
            self._allocations.clear()
            self._plans.clear()
            self._group.release_unused()
            self._group = None
            self._transport.close()

    def _kept_plan(
        self, key: Any, make: Callable[[], _core.DistributedPlan]
    ) -> _core.DistributedPlan:
        """Collective. Two jobs may differ on other ranks alone, so all must find the same one."""
        own = {place for place, (kept, _) in enumerate(self._plans) if kept == key}
        if shared := set.intersection(*self._transport.gather_objects(own)):
            self._plans.append(self._plans.pop(max(shared)))
            return self._plans[-1][1]
        if len(self._plans) == _KEPT_PLANS:
            self._drop_plans(keep=_KEPT_PLANS - 1)
        try:
            plan = make()
        except MemoryError:
            self._drop_plans(keep=0)
            plan = make()
        self._plans.append((key, plan))
        return plan

    def _drop_plans(self, keep: int) -> None:
        del self._plans[: len(self._plans) - keep]
        self._release_unused("clear_plan_cache")

    def _release_unused(self, call: str) -> None:
        # Every call starts with Python's agreement: the engine's has other kinds of error.
        with self._agreement(call):
            pass
        self._engine.release_unused()

    @property
    def _engine(self) -> _core.Group:
        if self._group is None:
            raise RuntimeError("the context has been finalized. Call initialize, and start afresh.")
        return self._group

    def _agreement(self, call: str) -> contextlib.AbstractContextManager[dict[str, Any]]:
        _ = self._engine
        return agreement(self._transport, call)


def initialize(
    device_id: int | None,
    process_group: Any = _OMITTED,
    backends: Sequence[str] = _BACKENDS,
    *,
    communicator: Any = None,
    nccl_comm: Any = None,
    direct: bool = True,
    cuda_aware: bool | None = None,
) -> None:
    """Starts the process's context, by default on MPI.COMM_WORLD.

    A `device_id` of None means no GPU. `backends` is checked, and like `nccl_comm` changes nothing.
    """
    global _initialized
    if _initialized is not None:
        raise RuntimeError("tilefft.distributed is already initialized. Call finalize first.")
    if process_group is _OMITTED:
        world = importlib.import_module("mpi4py.MPI").COMM_WORLD
        process_group = world if communicator is None else communicator
    _initialized = DistributedContext(
        device_id, process_group, backends, direct=direct, cuda_aware=cuda_aware
    )


def finalize() -> None:
    """Closes the context of `initialize`, if there is one."""
    global _initialized
    if _initialized is not None:
        _initialized.close()
    _initialized = None


@atexit.register
def _forget() -> None:
    """Not collective, since the other ranks may be anywhere."""
    global _initialized
    _initialized = None


def get_context() -> DistributedContext | None:
    """The context in use: that of the innermost `with`, or else the one from `initialize`."""
    return _entered.get()[-1] if _entered.get() else _initialized


def current_context() -> DistributedContext:
    context = get_context()
    if context is None:
        raise RuntimeError(
            "tilefft.distributed is not initialized. Call tilefft.distributed.initialize first."
        )
    return context
