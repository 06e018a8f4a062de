"""What `gwctl nodes` and `connections` cost on a large cluster. It runs under `scripts/vm -i`."""
import select
import socket
import subprocess
import time

from . import rig
from .cost import fresh_flows
from .gateways import gwnat

SOURCE_PORTS, SERVER_PORTS = 5, 10


def _timed(action):
    start = time.perf_counter()
    action()
    return 1e9 * (time.perf_counter() - start)


def _change(host, number):
    return _timed(lambda: host.ask("add", kind="zone", name="internal", runtime=True,
                                   items={"description": f"change {number}"}))


def _changes_during(host, command):
    with socket.socket(socket.AF_UNIX) as listing:
        listing.connect(str(host.path("/run/gwnat/gwnatd.sock")))
        listing.sendall(b'{"version": 1, "command": "%s"}\n' % command.encode())
        times = []
        while not select.select([listing], [], [], 0.02)[0]:
            times.append(_change(host, len(times)))
    return times


def listing(nodes):
    """Instructions of each command, the daemon's included, and of the slowest change."""
    with fresh_flows("udp4", 1024, "fq_codel") as (sample, _):
        host = sample.host
        gwnat(host, six=False)
        host.set_sysctls({"net.netfilter.nf_conntrack_udp_timeout": 3600})
        groups = [rig.Crowd(host, nodes, SOURCE_PORTS, port + 1) for port in range(SERVER_PORTS)]
        figures = {"connections": sum(group.count for group in groups)}
        for name, command in ("nodes", "nodes --no-rates"), ("list", "connections"):
            for group in groups:
                group.outward(2)  # so that the module holds them all
            figures[name] = _timed(lambda: host.spawn(f"gwctl {command} --json",
                                                      stdout=subprocess.DEVNULL).wait())
        rows = host.ask("nodes")["nodes"]
        assert [row["connections"] for row in rows] == [SOURCE_PORTS * SERVER_PORTS] * nodes
        figures["change"] = max(_change(host, -number) for number in range(1, 10))
        figures["change_meanwhile"] = max(_changes_during(host, "nodes")
                                          + _changes_during(host, "connections"))
    return figures
