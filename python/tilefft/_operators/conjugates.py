"""Rids a chain of the conjugates that it can do without.

Adjoints are full of them, and the engine cannot multiply by an array's conjugate. But a conjugate
passes through most links, and through an FFT by changing its direction. So one is carried along
until a link needs the true values.
"""

from __future__ import annotations

from collections.abc import Sequence

from tilefft._operators.adjoint import OPPOSITE_NORM
from tilefft._operators.links import CONJUGATE, Link, holds_reals, is_real_after, scale

_PAIRS = {"fft": "ifft", "rfft": "ihfft", "irfft": "hfft"}
_MIRRORED = _PAIRS | {other: one for one, other in _PAIRS.items()}


def settled(links: Sequence[Link], is_real: bool) -> list[Link]:
    """The same function, with no conjugated array but a filter, and no step that does nothing."""
    # Real values are their own conjugates. A second input's may not be.
    is_free = is_real and not any(link.name == "cross" for link in links)
    starts = (False, True) if is_free else (False,)
    return min((_carry(links, is_real, start) for start in starts), key=len)


def _carry(links: Sequence[Link], is_real: bool, is_owed: bool) -> list[Link]:
    """`is_owed` says that the true values are the conjugates of those computed."""
    kept: list[Link] = []
    for link in links:
        needed = _needed(link)
        if needed is not None:
            kept += [CONJUGATE] * (is_owed != needed and not is_real)
            is_owed = needed
        if link.name == "conjugate":
            is_owed = not is_owed
        elif link.name == "scale" and is_owed:
            kept.append(scale(link.arguments[0].conjugate()))
        elif link.name == "multiply":
            kept.append(link._replace(is_conjugated=False))
        elif link.name == "transform" and is_owed and link.arguments[0].family in _MIRRORED:
            request, fusion = link.arguments
            mirrored = request._replace(
                family=_MIRRORED[request.family], norm=OPPOSITE_NORM[request.norm]
            )
            kept.append(link._replace(arguments=(mirrored, fusion)))
        elif link.name != "real_part" or not is_real:
            kept.append(link)
        is_real = is_real_after([link], is_real)
    return kept + [CONJUGATE] * (is_owed and not is_real)


def _needed(link: Link) -> bool | None:
    """What `is_owed` must be for this link, if it matters."""
    if link.name == "multiply":
        return None if holds_reals(link.array) else link.is_conjugated
    is_filter = link.name == "transform" and link.array is not None
    return False if is_filter or link.name in ("angle", "callback") else None
