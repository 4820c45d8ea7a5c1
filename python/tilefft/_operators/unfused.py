"""Links as the array library's own operations, for the few that do not fit into a job."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tilefft._engine.types import real_type, type_name, working_type
from tilefft._operators.adjoint import Geometry
from tilefft._operators.links import Link, holds_reals, transform
from tilefft._operators.machine import Machine
from tilefft._operators.shapes import Like, aligned, like


def run_unfused(machine: Machine, x: Any, links: Sequence[Link], precision: str) -> Any:
    """`links` are settled, and hold no transform."""
    for link in links:
        x = _run_link(machine, machine.cast(x, working_type(type_name(x), precision)), link)
    return x


def _run_link(machine: Machine, x: Any, link: Link) -> Any:
    xp, name, arguments = machine.xp, link.name, link.arguments
    if name == "scale":
        return x * (arguments[0] if arguments[0].imag else arguments[0].real)
    if name == "multiply":
        return x * machine.cast(link.array, working_type(type_name(link.array), type_name(x)))
    if name == "table":
        return x * machine.table(arguments, real_type(type_name(x)))
    if name == "sign":
        return x / xp.where(x == 0, 1, abs(x))
    if name == "squared_magnitude":
        return (x * xp.conj(x)).real
    if name == "detrend":
        return _detrend(machine, x, *arguments)
    if name == "restore":
        for axis, place, count in arguments:
            rest = x.shape[axis] - place
            head = machine.pad(part(x, axis, 0, place), axis, 0, count)
            x = xp.concatenate([head, part(x, axis, place, place + rest)], axis) if rest else head
        return x
    if name in ("frames", "overlap_add"):
        return getattr(machine, name)(x, *arguments)
    unary = {"conjugate": xp.conj, "magnitude": xp.abs, "real_part": xp.real, "angle": xp.angle}
    return unary[name](x)


def part(x: Any, axis: int, start: int, stop: int) -> Any:
    """`axis` counts from the end."""
    return x[(..., slice(start, stop), *(slice(None),) * (-axis - 1))]


def _detrend(machine: Machine, x: Any, trend: str, *job: Any) -> Any:
    geometry = Geometry(transform(*job), tuple(x.shape))
    axis, count = geometry.inputs[0].axis, geometry.inputs[0].stored
    ramp = machine.arange(x.shape[axis], real_type(type_name(x)))
    ramp = ramp.reshape(-1, *(1,) * (-axis - 1))
    kept = None
    for _, place, dropped in geometry.gaps():
        kept = machine.cast((ramp < place) | (ramp >= place + dropped), type_name(ramp))
    terms = [kept]
    if trend == "linear" and count > 1:
        ramp = ramp if kept is None else ramp * kept
        terms.append(ramp - ramp.sum() / count * (1 if kept is None else kept))
    # The second round removes what the rounding of a large trend leaves.
    for term in terms * 2:
        if term is None:
            x = x - x.mean(axis=axis, keepdims=True)
        else:
            x = x - term * ((x * term).sum(axis=axis, keepdims=True) / (term * term).sum())
    return x


def conformed(machine: Machine, x: Any, wanted: Like) -> Any:
    """Summed along the axes where `wanted` has length 1, and broadcast along the others."""
    if like(x) == wanted:
        return x
    rank = max(x.ndim, len(wanted.shape))
    own, shape = aligned(x.shape, rank), aligned(wanted.shape, rank)
    if summed := tuple(axis for axis in range(-rank, 0) if own[axis] > 1 == shape[axis]):
        x = x.sum(axis=summed, keepdims=True)
    x = machine.cast(x.real if holds_reals(wanted) else x, wanted.dtype)
    return machine.xp.broadcast_to(x, shape).reshape(wanted.shape)
