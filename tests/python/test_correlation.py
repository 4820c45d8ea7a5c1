"""Correlation is exact for integers, and as local as SciPy's, in every library."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal

import tilefft

METHODS = ["auto", "direct", "fft"]


def correlated(array_of, a, b, *arguments, **keywords):
    found = tilefft.correlate(array_of(a), array_of(b), *arguments, **keywords)
    assert type(found) is type(array_of(a))
    return array_of.to_numpy(found)


@pytest.mark.parametrize("method", METHODS)
def test_large_integers_are_exact(method):
    found = tilefft.correlate([10**9, 1, 2, 3], [10**9, 1, 1], method=method)
    assert found[-1] == 3_000_000_000
    huge = [10**30, -7, 3 * 10**25]
    found = tilefft.correlate(huge, huge, method=method)
    assert found.tolist() == np.correlate(np.array(huge), np.array(huge), "full").tolist()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "i4", "i8"])
def test_integers_of_every_size_wrap_as_scipys_do(array_of, dtype, method):
    random = np.random.default_rng(0)
    if array_of.to_numpy(array_of(np.ones(1, dtype))).dtype != dtype:
        pytest.skip("this library has no such type")
    for first, second in [((700,), (300,)), ((9, 30), (12, 5))]:
        a, b = (random.integers(-(2**63), 2**63, n).astype(dtype) for n in (first, second))
        expected = signal.correlate(a.astype("i8"), b.astype("i8"), method="direct").astype(dtype)
        assert_array_equal(correlated(array_of, a, b, method=method), expected, strict=True)


def test_long_integer_signals_are_exact():
    a, b = np.random.default_rng(1).integers(2**20, 2**21, (2, 2**18))
    found = tilefft.correlate(a, b)
    for lag in (0, 1, 1000, 2**17):
        assert found[2**18 - 1 + lag] == a[lag:] @ b[: 2**18 - lag]


@pytest.mark.parametrize("method", ["auto", "direct"])
@pytest.mark.parametrize("odd", [np.nan, np.inf, 1e30])
@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("shapes", [((10,), (2,)), ((200_000,), (200,)), ((12, 13), (2, 3))])
def test_an_odd_value_stays_where_it_is_a_term(array_of, shapes, mode, odd, method):
    a, b = (np.random.default_rng(2).uniform(1, 2, shape).astype("f4") for shape in shapes)
    a.flat[a.size // 2] = odd
    found = correlated(array_of, a, b, mode, method)
    assert_allclose(found, signal.correlate(a, b, mode, "direct"), rtol=1e-5)


def test_auto_is_direct_wherever_scipys_is():
    random = np.random.default_rng(3)
    for _ in range(3000):
        rank, mode = random.integers(1, 4), random.choice(["full", "same", "valid"])
        short, long = np.sort(np.exp(random.uniform(0.7, 18 / rank, (2, rank))).astype(int), 0)
        a, b = (np.broadcast_to(1.0, n) for n in (long, short)[:: random.choice([1, -1])])
        core = tilefft._core
        options = core.ConvolutionOptions(
            (), core.Mode[mode], True, core.Method.auto, 1, core.Effort.automatic
        )
        if signal.choose_conv_method(a, b, mode) == "direct":
            assert core.convolves_directly(a.shape, b.shape, options), (a.shape, b.shape, mode)


@pytest.mark.parametrize("shapes", [((2, 1), (1, 2)), ((5, 5), (3, 9))])
def test_valid_needs_one_input_to_cover_the_other(shapes):
    with pytest.raises(ValueError, match="at least as large"):
        tilefft.correlate(*map(np.ones, shapes), "valid")


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
def test_a_direct_sum_has_every_derivative(mode):
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    pair = [torch.randn(n, dtype=torch.cdouble, requires_grad=True) for n in ((1, 3), (2, 4))]

    def correlate(a, b):
        return tilefft.correlate(a, b, mode, "direct", axes=1)

    assert torch.autograd.gradcheck(correlate, pair, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(correlate, pair)
    stack = torch.randn(5, 1, 3, dtype=torch.cdouble)
    mapped = torch.func.vmap(correlate, (0, None))(stack, pair[1])
    torch.testing.assert_close(mapped, torch.stack([correlate(a, pair[1]) for a in stack]))
