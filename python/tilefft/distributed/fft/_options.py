"""The options of a distributed transform."""

from __future__ import annotations

import dataclasses
import enum
import logging
from collections.abc import Sequence
from typing import Any, Literal

from tilefft._core import Effort, Norm
from tilefft._engine import hints
from tilefft.distributed._operation import check_choice


class FFTDirection(enum.IntEnum):
    """The sign of the exponent."""

    FORWARD = -1
    INVERSE = 1


def as_direction(given: Any) -> FFTDirection:
    try:
        return FFTDirection[given.upper()] if isinstance(given, str) else FFTDirection(given)
    except (KeyError, ValueError):
        raise ValueError(
            f"direction: it is {given!r}. Pass an FFTDirection, its name, or -1 or 1."
        ) from None


@dataclasses.dataclass
class FFTOptions:
    """Those from `norm` on are as for `tilefft.fftn`, and speak of the global array."""

    #: By default C2C for complex input, and R2C for real.
    fft_type: Literal["C2C", "R2C", "C2R"] | None = None
    #: Whether the result has the input's slab. Its complement saves an exchange.
    reshape: bool = True
    #: Of the real length of a C2R.
    last_axis_parity: Literal["even", "odd"] = "even"
    logger: logging.Logger | None = None
    #: Whether a call on a GPU waits for its result.
    blocking: Literal[True, "auto"] = "auto"
    #: None scales neither direction.
    norm: Literal["backward", "ortho", "forward"] | None = None
    axes: Sequence[int] | None = None
    s: Sequence[int] | None = None
    offset: Sequence[int] | None = None
    crop: Sequence[slice | None] | None = None
    fft_order: bool = False
    workers: int | None = None
    effort: hints.Effort = "automatic"
    #: About how much a rank computes before it sends that and goes on. 0 chooses.
    round_bytes: int = 0
    #: The name of `reshape` since nvmath 1.0. Either one may be False.
    redistribute: bool = True
    #: Steps, whose arrays broadcast to this rank's part of the input, or of the result.
    load: Any = None
    store: Any = None
    #: Multiplies the spectrum, and the inverse follows, scaled by 1/N. It is this rank's part, or
    #: a function that makes that from its `Box` of the spectrum.
    filter: Any = None

    @property
    def keeps_slab(self) -> bool:
        return self.reshape and self.redistribute

    def __post_init__(self) -> None:
        check_choice("fft_type", self.fft_type, None, "C2C", "R2C", "C2R")
        check_choice("reshape", self.reshape, True, False)
        check_choice("redistribute", self.redistribute, True, False)
        check_choice("last_axis_parity", self.last_axis_parity, "even", "odd")
        check_choice("blocking", self.blocking, True, "auto")
        check_choice("norm", self.norm, None, *Norm.__members__)
        check_choice("effort", self.effort, *Effort.__members__)
