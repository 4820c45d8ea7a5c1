"""The portable wheels in dist, where users will meet them. ./run wheel makes them and runs this."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KIT = Path(os.environ["TILEFFT_WHEEL_KIT"])
SYSROOT = KIT / "compiler/x86_64-conda-linux-gnu/sysroot"

(EXAMPLE,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
CHECKS = """
np.testing.assert_allclose(middle, np.fft.fft(x, axis=1), atol=1e-10)
np.testing.assert_allclose(density.sum() * frequencies[1], x.var(), rtol=0.02)
try:
    tilefft.fft(x, crop=slice(0, 99))
except ValueError:  # The engine threw it, so exceptions cross between the libraries.
    print(open("/proc/self/maps").read())
"""
FFTW_PLAN = """
import ctypes
x = (ctypes.c_double * 8)()
ctypes.CDLL(None).fftw_plan_dft_1d(4, x, x, -1, 64)
"""


def run(*command, **variables):
    """With no compiler on the path, and none of the checkout's packages."""
    kept = {k: v for k, v in os.environ.items() if not re.match("PATH|PYTHON|LD_|TILEFFT", k)}
    environment = {**kept, "PATH": "/nowhere", **variables}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, cwd="/")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.fixture(scope="session", params=["3.10", "3.11", "3.12", "3.13"])
def python(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(KIT / f"python{request.param}/bin/python", "-m", "venv", folder)
    pip = [folder / "bin/python", "-m", "pip", "install", "--only-binary=:all:"]
    run(*pip, "numpy")
    run(*pip, "--no-index", "--find-links", ROOT / "dist", "tilefft")
    return folder / "bin/python"


def test_it_runs_beside_an_old_conda_environment(python):
    old = (KIT / "libstdc++11/lib/libstdc++.so.6").resolve()
    assert str(old) in run(python, "-c", EXAMPLE + CHECKS, LD_PRELOAD=old)
    command = python.with_name("tilefft")
    assert "peaks" in run(command, "spectrum", "--demo", LD_PRELOAD=old).lower()
    assert "1 FFTW plan" in run(command, "exec", python, "-c", FFTW_PLAN, LD_PRELOAD=old)


def test_it_runs_on_the_oldest_glibc_and_libstdcxx(python):
    folders = f"{SYSROOT}/lib64:{KIT}/libstdc++7/lib:{python.resolve().parents[1]}/lib"
    old = [SYSROOT / "lib64/ld-linux-x86-64.so.2", "--inhibit-cache", "--library-path", folders]
    preload = {"LD_PRELOAD": KIT / "libstdc++7/lib/libstdc++.so.6"}
    loaded = run(*old, python, "-c", EXAMPLE + CHECKS, **preload)
    assert "libc-2.28.so" in loaded
    assert "libstdc++.so.6.0.24" in loaded
    command = next(python.parents[1].glob("lib/*/site-packages/tilefft/bin/tilefft"))
    assert "peaks" in run(*old, command, "spectrum", "--demo").lower()
    assert "1 FFTW plan" in run(*old, command, "exec", *old, python, "-c", FFTW_PLAN)


def test_no_wheel_looks_for_libraries_where_it_was_built(tmp_path):
    wheels = list(ROOT.glob("dist/*manylinux_2_28_x86_64.whl"))
    assert len(wheels) == 3
    for wheel in wheels:
        zipfile.ZipFile(wheel).extractall(tmp_path)
    for path in filter(Path.is_file, tmp_path.rglob("*")):
        if path.read_bytes().startswith(b"\x7fELF"):
            rpath = subprocess.check_output(["patchelf", "--print-rpath", path], text=True)
            assert all(entry.startswith("$ORIGIN") for entry in rpath.replace(":", " ").split()), (
                path
            )


def test_the_stand_in_exports_what_the_newest_cufft_does(tmp_path):
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path, "nvidia-cufft")
    zipfile.ZipFile(next(ROOT.glob("dist/*abi3*.whl"))).extractall(tmp_path)

    def exports(name):
        command = ["nm", "-D", "--defined-only", next(tmp_path.rglob(name))]
        return set(re.findall(r" T (\w*cufft\w+)", subprocess.check_output(command, text=True)))

    theirs = exports("libcufft.so.*")
    assert "cufftExecC2C" in theirs
    assert theirs <= exports("libtilefft_cufft.so.0")
