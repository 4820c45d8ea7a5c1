"""Runs the tests in `ranks` under mpirun."""

import os
import pathlib
import shutil
import subprocess
import sys
from unittest import mock

import pytest

import tilefft
from tilefft.distributed.process_group import MpiTransport

HERE = pathlib.Path(__file__).parent

#: Open MPI otherwise refuses to run as root, or more ranks than cores.
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
}


def mpirun(ranks, *arguments):
    if shutil.which("mpirun") is None:
        pytest.skip("no MPI")
    run = subprocess.run(
        ["mpirun", "--timeout", "240", "-n", str(ranks), sys.executable, *map(str, arguments)],
        env=os.environ | ENVIRONMENT,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-8000:] + run.stderr[-2000:]
    return run.stdout


def run_on_ranks(ranks, selection):
    options = [
        "-q",
        "--tb=short",
        "--color=no",
        "-p",
        "no:cacheprovider",
        "-o",
        "python_files=on_ranks_*.py",
    ]
    report = mpirun(ranks, "-m", "pytest", *options, "-k", selection, HERE / "ranks")
    assert report.count(" passed") == ranks, report


@pytest.mark.parametrize("ranks", [1, 2, 3, 4, 7])
def test_on_the_cpu(ranks):
    # PyTorch takes seconds to import on each rank.
    run_on_ranks(ranks, "not cuda" if ranks == 2 else "not cuda and not torch")


@pytest.mark.skipif(tilefft.gpu_count() == 0, reason="there is no GPU")
@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_on_one_gpu(ranks):
    run_on_ranks(ranks, "cuda")


def test_a_pytorch_process_group_stands_in_for_mpi():
    pytest.importorskip("torch")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "3"]
    store = [
        "--rdzv-backend",
        "c10d",
        "--rdzv-endpoint",
        "127.0.0.1:0",
        "--local-addr",
        "127.0.0.1",
    ]
    run = subprocess.run(
        [*torchrun, *store, HERE / "ranks" / "under_torchrun.py"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=90,
    )
    assert run.returncode == 0, run.stderr[-6000:]


def test_the_poisson_example_converges():
    report = mpirun(3, HERE.parents[1] / "examples" / "poisson.py")
    assert float(report.split()[-1]) < 1e-12


@pytest.mark.parametrize(
    ("version", "setting", "said", "expected"),
    [
        ("Open MPI v4.1.6", "0", None, False),
        ("Open MPI v4.1.6", None, None, False),
        ("Open MPI v4.1.6", "true", None, True),
        ("Open MPI v4.1.6", None, True, True),
        ("Open MPI v5.0.3", None, None, True),
        ("MPICH Version: 4.2.0", None, False, False),
    ],
)
def test_gpu_memory_goes_to_an_mpi_built_with_cuda_only_if_that_is_on(
    monkeypatch, version, setting, said, expected
):
    mpi = mock.Mock(__file__="", Get_library_version=lambda: version)
    monkeypatch.setitem(sys.modules, "mpi4py.MPI", mpi)
    monkeypatch.setattr("ctypes.CDLL", lambda _: mock.Mock(MPIX_Query_cuda_support=lambda: 1))
    monkeypatch.delenv("OMPI_MCA_opal_cuda_support", raising=False)
    if setting is not None:
        monkeypatch.setenv("OMPI_MCA_opal_cuda_support", setting)
    assert MpiTransport(mock.Mock(), said).reaches_gpu == expected
