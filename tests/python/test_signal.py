"""The spectra and convolution, against scipy.signal."""

import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import signal

import tilefft
from tilefft._signal.runner import runners

SPECTRA = ["welch", "csd", "spectrogram"]
TYPES = "? i1 u1 i2 >i2 u2 i4 i8 f2 f4 >f4 f8 c8 c16".split()


def noise(shape, dtype="f8", seed=0):
    generator = np.random.default_rng(seed)
    values = generator.standard_normal(shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * generator.standard_normal(shape)
    if np.dtype(dtype).kind in "biu":
        values = generator.integers(0, 2 if dtype == "?" else 100, shape)
    return values.astype(dtype)


def assert_close(found, expected, tolerance=None):
    found = np.asarray(found)
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    tolerance = tolerance or (2e-5 if expected.dtype.char in "fF" else 1e-11)
    np.testing.assert_allclose(found, expected, 0, tolerance * np.abs(expected).max(initial=0))


def assert_as_scipy(name, *arguments, **options):
    found, expected = (getattr(m, name)(*arguments, **options) for m in (tilefft, signal))
    for ours, theirs in zip(found, expected, strict=True):
        assert_close(ours, theirs)


def signals_for(name, shape, dtype="f8"):
    return [noise(shape, dtype, seed) for seed in range(2 if name == "csd" else 1)]


@pytest.fixture(params=["torch", "jax.numpy"])
def xp(request):
    return pytest.importorskip(request.param)


@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"fs": 44100, "nperseg": 100, "noverlap": 33, "nfft": 135},
        {"nperseg": 64, "noverlap": -10, "scaling": "spectrum"},
        {"detrend": False, "return_onesided": False},
        {"detrend": "linear", "window": "hamming"},
        {"detrend": lambda s: s - s[..., :1], "nperseg": 50, "nfft": 64, "fs": 3},
        {"window": ("kaiser", 7)},
        {"window": ("exponential", None, 30)},
        {"window": ("general_cosine", [0.5, 0.3, 0.2])},
        {"window": np.hanning(77)},
        {"window": [1, 2, 3, 2, 1]},
    ],
)
def test_options_have_scipys_meaning(name, options):
    assert_as_scipy(name, *signals_for(name, (2, 700)), **options)


@pytest.mark.parametrize("name", SPECTRA)
def test_arguments_have_scipys_order(name):
    last = "magnitude" if name == "spectrogram" else "median"
    arguments = (8.0, "blackman", 32, 7, 40, "linear", False, "spectrum", 0, last)
    assert_as_scipy(name, *signals_for(name, (300, 3)), *arguments)


@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize("dtype", TYPES)
def test_types_are_scipys(name, dtype):
    signals = signals_for(name, 600, dtype)
    options = {"return_onesided": False, "nperseg": 64}
    found = getattr(tilefft, name)(*signals, **options)[-1]
    exact = getattr(signal, name)(*(x.astype(np.result_type(x, "f8")) for x in signals), **options)
    assert_close(found, exact[-1].astype(getattr(signal, name)(*signals, **options)[-1].dtype))


@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize("axis", [0, 1, -2, -1])
@pytest.mark.parametrize("detrend", ["constant", lambda s: s - 1])
def test_any_axis_of_a_strided_view(name, axis, detrend):
    views = [x[::-1, :, ::2] for x in signals_for(name, (20, 21, 44))]
    assert_as_scipy(name, *views, nperseg=8, axis=axis, detrend=detrend)


@pytest.mark.parametrize("mode", ["complex", "magnitude", "angle", "phase"])
def test_spectrogram_modes(mode):
    x = noise((2, 400), "c16")
    assert_as_scipy("spectrogram", x, nperseg=32, mode=mode, detrend=False, return_onesided=False)


def test_a_float_window_is_kaisers():
    x = noise(600)
    assert_close(tilefft.welch(x, window=6.5)[1], signal.welch(x, window=("kaiser", 6.5))[1])


