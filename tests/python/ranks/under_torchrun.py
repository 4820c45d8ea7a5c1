"""A program for nvmath 1.1 on a PyTorch process group. Every rank runs it, without MPI."""

import sys

import numpy as np
import torch
import torch.distributed as dist

from tilefft import distributed
from tilefft.distributed.distribution import Slab, redistribute

dist.init_process_group("gloo")
whole = torch.from_numpy(np.random.default_rng(0).standard_normal((11, 10, 12)))
odd_or_even = dist.new_subgroups_by_enumeration([[0, 2], [1]])[0]
for members, direct in [(None, True), (None, False), (odd_or_even, False), (odd_or_even, True)]:
    group = distributed.TorchProcessGroup(device_id="cpu", torch_process_group=members)
    distributed.initialize(None, group, backends=["nvshmem"], direct=direct)
    own = whole[Slab.X.box(group.rank, whole.shape).slices]
    grid = distributed.allocate_operand(
        own.shape, torch, input_dtype=own.dtype, distribution=Slab.X, memory_space="cpu"
    )
    grid[...] = own
    options = {"redistribute": False, "round_bytes": 512}
    modes = distributed.fft.rfft(grid, distribution=Slab.X, options=options)
    expected = torch.fft.rfftn(whole)
    torch.testing.assert_close(
        redistribute(modes, Slab.Y, Slab.Z), expected[Slab.Z.box(group.rank, expected.shape).slices]
    )
    distributed.finalize()
# A group that is made again must not meet what its last one left in PyTorch's store.
for _ in range(30):
    distributed.initialize(None, group)
    distributed.finalize()
assert "mpi4py.MPI" not in sys.modules
dist.destroy_process_group()

# Nor may it outlive the world that it was made in.
for _ in range(2):
    dist.init_process_group("gloo", store=dist.HashStore(), rank=0, world_size=1)
    distributed.initialize(None, distributed.TorchProcessGroup(device_id="cpu"))
    distributed.finalize()
    dist.destroy_process_group()
