"""Turns a transform in SciPy's terms, and the layouts that it runs on, into the engine's job."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Any, NamedTuple

from tilefft import _core
from tilefft._core import Direction, Kind, View
from tilefft._engine.arguments import checked_axis, choice, integer
from tilefft._engine.fusion import PLAIN, PlacedFusion, PlacedStep
from tilefft._engine.types import check_holds, is_complex, precision_of, working_type

FAMILIES = {
    "fft": (Kind.c2c, Direction.forward),
    "ifft": (Kind.c2c, Direction.inverse),
    "rfft": (Kind.r2c, Direction.forward),
    "irfft": (Kind.c2r, Direction.inverse),
    "hfft": (Kind.c2r, Direction.forward),
    "ihfft": (Kind.r2c, Direction.inverse),
    "dct": (Kind.dct, Direction.forward),
    "idct": (Kind.dct, Direction.inverse),
    "dst": (Kind.dst, Direction.forward),
    "idst": (Kind.dst, Direction.inverse),
}


class Request(NamedTuple):
    """SciPy's arguments, of checked types but unchecked values."""

    family: str
    s: tuple[int, ...] | None
    axes: tuple[int, ...] | None
    norm: str | None
    #: Made by a function of one axis, where -1 is no length and one bin settles none.
    is_line: bool = False
    type: int = 2
    orthogonalize: bool | None = None
    workers: int = 1
    #: Made by a `Plan`, whose lengths are worth kernels of their own.
    is_planned: bool = False
    #: As in the engine's options, for a convolution in blocks.
    taps: tuple[int, ...] = ()


def make_request(
    family: str,
    s: tuple[int, ...] | None,
    axes: tuple[int, ...] | None,
    norm: Any,
    is_line: bool,
    type: Any,
    orthogonalize: Any,
    workers: int,
) -> Request:
    """Gives the last arguments plain types, since a request is a key of the plan cache."""
    if norm is not None and not isinstance(norm, str):
        raise (ValueError if isinstance(norm, Hashable) else TypeError)(
            f'norm: {norm!r} is not a string. Pass "backward", "ortho" or "forward".'
        )
    orthogonal = None if orthogonalize is None else bool(orthogonalize)
    return Request(family, s, axes, norm, is_line, integer(type, "type"), orthogonal, workers)


class Job(NamedTuple):
    source: View
    sink: View
    options: _core.Options
    #: Of the result.
    shape: tuple[int, ...]
    dtype: str
    second: View | None = None
    frames: _core.Frames | None = None


