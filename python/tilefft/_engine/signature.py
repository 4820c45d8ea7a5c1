"""A key by which a call is known again, without checking or converting any of its arguments.

Two calls have equal keys only if they differ in nothing but the values and addresses of arrays.
"""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any

from tilefft._engine.library import Library, library_of
from tilefft.steps import Step

_SCALARS = frozenset({str, int, float, complex, bool, type(None)})

#: In the order in which a run takes their addresses.
_ARRAY_KEYWORDS = ("load", "store", "filter")


def call_signature(
    library: Library, of_x: Hashable, x: Any, out: Any, fusion: Any, arrays: list[Any]
) -> Hashable:
    """None for a call that has no key. The arrays of the steps and the filter go into `arrays`."""
    try:
        parts = [of_x, None if out is None else (_layout_of(library, out), out is x)]
        for name in _ARRAY_KEYWORDS:
            parts.append(_form_of(library, fusion[name], arrays) if name in fusion else None)
        for name, value in fusion.items():
            if name == "dtype" and isinstance(value, Hashable):
                parts.append((name, value))
            elif name not in _ARRAY_KEYWORDS:
                parts.append((name, _form_of(library, value, arrays)))
    except LookupError:
        return None
    return tuple(parts)


def arrays_signature(arrays: list[Any], options: tuple[Any, ...]) -> Hashable:
    """For a call on those arrays, whose other arguments are `options`. None if it has no key."""
    library = library_of(arrays[0])
    try:
        layouts = tuple([_layout_of(library, array) for array in arrays])
        if _SCALARS.issuperset(kinds := tuple(map(type, options))):
            return library, layouts, options, kinds
        return library, layouts, _form_of(library, options, [])
    except LookupError:
        return None


def _layout_of(library: Library, array: Any) -> Hashable:
    if library_of(array) is not library or (layout := library.signature(array)) is None:
        raise LookupError
    return layout


def _form_of(library: Library, value: Any, arrays: list[Any]) -> Hashable:
    """It holds each type too, since 1, 1.0 and True are equal, and not all are accepted."""
    kind: type = type(value)
    if kind in _SCALARS:
        return kind, value
    if kind is list or kind is tuple:
        return tuple([_form_of(library, item, arrays) for item in value])
    if kind is slice:
        bounds = value.start, value.stop, value.step
        if _SCALARS.issuperset(kinds := tuple(map(type, bounds))):
            return kind, kinds, bounds
    if kind is Step and value.name != "callback":
        return value.name, value.arguments, _form_of(library, value.array, arrays)
    arrays.append(value)
    return _layout_of(library, value)
