"""`dtype` and a half-precision `out` give the usual result, converted."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import tilefft

X = np.random.default_rng(0).standard_normal((3, 20)).astype("float32")

REAL_JOBS = {
    "dct": lambda x, **given: tilefft.dct(x, **given),
    "magnitude": lambda x, **given: tilefft.rfft(x, store="magnitude", reduce=0, **given),
    "irfft": lambda x, **given: tilefft.irfft2(x, **given),
    "fftconvolve": lambda x, **given: tilefft.fftconvolve(x, x, **given),
    "direct": lambda x, **given: tilefft.correlate(x, x[:1, :3], **given),
    "product": lambda x, **given: tilefft.convolve(x, x[:1, :1], **given),
}


@pytest.mark.parametrize("job", REAL_JOBS.values(), ids=REAL_JOBS)
@pytest.mark.parametrize("source", ["float16", "float32", "float64", "int16"])
def test_a_real_result_of_any_type(job, source, array_of):
    x = (3 * X).astype(source)
    expected = job(x.astype("float64"))
    for dtype in ["float16", "float32"] + ["float64"] * (array_of.xp.__name__ != "jax.numpy"):
        for spelling in (dtype, getattr(array_of.xp, dtype)):
            result = array_of.to_numpy(job(array_of(x), dtype=spelling))
            assert result.dtype == dtype
            assert_allclose(result, expected, atol=4 * np.finfo(dtype).eps * abs(expected).max())


@pytest.mark.parametrize(("source", "dtype"), [("int16", "complex64"), ("float32", "complex128")])
def test_a_complex_result_of_the_other_precision(source, dtype):
    x = (9 * X).astype(source)
    result = tilefft.rfft(x, load=np.hanning(20), dtype=dtype)
    expected = np.fft.rfft(x * np.hanning(20))
    assert result.dtype == dtype
    assert_allclose(result, expected, atol=400 * np.finfo(dtype).eps)


def test_a_half_precision_out_and_plan():
    out, expected = np.empty(X.shape, "float16"), tilefft.dct(X).astype("float16")
    assert tilefft.dct(X, out=out) is out
    plan = pickle.loads(pickle.dumps(tilefft.Plan(X, axes=-1, kind="dct", dtype=np.float16)))
    for result in (out, plan(X)):
        np.testing.assert_array_equal(result, expected, strict=True)


@pytest.mark.filterwarnings("ignore:ComplexHalf support is experimental")
@pytest.mark.parametrize("requires_grad", [False, True])
def test_pytorchs_narrow_types(requires_grad):
    torch = pytest.importorskip("torch")
    x = torch.from_numpy(X).bfloat16().requires_grad_(requires_grad)
    assert torch.equal(tilefft.dct(x, dtype=torch.bfloat16), tilefft.dct(x).bfloat16())
    halves = torch.view_as_real(tilefft.rfft(x, dtype=torch.complex32))
    assert torch.equal(halves, torch.view_as_real(tilefft.rfft(x)).half())
    with torch.no_grad():
        expected = tilefft.dct(x, dtype=x.dtype)
        assert torch.equal(tilefft.dct(x, out=torch.empty_like(x)), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tilefft.rfft(X, dtype="float16"), "dtype: it is float16, .* complex result"),
        (lambda: tilefft.rfft(X.astype(float), dtype="float32"), "dtype: it is float32"),
        (lambda: tilefft.dct(X, dtype=np.complex64), "dtype: it is complex64, .* real result"),
        (lambda: tilefft.fftconvolve(X, 1j * X, dtype="float32"), "dtype: it is float32"),
        (lambda: tilefft.dct(X, dtype="int16"), "dtype: no result is 'int16'"),
        (lambda: tilefft.dct(X, dtype=[]), "dtype: no result is"),
        (lambda: tilefft.dct(X, dtype="bfloat16"), "dtype: NumPy has no bfloat16"),
        (lambda: tilefft.dct(X, dtype="float16", out=X.copy()), "out: it is float32, but dtype"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(TypeError, match=message):
        call()
