"""Shaped and pinned connections are fast, and fast packets are shaped and pinned."""
from lib.fastpath import counted, mostly_fast
from lib.links import SECOND_PUBLIC, stack_inside
from lib.load import Load, settles
from lib.network import SERVER, SERVER6, SERVERS
from lib.traffic import UdpFlow, chat, connect
from lib.uplinks import Uplinks
from lib.wait import until


def test_fast_packets_keep_to_their_nodes_rate(network, nat, node, outside):
    inside = stack_inside(network, "bond", "vlan")
    nat.gwctl(f"zone add internal --interface {inside}")
    nat.gwctl("zone add external --bandwidth 10mbit --node-rate 1mbit")
    for address, direction, device in (SERVER, "download", inside), (SERVER6, "upload", "eno1"):
        with Load(node, outside, address, 2, direction) as load:
            mostly_fast(nat, lambda: load.advance(1 << 14), (inside, "eno1"))
            change = counted(nat, lambda: settles(lambda rate: 0.4 < rate < 1.5, load, seconds=0.4))
            assert change.fast_share(device, "tx_bytes") > 0.75


def test_fast_packets_keep_to_their_uplink_until_it_fails(network, node, outside):
    uplinks = Uplinks(network, probes=SERVERS, external=f"forward-port = 22/tcp:{node.address}\n")
    gateway = network.gateway
    gateway.expect_warning("is down")
    ends = connect(outside, node, SECOND_PUBLIC[0], 22, source=SERVER)
    mostly_fast(gateway, lambda: chat(*ends, rounds=8), ("eno2", "eno3"))
    flow = UdpFlow(node, outside, SERVER6)
    mostly_fast(gateway, lambda: flow.exchange(8))

    uplinks.cut()
    until(flow.send, "the flow to move")
    mostly_fast(gateway, lambda: flow.exchange(8), ("eno2", "eno3"))
    assert flow.seen[0] == SECOND_PUBLIC[1] and not uplinks.strays()
