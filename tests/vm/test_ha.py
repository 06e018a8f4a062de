"""Leases and replication do each other no harm."""
import time

import pytest

from lib.fastpath import mostly_fast
from lib.group import Group, inside_address
from lib.pulse import Pulse
from lib.scripted import assure
from lib.traffic import UdpFlow
from lib.wait import until
from lib.wire import mac

TIMEOUT = 3
TIMEOUTS = {f"net.netfilter.nf_conntrack_{name}": TIMEOUT for name in
            ["udp_timeout", "udp_timeout_stream", "tcp_timeout_established",
             "tcp_timeout_unacknowledged"]}


@pytest.fixture
def group():
    # The emulated machine may stall for longer than three of the usual heartbeats.
    with Group(settings="heartbeat = 500\n") as group:
        yield group
        group.print_logs()
        group.check_daemons()


@pytest.mark.timed
def test_what_was_fast_beyond_conntracks_timeouts_is_picked_up_and_is_fast_again(group):
    first, second = group.start().members
    pulse = Pulse(group.nodes[0], group.outside, 4)
    # Only now, as a copy keeps its timeout, and must outlast a slow takeover.
    first.set_sysctls(TIMEOUTS)

    def timeouts():
        entries = first.run("conntrack -L -p tcp --state ESTABLISHED").stdout.splitlines()
        return [int(entry.split()[2]) for entry in entries]
    until(lambda: max(timeouts()) <= TIMEOUT, "the short timeouts to apply")

    def carry_on(seconds):
        time.sleep(seconds)
        pulse.check()
    mostly_fast(first, lambda: carry_on(3 * TIMEOUT))
    group.cut(first)
    group.wait_for_holder(1, second)
    mostly_fast(second, lambda: carry_on(2))
    assert {row["fast"] for row in second.connections()} == {True}
    assert pulse.finish() == 4


def test_no_lease_outlives_the_addresses(group):
    member, node, outside = group.members[0], group.nodes[0], group.outside
    member.start()
    floating = [f"{inside_address(1)}/16 dev eno2", "198.51.100.101/24 dev eno1"]
    member.ip(*(f"addr add {address}" for address in floating))
    flow = UdpFlow(node, outside)
    flow.exchange()
    assure(member, flow.client.getsockname(), flow.client.getpeername())
    flow.exchange(2)
    for host, address, device in (node, inside_address(1), "eno2"), (outside, flow.seen[0], "eno1"):
        host.ip(f"neigh replace {address} lladdr {mac(member, device).hex(':')} dev eth0")
    mostly_fast(member, lambda: flow.exchange(8))
    member.ip(f"addr del {floating[1]}")
    assert not flow.send() and not flow.reply()
    assert member.counters()["declined.route_changed"]
