"""What the Python tests share."""

import os
import signal
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import tilefft

# JAX would otherwise take most of a GPU from PyTorch and CuPy.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture
def run_python():
    """Runs source text or a file in a fresh interpreter, which must exit with 0 in time."""

    def run(program, timeout=120):
        arguments = ["-c", textwrap.dedent(program)] if isinstance(program, str) else [program]
        with subprocess.Popen(
            [sys.executable, "-X", "faulthandler", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                # The whole group, since a forked child would keep the pipes open.
                os.killpg(process.pid, signal.SIGKILL)
                pytest.fail(f"still running after {timeout} s:\n{''.join(process.communicate())}")
        assert process.returncode == 0, stdout + stderr
        return subprocess.CompletedProcess(process.args, 0, stdout, stderr)

    return run


class ArrayMaker:
    """Takes NumPy's arrays to one library and device, and back."""

    def __init__(self, name):
        library, _, self.device = name.partition(" on ")
        self.xp = pytest.importorskip(library)
        if self.device == "cuda" and not tilefft.gpu_count():
            pytest.skip("no GPU")

    def __call__(self, values):
        where = {"device": self.device} if self.xp.__name__ == "torch" else {}
        return self.xp.asarray(values, **where)

    def to_numpy(self, array):
        if self.xp.__name__ == "torch":
            return array.cpu().numpy()
        return array.get() if self.xp.__name__ == "cupy" else np.asarray(array)


@pytest.fixture(params=["numpy", "torch on cpu", "jax.numpy", "torch on cuda", "cupy on cuda"])
def array_of(request):
    return ArrayMaker(request.param)
