"""Builds on_hosts.cpp with an MPI, and starts it on three hosts of two ranks each."""

import json
import os
import pathlib
import shlex
import subprocess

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


def build(mpi, folder):
    program = folder / "on_hosts"
    options = ["-std=c++20", "-O1", f"-I{HERE.parents[1] / 'include'}", "-o", program]
    library = [f"-L{LIBRARY}", f"-Wl,-rpath,{LIBRARY}", "-ltilefft"]
    subprocess.run([MPIS[mpi][0], *options, HERE / "on_hosts.cpp", *library], check=True)
    return program


def launch(network, mpi, program, *arguments):
    hosts = ",".join(f"{host}:2" for host in network.hosts)
    words = [*MPIS[mpi][1].format(network.shell).split(), hosts, "-n", RANKS, program, *arguments]
    return subprocess.Popen(
        [network.shell, network.hosts[0], f"timeout 60 {shlex.join(map(str, words))}"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def checked_report(job):
    # Its end is not awaited, since MPICH 4.0 hangs in MPI_Finalize over UCX's TCP.
    line = next((line for line in job.stdout if line.startswith("{")), None)
    assert line is not None, job.stderr.read()
    report = json.loads(line)
    assert report["error"] < 1e-14
    return report
