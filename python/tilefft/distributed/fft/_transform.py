"""The class FFT, and the functions that keep their plans."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from tilefft import _core
from tilefft.distributed._agreement import InvalidFFTState
from tilefft.distributed._boxes import Box, Slab, as_distribution
from tilefft.distributed._context import current_context
from tilefft.distributed._operation import Operand, Operation, copy_of_options
from tilefft.distributed._packages import package_of
from tilefft.distributed.fft._job import Job
from tilefft.distributed.fft._options import FFTDirection, FFTOptions, as_direction

_Distribution = Slab | Sequence[Box]
_Options = FFTOptions | dict[str, Any] | None


def _check_fits(operand: Operand, placement: _core.Placement) -> None:
    array, source, result = operand.array, placement.input.view, placement.output.view
    operand.package.claim(array, writes=True)
    if tuple(array.shape) != source.shape:
        raise ValueError(
            f"operand: its shape is {tuple(array.shape)}, but this rank's is {source.shape}. Keep "
            "that, or make a new FFT."
        )
    room = operand.buffer.size
    if operand.package.is_part_of_a_grid(array):
        room = min(room, source.shape[0] * source.strides[0] * array.itemsize)
    placement.check_room(room)
    # A stride of part of an element goes as 0, which no axis needs.
    placement.check_strides([0 if s % 1 else int(s) for s in operand.package.strides(array)])
    if operand.package.name == "torch" and operand.buffer.offset % np.dtype(result.dtype).itemsize:
        raise ValueError(
            f"operand: it starts within an element of the {result.dtype} result. Get it from "
            "allocate_operand."
        )


class FFT(Operation):
    """A transform that is planned once, and overwrites its operand in each execution."""

    _freed_error = InvalidFFTState

    def __init__(
        self,
        operand: Any,
        /,
        *,
        distribution: _Distribution,
        options: _Options = None,
        stream: Any = None,
    ) -> None:
        super().__init__()
        with self._agreement("__init__") as facts:
            self.options = copy_of_options(FFTOptions, options)
            first = self._take(operand, facts)
            job = self._job_for(first, distribution, facts)
            job.take_steps(operand, self.options)
        job.place(self._context, self.options.last_axis_parity)
        with self._agreement("__init__"):
            _check_fits(first, job.placement)
            if (spectrum := job.placement.spectrum) is not None:
                given = self.options.filter
                own = given(Box(*spectrum.box)) if callable(given) else given
                if own is None:
                    raise TypeError("filter: its function returned None. Return an array.")
                job.take_steps(operand, self.options, own)
        self._operand, self._job = first, job
        #: The job that starts from the other distribution, once there is one.
        self._other: Job | None = None

    @property
    def distribution(self) -> Slab | tuple[Box, Box]:
        return self._job.distribution

    @property
    def output_box(self) -> Box:
        """The part of the global result that this rank gets."""
        return Box(*self._job.placement.output.box)

    def _job_for(self, operand: Operand, distribution: Any, facts: dict[str, Any]) -> Job:
        shape = tuple(operand.array.shape)
        return Job(shape, operand.dtype, operand.device, distribution, self.options, facts)

    def _direction(self, given: Any) -> FFTDirection:
        kind = self._job.fft_type
        usual = FFTDirection.INVERSE if kind == "C2R" else FFTDirection.FORWARD
        direction = usual if given is None else as_direction(given)
        if direction != usual and kind != "C2C":
            raise ValueError(f"direction: {kind} is never {direction.name}. Pass {usual.name}.")
        return direction

    def _engine_plan(self, direction: FFTDirection) -> Any:
        key = (self._job, direction)
        if key not in self._plans:
            self._plans[key] = self._job.bound(self._new_plan(direction))
            self._logger.debug("planned:\n%s", self._plans[key].explain())
        return self._plans[key]

    def _new_plan(self, direction: FFTDirection) -> _core.DistributedPlan:
        return self._job.plan(self._context, direction)

    def plan(self, *, stream: Any = None, direction: Any = None) -> None:
        """Plans one direction. The other is planned if it is executed."""
        with self._agreement("plan") as facts:
            chosen = self._direction(direction)
            facts["direction"] = chosen.name
        self._engine_plan(chosen)
        self._is_planned = True

    def explain(self) -> str:
        """The local transforms and the exchanges between them. It is local, and needs a plan."""
        plans = [plan for (job, _), plan in self._plans.items() if job is self._job]
        if not plans:
            raise RuntimeError("explain: there is no plan yet. Call plan() first.")
        return str(plans[0].explain())

    def execute(
        self,
        *,
        direction: FFTDirection | int | str | None = None,
        stream: Any = None,
        release_workspace: bool = False,
        sync_symmetric_memory: bool = True,
    ) -> Any:
        """Returns the result, in the operand's buffer. The ranks always wait for each other."""
        with self._agreement("execute") as facts:
            operand, queue = self._ready(stream, writes=True)
            chosen = self._direction(direction)
            facts.update(direction=chosen.name, release_workspace=bool(release_workspace))
        self._run(self._engine_plan(chosen), operand.buffer, device=operand.device, stream=queue)
        if release_workspace:
            self._release_workspace()
        result = self._job.placement.output.view
        dtype = operand.package.dtype(result.dtype, "dtype")
        return operand.package.array(operand.buffer, dtype, result.shape, result.strides)

    def reset_operand(
        self, operand: Any = None, *, distribution: _Distribution | None = None, stream: Any = None
    ) -> None:
        """Takes another operand of the same package, dtype and device.

        A C2C may now start from the other slab, if `reshape` is False, or from its swapped boxes.
        """
        if operand is None:
            return self.release_operand()
        with self._agreement("reset_operand") as facts:
            taken = self._take(operand, facts)
            wanted = self.distribution if distribution is None else as_distribution(distribution)
            facts["distribution"] = wanted if isinstance(wanted, Slab) else "boxes"
        # A rank whose two boxes are equal cannot tell that they were swapped.
        changes = any(self._context._transport.gather_objects(wanted != self.distribution))
        job = self._reversed_job(taken, wanted) if changes else self._job
        with self._agreement("reset_operand"):
            _check_fits(taken, job.placement)
        if changes:
            self._job, self._other = job, self._job
        self._operand = taken

    reset_operand_unchecked = reset_operand

    def _reversed_job(self, operand: Operand, wanted: Slab | tuple[Box, Box]) -> Job:
        now = self.distribution
        with self._agreement("reset_operand") as facts:
            if isinstance(now, Slab):
                is_allowed = isinstance(wanted, Slab) and not self.options.keeps_slab
            else:
                is_allowed = wanted == now[::-1]
            if not is_allowed or self._job.fft_type != "C2C" or self._job.is_fused:
                raise ValueError(
                    f"distribution: it cannot change from {now} to {wanted}. Only a C2C with no "
                    "steps can go back: from the other slab if reshape is False, or from its "
                    "swapped boxes."
                )
            is_known = self._other is not None and self._other.distribution == wanted
            job = self._other if is_known and self._other else self._job_for(operand, wanted, facts)
        if not is_known:
            planned = self._job.placement.input.global_shape
            given = job.place(self._context, self.options.last_axis_parity).input.global_shape
            if given != planned:
                raise ValueError(
                    f"operand: its global shape is {given}, but the first operand's was {planned}. "
                    "Keep that, or make a new FFT."
                )
        return job


