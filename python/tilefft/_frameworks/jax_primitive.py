"""A task as a primitive of JAX's, with its rules for shapes, derivatives, vmap and lowering."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax._src import dispatch
from jax._src.pjit import auto_axes  # It is public from JAX 0.7.
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir
from jax.sharding import NamedSharding, PartitionSpec

from tilefft._frameworks.jax_machine import JaxMachine, pad
from tilefft._frameworks.jax_sharding import Batch, partitioned, without_mesh
from tilefft._operators import derivatives
from tilefft._operators.shapes import like
from tilefft._operators.task import Task

__all__ = ["apply", "pad", "with_doubles"]

_task_p = Primitive("tilefft")

#: What each device does of that. It appears only while a program is lowered.
_local_p = Primitive("tilefft_local")


def with_doubles() -> Any:
    # It was experimental before JAX 0.8.
    return (jax if hasattr(jax, "enable_x64") else jax.experimental).enable_x64(True)


def apply(task: Task, arrays: Sequence[Any]) -> Any:
    return _jitted(task, *arrays)


@functools.partial(jax.jit, static_argnums=0, inline=True)
def _jitted(task: Task, *arrays: Any) -> Any:
    """Outside jit, this compiles once for each task and layout, as jnp.fft does."""
    task = task.for_arrays(arrays)
    types = [jax.typeof(array) for array in arrays]

    def bind(*arrays: Any) -> Any:
        return _task_p.bind(*_varying_alike(arrays), task=task)

    explicit = [kind.sharding for kind in types if any(kind.sharding.spec)]
    if not explicit:
        return bind(*arrays)
    # Where a sharding is part of a type, the result's must be stated.
    batch, mesh = Batch(task, [kind.shape for kind in types]), explicit[0].mesh
    spec = batch.specs(batch.mesh_axes([kind.sharding.spec for kind in types], mesh.shape))[-1]
    return auto_axes(bind, out_sharding=NamedSharding(mesh, spec))(*arrays)


def _varying_alike(arrays: Sequence[Any]) -> list[Any]:
    """In shard_map, an array that all devices share is marked as differing where another does."""

    def varying(array: Any) -> Any:
        kind = jax.typeof(array)
        return kind.manual_axis_type.varying if hasattr(kind, "manual_axis_type") else kind.vma

    def mark(array: Any, axes: Any) -> Any:
        if hasattr(jax.lax, "pcast"):
            return jax.lax.pcast(array, axes, to="varying")
        return jax.lax.pvary(array, axes)  # type: ignore[attr-defined]

    every = frozenset().union(*map(varying, arrays))
    return [mark(a, tuple(every - varying(a))) if every - varying(a) else a for a in arrays]


def _result_type(*types: Any, task: Task) -> Any:
    shape = task.result_shape([kind.shape for kind in types])
    mesh = next(
        (k.sharding.mesh for k in types if not k.sharding.mesh.empty), types[0].sharding.mesh
    )
    sharding = NamedSharding(mesh, PartitionSpec(*(None,) * len(shape)))
    return types[0].update(
        shape=shape, dtype=jnp.dtype(task.dtype), weak_type=False, sharding=sharding
    )


def _jvp(arrays: Any, tangents: Any, *, task: Task) -> tuple[Any, Any]:
    known = [None if isinstance(tangent, ad.Zero) else tangent for tangent in tangents]
    return apply(task, arrays), derivatives.push_forward(apply, task, arrays, known)


def _transpose(cotangent: Any, *arrays: Any, task: Task) -> list[Any]:
    if isinstance(cotangent, ad.Zero):
        return [None] * len(arrays)
    return [
        derivatives.pull_back(apply, task, arrays, i, like(array.aval), cotangent, True)
        if ad.is_undefined_primal(array)
        else None
        for i, array in enumerate(arrays)
    ]


def _over_axis(arrays: Any, axes: Any, *, task: Task) -> tuple[Any, int]:
    return derivatives.over_axis(apply, jnp.moveaxis, task, arrays, axes), 0


def _lowered(function: Callable[..., Any], context: Any, values: Any) -> Any:
    """Below this, arrays have no mesh, and keep their types whatever the x64 mode has become."""
    inputs, outputs = (
        [jax.core.ShapedArray(kind.shape, kind.dtype) for kind in kinds]
        for kinds in (context.avals_in, context.avals_out)
    )
    with with_doubles(), without_mesh():
        lower = mlir.lower_fun(function, multiple_results=False)
        return lower(context.replace(avals_in=inputs, avals_out=outputs), *values)


def _lower(context: Any, *values: Any, task: Task) -> Any:
    shapes = [kind.shape for kind in context.avals_in]
    split = partitioned(task, shapes, lambda own, *arrays: _local_p.bind(*arrays, task=own))
    return _lowered(split, context, values)


def _lower_locally(on_gpu: bool, context: Any, *values: Any, task: Task) -> Any:
    machine = JaxMachine(jax.local_devices(backend="gpu")[0].local_hardware_id if on_gpu else -1)
    return _lowered(lambda *arrays: task.evaluate(machine, arrays), context, values)


_task_p.def_impl(functools.partial(dispatch.apply_primitive, _task_p))
_task_p.def_abstract_eval(_result_type)
_local_p.def_abstract_eval(_result_type)
ad.primitive_jvps[_task_p] = _jvp
ad.primitive_transposes[_task_p] = _transpose
batching.primitive_batchers[_task_p] = _over_axis
mlir.register_lowering(_task_p, _lower)
mlir.register_lowering(_local_p, functools.partial(_lower_locally, False), platform="cpu")
mlir.register_lowering(_local_p, functools.partial(_lower_locally, True), platform="cuda")
# Custom partitioning needs this, which has no public form.
dispatch.prim_requires_devices_during_lowering.add(_task_p)
