"""What ordinary programs meet under default settings: offsets, moved arrays and limits."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal

import tilefft

NOISE = np.random.default_rng(0).standard_normal(1 << 17)


@pytest.mark.parametrize("detrend", ["constant", "linear"])
@pytest.mark.parametrize(("dtype", "offset"), [("u2", 32768), ("i2", -30000), ("f4", 1e6)])
def test_an_offset_does_not_spoil_the_lowest_bins(array_of, dtype, offset, detrend):
    x = np.round(offset + 2 * NOISE).astype(dtype)
    found = tilefft.welch(array_of(x), nperseg=4096, detrend=detrend)[1]
    expected = signal.welch(x - np.float64(offset), nperseg=4096, detrend=detrend)[1]
    assert_allclose(array_of.to_numpy(found), expected, rtol=1e-4)


@pytest.mark.parametrize("name", ["welch", "spectrogram"])
def test_a_density_that_fits_in_float_does_not_overflow(array_of, name):
    x = (1e17 * NOISE).astype("f4")
    found = getattr(tilefft, name)(array_of(x), fs=1e9, nperseg=4096)[-1]
    expected = getattr(signal, name)(x.astype("f8"), fs=1e9, nperseg=4096)[-1]
    assert_allclose(array_of.to_numpy(found), expected, rtol=1e-4, atol=1e20)


@pytest.mark.parametrize("length", [64, 1 << 20])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
@pytest.mark.parametrize("keyword", ["load", "store", "filter"])
def test_a_plan_follows_an_array_that_its_owner_moves(device, length, keyword):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    x = torch.ones(length, dtype=torch.cfloat, device=device)
    weights = torch.ones_like(x)
    plan = tilefft.Plan(x, **{keyword: weights})
    before = plan(x)[0].item()
    assert before == (1 if keyword == "filter" else length)
    weights.share_memory_()
    assert plan(x)[0] == before
    weights.set_(2 * weights)
    torch.full_like(x, torch.nan)
    assert plan(x)[0] == 2 * before
    weights.resize_(3)
    with pytest.raises(ValueError, match=keyword):
        plan(x)


def test_long_double_reaches_scipy_past_a_global_backend(run_python):
    run_python("""
        import numpy as np, scipy.fft, tilefft
        x = np.arange(6, dtype=np.longdouble)
        expected = scipy.fft.fft(x)
        scipy.fft.set_global_backend(tilefft.scipy_backend)
        for _ in range(2):
            np.testing.assert_array_equal(scipy.fft.fft(x), expected, strict=True)
    """)


LIMITS = """
import re, resource, time
import numpy as np, pytest, tilefft

def status(name):
    return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
"""


def test_memory_levels_off_over_many_long_lengths(run_python):
    run_python(f"""{LIMITS}
x = np.ones(2_000_100)
for i in range(14):
    tilefft.rfft(x[: 2_000_001 + 2 * i])
assert status("VmHWM") < 900 << 20, status("VmHWM")
""")


@pytest.mark.parametrize("call", ["rfft(x)", "welch(x, nperseg=2**22)"])
def test_a_failed_allocation_empties_the_caches_first(run_python, call):
    run_python(f"""{LIMITS}
x = np.ones(8_000_000)
start = status("VmSize")
for i in range(3):
    tilefft.rfft(x[: 2_000_001 + 2 * i])
assert status("VmSize") > start + (150 << 20)
resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + (90 << 20), -1))
tilefft.{call}
""")


def test_a_result_that_cannot_fit_is_refused_before_any_table_is_made(run_python):
    run_python(f"""{LIMITS}
many = np.broadcast_to(np.float32(1), (10**6, 300))
for call in (
    lambda: tilefft.fft(many, 100_000_007),
    lambda: tilefft.welch(many, nfft=2**28),
    lambda: tilefft.welch(many[0], nfft=2**40),
    lambda: tilefft.csd(many, many[:1], nfft=2**28),
    lambda: tilefft.spectrogram(np.broadcast_to(1.0, 2**36), nperseg=64),
    lambda: tilefft.SpectrumAccumulator(nperseg=2**38).add(many[0]),
):
    pytest.raises(MemoryError, call)
assert status("VmHWM") < 200 << 20, status("VmHWM")
""")


@pytest.mark.parametrize(
    "call",
    [
        "welch(np.ones(10**8, 'f4'), nperseg=8192, noverlap=8191)",
        "fft(np.broadcast_to(1j, (10**9, 512)), axis=1, reduce=0, workers=2)",
        "correlate(np.ones(10**7), np.ones(10**7), method='direct')",
    ],
)
def test_ctrl_c_stops_a_call_that_would_take_hours(run_python, call):
    run_python(f"""
        import signal, numpy as np, pytest, tilefft
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 1)
        with pytest.raises(KeyboardInterrupt):
            tilefft.{call}
        assert tilefft.fft(np.ones((64, 4096)), workers=2)[0, 0] == 4096
    """)


def test_a_child_works_whatever_other_threads_were_planning(run_python):
    run_python("""
        import itertools, os, threading, warnings, numpy as np, tilefft
        warnings.simplefilter("ignore")
        lengths = itertools.count(300)
        def work():
            while True:
                tilefft.welch(np.ones(next(lengths) % 5000 + 300))
        for _ in range(6):
            threading.Thread(target=work, daemon=True).start()
        for _ in range(100):
            if os.fork() == 0:
                os._exit(int(tilefft.welch(np.ones(9999))[1].any()))
            assert os.wait()[1] == 0
    """)
