"""NVRTC from NVIDIA's wheels. None of this needs a GPU."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

PRECOMPILE = "tilefft precompile --arch 90 --shape 2,3,4 --axes 1".split()
# Runs a command in a mount namespace of its own, in which the files before `--` are empty.
HIDE = 'while [ "$1" != -- ]; do mount --bind /dev/null "$1" || exit; shift; done; shift; exec "$@"'


def nvrtc_files_used(environment, *command, **variables):
    log = environment.run(
        *command,
        LD_DEBUG="libs",
        CUDA_VISIBLE_DEVICES="",
        TILEFFT_CACHE_DIR=(cache := environment.folder / "cold-cache"),
        **variables,
    ).stderr
    shutil.rmtree(cache, ignore_errors=True)
    return [Path(path) for path in re.findall(r"calling init: (\S*/libnvrtc\S*)", log)]


@pytest.fixture(scope="module")
def with_cuda12(install, wheel):
    return install("with-cuda12", f"{wheel}[cuda]")


@pytest.fixture(scope="module")
def with_cuda13(install, wheel):
    return install("with-cuda13", f"{wheel}[cuda13]")


@pytest.fixture(scope="module")
def without_toolkit(from_wheel):
    """What to put before a command so that it finds no NVRTC on the system."""
    prefix = ["unshare", "--map-root-user", "--mount", "sh", "-c", HIDE, "hide"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "--", "true"]).returncode != 0:
        pytest.skip("hiding the toolkit needs a mount namespace")
    while found := nvrtc_files_used(from_wheel, *prefix, "--", "tilefft", "info"):
        prefix += found
    return [*prefix, "--"]


def test_the_cuda_extra_compiles_without_a_toolkit(with_cuda12, without_toolkit):
    used = nvrtc_files_used(with_cuda12, *without_toolkit, *PRECOMPILE)
    assert [path.parent for path in used] == [with_cuda12.packages / "nvidia/cuda_nvrtc/lib"] * 2


def test_without_nvrtc_the_error_names_the_extra(from_wheel, without_toolkit):
    assert "`cuda` extra" in from_wheel.run(*without_toolkit, *PRECOMPILE, succeeds=False).stderr


def test_a_wheel_and_its_builtins_come_before_the_toolkit(with_cuda13):
    used = nvrtc_files_used(with_cuda13, *PRECOMPILE)
    assert [path.parent for path in used] == [with_cuda13.packages / "nvidia/cu13/lib"] * 2


def test_every_part_of_the_namespace_is_searched_for_the_newest(with_cuda12, with_cuda13):
    parts = f"{with_cuda12.packages}:{with_cuda13.packages}"
    used = nvrtc_files_used(with_cuda12, "tilefft", "info", PYTHONPATH=parts)
    assert used[0] == with_cuda13.packages / "nvidia/cu13/lib/libnvrtc.so.13"


def test_a_loaded_copy_is_preferred(with_cuda13, tmp_path):
    copy = tmp_path / "libnvrtc.so.13"
    shutil.copy(with_cuda13.packages / "nvidia/cu13/lib" / copy.name, copy)
    used = nvrtc_files_used(with_cuda13, "tilefft", "info", LD_PRELOAD=copy)
    copy.unlink()
    assert set(used) == {copy}


def test_the_variable_names_the_file_outright(with_cuda12, with_cuda13):
    chosen = with_cuda12.packages / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12"
    assert "NVRTC 12." in with_cuda13.run("tilefft", "info", TILEFFT_NVRTC=chosen).stdout
    for wrong in ("absent.so", "libm.so.6"):
        failure = with_cuda13.run(*PRECOMPILE, TILEFFT_NVRTC=wrong, succeeds=False)
        assert f"TILEFFT_NVRTC: '{wrong}'" in failure.stderr


@pytest.mark.parametrize(
    ("version", "targets"),
    [("12.4", {88: 80, 100: 90, 120: 90}), ("12.8", {103: 100, 110: 100, 121: 120})],
)
def test_an_nvrtc_older_than_the_gpu_gives_ptx(from_wheel, tmp_path, version, targets):
    from_wheel.pip("install", "--target", tmp_path, f"nvidia-cuda-nvrtc-cu12=={version}.*")
    nvrtc = tmp_path / "nvidia/cuda_nvrtc/lib/libnvrtc.so.12"
    # It takes clusters where the GPU has them.
    job = "--shape 4,128,256 --axes 1,2 --effort compile".split()
    for architecture, target in targets.items():
        cache = tmp_path / f"kernels-{architecture}"
        command = ("tilefft", "precompile", "--arch", str(architecture), *job)
        from_wheel.run(*command, TILEFFT_NVRTC=nvrtc, TILEFFT_CACHE_DIR=cache)
        codes = [entry.read_bytes() for entry in cache.iterdir()]
        assert codes
        assert all(b".target sm_%d\n" % target in code for code in codes)


def test_an_nvrtc_that_has_dropped_the_gpu_is_passed_over(with_cuda12, with_cuda13, tmp_path):
    source = """
        int nvrtcGetNumSupportedArchs(int* count) { *count = 1; return 0; }
        int nvrtcGetSupportedArchs(int* known) { *known = 120; return 0; }
    """
    real = with_cuda13.packages / "nvidia/cu13/lib/libnvrtc.so.13"
    later = tmp_path / "libnvrtc.so.13"
    (tmp_path / "later.c").write_text(source)
    link = ["-Wl,--no-as-needed", real, f"-Wl,-rpath,{real.parent}"]
    subprocess.run(["cc", "-shared", "-fPIC", tmp_path / "later.c", *link, "-o", later], check=True)
    assert "sm_90" in with_cuda12.run(*PRECOMPILE, TILEFFT_NVRTC=later, succeeds=False).stderr
    with_cuda12.run(*PRECOMPILE, TILEFFT_NVRTC_PATH=tmp_path)


def test_work_on_the_cpu_loads_neither_nvrtc_nor_the_driver(with_cuda12):
    log = with_cuda12.run("python", "-c", "import tilefft; tilefft.fft([1, 2])", LD_DEBUG="libs")
    assert "libtilefft" in log.stderr
    assert "libnvrtc" not in log.stderr
    assert not re.search(r"calling init: \S*libcuda\.so", log.stderr)
