import contextlib
import os
import shlex
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest


def test_info_names_the_device_and_the_cache(tilefft):
    result = tilefft("info", "--device", "cpu", env={**os.environ, "TILEFFT_CACHE_DIR": ""})
    assert result.returncode == 0
    assert "device: cpu" in result.stdout
    assert "kernel cache: off" in result.stdout


def test_info_names_the_instruction_set_in_use(tilefft):
    assert "cpu: scalar" in tilefft("info", env={**os.environ, "TILEFFT_SIMD": "scalar"}).stdout


def test_no_subcommand_prints_the_help_and_fails(tilefft):
    result = tilefft()
    assert result.returncode == 2
    assert "precompile" in result.stderr


def test_processes_can_fill_one_cache_together_without_a_gpu(tilefft, tmp_path):
    if "no CUDA support" in tilefft("info").stdout:
        pytest.skip("a build for the CPU alone")
    environment = {**os.environ, "TILEFFT_CACHE_DIR": "cache", "CUDA_VISIBLE_DEVICES": ""}

    def fill(_):
        arguments = "precompile --arch 90 --shape 2,3,4 --axes 1 --real --effort compile"
        return tilefft(*arguments.split(), env=environment)

    with ThreadPoolExecutor(16) as pool:
        assert [result.stderr for result in pool.map(fill, range(16))] == [""] * 16
    assert len(os.listdir(tmp_path / "cache")) == 1


@pytest.mark.parametrize("cache", ["empty", "read-only", "off"])
def test_sixteen_processes_build_one_plan(tilefft, tmp_path, device, cache):
    # Not even root can write to /proc.
    folder = {"empty": "cache", "read-only": "/proc/self", "off": ""}[cache]
    x = np.random.default_rng(0).normal(size=(3, 48))
    np.save(tmp_path / "in.npy", x)

    def transform(i):
        arguments = f"fft in.npy {i}.npy --effort compile --device {device}".split()
        result = tilefft(*arguments, env={**os.environ, "TILEFFT_CACHE_DIR": folder})
        assert result.returncode == 0, result.stderr
        return np.load(tmp_path / f"{i}.npy")

    with ThreadPoolExecutor(16) as pool:
        for result in pool.map(transform, range(16)):
            np.testing.assert_allclose(result, np.fft.fft2(x), atol=1e-12)


@pytest.mark.parametrize("arguments", ["info", "spectrum --demo", "explain --shape 4"])
def test_output_that_cannot_be_written_is_an_error(arguments):
    with open("/dev/full", "w") as full:
        command = [os.environ["TILEFFT"], *arguments.split()]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert "standard output" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_partial_file(tmp_path, number):
    # Nothing reads the pipe, so the run waits there with its first output not yet in place.
    os.mkfifo(tmp_path / "pipe")
    command = [
        os.environ["TILEFFT"],
        *"spectrum --demo --device cpu --csv out.csv --npy pipe".split(),
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and not is_being_written(tmp_path):
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode == -number
    assert os.listdir(tmp_path) == ["pipe"]


def is_being_written(folder):
    with contextlib.suppress(FileNotFoundError):
        return any(path.stat().st_size for path in folder.glob(".*.partial"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("explain --shape '2 3 4'", "--shape: cannot read"),
        ("explain --shape 4,6 --in-place --out-strides 1", "--out-strides"),
        ("explain --shape 4 --svg - --json", "--svg"),
        ("spectrum --demo --dtype int16", "--demo"),
        ("fft missing.npy no/folder.npy", "no/folder.npy"),
    ],
)
def test_flags_that_cannot_be_meant_are_named(tilefft, arguments, cause):
    result = tilefft(*shlex.split(arguments))
    assert result.returncode == 1
    assert cause in result.stderr


def test_a_leading_zero_is_not_octal(tilefft):
    def table(segment, hop):
        return tilefft(
            "spectrum", "--demo", "--segment", segment, "--hop", hop, "--csv", "-"
        ).stdout

    assert table("0100", "050") == table("100", "50") != ""


def test_a_picture_on_standard_output_stands_alone(tilefft):
    assert tilefft("explain", "--shape", "4", "--svg", "-").stdout.endswith("</svg>\n")
