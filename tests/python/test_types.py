"""What a user's type checker makes of the package."""

import inspect
import re
import subprocess
import sys
from importlib.util import find_spec
from typing import get_args

import pytest

import tilefft
from tilefft import _core
from tilefft._engine import fusion, hints, job

PROGRAM = """
from typing import Any
from typing_extensions import assert_type
import numpy as np
from numpy.typing import NDArray
import tilefft

def with_numpy(x: NDArray[np.float32], unknown: Any) -> None:
    assert_type(tilefft.rfft(x, norm="ortho", crop=slice(4), load=[x, 2]), NDArray[Any])
    assert_type(tilefft.dctn([[1, 2]], store="magnitude"), NDArray[Any])
    assert_type(tilefft.fftconvolve(x, [1.0], "causal"), NDArray[Any])
    assert_type(tilefft.welch(x, detrend=False)[1], NDArray[Any])
    assert_type(tilefft.resample(x, 3), NDArray[Any])
    assert_type(tilefft.Plan(x, kind="rfft")(x), NDArray[Any])
    tilefft.fft(unknown).anything
    tilefft.fft(x, norm="orhto")  # wrong
    tilefft.fft2(x, corp=slice(4))  # wrong
    tilefft.fftn(x, reduction="average")  # wrong
    tilefft.fft(x, effort="patient")  # wrong
    tilefft.fft(None)  # wrong
    tilefft.fft(x).detach()  # wrong
    tilefft.convolve(x, x, mode="casual")  # wrong
    tilefft.welch(x, scaling="psd")  # wrong
    tilefft.Plan(x, kind="r2c")  # wrong
    tilefft.audio.stft(x, 8, pad_mode="zeros")  # wrong
"""

WITH_ARRAYS = """
import {module}

def with_{module}(x: {array}, window: NDArray[np.float32]) -> None:
    assert_type(tilefft.fftn(x, load=window), {array})
    assert_type(tilefft.fftconvolve(window, x), {array})
    assert_type(tilefft.spectrogram(x)[2], {array})
    assert_type(tilefft.audio.stft(x, 8), {array})
"""

WITH_TORCH = """
    from tilefft.torch import fft
    assert_type(fft.rfft2(x, dim=(0, 1), store="angle"), torch.Tensor)
    fft.rfft(x, norm="orhto")  # wrong
    fft.rfft(x, axis=0)  # wrong
"""


def test_mypy_knows_each_result_and_finds_each_mistake(tmp_path):
    pytest.importorskip("mypy")
    program = PROGRAM
    if find_spec("jax"):
        program += WITH_ARRAYS.format(module="jax", array="jax.Array")
    if find_spec("torch"):
        program += WITH_ARRAYS.format(module="torch", array="torch.Tensor") + WITH_TORCH
    (tmp_path / "program.py").write_text(program)
    command = [sys.executable, "-m", "mypy", "--strict", "program.py"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    found = {int(line) for line in re.findall(r"^program.py:(\d+): error", output, re.MULTILINE)}
    marked = {i for i, line in enumerate(program.splitlines(), 1) if line.endswith("# wrong")}
    assert found == marked, output


@pytest.mark.parametrize(
    "name", "Average Effort Method Mode Norm Of PadMode Scaling SpectrogramMode".split()
)
def test_a_hint_lists_what_the_engine_takes(name):
    assert set(get_args(getattr(hints, name))) == set(getattr(_core, name).__members__)


def test_the_kinds_are_the_families():
    assert set(get_args(hints.Kind)) == set(job.FAMILIES)


@pytest.mark.parametrize("name", ["rfft", "fft2", "dctn", "Plan", "explain"])
def test_an_editor_completes_the_fused_keywords(name):
    script = pytest.importorskip("jedi").Interpreter(f"import tilefft\ntilefft.{name}(0, ", [])
    offered = {completion.name for completion in script.complete()}
    assert offered >= {f"{keyword}=" for keyword in fusion.Fusion.__annotations__}


def test_help_lists_the_fused_keywords():
    assert list(inspect.signature(tilefft.fft).parameters)[-12:] == [
        "out",
        *fusion.Fusion.__annotations__,
    ]
