"""Runs a chain as one job of the engine. Only what the job has no room for is done around it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

from tilefft._engine.types import complex_type, real_type
from tilefft._operators.conjugates import settled
from tilefft._operators.job import PRODUCTS, Job, array_of
from tilefft._operators.links import (
    NONLINEAR,
    REAL_PART,
    Link,
    holds_reals,
    is_real_after,
    multiply,
    position_of_transform,
    scale,
)
from tilefft._operators.machine import Machine
from tilefft._operators.shapes import Like, broadcast
from tilefft._operators.tables import table_size
from tilefft._operators.unfused import conformed, run_unfused

#: On each side of a job.
_MOST_STEPS, _MOST_ARRAYS = 6, 2

_NOT_STEPS = {"frames", "detrend", "overlap_add", "normalize", "bands", "log", "restore"}


def run_chain(machine: Machine, x: Any, links: Sequence[Link], wanted: Like, terms: int = 1) -> Any:
    """The result is summed or broadcast to the wanted shape, and divided by `terms`."""
    precision = real_type(wanted.dtype)
    is_real = holds_reals(x)
    links = settled([*links, *[REAL_PART] * holds_reals(wanted)], is_real)
    middle = position_of_transform(links)
    if middle is None:
        links += [scale(1 / terms)] * (terms > 1)
        return conformed(machine, run_unfused(machine, x, links, precision), wanted)

    before, core, after = links[:middle], links[middle], links[middle + 1 :]
    family = core.arguments[0].family
    if family in ("irfft", "hfft") and is_real:
        x, before = _complex_first(machine, x, before, precision)
    is_trig = "fft" not in family
    has_room = not is_trig or holds_reals(x)
    early, load = _split_load(_merged(machine, before, precision), has_room)
    x = run_unfused(machine, x, early, precision)
    if family in ("irfft", "hfft") and holds_reals(x):
        x = machine.cast(x, complex_type(precision))

    is_real = is_real_after([*load, core], holds_reals(x))
    store, late = _split_store(_merged(machine, after, precision), has_room, is_real)
    end = _end_of(load, core, late, is_real_after(store, is_real))
    job = Job(machine, precision, x, load, core, store, end)
    late = late[len(end) :]
    if not late:
        job.fit(wanted)
    is_mean = terms > 1 and terms == math.prod(job.shape[axis] for axis in job.summed)
    late += [scale(1 / terms)] * (terms > 1 and not is_mean)
    return conformed(machine, run_unfused(machine, job.run(is_mean), late, precision), wanted)


def _end_of(load: list[Link], core: Link, late: list[Link], is_real: bool) -> list[Link]:
    """Those of the links after a job's steps that it can do to its frames."""
    names = [link.name for link in late[:2]]
    if not names or len(core.arguments[0].axes) > 1 or core.array is not None:
        return []
    if names[0] == "overlap_add" and not any(link.name == "frames" for link in load):
        end = late[: 2 if names[1:] == ["normalize"] else 1]
    elif names[0] == "bands" and is_real and load and load[0].name == "frames":
        end = late[: 2 if names[1:] == ["log"] else 1]
    else:
        return []
    # The engine takes one window or matrix for the whole batch.
    is_shared = all(link.array is None or math.prod(link.array.shape[:-2]) == 1 for link in end)
    return end if is_shared else []


def _complex_first(
    machine: Machine, x: Any, links: list[Link], precision: str
) -> tuple[Any, list[Link]]:
    """A C2R takes complex input, so a real one changes places with its first complex factor."""
    for i, link in enumerate(links):
        if link.name == "multiply" and not holds_reals(link.array):
            if link.array.shape[-x.ndim :] == broadcast(link.array.shape, x.shape):
                return link.array, [*links[:i], multiply(x), *links[i + 1 :]]
        if link.name not in (*PRODUCTS, "scale"):
            break
    return x, links


def _merged(machine: Machine, links: list[Link], precision: str) -> list[Link]:
    """While a side has too many arrays, multiplies its two smallest real ones together."""
    links = list(links)
    while sum(link.name in PRODUCTS for link in links) > _MOST_ARRAYS:
        pairs = [
            (i, j)
            for i, j in itertools.combinations(range(len(links)), 2)
            if _is_real_product(links[i]) and _is_real_product(links[j])
            if not any(link.name in NONLINEAR | _NOT_STEPS for link in links[i:j])
        ]
        if not pairs:
            break
        i, j = min(pairs, key=lambda pair: sum(_size(links[k]) for k in pair))
        one, other = links[i], links.pop(j)
        if one.name == other.name == "table":
            links[i] = Link("table", one.arguments + other.arguments)
        else:
            links[i] = multiply(math.prod(array_of(machine, k, precision) for k in (one, other)))
    return links


def _is_real_product(link: Link) -> bool:
    return link.name == "table" or (link.name == "multiply" and holds_reals(link.array))


def _size(link: Link) -> int:
    return table_size(link.arguments) if link.name == "table" else math.prod(link.array.shape)


def _fits(steps: Sequence[Link]) -> bool:
    names = [step.name for step in steps]
    return (
        len(names) <= _MOST_STEPS
        and sum(name in PRODUCTS for name in names) <= _MOST_ARRAYS
        and _NOT_STEPS.isdisjoint(names)
    )


def _split_load(links: list[Link], has_room: bool) -> tuple[list[Link], list[Link]]:
    for start in range(len(links) if has_room else 0):
        steps = links[start:]
        for name in ("frames", "detrend"):
            steps = steps[1:] if steps and steps[0].name == name else steps
        if _fits(steps):
            return links[:start], links[start:]
    return links, []


def _split_store(links: list[Link], has_room: bool, is_real: bool) -> tuple[list[Link], list[Link]]:
    """Real results stay real in a job."""
    for stop in range(len(links) if has_room else 0, 0, -1):
        steps = [link for link in links[:stop] if link.name != "cross"]
        if _fits(steps) and (not is_real or is_real_after(steps, True)):
            return links[:stop], links[stop:]
    return [], links
