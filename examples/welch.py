"""Finds the tone in each of two interleaved channels of 16-bit samples, whole and as a stream."""

import numpy as np

import tilefft

RATE = 48000
TONES = np.array([1500, 6000])


def main() -> None:
    phases = 2 * np.pi * np.outer(np.arange(4 * RATE) / RATE, TONES)
    noise = np.random.default_rng(0).normal(0, 3000, phases.shape)
    samples = (1000 * np.sin(phases) + noise).astype(np.int16)

    # The integers are read where they lie. A CuPy, PyTorch or JAX array works the same way.
    frequencies, density = tilefft.welch(samples, RATE, nperseg=1024, axis=0)
    peaks = frequencies[density.argmax(axis=0)]
    print(f"the channels peak at {peaks[0]:g} and {peaks[1]:g} Hz")
    np.testing.assert_array_equal(peaks, TONES)

    stream = tilefft.SpectrumAccumulator(RATE, nperseg=1024, axis=0)
    for piece in np.array_split(samples, 37):
        stream.add(piece)
    np.testing.assert_allclose(stream.result()[1], density, rtol=1e-4)
    print(f"a stream of {stream.samples} samples gives the same spectrum")


if __name__ == "__main__":
    main()
