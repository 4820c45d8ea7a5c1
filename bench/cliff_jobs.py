"""Draws jobs from all that the API accepts, each with the way that a user would do it unfused.

A job is made for an array module, NumPy or CuPy. Its unfused way takes any library with SciPy's
functions, and does everything but the plain transform with that module.
"""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

import tilefft
from tilefft import steps

Call = Callable[[], Any]

FAMILIES = ["fft"] * 4 + ["ifft", "rfft", "rfft", "rfft", "irfft", "irfft", "hfft", "ihfft"]
FAMILIES += ["dct", "dct", "idct", "dst", "idst", "welch", "csd", "spectrogram"]
LAYOUTS = ["packed"] * 6 + ["transposed", "permuted", "sliced", "every other", "reversed"]
MODES = ["psd", "complex", "magnitude", "angle", "phase"]


@dataclass(frozen=True)
class Job:
    name: str
    ours: Call
    #: Takes what stands for `scipy.fft`, or for `scipy.signal` if the job is a spectrum.
    unfused: Callable[[Any], Any]
    is_spectrum: bool = False
    #: Whether there is anything to fuse.
    is_fused: bool = False
    #: Then only its sine can be compared.
    is_angle: bool = False


def is_smooth(length: int) -> bool:
    for prime in (2, 3, 5, 7):
        while length % prime == 0:
            length //= prime
    return length == 1


class Draw(random.Random):
    """The choices that all kinds of job share."""

    def prepare(self, xp: Any, exponents: tuple[int, int]) -> None:
        self.xp = xp
        self.points = 2 ** self.uniform(*exponents)
        self.values = xp.random.RandomState(self.getrandbits(32))
        self.is_double = self.one_in(2)

    def one_in(self, count: int) -> bool:
        return self.randrange(count) == 0

    def length(self, about: float) -> int:
        """A power of two, a smooth length or any."""
        length, family = max(round(about), 2), self.randrange(5)
        if family < 2:
            return int(2 ** round(math.log2(length)))
        while family < 4 and not is_smooth(length):
            length += 1
        return length

    def batch(self, items: float) -> list[int]:
        """Up to two lengths, of which one may be a few channels."""
        if items < 2:
            return []
        first = self.choice([2, 3, 4, round(items ** self.random()), 1, 1, 1])
        return [n for n in (first, round(items / first)) if n > 1]

    def noise(self, shape: tuple[int, ...], is_complex: bool = False) -> Any:
        values = self.values.standard_normal(shape)
        if is_complex:
            values = values + 1j * self.values.standard_normal(shape)
        types = ["float32", "float64", "complex64", "complex128"]
        return values.astype(types[2 * is_complex + self.is_double])

    def samples(
        self, shape: tuple[int, ...], is_complex: bool, narrow: list[str]
    ) -> tuple[Any, str]:
        """An input, and its description."""
        layout, rank = self.choice(LAYOUTS), len(shape)
        order = list(range(rank))
        if layout == "transposed":
            order.reverse()
        if layout == "permuted":
            self.shuffle(order)
        held = [shape[axis] for axis in order]
        last = held[-1]
        held[-1] = {"sliced": last + 3, "every other": 2 * last}.get(layout, last)
        x = self.noise(tuple(held), is_complex)
        if narrow and not is_complex and self.one_in(4):
            x = (20 * x).clip(-120, 120).astype(self.choice(narrow))
        step = {"every other": 2, "reversed": -1}.get(layout, 1)
        x = x[..., ::step][..., :last].transpose(np.argsort(order).tolist())
        strides = f" {order}" if layout == "permuted" else ""
        return x, f"{layout}{strides} {x.dtype} {'x'.join(map(str, shape))}"


@dataclass
class Chain:
    """The steps of one side, fused and as functions of an array."""

    names: list[str] = field(default_factory=list)
    fused: list[Any] = field(default_factory=list)
    unfused: list[Callable[[Any], Any]] = field(default_factory=list)

    def add(self, name: str, fused: Any, unfused: Callable[[Any], Any]) -> None:
        self.names.append(name)
        self.fused.append(fused)
        self.unfused.append(unfused)

    def add_products(self, draw: Draw, shape: list[int], axis: int, is_complex: bool) -> None:
        for name in draw.sample(["window", "array", "scale", "conjugate"], draw.choice([1, 1, 2])):
            if name == "conjugate":
                if is_complex:
                    self.add(name, name, draw.xp.conj)
            elif name == "scale":
                self.add(name, 0.25, lambda x: x * 0.25)
            else:
                own = [n if name == "array" or i == axis else 1 for i, n in enumerate(shape)]
                factors = draw.noise(tuple(own), is_complex and draw.one_in(3))
                self.add(name, factors, partial(draw.xp.multiply, factors))

    def __call__(self, x: Any) -> Any:
        for step in self.unfused:
            x = step(x)
        return x


