"""Short-time transforms and the rest of the spectral toolbox, beside the fastest other library."""

import argparse
import importlib
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from python_timing import Entry, keep_freed_memory, save_report, times_in_turns
from torch.utils.dlpack import from_dlpack

import tilefft
from tilefft import audio

Ways = dict[str, Callable[[], Any]]


class Row(NamedTuple):
    name: str
    #: Ours is "tilefft". The others give the same values.
    make: Callable[[], Ways]


def triangles(bands: int, bins: int) -> torch.Tensor:
    """Evenly spaced on the mel scale, for a rate of 16 kHz."""
    corners = 700 * (torch.logspace(0, np.log10(1 + 8000 / 700), bands + 2) - 1)[:, None]
    frequencies = torch.linspace(0, 8000, bins)
    rising = (frequencies - corners[:-2]) / (corners[1:-1] - corners[:-2])
    falling = (corners[2:] - frequencies) / (corners[2:] - corners[1:-1])
    return torch.minimum(rising, falling).clamp(min=0)


def short_time(job: str, shape: tuple[int, int], n: int, hop: int, device: str) -> Ways:
    x, window = torch.randn(shape, device=device), torch.hann_window(n, device=device)
    filters = triangles(80, n // 2 + 1).to(device)
    options: Any = {"n_fft": n, "hop_length": hop, "window": window}
    their_stft: Any = partial(torch.stft, **options, return_complex=True)
    spectra = their_stft(x)
    # Far from the magnitudes, so that no rounding turns the sign of a difference.
    target = spectra.abs() + torch.where(torch.rand(spectra.shape, device=device) < 0.5, -1.0, 1.0)
    leaf = x.clone().requires_grad_()

    # The gradient of the second comes back with each bin's frames contiguous, unlike the spectra.
    loss = torch.nn.functional.l1_loss if job == "magnitude loss" else torch.nn.functional.mse_loss

    def gradient(magnitudes: Callable[[Any], Any]) -> Any:
        return torch.autograd.grad(loss(magnitudes(leaf), target), leaf)[0]

    pairs: dict[str, Any] = {
        "stft": (partial(audio.stft, x, **options), partial(their_stft, x)),
        "istft": (
            partial(audio.istft, spectra, **options),
            partial(torch.istft, spectra, **options),
        ),
        "log-mel": (
            partial(audio.mel_spectrogram, x, filters, **options, log_floor=1e-6),
            lambda: (filters @ their_stft(x).abs().square()).clamp(min=1e-6).log(),
        ),
        "magnitude loss": (
            partial(gradient, partial(audio.stft, **options, power=1)),
            partial(gradient, lambda x: their_stft(x).abs()),
        ),
    }
    ours, theirs = pairs[job.removeprefix("squared ")]
    ways: Ways = {"tilefft": ours, "PyTorch": theirs}
    if job == "log-mel" and importlib.util.find_spec("torchaudio"):
        mel = importlib.import_module("torchaudio").transforms.MelSpectrogram(
            16000, n, n, hop, n_mels=80
        )
        mel.mel_scale.fb = filters.T.contiguous()
        mel.to(device)
        ways["torchaudio"] = lambda: mel(x).clamp(min=1e-6).log()
    if device == "cpu" and "loss" not in job:
        librosa = importlib.import_module("librosa")
        samples, frames, bank = x.numpy(), spectra.numpy(), filters.numpy()
        own = {"n_fft": n, "hop_length": hop}
        stft = partial(librosa.stft, samples, **own, pad_mode="reflect")
        calls: Ways = {
            "stft": stft,
            "istft": partial(librosa.istft, frames, **own),
            "log-mel": lambda: np.log(np.maximum(bank @ abs(stft()) ** 2, 1e-6)),
        }
        ways["librosa"] = calls[job]
    return ways


def as_scipy(name: str, shape: Any, arguments: Any, keywords: Any, device: str) -> Ways:
    xp = importlib.import_module("cupy" if device == "cuda" else "numpy")
    peer = importlib.import_module("cupyx.scipy.signal" if device == "cuda" else "scipy.signal")
    random = xp.random.RandomState(1)
    signals = [
        random.standard_normal(shape).astype("float32") for _ in range(1 + (name == "coherence"))
    ]

    def run(module: Any) -> Any:
        result = getattr(module, name)(*signals, *arguments, **keywords)
        return result[-1] if isinstance(result, tuple) else result

    return {
        "tilefft": partial(run, tilefft),
        "CuPy" if device == "cuda" else "SciPy": partial(run, peer),
    }


def long_sum(shape: Any, device: str) -> Ways:
    z = torch.randn(shape, dtype=torch.complex64, device=device)
    return {
        "tilefft": partial(tilefft.fft, z, store="squared_magnitude", reduce=1),
        "PyTorch": lambda: torch.linalg.vector_norm(torch.fft.fft(z), dim=1, keepdim=True).square(),
    }


def rows(device: str) -> Iterator[Row]:
    on_gpu = device == "cuda"
    signals = 128 if on_gpu else 4
    for shape, n, hop in [
        ((signals, 480000), 400, 160),
        ((signals, 480000), 1024, 256),
        ((signals // 4, 1323000), 2048, 441),
        ((16, 16384), 1024, 256),
    ]:
        for job in ["stft", "istft", "log-mel", "magnitude loss"] + ["squared magnitude loss"] * (
            n == 400
        ):
            name = f"{job}, {shape[0]}x{shape[1]}, {n} by {hop}"
            yield Row(name, partial(short_time, job, shape, n, hop, device))
    lines, samples = (8192, 1 << 26) if on_gpu else (256, 1 << 21)
    calls: list[tuple[str, Any, Any, Any]] = [
        ("welch", (samples,), (), {"nperseg": 32768, "average": "median"}),
        ("welch", (samples,), (), {"nperseg": 256, "average": "median"}),
        ("spectrogram", (samples // 4,), (), {"mode": "phase", "detrend": False}),
        ("hilbert", (lines, 4096), (), {}),
        ("hilbert", (lines // 16, 48000), (), {}),
        ("resample", (lines, 4096), (3072,), {"axis": -1}),
        ("resample", (lines // 16, 44100), (48000,), {"axis": -1}),
        ("czt", (lines, 1000), (1024, np.exp(-0.001j)), {}),
        ("zoom_fft", (lines // 2, 3000), ([0.1, 0.2], 500), {}),
        ("coherence", (samples // 4,), (), {"nperseg": 1024}),
        ("periodogram", (lines, 4096), (), {}),
        ("periodogram", (samples // 4,), (), {}),
    ]
    for name, shape, arguments, keywords in calls:
        words = [name, "x".join(map(str, shape)), *(f"to {n}" for n in arguments if type(n) is int)]
        words += [f"{key}={value}" for key, value in keywords.items() if key != "axis"]
        yield Row(", ".join(words), partial(as_scipy, name, shape, arguments, keywords, device))
    many = (44 if on_gpu else 1, 4, 1 << 20)
    yield Row(f"power summed, {'x'.join(map(str, many))}", partial(long_sum, many, device))


def measure(row: Row, device: str) -> dict[str, float]:
    ways = row.make()
    ours = from_dlpack(ways["tilefft"]())
    for name, call in ways.items():
        theirs = from_dlpack(call())
        # An angle that is a rounding away from half a turn may be unwrapped either way.
        error = ((ours - theirs) / 2).sin() if "phase" in row.name else ours - theirs
        if not error.norm() < 1e-3 * theirs.norm():
            raise ValueError(f"{row.name}: tilefft's values are not {name}'s")
    del ours, theirs, error
    return times_in_turns(ways, torch.cuda.synchronize if device == "cuda" else lambda: None, 7)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--filter", default="", help="a regular expression for a row's name")
    parser.add_argument("--output", type=Path, help="the folder for the JSON file of a whole run")
    given = parser.parse_args()
    device = "cuda" if given.gpu else "cpu"
    keep_freed_memory()
    torch.set_num_threads(1)
    found: list[Entry] = []
    for row in rows(device):
        if re.search(given.filter, row.name):
            found.append({"name": row.name, "ms": measure(row, device)})
            listed = ", ".join(f"{way} {ms:.3g}" for way, ms in found[-1]["ms"].items())
            print(f"{row.name}: {listed} ms", flush=True)
    if given.output and not given.filter:
        packages = ["torch", "cupy"] if given.gpu else ["torch", "scipy", "librosa"]
        save_report(given.output, "signals", packages, given.gpu, rows=found)


if __name__ == "__main__":
    main()
