"""Evaluates a task at once, on arrays that have memory.

Working out a task's jobs takes longer than a small one runs. So where a task turns out to be
nothing but runs of the engine, those are kept, and the next call with these layouts repeats them.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from tilefft import _core
from tilefft._core import View
from tilefft._engine.cache import add_shortcut, shortcuts, with_room
from tilefft._engine.constants import in_use
from tilefft._engine.execute import Key, run_anew
from tilefft._engine.library import Library
from tilefft._operators.derivatives import FinalGradient
from tilefft._operators.machine import DirectSum, Machine
from tilefft._operators.shapes import Like
from tilefft._operators.task import Task

Work = Task | FinalGradient

#: Takes an input and a list of other arrays.
Run = Callable[[Any, list[Any]], Any]


class EagerMachine(Machine):
    def __init__(self, library: Library, arrays: Sequence[Any]) -> None:
        self.library, self.xp = library, library.xp
        self.device = library.layout(arrays[0]).device
        #: The task's arrays, and then each constant and each result.
        self._values = list(arrays)
        self._runs: list[tuple[Run, int, list[int]]] = []
        self._can_repeat = len(set(map(id, arrays))) == len(arrays)

    def readable(self, array: Any) -> tuple[Any, View]:
        array = self.library.plain(array)
        return array, self.library.layout(array)

    def cast(self, array: Any, dtype: str) -> Any:
        return self.library.cast(array, dtype)

    def run_job(self, key: Key, arrays: Sequence[Any]) -> Any:
        source, *addresses = map(self.library.address, arrays)
        runner, result = run_anew(self.library, key, source, addresses)
        return self._record(self.library.repeater(runner, arrays[0], result), arrays, result)

    def run_sum(self, job: DirectSum, signal: Any, kernel: Any) -> Any:
        run = functools.partial(_sum_directly, self.library, job, job.options())
        return self._record(run, [signal, kernel], run(signal, [kernel]))

    def zeros(self, wanted: Like) -> Any:
        array, _ = self.library.empty(wanted.shape, wanted.dtype, self.device)
        array[...] = 0
        return array

    def constant(self, array: Any) -> Any:
        """Lets later runs read an array from `constants`."""
        library = self.library
        return self._record(lambda x, arrays: in_use(library, array), self._values[:1], array)

    def packed(self, result: Any, arrays: Sequence[Any]) -> Any:
        """As an operator's result must be: contiguous, and in memory of its own."""
        return result

    def repeater(self, result: Any) -> Callable[[Sequence[Any]], Any] | None:
        if not (self._can_repeat and self._runs and result is self._values[-1]):
            return None
        runs = self._runs
        if len(runs) == 1 and runs[0][1:] == (0, []):
            only = runs[0][0]
            return lambda arrays: only(arrays[0], [])

        def repeat(arrays: Sequence[Any]) -> Any:
            values = list(arrays)
            for run, source, others in runs:
                values.append(run(values[source], [values[i] for i in others]))
            return values[-1]

        return repeat

    def _record(self, run: Run, arrays: Sequence[Any], result: Any) -> Any:
        places = {id(value): place for place, value in enumerate(self._values)}
        if self._can_repeat and all(id(array) in places for array in arrays):
            source, *others = (places[id(array)] for array in arrays)
            self._runs.append((run, source, others))
            self._values.append(result)
        else:
            self._can_repeat = False
        return result


def _sum_directly(
    library: Library, job: DirectSum, options: Any, signal: Any, arrays: list[Any]
) -> Any:
    sink, at = job.output, library.address
    out, address = library.empty(sink.shape, sink.dtype, sink.device)
    views = job.signal.at(at(signal)), job.kernel.at(at(arrays[0])), sink.at(address)
    _core.convolve(*views, options, library.stream(sink.device))
    return out


def _key(library: Library, task: Work, arrays: Sequence[Any]) -> tuple[Any, ...]:
    return task, *map(library.layout_key, arrays)


def repeater_of(
    library: Library, task: Work, arrays: Sequence[Any]
) -> Callable[[Sequence[Any]], Any] | None:
    """For arrays with these layouts, if the task has run on some and can be repeated."""
    return shortcuts.get(_key(library, task, arrays))


@with_room
def run_now(
    library: Library, task: Work, arrays: Sequence[Any], kind: type[EagerMachine] = EagerMachine
) -> Any:
    """The arrays are of types that the engine loads."""
    arrays = [library.plain(array) for array in arrays]
    if repeat := repeater_of(library, task, arrays):
        return repeat(arrays)
    machine = kind(library, arrays)
    with library.on_device_of(arrays[0]):
        result = task.evaluate(machine, arrays)
    if repeat := machine.repeater(result):
        add_shortcut(_key(library, task, arrays), repeat)
        return result
    return machine.packed(result, arrays)
