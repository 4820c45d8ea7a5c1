"""Lets torch.compile take a call whole.

Its first stage, Dynamo, reads Python's bytecode and cannot follow ours into the engine. So it is
shown one opaque call. Its later stages run that call on fake tensors, and record our operator.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


def is_dynamo_tracing() -> bool:
    if "torch.compiler" not in sys.modules:
        return False
    # Another thread may have only begun to import it.
    compiler = sys.modules["torch.compiler"]
    return hasattr(compiler, "is_dynamo_compiling") and compiler.is_dynamo_compiling()


def enter_graph(
    function: Callable[..., Any], module: str, name: str, arguments: Any, keywords: Any
) -> Any:
    """`function` is known by that name in that module."""
    # Dynamo runs an import for real, so this is when the call is made opaque.
    from tilefft._engine.dynamo import call

    return call(function, module, name, arguments, keywords)


def traceable(function: _Function) -> _Function:
    """A call whose arguments a graph cannot hold, as a method's, breaks the graph."""
    module, name = function.__module__, function.__name__

    @functools.wraps(function)
    def checking(*arguments: Any, **keywords: Any) -> Any:
        if is_dynamo_tracing():
            return enter_graph(function, module, name, arguments, keywords)
        return function(*arguments, **keywords)

    return cast(_Function, checking)