class _OneCall(FFT):
    """Its plan stays with the context, for the next call of the same job."""

    def _new_plan(self, direction: FFTDirection) -> _core.DistributedPlan:
        make = super()._new_plan
        return self._context._kept_plan((self._job.key, direction), lambda: make(direction))


def clear_plan_cache() -> None:
    """Frees the plans that the functions have kept, and their workspaces. It is collective."""
    current_context()._drop_plans(keep=0)


def _once(
    name: str, operand: Any, distribution: _Distribution, options: _Options, stream: Any
) -> Any:
    with current_context()._agreement(name):
        own = copy_of_options(FFTOptions, options)
        dtype = package_of(operand).dtype_name(operand.dtype)
        if name == "rfft" and dtype.startswith("complex"):
            raise RuntimeError(f"operand: it is {dtype}, but rfft takes real input. Use fft.")
        if name != "rfft" and not dtype.startswith("complex"):
            raise ValueError(f"operand: it is {dtype}, but {name} takes complex input. See rfft.")
        if name == "irfft":
            own.fft_type = "C2R"
    direction = FFTDirection.INVERSE if name.startswith("i") else FFTDirection.FORWARD
    transform = _OneCall(operand, distribution=distribution, options=own)
    transform.plan(direction=direction)
    return transform.execute(direction=direction, stream=stream)


def fft(
    operand: Any,
    /,
    *,
    distribution: _Distribution,
    sync_symmetric_memory: bool = True,
    options: _Options = None,
    stream: Any = None,
) -> Any:
    """The forward transform of complex input. The result takes the operand's buffer."""
    return _once("fft", operand, distribution, options, stream)


def ifft(
    operand: Any,
    /,
    *,
    distribution: _Distribution,
    sync_symmetric_memory: bool = True,
    options: _Options = None,
    stream: Any = None,
) -> Any:
    """The inverse transform of complex input. The result takes the operand's buffer."""
    return _once("ifft", operand, distribution, options, stream)


def rfft(
    operand: Any,
    /,
    *,
    distribution: _Distribution,
    sync_symmetric_memory: bool = True,
    options: _Options = None,
    stream: Any = None,
) -> Any:
    """From real input to half its spectrum. The result takes the operand's buffer."""
    return _once("rfft", operand, distribution, options, stream)


def irfft(
    operand: Any,
    /,
    *,
    distribution: _Distribution,
    sync_symmetric_memory: bool = True,
    options: _Options = None,
    stream: Any = None,
) -> Any:
    """From half a spectrum to real output. The result takes the operand's buffer."""
    return _once("irfft", operand, distribution, options, stream)
