"""Keeps a task's batch axes sharded. Each device works on its own part, and a sum adds them up."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax._src.mesh import use_abstract_mesh  # It is public from JAX 0.7.
from jax.experimental.custom_partitioning import custom_partitioning
from jax.sharding import NamedSharding, PartitionSpec

from tilefft._operators.shapes import Shape
from tilefft._operators.task import Task


class Batch:
    """Which axes of a task's arrays, and then of its result, belong together."""

    def __init__(self, task: Task, shapes: Sequence[Shape]) -> None:
        self.shapes = [*shapes, task.result_shape(shapes)]
        lines = task.form.line_axes(max(map(len, self.shapes)))
        #: For each axis, its place from the end if it may be sharded.
        self.axes = [
            [None if axis in lines or shape[axis] == 1 else axis for axis in range(-len(shape), 0)]
            for shape in self.shapes
        ]

    def rule(self) -> str:
        """In Shardy's notation."""
        terms = [
            " ".join(
                f"own{i}x{j}" if axis is None else f"batch{-axis}" for j, axis in enumerate(axes)
            )
            for i, axes in enumerate(self.axes)
        ]
        return f"{', '.join(terms[:-1])} -> {terms[-1]}"

    def mesh_axes(self, specs: Sequence[Any], sizes: Any) -> dict[int | None, tuple[str, ...]]:
        """For each batch axis, those of the first array that divides it evenly over some."""
        chosen: dict[int | None, tuple[str, ...]] = {}
        for axes, shape, spec in zip(self.axes, self.shapes, specs, strict=False):
            for axis, length, entry in zip(axes, shape, spec, strict=False):
                names = (entry,) if isinstance(entry, str) else tuple(entry or ())
                is_free = not any(name in used for name in names for used in chosen.values())
                parts = math.prod(sizes[name] for name in names)
                if axis is not None and names and is_free and length % parts == 0:
                    chosen.setdefault(axis, names)
        return chosen

    def specs(self, chosen: dict[int | None, tuple[str, ...]]) -> list[Any]:
        return [PartitionSpec(*(chosen.get(axis) for axis in axes)) for axes in self.axes]


def without_mesh() -> Any:
    """For the work of one device. The mesh in force would put its shardings on that too."""
    return use_abstract_mesh(jax.sharding.AbstractMesh((), ()))


def partitioned(task: Task, shapes: Sequence[Shape], run: Callable[..., Any]) -> Any:
    """``run(task, *arrays)``, which XLA may split. It runs a task on one device."""
    batch = Batch(task, shapes)

    def shardings(mesh: Any, arguments: Any) -> tuple[Any, list[Any]]:
        specs = [getattr(argument.sharding, "spec", ()) for argument in arguments]
        chosen = batch.mesh_axes(specs, mesh.shape)
        return chosen, [NamedSharding(mesh, spec) for spec in batch.specs(chosen)]

    def partition(mesh: Any, arguments: Any, result: Any) -> tuple[Any, ...]:
        chosen, (*inputs, output) = shardings(mesh, arguments)
        local = task._replace(shape=output.shard_shape(batch.shapes[-1]))
        summed = tuple(
            n for axis, names in chosen.items() if axis not in batch.axes[-1] for n in names
        )

        def on_shard(*arrays: Any) -> Any:
            with without_mesh():
                return jax.lax.psum(run(local, *arrays), summed)

        return mesh, on_shard, output, tuple(inputs)

    function = custom_partitioning(lambda *arrays: run(task, *arrays))
    function.def_partition(
        partition,
        infer_sharding_from_operands=lambda mesh, arguments, _: shardings(mesh, arguments)[1][-1],
        sharding_rule=batch.rule(),
    )
    return function
