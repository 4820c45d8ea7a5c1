"""The spectrum of a stream that arrives in pieces."""

from __future__ import annotations

import threading
import warnings
from typing import Any

import numpy as np

from tilefft import _core
from tilefft._core import View
from tilefft._engine import hints
from tilefft._engine.library import NUMPY, Library, library_named, library_of
from tilefft._engine.stored import VERSION, check_version, plain_layout
from tilefft._engine.tracing import traceable
from tilefft._signal.arrays import take_samples
from tilefft._signal.request import SpectrumRequest, engine_options, make_request, plain_request


class SpectrumAccumulator:
    """Takes a stream in pieces of any size, and gives what `welch` would for the whole of it.

    The arguments are those of `welch`, without the median or a callable `detrend`. Memory does not
    grow with the stream. The first piece sets the type, the channels, the device that does the
    work and the kind of array returned. Later ones lie on that device or on the CPU. A pickle or a
    deep copy goes on from the same place in the stream.
    """

    __module__ = "tilefft"

    def __init__(
        self,
        fs: float = 1.0,
        window: Any = "hann_periodic",
        nperseg: int | None = None,
        noverlap: int | None = None,
        nfft: int | None = None,
        detrend: hints.Trend | None = "constant",
        return_onesided: bool = True,
        scaling: hints.Scaling = "density",
        axis: int = -1,
    ) -> None:
        trend: Any = detrend
        self._request = make_request(
            "welch",
            fs,
            window,
            nperseg,
            noverlap,
            nfft,
            trend,
            return_onesided,
            scaling,
            axis,
            "mean",
        )
        self._sums: _core.SpectrumAccumulator | None = None
        self._library, self._layout = NUMPY, View("float64", (0,))
        # The engine runs without the GIL.
        self._lock = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            return {
                "version": VERSION,
                "library": self._library.name,
                "request": self._request._asdict(),
                "layout": plain_layout(self._layout),
                "saved": None
                if self._sums is None
                else np.array(self._sums.save(), "<f8").tobytes(),
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_version(state)
        SpectrumAccumulator.__init__(self)
        self._request = SpectrumRequest(**state["request"])
        if state["saved"] is not None:
            sums = self._start(library_named(state["library"]), View(*state["layout"]))
            sums.restore(np.frombuffer(state["saved"], "<f8").tolist())

    def _start(self, library: Library, layout: View) -> _core.SpectrumAccumulator:
        options = engine_options(self._request, len(layout.shape))
        assert not isinstance(options, _core.SpectrogramOptions)
        self._sums = _core.SpectrumAccumulator(layout, options)
        self._library, self._layout = library, layout
        return self._sums

    @classmethod
    def for_mean_spectrum(
        cls,
        segment: int = 1024,
        hop: int | None = None,
        window: Any = None,
        of: hints.Of = "power",
        axis: int = -1,
    ) -> SpectrumAccumulator:
        """One that gives what `mean_spectrum` would, with frequencies in cycles per sample."""
        accumulator = cls()
        accumulator._request = plain_request(segment, hop, window, of, axis, None, False)
        return accumulator

    @property
    def samples(self) -> int:
        """Of each channel, so far."""
        with self._lock:
            return 0 if self._sums is None else self._sums.samples

    @traceable
    def add(self, piece: Any) -> None:
        """Waits for the piece and for the work on it, so its memory is free again on return."""
        library = library_of(piece)
        if library.is_tracked(piece):
            raise NotImplementedError(
                "piece: it requires grad or is being traced, and an accumulator's sums are out of "
                f"{library.name}'s sight. Detach it, or use welch."
            )
        piece, view = library.take(take_samples(library, piece)[0])
        library.wait_for_stream(view.device)
        with self._lock:
            (self._sums or self._start(library, view.at(0))).add(view)

    def result(self) -> tuple[Any, Any]:
        """The frequencies and the spectrum of the stream so far. More pieces may follow."""
        with self._lock:
            if self._sums is None:
                return NUMPY.blank((0,), -1), NUMPY.blank((0,), -1)
            info = self._sums.info()
            spectrum, address = NUMPY.empty(info.shape, info.dtype, -1)
            self._sums.result(View(info.dtype, info.shape, (), -1, address))
        if info.warning:
            warnings.warn(info.warning, UserWarning, stacklevel=2)
        library, like = self._library, self._library.blank((1,), self._layout.device)
        return library.from_numpy(info.frequencies(), like), library.from_numpy(spectrum, like)
