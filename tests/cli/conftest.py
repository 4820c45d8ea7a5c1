"""TILEFFT names the command under test, and TILEFFT_TEST_DATA a folder of recordings."""

import csv
import io
import os
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest
import scipy.signal


@pytest.fixture
def tilefft(tmp_path):
    def run(*arguments, **options):
        command = [os.environ["TILEFFT"], *map(str, arguments)]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, errors="replace", timeout=120, **options
        )

    return run


@pytest.fixture(params=["cpu", "cuda"])
def device(request, tilefft):
    if request.param == "cuda" and "no GPU" in tilefft("info").stdout:
        pytest.skip("no GPU")
    return request.param


@pytest.fixture
def recordings():
    if "TILEFFT_TEST_DATA" not in os.environ:
        pytest.skip("TILEFFT_TEST_DATA is not set")
    return Path(os.environ["TILEFFT_TEST_DATA"])


class SpectrumCommand:
    """Runs `tilefft spectrum` on a file's bytes, an array, a path or, with `piped`, a pipe."""

    def __init__(self, tilefft, folder):
        self.tilefft = tilefft
        self.folder = folder
        self.stdout = self.stderr = ""
        self.names = []

    def run(self, contents, arguments, piped):
        if isinstance(contents, np.ndarray):
            np.save(file := io.BytesIO(), contents)
            contents = file.getvalue()
        if not isinstance(contents, Path):
            path = self.folder / "input"
            path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
            contents = path
        arguments = [*arguments.split(), "--csv", "out.csv"]
        if "--device" not in arguments:
            arguments += ["--device", "cpu"]
        if piped:
            with subprocess.Popen(["cat", contents], stdout=subprocess.PIPE) as cat:
                result = self.tilefft("spectrum", "-", *arguments, stdin=cat.stdout)
        else:
            result = self.tilefft("spectrum", contents, *arguments)
        self.stdout, self.stderr = result.stdout, result.stderr
        return result.returncode

    def table(self, contents, arguments="", piped=False):
        assert self.run(contents, arguments, piped) == 0, self.stderr
        header, *rows = (self.folder / "out.csv").read_text("utf-8").splitlines()
        self.names = next(csv.reader([header]))[1:]
        return np.loadtxt(rows, delimiter=",", ndmin=2)

    def matches_welch(self, contents, samples, arguments="", piped=False, **welch):
        """To 1e-5 of each channel's peak, with time along the first axis of `samples`."""
        table = self.table(contents, arguments, piped)
        samples = np.asarray(samples).reshape(len(samples), -1)
        samples = samples.astype(complex if np.iscomplexobj(samples) else float)
        welch = {"nperseg": 1024, "return_onesided": np.isrealobj(samples), **welch}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            frequencies, density = scipy.signal.welch(samples, axis=0, **welch)
        np.testing.assert_allclose(table[:, 0], frequencies, rtol=1e-12)
        peak = np.nan_to_num(density.max(axis=0)) + 1e-300
        np.testing.assert_allclose(table[:, 1:] / peak, density / peak, rtol=0, atol=1e-5)
        return True

    def refusal(self, contents, arguments="", piped=False):
        """The message of a run that must fail, and leave the earlier output and nothing else."""
        (self.folder / "out.csv").write_text("earlier")
        assert self.run(contents, arguments, piped) > 0, self.stdout
        assert (self.folder / "out.csv").read_text() == "earlier"
        assert not list(self.folder.glob(".*"))
        return self.stderr


@pytest.fixture
def spectrum(tilefft, tmp_path):
    return SpectrumCommand(tilefft, tmp_path)


@pytest.fixture
def noise():
    return np.random.default_rng(4).normal
