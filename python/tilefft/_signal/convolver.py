"""Brings two arrays to a convolution's task: which axes it has, and in which type it works."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

from tilefft._core import Effort, Method, Mode
from tilefft._engine.cache import add_shortcut
from tilefft._engine.library import Library
from tilefft._engine.types import check_holds, is_complex, real_type, working_type
from tilefft._engine.workers import count_workers
from tilefft._operators.convolution import Convolution
from tilefft._operators.framework import run_task, task_repeater
from tilefft._operators.task import Task
from tilefft._signal.arrays import check_one_device


class Convolver(NamedTuple):
    library: Library
    mode: Mode
    method: Method
    effort: Effort
    #: Whether "auto" is a direct sum wherever SciPy's is, and not only where that is quickest.
    is_local: bool
    #: Of the result, if it is not the natural one.
    dtype: str | None = None

    def convolve(self, in1: Any, in2: Any, listed: tuple[int, ...], key: Hashable = None) -> Any:
        """A `key` may get a shortcut, which takes the two arrays."""
        library, given = self.library, in2
        if 0 in library.shape_of(in1) or 0 in library.shape_of(in2):
            return library.blank((0,), library.describe(in1)[1].device)
        axes, in2 = _convolved_axes(library, self.mode, listed, in1, in2)
        if not axes and self.dtype is None:
            return in1 * in2

        (signal, layout), (kernel, taps) = library.describe(in1), library.describe(in2)
        if not library.is_immutable:  # JAX places its arrays itself.
            check_one_device(layout, taps, "in1 and in2")
        precisions = {real_type(dtype) for dtype in (layout.dtype, taps.dtype, self.dtype) if dtype}
        precision = max(precisions)
        if len(precisions) > 1:
            signal = library.cast(signal, working_type(layout.dtype, precision))
            kernel = library.cast(kernel, working_type(taps.dtype, precision))
        natural = working_type(layout.dtype if is_complex(layout.dtype) else taps.dtype, precision)
        dtype = self.dtype or natural
        check_holds("dtype", dtype, natural)
        if not axes:
            return library.cast(library.cast(signal, natural) * kernel, dtype)

        effort = self.effort
        if effort is Effort.automatic and not library.has_fixed_shape(signal):
            effort = Effort.shared
        form = Convolution(
            self.mode.name,
            tuple(axis - signal.ndim for axis in axes),
            self.method.name,
            effort.name,
            self.is_local,
            count_workers(None, signal),
        )
        task = Task(form, dtype if real_type(dtype) == precision else natural)
        result = run_task(library, task, [signal, kernel])
        if key and signal is in1 and kernel is given and task.dtype == dtype:
            add_shortcut(key, task_repeater(library, task, [signal, kernel]))
        return library.cast(result, dtype)


def _convolved_axes(
    library: Library, mode: Mode, listed: tuple[int, ...], in1: Any, in2: Any
) -> tuple[tuple[int, ...], Any]:
    """Where either has one value, the convolution is a product, which broadcasting gives.

    Also returns the part of `in2` that such a product keeps.
    """
    signal, kernel = library.shape_of(in1), library.shape_of(in2)
    axes = tuple(
        axis for axis in listed if kernel[axis] > 1 and (signal[axis] > 1 or mode is Mode.circular)
    )
    for axis, (n, m) in enumerate(zip(signal, kernel, strict=True)):
        if axis not in axes and 1 not in (n, m) and n != m:
            raise ValueError(
                f"incompatible shapes for in1 and in2: {signal} and {kernel}. "
                f"Axis {axis} is not convolved, so the lengths must match, or one be 1."
            )
        if n == 1 < m and (mode is Mode.same or (mode is Mode.causal and axis in listed)):
            first = (m - 1) // 2 if mode is Mode.same else 0
            in2 = in2[(slice(None),) * axis + (slice(first, first + 1),)]
    return axes, in2
