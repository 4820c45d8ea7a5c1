"""Threads, fork and exit. Each program has a process of its own, so a hang or an abort is seen."""

import ctypes.util
import os
import textwrap

import pytest

PRELUDE = """
import os, sys, threading, time, warnings
from concurrent.futures import ThreadPoolExecutor
import numpy as np
import tilefft

warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)

def random(*shape, seed=0):
    real, imaginary = np.random.default_rng(seed).standard_normal((2, *shape))
    return real + 1j * imaginary

def in_child(check):
    pid = os.fork()
    if pid == 0:
        passed = False
        try:
            passed = check()
        finally:
            os._exit(0 if passed else 1)
    return os.waitpid(pid, 0)[1] == 0
"""

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")


@pytest.fixture
def output_of(run_python):
    def run(program):
        finished = run_python(PRELUDE + textwrap.dedent(program), timeout=60)
        assert finished.stderr == ""
        return finished.stdout.strip()

    return run


def test_python_runs_while_a_transform_is_half_done(output_of):
    program = """
        x = np.broadcast_to(random(4096), (256, 4096))
        out = np.empty(x.shape, complex)
        seen, deadline = False, time.monotonic() + 20
        while not seen and time.monotonic() < deadline:
            out.fill(0)
            thread = threading.Thread(target=lambda: tilefft.fft(x, out=out))
            thread.start()
            while thread.is_alive() and not seen:
                # tolist holds the GIL throughout, so this is one moment's state.
                written = out[:, 0].tolist()
                seen = any(written) and not all(written)
            thread.join()
        print(seen)
    """
    assert output_of(program) == "True"


def test_the_first_tensors_may_come_from_several_threads_at_once(output_of):
    pytest.importorskip("torch")
    program = """
        import torch
        x, start = torch.ones(8), threading.Barrier(4)
        def first_bin(_):
            start.wait()
            return tilefft.rfft(x)[0].real.item()
        with ThreadPoolExecutor(4) as pool:
            print(*pool.map(first_bin, range(4)))
    """
    assert output_of(program) == "8.0 8.0 8.0 8.0"


def test_a_framework_that_another_thread_is_still_importing_is_not_asked(output_of):
    program = """
        for name in ("torch", "torch.compiler", "cupy"):
            sys.modules[name] = type(sys)(name)
        print(tilefft.rfft(np.ones(8))[0].real)
    """
    assert output_of(program) == "8.0"


def test_two_threads_with_scratch_give_the_bits_of_serial_calls(output_of):
    program = """
        inputs = [random(12, 20, 16, seed=seed) for seed in range(2)]
        serial = [tilefft.irfftn(x).tobytes() for x in inputs]
        def count_equal(i):
            return sum(tilefft.irfftn(inputs[i]).tobytes() == serial[i] for _ in range(100))
        with ThreadPoolExecutor(2) as pool:
            print(tilefft.Plan(inputs[0], kind="irfft").scratch_bytes > 0)
            print(*pool.map(count_equal, range(2)))
    """
    assert output_of(program) == "True\n100 100"


def test_threads_share_the_cache_while_it_overflows_and_is_cleared(output_of):
    program = """
        sys.setswitchinterval(1e-5)
        x = random(3, 200)
        serial = {n: tilefft.fft(x, n).tobytes() for n in range(1, 201)}
        def count_equal(seed):
            count = 0
            for n in np.random.default_rng(seed).permutation(list(serial)).tolist():
                count += tilefft.fft(x, n, workers=1 + seed % 2).tobytes() == serial[n]
                if n == 100:
                    tilefft.clear_plan_cache()
            return count
        with ThreadPoolExecutor(8) as pool:
            print(sum(pool.map(count_equal, range(8))))
    """
    assert output_of(program) == "1600"


def test_threads_share_one_plan(output_of):
    program = """
        inputs = [random(12, 20, 16, seed=seed) for seed in range(8)]
        plan = tilefft.Plan(inputs[0], kind="irfft", store=np.hanning(30))
        serial = [plan(x).tobytes() for x in inputs]
        def count_equal(i):
            return sum(plan(inputs[i]).tobytes() == serial[i] for _ in range(50))
        with ThreadPoolExecutor(8) as pool:
            print(sum(pool.map(count_equal, range(8))))
    """
    assert output_of(program) == "400"


@needs_fork
def test_forked_child_gives_the_same_bits_with_workers(output_of):
    program = """
        x = random(512, 512)
        before = tilefft.fft(x, workers=2).tobytes()
        same = lambda: tilefft.fft(x, workers=2).tobytes() == before
        print(in_child(same), in_child(lambda: same() and in_child(same)), same())
    """
    assert output_of(program) == "True True True"


@needs_fork
def test_fork_while_another_thread_plans_and_transforms(output_of):
    program = """
        x, stop = random(4, 64), threading.Event()
        def churn():
            while not stop.is_set():
                for n in range(1000, 1200):
                    tilefft.fft(x, n, workers=2)
        thread = threading.Thread(target=churn)
        thread.start()
        right = lambda: np.allclose(tilefft.fft(x, 999, workers=2), np.fft.fft(x, 999))
        print(sum(in_child(right) for _ in range(50)))
        stop.set()
        thread.join()
    """
    assert output_of(program) == "50"


def test_exit_with_live_plans_is_silent(output_of):
    program = """
        import atexit
        x = random(8, 30)
        plan = tilefft.Plan(x, load=np.hanning(30))
        cycle = [plan, plan.explain(), tilefft.fft(x, workers=2)]
        cycle.append(cycle)
        atexit.register(lambda: print(plan(x).shape))
    """
    assert output_of(program) == "(8, 30)"


@pytest.mark.parametrize(
    "work",
    ["tilefft.fft(x[:4])", "tilefft.fft(x, workers=2)", "tilefft.fft(x[0], 500 + i % 500)"],
    ids=["short", "long", "planning"],
)
def test_exit_while_daemon_threads_transform(output_of, work):
    program = f"""
        import itertools
        x, running = random(512, 4096), threading.Semaphore(0)
        def forever():
            for i in itertools.count():
                {work}
                running.release()
        for _ in range(2):
            threading.Thread(target=forever, daemon=True).start()
        for _ in range(4):
            running.acquire()

        class SlowToGo:
            # Lets the transforms end while the interpreter is being taken down.
            def __del__(self, sleep=time.sleep):
                sleep(0.3)
        sys.modules["slow_to_go"] = SlowToGo()
        print("leaving")
    """
    assert output_of(program) == "leaving"


def test_workers_spread_when_a_modules_openmp_has_bound_the_interpreter(output_of, monkeypatch):
    if len(os.sched_getaffinity(0)) < 2 or ctypes.util.find_library("gomp") is None:
        pytest.skip("it needs two CPUs and OpenMP")
    monkeypatch.setenv("OMP_PROC_BIND", "true")
    monkeypatch.setenv("OMP_PLACES", "threads")
    program = """
        import ctypes
        ctypes.CDLL("libgomp.so.1").omp_get_max_threads()
        before = set(os.listdir("/proc/self/task"))
        tilefft.fft2(random(512, 512), workers=2)
        (helper,) = set(os.listdir("/proc/self/task")) - before
        print(len(os.sched_getaffinity(0)), len(os.sched_getaffinity(int(helper))) > 1)
    """
    assert output_of(program) == "1 True"
