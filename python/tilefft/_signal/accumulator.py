"""The spectrum of a stream that arrives in pieces."""

from __future__ import annotations

import threading
import warnings
from typing import Any

from tilefft import _core
from tilefft._core import View
from tilefft._engine.library import NUMPY, library_of
from tilefft._signal.arrays import blank, take_samples
from tilefft._signal.request import engine_options, make_request, plain_request


class SpectrumAccumulator:
    """Takes a stream in pieces of any size, and gives what `welch` would for the whole of it.

    The arguments are those of `welch`, without the median or a callable `detrend`. Memory does not
    grow with the stream. The first piece sets the type, the channels, the device that does the
    work and the kind of array returned. Later ones lie on that device or on the CPU.
    """

    def __init__(
        self,
        fs: float = 1.0,
        window: Any = "hann_periodic",
        nperseg: int | None = None,
        noverlap: int | None = None,
        nfft: int | None = None,
        detrend: str | bool | None = "constant",
        return_onesided: bool = True,
        scaling: str = "density",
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
        self._library, self._device = NUMPY, -1
        # The engine runs without the GIL.
        self._lock = threading.Lock()

    @classmethod
    def for_mean_spectrum(
        cls,
        segment: int = 1024,
        hop: int | None = None,
        window: Any = None,
        of: str = "power",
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

    def add(self, piece: Any) -> None:
        """Waits for the piece and for the work on it, so its memory is free again on return."""
        library = library_of(piece)
        piece, view = take_samples(library, piece, "piece")
        library.wait_for_stream(view.device)
        with self._lock:
            if self._sums is None:
                options = engine_options(self._request, len(view.shape))
                assert not isinstance(options, _core.SpectrogramOptions)
                self._sums = _core.SpectrumAccumulator(view, options)
                self._library, self._device = library, view.device
            self._sums.add(view)

    def result(self) -> tuple[Any, Any]:
        """The frequencies and the spectrum of the stream so far. More pieces may follow."""
        with self._lock:
            if self._sums is None:
                return blank(NUMPY, (0,), -1), blank(NUMPY, (0,), -1)
            info = self._sums.info()
            spectrum, address = NUMPY.empty(info.shape, info.dtype, -1)
            self._sums.result(View(info.dtype, info.shape, (), -1, address))
        if info.warning:
            warnings.warn(info.warning, UserWarning, stacklevel=2)
        library, like = self._library, blank(self._library, (1,), self._device)
        return library.from_numpy(info.frequencies(), like), library.from_numpy(spectrum, like)
