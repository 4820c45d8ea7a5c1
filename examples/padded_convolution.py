"""Blurs a batch of volumes without wrapping round their edges, and without a padded copy."""

import numpy as np

import tilefft

SIDE, TAPS = 24, 9
AXES = (1, 2, 3)


def main() -> None:
    volumes = np.random.default_rng(0).standard_normal((4, SIDE, SIDE, SIDE), np.float32)
    taper = np.hanning(TAPS).astype(np.float32)
    kernel = np.einsum("i,j,k->ijk", taper, taper, taper)[None]

    blurred = tilefft.fftconvolve(volumes, kernel, mode="same", axes=AXES)

    # To reuse a kernel, keep its spectrum. One call then pads, multiplies, inverts and crops.
    size = (SIDE + TAPS - 1,) * 3
    spectrum = tilefft.rfftn(kernel, size, AXES)
    middle = slice(TAPS // 2, TAPS // 2 + SIDE)
    again = tilefft.rfftn(volumes, size, AXES, filter=spectrum, crop=(middle,) * 3)

    expected = volumes
    for axis in AXES:
        expected = np.apply_along_axis(np.convolve, axis, expected, taper, "same")
    for result in (blurred, again):
        np.testing.assert_allclose(result, expected, atol=1e-4)
    print(f"{blurred.shape} is within {np.abs(blurred - expected).max():.1e} of the direct sums")


if __name__ == "__main__":
    main()
