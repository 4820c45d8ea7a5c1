"""Caches that forget what was used longest ago, each bounded in entries and in bytes.

A few entries may pass the bound in bytes, by the rule of src/support/recent.hpp.
They take no lock, so the child of a fork finds them whole: each step is one operation on a dict.
"""

from __future__ import annotations

import collections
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
_MOST_MISSED = 8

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
    #: It was dropped for its size, and had to be made again.
    is_missed: bool


_size_of, _last_use = operator.attrgetter("size"), operator.attrgetter("used")


class Cache(Generic[_Value]):
    def __init__(self, most_entries: int) -> None:
        self.most_entries = most_entries
        self.entries: dict[Hashable, _Entry[_Value]] = {}
        #: The hashes of the last keys that were dropped for their size. A key may be large too.
        self.too_large: collections.deque[int] = collections.deque(maxlen=_MOST_MISSED)
        _caches.append(self)

    def get(self, key: Hashable) -> _Value | None:
        entry = self.entries.get(key)
        if entry is None:
            return None
        entry.used = next(_clock)
        return entry.value

    def put(self, key: Hashable, value: _Value, size: int) -> _Value:
        is_missed = hash(key) in self.too_large.copy()
        self.entries[key] = _Entry(key, value, size, next(_clock), is_missed)
        held = list(self.entries.values())
        if len(held) > self.most_entries or sum(map(_size_of, held)) > MOST_BYTES:
            self._trim(sorted(held, key=_last_use, reverse=True))
        return value

    def _trim(self, newest_first: list[_Entry[_Value]]) -> None:
        room, missed = MOST_BYTES, 0
        for entry in newest_first[: self.most_entries]:
            if entry.size <= room:
                room -= entry.size
            elif entry.is_missed and missed < _MOST_MISSED:
                missed += 1
            elif entry is not newest_first[0]:
                self.too_large.append(hash(entry.key))
                self._drop(entry)
        for entry in newest_first[self.most_entries :]:
            self._drop(entry)

    def _drop(self, entry: _Entry[_Value]) -> None:
        shortcuts.clear()
        self.entries.pop(entry.key, None)


def add_shortcut(key: Hashable, function: Callable[..., Any]) -> None:
    if len(shortcuts) >= _MOST_SHORTCUTS:
        shortcuts.clear()
    shortcuts[key] = function


def clear_plan_cache() -> None:
    """Forgets the plans behind the one-call functions. A `Plan` keeps its own."""
    shortcuts.clear()
    for cache in _caches:
        cache.entries.clear()
        cache.too_large.clear()
    _core.clear_plan_cache()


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
