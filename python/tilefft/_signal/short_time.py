"""A short-time transform or its inverse as a chain, from PyTorch's arguments.

A frame is only as long as its window. It lies in the middle of a transform of `n_fft` points, which
pads it on the way in and is cropped to it on the way out.
"""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tilefft import _core
from tilefft._engine.arguments import bounded, choice, is_symbolic, real_number
from tilefft._engine.cache import add_shortcut, shortcuts, with_room
from tilefft._engine.fusion import PlacedFusion
from tilefft._engine.job import Request
from tilefft._engine.library import library_of
from tilefft._engine.signature import arrays_signature
from tilefft._engine.transforms import fft
from tilefft._engine.types import complex_type, is_complex, real_type, type_name, working_type
from tilefft._engine.workers import count_workers
from tilefft._operators.chain import chain_of
from tilefft._operators.framework import run_task, task_repeater
from tilefft._operators.links import Link, frames, multiply, transform
from tilefft._operators.task import Task
from tilefft._operators.unfused import reciprocal
from tilefft._signal.arrays import host_constant, take_samples


class Prepared(NamedTuple):
    """A call, for any arrays with the layouts that it was made for."""

    task: Task
    #: Gives its arrays the task's types and device.
    convert: Callable[[list[Any]], list[Any]]
    #: Takes those, and a function that runs the task on its slots.
    run: Callable[[list[Any], Callable[[list[Any]], Any]], Any]
    #: What `convert` checks of the arrays' values.
    check: Callable[[list[Any]], None] = lambda arrays: None


def call(given: list[Any], options: Any, prepare: Callable[[list[Any]], Prepared]) -> Any:
    """`given` has None for a window that is left out. `options` are all the other arguments."""
    arrays = [library_of(array).as_array(array) for array in given if array is not None]
    key = arrays_signature(arrays, (*options, given[1] is None, count_workers(None, arrays[0])))
    if key and (repeat := shortcuts.get(key)):
        return repeat(arrays)
    library, (task, convert, run, check) = library_of(arrays[0]), prepare(arrays)
    slots: list[Any] = []

    def apply(own: list[Any]) -> Any:
        slots[:] = own
        return run_task(library, task, own)

    with library.on_device_of(arrays[0]):
        converted = convert(arrays)
        result = run(converted, apply)
    if key:
        again = with_room(task_repeater(library, task, slots))
        is_ready = list(map(id, converted)) == list(map(id, arrays))

        def shortcut(arrays: list[Any]) -> Any:
            with library.on_device_of(arrays[0]):
                if not is_ready:
                    return run(convert(arrays), functools.partial(run_task, library, task))
                check(arrays)
                return run(arrays, again)

        add_shortcut(key, shortcut)
    return result


class ShortTime(NamedTuple):
    n_fft: int
    hop: int
    length: int
    #: Of the signal, at each end.
    pad: int
    norm: str | None

    @property
    def left(self) -> int:
        """Where the window starts in the transform."""
        return (self.n_fft - self.length) // 2

    def request(self, family: str, x: Any) -> Request:
        workers = count_workers(None, x)
        return Request(family, (self.n_fft,), (-1,), self.norm, workers=workers, is_planned=True)