def test_the_parity_of_nfft_decides_whether_the_last_bin_doubles():
    plain = {"window": "boxcar", "detrend": False}
    even = tilefft.welch([1, 0, 0], nperseg=3, nfft=4, **plain)
    odd = tilefft.welch([1, 0, 0, 0], nperseg=4, nfft=5, **plain)
    np.testing.assert_allclose(even, [[0, 0.25, 0.5], [1 / 3, 2 / 3, 1 / 3]])
    np.testing.assert_allclose(odd, [[0, 0.2, 0.4], [0.25, 0.5, 0.5]])


def test_a_short_signal_warns_at_every_call_and_shrinks_the_segment():
    for _ in range(2):
        with pytest.warns(UserWarning, match="shrinks to 4") as caught:
            _, power = tilefft.welch([0, 1, 2, 3], nperseg=8)
        assert caught[0].filename == __file__
        np.testing.assert_allclose(power, [2 / 3, 5 / 3, 0], atol=1e-15)


def test_the_median_is_unbiased():
    x = np.array([1.0, 0, 0, 0, 2, 0, 0, 0, 10, 0, 0, 0])
    options = {"window": "boxcar", "nperseg": 4, "noverlap": 0, "detrend": False}
    np.testing.assert_allclose(tilefft.welch(x, average="median", **options)[1], [1.2, 2.4, 1.2])
    _, cross = tilefft.csd(x, x.copy(), average="median", **options)
    np.testing.assert_allclose(cross, [1.2, 2.4, 1.2])


def test_complex_input_has_two_sides_and_only_spectrogram_warns(recwarn):
    x = noise(600, "c8")
    assert_as_scipy("welch", x)
    assert not recwarn
    with pytest.warns(UserWarning, match="complex"):
        assert len(tilefft.spectrogram(x)[0]) == 256


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 300)])
def test_empty_signals(shape):
    assert_as_scipy("welch", np.empty(shape))
    assert_as_scipy("csd", np.empty(shape), np.empty(shape[-1] + 5))
    assert [part.shape for part in tilefft.spectrogram(np.empty(shape))] == [shape] * 3


def test_csd_of_a_signal_with_itself_is_real():
    x = noise(600, "f4")
    assert_as_scipy("csd", x, x)


@pytest.mark.parametrize("detrend", ["constant", lambda s: s - s[..., :1]])
@pytest.mark.parametrize(
    ("x", "y"),
    [
        (noise((3, 1, 300)), noise((2, 300), seed=1)),
        (noise(300), noise(211, seed=1)),
        (noise(211, "f4"), noise(300, seed=1)),
        (noise(300, "c8"), noise(300, "i2", 1)),
    ],
)
def test_csd_broadcasts_pads_and_promotes(x, y, detrend):
    options = {"nperseg": 32, "detrend": detrend}
    expected = signal.csd(x, y, **options)[1]
    assert_close(tilefft.csd(x, y, **options)[1], expected, 1e-5)


@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize(
    ("options", "error", "word"),
    [
        ({"nperseg": 8, "noverlap": 8}, ValueError, "noverlap"),
        ({"nperseg": 8, "nfft": 7}, ValueError, "nfft"),
        ({"nperseg": 0}, ValueError, "nperseg"),
        ({"nperseg": 2**70}, ValueError, "nperseg"),
        ({"window": np.ones(301)}, ValueError, "window"),
        ({"window": np.ones(8), "nperseg": 9}, ValueError, "window"),
        ({"window": np.ones((2, 2))}, ValueError, "window"),
        ({"window": []}, ValueError, "window"),
        ({"window": ("door", 3)}, ValueError, "door.*unknown"),
        ({"window": "kaiser"}, ValueError, "beta"),
        ({"scaling": "loud"}, ValueError, "scaling"),
        ({"detrend": "cubic"}, ValueError, "detrend"),
        ({"detrend": lambda s: s[..., 1:]}, ValueError, "detrend"),
        ({"axis": 1}, IndexError, "axis"),
    ],
)
def test_bad_arguments_are_named(name, options, error, word):
    with pytest.raises(error, match=word):
        getattr(tilefft, name)(*signals_for(name, 300), **options)


