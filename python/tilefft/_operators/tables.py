"""Constant factors, described by recipes so that no array of them is in a graph."""

from __future__ import annotations

import functools
import math
import operator
from typing import Any, NamedTuple

import numpy as np

from tilefft import _core
from tilefft._operators.shapes import along


class Ends(NamedTuple):
    """`size` values along an axis: `at_ends` at the `positions`, and `elsewhere` at the rest."""

    axis: int
    size: int
    positions: tuple[int, ...]
    at_ends: float
    elsewhere: float = 1.0

    def line(self, xp: Any, dtype: str) -> Any:
        indices, values = xp.arange(self.size), xp.full(self.size, self.elsewhere, dtype)
        for position in self.positions:
            values = xp.where(indices == position, self.at_ends, values)
        return values


class Window(NamedTuple):
    """`gain` times a window, given by its name and parameters or else by its values."""

    axis: int
    size: int
    name: str
    numbers: tuple[float, ...]
    gain: float = 1.0

    def line(self, xp: Any, dtype: str) -> Any:
        parts = (self.numbers, ()) if self.name else ((), self.numbers)
        values = _core.get_window(_core.WindowFunction(self.name, *parts), self.size)
        return xp.asarray((self.gain * values).astype(dtype))


Recipe = Ends | Window


def table_size(recipes: tuple[Recipe, ...]) -> int:
    return math.prod({recipe.axis: recipe.size for recipe in recipes}.values())


def make_table(recipes: tuple[Recipe, ...], dtype: str, xp: Any = np) -> Any:
    """The outer product."""
    lines = [along(r.line(xp, dtype), r.axis) for r in recipes]
    return functools.reduce(operator.mul, lines)
