"""The types of the public functions' arguments and results, for type checkers and editors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray


class Shaped(Protocol):
    """An array of any library."""

    @property
    def shape(self) -> Any: ...


# The other libraries may be absent, so each one's array is known by something that only it has.
class _Tensor(Protocol):
    def detach(self) -> Any: ...


class _JaxArray(Protocol):
    def block_until_ready(self) -> Any: ...


class _CupyArray(Protocol):
    def reduced_view(self) -> Any: ...


class _Table(Protocol):
    """Of pandas or xarray, which are read as NumPy's arrays."""

    def to_numpy(self) -> Any: ...


if TYPE_CHECKING:
    from typing_extensions import Never, TypeVar

    Array = TypeVar(
        "Array", bound=_Tensor | _JaxArray | _CupyArray | NDArray[Never], default=NDArray[Any]
    )
else:
    from typing import TypeVar

    Array = TypeVar("Array")

#: A function from `ArrayLike[Array]` to `Array` returns its input's kind of array. All but the last
#: of these leave `Array` at its default, so a result is never said to have its input's dtype.
ArrayLike: TypeAlias = NDArray[Any] | np.generic | complex | Sequence[Any] | _Table | Array

Average = Literal["mean", "median"]
Effort = Literal["automatic", "quick", "compile", "measure", "shared"]
Kind = Literal["fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "dct", "idct", "dst", "idst"]
Method = Literal["auto", "direct", "fft"]
Mode = Literal["full", "same", "valid", "circular", "causal"]
Norm = Literal["backward", "ortho", "forward"]
Of = Literal["power", "magnitude", "complex"]
PadMode = Literal["constant", "reflect", "replicate", "circular"]
Scaling = Literal["density", "spectrum"]
SpectrogramMode = Literal["psd", "complex", "magnitude", "angle", "phase"]
#: SciPy also takes the initials.
Trend = Literal["none", "constant", "linear", "c", "l", False]
