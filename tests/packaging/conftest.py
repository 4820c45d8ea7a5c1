"""Builds the package as a user would, from a copy of the working tree, into fresh environments.

Each build has the same place in its sources as ./run's has, so that ccache can serve it.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


class Environment:
    """A virtual environment, whose commands see none of the checkout's Python packages."""

    def __init__(self, folder):
        subprocess.run([sys.executable, "-m", "virtualenv", "-q", folder], check=True)
        self.folder = folder
        self.packages = next(folder.glob("lib/python*/site-packages"))
        hidden = ("PYTHONPATH", "LD_LIBRARY_PATH", "TILEFFT_NVRTC", "TILEFFT_NVRTC_PATH")
        self.variables = {name: value for name, value in os.environ.items() if name not in hidden}
        self.variables["PATH"] = f"{folder / 'bin'}:{os.environ['PATH']}"
        self.variables["TILEFFT_CACHE_DIR"] = str(folder / "kernels")

    def run(self, *command, succeeds=True, **variables):
        result = subprocess.run(
            command,
            cwd=self.folder,
            env={**self.variables, **variables},
            capture_output=True,
            text=True,
        )
        assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
        return result

    def pip(self, *arguments):
        return self.run(
            *("python", "-m", "pip", *arguments),
            # Where ./run unpacked its tools, they need their libraries.
            LD_LIBRARY_PATH=os.environ.get("LD_LIBRARY_PATH", ""),
            # CMake's default. scikit-build-core's is g++, which to ccache is another compiler.
            CXX=os.environ.get("CXX", "c++"),
            CCACHE_BASEDIR=str(self.folder.parent),
            TMPDIR=str(self.folder.parent),
            SKBUILD_BUILD_DIR="build",
        )


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packaging")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def repository(workspace):
    """One commit of the working tree's files, committed or not."""
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    folder = workspace / "repository"
    listing = subprocess.check_output("git ls-files -zco --exclude-standard".split(), cwd=ROOT)
    for name in os.fsdecode(listing).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, folder / name)
    git = "git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false"
    for command in ("init -q", "add .", "commit -qm sources"):
        subprocess.run(f"{git} {command}".split(), cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def wheel(workspace, repository):
    Environment(workspace / "builder").pip("wheel", "--no-deps", "-w", workspace, repository)
    shutil.rmtree(repository / "build")
    return next(workspace.glob("tilefft-*.whl"))


@pytest.fixture(scope="session")
def install(workspace):
    def into_new_environment(name, requirement):
        environment = Environment(workspace / name)
        environment.pip("install", "--no-compile", requirement)
        return environment

    return into_new_environment


@pytest.fixture(scope="session")
def from_wheel(install, wheel):
    return install("from-wheel", wheel)


@pytest.fixture(scope="session")
def from_git(install, repository):
    return install("from-git", f"git+{repository.as_uri()}")
