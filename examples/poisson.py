"""Solves ∇²u = f on a periodic cube that is spread over the ranks.

mpirun -n 4 python3 -m mpi4py poisson.py
"""

import numpy as np
from mpi4py import MPI
from numpy.typing import NDArray

from tilefft import distributed
from tilefft.distributed.distribution import Box
from tilefft.distributed.fft import Slab, allocate_operand, rfft

world = MPI.COMM_WORLD
distributed.initialize(None, world)
n = 48

# This rank's planes of the grid, and a solution to compare with.
planes = Slab.X.box(world.rank, (n, n, n))
x, y, z = (2 * np.pi / n * index for index in np.ogrid[planes.slices])
exact = np.sin(x) * np.cos(2 * y) * np.sin(3 * z)

f = allocate_operand(planes.shape(), np, distribution=Slab.X)
f[...] = -(1 + 2**2 + 3**2) * exact


def green(modes: Box) -> NDArray[np.float64]:
    """-1 / k² on this rank's box of the spectrum, and 0 for the mean."""
    squares = sum(np.minimum(index, n - index) ** 2 for index in np.ogrid[modes.slices])
    return -1 / np.where(squares == 0, np.inf, squares)


# One call goes to the spectrum, multiplies that where it lies, and comes back.
u = rfft(f, distribution=Slab.X, options={"filter": green})

error = world.allreduce(np.abs(u - exact).max(initial=0), MPI.MAX)
if world.rank == 0:
    print(f"largest error on {world.size} ranks: {error:.1e}")
assert error < 1e-12
