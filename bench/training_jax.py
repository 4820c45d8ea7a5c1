"""JAX's rows of the training suite: a dealiased step of the Navier-Stokes equations."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from navier_stokes import AXES, Transforms, step, taylor_green
from python_timing import Entry, times_in_turns


class Row(NamedTuple):
    name: str
    n: int
    with_gradient: bool


def their_fine_grid(modes: Any) -> Any:
    n = modes.shape[-3]
    for axis in (1, 2):
        low, high = jnp.split(modes, 2, axis)
        modes = jnp.concatenate([low, jnp.zeros_like(low), high], axis)
    return jnp.fft.irfftn(modes, (3 * n // 2,) * 3, AXES, "forward")


def their_modes(field: Any) -> Any:
    half = field.shape[-1] // 3
    modes = jnp.fft.rfftn(field, None, AXES, "forward")[..., :half]
    for axis in (1, 2):
        low, _, high = jnp.split(modes, 3, axis)
        modes = jnp.concatenate([low, high], axis)
    return modes


def rows(device: str) -> Iterator[Row]:
    for n in (128, 200) if device == "cuda" else (64,):
        for with_gradient in (False, True):
            name = f"Navier-Stokes step, {n}^3 to {3 * n // 2}^3"
            yield Row(name + (", with its gradient" if with_gradient else ""), n, with_gradient)


def measure(row: Row, compiles: bool) -> Entry:
    def advance(transforms: Transforms, u: Any) -> Any:
        if not row.with_gradient:
            return step(u, 1e-3, 0.01, transforms)
        result, pull_back = jax.vjp(lambda u: step(u, 1e-3, 0.01, transforms), u)
        return result + pull_back(u)[0]

    start = taylor_green(row.n)
    ways = {"tilefft": Transforms(), "compiled": Transforms(their_fine_grid, their_modes)}
    programs = {
        name: jax.jit(partial(advance, way)).lower(start).compile() for name, way in ways.items()
    }
    ours, theirs = (program(start) for program in programs.values())
    if not jnp.linalg.norm(ours - theirs) < 1e-5 * jnp.linalg.norm(theirs):
        raise ValueError(f"{row.name}: tilefft's results are not jnp.fft's")
    latest = [start]

    def run(program: Any) -> None:
        latest[0] = program(start)

    calls: dict[str, Any] = {name: partial(run, program) for name, program in programs.items()}
    sizes: dict[str, Any] = {name: program.memory_analysis() for name, program in programs.items()}
    return {
        "ms": times_in_turns(calls, lambda: latest[0].block_until_ready(), 15),
        "mib": {
            n: (s.temp_size_in_bytes + s.output_size_in_bytes) / 2**20 for n, s in sizes.items()
        },
    }
