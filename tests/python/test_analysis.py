"""The smaller functions of scipy.signal, in every array library. SciPy's tests run elsewhere."""

import numpy as np
import pytest
from drawn_jobs import noise
from numpy.testing import assert_allclose

import tilefft

signal = pytest.importorskip("scipy.signal")

rng = np.random.default_rng(0)

CALLS = {
    "hilbert": lambda m, x: m.hilbert(x.real, 50, 0),
    "odd hilbert": lambda m, x: m.hilbert(x.real),
    "down": lambda m, x: m.resample(x.real, 12, window=("kaiser", 3.0)),
    "up": lambda m, x: m.resample(x.real, 97, window=np.cos(np.arange(40))),
    "complex down": lambda m, x: m.resample(x, 12, window=lambda f: 1 + f),
    "complex up": lambda m, x: m.resample(x, 41),
    "odd": lambda m, x: m.resample(x, 20, axis=1, window="hamming"),
    "spectrum": lambda m, x: m.resample(x, 22, domain="freq"),
    "czt": lambda m, x: m.czt(x, 17, 0.999 * np.exp(-0.1j), 1j, axis=0),
    "zoom": lambda m, x: m.zoom_fft(x.real, [0.1, 0.4], 9, endpoint=True),
    "periodogram": lambda m, x: m.periodogram(x.real, 5.0, "hann", 32, axis=0)[1],
    "coherence": lambda m, x: m.coherence(x.real, x.imag, nperseg=8, axis=0)[1],
    "dpss": lambda m, x: m.periodogram(x.real, window=("dpss", 2.5), axis=0)[1],
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_the_values_are_scipys(call, array_of):
    x = noise(rng, (40, 7), True).astype("complex64")
    expected = call(signal, x)
    found = array_of.to_numpy(call(tilefft, array_of(x)))
    assert found.dtype.kind == expected.dtype.kind
    assert_allclose(found, expected, atol=1e-5 * abs(expected).max())


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_they_have_gradients_and_jit(call):
    torch, jax = pytest.importorskip("torch"), pytest.importorskip("jax")
    x = noise(rng, (40, 7), True)
    tensor = torch.tensor(x, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: call(tilefft, x), tensor, fast_mode=True)
    expected = call(signal, x)
    assert_allclose(
        jax.jit(lambda x: call(tilefft, x))(x), expected, atol=1e-4 * abs(expected).max()
    )


@pytest.mark.parametrize("segments", [1, 2, 7, 48, 49, 300, 1001])
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_the_median_of_any_count(segments, dtype, array_of):
    x, y = noise(rng, (2, 16 * segments, 5), "complex" in dtype).astype(dtype)
    x[:, 1], x[3, 2] = np.resize(x[:32, 1], len(x)), np.nan
    options = {"nperseg": 16, "noverlap": 0, "average": "median", "axis": 0}
    options["return_onesided"] = dtype == "float32"
    for name, pair in (("welch", [x]), ("csd", [x, y])):
        found = getattr(tilefft, name)(*map(array_of, pair), **options)[1]
        expected = getattr(signal, name)(*pair, **options)[1]
        assert_allclose(array_of.to_numpy(found), expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("length", [2, 9, 64, 1001, 20000])
def test_the_windows_that_need_solving(length):
    def ours(*window):
        return tilefft._core.get_window(
            tilefft._core.WindowFunction(window[0], window[1:], ()), length
        )

    for product in (0.3, 0.9, 4.0, 30.0):
        for name, is_symmetric in (("dpss", False), ("dpss_symmetric", True)):
            if product < length / 2:
                expected = signal.windows.dpss(length, product, sym=is_symmetric)
                assert_allclose(ours(name, product), expected, atol=1e-15 * length**2 + 1e-13)
    if length % 2 == 0:
        expected = signal.windows.kaiser_bessel_derived(length, 7.0)
        assert_allclose(ours("kaiser_bessel_derived_symmetric", 7.0), expected, atol=1e-13)
    with pytest.raises(ValueError, match="kaiser_bessel_derived_symmetric, with an even length"):
        ours("kaiser_bessel_derived", 7.0)
