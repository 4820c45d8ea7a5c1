"""Which part of a global array a rank holds, and moves from one such tiling to another."""

from tilefft._core import BindDistributionError
from tilefft.distributed._boxes import Box, Distribution, Slab
from tilefft.distributed._move import Redistribute, RedistributeOptions, redistribute

__all__ = [
    "BindDistributionError",
    "Box",
    "Distribution",
    "Redistribute",
    "RedistributeOptions",
    "Slab",
    "redistribute",
]
