"""`distribution.redistribute` as nvmath spelled it before 1.0."""

from __future__ import annotations

from typing import Any

from tilefft.distributed._agreement import InvalidReshapeState
from tilefft.distributed._move import Given, Options, Redistribute, RedistributeOptions

__all__ = ["InvalidReshapeState", "Reshape", "ReshapeOptions", "reshape"]

ReshapeOptions = RedistributeOptions


class Reshape(Redistribute):
    """`Redistribute` between boxes, under the names that it has in nvmath 0.6 to 0.9."""

    _names = "input_box", "output_box"

    def __init__(
        self,
        operand: Any,
        /,
        input_box: Given,
        output_box: Given,
        *,
        options: Options = None,
        stream: Any = None,
    ) -> None:
        super().__init__(operand, input_box, output_box, options=options)


def reshape(
    operand: Any,
    /,
    input_box: Given,
    output_box: Given,
    *,
    sync_symmetric_memory: bool = True,
    options: Options = None,
    stream: Any = None,
) -> Any:
    """Returns this rank's `output_box` of the array whose `input_box` it gives."""
    with Reshape(operand, input_box, output_box, options=options) as move:
        move.plan()
        return move.execute(stream)