def detrended(xp: Any, axis: int, trend: str, x: Any) -> Any:
    x = x - x.mean(axis, keepdims=True)
    if trend == "constant":
        return x
    count = x.shape[axis]
    ramp = xp.arange(count, dtype=x.real.dtype) - (count - 1) / 2
    ramp = ramp.reshape([count if i == axis else 1 for i in range(x.ndim)])
    return x - ramp * ((x * ramp).sum(axis, keepdims=True) / (ramp * ramp).sum())


def transform_job(draw: Draw, family: str) -> Job:
    xp, is_trig = draw.xp, "fft" not in family
    count = draw.choice([1, 1, 1, 2, 2, 3])
    each = (draw.points ** draw.choice([draw.uniform(0.15, 0.8), draw.uniform(0.4, 1), 1])) ** (
        1 / count
    )
    size = [draw.length(each * 2 ** draw.uniform(-0.5, 0.5)) for _ in range(count)]
    shape = draw.batch(draw.points / math.prod(size))
    draw.shuffle(shape)
    rank = len(shape) + count
    axes = sorted(draw.sample(range(rank), count)) if draw.one_in(2) else list(range(rank))[-count:]
    from_half, to_half = family in ("irfft", "hfft"), family in ("rfft", "ihfft")
    is_padded = draw.one_in(5)
    for axis, n in zip(axes, size, strict=True):
        n = n // 2 + 1 if from_half and axis == axes[-1] else n
        shape.insert(axis, max(round(n * draw.uniform(0.3, 0.8)), 2) if is_padded else n)
    takes_complex = from_half or (family in ("fft", "ifft") and not draw.one_in(4))
    narrow = ["int8", "int16"] if draw.is_double else ["float16"]
    x, described = draw.samples(tuple(shape), takes_complex, narrow)
    if from_half and xp is not np and size[-1] > 3:
        # cuFFT's result is undefined unless the bins of DC and Nyquist are Hermitian.
        xp.moveaxis(x, axes[-1], 0)[:: size[-1] // 2] = 0
    plain: dict[str, Any] = {"s": size, "axes": axes}
    if is_trig:
        plain["type"] = draw.choice([1, 2, 2, 2, 3, 4] if xp is np else [2, 3])
    notes = [f"type {plain['type']}"] if is_trig else []
    notes += [f"padded to {size}"] * is_padded + [f"to {size[-1]}"] * (from_half and not is_padded)

    load, store, extra = Chain(), Chain(), dict[str, Any]()
    if x.dtype.itemsize <= 2:
        load.unfused.append(lambda x: x.astype("float64" if draw.is_double else "float32"))
    if (
        count == 1
        and not is_trig
        and not from_half
        and shape[axes[0]] <= size[0]
        and draw.one_in(6)
    ):
        trend: Any = draw.choice(["constant", "linear"] if shape[axes[0]] > 4 else ["constant"])
        load.add(f"detrend {trend}", steps.detrend(trend), partial(detrended, xp, axes[0], trend))
    if draw.one_in(3):
        load.add_products(draw, shape, axes[-1], takes_complex)

    made = list(shape)
    for axis, n in zip(axes, size, strict=True):
        made[axis] = n // 2 + 1 if to_half and axis == axes[-1] else n
    is_filtered = family in ("fft", "rfft") and draw.one_in(7)
    if is_filtered:
        own = tuple(n if axis in axes else 1 for axis, n in enumerate(made))
        extra["filter"] = draw.noise(own, True)
        made[axes[-1]] = size[-1]
        notes.append("filter")
    gives_complex = not (is_trig or from_half or (is_filtered and to_half))
    if family in ("fft", "ifft") and draw.one_in(8):
        store.add("fftshift", "fftshift", partial(xp.fft.fftshift, axes=axes))
    if draw.one_in(5):
        kept = [slice(None)] * rank
        for axis in axes:
            made[axis] = max(round(made[axis] * draw.uniform(0.1, 0.7)), 2)
            kept[axis] = slice(0, made[axis])
        extra["crop"] = [kept[axis] for axis in axes]
        store.unfused.append(lambda y: y[tuple(kept)])
        notes.append(f"cropped to {[made[axis] for axis in axes]}")
    if draw.one_in(4):
        store.add_products(draw, made, axes[-1], gives_complex)
    if draw.one_in(3):
        to_real: dict[str, Callable[[Any], Any]] = {
            "magnitude": abs,
            "squared_magnitude": partial(squared, gives_complex),
        }
        if gives_complex:
            to_real |= {"real_part": lambda y: y.real.copy(), "angle": xp.angle}
        name = draw.choice(list(to_real))
        store.add(name, name, to_real[name])
    others = [axis for axis in range(rank) if axis not in axes]
    if others and "angle" not in store.names and draw.one_in(4):
        extra["reduce"] = summed = tuple(draw.sample(others, draw.randint(1, len(others))))
        store.unfused.append(lambda y: y.sum(summed, keepdims=True))
        notes.append(f"summed over {list(summed)}")
    sides = (("load", load), ("store", store))
    notes += [f"{side} {' and '.join(chain.names)}" for side, chain in sides if chain.names]
    extra |= {side: chain.fused for side, chain in sides if chain.fused}

    def unfused(library: Any) -> Any:
        y = getattr(library, family + "n")(load(x), **plain)
        if is_filtered:
            y = getattr(library, f"i{family}n")(y * extra["filter"], **plain)
        return store(y)

    return Job(
        ", ".join([f"{family} of {described} on {axes}", *notes]),
        partial(getattr(tilefft, family + "n"), x, **plain, **extra),
        unfused,
        is_fused=bool(load.unfused or store.names or is_filtered or "reduce" in extra),
        is_angle="angle" in store.names,
    )


def squared(is_complex: bool, y: Any) -> Any:
    return y.real**2 + y.imag**2 if is_complex else y * y


def spectrum_job(draw: Draw, family: str) -> Job:
    segment = draw.length(min(2 ** draw.uniform(4, 14), draw.points / 8))
    channels = draw.batch(min(draw.choice([1, 2, 8, 64]), draw.points / segment / 4))
    axis = draw.choice([0, len(channels)])
    shape = (*channels[:axis], round(draw.points / math.prod(channels)), *channels[axis:])
    is_complex = draw.one_in(4)
    narrow = [] if draw.is_double else ["int16", "int8"]
    signals = [draw.samples(shape, is_complex, narrow) for _ in range(2 if family == "csd" else 1)]
    options: dict[str, Any] = {
        "nperseg": segment,
        "noverlap": draw.choice([0, segment // 8, segment // 2, segment // 2, 3 * segment // 4]),
        "detrend": draw.choice(["constant", "constant", "linear", False]),
        "axis": axis,
    }
    if draw.one_in(5):
        options["nfft"] = draw.length(3 * segment)
    if family == "spectrogram":
        options["mode"] = draw.choice(MODES)
    # CuPy's median of complex values is not SciPy's, which takes each part's.
    elif draw.one_in(6) and (family == "welch" or draw.xp is np):
        options["average"] = "median"
    notes = [f"{name} {value}" for name, value in options.items()]
    arrays = [x for x, _ in signals]
    options["return_onesided"] = not is_complex

    def run(library: Any) -> Any:
        return getattr(library, family)(*arrays, **options)[-1]

    return Job(
        ", ".join([f"{family} of {' and '.join(name for _, name in signals)}", *notes]),
        partial(run, tilefft),
        run,
        is_spectrum=True,
        is_angle=options.get("mode") in ("angle", "phase"),
    )


def draw_job(xp: Any, seed: int, index: int, exponents: tuple[int, int]) -> Job:
    """Its input has a number of points between those two powers of two."""
    draw = Draw(f"{seed} {index}")
    draw.prepare(xp, exponents)
    family = draw.choice(FAMILIES)
    is_spectrum = family in ("welch", "csd", "spectrogram")
    return (spectrum_job if is_spectrum else transform_job)(draw, family)
