"""Seeded jobs for the frameworks' tests. Each is a function of arrays of any library."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

import tilefft
from tilefft import steps

FOURIER = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
TRIGONOMETRIC = ["dct", "idct", "dst", "idst"]
NORMS = [None, "backward", "ortho", "forward"]


@dataclass
class Job:
    name: str
    function: Callable
    arrays: list


def noise(rng, shape, is_complex=False):
    real, imaginary = rng.standard_normal((2, *shape))
    return np.asarray(real + 1j * imaginary if is_complex else real)


def factor_for(rng, shape, is_complex):
    """It broadcasts to that shape."""
    own = [n if rng.random() < 0.6 else 1 for n in shape]
    return noise(rng, own[rng.integers(len(shape)) :], is_complex)


def random_options(rng, family, rank):
    axes = rng.permutation(rank)[: rng.integers(1, rank + 1)].tolist()
    size = rng.integers(2, 8, len(axes)).tolist()
    offset = [int(rng.integers(-2 * n, 2 * n)) for n in size]
    starts = [int(rng.integers(0, n)) for n in size]
    crop = [slice(a, a + int(rng.integers(1, n + 1))) for a, n in zip(starts, size, strict=True)]
    bins = size[-1] // 2 + 1
    if family in ("irfft", "hfft"):
        offset[-1] = int(rng.integers(bins))
    if family in ("rfft", "ihfft"):
        crop[-1] = slice(*sorted(rng.permutation(bins + 1)[:2].tolist()))
    options = {"axes": axes, "s": size, "offset": offset, "crop": crop}
    options["norm"] = NORMS[rng.integers(4)]
    options["reduce"] = [axis for axis in range(rank) if axis not in axes and rng.random() < 0.5]
    options["reduction"] = str(rng.choice(["sum", "mean"]))
    if rng.random() < 0.5:
        options["fft_order"] = True
    else:
        for side in ("load", "store"):
            options[side] = rng.choice(["fftshift", "ifftshift"], rng.integers(3)).tolist()
    if family in TRIGONOMETRIC:
        options["type"] = int(rng.integers(1, 5))
        options["orthogonalize"] = [None, False, True][rng.integers(3)]
    return options


def _side(rng, shape, may_be_complex, arrays):
    """An array stands as its number, in a tuple."""
    side = []
    for kind in rng.choice(["scale", "conjugate", "array", "array", "real_part"], rng.integers(3)):
        is_complex = may_be_complex and rng.random() < 0.6
        if kind == "array":
            arrays.append(factor_for(rng, shape, is_complex))
            side.append((len(arrays) - 1,))
        else:
            side.append(steps.scale(noise(rng, (), is_complex)) if kind == "scale" else str(kind))
    return side


def _transform(rng):
    family = str(rng.choice(FOURIER * 2 + ["fft", "rfft"] * 2 + TRIGONOMETRIC))
    shape = rng.integers(1, 6, rng.integers(1, 4)).tolist()
    options = random_options(rng, family, len(shape))
    is_c2c, is_c2r = family in ("fft", "ifft"), family in ("irfft", "hfft")
    arrays = [noise(rng, shape, (is_c2c or is_c2r) and rng.random() < 0.8)]
    transform, spectrum = getattr(tilefft, f"{family}n"), None
    if family in ("fft", "rfft") and rng.random() < 0.4:
        whole = transform(arrays[0], options["s"], options["axes"])
        arrays.append(factor_for(rng, whole.shape, len(shape) != 2))
        spectrum = 1
    unsummed = options | {"reduce": None, "filter": spectrum and arrays[1]}
    result = transform(arrays[0], **unsummed)
    load = _side(rng, shape, is_c2c or is_c2r, arrays)
    store = _side(rng, result.shape, result.dtype.kind == "c", arrays)
    if len(options["axes"]) == 1 and family in ("fft", "rfft") and rng.random() < 0.3:
        load.insert(0, steps.detrend(str(rng.choice(["constant", "linear"]))))
    elif rng.random() < 0.15:
        load.insert(rng.integers(len(load) + 1), "squared_magnitude")
    if rng.random() < 0.5:
        names = ["squared_magnitude"]
        # The others have no derivative at 0, nor has the angle of a negative real.
        if abs(result).min() > 0.01 and not any(isinstance(step, steps.Step) for step in load[:1]):
            names += ["magnitude"] * 2 + ["sign", "angle"] * bool(abs(result.imag).min() > 0.01)
        is_safe = not {"real_part", "squared_magnitude"} & {s for s in load if isinstance(s, str)}
        name = str(rng.choice(names if is_safe else names[:1]))
        store.insert(0 if name in ("sign", "angle") else rng.integers(len(store) + 1), name)
        if name == "magnitude" and "real_part" in store[: store.index(name)]:
            store.remove("real_part")

    def function(*given):
        def filled(side, shifts):
            listed = [given[step[0]] if isinstance(step, tuple) else step for step in side]
            return [*listed, *options.get(shifts, [])]

        fused = {"load": filled(load, "load"), "store": filled(store, "store")}
        return transform(given[0], **options | fused, filter=spectrum and given[1])

    return Job(f"{family} {shape} {options} load={load} store={store}", function, arrays)


def _convolution(rng):
    rank = int(rng.integers(1, 4))
    axes = sorted(rng.permutation(rank)[: rng.integers(1, min(rank, 2) + 1)].tolist())
    mode = str(rng.choice(["full", "same", "valid", "causal", "circular"]))
    name = str(rng.choice(["fftconvolve", "convolve", "correlate"]))
    options = {"axes": axes}
    if name != "fftconvolve":
        options["method"] = str(rng.choice(["auto", "fft"] + ["direct"] * (mode != "circular")))
    signal = rng.integers(1, 4, rank).tolist()
    kernel = [n if rng.random() < 0.5 else 1 for n in signal]
    for axis in range(rank):
        if axis in axes:
            kernel[axis], signal[axis] = sorted(rng.integers(1, 12, 2).tolist())
        elif rng.random() < 0.2:
            signal[axis], kernel[axis] = 1, 2
    if mode != "circular" and rng.random() < 0.25:
        signal, kernel = kernel, signal
    arrays = [noise(rng, shape, rng.random() < 0.3) for shape in (signal, kernel)]

    def function(a, b):
        return getattr(tilefft, name)(a, b, mode, **options)

    return Job(f"{name} {signal} {kernel} {mode} {options}", function, arrays)


def _spectrum(rng):
    name = str(rng.choice(["welch", "csd", "spectrogram", "mean_spectrum"]))
    shape, is_complex = rng.integers(1, 3, rng.integers(1, 4)).tolist(), rng.random() < 0.3
    axis, segment = int(rng.integers(len(shape))), int(rng.integers(4, 9))
    shape[axis] = int(rng.integers(segment, 24))
    hop = int(rng.integers(1, segment + 3))
    options = {"axis": axis, "nfft": segment + int(rng.integers(3))}
    options["detrend"] = ["constant", "linear", False][rng.integers(3)]
    if name == "mean_spectrum":
        options |= {"segment": segment, "hop": hop}
        options["of"] = str(rng.choice(["power", "complex", "magnitude"]))
    else:
        options |= {"fs": 2.5, "nperseg": segment, "noverlap": segment - hop}
        options |= {"scaling": str(rng.choice(["density", "spectrum"]))}
        options["return_onesided"] = not is_complex and rng.random() < 0.7
    if name == "spectrogram":
        options["mode"] = str(rng.choice(["psd", "complex", "magnitude"]))
    if "magnitude" in options.values():
        options["detrend"] = False  # Which could leave a bin of 0.
    arrays = [noise(rng, shape, is_complex)]
    if name == "csd":
        other = [n + int(rng.integers(2)) if a == axis else 1 for a, n in enumerate(shape)]
        arrays.append(noise(rng, other, is_complex and rng.random() < 0.5))
    count = len(arrays)
    if rng.random() < 0.4:
        arrays.append(1 + rng.random(segment))
    else:
        options["window"] = ["hamming", ("tukey", 0.5), 1 + rng.random(segment)][rng.integers(3)]

    def function(*given):
        window = {"window": given[count]} if given[count:] else {}
        results = getattr(tilefft, name)(*given[:count], **options, **window)
        return results if name == "mean_spectrum" else results[-1]

    return Job(f"{name} {[a.shape for a in arrays]} {options}", function, arrays)


KINDS = {"transforms": _transform, "convolutions": _convolution, "spectra": _spectrum}


def drawn_jobs(kind, count, seed=0):
    for index in range(count):
        job = KINDS[kind](np.random.default_rng([seed, index]))
        job.name = f"job {index} of seed {seed}: {job.name}"
        print(job.name)
        yield job