def test_bad_pairs_are_refused():
    with pytest.raises(ValueError, match="return_onesided"):
        tilefft.csd(noise(300), noise(300, "c16"))
    with pytest.raises(ValueError, match="shape"):
        tilefft.csd(noise((2, 300)), noise((3, 300)))


@pytest.mark.parametrize(
    ("of", "value"),
    [("power", lambda z: abs(z) ** 2), ("magnitude", abs), ("complex", lambda z: z)],
)
def test_mean_spectrum_is_the_plain_mean(of, value):
    x, window = noise((2, 5000)), np.hamming(100)
    segments = np.lib.stride_tricks.sliding_window_view(x, 100, -1)[:, ::30]
    expected = value(np.fft.rfft(segments * window)).mean(1)
    assert_close(tilefft.mean_spectrum(x, 100, 30, window, of), expected)
    whole = value(np.fft.rfft(x[:, :4096].reshape(2, 4, 1024))).mean(1)
    assert_close(tilefft.mean_spectrum(x, of=of), whole)


def test_changing_a_window_or_a_result_changes_no_later_call():
    x, window = noise(600), np.ones(64)
    tilefft.welch(x, window=window)[0][:] = -1
    assert_close(tilefft.welch(x, window=window), np.array(signal.welch(x, window=window.copy())))
    window[:10] = 0
    assert_close(tilefft.welch(x, window=window), np.array(signal.welch(x, window=window.copy())))


def test_samples_are_not_copied():
    x = noise(2**20, "i2")[::2]
    tracemalloc.start()
    tilefft.welch(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes // 4


def test_plans_are_bounded_and_cleared():
    for length in range(300, 310 + 32):
        tilefft.welch(np.ones(length))
    assert len(runners.entries) == 32
    tilefft.clear_plan_cache()
    assert len(runners.entries) == 0


def test_threads_share_a_plan():
    signals = [noise(20000, seed=seed) for seed in range(16)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(tilefft.welch, signals))
    np.testing.assert_array_equal(found, [tilefft.welch(x) for x in signals])


@pytest.mark.parametrize("name", SPECTRA)
@pytest.mark.parametrize("detrend", ["linear", lambda s: s - s[..., :1]])
def test_a_spectrum_is_of_the_signals_kind(xp, name, detrend):
    signals, window = signals_for(name, (2, 600), "f4"), np.hanning(64).astype("f4")
    arrays = [xp.asarray(x) for x in signals]
    found = getattr(tilefft, name)(*arrays, window=xp.asarray(window), detrend=detrend)
    expected = getattr(signal, name)(*signals, window=window, detrend=detrend)
    for ours, theirs in zip(found, expected, strict=True):
        assert type(ours) is type(arrays[0])
        assert_close(np.asarray(ours, theirs.dtype), theirs, 2e-5)


def test_an_accumulator_refuses_to_drop_a_gradient():
    torch = pytest.importorskip("torch")
    x = torch.ones(600)
    tracked = x.clone().requires_grad_()
    with pytest.raises(NotImplementedError, match="requires grad"):
        tilefft.SpectrumAccumulator().add(tracked)
    with torch.no_grad():
        assert torch.equal(tilefft.welch(tracked)[1], tilefft.welch(x)[1])


@pytest.mark.parametrize("dtype", ["i2", "f8", "c8"])
def test_a_stream_gives_the_spectrum_of_the_whole(dtype):
    x, options = noise((3000, 2), dtype), {"fs": 10, "nperseg": 100, "noverlap": 30, "axis": 0}
    stream = tilefft.SpectrumAccumulator(**options)
    plain = tilefft.SpectrumAccumulator.for_mean_spectrum(64, 20, "hann", "magnitude", 0)
    assert (stream.samples, stream.result()[1].size) == (0, 0)
    for piece in np.split(x, [150, 150, 151, 400, 2999]):
        stream.add(piece)
        plain.add(piece)
        for ours, theirs in zip(
            stream.result(), signal.welch(x[: stream.samples], **options), strict=True
        ):
            assert_close(ours, theirs)
    assert stream.samples == len(x)
    assert_close(plain.result()[1], tilefft.mean_spectrum(x, 64, 20, "hann", "magnitude", 0))
    with pytest.raises(ValueError, match="piece"):
        stream.add(x[:, :1])


def test_a_streams_result_is_of_its_pieces_kind(xp):
    x, stream = noise(600, "f4"), tilefft.SpectrumAccumulator()
    stream.add(xp.asarray(x))
    assert {type(part) for part in stream.result()} == {type(xp.asarray(x))}
    assert_close(stream.result()[1], signal.welch(x)[1])


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    ("first", "second", "axes"),
    [
        ((100,), (8,), None),
        ((7,), (30,), None),
        ((20, 31), (5, 4), None),
        ((3, 40), (1, 9), 1),
        ((1, 40), (4, 9), -1),
        ((1, 40), (4, 9), None),
        ((12, 3, 9), (5, 3, 2), (2, 0)),
        ((5, 1), (1, 6), None),
        ((), (), None),
        ((0,), (3,), None),
    ],
)
def test_convolution_shapes(first, second, axes, mode):
    a, b = noise(first), noise(second, seed=1)
    assert_close(tilefft.fftconvolve(a, b, mode, axes), signal.fftconvolve(a, b, mode, axes))


