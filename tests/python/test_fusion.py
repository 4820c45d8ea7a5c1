"""Each fused keyword gives what separate NumPy operations give."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from numpy.testing import assert_allclose

import tilefft
from tilefft import steps

RNG = np.random.default_rng(3)
REAL = RNG.standard_normal((5, 9, 12))
COMPLEX = REAL + 1j * RNG.standard_normal(REAL.shape)
WINDOW = np.hanning(12)
PHASES = np.exp(1j * np.arange(9))[:, None]


def assert_same(result, expected):
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape)
    assert_allclose(result, expected, atol=1e-11)


@pytest.mark.parametrize(
    ("crop", "kept"),
    [
        (slice(3), [0, 1, 2]),
        (slice(9, None), [9, 10, 11]),
        (slice(-2, None), [10, 11]),
        (slice(-4, -2), [8, 9]),
        (slice(8, -2), [8, 9]),
        (slice(-2, 0), [10, 11]),
        (slice(-2, 3), [10, 11, 0, 1, 2]),
        (slice(10, 14), [10, 11, 0, 1]),
        ([slice(np.int8(1), np.array(3), 1)], [1, 2]),
        ([None], range(12)),
    ],
)
def test_crop_keeps_a_window_of_the_circle(crop, kept):
    assert_same(tilefft.fft(COMPLEX, crop=crop), np.fft.fft(COMPLEX)[..., kept])


@pytest.mark.parametrize(("fft_order", "rows"), [(False, [-2, -1, 0, 1]), (True, [0, 1, -2, -1])])
def test_offset_puts_a_crop_back(fft_order, rows):
    full = np.fft.rfft2(REAL)
    modes = tilefft.rfft2(REAL, crop=np.s_[-2:2, :3], fft_order=fft_order)
    assert_same(modes, full[:, rows, :3])

    low = np.zeros_like(full)
    low[:, rows, :3] = modes
    smooth = tilefft.irfft2(modes, (9, 12), offset=(-2, 0), fft_order=fft_order)
    assert_same(smooth, np.fft.irfft2(low, (9, 12)))


def test_crop_follows_the_order_of_axes():
    result = tilefft.rfftn(REAL, (16, 8), (2, 0), crop=(slice(1, 4), slice(-2, None)))
    assert_same(result, np.fft.rfftn(REAL, (16, 8), (2, 0))[-2:, :, 1:4])


def test_a_dct_takes_windows_and_steps():
    result = tilefft.dct(REAL, n=16, offset=2, load=WINDOW, crop=slice(5))
    assert_same(result, scipy.fft.dct(np.pad(REAL * WINDOW, [(0, 0), (0, 0), (2, 2)]))[..., :5])


#: A step's spellings, and what it does.
STEPS = {
    "scale": ([steps.scale(2), 2, np.float32(2), np.array(2.0)], lambda x: 2 * x),
    "complex scale": ([steps.scale(1j), 1j], lambda x: 1j * x),
    "multiply": ([steps.multiply(list(WINDOW)), WINDOW], lambda x: x * WINDOW),
    "reversed integers": ([np.arange(12)[::-1]], lambda x: x * np.arange(12)[::-1]),
    "complex column": ([PHASES], lambda x: x * PHASES),
    "conjugate": ([steps.conjugate(), "conjugate"], np.conj),
    "magnitude": ([steps.magnitude(), "magnitude"], np.abs),
    "squared_magnitude": ([steps.squared_magnitude(), "squared_magnitude"], lambda x: abs(x) ** 2),
    "real_part": ([steps.real_part(), "real_part"], np.real),
    "angle": ([steps.angle(), "angle"], np.angle),
    "sign": ([steps.sign(), "sign"], lambda x: x / abs(x)),
    "fftshift": ([steps.fftshift(), "fftshift"], lambda x: np.fft.fftshift(x, (1, 2))),
    "ifftshift": ([steps.ifftshift(), "ifftshift"], lambda x: np.fft.ifftshift(x, (1, 2))),
    "in order": ([["magnitude", 1j, WINDOW]], lambda x: abs(x) * 1j * WINDOW),
    "none": ([None, []], lambda x: x),
}


@pytest.mark.parametrize("name", STEPS)
def test_a_step_on_either_side(name):
    spellings, effect = STEPS[name]
    for step in spellings:
        assert_same(tilefft.fft2(COMPLEX, load=step), np.fft.fft2(effect(COMPLEX)))
        assert_same(tilefft.fft2(COMPLEX, store=step), effect(np.fft.fft2(COMPLEX)))


@pytest.mark.parametrize(
    ("step", "trend"), [("detrend", "constant"), (steps.detrend("linear"), "linear")]
)
def test_detrend(step, trend):
    expected = np.fft.rfft(scipy.signal.detrend(REAL, type=trend) * WINDOW, 16)
    assert_same(tilefft.rfft(REAL, 16, load=[step, WINDOW]), expected)


def test_add_to_output():
    result = tilefft.fft(COMPLEX, store=[2, "add_to_output"], out=COMPLEX.copy())
    assert_same(result, COMPLEX + 2 * np.fft.fft(COMPLEX))


def test_a_double_window_leaves_single_precision_single():
    result = tilefft.rfft(REAL.astype(np.float32), load=WINDOW)
    assert result.dtype == np.complex64
    assert_allclose(result, np.fft.rfft(REAL * WINDOW), atol=1e-5)


def test_each_call_reads_its_window_afresh():
    window = WINDOW.copy()
    first = tilefft.rfft(REAL, load=window)
    window *= 2
    assert_same(tilefft.rfft(REAL, load=window), 2 * first)


def test_filter_is_a_circular_convolution():
    gains = np.fft.fft(WINDOW)
    assert_same(tilefft.fft(COMPLEX, filter=gains), np.fft.ifft(np.fft.fft(COMPLEX) * gains))


def test_a_filter_of_real_gains_needs_no_imaginary_parts():
    gains = np.linspace(0, 1, COMPLEX.shape[-1])
    assert_same(tilefft.fft(COMPLEX, filter=gains), np.fft.ifft(np.fft.fft(COMPLEX) * gains))


def test_a_real_filter_pads_and_crops():
    line = REAL[0, 0]
    result = tilefft.rfft(line, 24, filter=np.fft.rfft(WINDOW, 24), crop=slice(-1))
    assert_same(result, np.convolve(line, WINDOW))


@pytest.mark.parametrize("reduction", ["sum", "mean"])
@pytest.mark.parametrize("reduce", [0, -2, (0, 1)])
def test_reduce(reduce, reduction):
    result = tilefft.rfft(REAL, store="magnitude", reduce=reduce, reduction=reduction)
    assert_same(result, getattr(abs(np.fft.rfft(REAL)), reduction)(reduce, keepdims=True))


def test_reduced_axes_are_not_among_the_default_axes():
    assert_same(tilefft.fftn(COMPLEX, reduce=0), np.fft.fft2(COMPLEX).sum(0, keepdims=True))