def framing_of(
    n_fft: int, hop: int | None, length: int | None, window: Any, center: bool, normalized: bool
) -> ShortTime:
    n_fft = int(bounded(n_fft, "n_fft", 1))
    hop = int(bounded(n_fft // 4 if hop is None else hop, "hop_length", 1))
    length = int(bounded(n_fft if length is None else length, "win_length", 1, n_fft))
    if window is not None and (shape := library_of(window).shape_of(window)) != (length,):
        raise ValueError(
            f"window: it has shape {shape}, and win_length is {length}. Give it that many values."
        )
    return ShortTime(
        n_fft, hop, length, n_fft // 2 if center else 0, "ortho" if normalized else None
    )


def _beside(x: Any, array: Any, name: str, precision: str) -> Any:
    """A window or a filter bank, in the signal's library and on its device."""
    library, own = library_of(x), library_of(array)
    dtype = working_type(type_name(array), precision)
    if own is library and (library.is_immutable or array.device == x.device):
        return library.cast(array, dtype)
    layout = own.describe(array)[1]
    if own is library and layout.device < 0:
        return library.convert(array, dtype, x)
    if own.is_tracked(array) or layout.device >= 0:
        raise ValueError(
            f"{name}: it is an array of {own.name}'s that is not where the signal is. Put both in "
            "one library, on one device."
        )
    values = own.to_numpy(array).astype(dtype)
    return host_constant(x, (dtype, values.shape, values.tobytes()), lambda: values)


def forward(
    arrays: list[Any],
    framing: ShortTime,
    has_window: bool,
    mode: str,
    onesided: bool | None,
    power: float | None,
    log_floor: float | None,
) -> Prepared:
    """The arrays are the signal, the window if there is one, and perhaps a filter bank."""
    library, mode = library_of(arrays[0]), choice(_core.PadMode, mode, "pad_mode").name
    x, layout = take_samples(library, arrays[0])
    _check_signal(layout.shape, framing, mode)
    precision = "float32" if layout.dtype.startswith("int") else real_type(layout.dtype)
    has_parts = any(is_complex(type_name(array)) for array in arrays[: 1 + has_window])
    if onesided and has_parts:
        raise ValueError(
            "onesided: the signal or the window is complex, so it cannot be. Pass False."
        )
    is_halved = not has_parts if onesided is None else onesided
    if power not in (None, 1, 2):
        raise ValueError(f"power: it is {power!r}. Pass 1 or 2, or None for complex values.")

    before = framing.pad - framing.left
    after = framing.pad - (framing.n_fft - framing.length - framing.left)
    links = [frames(-1, framing.length, framing.hop, before, after, mode)]
    links += [multiply(True)] * has_window
    request = framing.request("rfft" if is_halved else "fft", x)
    links.append(transform(request, PlacedFusion(offset=(framing.left,))))
    links += [Link("magnitude" if power == 1 else "squared_magnitude")] * (power is not None)
    if len(arrays) > 1 + has_window:
        _check_filters(arrays[-1], framing.n_fft // 2 + 1 if is_halved else framing.n_fft)
        links.append(Link("bands", (), True))
        if log_floor is not None:
            if not real_number(log_floor, "log_floor") >= 0:
                raise ValueError(f"log_floor: it is {log_floor}. Pass a number of 0 or more.")
            links.append(Link("log", (float(log_floor),)))
    dtype = complex_type(precision) if power is None else precision
    task = Task(chain_of(None, links, precision)[0], dtype)
    names = ["window"] * has_window + ["filters"]

    def convert(arrays: list[Any]) -> list[Any]:
        x = take_samples(library, arrays[0])[0]
        return [x, *(_beside(x, *pair, precision) for pair in zip(arrays[1:], names, strict=False))]

    def run(arrays: list[Any], apply: Callable[[list[Any]], Any]) -> Any:
        return apply([arrays[0][..., None, :], *arrays[1:]]).swapaxes(-1, -2)

    return Prepared(task, convert, run)


def _check_signal(shape: tuple[int, ...], framing: ShortTime, mode: str) -> None:
    if not shape:
        raise ValueError("x: it has no axes. Pass samples along the last one.")
    n, pad = shape[-1], framing.pad
    needed = {"reflect": pad + 1, "circular": pad}.get(mode, 1) if pad else 0
    if n < needed:
        raise ValueError(
            f"x: its {n} samples are too few for the pad of {pad} that centres the frames, since "
            f"pad_mode={mode!r} needs {needed}. Use pad_mode='constant', or a smaller n_fft."
        )
    if n + 2 * pad < framing.n_fft or n == 0:
        raise ValueError(
            f"x: its {n} samples are fewer than a frame of {framing.n_fft}. Use a smaller n_fft."
        )


def _check_filters(filters: Any, bins: int) -> None:
    shape = library_of(filters).shape_of(filters)
    if len(shape) != 2 or shape[1] != bins or is_complex(type_name(filters)):
        raise ValueError(
            f"filters: they are {type_name(filters)} {shape}, and a frame has {bins} bins. Pass a "
            f"real matrix of shape (bands, {bins})."
        )


def inverse(
    arrays: list[Any],
    framing: ShortTime,
    onesided: bool | None,
    length: int | None,
    return_complex: bool,
) -> Prepared:
    """The arrays are the spectra, and perhaps the window."""
    library = library_of(arrays[0])
    spectra, layout = library.describe(arrays[0])
    n_fft, hop, precision = framing.n_fft, framing.hop, real_type(layout.dtype)
    has_parts = len(arrays) > 1 and is_complex(type_name(arrays[1]))
    _check_spectra(layout, n_fft, onesided, return_complex, has_parts)
    count, before = library.shape_of(spectra)[-1], framing.pad - framing.left
    covered = (count - 1) * hop + framing.length
    if length is None:
        length = n_fft + (count - 1) * hop - 2 * framing.pad
    length = bounded(length, "length", 0 if count == 1 else 1)

    fusion = PlacedFusion(crop=((framing.left, framing.left + framing.length),))
    core = transform(framing.request("ifft" if return_complex else "irfft", spectra), fusion)
    overlap = Link("overlap_add", (-1, length, hop, before, covered - before - length, "constant"))
    links = [core, multiply(True), overlap] + [Link("normalize", (), True)] * (not has_parts)
    dtype = complex_type(precision) if return_complex else precision
    task = Task(chain_of(None, links, precision)[0], dtype)

    is_checked = not any(map(is_symbolic, (count, length)))

    def check(window: Any) -> None:
        if is_checked and (values := _known_values(window)) is not None:
            _check_invertible(values, hop, count, before, length)

    def convert(arrays: list[Any]) -> list[Any]:
        spectra = library.describe(arrays[0])[0]
        given = arrays[1] if arrays[1:] else np.ones(framing.length)
        check(given)
        return [spectra, _beside(spectra, given, "window", precision)]

    def run(arrays: list[Any], apply: Callable[[list[Any]], Any]) -> Any:
        spectra, window = arrays
        # A repeat tells the slots apart by their identity.
        result = apply([spectra.swapaxes(-1, -2), window] + [window[None]] * (not has_parts))
        if has_parts:
            result = result * reciprocal(_complex_envelope(window, count, framing, overlap))
        return result.squeeze(-2)

    return Prepared(task, convert, run, lambda arrays: check(arrays[1]))


def _complex_envelope(window: Any, count: int, framing: ShortTime, overlap: Link) -> Any:
    """The engine adds up frames only after a transform, so this goes there and back."""
    library, precision = library_of(window), real_type(type_name(window))
    spectra = library.xp.broadcast_to(fft(window * window), (count, framing.length))
    core = transform(Request("ifft", (framing.length,), (-1,), None, is_planned=True))
    task = Task(chain_of(None, [core, overlap], precision)[0], complex_type(precision))
    return run_task(library, task, [spectra])


def _check_spectra(
    layout: _core.View, n_fft: int, onesided: bool | None, return_complex: bool, has_parts: bool
) -> None:
    shape = layout.shape
    if not is_complex(layout.dtype) or len(shape) < 2 or shape[-1] == 0:
        raise ValueError(
            f"x: it is {layout.dtype} {shape}. Pass complex spectra that end in (bins, frames), "
            "with a frame or more."
        )
    is_halved = shape[-2] != n_fft if onesided is None else onesided
    if shape[-2] != (n_fft // 2 + 1 if is_halved else n_fft):
        raise ValueError(
            f"x: it has {shape[-2]} bins, and n_fft is {n_fft}. Pass {n_fft // 2 + 1} for one "
            f"side, or {n_fft} for both."
        )
    if (is_halved and return_complex) or (has_parts and not return_complex):
        raise ValueError(
            f"return_complex: it is {return_complex}, but one side gives a real signal, and a "
            "complex window a complex one. Change it."
        )


#: By identity: each window on a GPU that has been read, with its version then.
_read: dict[int, tuple[Any, int, bytes]] = {}


def _known_values(window: Any) -> bytes | None:
    """Their magnitudes. A window on a GPU is read once, since that waits for its stream."""
    library, key = library_of(window), id(window)
    if (entry := _read.get(key)) and entry[0]() is window and entry[1] == library.version(window):
        return entry[2]
    if library.is_captured(window):
        return None
    values = abs(library.to_numpy(window)).astype(np.float64).tobytes()
    if library.describe(window)[1].device >= 0:
        _read[key] = (
            weakref.ref(window, lambda _: _read.pop(key, None)),
            library.version(window),
            values,
        )
    return values


@functools.lru_cache(maxsize=16)
def _check_invertible(values: bytes, hop: int, count: int, before: int, length: int) -> None:
    _core.check_invertible(np.frombuffer(values).tolist(), hop, count, before, length)
