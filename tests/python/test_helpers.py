"""Shifts, frequencies, fast lengths and the Hankel transform."""

import numpy as np
import pytest
import scipy.fft
from numpy.testing import assert_allclose, assert_array_equal

import tilefft

X = np.random.default_rng(7).standard_normal((3, 4, 15))


@pytest.fixture(params=["numpy", "torch", "jax.numpy"])
def xp(request):
    return pytest.importorskip(request.param)


def test_every_transform_and_helper_of_scipy_is_here():
    missing = set(scipy.fft.__all__) - set(tilefft.__all__)
    assert {name for name in missing if "backend" not in name} == set()


@pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
@pytest.mark.parametrize("axes", [None, 0, np.int8(-1), [2, 0]])
def test_shifts_stay_in_the_arrays_library(xp, name, axes):
    x = xp.asarray(X.astype(np.float32))
    result = getattr(tilefft, name)(x, axes)
    assert type(result) is type(x)
    assert_array_equal(np.asarray(result), getattr(np.fft, name)(np.asarray(x), axes))


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
def test_frequencies(xp, name):
    expected = getattr(np.fft, name)(9, 0.25)
    assert_array_equal(getattr(tilefft, name)(9, 0.25), expected)
    result = getattr(tilefft, name)(9, 0.25, xp=xp)
    assert type(result) is type(xp.ones(1))
    assert_allclose(np.asarray(result), expected, rtol=1e-6)


@pytest.mark.parametrize("name", ["next_fast_len", "prev_fast_len"])
@pytest.mark.parametrize("real", [False, True])
def test_fast_lengths_are_scipys(name, real):
    for target in [*range(1500), 10**9 + 7, 2**40 + 1]:
        assert getattr(tilefft, name)(target, real) == getattr(scipy.fft, name)(target, real)


@pytest.mark.parametrize("name", ["fht", "ifht"])
@pytest.mark.parametrize("n", [1, 2, 14, 15])
@pytest.mark.parametrize("arguments", [(0.2, 0), (0.1, 1.5, 0.3, 0.4), (-0.3, -0.4, -1, -0.2)])
def test_hankel_transforms_are_scipys(name, n, arguments):
    expected = getattr(scipy.fft, name)(X[..., :n], *arguments)
    assert_allclose(getattr(tilefft, name)(X[..., :n], *arguments), expected, atol=1e-11)


@pytest.mark.parametrize("name", ["fht", "ifht"])
def test_hankel_transforms_keep_the_library_and_the_precision(xp, name):
    x = xp.asarray(X.astype(np.float32))
    result = getattr(tilefft, name)(x, 0.1, 1, 0.2, 0.3)
    assert (type(result), result.dtype) == (type(x), x.dtype)
    assert_allclose(np.asarray(result), getattr(scipy.fft, name)(X, 0.1, 1, 0.2, 0.3), atol=2e-5)


@pytest.mark.parametrize(("name", "mu"), [("fht", -3.5), ("ifht", -2.5)])
def test_a_singular_hankel_transform_warns_its_caller(name, mu):
    with pytest.warns(UserWarning, match="singular") as caught:
        result = getattr(tilefft, name)(X, 0.1, mu, bias=0.5)
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="singular"):
        assert_allclose(result, getattr(scipy.fft, name)(X, 0.1, mu, bias=0.5), atol=1e-11)


@pytest.mark.parametrize("arguments", [(0.2, 0), (0.1, 1.5, 3, 0.4), (-0.3, -0.4, -1, -0.2)])
def test_fhtoffset_is_scipys(arguments):
    assert tilefft.fhtoffset(*arguments) == pytest.approx(scipy.fft.fhtoffset(*arguments))


@pytest.mark.parametrize(
    ("kind", "message", "call"),
    [
        (IndexError, "no axis 3", lambda: tilefft.fftshift(X, 3)),
        (ValueError, "^target: -1", lambda: tilefft.next_fast_len(-1)),
        (TypeError, "^target: 2.0", lambda: tilefft.prev_fast_len(2.0)),
        (ValueError, "^dln", lambda: tilefft.fht(X, 0, 1)),
        (TypeError, "^mu", lambda: tilefft.fhtoffset(0.1, 1j)),
        (TypeError, "real", lambda: tilefft.fht(X + 0j, 0.1, 1)),
        (ValueError, "empty", lambda: tilefft.ifht([], 0.1, 1)),
    ],
)
def test_bad_arguments(kind, message, call):
    with pytest.raises(kind, match=message):
        call()
