"""A convolution as a form, whose slots are the signal and the kernel.

Its result is a direct sum, or two jobs: the kernel's transform, and the signal's with that as its
filter. The signal's gradient is the same for a correlation. The kernel's is a cross spectrum,
summed over the batch, and the inverse transform of that. No spectrum of the signal is stored.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from tilefft import _core
from tilefft._core import ConvolutionOptions, Effort, Method, Mode, View
from tilefft._engine.fusion import PlacedFusion
from tilefft._engine.helpers import next_fast_len
from tilefft._engine.job import Request
from tilefft._engine.types import complex_type, real_type, type_name
from tilefft._operators.fused import run_chain
from tilefft._operators.links import (
    CONJUGATE,
    Link,
    frames,
    holds_reals,
    multiply,
    shape_after,
    transform,
)
from tilefft._operators.machine import DirectSum, Machine
from tilefft._operators.shapes import Like, Shape, broadcast
from tilefft._operators.task import Apply, Form
from tilefft._operators.unfused import conformed, part


def kept_part(mode: str, n: int, m: int) -> tuple[int, int]:
    """The start and the length of what a mode keeps of the full result. They may be symbolic."""
    if mode == "full":
        return 0, n + m - 1
    if mode == "valid":
        return (m - 1, n - m + 1) if n >= m else (n - 1, m - n + 1)
    return (m - 1) // 2 if mode == "same" else 0, n


class Convolution(NamedTuple):
    mode: str
    axes: tuple[int, ...]
    method: str = "auto"
    effort: str = "shared"
    #: Whether "auto" is a direct sum wherever SciPy's is, and not only where that is quickest.
    is_local: bool = False
    workers: int = 1

    @property
    def is_multilinear(self) -> bool:
        return True

    def line_axes(self, rank: int) -> set[int]:
        return set(self.axes)

    def result_shape(self, shapes: Sequence[Shape]) -> Shape:
        signal, kernel = shapes
        shape = list(broadcast(signal, kernel, self.axes))
        for axis in self.axes:
            shape[axis] = kept_part(self.mode, signal[axis], kernel[axis])[1]
        return tuple(shape)

    def for_shapes(self, shapes: Sequence[Shape]) -> Convolution:
        return self

    def linearized(
        self, slots: Sequence[Any], slot: int, apply: Apply
    ) -> list[tuple[Form, list[Any], int]]:
        return [(self, list(slots), slot)]

    def result(self, machine: Machine, slots: Sequence[Any], wanted: Like) -> Any:
        signal, kernel = slots[::-1] if self._swaps(*slots) else slots
        return _Jobs(self, machine, signal, kernel, signal, wanted.dtype).result(wanted)

    def gradient(
        self, machine: Machine, slots: Sequence[Any], hole: int, g: Any, is_transposed: bool
    ) -> Any:
        if self._swaps(*slots):
            slots, hole = slots[::-1], 1 - hole
        signal, kernel = slots
        jobs = _Jobs(self, machine, signal, kernel, signal if hole else g, type_name(g))
        return (jobs.for_kernel if hole else jobs.for_signal)(g, [CONJUGATE] * is_transposed)

    def _swaps(self, signal: Any, kernel: Any) -> bool:
        """Whether the kernel is so much the longer that it is better taken as the signal."""
        ratio = math.prod(kernel.shape[axis] / signal.shape[axis] for axis in self.axes)
        is_larger = math.prod(kernel.shape) > math.prod(signal.shape)
        return self.mode in ("full", "valid") and ratio > 4 and is_larger


class _Jobs:
    """`read` is the long array that is at hand, whose strides decide the order of the axes."""

    def __init__(
        self, form: Convolution, machine: Machine, signal: Any, kernel: Any, read: Any, dtype: str
    ) -> None:
        self._form, self._machine, self._signal, self._kernel = form, machine, signal, kernel
        self._precision = real_type(dtype)
        self._is_real = holds_reals(signal) and holds_reals(kernel)
        self._dtype = (real_type if self._is_real else complex_type)(dtype)
        options = (form.axes, Mode[form.mode], form.is_local, Method[form.method], 1)
        # For speed alone, a direct sum is not worth converting the signal, and loses on a GPU.
        may_sum = form.is_local or (type_name(signal) == self._dtype and machine.device < 0)
        self._is_direct = may_sum and _core.convolves_directly(
            signal.shape, kernel.shape, ConvolutionOptions(*options, Effort.automatic)
        )
        layout = View(self._dtype, signal.shape, machine.readable(read)[1].strides, machine.device)
        by_fft = ConvolutionOptions(*options[:2], False, Method.fft, 1, Effort[form.effort])
        axes, size, _, taps, effort = _core.convolution_job(
            layout, kernel.shape, self._is_real, by_fft
        )
        self._axes = tuple(axis - len(signal.shape) for axis in axes)
        self._request = Request(
            "rfft" if self._is_real else "fft",
            size,
            self._axes,
            None,
            workers=form.workers,
            is_planned=True,
        )
        self._taps, self._fusion = taps, PlacedFusion(effort=effort.name)
        #: Along each of the axes.
        self._n, self._m = ([a.shape[axis] for axis in self._axes] for a in (signal, kernel))
        self._kept = [kept_part(form.mode, n, m) for n, m in zip(self._n, self._m, strict=True)]

    def result(self, wanted: Like) -> Any:
        machine, signal, kernel = self._machine, self._signal, self._kernel
        if self._is_direct:
            return conformed(machine, self._sum(signal, kernel, self._form.mode), wanted)
        return run_chain(machine, signal, [self._filter(kernel, [], (), self._kept)], wanted)

    def for_signal(self, g: Any, flip: list[Link]) -> Any:
        machine, kernel, wanted = self._machine, self._kernel, self._signal
        starts = tuple(start for start, _ in self._kept)
        if not self._is_direct and not self._taps:
            # A conjugate spectrum correlates.
            link = self._filter(kernel, [CONJUGATE], starts, [(0, n) for n in self._n])
            return run_chain(machine, g, [*flip, link, *flip], wanted)

        kernel = machine.xp.flip(kernel, self._axes)
        kernel = kernel if flip or holds_reals(kernel) else machine.xp.conj(kernel)
        kept = [(m - 1 - start, n) for n, m, start in zip(self._n, self._m, starts, strict=True)]
        if not self._is_direct:
            return run_chain(machine, g, [self._filter(kernel, [], (), kept)], wanted)
        pairs = [(g.shape[axis], m) for axis, m in zip(self._axes, self._m, strict=True)]
        for mode in ("same", "valid") if all(n >= m for n, m in pairs) else ():
            if [kept_part(mode, n, m) for n, m in pairs] == kept:
                return conformed(machine, self._sum(g, kernel, mode), wanted)
        result = self._sum(g, kernel, "full")
        for axis, (start, count) in zip(self._axes, kept, strict=True):
            result = part(result, axis, start, start + count)
        return conformed(machine, result, wanted)

    def for_kernel(self, g: Any, flip: list[Link]) -> Any:
        machine, signal, request = self._machine, self._signal, self._request
        starts = [start for start, _ in self._kept]
        fusion = self._fusion
        if self._taps and len(self._axes) == 1:
            spectrum, starts = self._cross_in_blocks(g, flip), [self._m[0] - 1]
        else:
            if self._taps:
                lengths = zip(self._n, self._m, self._kept, strict=True)
                least = [
                    max(n + m - 1 - start, start + count, n, m) for n, m, (start, count) in lengths
                ]
                request = request._replace(
                    s=tuple(2 * next_fast_len(-(-n // 2), True) for n in least)
                )
            # One job takes two inputs of one shape.
            for axis in self._axes:
                excess = g.shape[axis] - signal.shape[axis]
                signal = machine.pad(signal, axis, 0, excess) if excess > 0 else signal
                g = machine.pad(g, axis, 0, -excess) if excess < 0 else g
            if flip and not holds_reals(g):
                g = machine.xp.conj(g)
            links = [transform(request, fusion), Link("cross", (), g)]
            spectrum = run_chain(machine, signal, links, self._spectrum_like(request))
        inverse = request._replace(family="irfft" if self._is_real else "ifft")
        crop = tuple((-start, m - start) for start, m in zip(starts, self._m, strict=True))
        links = [transform(inverse, fusion._replace(crop=crop)), *flip]
        return run_chain(machine, spectrum, links, self._kernel)

    def _cross_in_blocks(self, g: Any, flip: list[Link]) -> Any:
        """Each stretch of `g` meets the block of the signal that made it."""
        machine, xp, request = self._machine, self._machine.xp, self._request
        (axis,), (n,), (m,), ((start, count),) = self._axes, self._n, self._m, self._kept
        size = (request.s or ())[0]
        hop = size - (self._taps[0] - 1)
        blocks = -(-count // hop)
        before = m - 1 - start
        signal = machine.pad(
            self._signal, axis, before, max((blocks - 1) * hop + size - before - n, 0)
        )
        signal = part(signal, axis, 0, (blocks - 1) * hop + size)
        g = machine.pad(g, axis, 0, blocks * hop - count)
        index = (..., None, *(slice(None),) * -axis)
        link = transform(request, self._fusion)
        links = [frames(axis, hop, hop), *flip, link]
        stretches = Like(shape_after(links, tuple(g[index].shape)), complex_type(self._precision))
        spectra = run_chain(machine, g[index], links, stretches)
        links = [frames(axis, size, hop), link, CONJUGATE, multiply(spectra)]
        shape = self._spectrum_like(request).shape
        wanted = Like((*shape[:axis], 1, *shape[axis:]), stretches.dtype)
        return xp.reshape(run_chain(machine, signal[index], links, wanted), shape)

    def _spectrum_like(self, request: Request) -> Like:
        shape = shape_after([transform(request)], tuple(self._kernel.shape))
        return Like(shape, complex_type(self._precision))

    def _filter(
        self, kernel: Any, store: list[Link], offset: tuple[int, ...], kept: list[tuple[int, int]]
    ) -> Link:
        links = [transform(self._request, self._fusion), *store]
        spectrum = run_chain(self._machine, kernel, links, self._spectrum_like(self._request))
        crop = tuple((start, start + count) for start, count in kept)
        fusion = self._fusion._replace(offset=offset, crop=crop)
        return transform(self._request._replace(taps=self._taps), fusion, spectrum)

    def _sum(self, signal: Any, kernel: Any, mode: str) -> Any:
        machine, form = self._machine, self._form._replace(mode=mode)
        (signal, samples), (kernel, taps) = (
            machine.readable(machine.cast(array, self._dtype)) for array in (signal, kernel)
        )
        shape = form.result_shape([samples.shape, taps.shape])
        output = View(self._dtype, shape, (), machine.device)
        job = DirectSum(samples, taps, output, form.axes, mode, form.workers)
        return machine.run_sum(job, signal, kernel)
