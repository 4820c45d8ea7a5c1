"""The links of a chain, and how each acts on a shape and on a type.

Besides the steps of `tilefft.steps` and their arguments, there are these:

| name        | arguments              | meaning                                                  |
| transform   | request, fusion        | With its pad and crop. An array is its filter            |
| cross       |                        | After a transform: conj(X) Y, where its array is y       |
| table       | recipes                | Multiplies by constants, which `tables` makes            |
| frames      | axis, segment, hop, *  | Cuts an axis into segments, along the one before it      |
| overlap_add | axis, length, hop, *   | The adjoint of that                                      |
| normalize   |                        | After that: divides by the sum of its window's squares   |
| bands       |                        | Multiplies by a matrix (bands, last axis)                |
| log         | floor                  | log(max(x, floor))                                       |
| restore     | gaps                   | Puts zeros where a transform dropped its input           |
| detrend     | trend, request, fusion | Fitted to the elements that this transform has room for  |

* stands for the signal's pad: how many samples before it and after it, and the mode.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from tilefft._engine.fusion import PLAIN, PlacedFusion
from tilefft._engine.job import Request, axes_and_size, crop_windows
from tilefft._engine.types import is_complex, type_name
from tilefft._operators.shapes import Shape, broadcast

NONLINEAR = frozenset(
    {"magnitude", "squared_magnitude", "angle", "sign", "cross", "callback", "log", "normalize"}
)
TO_REAL = frozenset({"magnitude", "squared_magnitude", "angle", "real_part"})


class Link(NamedTuple):
    name: str
    arguments: tuple[Any, ...] = ()
    #: In a form, True for a link that takes the next slot.
    array: Any = None
    #: Whether the array counts as its conjugate, or a matrix as its transpose.
    is_conjugated: bool = False


CONJUGATE, REAL_PART = Link("conjugate"), Link("real_part")


def transform(request: Request, fusion: PlacedFusion = PLAIN, spectrum: Any = None) -> Link:
    """Of steps, `fusion` has only the shifts."""
    return Link("transform", (request, fusion), spectrum)


def frames(
    axis: int, segment: int, hop: int, before: int = 0, after: int = 0, mode: str = "constant"
) -> Link:
    return Link("frames", (axis, segment, hop, before, after, mode))


def multiply(array: Any, is_conjugated: bool = False) -> Link:
    return Link("multiply", (), array, is_conjugated)


def scale(factor: complex) -> Link:
    return Link("scale", (complex(factor),))


def position_of_transform(links: Sequence[Link]) -> int | None:
    return next((i for i, link in enumerate(links) if link.name == "transform"), None)


def holds_reals(array: Any) -> bool:
    return not is_complex(type_name(array))


def is_real_after(links: Sequence[Link], is_real: bool) -> bool:
    for link in links:
        if link.name in TO_REAL:
            is_real = True
        elif link.name == "scale":
            is_real = is_real and not link.arguments[0].imag
        elif link.name == "multiply":
            is_real = is_real and holds_reals(link.array)
        elif link.name == "transform" and "fft" in (family := link.arguments[0].family):
            is_real = family in (("irfft", "hfft") if link.array is None else ("rfft",))
    return is_real


def shape_after(links: Sequence[Link], shape: Shape) -> Shape:
    """The lengths may be symbolic."""
    lines: Sequence[int] = ()
    for link in links:
        lengths = list(shape)
        if link.name == "transform":
            lines = link.arguments[0].axes
            size = axes_and_size(link.arguments[0], shape)[1]
            for axis, (start, stop) in zip(lines, result_windows(link, size), strict=True):
                lengths[axis] = stop - start
        elif link.name == "frames":
            axis, segment, hop, before, after, _ = link.arguments
            lengths[axis - 1] = (shape[axis] + before + after - segment) // hop + 1
            lengths[axis] = segment
        elif link.name == "overlap_add":
            axis, length = link.arguments[:2]
            lengths[axis - 1], lengths[axis] = 1, length
        elif link.name == "bands":
            lines, lengths[-1] = (-2, -1), link.array.shape[-1 if link.is_conjugated else -2]
        elif link.name == "restore":
            for axis, _, count in link.arguments:
                lengths[axis] += count
        shape = tuple(lengths)
        if link.array is not None:
            kept = (
                () if link.name == "multiply" else (-2, -1) if link.name == "normalize" else lines
            )
            shape = broadcast(shape, link.array.shape, kept)
    return shape


def result_windows(link: Link, size: Shape) -> Sequence[tuple[int, int]]:
    """The start and the stop of what a transform of that size keeps, along each of its axes."""
    request, fusion = link.arguments
    whole = fusion._replace(crop=fusion.crop or ((None, None),) * len(size), filter=link.array)
    return crop_windows(request, size, whole)
