"""The guards on buffers and on the way out: offloads, qdiscs, egress hooks and neighbours."""
import json

import pytest

from lib.fastpath import counted, wait_until_fast
from lib.genl import ModuleSocket
from lib.kernel import LINUX
from lib.network import PUBLIC, ROUTER
from lib.scripted import Flow, assure
from lib.traffic import LARGE_BUFFERS, Transfer, UdpFlow, connect
from lib.wait import until
from lib.wire import Capture, mac

# There, compat/direct.h bypasses no lockless qdisc.
LOCKLESS_TIER = "general" if LINUX == (5, 10) else "direct"


@pytest.fixture
def flow(network, nat):
    return Flow(network, "udp").warm()


@pytest.fixture
def sockets(nat, node, outside):
    """A fast flow between real sockets, whose sender leaves the checksum to the device."""
    flow = UdpFlow(node, outside)
    flow.module = ModuleSocket(nat)
    flow.exchange()
    assure(nat, flow.client.getsockname(), flow.client.getpeername())

    def change(action):
        def is_fast():
            before = flow.module.stats()
            flow.exchange()
            return (flow.module.stats() - before)["fast"] == 2
        flow.module.set()
        until(is_fast, "fresh leases")
        before = flow.module.stats()
        action()
        return flow.module.stats() - before
    flow.change = change
    return flow


def qdisc_packets(gateway):
    return json.loads(gateway.run("tc -s -j qdisc show dev eno1").stdout)[0]["packets"]


@pytest.mark.by_kernel
@pytest.mark.parametrize("qdisc, tier", [
    ("fq_codel", "direct"), ("pfifo_fast", LOCKLESS_TIER), ("fq", "general"),
    ("tbf rate 1gbit burst 1m limit 1m", "general"), ("stab overhead 9 fq_codel", "general")])
def test_only_a_qdisc_that_allows_it_is_bypassed(nat, flow, qdisc, tier):
    nat.tc(f"qdisc add dev eno1 root {qdisc}")
    before = qdisc_packets(nat)
    flow.warm()
    assert flow.client.send() and flow.client.change[f"sent_{tier}"] == 1
    for _ in range(20):
        flow.client.send()
    assert qdisc_packets(nat) - before > 20


@pytest.mark.by_kernel
@pytest.mark.parametrize("tool", ["tc", "nftables"] if LINUX > (5, 10) else ["tc"])
def test_an_egress_filter_sees_fast_packets(nat, flow, tool):
    if tool == "tc":
        nat.tc("qdisc add dev eno1 clsact",
               "filter add dev eno1 egress protocol ip u32 match u16 9 0xffff at 4 action drop")
    else:
        nat.nft("table netdev t { chain c { type filter hook egress device eno1 priority 0; "
                "ip id 9 drop; }; }")
    flow.warm()
    assert not flow.client.send(ident=9) and flow.client.was_fast


def test_a_stale_neighbour_is_confirmed_again(nat, outside, flow):
    nat.ip(f"neigh replace {ROUTER} lladdr {mac(outside, 'eth0').hex(':')} dev eno1 nud stale")
    assert flow.client.send() and not flow.client.change["sent_direct"]
    assert "STALE" not in nat.ip(f"neigh show {ROUTER}")


def test_an_unfinished_checksum_is_finished_for_a_device_without_offload(nat, outside, sockets):
    nat.run("ethtool -K eno1 tx off")
    capture = Capture(outside)
    assert sockets.change(sockets.send)["fast"] == 1
    assert all(p.checksums_are_right() for p in capture.drain(0, src=PUBLIC, protocol="udp"))


@pytest.mark.by_kernel
def test_a_gso_buffer_is_fast_and_counts_as_its_segments(nat, node, outside):
    nat.run("ethtool -K eno1 tx off")
    node.set_sysctls(LARGE_BUFFERS)
    capture = Capture(outside)
    change = counted(nat, lambda: Transfer(*connect(node, outside), size=1 << 20).finish())
    arrived = capture.drain(src=PUBLIC, protocol="tcp")
    assert change.total("eno1", "tx_packets") == pytest.approx(len(arrived), abs=2)
    assert 0 < change["events.sent_general"] < change["eno1.fast.tx_packets"] / 2
    assert all(p.checksums_are_right() for p in arrived)


def test_a_gso_buffer_of_segments_over_the_mtu_is_declined(nat, node, outside):
    client, server = connect(node, outside)
    nat.ip("link set eno1 mtu 1300")
    wait_until_fast(nat, lambda: (client.send(b"?"), server.recv(1), server.send(b"!"),
                                  client.recv(1)))
    change = counted(nat, lambda: Transfer(client, server, size=4 * 1448).finish())
    assert change["declined.mtu"] == 1


def test_a_buffer_with_conntrack_state_is_declined(nat, flow):
    nat.nft("""table netdev t { chain c { type filter hook ingress device eno2 priority 0
                   ip id 9 notrack; }; }""")
    flow.warm()
    flow.client.send(ident=9)
    assert flow.client.change["buffer"] == 1 and not flow.client.was_fast


def test_no_clear_text_leaves_after_an_ipsec_policy(nat, outside, flow):
    ends = f"src {PUBLIC} dst {ROUTER} proto esp"
    nat.ip(f"xfrm state add {ends} spi 1 mode tunnel enc cipher_null ''",
           f"xfrm policy add dst {flow.server.own[0]} dir out tmpl {ends} mode tunnel")
    capture = Capture(outside)
    for _ in range(3):
        flow.client.injector.send(flow.client.build())
    assert [p.protocol for p in capture.drain(src=PUBLIC)] == [50] * 3


def test_a_vrf_gets_no_lease(network):
    gateway = network.gateway
    gateway.ip("link add red up type vrf table 9", "link set eno1 master red",
               "link set eno2 master red", f"route add default via {ROUTER} vrf red")
    gateway.nft("table ip t { chain c { type filter hook forward priority 0; ct state new; }; }")
    gateway.set_sysctls({"net.ipv4.ip_forward": 1})
    ModuleSocket(gateway).set(enabled=1)
    flow = Flow(network, "udp")
    for _ in range(4):
        assert flow.client.send() and not flow.client.was_fast
    assert flow.client.change["special_route"]