@pytest.mark.parametrize("first", ["?", "i2", "i8", "f4", "f8", "c8"])
@pytest.mark.parametrize("second", ["i2", "f4", "f8", "c8", "c16"])
def test_convolution_types(first, second):
    a, b = noise(50, first), noise(9, second, 1)
    assert_close(tilefft.fftconvolve(a, b), signal.fftconvolve(a, b), 1e-5)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("dtype", ["i4", "f4", "c16"])
@pytest.mark.parametrize(("first", "second"), [((40,), (8,)), ((8,), (41,)), ((9, 12), (4, 5))])
def test_correlation(first, second, dtype, mode):
    a, b = noise(first, dtype), noise(second, dtype, 1)
    assert_close(tilefft.correlate(a, b, mode), signal.correlate(a, b, mode, "fft"))


@pytest.mark.parametrize(
    ("second", "options", "word"),
    [
        ((3,), {}, "dimensionality"),
        ((3, 3), {"mode": "periodic"}, "mode"),
        ((3, 9), {"mode": "valid"}, "longer"),
        ((3, 3), {"axes": 0}, "incompatible"),
        ((3, 3), {"axes": ()}, "axes"),
        ((3, 3), {"axes": (0, -2)}, "axes"),
        ((3, 3), {"axes": 2}, "axes"),
    ],
)
def test_bad_convolutions_are_refused(second, options, word):
    with pytest.raises(ValueError, match=word):
        tilefft.fftconvolve(np.ones((5, 5)), np.ones(second), **options)


@pytest.mark.parametrize("name", ["fftconvolve", "correlate"])
@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_a_convolution_is_of_the_inputs_kind(xp, name, dtype):
    a, b = noise((1, 50), dtype), noise((3, 9), dtype, 1)
    for kernel in (b, xp.asarray(b)):
        found = getattr(tilefft, name)(xp.asarray(a), kernel)
        assert type(found) is type(xp.asarray(a))
        assert_close(found, getattr(signal, name)(a, b))


@pytest.mark.parametrize("name", ["fftconvolve", "correlate"])
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_convolution_has_both_gradients(name, mode, dtype):
    torch = pytest.importorskip("torch")
    pair = [torch.tensor(noise(shape, dtype), requires_grad=True) for shape in ((1, 7), (2, 3))]
    assert torch.autograd.gradcheck(lambda a, b: getattr(tilefft, name)(a, b, mode, axes=1), pair)
