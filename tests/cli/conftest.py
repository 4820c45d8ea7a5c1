"""TILEFFT names the command under test, and TILEFFT_TEST_DATA a folder of recordings."""

import os
import subprocess
from pathlib import Path

import pytest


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
