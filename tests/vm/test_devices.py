"""
Links that are not 1500-byte Ethernet, and buffers that are not one packet. VLANs, bonds and bridges
are in test_hazards_devices.py.
"""
from functools import partial

import pytest

from lib import links
from lib.fastpath import BOTH_WAYS, converse, counted, mostly_fast
from lib.kernel import LINUX
from lib.network import PUBLIC, PUBLIC6, SERVER, SERVER6, SERVERS
from lib.traffic import MAY_FRAGMENT, MTU_DISCOVER, Transfer, UdpFlow, connect, provoke_icmp
from lib.traffic import LARGE_BUFFERS, set_ip_option
from lib.wait import until
from lib.wire import Capture

HEADERS = {SERVER: 28, SERVER6: 48}  # IP and UDP

MERGING = [("tcp", "gso")]
# The veth of 5.10 carries no UDP GSO, and does GRO only for an XDP program.
if LINUX > (5, 10):
    MERGING += [("tcp", "gro"), ("tcp", "rx-gro-list"), ("udp", "gso")]
# These bursts need UDP GSO on a device without checksum offload, which 6.1 refuses.
if LINUX >= (6, 12):
    MERGING += [("udp", "rx-udp-gro-forwarding"), ("udp", "rx-gro-list")]


def check_link(nat, host, outside, device, inner_mtu=1500, outer_mtu=1500):
    """Both families are fast up to the smaller MTU, and a larger packet draws ICMP naming it."""
    prove = partial(mostly_fast, nat, devices=["eno1", device])
    mtu = min(inner_mtu, outer_mtu)
    for server, public in zip(SERVERS, (PUBLIC, PUBLIC6)):
        assert converse(prove, host, outside, server) == public
        flow = UdpFlow(host, outside, server, size=mtu - HEADERS[server])
        flow.exchange(3)
        prove(lambda: flow.exchange(8))
        if inner_mtu != outer_mtu:
            way = ((flow.client, (server, flow.port)) if inner_mtu > mtu else
                   (flow.server, flow.seen))
            assert provoke_icmp(*way, max(inner_mtu, outer_mtu) - HEADERS[server])[1] == mtu


def test_a_device_with_no_link_header(network, nat, outside):
    host = links.add_tun(network)
    nat.gwctl("zone add internal --interface tun0")
    check_link(nat, host, outside, "tun0")


@pytest.mark.parametrize("ipoib, ethernet", [(2044, 1500), (2044, 9000), (65520, 9000)])
def test_ipoib_to_ethernet(network, nat, outside, ipoib, ethernet):
    network.set_mtus(outside=ethernet)
    host = links.add_ipoib(network, ipoib)
    nat.gwctl("zone add internal --interface ib+")
    check_link(nat, host, outside, "ib0", ipoib, ethernet)


def test_ipoib_reports_the_smaller_mtu_of_one_peer(network, nat, outside):
    network.set_mtus(outside=9000)
    host = links.add_ipoib(network, 65520)
    host.ip("link set ib1 mtu 2044")
    nat.gwctl("zone add internal --interface ib+")
    flow = UdpFlow(host, outside)

    def overflow():
        flow.exchange()
        assert provoke_icmp(flow.server, flow.seen, 8972)[1] == 2044
    mostly_fast(nat, overflow, ["eno1", "ib0"])


@pytest.mark.parametrize("uplink", [9000, 1500])
def test_jumbo_frames(network, nat, node, outside, uplink):
    network.set_mtus(9000, uplink)
    check_link(nat, node, outside, "eno2", 9000, uplink)


def test_jumbo_datagrams_reach_a_narrow_uplink_as_fragments(network, nat, node, outside):
    network.set_mtus(9000, 1500)
    flow = UdpFlow(node, outside)
    set_ip_option(flow.client, MTU_DISCOVER, MAY_FRAGMENT)

    def small_then_jumbo():
        flow.size = 64
        mostly_fast(nat, flow.exchange)
        flow.size = 8972
        return counted(nat, flow.exchange)["declined.mtu"]
    until(small_then_jumbo, "a jumbo datagram to meet a lease")
    assert flow.seen[0] == PUBLIC


def bursts(protocol, node, outside, server):
    """For each direction, a function that sends many packets' worth in one call."""
    def transfer(*ends):
        Transfer(*ends, size=1 << 18).finish()

    def datagrams(send):
        assert send(256) == 256

    if protocol == "tcp":
        for host in node, outside:
            host.set_sysctls(LARGE_BUFFERS)
        ends = connect(node, outside, server)
        return partial(transfer, *ends), partial(transfer, *ends[::-1])
    flow = UdpFlow(node, outside, server, size=1000)
    flow.use_gso()
    return partial(datagrams, flow.send), partial(datagrams, flow.reply)


@pytest.mark.by_kernel
@pytest.mark.parametrize("protocol, merger", MERGING)
def test_merged_buffers_are_fast_and_leave_as_correct_packets(network, nat, node, outside, protocol,
                                                              merger):
    for device, peer, peer_device in ("eno1", outside, "eth0"), ("eno2", network.switch, "gateway"):
        # Without checksum offload, a device has to be given finished packets.
        nat.run(f"ethtool -K {device} tx off" + ("" if merger == "gso" else f" gro on {merger} on"))
        if merger != "gso":
            peer.run(f"ethtool -K {peer_device} tx off")

    def check(server, public, private):
        far, near = Capture(outside), Capture(node)
        outward, inward = bursts(protocol, node, outside, server)

        def is_merged(burst, device):
            change = mostly_fast(nat, burst, [device])
            buffers = change["events.sent_general"] + change["events.sent_direct"]
            saved = sum(change[key] for key in BOTH_WAYS) - buffers
            return saved > change[f"{device}.fast.tx_packets"] / 2
        until(lambda: is_merged(outward, "eno1"), "merged buffers to go out")
        until(lambda: is_merged(inward, "eno2"), "merged buffers to come in")

        ttls = set()
        for capture, source, destination in (far, public, server), (near, server, private):
            arrived = capture.drain(0, protocol=protocol, dst=destination)
            assert {(p.src, p.checksums_are_right()) for p in arrived} == {(source, True)}
            ttls |= {p.ttl for p in arrived}
        if merger == "rx-gro-list":
            # The stack itself may lower the TTL of only the first packet of a list.
            nat.gwctl("fastpath off")
            until(lambda: outward() or ttls == {p.ttl for p in far.drain(0, protocol=protocol)},
                  f"the stack to give the TTLs {ttls} too")
            nat.gwctl("fastpath on")
        else:
            assert ttls == {63}

    check(SERVER, PUBLIC, node.address)
    check(SERVER6, PUBLIC6, node.address6)
