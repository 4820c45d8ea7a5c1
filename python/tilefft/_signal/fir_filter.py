"""An FIR filter for a stream that comes in pieces."""

from __future__ import annotations

import math
from typing import Any, cast

import numpy as np

from tilefft._core import Effort, Method, Mode
from tilefft._engine import hints
from tilefft._engine.arguments import checked_axis, choice, integer
from tilefft._engine.hints import Array, ArrayLike
from tilefft._engine.library import NUMPY, Library, library_of
from tilefft._engine.tracing import traceable
from tilefft._signal.arrays import in_one_library
from tilefft._signal.convolver import Convolver

#: A piece with more values than this is not copied to join it to the ones before.
_MOST_JOINED = 1 << 18


class FirFilter:
    """Filters a stream, a piece at a time.

    The results of its calls, end to end, are ``scipy.signal.lfilter(taps, 1, stream, axis)``.
    Pieces may have any length along `axis`, and must agree on the other axes. Between calls it
    keeps one fewer samples of each channel than there are taps.

    Parameters
    ----------
    taps : array
        Of one axis. The results have the wider precision of the taps and the pieces, so give
        float32 taps for a float32 stream.
    method : {"auto", "direct", "fft"}
        As in `convolve`.
    """

    __module__ = "tilefft"

    def __init__(self, taps: Any, axis: int = -1, *, method: hints.Method = "auto") -> None:
        library = library_of(taps)
        taps = library.as_array(taps)
        if taps.ndim != 1 or taps.shape[0] == 0:
            raise ValueError(
                f"taps: they have shape {tuple(taps.shape)}. Pass one axis of 1 or more."
            )
        self._taps = library.xp.concatenate([taps])
        self._axis = integer(axis, "axis")
        self._method = choice(Method, method, "method").name
        self._kernel: Any = None
        self._past: Any = None

    def reset(self) -> None:
        """Starts another stream."""
        self._kernel = self._past = None

    @traceable
    def __call__(self, piece: ArrayLike[Array]) -> Array:
        """The results for the next piece, in its shape."""
        library, piece, kernel = self._operands(piece)
        axis, xp = checked_axis(self._axis, piece.ndim), library.xp
        count, kept = piece.shape[axis], kernel.shape[axis] - 1

        def part(array: Any, start: int, stop: int | None = None) -> Any:
            return array[(slice(None),) * axis + (slice(start, stop),)]

        def filtered(samples: Any, mode: Mode) -> Any:
            convolver = Convolver(library, mode, Method[self._method], Effort.automatic, True)
            return convolver.convolve(samples, kernel, (axis,))

        with library.on_device_of(piece):
            if 0 in piece.shape:
                return cast(Array, piece * part(kernel, 0, 1) * 1.0)
            past = self._past_of(xp, piece, axis, kept)
            is_changeable = not (
                library.is_immutable or library.is_tracked(piece) or library.is_tracked(kernel)
            )
            if is_changeable and math.prod(piece.shape) > _MOST_JOINED and count > 4 * kept:
                result, recent = filtered(piece, Mode.causal), piece
                if kept:
                    start = xp.concatenate([past, part(piece, 0, kept)], axis)
                    part(result, 0, kept)[...] = filtered(start, Mode.valid)
            else:
                recent = xp.concatenate([past, piece], axis)
                result = filtered(recent, Mode.valid)
            # A copy, since the caller may fill the piece's memory again.
            self._past = xp.concatenate([part(recent, recent.shape[axis] - kept)], axis)
            self._kernel = kernel
        return cast(Array, result)

    def _operands(self, piece: Any) -> tuple[Library, Any, Any]:
        """The taps lie along the axis, in floating point, where the stream does."""
        taps = self._taps if self._kernel is None else self._kernel
        library, piece, kernel = in_one_library(piece, taps, "piece and taps")
        if library is NUMPY:
            piece = np.asarray(piece)
        if self._kernel is not None:
            return library, piece, kernel
        if not any(kind in str(kernel.dtype) for kind in ("float", "complex")):
            kernel = library.convert(kernel, "float64", kernel)
        axis = checked_axis(self._axis, piece.ndim)
        return library, piece, kernel.reshape([-1 if a == axis else 1 for a in range(piece.ndim)])

    def _past_of(self, xp: Any, piece: Any, axis: int, kept: int) -> Any:
        shape = (*piece.shape[:axis], kept, *piece.shape[axis + 1 :])
        if self._past is None:
            return xp.broadcast_to(xp.zeros_like(piece[(slice(1),) * piece.ndim]), shape)
        if tuple(self._past.shape) != shape:
            raise ValueError(
                f"piece: its shape {tuple(piece.shape)} differs from the earlier ones off axis "
                f"{self._axis}. Keep the channels, or call reset() for another stream."
            )
        return self._past
