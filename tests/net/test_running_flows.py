"""What a change does to the flows that are running."""
import time

import pytest

from lib.links import SECOND_PUBLIC, SECOND_ROUTER, add_uplink
from lib.network import INSIDE, PUBLIC, PUBLIC6, ROUTER, ROUTER6, SERVER, SERVER6, link
from lib.traffic import UdpFlow, chat, connect, probe
from lib.wait import until
from lib.wire import Capture


@pytest.fixture
def detour(network, nat, outside):
    """An inside link to the server, which nothing translates."""
    link(nat, "eno3", ["10.3.0.1/24"], outside, "eth1", ["10.3.0.2/24"])
    nat.gwctl("zone add internal --interface eno3")
    nat.ip(f"route add {SERVER} via 10.3.0.2")
    outside.ip("route add 10.141.0.0/16 via 10.3.0.1")


@pytest.mark.parametrize("exemption", ["", "ipv4 nat POSTROUTING 0 -d 192.0.2.0/24 -j ACCEPT"])
def test_a_route_that_moves_to_the_uplink_shows_no_private_address(detour, nat, node, outside,
                                                                   exemption):
    if exemption:
        nat.gwctl(["direct", "add", "--rule", exemption])
    answered, one_way = UdpFlow(node, outside), UdpFlow(node, outside)
    client, _ = connect(node, outside)
    answered.exchange()
    assert one_way.send() and answered.seen[0] == one_way.seen[0] == node.address
    uplink = Capture(outside)
    nat.stop()
    nat.ip(f"route del {SERVER}")
    client.send(b"secret")
    assert not answered.send() and not one_way.send()
    nat.start()
    assert answered.send() and one_way.send() and answered.seen[0] == one_way.seen[0] == PUBLIC
    assert not uplink.drain(src=node.address) and nat.counters()["events.untranslated"] >= 3


def test_a_stream_follows_its_route_both_ways(detour, nat, node, outside):
    nat.gwctl(f"zone add external --snat 10.141.0.0/16={PUBLIC}")
    flow = UdpFlow(node, outside)
    flow.exchange()
    for via, seen in (ROUTER, PUBLIC), ("10.3.0.2", node.address):
        nat.ip(f"route replace {SERVER} via {via}")
        until(lambda: flow.send() and flow.seen[0] == seen, f"the stream to come from {seen}")
        flow.exchange()


def test_a_change_spares_the_streams_on_each_hop_of_a_multipath_route(network, node, outside):
    gateway = network.gateway
    add_uplink(network)
    gateway.set_sysctls({f"net.ipv{n}.fib_multipath_hash_policy": 1 for n in (4, 6)})
    gateway.ip(f"route add {SERVER} nexthop via {ROUTER} nexthop via {SECOND_ROUTER[0]}",
               f"route add {SERVER6} nexthop via {ROUTER6} nexthop via {SECOND_ROUTER[1]}")
    gateway.start_masquerading()
    gateway.gwctl("zone add external --interface eno3")
    flows = [UdpFlow(node, outside, server) for server in (SERVER, SERVER6) * 30]
    for flow in flows:
        flow.exchange()
    assert {flow.seen[0] for flow in flows} == {PUBLIC, PUBLIC6, *SECOND_PUBLIC}
    assert gateway.json("zone add internal --port 1/tcp --check")["plan"]["connections"] == 0
    gateway.gwctl("zone add internal --port 1/tcp")
    gateway.connections()
    assert all(flow.reply() for flow in flows)


def test_a_stream_follows_a_next_hop_object(detour, nat, node, outside):
    nat.set_sysctls({"net.ipv4.nexthop_compat_mode": 0})  # or the kernel announces the routes too
    nat.ip("nexthop add id 5 via 10.3.0.2 dev eno3", f"route replace {SERVER} nhid 5")
    nat.gwctl(f"zone add external --snat {PUBLIC}")
    flow = UdpFlow(node, outside)
    flow.exchange()
    time.sleep(0.2)  # for the walk that the changes above began
    nat.ip(f"nexthop replace id 5 via {ROUTER} dev eno1")
    until(lambda: flow.send() and flow.seen[0] == PUBLIC, "the stream to be translated")


def test_a_new_snat_reaches_udp_at_once_and_lets_tcp_finish(nat, node, outside):
    nat.ip("addr add 198.51.100.3/24 dev eno1", "addr add 198.51.100.4/24 dev eno1")
    nat.gwctl("zone add external --snat 198.51.100.3")
    flow, connection = UdpFlow(node, outside), connect(node, outside)
    flow.exchange()
    for change, seen in (("remove external --snat 198.51.100.3", PUBLIC),
                         ("add external --snat 198.51.100.4", "198.51.100.4")):
        nat.gwctl(f"zone {change}")
        flow.exchange()
        assert flow.seen[0] == seen
    chat(*connection)


def refused(flow):
    try:
        return not flow.send()
    except OSError:
        return True


def test_a_closed_port_a_ban_and_a_removed_forward_stop_udp(nat, node, node2, outside):
    nat.gwctl("zone add external --port 81/udp --forward-port 82/udp:10.141.0.1")
    flows = {"zone remove external --port 81/udp": UdpFlow(outside, nat, PUBLIC, 81),
             "zone remove external --forward-port 82/udp:10.141.0.1":
             UdpFlow(outside, node, PUBLIC, 82),
             f"zone add drop --source {node2.address}": UdpFlow(node2, outside)}
    bystander = UdpFlow(node, outside)
    bystander.exchange()
    for change, flow in flows.items():
        flow.exchange()
        nat.gwctl(change)
        until(lambda: refused(flow), f"{change} to stop its flow")
    assert bystander.reply()


def test_what_another_program_translates_is_left_alone(nat, node, outside):
    nat.ip("addr add 198.51.100.9/24 dev eno1")
    nat.nft("""table ip other {
        chain in { type nat hook prerouting priority dstnat; udp dport 82 dnat to 10.141.0.1; }
        chain out { type nat hook postrouting priority srcnat; udp dport 83 snat to 198.51.100.9; }
    }""")
    flows = UdpFlow(outside, node, PUBLIC, 82), UdpFlow(node, outside, SERVER, 83)
    for flow in flows:
        flow.exchange()
    nat.gwctl("zone add external --snat 10.141.9.0/24=198.51.100.9")
    assert all(flow.reply() for flow in flows) and "deleted" not in nat.log()


def test_what_conntrack_is_told_to_skip_does_not_leave_untranslated(nat, node, outside):
    nat.nft("table ip other { chain c { type filter hook prerouting priority raw; "
            "udp dport 53 notrack; }; }")
    assert probe(node, outside, SERVER, 53, "udp") == "drop"
    assert probe(node, nat, INSIDE, 22) == "accept"


def test_half_a_connection_passes_between_inside_networks(network, nat, node):
    server = network.add_host("storage")
    link(nat, "eno3", ["10.3.0.1/24"], server, "eth0", ["10.3.0.2/24"])
    link(node, "eth1", ["10.4.0.1/24"], server, "eth1", ["10.4.0.2/24"])
    server.ip("route add 10.141.0.0/16 via 10.4.0.1")
    nat.gwctl("zone add storage --interface eno3")
    nat.gwctl("policy add nfs --from internal --to storage --port 2049/tcp")
    chat(*connect(node, server, "10.3.0.2", 2049))
    assert nat.json(f"explain {node.address} 10.3.0.2 2049/tcp")["verdict"] == "accept"
    assert probe(node, server, "10.3.0.2", 2050) == "reject"
