"""Links as the array library's own operations, for the few that do not fit into a job."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tilefft._engine.types import real_type, type_name, working_type
from tilefft._operators.adjoint import Geometry
from tilefft._operators.links import Link, holds_reals, transform
from tilefft._operators.machine import Machine
from tilefft._operators.shapes import Like, aligned, along, like


def run_unfused(machine: Machine, x: Any, links: Sequence[Link], precision: str) -> Any:
    """`links` are settled, and hold no transform."""
    count = 0
    for link, last in zip(links, [None, *links], strict=False):
        x = machine.cast(x, working_type(type_name(x), precision))
        if link.name == "overlap_add":
            count = x.shape[link.arguments[0] - 1]
        if link.name == "normalize" and last:
            squares = machine.xp.broadcast_to(
                link.array**2, (*link.array.shape[:-2], count, link.array.shape[-1])
            )
            x = x * reciprocal(_overlap_add(machine, squares, *last.arguments))
        else:
            x = _run_link(machine, x, link)
    return x


def reciprocal(x: Any) -> Any:
    """But 0 of 0."""
    return (x != 0) / (x + (x == 0))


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
        return (_frames if name == "frames" else _overlap_add)(machine, x, *arguments)
    if name == "bands":
        return machine.matmul(x, link.array if link.is_conjugated else link.array.swapaxes(-1, -2))
    if name == "log":
        return xp.log(xp.where(x < arguments[0], arguments[0], x))
    unary = {"conjugate": xp.conj, "magnitude": xp.abs, "real_part": xp.real, "angle": xp.angle}
    return unary[name](x)


def part(x: Any, axis: int, start: int, stop: int) -> Any:
    """`axis` counts from the end."""
    return x[(..., slice(start, stop), *(slice(None),) * (-axis - 1))]


def _frames(
    machine: Machine, x: Any, axis: int, segment: int, hop: int, before: int, after: int, mode: str
) -> Any:
    xp, n = machine.xp, x.shape[axis]
    left, right = max(before, 0), max(after, 0)
    if mode == "constant":
        x = machine.pad(x, axis, left, right) if left or right else x
    else:
        pads = [part(x, axis, *stretch) for stretch in _pad_sources(mode, n, left, right)]
        if mode == "reflect":
            pads = [xp.flip(pad, (axis,)) for pad in pads]
        shapes = [
            (*x.shape[:axis], count, *x.shape[x.ndim + axis + 1 :]) for count in (left, right)
        ]
        head, tail = (xp.broadcast_to(pad, shape) for pad, shape in zip(pads, shapes, strict=True))
        x = xp.concatenate([head, x, tail], axis)
    return machine.frames(part(x, axis, left - before, left + n + after), axis, segment, hop)


def _overlap_add(
    machine: Machine, x: Any, axis: int, n: int, hop: int, before: int, after: int, mode: str
) -> Any:
    left, right = max(before, 0), max(after, 0)
    x = machine.overlap_add(x, axis, before + n + after, hop)
    x = machine.pad(x, axis, left - before, right - after) if min(before, after) < 0 else x
    result = part(x, axis, left, left + n)
    pads = part(x, axis, 0, left), part(x, axis, left + n, left + n + right)
    for pad, (start, stop) in zip(pads, _pad_sources(mode, n, left, right), strict=False):
        if mode != "circular":
            is_mirrored = mode == "reflect"
            pad = (
                machine.xp.flip(pad, (axis,)) if is_mirrored else pad.sum(axis=axis, keepdims=True)
            )
        result = result + machine.pad(pad, axis, start, n - stop)
    return result


def _pad_sources(mode: str, n: int, left: int, right: int) -> list[tuple[int, int]]:
    """The samples that fill the pad before a signal, and the one after it."""
    return {
        "constant": [],
        "reflect": [(1, left + 1), (n - 1 - right, n - 1)],
        "replicate": [(0, 1), (n - 1, n)],
        "circular": [(n - left, n), (0, right)],
    }[mode]


def _detrend(machine: Machine, x: Any, trend: str, *job: Any) -> Any:
    geometry = Geometry(transform(*job), tuple(x.shape))
    axis, count = geometry.inputs[0].axis, geometry.inputs[0].stored
    ramp = along(machine.arange(x.shape[axis], real_type(type_name(x))), axis)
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
