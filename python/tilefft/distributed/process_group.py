"""The ranks that work together, and how the engine's messages reach mpi4py or PyTorch."""

from __future__ import annotations

import collections
import ctypes
import importlib
import os
import re
import sys
import weakref
from typing import Any

__all__ = ["MPIProcessGroup", "ProcessGroup", "TorchProcessGroup"]


class MPIProcessGroup:
    """The ranks of an mpi4py communicator."""

    def __init__(self, mpi_comm: Any) -> None:
        mpi = sys.modules.get("mpi4py.MPI")
        if mpi is None or not isinstance(mpi_comm, mpi.Comm):
            raise TypeError(
                f"process_group: {mpi_comm!r} is not a communicator. Pass one of mpi4py's, such "
                "as MPI.COMM_WORLD, or a TorchProcessGroup."
            )
        if mpi_comm == mpi.COMM_NULL or mpi_comm.Is_inter():
            raise ValueError(
                "process_group: it is null or an intercommunicator. Pass one that holds this rank."
            )
        self.communicator = mpi_comm

    @property
    def rank(self) -> int:
        return int(self.communicator.Get_rank())

    @property
    def nranks(self) -> int:
        return int(self.communicator.Get_size())


class TorchProcessGroup:
    """The ranks of a group of `torch.distributed`, by default all. Its backend may be any."""

    communicator = None

    def __init__(
        self, *, device_id: int | str = "cpu", torch_process_group: Any = None, logger: Any = None
    ) -> None:
        torch = sys.modules.get("torch")
        if torch is None or not torch.distributed.is_initialized():
            raise RuntimeError(
                "process_group: torch.distributed is not running. Call its init_process_group."
            )
        self.device_id, self.torch_process_group = device_id, torch_process_group
        self.rank: int = torch.distributed.get_rank(torch_process_group)
        self.nranks: int = torch.distributed.get_world_size(torch_process_group)
        if self.rank < 0:
            raise ValueError("torch_process_group: it lacks this rank. Pass one that holds it.")


ProcessGroup = MPIProcessGroup | TorchProcessGroup


def _reaches_gpu(mpi: Any) -> bool:
    query = getattr(ctypes.CDLL(mpi.__file__), "MPIX_Query_cuda_support", None)
    if query is None or query() != 1:
        return False
    # Before version 5, Open MPI tells how it was built, even if its CUDA support is switched off
    # or its UCX has none. So the user must have switched it on.
    if re.match(r"Open MPI v[1-4]\.", mpi.Get_library_version()):
        return os.environ.get("OMPI_MCA_opal_cuda_support") in ("1", "true")  # noqa: SIM112
    return True


class MpiTransport:
    """As the C++ class of this name. It works on a duplicate of the communicator."""

    def __init__(self, group: MPIProcessGroup, cuda_aware: bool | None = None) -> None:
        self._mpi = sys.modules["mpi4py.MPI"]
        self._comm = group.communicator.Dup()
        self._batches: tuple[list[Any], list[Any]] = ([], [])
        self.rank, self.size = group.rank, group.nranks
        self.reaches_gpu = _reaches_gpu(self._mpi) if cuda_aware is None else bool(cuda_aware)

    def gather_objects(self, own: Any) -> list[Any]:
        return list(self._comm.allgather(own))

    def all_gather(self, own: memoryview, everyone: memoryview) -> None:
        self._comm.Allgather([own, self._mpi.BYTE], [everyone, self._mpi.BYTE])

    def maximum(self, values: Any) -> None:
        self._comm.Allreduce(self._mpi.IN_PLACE, [values, self._mpi.INT64_T], self._mpi.MAX)

    def send(self, data: memoryview, to: int, batch: int) -> None:
        self._batches[batch].append(self._comm.Isend([data, self._mpi.BYTE], to, 0))

    def receive(self, data: memoryview, source: int, batch: int) -> None:
        self._batches[batch].append(self._comm.Irecv([data, self._mpi.BYTE], source, 0))

    def poll(self) -> None:
        for requests in self._batches:
            if self._mpi.Request.Testall(requests):
                requests.clear()

    def wait(self, batch: int) -> None:
        self._mpi.Request.Waitall(self._batches[batch])
        self._batches[batch].clear()

    def close(self) -> None:
        if not self._mpi.Is_finalized():
            self._comm.Free()


#: The Gloo groups of closed transports, by their ranks. A new group would get a destroyed one's
#: name, and could find its old addresses. PyTorch holds them until its own group is destroyed.
_idle_groups: dict[tuple[int, ...], list[weakref.ref[Any]]] = {}


class TorchTransport:
    """The same on a Gloo group of its own, whose threads move the messages from host memory."""

    reaches_gpu = False

    def __init__(self, group: TorchProcessGroup) -> None:
        self._torch = importlib.import_module("torch")
        self._dist = dist = self._torch.distributed
        self.rank, self.size = group.rank, group.nranks
        self._ranks = dist.get_process_group_ranks(group.torch_process_group or dist.group.WORLD)
        self._idle = _idle_groups.setdefault(tuple(self._ranks), [])
        self._group: Any = None
        while self._idle and self._group is None:
            self._group = self._idle.pop()()
        if self._group is None:
            is_part = self.size < dist.get_world_size()
            self._group = dist.new_group(
                self._ranks, backend="gloo", use_local_synchronization=is_part
            )
        self._batches: tuple[list[Any], list[Any]] = ([], [])
        self._counts: collections.Counter[tuple[Any, int]] = collections.Counter()

    def _tensor(self, data: memoryview) -> Any:
        return self._torch.frombuffer(data, dtype=self._torch.uint8)

    def gather_objects(self, own: Any) -> list[Any]:
        everyone = [None] * self.size
        self._dist.all_gather_object(everyone, own, self._group)
        return everyone

    def all_gather(self, own: memoryview, everyone: memoryview) -> None:
        parts = list(self._tensor(everyone).chunk(self.size))
        self._dist.all_gather(parts, self._tensor(own), self._group)

    def maximum(self, values: memoryview) -> None:
        numbers = self._tensor(values).view(self._torch.int64)
        self._dist.all_reduce(numbers, self._dist.ReduceOp.MAX, self._group)

    def _start(self, call: Any, data: memoryview, peer: int, batch: int) -> None:
        # The tags keep the messages between two ranks in their order.
        self._counts[call, peer] += 1
        tag = self._counts[call, peer] % 2**30
        self._batches[batch].append(call(self._tensor(data), self._ranks[peer], self._group, tag))

    def send(self, data: memoryview, to: int, batch: int) -> None:
        self._start(self._dist.isend, data, to, batch)

    def receive(self, data: memoryview, source: int, batch: int) -> None:
        self._start(self._dist.irecv, data, source, batch)

    def poll(self) -> None:
        pass

    def wait(self, batch: int) -> None:
        for request in self._batches[batch]:
            request.wait()
        self._batches[batch].clear()

    def close(self) -> None:
        self._idle.append(weakref.ref(self._group))
        self._group = None


Transport = MpiTransport | TorchTransport
