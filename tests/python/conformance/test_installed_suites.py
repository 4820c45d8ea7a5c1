"""SciPy's and NumPy's own tests pass on tilefft. `pytest -rP` shows the counts."""

import json
import os
import pathlib
import subprocess
import sys

import pytest
from suites import SUITES

import tilefft


def run_suite(name, folder):
    """In a process of its own, since it changes SciPy and NumPy for good."""
    (folder / "pytest.ini").write_text("[pytest]\n")
    here, package = pathlib.Path(__file__), pathlib.Path(tilefft.__file__)
    paths = [here.parent, package.parent.parent, *filter(None, sys.path)]
    options = ["-q", "--tb=short", "--maxfail=30", "--disable-warnings", "--assert=plain"]
    # The projects' conftest.py files lie above the tests, outside this folder.
    options += ["-c", "pytest.ini", "--confcutdir=/", "-p", "no:cacheprovider"]
    options += ["-p", "census", f"--suite={name}", "--census=census.json"]
    return subprocess.run(
        [sys.executable, "-m", "pytest", *options, "--pyargs", *SUITES[name].modules],
        cwd=folder,
        env={
            **os.environ,
            "PYTHONPATH": os.pathsep.join(map(str, paths)),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "SCIPY_ARRAY_API": "",
        },
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )


@pytest.mark.parametrize("name", SUITES)
def test_the_installed_suite_passes_on_tilefft(name, tmp_path):
    run = run_suite(name, tmp_path)

    # Collecting nothing is a failure too, as where SciPy's tests are a package of their own.
    assert run.returncode == 0, run.stdout[-20000:]
    census = json.loads((tmp_path / "census.json").read_text())
    print(f"{name}: {census['outcomes']}, in {sum(census['calls'].values())} calls")
    assert census["outcomes"].get("passed", 0) >= SUITES[name].least_passed
    assert set(SUITES[name].functions) <= set(census["calls"])
