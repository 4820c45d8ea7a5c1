import re
import signal
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest

CHECK_OF_EXAMPLE = """
import sys
assert tilefft.__file__.startswith(sys.prefix)
np.testing.assert_allclose(middle, np.fft.fft(x, axis=1), atol=1e-10)
full = np.fft.fftn(x[0], (128,) * 3, (0, 1, 2))
np.testing.assert_allclose(low[0], full[:64, :64, :64], atol=1e-9)
np.testing.assert_allclose(density.sum() * frequencies[1], x.var(), rtol=0.02)
"""
ON_EVERY_LINUX = r"lib(c|dl|gcc_s|m|mvec|pthread|rt|stdc\+\+)\.so"


@pytest.fixture(params=["from_wheel", "from_git"])
def installed(request):
    return request.getfixturevalue(request.param)


def test_the_readme_example_gives_numpys_values(installed, repository):
    (example,) = re.findall(r"```python\n(.*?)```", (repository / "README.md").read_text(), re.S)
    installed.run("python", "-c", example + CHECK_OF_EXAMPLE)


@pytest.mark.parametrize("command", ["tilefft", "python -m tilefft"])
def test_the_command_transforms_a_file_and_reports_errors(installed, command, tmp_path):
    x = np.arange(12.0)
    np.save(tmp_path / "x.npy", x)
    installed.run(*command.split(), "fft", tmp_path / "x.npy", tmp_path / "y.npy")
    np.testing.assert_allclose(np.load(tmp_path / "y.npy"), np.fft.fft(x), atol=1e-12)

    failure = installed.run(*command.split(), "fft", "absent.npy", "y.npy", succeeds=False)
    assert "absent.npy" in failure.stderr


def test_the_command_ends_quietly_when_its_reader_has_gone(from_wheel):
    with subprocess.Popen(["true"], stdin=subprocess.PIPE) as reader:
        reader.wait()
        command = [from_wheel.folder / "bin/tilefft", "info"]
        result = subprocess.run(command, stdout=reader.stdin, env=from_wheel.variables)
    assert result.returncode == -signal.SIGPIPE


def test_the_package_and_the_library_have_one_version(from_wheel, wheel):
    assert f"tilefft {wheel.name.split('-')[1]}" in from_wheel.run("tilefft", "info").stdout


def test_numpy_is_the_only_dependency(from_wheel):
    names = {path.name.split("-")[0] for path in from_wheel.packages.glob("*.dist-info")}
    assert names - {"pip", "setuptools", "wheel"} == {"numpy", "tilefft"}


@pytest.mark.parametrize("binary", ["_core.*so", "bin/tilefft"])
def test_libraries_come_from_the_package(installed, binary):
    package = (installed.packages / "tilefft").resolve()
    listing = installed.run("ldd", next(package.glob(binary))).stdout
    found = dict(re.findall(r"(\S+) => (\S+)", listing))
    ours = {name: path for name, path in found.items() if not re.match(ON_EVERY_LINUX, name)}
    assert "libtilefft.so.0" in ours
    assert all(Path(path).resolve().is_relative_to(package) for path in ours.values()), listing


def test_the_wheel_holds_each_library_once_with_its_notice_and_no_clutter(wheel):
    names = set(zipfile.ZipFile(wheel).namelist())
    libraries = re.findall(r"^tilefft/lib/bundled/lib(.+)\.so", "\n".join(names), re.M)
    assert len(libraries) == len(set(libraries))
    assert "sndfile" in libraries
    for name in {*libraries, "fmt", "nanobind", "cli11", "nlohmann_json"}:
        assert f"tilefft/licenses/{name}.txt" in names
    assert {"tilefft/py.typed", "tilefft/_core.pyi"} <= names
    assert [name for name in names if not re.match(r"tilefft(/|-.*\.dist-info/)", name)] == []
    assert [name for name in names if name.endswith((".o", ".pyc"))] == []


def test_the_stand_ins_come_with_the_wheel(from_wheel):
    code = "import ctypes; print(ctypes.CDLL(None).cufftGetVersion(None))"
    assert from_wheel.run("tilefft", "exec", "python", "-c", code).stdout == "0\n"


def test_cmake_and_pkg_config_find_the_library_in_the_wheel(from_wheel, repository, tmp_path):
    prefix = from_wheel.run("tilefft", "info", "--prefix").stdout.strip()
    consumer = repository / "tests/install/consumer"
    from_wheel.run("cmake", "-S", consumer, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    from_wheel.run("cmake", "--build", tmp_path)
    from_wheel.run("ctest", "--test-dir", tmp_path, "--no-tests=error")
