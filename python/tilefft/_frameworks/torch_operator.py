"""The operator `tilefft::run`, and the nodes by which autograd follows a task.

Plain tensors skip the operator, since its dispatch costs as much as a small transform. The operator
takes only tensors and plain values, so a saved graph runs in any process that has imported this.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from tilefft._engine.arguments import is_symbolic
from tilefft._engine.tracing import is_dynamo_tracing
from tilefft._frameworks.torch_machine import TorchMachine
from tilefft._operators import derivatives
from tilefft._operators.eager import repeater_of, run_now
from tilefft._operators.framework import Framework
from tilefft._operators.shapes import Like, like
from tilefft._operators.stored import from_text, to_text
from tilefft._operators.task import Task


@dataclass(slots=True)
class _Call:
    """Not a tuple, which torch.func would take apart."""

    library: Framework
    task: Task
    #: Runs it without autograd.
    run: Callable[[Sequence[Any]], torch.Tensor]
    #: Of its arrays.
    likes: list[Like]
    is_plain: bool


def _save(ctx: Any, call: _Call, arrays: Sequence[torch.Tensor]) -> None:
    """An array that a multilinear form has alone to differentiate for is not kept."""
    ctx.call, needs = call, ctx.needs_input_grad
    unread = needs.index(True) - 1 if call.task.form.is_multilinear and sum(needs) == 1 else None
    ctx.save_for_backward(*[None if i == unread else array for i, array in enumerate(arrays)])


def _backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    if is_dynamo_tracing():
        disabled: Any = torch.compiler.disable(_backward)
        return tuple(disabled(ctx, gradient))
    call, arrays, needs = ctx.call, ctx.saved_tensors, ctx.needs_input_grad
    library, task = call.library, call.task
    is_final = not torch.is_grad_enabled() and torch.autograd.forward_ad._current_level < 0
    is_final = is_final and call.is_plain and library.is_concrete(gradient)
    found: list[torch.Tensor | None] = [None]
    for i, own in enumerate(call.likes):
        if not needs[i + 1]:
            found.append(None)
        elif is_final:
            read = (*arrays[:i], *arrays[i + 1 :]) if task.form.is_multilinear else arrays
            work = derivatives.FinalGradient(task, i, own)
            found.append(run_now(library, work, [*read, gradient], TorchMachine))
        else:
            found.append(derivatives.pull_back(library.apply, task, arrays, i, own, gradient))
    return tuple(found)


def _jvp(ctx: Any, _: None, *tangents: torch.Tensor | None) -> Any:
    return derivatives.push_forward(
        ctx.call.library.apply, ctx.call.task, ctx.saved_tensors, tangents
    )


class _Node(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, call: _Call, *arrays: torch.Tensor) -> torch.Tensor:
        _save(ctx, call, arrays)
        if torch.autograd.forward_ad._current_level >= 0:
            ctx.save_for_forward(*arrays)
        return call.run(arrays)

    backward = staticmethod(_backward)
    jvp = staticmethod(_jvp)


#: `_Node.apply`, without its checks for torch.func.
_add_node = super(torch.autograd.Function, _Node).apply


class _FuncNode(torch.autograd.Function):
    """In the style that torch.func needs, which takes several times as long to call."""

    @staticmethod
    def forward(call: _Call, *arrays: torch.Tensor) -> torch.Tensor:
        return call.run([array.detach() for array in arrays])

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
        _save(ctx, inputs[0], inputs[1:])
        ctx.save_for_forward(*inputs[1:])

    @staticmethod
    def vmap(info: Any, in_dims: tuple[Any, ...], call: _Call, *arrays: Any) -> tuple[Any, int]:
        return derivatives.over_axis(
            call.library.apply, torch.movedim, call.task, arrays, in_dims[1:]
        ), 0

    backward = staticmethod(_backward)
    jvp = staticmethod(_jvp)


_remembered = functools.lru_cache(maxsize=256)(from_text)


def _task_of(job: str, numbers: Sequence[int]) -> Task:
    read = from_text if any(map(is_symbolic, numbers)) else _remembered
    return read(job, tuple(numbers), torch.get_num_threads())


class Operator:
    """There is one, which registers itself."""

    def __init__(self, library: Any) -> None:
        self._library = library
        self._registry = registry = torch.library.Library("tilefft", "DEF")
        tags = (torch.Tag.pt2_compliant_tag, torch.Tag.flexible_layout)
        registry.define("run(Tensor[] arrays, str job, SymInt[] numbers) -> Tensor", tags=tags)
        registry.impl("run", self._on_device, "CompositeExplicitAutograd")
        registry.impl("run", self._on_autograd, "Autograd", with_keyset=True)
        torch.library.register_fake("tilefft::run", self._on_fakes, lib=registry)
        self._op = torch.ops.tilefft.run.default

    def run(self, task: Task, arrays: Sequence[Any]) -> Any:
        return run_now(self._library, task, arrays, TorchMachine)

    def under_autograd(self, task: Task, arrays: Sequence[Any]) -> Any:
        return _add_node(self._call(task, arrays, functools.partial(self.run, task)), *arrays)  # type: ignore[no-untyped-call]

    def under_func(self, task: Task, arrays: Sequence[Any]) -> Any:
        call = self._call(task, arrays, functools.partial(self._library.apply, task))
        return _FuncNode.apply(call, *arrays)  # type: ignore[no-untyped-call]

    def repeater(self, task: Task, arrays: Sequence[Any]) -> Callable[[Sequence[Any]], Any]:
        run = repeater_of(self._library, task, arrays) or functools.partial(self.run, task)
        if not any(map(self._library.is_tracked, arrays)):
            return run
        call = self._call(task, arrays, run)
        return lambda arrays: _add_node(call, *arrays)  # type: ignore[no-untyped-call]

    def dispatch(self, task: Task, arrays: Sequence[Any]) -> Any:
        return self._op(list(arrays), *to_text(task, torch.get_num_threads()))

    def _call(self, task: Task, arrays: Sequence[Any], run: Any) -> _Call:
        is_plain = all(map(self._library.is_concrete, arrays))
        return _Call(self._library, task, run, [like(array) for array in arrays], is_plain)

    def _on_device(self, arrays: list[Any], job: str, numbers: list[int]) -> Any:
        if any(array.device != arrays[0].device for array in arrays):
            devices = ", ".join(str(array.device) for array in arrays)
            raise ValueError(f"arrays: they are on {devices}. Move them to one device.")
        return self.run(_task_of(job, numbers), arrays)

    def _on_fakes(self, arrays: list[Any], job: str, numbers: list[int]) -> Any:
        task = _task_of(job, numbers)
        shape = task.result_shape([tuple(array.shape) for array in arrays])
        return arrays[0].new_empty(shape, dtype=self._library.type_named(task.dtype))

    def _on_autograd(self, keys: Any, arrays: list[Any], job: str, numbers: list[int]) -> Any:
        def below(arrays: Sequence[Any]) -> Any:
            with torch._C._AutoDispatchBelowAutograd():
                rest = keys & torch._C._after_autograd_keyset
                return self._op.redispatch(rest, list(arrays), job, numbers)

        needs_grad = torch.is_grad_enabled() and any(array.requires_grad for array in arrays)
        if not needs_grad and torch.autograd.forward_ad._current_level < 0:
            return below(arrays)
        return _Node.apply(self._call(_task_of(job, numbers), arrays, below), *arrays)  # type: ignore[no-untyped-call]
