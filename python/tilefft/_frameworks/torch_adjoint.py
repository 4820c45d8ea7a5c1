"""A transform without element-wise steps as a linear map of tensors, and that map's adjoint.

The adjoint is one job too: the opposite direction, with pad and crop exchanged. Where a transform
counts some elements twice, such as the bins that stand for their own mirror images as well, the
adjoint corrects for that with weights on its load or its store.
"""

from __future__ import annotations

import math

import torch

from tilefft import steps
from tilefft._engine.execute import execute
from tilefft._engine.fusion import Fusion, PlacedFusion, PlacedStep
from tilefft._engine.job import Request, crop_windows
from tilefft._frameworks.torch_weights import Arc, Weight, multiplications

_PAIRS = {"fft": "ifft", "rfft": "irfft", "hfft": "ihfft", "dct": "idct", "dst": "idst"}
INVERSE = _PAIRS | {inverse: forward for forward, inverse in _PAIRS.items()}

_OPPOSITE_NORM = {None: "forward", "backward": "forward", "ortho": "ortho", "forward": "backward"}


class LinearMap:
    """Also takes tensors with further batch axes at the end."""

    def __init__(
        self, request: Request, fusion: Fusion, placed: PlacedFusion, x: torch.Tensor
    ) -> None:
        """`request` lists its lengths and its axes, from the front. Any steps are shifts."""
        self._request, self._fusion, self._placed = request, fusion, placed
        self._axes, self._size = request.axes or (), request.s or ()
        self._shape, self._takes_real = tuple(x.shape), not x.is_complex()

    def apply(self, x: torch.Tensor) -> torch.Tensor:
        result: torch.Tensor = execute(self._request, x, None, self._fusion)
        return result

    def apply_adjoint(self, y: torch.Tensor) -> torch.Tensor:
        shape = (*self._shape, *y.shape[len(self._shape) :])
        dtype = y.dtype.to_real() if self._takes_real else y.dtype.to_complex()
        if 0 in shape:
            return y.new_zeros(shape, dtype=dtype)
        request, placed = self._request, self._placed
        inputs = self._input_windows()
        opposite = request._replace(
            family=INVERSE[request.family], norm=_OPPOSITE_NORM[request.norm]
        )
        fusion = self._adjoint_fusion(y, inputs)
        if all(window.stored == shape[window.axis] for window in inputs):
            result: torch.Tensor = execute(opposite, y, None, fusion)
            return result.expand(shape) if placed.reduce else result

        lengths = [1 if axis in placed.reduce else n for axis, n in enumerate(shape)]
        result = used = y.new_zeros(lengths, dtype=dtype)
        for window in inputs:
            used = used.narrow(window.axis, 0, window.stored)
        execute(opposite, y, used, fusion)
        for window, gap in zip(inputs, self.dropped(), strict=True):
            if gap.start < min(gap.stop, window.stored):
                rest = result.narrow(window.axis, gap.start, shape[window.axis] - gap.start)
                rest.copy_(rest.roll(gap.stop - gap.start, window.axis))
        return result.expand(shape) if placed.reduce else result

    def dropped(self) -> list[slice]:
        """The input that does not fit on each axis: its end, or in FFT order maybe its middle."""
        gaps = []
        for axis, start, stored, length in self._input_windows():
            wrapped = start + stored - length
            first = wrapped if self._placed.fft_order and wrapped > 0 else stored
            gaps.append(slice(first, first + self._shape[axis] - stored))
        return gaps

    def _input_windows(self) -> list[Arc]:
        """Without the elements that do not fit."""
        offsets = self._placed.offset or (0,) * len(self._axes)
        if len(offsets) != len(self._axes):
            raise ValueError(
                f"offset: {offsets} does not fit axes {self._axes}. Give one for each."
            )
        windows = []
        for axis, offset, n in zip(self._axes, offsets, self._size, strict=True):
            if self._request.family in ("irfft", "hfft") and axis == self._axes[-1]:
                start, room = offset, n // 2 + 1 - offset
            else:
                start, room = (offset + _shift(self._placed.load, n)) % n, n
            windows.append(Arc(axis, start, min(self._shape[axis], room), n))
        return windows

    def _output_windows(self, y: torch.Tensor) -> list[Arc]:
        crops = crop_windows(self._request, self._size, self._placed) or [(0, 0)] * len(self._axes)
        windows = []
        for axis, (start, _), n in zip(self._axes, crops, self._size, strict=True):
            is_halved = self._request.family in ("rfft", "ihfft") and axis == self._axes[-1]
            shift = 0 if is_halved else _shift(self._placed.store, n)
            windows.append(Arc(axis, (start - shift) % n, y.shape[axis], n))
        return windows

    def _adjoint_fusion(self, y: torch.Tensor, inputs: list[Arc]) -> Fusion:
        placed, outputs = self._placed, self._output_windows(y)
        on_load, on_store = _corrections(self._request, inputs, outputs)
        load = multiplications(on_load, placed.fft_order, y)
        store = multiplications(on_store, placed.fft_order, y)
        if self._takes_real and self._request.family in ("fft", "ifft"):
            store.append(steps.real_part())
        if placed.reduce and placed.reduction == "mean":
            store.append(steps.scale(1 / math.prod(self._shape[axis] for axis in placed.reduce)))
        return {
            "offset": [window.start for window in outputs],
            "crop": [slice(window.start, window.start + window.stored) for window in inputs],
            "fft_order": placed.fft_order,
            "load": load or None,
            "store": store or None,
            "scratch_limit": placed.scratch_limit,
            "effort": self._fusion.get("effort", "automatic"),
        }


def _shift(shifts: tuple[PlacedStep, ...], length: int) -> int:
    """How far the steps move each element up an axis."""
    return sum(1 if step.name == "fftshift" else -1 for step in shifts) * (length // 2)


def _corrections(
    request: Request, inputs: list[Arc], outputs: list[Arc]
) -> tuple[list[Weight], list[Weight]]:
    """The weights before and after the opposite transform that make it the adjoint."""
    if request.family in ("fft", "ifft"):
        return [], []
    if "fft" in request.family:
        n = inputs[-1].length
        unpaired = (0,) if n % 2 else (0, n // 2)
        if request.family in ("rfft", "ihfft"):
            return [Weight(outputs[-1], unpaired, 1.0, 0.5)], []
        return [], [Weight(inputs[-1], unpaired, 1.0, 2.0)]

    is_sine = request.family in ("dst", "idst")
    orthogonal = request.norm == "ortho" if request.orthogonalize is None else request.orthogonalize
    if orthogonal or request.type == 4 or (request.type == 1 and is_sine):
        return [], []

    def at_ends(windows: list[Arc], factor: float) -> list[Weight]:
        ends = (0, -1) if request.type == 1 else (-1,) if is_sine else (0,)
        return [Weight(w, tuple(end % w.length for end in ends), factor) for w in windows]

    if request.type == 1:
        return at_ends(outputs, 2.0), at_ends(inputs, 0.5)
    # The inverse of type 2 is type 3, and the reverse.
    if (request.type == 2) == (request.family in ("dct", "dst")):
        return at_ends(outputs, 2.0), []
    return [], at_ends(inputs, 0.5)
