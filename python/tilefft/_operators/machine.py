"""What evaluates a task: runs of the engine, and a few operations of the array library."""

from __future__ import annotations

import abc
from collections.abc import Sequence
from typing import Any, NamedTuple

from tilefft._core import ConvolutionOptions, Effort, Method, Mode, View
from tilefft._engine.execute import Key
from tilefft._operators.shapes import Like
from tilefft._operators.tables import Recipe


class DirectSum(NamedTuple):
    signal: View
    kernel: View
    output: View
    axes: tuple[int, ...]
    mode: str
    workers: int

    def options(self) -> ConvolutionOptions:
        return ConvolutionOptions(
            self.axes, Mode[self.mode], False, Method.direct, self.workers, Effort.automatic
        )


class Machine(abc.ABC):
    """It makes new arrays, and writes to no other. Axes count from the end."""

    xp: Any
    #: A GPU's index, or -1.
    device: int

    @abc.abstractmethod
    def readable(self, array: Any) -> tuple[Any, View]:
        """The array as the engine can take it, and its layout."""

    @abc.abstractmethod
    def run_job(self, key: Key, arrays: Sequence[Any]) -> Any:
        """The arrays are the input, and then those of a run's addresses."""

    @abc.abstractmethod
    def run_sum(self, job: DirectSum, signal: Any, kernel: Any) -> Any: ...

    @abc.abstractmethod
    def cast(self, array: Any, dtype: str) -> Any: ...

    @abc.abstractmethod
    def zeros(self, wanted: Like) -> Any: ...

    def table(self, recipes: tuple[Recipe, ...], dtype: str) -> Any:
        """This and the rest are needed only for spectra and derivatives."""
        raise NotImplementedError

    def arange(self, count: int, dtype: str) -> Any:
        raise NotImplementedError

    def pad(self, x: Any, axis: int, before: int, after: int) -> Any:
        raise NotImplementedError

    def matmul(self, a: Any, b: Any) -> Any:
        raise NotImplementedError

    def frames(self, x: Any, axis: int, segment: int, hop: int) -> Any:
        """This and its adjoint take no pad."""
        raise NotImplementedError

    def overlap_add(self, x: Any, axis: int, length: int, hop: int) -> Any:
        raise NotImplementedError
