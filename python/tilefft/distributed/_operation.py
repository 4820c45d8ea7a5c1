"""What FFT and Redistribute share: an operand, the states of a plan, and freeing."""

from __future__ import annotations

import contextlib
import dataclasses
import logging
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from tilefft import _core
from tilefft._engine.arguments import device_name
from tilefft.distributed._context import DistributedContext, current_context
from tilefft.distributed._packages import Buffer, Package, package_of, stream_address
from tilefft.distributed._symmetric import check_symmetric

_Options = TypeVar("_Options")
_Self = TypeVar("_Self", bound="Operation")


def check_choice(name: str, given: Any, *choices: Any) -> None:
    if not any(isinstance(given, type(one)) and given == one for one in choices):
        *others, last = map(repr, choices)
        raise ValueError(f"{name}: it is {given!r}. Pass {', '.join(others)} or {last}.")


def copy_of_options(kind: type[_Options], given: Any) -> _Options:
    """From an instance, a dictionary or None. The copy is checked again."""
    if isinstance(given, kind):
        given = vars(given)
    if given is not None and not isinstance(given, Mapping):
        raise TypeError(f"options: it is a {type(given).__name__}. Pass {kind.__name__} or a dict.")
    names = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    if unknown := [name for name in given or () if name not in names]:
        raise TypeError(f"options: there is no {unknown[0]!r}. There are {', '.join(names)}.")
    return kind(**given or {})


class Operand(NamedTuple):
    array: Any
    package: Package
    dtype: str
    device: int
    buffer: Buffer

    @classmethod
    def of(cls, array: Any, context: DistributedContext, facts: dict[str, Any]) -> Operand:
        package = package_of(array)
        own = cls(
            array,
            package,
            package.dtype_name(array.dtype),
            package.device(array),
            package.buffer(array),
        )
        if own.device >= 0:
            check_symmetric(context, own.buffer)
        facts["package"], facts["dtype"] = package.name, own.dtype
        facts["memory_space"] = "cpu" if own.device < 0 else "cuda"
        facts["shape"] = f"{array.ndim} axes"
        return own

    @property
    def traits(self) -> dict[str, str]:
        """What another operand of the same plan must share."""
        return {
            "package": self.package.name,
            "dtype": self.dtype,
            "device": device_name(self.device),
        }


class Operation:
    _freed_error: type[Exception]

    def __init__(self) -> None:
        self._context = current_context()
        self._operand: Operand | None = None
        self._traits: dict[str, str] = {}
        self._plans: dict[Any, Any] = {}
        self._is_planned = self._is_freed = False
        self._bytes_sent = 0
        self.options: Any = None

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, kind: object, *exception: object) -> None:
        # An exception may be this rank's alone, and then the others do not come.
        self._free(is_collective=kind is None)

    @property
    def bytes_sent(self) -> int:
        """By this rank to the others, in all executions so far."""
        return self._bytes_sent

    def release_operand(self) -> None:
        """Lets go of the operand, until `reset_operand` gives another. It is local."""
        self._check_not_freed()
        self._operand = None

    def free(self) -> None:
        """Frees the plan and its workspace, but not the operand."""
        self._free(is_collective=True)

    def _free(self, is_collective: bool) -> None:
        if not self._is_freed:
            self._is_freed, self._operand = True, None
            self._release_workspace(is_collective)

    def _release_workspace(self, is_collective: bool = True) -> None:
        self._plans.clear()
        if is_collective and self._context._group is not None:
            self._context._release_unused(f"{type(self).__name__}.free")

    @property
    def _logger(self) -> logging.Logger:
        return self.options.logger or logging.getLogger()

    def _check_not_freed(self) -> None:
        if self._is_freed:
            name = type(self).__name__
            raise self._freed_error(f"this {name} has been freed. Make a new one.")

    @contextlib.contextmanager
    def _agreement(self, method: str) -> Iterator[dict[str, Any]]:
        if self._is_freed and self._context._group is None:
            self._check_not_freed()
        with self._context._agreement(f"{type(self).__name__}.{method}") as facts:
            self._check_not_freed()
            yield facts

    def _take(self, array: Any, facts: dict[str, Any]) -> Operand:
        """The first operand, or one like it."""
        operand = Operand.of(array, self._context, facts)
        self._traits = self._traits or operand.traits
        for name, planned in self._traits.items():
            if operand.traits[name] != planned:
                raise (TypeError if name == "package" else ValueError)(
                    f"operand: its {name} is {operand.traits[name]}, but the first operand's was "
                    f"{planned}. Keep that, or make a new {type(self).__name__}."
                )
        return operand

    def _ready(self, stream: Any, writes: bool) -> tuple[Operand, int]:
        """The operand of an execution, and its stream."""
        if not self._is_planned:
            raise RuntimeError("execute: there is no plan yet. Call plan() first.")
        if self._operand is None:
            raise RuntimeError("execute: the operand has been released. Call reset_operand().")
        self._operand.package.claim(self._operand.array, writes)
        return self._operand, stream_address(stream, self._operand.array, self._operand.device)

    def _run(self, plan: Any, *storage: Buffer, device: int, stream: int) -> None:
        before = plan.bytes_sent
        plan.run(*((buffer.address, buffer.size) for buffer in storage), stream)
        self._bytes_sent += plan.bytes_sent - before
        if self.options.blocking is True:
            _core.synchronize(device, stream)
