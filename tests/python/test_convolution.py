"""Convolution by every method and mode, and a stream in pieces, against SciPy."""

import copy
import random

import numpy as np
import pytest
import scipy.signal

import tilefft

MODES = ["full", "same", "valid", "causal", "circular"]


def noise(shape, dtype="float64", seed=0):
    values = np.random.default_rng(seed).standard_normal((*shape, 2))
    return (values @ [1, 1j] if "complex" in dtype else values[..., 0]).astype(dtype)


def expected_of(a, b, mode, axes):
    if mode in ("full", "same", "valid"):
        return scipy.signal.fftconvolve(a, b, mode, axes)
    if mode == "causal":
        kept = tuple(slice(n if axis in axes else None) for axis, n in enumerate(a.shape))
        return scipy.signal.fftconvolve(a, b, "full", axes)[kept]
    size = [a.shape[axis] for axis in axes]
    return np.fft.ifftn(np.fft.fftn(a, size, axes) * np.fft.fftn(b, size, axes), size, axes)


def assert_close(found, expected, dtype):
    assert found.shape == expected.shape
    tolerance = 3e-6 if np.finfo(dtype).bits == 32 else 1e-14
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def drawn_convolution(seed):
    draw = random.Random(seed)
    count = draw.choice([1, 1, 2, 2, 3])
    longest = {1: 60000, 2: 500, 3: 70}[count]
    lengths = [round(longest * 30 ** -(draw.random() ** 2)) for _ in range(count)]
    taps = [max(round(n ** draw.uniform(0, 0.7)), 1) for n in lengths]
    axes = list(range(count))
    if draw.random() < 0.4:
        at = draw.randint(0, count)
        lengths.insert(at, 3)
        taps.insert(at, draw.choice([1, 3]))
        axes = [axis for axis in range(count + 1) if axis != at]
    dtype = draw.choice(["float32", "float32", "float64", "complex64", "complex128"])
    a, b = noise(lengths, dtype, seed), noise(taps, dtype, seed + 1)
    if draw.random() < 0.3:
        a = np.asfortranarray(a)[::-1]
    return a, b, draw.choice(MODES), axes


@pytest.mark.parametrize("seed", range(150))
def test_any_shapes_match_scipy(seed):
    a, b, mode, axes = drawn_convolution(seed)
    expected = expected_of(a, b, mode, axes)
    with tilefft.set_workers(1 + seed % 2):
        assert_close(tilefft.oaconvolve(a, b, mode, axes), expected, a.dtype)
        for method in ("auto", "fft"):
            assert_close(tilefft.convolve(a, b, mode, method, axes=axes), expected, a.dtype)


def test_blocks_keep_a_nan_to_a_small_part_of_a_long_signal():
    a = noise((200000,))
    a[100000] = np.nan
    assert 101 <= np.isnan(tilefft.fftconvolve(a, noise((101,)))).sum() < 20000
    assert np.isnan(tilefft.convolve(a, noise((101,)))).sum() == 101


@pytest.mark.parametrize("name", ["convolve", "oaconvolve", "fftconvolve"])
@pytest.mark.parametrize("mode", MODES[:3])
@pytest.mark.parametrize(
    "shapes", [((5,), (30000,)), ((40,), (30001,)), ((1,), (8,)), ((4, 6), (90, 200)), ((), ())]
)
def test_a_kernel_longer_than_the_signal_gives_scipys_values(name, mode, shapes):
    a, b = noise(shapes[0]), noise(shapes[1], seed=1)
    expected = scipy.signal.fftconvolve(a, b, mode)
    assert_close(getattr(tilefft, name)(a, b, mode), expected, a.dtype)


@pytest.mark.parametrize("n", [1, 2, 50])
def test_a_causal_convolution_ignores_taps_past_the_signal(n):
    a, b = noise((n,)), noise((300,), seed=1)
    assert_close(tilefft.fftconvolve(a, b, "causal"), np.convolve(a, b)[:n], a.dtype)
    with pytest.raises(ValueError, match="longer than the signal"):
        tilefft.fftconvolve(a, b, "circular")


def test_empty_inputs_give_scipys_empty_result():
    for a, b in (([], []), ([1.0], []), (np.zeros((3, 0)), np.ones((2, 2)))):
        assert tilefft.oaconvolve(a, b).shape == scipy.signal.oaconvolve(a, b).shape


