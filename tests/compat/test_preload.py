"""Programs that know nothing of tilefft, run on it through LD_PRELOAD.

TILEFFT_BUILD names the build folder. The log of each plan shows whose transform ran.
"""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

BUILD = Path(os.environ["TILEFFT_BUILD"])


def run(command, preload=None, **options):
    environment = {**os.environ, "TILEFFT_LOG": "1"}
    if preload:
        environment["LD_PRELOAD"] = str(BUILD / "lib" / f"libtilefft_{preload}.so")
    result = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=300, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def test_the_fftw_example_runs_on_either_library():
    command = [BUILD / "bin" / "example_fftw_program"]
    theirs, ours = run(command), run(command, "fftw")
    assert ours.stdout == theirs.stdout
    assert "tilefft: fftw_plan" in ours.stderr
    assert not theirs.stderr


@pytest.mark.skipif(not shutil.which("minimodem"), reason="minimodem is not installed")
@pytest.mark.parametrize("mode", ["1200", "300", "rtty"])
def test_minimodem_decodes_a_message(mode, tmp_path):
    message = "ANY AXES ANY STRIDES 0123456789\n"
    recording = ["--file", tmp_path / "tones.wav", mode]
    run(["minimodem", "--tx", *recording], input=message)
    ours = run(["minimodem", "--rx", *recording], "fftw")
    assert ours.stdout == message
    assert "tilefft: fftw_plan" in ours.stderr


@pytest.mark.parametrize("binding", ["OMP_PROC_BIND=true", "OMP_PLACES=threads"])
def test_an_openmp_program_that_binds_gets_its_threads(binding):
    program = BUILD / "bin" / "openmp_program"
    cpus = sorted(os.sched_getaffinity(0))[:2]
    if len(cpus) < 2 or not program.exists():
        pytest.skip("it needs two CPUs and OpenMP")
    first, second = map(str, cpus)

    def cpus_of_each_thread(allowed, *pinned):
        command = ["taskset", "-c", allowed, "env", binding, program, *pinned]
        return [line.split() for line in run(command).stdout.splitlines()]

    assert cpus_of_each_thread(f"{first},{second}") == [[first], [first, second]]
    assert cpus_of_each_thread(f"{first},{second}", second) == [[second]]
    assert cpus_of_each_thread(first) == [[first]]


@pytest.fixture
def gpu():
    if "no GPU" in run([BUILD / "bin" / "tilefft", "info"]).stdout:
        pytest.skip("no GPU")


def test_the_cufft_example_runs(gpu):
    result = run([BUILD / "bin" / "example_cufft_program"], "cufft")
    assert "tilefft: cufftPlan" in result.stderr


FRAMEWORK = """
import numpy as np
import {name} as xp

real = np.random.default_rng(0).normal(size=(6, 32, 100))
for values in (real + 1j * real[::-1], real.astype("f")):
    for axes in [(2,), (1,), (1, 2), (0, 1, 2)]:
        for name in ["fftn", "ifftn", "irfftn"] if np.iscomplexobj(values) else ["rfftn"]:
            given = np.fft.rfftn(real, axes=axes) if name == "irfftn" else values
            expected = getattr(np.fft, name)(given, axes=axes)
            actual = getattr(xp.fft, name)({upload}, None, axes).{download}
            assert np.abs(actual - expected).max() < 1e-5 * np.abs(expected).max(), (name, axes)
"""


@pytest.mark.parametrize(
    ("name", "upload", "download"),
    [("cupy", "xp.array(given)", "get()"), ("torch", "xp.tensor(given).cuda()", "cpu().numpy()")],
)
def test_a_frameworks_transforms_run(gpu, name, upload, download):
    if find_spec(name) is None:
        pytest.skip(f"{name} is not installed")
    if name == "torch" and not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    program = FRAMEWORK.format(name=name, upload=upload, download=download)
    log = run([sys.executable, "-c", program], "cufft").stderr
    assert log.count("tilefft: cufftPlan") >= 12
