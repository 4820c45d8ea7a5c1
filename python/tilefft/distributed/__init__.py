"""FFTs of arrays that are spread over ranks, with the interface of nvmath.distributed.

Every call that initialises, allocates, plans, executes or frees is collective. If it fails on any
rank, all of them raise the same error.
"""

from tilefft.distributed import distribution, fft, process_group, reshape
from tilefft.distributed._context import DistributedContext, finalize, get_context, initialize
from tilefft.distributed._symmetric import allocate_symmetric_memory, free_symmetric_memory
from tilefft.distributed.fft import allocate_operand
from tilefft.distributed.process_group import MPIProcessGroup, ProcessGroup, TorchProcessGroup

__all__ = [
    "DistributedContext",
    "MPIProcessGroup",
    "ProcessGroup",
    "TorchProcessGroup",
    "allocate_operand",
    "allocate_symmetric_memory",
    "distribution",
    "fft",
    "finalize",
    "free_symmetric_memory",
    "get_context",
    "initialize",
    "process_group",
    "reshape",
]
