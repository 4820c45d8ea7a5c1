"""The ranks that work together, and how the engine's messages reach mpi4py."""

from __future__ import annotations

import ctypes
import os
import re
import sys
from typing import Any

__all__ = ["MPIProcessGroup"]


class MPIProcessGroup:
    """The ranks of an mpi4py communicator."""

    def __init__(self, mpi_comm: Any) -> None:
        mpi = sys.modules.get("mpi4py.MPI")
        if mpi is None or not isinstance(mpi_comm, mpi.Comm):
            raise TypeError(
                f"process_group: {mpi_comm!r} is not a communicator. Pass one of mpi4py's, such "
                "as MPI.COMM_WORLD."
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


def _reaches_gpu(mpi: Any) -> bool:
    query = getattr(ctypes.CDLL(mpi.__file__), "MPIX_Query_cuda_support", None)
    if query is None or query() != 1:
        return False
    # Before version 5, Open MPI tells how it was built, even if its CUDA support is switched off
    # or its UCX has none. So the user must have switched it on.
    if re.match(r"Open MPI v[1-4]\.", mpi.Get_library_version()):
        return os.environ.get("OMPI_MCA_opal_cuda_support") in ("1", "true")  # noqa: SIM112
    return True


class Transport:
    """The C++ class of this name. It works on a duplicate of the communicator."""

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
