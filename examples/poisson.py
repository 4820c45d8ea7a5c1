"""Solves ∇²u = f on a periodic cube that is spread over the ranks.

mpirun -n 4 python3 -m mpi4py poisson.py
"""

import numpy as np
from mpi4py import MPI

from tilefft import distributed
from tilefft.distributed.fft import FFTOptions, Slab, allocate_operand, irfft, rfft

world = MPI.COMM_WORLD
distributed.initialize(None, world)
n = 48

# This rank's planes of the grid, and a solution to compare with.
planes = Slab.X.box(world.rank, (n, n, n))
x, y, z = (2 * np.pi / n * index for index in np.ogrid[planes.slices])
exact = np.sin(x) * np.cos(2 * y) * np.sin(3 * z)

f = allocate_operand(planes.shape(), np, distribution=Slab.X)
f[...] = -(1 + 2**2 + 3**2) * exact

# The spectrum stays in the other slab, which saves an exchange each way.
options = FFTOptions(reshape=False, norm="backward")
spectrum = rfft(f, distribution=Slab.X, options=options)

modes = Slab.Y.box(world.rank, (n, n, n // 2 + 1))
squares = sum(np.minimum(index, n - index) ** 2 for index in np.ogrid[modes.slices])
spectrum /= np.where(squares == 0, np.inf, -squares)

u = irfft(spectrum, distribution=Slab.Y, options=options)

error = world.allreduce(np.abs(u - exact).max(initial=0), MPI.MAX)
if world.rank == 0:
    print(f"largest error on {world.size} ranks: {error:.1e}")
assert error < 1e-12
