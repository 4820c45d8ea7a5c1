"""Cleans a noisy recording by masking its short-time Fourier transform.

It adds noise to a WAV file, or to a made-up voice, and then takes that noise away again.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import wavfile

import tilefft

FRAMES: dict[str, Any] = {"n_fft": 512, "hop_length": 128, "window": np.hanning(513)[:-1]}


def made_up_voice(rate: int) -> Any:
    """Syllables of a tone that glides, with its harmonics."""
    time = np.arange(3 * rate) / rate
    phase = 2 * np.pi * np.cumsum(190 + 50 * np.sin(4 * time)) / rate
    return np.maximum(np.sin(11 * time), 0) * sum(np.sin(k * phase) / k for k in range(1, 16))


def denoise(noisy: Any) -> Any:
    spectra = tilefft.audio.stft(noisy, **FRAMES)
    power = abs(spectra) ** 2
    # The noise is white, and most bins hold nothing else, so their median is near its level.
    floor = np.median(power)
    nearby = tilefft.convolve(power, np.full((3, 3), 1 / 9), "same")
    mask = np.clip(1 - 2 * floor / np.maximum(nearby, 1e-30), 0, 1)
    return tilefft.audio.istft(spectra * mask, **FRAMES, length=len(noisy))


def draw(signals: dict[str, Any], rate: int, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 2.6), layout="constrained")
    axes = figure.subplots(1, 2, sharey=True)
    for plot, (title, signal) in zip(axes, signals.items(), strict=True):
        levels = 10 * np.log10(tilefft.audio.stft(signal, **FRAMES, power=2) + 1e-20)
        extent = (0, len(signal) / rate, 0, rate / 2000)
        plot.imshow(levels, origin="lower", aspect="auto", extent=extent, vmin=levels.max() - 55)
        plot.set(title=title, xlabel="s")
    axes[0].set_ylabel("kHz")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "recording", nargs="?", type=Path, help="a WAV file; its channels are mixed"
    )
    parser.add_argument("--output", type=Path, help="a WAV file for the cleaned signal")
    parser.add_argument("--plot", type=Path, help="a picture of both spectrograms")
    given = parser.parse_args()
    rate, clean = wavfile.read(given.recording) if given.recording else (8000, made_up_voice(8000))
    clean = clean.reshape(len(clean), -1).mean(axis=1)
    clean -= clean.mean()
    noisy = clean + 0.5 * clean.std() * np.random.default_rng(0).standard_normal(len(clean))
    signals = {"noisy": noisy, "cleaned": denoise(noisy)}

    ratios = [20 * np.log10(clean.std() / (x - clean).std()) for x in signals.values()]
    print(f"signal to noise: {ratios[0]:.1f} dB before, and {ratios[1]:.1f} dB after")
    if given.output:
        wavfile.write(given.output, rate, (signals["cleaned"] / abs(noisy).max()).astype("float32"))
    if given.plot:
        draw(signals, rate, given.plot)
    if not ratios[1] > ratios[0] + 3:
        sys.exit("The mask gained less than 3 dB. The recording is too much like noise.")


if __name__ == "__main__":
    main()
