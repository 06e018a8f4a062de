"""Every forwarded packet is counted once: by us, and in conntrack."""
import pytest

from lib.network import PUBLIC, SERVER
from lib.traffic import Transfer, UdpFlow, connect
from lib.wait import until
from lib.wire import Capture

PORT = 7000


def tcp_both_ways(node, outside):
    client, server = connect(node, outside, port=PORT)
    Transfer(client, server, size=1 << 20).finish()
    Transfer(server, client, size=1 << 19).finish()


def udp_both_ways(node, outside):
    flow = UdpFlow(node, outside, port=PORT, size=333)
    flow.exchange(10)
    assert (flow.send(300), flow.reply(200)) == (300, 200)


TRAFFIC = {"tcp": tcp_both_ways, "udp": udp_both_ways}


def totals(packets):
    return len(packets), sum(packet.length for packet in packets)


@pytest.mark.parametrize("protocol", TRAFFIC)
def test_fast_plus_slow_is_what_the_far_end_counted(network, nat, node, outside, protocol):
    network.disable_offloads()
    far, near = Capture(outside), Capture(node)
    before = nat.counters()

    TRAFFIC[protocol](node, outside)

    outward, inward = totals(far.drain(src=PUBLIC)), totals(near.drain(src=SERVER))
    counters = nat.counters() - before
    for interface, side, expected in (("eno2", "rx", outward), ("eno1", "tx", outward),
                                      ("eno1", "rx", inward), ("eno2", "tx", inward)):
        assert (counters.total(interface, f"{side}_packets"),
                counters.total(interface, f"{side}_bytes")) == expected, (interface, side)
        assert 0.5 < counters.fast_share(interface, f"{side}_packets") < 1


@pytest.mark.timed
@pytest.mark.parametrize("protocol", TRAFFIC)
def test_conntrack_counts_are_right_soon_after_a_flow_goes_quiet(network, nat, node, outside,
                                                                 protocol):
    network.disable_offloads()
    nat.set_sysctls({"net.netfilter.nf_conntrack_acct": 1})
    far, near = Capture(outside), Capture(node)
    outward, inward = [], []

    def conntrack_agrees():
        [entry] = nat.conntrack(protocol=protocol, dport=PORT)
        outward.extend(far.drain(0, src=PUBLIC))
        inward.extend(near.drain(0, src=SERVER))
        return ((entry.packets, entry.bytes) == totals(outward) and
                (entry.reply_packets, entry.reply_bytes) == totals(inward))

    TRAFFIC[protocol](node, outside)

    until(conntrack_agrees, "conntrack's counts to match the far ends'", timeout=2)
    assert nat.counters().fast_share("eno1", "tx_packets") > 0.5


def test_bridged_traffic_is_not_counted_as_forwarded(nat, node, outside):
    nat.run("modprobe br_netfilter")
    nat.defer(nat.run, "rmmod br_netfilter")
    nat.gwctl("zone default trusted")
    nat.ip("link add br0 up type bridge", "link set eno1 master br0", "link set eno2 master br0")
    outside.ip("addr add fd00:141::99/64 dev eth0")
    flow = UdpFlow(node, outside, "fd00:141::99")
    until(flow.send, "the bridge to forward")
    assert not any(count for key, count in nat.counters().items() if "_packets" in key)
