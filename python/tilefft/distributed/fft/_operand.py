"""Arrays with room to be transformed in place."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from typing import Any, Literal

from tilefft.distributed._boxes import Box, Slab
from tilefft.distributed._context import current_context
from tilefft.distributed._operation import check_choice
from tilefft.distributed._packages import Package, package_named
from tilefft.distributed._symmetric import allocate_on_gpu, checked_shape, gpu_of
from tilefft.distributed.fft._job import Job
from tilefft.distributed.fft._options import FFTOptions


def _memory_space(package: Package, given: Any) -> str:
    check_choice("memory_space", given, None, "cpu", "cuda")
    if given is None and len(package.spaces) == 1:
        return package.spaces[0]
    if given not in package.spaces:
        spaces = " or ".join(map(repr, package.spaces))
        raise ValueError(f"memory_space: it is {given!r}. For {package.name}, pass {spaces}.")
    return str(given)


def allocate_operand(
    shape: Sequence[int],
    package: Any,
    *,
    input_dtype: Any = None,
    distribution: Slab | Sequence[Box],
    memory_space: Literal["cpu", "cuda"] | None = None,
    fft_type: Literal["C2C", "R2C", "C2R"] | None = None,
    logger: logging.Logger | None = None,
    axes: Sequence[int] | None = None,
    s: Sequence[int] | None = None,
    crop: Sequence[slice | None] | None = None,
    filter: Any = None,
) -> Any:
    """An uninitialised input, at the start of a buffer that also fits the output.

    `shape` is this rank's, and `package` is numpy, cupy or torch. The default dtype is real, so the
    default transform is R2C. A real slab has padded rows. On a GPU the buffer is symmetric memory,
    which `free_symmetric_memory` must free. Give `axes`, `s` and `crop` as in the transform's
    options, and with a `crop` the `filter` too.
    """
    context = current_context()
    with context._agreement("allocate_operand") as facts:
        own = package_named(package)
        space, lengths = _memory_space(own, memory_space), checked_shape(shape)
        dtype = own.dtype(input_dtype, "input_dtype")
        facts.update(package=own.name, memory_space=space, input_dtype=own.dtype_name(dtype))
        facts["shape"] = f"{len(lengths)} axes"
        options = FFTOptions(fft_type, axes=axes, s=s, crop=crop, filter=filter)
        device = -1 if space == "cpu" else gpu_of(context)
        job = Job(lengths, own.dtype_name(dtype), device, distribution, options, facts)
    placement = job.place(context, None)
    if device < 0:
        with context._agreement("allocate_operand"):
            buffer = own.allocate_on_cpu(placement.buffer_bytes)
    else:
        buffer = allocate_on_gpu(context, own, placement.buffer_bytes, False)
    (logger or logging.getLogger()).debug("allocated an operand of %d bytes", buffer.size)
    return own.array(buffer, dtype, lengths, placement.input.view.strides)
