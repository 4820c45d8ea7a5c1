"""Caches that forget what was used longest ago, each bounded in entries and in bytes.

They take no lock, so the child of a fork finds them whole: each step is one operation on a dict.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, ParamSpec, TypeVar

from tilefft import _core

_Value = TypeVar("_Value")
_Arguments = ParamSpec("_Arguments")

MOST_BYTES = 256 << 20

#: Short ways to cached values. It is emptied whenever a cache drops one, and so keeps none alive.
shortcuts: dict[Hashable, Callable[..., Any]] = {}
_MOST_SHORTCUTS = 512

_caches: list[Cache[Any]] = []
_clock = itertools.count()


@dataclass(slots=True)
class _Entry(Generic[_Value]):
    key: Hashable
    value: _Value
    size: int
    used: int


_size_of, _last_use = operator.attrgetter("size"), operator.attrgetter("used")


class Cache(Generic[_Value]):
    def __init__(self, most_entries: int) -> None:
        self.most_entries = most_entries
        self.entries: dict[Hashable, _Entry[_Value]] = {}
        _caches.append(self)

    def get(self, key: Hashable) -> _Value | None:
        entry = self.entries.get(key)
        if entry is None:
            return None
        entry.used = next(_clock)
        return entry.value

    def put(self, key: Hashable, value: _Value, size: int) -> _Value:
        """The newest entry stays whatever its size, so a repeated call always finds it."""
        self.entries[key] = _Entry(key, value, size, next(_clock))
        held = list(self.entries.values())
        size = sum(map(_size_of, held))
        if len(held) > self.most_entries or size > MOST_BYTES:
            shortcuts.clear()
            held.sort(key=_last_use, reverse=True)
            while len(held) > 1 and (len(held) > self.most_entries or size > MOST_BYTES):
                oldest = held.pop()
                size -= oldest.size
                self.entries.pop(oldest.key, None)
        return value


def add_shortcut(key: Hashable, function: Callable[..., Any]) -> None:
    if len(shortcuts) >= _MOST_SHORTCUTS:
        shortcuts.clear()
    shortcuts[key] = function


def clear_plan_cache() -> None:
    """Forgets the plans behind the one-call functions. A `Plan` keeps its own."""
    shortcuts.clear()
    for cache in _caches:
        cache.entries.clear()
    _core.clear_plan_cache()
    _core.clear_xla_plans()


def is_out_of_memory(error: Exception) -> bool:
    # PyTorch's allocators raise a RuntimeError.
    return isinstance(error, MemoryError) or "tried to allocate" in str(error).lower()


def with_room(function: Callable[_Arguments, _Value]) -> Callable[_Arguments, _Value]:
    """If memory runs out, which is before anything is written, tries again with empty caches."""

    @functools.wraps(function)
    def retrying(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Value:
        try:
            return function(*arguments, **keywords)
        except (MemoryError, RuntimeError) as error:
            if not is_out_of_memory(error):
                raise
        clear_plan_cache()
        return function(*arguments, **keywords)

    return retrying
