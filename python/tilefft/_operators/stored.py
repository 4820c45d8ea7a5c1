"""A task as text, for a graph that may be saved. Later releases read what this one writes.

The text is JSON. Each named tuple is an object with one key, its class's name, and holds the fields
that differ from their defaults. So those names and defaults are part of the format. A symbolic
length is left to a list of numbers beside the text, and the default number of threads is null.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

from tilefft._engine.arguments import is_symbolic
from tilefft._engine.fusion import PlacedFusion, PlacedStep
from tilefft._engine.job import Request
from tilefft._operators.chain import Chain
from tilefft._operators.convolution import Convolution
from tilefft._operators.links import Link
from tilefft._operators.tables import Ends, Window
from tilefft._operators.task import Task

VERSION = 1

_CLASSES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Task, Chain, Convolution, Link, Request, PlacedFusion, PlacedStep, Ends, Window)
}


def to_text(task: Task, threads: int) -> tuple[str, list[int]]:
    """Also gives the symbolic lengths."""
    numbers: list[int] = []

    def plain(value: Any) -> Any:
        if is_symbolic(value):
            numbers.append(value)
            return {"number": len(numbers) - 1}
        if isinstance(value, complex):
            return {"complex": [value.real, value.imag]}
        if not isinstance(value, tuple):
            return value
        if (name := type(value).__name__) not in _CLASSES:
            return [plain(item) for item in value]
        defaults = _CLASSES[name]._field_defaults
        fields = dict(zip(_CLASSES[name]._fields, map(plain, value), strict=True))
        if fields.get("workers") == threads:
            fields["workers"] = None
        changed = (f for f in fields if f not in defaults or fields[f] != plain(defaults[f]))
        return {name: {field: fields[field] for field in changed}}

    return json.dumps([VERSION, plain(task)], separators=(",", ":")), numbers


def from_text(text: str, numbers: Sequence[int], threads: int) -> Task:
    version, task = json.loads(text)
    if version > VERSION:
        raise ValueError(
            f"graph: its jobs have format {version}, and this tilefft reads up to {VERSION}. "
            "Upgrade tilefft."
        )

    def restored(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(restored, value))
        if not isinstance(value, dict):
            return value
        ((name, content),) = value.items()
        if name == "number":
            return numbers[content]
        if name == "complex":
            return complex(*content)
        fields = {field: restored(item) for field, item in content.items()}
        if fields.get("workers", 1) is None:
            fields["workers"] = threads
        return _CLASSES[name](**fields)

    result: Task = restored(task)
    return result


def with_numbers(value: Any, change: Callable[[Any], int]) -> Any:
    """Nested tuples, with each symbolic length changed."""
    if not isinstance(value, tuple):
        return change(value) if is_symbolic(value) else value
    items = [with_numbers(item, change) for item in value]
    return type(value)(*items) if hasattr(value, "_fields") else tuple(items)
