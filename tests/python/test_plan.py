"""`Plan`, `explain` and `explain_plan_many`."""

import gc
from xml.etree import ElementTree

import numpy as np
import pytest
import scipy.fft
from numpy.testing import assert_allclose, assert_array_equal

import tilefft
from tilefft._engine import cache, execute

X, OTHER = np.random.default_rng(4).standard_normal((2, 4, 6, 10))


@pytest.mark.parametrize(
    "kind", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "dct", "idct", "dst", "idst"]
)
def test_a_plan_runs_on_other_data(kind):
    plan = tilefft.Plan(X, axes=(2, 1), s=(12, 5), kind=kind, norm="ortho")
    expected = getattr(scipy.fft, f"{kind}n")(OTHER, s=(12, 5), axes=(2, 1), norm="ortho")
    assert (plan.shape, plan.dtype) == (expected.shape, expected.dtype)
    assert_allclose(plan(OTHER), expected, atol=1e-12)
    assert_allclose(plan(np.asfortranarray(OTHER)), expected, atol=1e-12)
    out = np.empty_like(expected)
    assert plan(OTHER, out) is out
    assert_allclose(out, expected, atol=1e-12)


def test_a_plan_made_in_place_runs_either_way():
    z = X + 0j
    plan = tilefft.Plan(z, 1, out=z)
    assert_array_equal(z, X)
    assert_allclose(plan(z), np.fft.fft(X, axis=1), atol=1e-12)
    assert_allclose(plan(z, z), np.fft.fft(X, axis=1), atol=1e-12)


def test_a_plan_made_on_an_aligned_array_runs_on_a_shifted_one():
    x = np.arange(5, dtype=np.float32)
    assert_allclose(tilefft.Plan(x[:4], kind="rfft")(x[1:]), [10, -2 + 2j, -2])


@pytest.mark.parametrize("dtype", [float, np.int32])
def test_a_plan_keeps_its_window_and_outlives_the_cache(dtype):
    plan = tilefft.Plan(X, -1, load=np.arange(10, dtype=dtype), crop=slice(3))
    tilefft.clear_plan_cache()
    gc.collect()
    _reuses_freed_memory = [np.full(10, np.nan) for _ in range(100)]
    assert_allclose(plan(X), np.fft.fft(X * np.arange(10))[..., :3], atol=1e-12)


@pytest.fixture
def plans_made(monkeypatch):
    """With a cache so small that every plan for a prime is too large for it."""
    made = []
    make = execute.make_runner
    monkeypatch.setattr(cache, "MOST_BYTES", 1000)
    monkeypatch.setattr(execute, "make_runner", lambda *job: made.append(job) or make(*job))
    tilefft.clear_plan_cache()
    return made


def test_a_loop_over_large_plans_stops_planning_after_its_second_round(plans_made):
    x = np.arange(10007.0)
    for _ in range(5):
        assert_allclose(tilefft.irfft(tilefft.rfft(x), len(x)), x, atol=1e-8)
    assert len(plans_made) == 4


def test_only_the_last_of_ever_new_large_plans_is_kept(plans_made):
    for n in (10007, 10009, 10037, 10037, 10009):
        tilefft.rfft(np.ones(n))
    assert len(plans_made) == 4


@pytest.mark.parametrize("other", [X[1:], X.astype(np.float32)])
def test_a_plan_refuses_another_shape_or_type(other):
    with pytest.raises(ValueError, match=r"the plan is for float64 \(4, 6, 10\)"):
        tilefft.Plan(X)(other)


def test_scratch_limit_bounds_scratch_and_keeps_the_values():
    bins = np.fft.rfft2(np.random.default_rng(5).standard_normal((256, 32, 32)))
    free = tilefft.Plan(bins, (1, 2), kind="irfft", scratch_limit=2**30)
    bound = tilefft.Plan(bins, (1, 2), kind="irfft", scratch_limit=2**16)
    assert bound.scratch_bytes <= min(2**17, free.scratch_bytes)
    assert_allclose(bound(bins), free(bins), atol=1e-12)


def test_explain_is_text_that_a_notebook_draws():
    explanation = tilefft.explain(X, axes=1)
    assert explanation == tilefft.Plan(X, axes=1).explain()
    assert "cufftPlanMany" in repr(explanation)
    assert ElementTree.fromstring(explanation._repr_svg_()).tag.endswith("svg")
    assert explanation.bytes_moved == X.nbytes + 2 * X.nbytes


@pytest.mark.parametrize("architecture", [0, 90])
def test_a_middle_axis_is_one_pass(architecture):
    x = np.empty((10**6, 7, 7), np.complex64)
    assert tilefft.explain(x, axes=1, architecture=architecture).passes == 1


def test_plan_many_names_a_mistake_and_clears_its_fix():
    def explain(odist):
        return tilefft.explain_plan_many(
            1024, 32, inembed=1024, idist=1024, onembed=odist, odist=odist, type="r2c", double=1
        )

    assert "half_spectrum" in dict(explain(512).mistakes)
    assert explain(np.int32(513)).mistakes == []
    assert ElementTree.fromstring(explain(512)._repr_svg_()).tag.endswith("svg")
