"""Solves the Navier-Stokes equations in a periodic box with JAX, from a Taylor-Green vortex.

Products of fields are taken on a grid that is 3/2 as fine, so that they do not alias. The padding
on the way there and the crop on the way back happen inside the transforms.
"""

import functools
import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

import tilefft

AXES = (-3, -2, -1)


def to_fine_grid(modes: Any) -> Any:
    """From modes in the order of `rfftn`, without the last of its half spectrum."""
    n = modes.shape[-3]
    size, offset = (3 * n // 2,) * 3, (-n // 2, -n // 2, 0)
    return tilefft.irfftn(modes, size, AXES, "forward", offset=offset, fft_order=True)


def to_modes(field: Any) -> Any:
    half = field.shape[-1] // 3
    crop = (slice(-half, half), slice(-half, half), slice(half))
    return tilefft.rfftn(field, None, AXES, "forward", crop=crop, fft_order=True)


class Transforms(NamedTuple):
    to_fine_grid: Callable[[Any], Any] = to_fine_grid
    to_modes: Callable[[Any], Any] = to_modes


def waves(n: int) -> list[Any]:
    """The wave numbers along each axis."""
    whole = jnp.fft.fftfreq(n, 1 / n)
    return [whole[:, None, None], whole[:, None], whole[: n // 2]]


def cross(a: Any, b: Any) -> Any:
    return jnp.stack([a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)])


def rate(u: Any, viscosity: Any, transforms: Transforms) -> Any:
    """du/dt = u x curl u - grad p + viscosity laplace u, where p keeps u free of divergence."""
    n = u.shape[1]
    k = waves(n)
    squares = k[0] ** 2 + k[1] ** 2 + k[2] ** 2
    curl = 1j * cross(k, u)
    force = transforms.to_modes(cross(transforms.to_fine_grid(u), transforms.to_fine_grid(curl)))
    pressure = sum(k[i] * force[i] for i in range(3)) / jnp.maximum(squares, 1)
    force -= jnp.stack([wave * pressure for wave in k])
    # A wave of -n/2 has no mirror image on this grid.
    return jnp.where((k[0] > -n // 2) & (k[1] > -n // 2), force, 0) - viscosity * squares * u


@functools.partial(jax.jit, static_argnames="transforms")
def step(u: Any, viscosity: Any, dt: float, transforms: Transforms) -> Any:
    """The midpoint rule."""
    return u + dt * rate(u + dt / 2 * rate(u, viscosity, transforms), viscosity, transforms)


def taylor_green(n: int) -> Any:
    line = jnp.arange(3 * n // 2) * (4 * math.pi / (3 * n))
    x, y, z = jnp.meshgrid(line, line, line, indexing="ij")
    u, v = jnp.sin(x) * jnp.cos(y) * jnp.cos(z), -jnp.cos(x) * jnp.sin(y) * jnp.cos(z)
    return to_modes(jnp.stack([u, v, 0 * z]))


def final_energy(viscosity: Any, n: int = 32, steps: int = 10, dt: float = 0.01) -> Any:
    def advance(u: Any, _: None) -> tuple[Any, None]:
        return step(u, viscosity, dt, Transforms()), None

    u = jax.lax.scan(advance, taylor_green(n), length=steps)[0]
    return (to_fine_grid(u) ** 2).sum(0).mean() / 2


def main() -> None:
    viscosity, time = 1 / 1600, 0.1
    energy, slope = jax.jit(jax.value_and_grad(final_energy))(viscosity)
    print(f"energy {energy:.7f} at time {time}, and its derivative by the viscosity {slope:.5f}")
    # This early, nearly all the energy is still in the waves with k^2 = 3.
    expected = math.exp(-6 * viscosity * time) / 8
    if abs(energy - expected) > 1e-6 or abs(slope / (-6 * time * expected) - 1) > 1e-2:
        sys.exit(f"The energy should be {expected:.7f}.")


if __name__ == "__main__":
    main()