def axes_and_size(
    request: Request, shape: tuple[int, ...], reduce: tuple[int, ...] = ()
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """With every default filled in, and the axes counted from the front."""
    s, rank = request.s, len(shape)
    if request.axes is not None:
        name = "axis" if request.is_line else "axes"
        axes = tuple(checked_axis(axis, rank, name) for axis in request.axes)
    else:
        summed = {checked_axis(axis, rank, "reduce") for axis in reduce}
        axes = tuple(axis for axis in range(rank) if axis not in summed)
        if s is not None and len(s) > len(axes):
            raise ValueError(f"shape requires more axes than are present: s is {s}, x is {shape}.")
        axes = axes if s is None else axes[len(axes) - len(s) :]
    if len(set(axes)) < len(axes):
        raise ValueError(f"all axes must be unique, and they are {request.axes}.")
    if s is not None and len(s) != len(axes):
        raise ValueError(
            "when given, axes and shape arguments have to be of the same length, "
            f"and they are {request.axes} and {s}."
        )
    kind = FAMILIES[request.family][0]
    if not axes and kind in (Kind.r2c, Kind.c2r):
        raise ValueError(f"at least 1 axis must be transformed by {request.family}n.")

    size = [shape[axis] for axis in axes]
    if s is not None:
        size = [
            old if n == -1 and not request.is_line else n for old, n in zip(size, s, strict=True)
        ]
    elif kind == Kind.c2r and size[-1] > (0 if request.is_line else 1):
        size[-1] = 2 * (size[-1] - 1)
    if any(n < 1 for n in size):
        shown = size[0] if request.is_line else size
        raise ValueError(f"invalid number of data points ({shown}) specified. Use at least 1.")
    return axes, tuple(size)


def crop_windows(
    request: Request, size: tuple[int, ...], fusion: PlacedFusion
) -> list[tuple[int, int]]:
    """As in Python, but that a negative start with a positive stop goes round the circle."""
    if len(fusion.crop) not in (0, len(size)):
        raise ValueError(
            f"crop: it has {len(fusion.crop)} slices for {len(size)} axes. Give one for each "
            "transformed axis, or None for a whole one."
        )
    counts = list(size)
    if FAMILIES[request.family][0] == Kind.r2c and fusion.filter is None:
        counts[-1] = size[-1] // 2 + 1
    windows = []
    for (first, last), count in zip(fusion.crop, counts, strict=False):
        start = first or 0
        if last is None or last < 0:
            windows.append((start + count if start < 0 else start, count + (last or 0)))
        else:
            windows.append((start, last))
    return windows


def engine_step(step: PlacedStep) -> _core.Step:
    arguments = step.arguments if step.array is None else (step.array,)
    if step.name == "detrend":
        arguments = (_core.Detrend[arguments[0]],)
    made: _core.Step = getattr(_core.Step, step.name)(*arguments)
    return made


def _options(request: Request, source: View, fusion: PlacedFusion) -> _core.Options:
    options = _core.Options()
    options.kind, options.direction = FAMILIES[request.family]
    options.axes, options.size = axes_and_size(request, source.shape, fusion.reduce)
    options.norm = choice(_core.Norm, "backward" if request.norm is None else request.norm, "norm")
    if not 1 <= request.type <= 4:
        raise ValueError(f"type: there is no {request.family} of type {request.type}. Use 1 to 4.")
    if options.kind == Kind.dct and request.type == 1 and 1 in options.size:
        raise RuntimeError("type: a DCT of type 1 needs two points on each axis. Use another type.")
    options.type, options.orthogonalize = request.type, request.orthogonalize
    options.workers = request.workers
    if fusion is not PLAIN:
        _fuse(options, request, len(source.shape), fusion)
    if fusion.effort == "automatic" and not request.is_planned:
        options.effort = _core.Effort.shared
    return options


def _fuse(options: _core.Options, request: Request, rank: int, fusion: PlacedFusion) -> None:
    options.crop = [_core.Crop(*window) for window in crop_windows(request, options.size, fusion)]
    options.offset, options.fft_order = fusion.offset, fusion.fft_order
    options.load = [engine_step(step) for step in fusion.load]
    options.store = [engine_step(step) for step in fusion.store]
    if fusion.filter is not None:
        options.set_filter(fusion.filter)
        options.taps = request.taps
    options.reduce = [checked_axis(axis, rank, "reduce") for axis in fusion.reduce]
    options.reduction = _core.Reduction[fusion.reduction]
    options.effort = _core.Effort[fusion.effort]
    if fusion.scratch_limit is not None:
        options.scratch_limit = fusion.scratch_limit


def make_job(
    request: Request,
    source: View,
    fusion: PlacedFusion,
    sink: View | None = None,
    in_place: bool = False,
) -> Job:
    """Without a `sink`, the result is packed."""
    options = _options(request, source, fusion)
    if (framing := fusion.frames) and sink:
        frames = _core.Frames(*framing[:4], _core.PadMode[framing.mode], *framing[5:])
        return Job(source, sink, options, sink.shape, sink.dtype, frames=frames)
    if options.kind == Kind.r2c and is_complex(source.dtype):
        raise TypeError(f"x must be a real sequence for {request.family}, and is {source.dtype}.")
    if not options.axes:
        raise ValueError("axes: there are none, so there is no job. List at least one.")
    if "fft" not in request.family and is_complex(source.dtype) and (fusion.load or fusion.store):
        raise TypeError(
            f"x: it is {source.dtype}, and {request.family} takes steps only with real data. "
            "Transform the two parts."
        )
    options.in_place = in_place
    precision = precision_of(source.dtype, fusion.dtype)
    like = View(working_type(source.dtype, precision), source.shape, (), source.device)
    shape, natural = _core.output_shape(source.shape, options), _core.output_type(like, options)
    dtype = (fusion.dtype or natural) if sink is None else sink.dtype
    name = "dtype" if sink is None else "out"
    if sink is not None and sink.shape != shape:
        raise ValueError(f"out: it has the wrong shape, {sink.shape}. Give it shape {shape}.")
    check_holds(name, dtype, natural)
    if fusion.dtype not in (None, dtype):
        raise TypeError(f"out: it is {dtype}, but dtype is {fusion.dtype}. Leave dtype out.")
    if dtype.startswith("int") or working_type(dtype) != natural:
        raise TypeError(f"{name}: it is {dtype}, and cannot hold the result. Make it {natural}.")
    if sink is None:
        if any(step.name == "add_to_output" for step in fusion.store):
            raise ValueError("store: add_to_output has nothing to add to. Pass out.")
        sink = View(dtype, shape, (), source.device)
    return Job(source, sink, options, shape, dtype, fusion.second)
