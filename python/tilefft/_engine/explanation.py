"""What a job does with memory: as text, and as a picture in a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from tilefft import _core
from tilefft._engine.arguments import Integers, bounded, integers


class Explanation(str):
    """The text of an explanation. A notebook draws its SVG instead."""

    #: The same as a whole SVG file.
    svg: str
    #: Trips through memory.
    passes: int
    bytes_moved: int
    scratch_bytes: int
    #: Of plan-many arguments: each mistake's name and message.
    mistakes: list[tuple[str, str]]

    def __repr__(self) -> str:
        return str(self)

    def _repr_svg_(self) -> str:
        return self.svg


def explanation_of(found: _core.Explanation) -> Explanation:
    explanation = Explanation(found.text())
    explanation.svg = found.svg()
    explanation.passes = found.passes
    explanation.bytes_moved = found.bytes_moved
    explanation.scratch_bytes = found.scratch_bytes
    explanation.mistakes = [(mistake.name, mistake.message) for mistake in found.mistakes]
    return explanation


def _side(prefix: str, embed: Integers, **numbers: int | None) -> _core.PlanManySide:
    checked = (None if n is None else bounded(n, prefix + name) for name, n in numbers.items())
    return _core.PlanManySide(integers(embed, f"{prefix}nembed"), *checked)


def explain_plan_many(
    n: int | Sequence[int],
    howmany: int = 1,
    *,
    inembed: int | Sequence[int] | None = None,
    istride: int | None = None,
    idist: int | None = None,
    ilength: int | None = None,
    onembed: int | Sequence[int] | None = None,
    ostride: int | None = None,
    odist: int | None = None,
    olength: int | None = None,
    type: Literal["c2c", "r2c", "c2r"] = "c2c",
    double: bool = False,
    in_place: bool = False,
) -> Explanation:
    """Draws the arguments of cufftPlanMany or fftw_plan_many_dft, and names their mistakes.

    What is left out is taken as packed. `ilength` and `olength` count the buffers' elements;
    neither library takes them, but they show more mistakes.
    """
    source = _side("i", inembed, stride=istride, dist=idist, length=ilength)
    sink = _side("o", onembed, stride=ostride, dist=odist, length=olength)
    if type not in ("c2c", "r2c", "c2r"):
        raise ValueError(f"type: a plan-many call has no {type!r}. Use c2c, r2c or c2r.")
    kind, lengths, batch = _core.Kind[type], integers(n, "n") or (), bounded(howmany, "howmany")
    return explanation_of(
        _core.explain_plan_many(lengths, batch, source, sink, kind, bool(double), bool(in_place))
    )
