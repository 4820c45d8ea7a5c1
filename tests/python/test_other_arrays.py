"""A plan holds layouts, and a run takes arrays."""

import numpy as np
import pytest

import tilefft
from tilefft import _core, steps

rng = np.random.default_rng(0)


def noise(*shape):
    return rng.standard_normal(shape, np.float32)


@pytest.fixture
def plans_made(monkeypatch):
    made = []
    for name in ("Plan", "add_xla_job"):
        plan = getattr(_core, name)
        monkeypatch.setattr(_core, name, lambda *job, plan=plan: made.append(job) or plan(*job))
    tilefft.clear_plan_cache()
    return made


def test_a_hundred_filters_make_one_plan(array_of, plans_made):
    x = noise(3, 64)
    filters = [(noise(33) + 0j).astype(np.complex64) for _ in range(100)]
    placed = [array_of(spectrum) for spectrum in filters]
    for spectrum, there in zip(filters, placed, strict=True):
        result = array_of.to_numpy(tilefft.rfft(array_of(x), filter=there))
        np.testing.assert_allclose(result, np.fft.irfft(np.fft.rfft(x) * spectrum), atol=1e-5)
    assert len(plans_made) == 1


def test_a_repeated_call_reads_each_array_in_its_own_place(array_of):
    for dtype in (np.float32, np.float32, np.float64, np.float64):
        x, window, weights = noise(16), noise(16).astype(dtype), noise(16)
        result = tilefft.fft(array_of(x), store=array_of(weights), load=array_of(window))
        expected = np.fft.fft(x * window) * weights
        np.testing.assert_allclose(array_of.to_numpy(result), expected, atol=1e-5)
        result = tilefft.fft(array_of(x), store="magnitude", load=array_of(window))
        np.testing.assert_allclose(array_of.to_numpy(result), abs(expected / weights), atol=1e-5)


def test_fftconvolve_plans_once(array_of, plans_made):
    kernels = [array_of(noise(90)) for _ in range(20)]  # Too long for a direct sum.
    results = [tilefft.fftconvolve(array_of(noise(100)), kernel) for kernel in kernels]
    assert (len(results), len(plans_made)) == (20, 2)


def test_a_run_takes_other_arrays_and_the_planned_ones_stay(array_of, plans_made):
    x, old, new, weights = noise(2, 16), noise(16), noise(16), noise(9)
    plan = tilefft.Plan(
        array_of(x), -1, kind="rfft", load=["detrend", array_of(old)], store=array_of(0 * weights)
    )
    level = x - x.mean(-1, keepdims=True)
    for load, window in [
        (array_of(new), new),
        (None, old),
        ([steps.detrend(), steps.multiply(array_of(new))], new),
        (np.float64(new), new),
    ]:
        result = array_of.to_numpy(plan(array_of(x), load=load, store=array_of(weights)))
        np.testing.assert_allclose(result, np.fft.rfft(level * window) * weights, atol=1e-5)
    # XLA's program has one of its own.
    assert len(plans_made) == (2 if "jax" in type(array_of(x)).__module__ else 1)


def test_a_run_takes_another_filter_of_any_strides_and_an_output():
    x, spectra = noise(16) + 0j, noise(16, 2) + 1j
    plan, out = tilefft.Plan(x, filter=spectra[:, 0].copy()), np.empty_like(x)
    assert plan(x, out, filter=spectra[:, 1]) is out
    np.testing.assert_allclose(out, np.fft.ifft(np.fft.fft(x) * spectra[:, 1]), atol=1e-5)


def test_autograd_follows_another_array():
    torch = pytest.importorskip("torch")
    x, window = torch.ones(8), torch.ones(8, requires_grad=True)
    tilefft.Plan(x, load=torch.zeros(8))(x, load=window)[0].real.backward()
    assert window.grad.tolist() == [1] * 8


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"load": noise(4, 8)}, r"^load: it has multiply by shape \(4, 8\), but .* \(8,\)"),
        ({"load": [noise(8), noise(8)]}, "^load: it has multiply .*, multiply"),
        ({"store": noise(8)}, "^store: .* but the plan has none"),
        ({"filter": noise(8)}, "^filter: .* but the plan has none"),
    ],
)
def test_other_arrays_must_be_like_the_planned_ones(given, message):
    x = noise(4, 8)
    with pytest.raises(ValueError, match=message):
        tilefft.Plan(x, -1, load=noise(8))(x, **given)


def test_repeated_calls_tell_their_keywords_apart():
    x = np.random.default_rng(0).standard_normal((3, 8)) + 0j
    window, spectrum = np.arange(8.0), np.fft.fft(x)
    for _ in range(2):
        for keywords, expected in [
            ({"store": 1}, spectrum),
            ({"store": 2}, 2 * spectrum),
            ({"store": [2, window]}, 2 * window * spectrum),
            ({"store": [tilefft.steps.multiply(-window), "magnitude"]}, abs(window * spectrum)),
            ({"store": window, "load": 3}, 3 * window * spectrum),
            ({"crop": slice(2, 5)}, spectrum[:, 2:5]),
            ({"crop": slice(3, 6)}, spectrum[:, 3:6]),
            ({"reduce": 0, "reduction": "mean"}, spectrum.mean(0, keepdims=True)),
        ]:
            np.testing.assert_allclose(tilefft.fft(x, **keywords), expected, atol=1e-12)
    for refused in ({"store": True}, {"crop": slice(2, 5.0)}):
        with pytest.raises(TypeError):
            tilefft.fft(x, **refused)


def test_repeated_calls_with_out_are_checked_each_time():
    x = np.random.default_rng(0).standard_normal((4, 8)) + 0j
    for _ in range(2):
        out, same = np.empty_like(x), x.copy()
        assert tilefft.fft2(x, out=out) is out
        assert tilefft.fft2(same, out=same) is same
        np.testing.assert_allclose([out, same], [np.fft.fft2(x)] * 2, atol=1e-12)
    both = np.zeros((5, 8), complex)
    with pytest.raises(ValueError, match="output"):
        tilefft.fft2(both[:4], out=both[1:])
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        tilefft.fft2(x, out=out)
