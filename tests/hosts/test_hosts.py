"""Distributed transforms on three hosts of two ranks each, under Open MPI and under MPICH."""

import json
import os
import pathlib
import shlex
import shutil
import subprocess

import pytest
from network import Network

HERE = pathlib.Path(__file__).parent
LIBRARY = pathlib.Path(os.environ.get("TILEFFT_BUILD", HERE.parents[1] / "build")) / "lib"
RANKS = 6

#: The compiler, and the launcher up to its list of hosts.
MPIS = {
    "Open MPI": (
        "mpicxx.openmpi",
        "mpirun.openmpi --allow-run-as-root --bind-to none --mca mpi_yield_when_idle 1 --mca pml "
        "ob1 --mca btl self,vader,tcp --mca plm_rsh_no_tree_spawn 1 --mca plm_rsh_agent {} --host",
    ),
    "MPICH": (
        "mpicxx.mpich",
        # UCX would see that the hosts are one machine, and go around the network.
        "mpirun.mpich -genv UCX_TLS tcp,self -iface eth0 -launcher ssh -launcher-exec {} -hosts",
    ),
}


@pytest.fixture
def network(tmp_path):
    rights = ["unshare", "--net", "--mount", "--uts", "ip", "link"]
    if not shutil.which("ip") or subprocess.run(rights, capture_output=True).returncode != 0:
        pytest.skip("no iproute2, or no right to make network namespaces")
    with Network(tmp_path, RANKS // 2).running() as running:
        yield running


@pytest.fixture(scope="module", params=MPIS)
def mpi(request, tmp_path_factory):
    compiler, launcher = MPIS[request.param]
    if not shutil.which(compiler):
        pytest.skip(f"no {request.param}")
    program = tmp_path_factory.mktemp("hosts") / "on_hosts"
    options = ["-std=c++20", "-O1", f"-I{HERE.parents[1] / 'include'}", "-o", program]
    library = [f"-L{LIBRARY}", f"-Wl,-rpath,{LIBRARY}", "-ltilefft"]
    subprocess.run([compiler, *options, HERE / "on_hosts.cpp", *library], check=True)
    return launcher, program


@pytest.fixture
def start(network, mpi):
    def start(*arguments):
        launcher, program = mpi
        hosts = ",".join(f"{host}:2" for host in network.hosts)
        words = [*launcher.format(network.shell).split(), hosts, "-n", RANKS, program, *arguments]
        return subprocess.Popen(
            [network.shell, network.hosts[0], f"timeout 60 {shlex.join(map(str, words))}"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    return start


def checked_report(job):
    # Its end is not awaited, since MPICH 4.0 hangs in MPI_Finalize over UCX's TCP.
    line = next((line for line in job.stdout if line.startswith("{")), None)
    assert line is not None, job.stderr.read()
    report = json.loads(line)
    assert report["error"] < 1e-14
    return report


def test_uneven_boxes_cross_by_shared_memory_and_by_messages(start):
    report = checked_report(start("boxes"))
    assert report["direct_bytes"] > 0
    assert report["message_bytes"] > 0


def test_the_wire_carries_what_the_plan_counts(network, start):
    report = checked_report(start("there and back", 2))
    # In each of four exchanges, a rank has one neighbour and four ranks on other hosts.
    part = 4 * 16 * 96**3 // RANKS
    assert (report["direct_bytes"], report["message_bytes"]) == (part, 4 * part)
    assert network.bytes_sent() == pytest.approx(report["message_bytes"], rel=0.05)


def test_a_padded_transform_sends_a_quarter_over_a_slow_link(network, start):
    network.slow_down(network.hosts[1], "50mbit")
    report = checked_report(start("padded", 3))
    assert report["message_bytes"] == 3 * 16 * 96**3 * 4 // RANKS // 4
    assert network.bytes_sent() == pytest.approx(report["message_bytes"], rel=0.05)


def test_a_host_that_dies_ends_the_job_with_an_error(network, start):
    job = start("there and back", 10**9)
    assert "running\n" in job.stderr
    network.kill(network.hosts[2])
    assert job.wait(timeout=50) != 0
