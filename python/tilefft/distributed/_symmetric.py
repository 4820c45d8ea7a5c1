"""Arrays in GPU memory that has one size on every rank, and that the ranks of a node map."""

from __future__ import annotations

import logging
import math
import sys
import weakref
from collections.abc import Sequence
from typing import Any

from tilefft import _core
from tilefft._engine.arguments import integers
from tilefft.distributed._context import DistributedContext, current_context
from tilefft.distributed._packages import Buffer, Package, package_named, package_of, packed_strides


class _Owner:
    """Lives as long as an array of one allocation does, even after that is freed."""

    def __init__(self, memory: _core.SymmetricMemory, device: int) -> None:
        self.address, self.size, self.device = memory.address, memory.bytes, device
        self.__cuda_array_interface__ = {
            "shape": (self.size,),
            "typestr": "|u1",
            "data": (self.address, False),
            "version": 3,
        }


_owners: weakref.WeakSet[_Owner] = weakref.WeakSet()


def _report_leak(context: DistributedContext, memory: _core.SymmetricMemory) -> None:
    if context._allocations.get(memory.address) is memory:
        logging.getLogger().error(
            "%d bytes of symmetric memory have no array left, and stay allocated until finalize. "
            "Call free_symmetric_memory on every rank.",
            memory.bytes,
        )


def gpu_of(context: DistributedContext) -> int:
    if context.device_id is None:
        raise RuntimeError("device_id: it was None, so there is no GPU. Initialize with one.")
    return context.device_id


def allocate_on_gpu(
    context: DistributedContext, package: Package, size: int, make_symmetric: bool
) -> Buffer:
    device = gpu_of(context)
    memory = _core.SymmetricMemory(context._engine, max(size, 1), device, make_symmetric)
    owner = _Owner(memory, device)
    with context._agreement("allocate_symmetric_memory"):
        buffer = package.adopt(owner)
    context._allocations[owner.address] = memory
    _owners.add(owner)
    weakref.finalize(owner, _report_leak, context, memory).atexit = False
    return buffer


def allocation_at(context: DistributedContext, address: int) -> int | None:
    """The start of the one that holds the address."""
    held = context._allocations.items()
    return next((start for start, memory in held if 0 <= address - start < memory.bytes), None)


def check_symmetric(context: DistributedContext, buffer: Buffer) -> None:
    if allocation_at(context, buffer.address) is None:
        raise TypeError(
            "operand: it is on the GPU, but not in symmetric memory. Get it from allocate_operand "
            "or allocate_symmetric_memory."
        )


def _axis_order(given: Any, rank: int) -> Sequence[int]:
    if isinstance(given, str) and given in ("C", "F"):
        return range(rank) if given == "F" else range(rank - 1, -1, -1)
    order = integers(given, "axis_order") or ()
    if sorted(order) != list(range(rank)):
        raise ValueError(
            f'axis_order: {given!r} is no order of {rank} axes. Pass "C", "F", or each axis once.'
        )
    return order


def checked_shape(given: Any) -> tuple[int, ...]:
    shape = integers(given, "shape")
    if shape is None or min(shape, default=0) < 0:
        raise ValueError(f"shape: {given!r} is not one. Pass lengths of 0 or more.")
    return shape


def allocate_symmetric_memory(
    shape: int | Sequence[int],
    package: Any,
    *,
    dtype: Any = None,
    axis_order: str | Sequence[int] = "C",
    make_symmetric: bool = False,
    skip_symmetric_check: bool = False,
    logger: logging.Logger | None = None,
) -> Any:
    """An uninitialised array of cupy or torch, which `free_symmetric_memory` must free.

    `axis_order` may list the axes, fastest first. All ranks ask for as many bytes, unless one of
    the two flags raises them to the largest.
    """
    context = current_context()
    with context._agreement("allocate_symmetric_memory"):
        own = package_named(package)
        if "cuda" not in own.spaces:
            raise ValueError("package: numpy has no arrays on a GPU. Pass cupy or torch.")
        if make_symmetric and skip_symmetric_check:
            raise ValueError("make_symmetric and skip_symmetric_check are both set. Set only one.")
        lengths, element = checked_shape(shape), own.dtype(dtype, "dtype")
        strides = packed_strides(lengths, _axis_order(axis_order, len(lengths)))
        size = min(math.prod(lengths) * element.itemsize, sys.maxsize)
        gpu_of(context)
    buffer = allocate_on_gpu(context, own, size, bool(make_symmetric or skip_symmetric_check))
    (logger or logging.getLogger()).debug("allocated %d bytes of symmetric memory", buffer.size)
    return own.array(buffer, element, lengths, strides)


def _allocation_of(context: DistributedContext, array: Any, taken: list[int]) -> int:
    package = package_of(array)
    address = package.buffer(array).address if package.device(array) >= 0 else 0
    start = allocation_at(context, address)
    if start is not None and start not in taken:
        return start
    if any(0 <= address - owner.address < owner.size for owner in _owners):
        raise RuntimeError(
            "tensors: one has been freed already, or is of another context. A result shares its "
            "operand's memory, so free only one of the two."
        )
    raise TypeError(
        "tensors: one is not in symmetric memory. Free only GPU arrays that tilefft.distributed "
        "allocated."
    )


def free_symmetric_memory(*tensors: Any) -> None:
    """Frees the allocations that these arrays lie in. Every rank lists them in the same order."""
    context = current_context()
    starts: list[int] = []
    with context._agreement("free_symmetric_memory") as facts:
        for array in tensors:
            starts.append(_allocation_of(context, array, starts))
        order = list(context._allocations)
        facts["tensors"] = f"allocations {[order.index(start) for start in starts]}"
    for start in starts:
        context._allocations.pop(start).free()
