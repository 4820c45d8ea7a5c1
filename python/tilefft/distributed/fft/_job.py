"""Translates one rank's arguments into those of the engine."""

from __future__ import annotations

import re
import sys
from typing import Any

from tilefft import _core
from tilefft._engine.arguments import bounded, integers
from tilefft._engine.fusion import PLAIN, Fusion, PlacedFusion, crop_bounds, place
from tilefft._engine.job import Request, axes_and_size, crop_windows, engine_step
from tilefft._engine.library import library_of
from tilefft._engine.workers import count_workers
from tilefft.distributed._boxes import Box, Slab, as_distribution
from tilefft.distributed._context import DistributedContext
from tilefft.distributed.fft._options import FFTDirection, FFTOptions

_TYPES = ("float32", "float64", "complex64", "complex128")


def _lengths(given: Any, axes: tuple[int, ...], rank: int) -> tuple[int, ...]:
    """Checked on each rank, since a crop needs them before the engine has seen them."""
    s = integers(given, "s") or ()
    if s and axes and len(s) != len(axes):
        raise ValueError(f"s: it is {s}, for the axes {axes}. Give one length for each axis.")
    if s and not axes and not 2 <= len(s) <= min(rank, 3):
        raise ValueError(
            f"s: it is {s}, for a {rank}-D operand. Give the lengths of its last 2 or 3 axes."
        )
    if any(n < 1 and n != -1 for n in s):
        raise ValueError(f"s: it is {s}. Give lengths of at least 1, or -1 for the input's.")
    return s


class Job:
    def __init__(
        self,
        shape: tuple[int, ...],
        dtype: str,
        device: int,
        distribution: Any,
        given: FFTOptions,
        facts: dict[str, Any],
    ) -> None:
        """It is local, and adds to `facts` what `place` needs to be the same on every rank."""
        if dtype not in _TYPES:
            raise ValueError(f"dtype: it is {dtype}. Use one of {', '.join(_TYPES)}.")
        self.distribution = as_distribution(distribution)
        self.fft_type = given.fft_type or ("C2C" if dtype.startswith("complex") else "R2C")
        self._layout = _core.View(dtype, shape, (), device)
        self._crop = crop_bounds(given.crop)
        options = self._options = _core.DistributedOptions()
        options.axes = integers(given.axes, "axes") or ()
        options.size = _lengths(given.s, options.axes, len(shape))
        if not options.axes and not options.size and len(shape) not in (2, 3):
            raise ValueError(
                f"shape: {shape} is not 2-D or 3-D. For a batch, list the axes to transform."
            )
        options.offset = integers(given.offset, "offset") or ()
        options.fft_order = bool(given.fft_order)
        options.kind = _core.Kind[self.fft_type.lower()]
        options.reshape = given.keeps_slab
        options.round_bytes = bounded(given.round_bytes, "round_bytes", 0, sys.maxsize)
        options.effort = _core.Effort[given.effort]
        options.workers = count_workers(given.workers)
        if given.norm is not None:
            options.norm = _core.Norm[given.norm]
        is_slab = isinstance(self.distribution, Slab)
        facts["distribution"] = self.distribution if is_slab else "boxes"
        facts.update(fft_type=self.fft_type, crop=self._crop, filter=given.filter is not None)
        if given.filter is not None:
            options.set_filter(self._layout)  # Until the spectrum's box is known.
        #: The layouts of the steps' arrays, their addresses, and the arrays themselves.
        self._fusion = PLAIN
        self._addresses: list[int] = []
        self._held: list[Any] = []
        self._has_filter = given.filter is not None
        self._plain_key = (
            *(self._layout, self.distribution, self._crop, options.axes, options.size),
            *(options.offset, options.fft_order, options.kind, options.reshape),
            *(options.round_bytes, options.effort, options.workers, options.norm),
        )

    @property
    def key(self) -> tuple[Any, ...]:
        """All that this rank knows of the plans that it makes."""
        return (*self._plain_key, self._options.last_axis_parity, self._fusion)

    @property
    def is_fused(self) -> bool:
        return self._has_filter or bool(self._fusion.load or self._fusion.store)

    def take_steps(self, operand: Any, given: FFTOptions, spectrum: Any = None) -> None:
        """It is local. The filter can be given once the job is placed."""
        fusion: Fusion = {"load": given.load, "store": given.store, "filter": spectrum}
        if any(value is not None for value in fusion.values()):
            placed = place(fusion, library_of(operand), operand, self._layout)
            self._fusion, self._addresses, self._held = placed
        self._options.load = [engine_step(step) for step in self._fusion.load]
        self._options.store = [engine_step(step) for step in self._fusion.store]
        if self._fusion.filter is not None:
            self._options.set_filter(self._fusion.filter)

    def bound(self, plan: _core.DistributedPlan) -> _core.DistributedPlan:
        """The plan, on this job's arrays."""
        return plan.with_arrays(self._options, self._addresses) if self._addresses else plan

    @property
    def _engine_distribution(self) -> Any:
        if isinstance(self.distribution, Slab):
            return self.distribution.partition_dim
        return tuple(tuple(box) for box in self.distribution)

    def place(self, context: DistributedContext, parity: str | None) -> _core.Placement:
        """Collective. Without a parity, boxes settle it."""
        if parity is not None:
            self._options.last_axis_parity = _core.Parity[parity]
        if self._crop:
            global_shape = self._global_shape(context)
            with context._agreement("crop"):
                self._options.crop = self._crops(global_shape, parity)
        try:
            self.placement = _core.placement_of(
                context._engine, self._layout, self._engine_distribution, self._options
            )
        except ValueError as error:
            error.args = (re.sub(r"\bsize:", "s:", str(error)),)  # The engine's name for it.
            raise
        return self.placement

    def _global_shape(self, context: DistributedContext) -> tuple[int, ...]:
        """The open end of a slice needs it, before the engine has checked anything."""
        shape, gather = list(self._layout.shape), context._transport.gather_objects
        if isinstance(self.distribution, Slab):
            axis = self.distribution.partition_dim
            lengths = gather(shape[axis : axis + 1])
            return tuple(
                sum(n[0] for n in lengths) if a == axis else n for a, n in enumerate(shape)
            )
        boxes: list[Box] = [box for box in gather(self.distribution[0]) if all(box.shape())]
        lowers = zip(*(box.lower for box in boxes), strict=False)
        uppers = zip(*(box.upper for box in boxes), strict=False)
        return tuple(max(up) - min(low) for low, up in zip(lowers, uppers, strict=True))

    def _crops(self, global_shape: tuple[int, ...], parity: str | None) -> list[_core.Crop]:
        family = {"C2C": "fft", "R2C": "rfft", "C2R": "irfft"}[self.fft_type]
        request = Request(family, self._options.size or None, self._options.axes or None, None)
        axes, size = axes_and_size(request, global_shape)
        if family == "irfft" and (request.s or (-1,))[-1] == -1:
            size = (*size[:-1], 2 * global_shape[axes[-1]] - (1 if parity == "odd" else 2))
        fusion = PlacedFusion(self._crop, filter=self._layout if self._has_filter else None)
        return [_core.Crop(*ends) for ends in crop_windows(request, size, fusion)]

    def plan(self, context: DistributedContext, direction: FFTDirection) -> _core.DistributedPlan:
        self._options.direction = _core.Direction[direction.name.lower()]
        return _core.DistributedPlan(
            context._engine, self.placement.input.view, self._engine_distribution, self._options
        )
