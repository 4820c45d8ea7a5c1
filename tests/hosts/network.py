"""Several hosts on this machine: network namespaces with names of their own, on one bridge."""

import contextlib
import json
import os
import signal
import subprocess

SUBNET = "10.77.0"

#: Stands in for ssh. A host also gets its own name, list of hosts and shared memory.
REMOTE_SHELL = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
host=$1
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname $host &&
  mount --bind $(dirname "$0")/hosts /etc/hosts && mount -t tmpfs tmpfs /dev/shm && $*"
"""


def ip(words):
    return subprocess.run(["ip", *words.split()], check=True, capture_output=True, text=True).stdout


class Network:
    def __init__(self, folder, count):
        self.hosts = [f"tilefft{os.getpid()}host{number}" for number in range(count)]
        self.shell = folder / "remote-shell"
        self.shell.write_text(REMOTE_SHELL)
        self.shell.chmod(0o755)
        lines = [f"{SUBNET}.{i + 1} {host}\n" for i, host in enumerate(self.hosts)]
        (folder / "hosts").write_text("127.0.0.1 localhost\n" + "".join(lines))

    @contextlib.contextmanager
    def running(self):
        switch = f"tilefft{os.getpid()}switch"
        with contextlib.ExitStack() as made:
            for name in (switch, *self.hosts):
                ip(f"netns add {name}")
                made.callback(ip, f"netns delete {name}")
                made.callback(self.kill, name)
            ip(f"-n {switch} link add name switch up type bridge")
            for i, host in enumerate(self.hosts):
                peer = f"port{i} mtu 9000 netns {switch}"
                ip(f"-n {host} link add eth0 mtu 9000 type veth peer {peer}")
                ip(f"-n {switch} link set port{i} master switch up")
                ip(f"-n {host} address add {SUBNET}.{i + 1}/24 dev eth0")
                ip(f"-n {host} link set eth0 up")
                ip(f"-n {host} link set lo up")
            yield self

    def kill(self, host):
        for process in ip(f"netns pids {host}").split():
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(process), signal.SIGKILL)

    def slow_down(self, host, rate):
        ip(f"netns exec {host} tc qdisc add dev eth0 root tbf rate {rate} burst 128k limit 16m")

    def bytes_sent(self):
        links = (json.loads(ip(f"-n {host} -s -j link show eth0"))[0] for host in self.hosts)
        return sum(link["stats64"]["tx"]["bytes"] for link in links)
