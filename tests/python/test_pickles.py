"""Plans and accumulators are stored and copied, and what a release stored stays readable."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
import scipy.signal

import tilefft

X = np.sin(np.arange(600.0) ** 2).reshape(2, 300)
WINDOW = np.hanning(300)
COPIES = [copy.deepcopy, lambda original: pickle.loads(pickle.dumps(original))]


def sample_plan(x=X, window=WINDOW):
    load = ["detrend", window, 2.0]
    return tilefft.Plan(
        x, -1, 512, kind="rfft", norm="ortho", load=load, store="magnitude", crop=slice(3, 40)
    )


def check_plan(result):
    level = X - X.mean(-1, keepdims=True)
    expected = abs(np.fft.rfft(2 * WINDOW * level, 512, norm="ortho"))[:, 3:40]
    np.testing.assert_allclose(result, expected, atol=1e-5)


def sample_accumulator(x=X):
    accumulator = tilefft.SpectrumAccumulator(50.0, ("tukey", 0.3), 32, 8)
    accumulator.add(x[:, :111])
    return accumulator


def check_accumulator(accumulator, rest=X[:, 111:], to_numpy=np.asarray):
    assert accumulator.samples == 111
    accumulator.add(rest)
    expected = scipy.signal.welch(X, 50.0, ("tukey", 0.3), 32, 8)
    for ours, theirs in zip(accumulator.result(), expected, strict=True):
        np.testing.assert_allclose(to_numpy(ours), theirs, rtol=1e-4)


def test_format_1_is_read():
    plan, accumulator = pickle.loads(Path(__file__).with_name("format_1.pickle").read_bytes())
    check_plan(plan(X))
    check_accumulator(accumulator)


@pytest.mark.parametrize("copied", COPIES)
def test_a_copy_of_a_plan_gives_its_values(array_of, copied):
    x = array_of(X)
    check_plan(array_of.to_numpy(copied(sample_plan(x, array_of(WINDOW)))(x)))


@pytest.mark.parametrize("copied", COPIES)
def test_a_copy_of_a_plan_has_its_own_arrays_and_runs_in_place(copied):
    x, spectrum = X[0] + 0j, np.ones(600, complex)[::2]
    plan = copied(tilefft.Plan(x, out=x, filter=spectrum))
    spectrum[:] = 0
    np.testing.assert_allclose(plan(x, x), X[0], atol=1e-12)


def test_a_copied_module_and_its_plan_share_their_parameter():
    torch = pytest.importorskip("torch")
    module, x = torch.nn.Module(), torch.ones(4)
    module.window = torch.nn.Parameter(torch.ones(4))
    module.plan = tilefft.Plan(x, load=module.window)
    other = copy.deepcopy(module)
    other.window.data *= 3
    assert (module.plan(x)[0], other.plan(x)[0]) == (4, 12)


@pytest.mark.parametrize("copied", COPIES)
def test_an_accumulator_and_its_copy_both_go_on(array_of, copied):
    original = sample_accumulator(array_of(X))
    for accumulator in (copied(original), original):
        check_accumulator(accumulator, array_of(X[:, 111:]), array_of.to_numpy)


@pytest.mark.parametrize("copied", COPIES)
def test_an_accumulator_is_copied_before_its_first_piece(copied):
    accumulator = copied(tilefft.SpectrumAccumulator.for_mean_spectrum(4))
    accumulator.add(np.ones(8))
    assert accumulator.result()[1].tolist() == [16, 0, 0]


@pytest.mark.parametrize("make", [sample_plan, sample_accumulator])
def test_a_later_format_is_refused(make):
    original = make()
    with pytest.raises(ValueError, match=r"^pickle: it has format 2"):
        original.__setstate__(original.__getstate__() | {"version": 2})