def test_integers_convolve_exactly():
    a, b = np.arange(-5000, 5000) * 10**6, np.arange(900) % 1000
    for method in ("auto", "direct", "fft"):
        np.testing.assert_array_equal(
            tilefft.convolve(a, b, method=method), np.convolve(a, b), strict=True
        )


def test_a_circular_correlation_starts_at_lag_zero():
    a, b = noise((50,), "complex128"), noise((7,), "complex128", 1)
    expected = [np.vdot(b, np.roll(a, -lag)[:7]) for lag in range(50)]
    np.testing.assert_allclose(tilefft.correlate(a, b, "circular"), expected)


@pytest.mark.parametrize("method", ["auto", "direct", "fft"])
@pytest.mark.parametrize("count", [1, 2, 64, 700])
@pytest.mark.parametrize(("shape", "axis"), [((400000,), -1), ((3000, 2), 0), ((2, 3, 900), 2)])
def test_a_stream_in_pieces_is_lfilter_of_the_whole(method, count, shape, axis):
    x, taps = noise(shape), noise((count,), seed=1)
    stream = tilefft.FirFilter(taps, axis, method=method)
    results = []
    for piece in np.split(x.copy(), [0, 1, 3, 3, 40, 800, 801], axis):
        results.append(stream(piece))
        assert results[-1].shape == piece.shape
        piece[...] = np.nan
    results.append(copy.deepcopy(stream)(np.take(x, range(5), axis)))
    whole = np.concatenate([x, np.take(x, range(5), axis)], axis)
    assert_close(np.concatenate(results, axis), scipy.signal.lfilter(taps, 1, whole, axis), x.dtype)


def test_a_stream_has_the_wider_type_of_its_taps_and_pieces():
    for taps, piece, dtype in (
        ([1, 2], np.arange(5, dtype="int16"), "float64"),
        (np.ones(3, "float32"), np.ones(5, "float32"), "float32"),
        (np.ones(3, "float32"), np.ones(5, "complex64"), "complex64"),
        (np.ones(1), [1, 2], "float64"),
    ):
        assert tilefft.FirFilter(taps)(piece).dtype == dtype


def test_a_stream_refuses_other_channels_and_loses_nothing():
    stream = tilefft.FirFilter([1.0, 1.0])
    stream(np.ones((2, 3)))
    with pytest.raises(ValueError, match=r"piece: its shape \(3, 3\).*reset"):
        stream(np.ones((3, 3)))
    assert stream(np.ones((2, 1))).tolist() == [[2], [2]]
    stream.reset()
    assert stream(np.ones(2)).tolist() == [1, 2]
    with pytest.raises(ValueError, match="taps"):
        tilefft.FirFilter([])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("taps", [4, 60])
def test_gradients_are_those_of_the_whole_transform(mode, taps):
    torch = pytest.importorskip("torch")
    a = torch.tensor(noise((2, 20000)), requires_grad=True)
    b = torch.tensor(noise((1, taps), seed=1), requires_grad=True)
    size = 20000 if mode == "circular" else 20000 + taps - 1
    whole = torch.fft.irfft(torch.fft.rfft(a, size) * torch.fft.rfft(b, size), size)
    found = tilefft.fftconvolve(a, b, mode, -1)
    start = {"same": (taps - 1) // 2, "valid": taps - 1}.get(mode, 0)
    expected = whole[:, start : start + found.shape[1]]
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(y.sin().sum(), (a, b)) for y in (found, expected))
    )


@pytest.mark.parametrize("mode", ["full", "same", "causal"])
@pytest.mark.parametrize(
    "shapes", [((2, 70001), (1, 200)), ((500, 611), (20, 31)), ((9000,), (7001,))]
)
def test_every_library_convolves_alike(array_of, shapes, mode):
    a, b = noise(shapes[0], "float32"), noise(shapes[1], "float32", 1)
    found = array_of.to_numpy(tilefft.oaconvolve(array_of(a), array_of(b), mode))
    assert_close(found, expected_of(a, b, mode, list(range(a.ndim))), a.dtype)


@pytest.mark.parametrize("count", [9, 2000])
def test_every_library_filters_a_stream(array_of, count):
    x, taps = noise((2, 200000), "float32"), noise((count,), "float32", 1)
    stream = tilefft.FirFilter(taps)
    results = [stream(array_of(piece)) for piece in np.split(x, [5, 5, 1000, 190000], -1)]
    found = np.concatenate([array_of.to_numpy(result) for result in results], -1)
    assert found.dtype == "float32"
    assert_close(found, scipy.signal.lfilter(taps, 1, x), x.dtype)
