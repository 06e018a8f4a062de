"""What conntrackd costs for each connection. It runs on the host, in namespaces."""
import os
import time

from lib.group import Group
from lib.network import SERVER
from lib.wait import until

from .control import resident_mib

CONNECTIONS, REFRESH, SECONDS = 50000, 30, 30


def cpu_seconds(process):
    with open(f"/proc/{process.pid}/stat") as stat:
        return sum(map(int, stat.read().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def entries(member):
    return int(member.sysctl("net.netfilter.nf_conntrack_count"))


def main():
    with Group(refresh=REFRESH) as group:
        active, standby = group.start().members
        daemons = [member.helpers["conntrackd"] for member in group.members]
        active.set_sysctls({"net.netfilter.nf_conntrack_udp_timeout": 3600})
        group.outside.nft("table ip t { chain c { type filter hook input priority 0; drop; }; }")
        empty = [resident_mib(daemon) for daemon in daemons]
        sock = group.nodes[0].socket("udp")
        for port in range(1, CONNECTIONS + 1):
            sock.sendto(b"", (SERVER, port))
            if port % 100 == 0:
                time.sleep(0.005)
        time.sleep(REFRESH + 2)

        def sample():
            sent = int(active.read("/sys/class/net/eno3/statistics/tx_bytes"))
            return [sent, *map(cpu_seconds, daemons)]
        before = sample()
        time.sleep(SECONDS)
        sent, *used = ((now - then) / SECONDS for now, then in zip(sample(), before))
        held = [(resident_mib(daemon) - mib) * 2**20 for daemon, mib in zip(daemons, empty)]
        assert standby.copies().count("\n") == CONNECTIONS

        group.cut(active)
        until(lambda: standby.holds(1), "the takeover")
        start = time.monotonic()
        until(lambda: entries(standby) >= CONNECTIONS, "the commit", 60)
        commit = time.monotonic() - start

    print(f"{CONNECTIONS:,} idle connections, refreshed every {REFRESH} s at most")
    print(f"Sync traffic: {sent / CONNECTIONS:.1f} bytes a second for each")
    for role, share, size in zip(["Active", "Standby"], used, held):
        print(f"{role} conntrackd: {share:.1%} of a CPU; {size / CONNECTIONS:.0f} bytes for each")
    print(f"The commit at a takeover: {commit:.2f} s")


if __name__ == "__main__":
    main()
