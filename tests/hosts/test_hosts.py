"""Distributed transforms on three hosts of two ranks each, under Open MPI and under MPICH."""

import functools
import shutil
import subprocess

import pytest
from launch import MPIS, RANKS, build, checked_report, launch
from network import Network


@pytest.fixture
def network(tmp_path):
    rights = ["unshare", "--net", "--mount", "--uts", "ip", "link"]
    if not shutil.which("ip") or subprocess.run(rights, capture_output=True).returncode != 0:
        pytest.skip("no iproute2, or no right to make network namespaces")
    with Network(tmp_path, RANKS // 2).running() as running:
        yield running


@pytest.fixture(scope="module", params=MPIS)
def mpi(request, tmp_path_factory):
    if not shutil.which(MPIS[request.param][0]):
        pytest.skip(f"no {request.param}")
    return request.param, build(request.param, tmp_path_factory.mktemp("hosts"))


@pytest.fixture
def start(network, mpi):
    return functools.partial(launch, network, *mpi)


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
