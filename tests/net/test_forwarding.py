"""What passes through the gateway, with no module loaded."""
import pytest

from lib import packet
from lib.network import INSIDE, PUBLIC, SERVER, SERVER6, link
from lib.traffic import UdpFlow, chat, connect, probe
from lib.wait import until
from lib.wire import Capture, Injector, mac

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("protocol", ["tcp", "udp"])
def test_nodes_get_out_and_the_outside_stays_out(nat, node, outside, protocol):
    assert probe(node, outside, SERVER, 80, protocol).seen == PUBLIC
    assert probe(outside, node, node.address, 22, protocol) == "reject"


def test_zones_that_share_their_exits_each_get_out_and_are_told_apart(nat, node, outside):
    for zone, source in ("a", "10.9.0.0/16"), ("b", node.address):
        nat.gwctl(f"zone add {zone} --new --source {source} --forward-to external")
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert nat.json(f"explain {node.address} {SERVER} 80/tcp")["because"] == (
        "zone b accepts it by its forward-to external")
    nat.gwctl("zone delete a")
    assert probe(node, outside, SERVER, 81).seen == PUBLIC
    nat.gwctl("zone remove b --forward-to external")
    assert probe(node, outside, SERVER, 82) == "reject"


def test_only_ipv4_forwarding_goes_on_and_only_when_needed(gateway):
    assert gateway.sysctl("net.ipv4.ip_forward") == "0"
    gateway.masquerade()
    assert gateway.sysctl("net.ipv4.ip_forward") == "1"
    assert gateway.sysctl("net.ipv6.conf.all.forwarding") == "0"


def test_ipv6_is_filtered_and_not_translated(nat, node, outside):
    nat.set_sysctls({"net.ipv6.conf.all.forwarding": 1})
    assert probe(node, outside, SERVER6, 80).seen == node.address6
    assert probe(outside, node, node.address6, 22) == "reject"


def test_another_zone_needs_forward_to(gateway, node, outside):
    gateway.gwctl("zone add external --interface eno1")
    gateway.gwctl("zone add compute --interface eno2")
    assert probe(node, outside, SERVER, 80) == "reject"
    gateway.gwctl("zone add compute --forward-to external")
    assert probe(node, outside, SERVER, 80).seen == PUBLIC


def test_an_allow_list_displaces_cluster_out(nat, node, outside):
    nat.gwctl("policy add web --from internal --to external --service https")
    assert probe(node, outside, SERVER, 443).seen == PUBLIC
    assert probe(node, outside, SERVER, 80) == "reject"


def test_cluster_out_stays_deleted(nat, node, outside):
    nat.gwctl("policy delete cluster-out")
    nat.restart()
    assert probe(node, outside, SERVER, 80) == "reject"


def test_a_masquerading_default_zone_works_and_warns(gateway, node, outside):
    gateway.gwctl("zone add internal --interface eno2")
    assert "in no zone" in gateway.gwctl("zone default external").stderr
    assert probe(node, outside, SERVER, 80).seen == PUBLIC


def test_forward_joins_a_zones_interfaces(network, nat, node):
    storage = network.add_host("storage")
    link(nat, "eno3", ["10.9.0.254/24"], storage, "eth0", ["10.9.0.1/24"])
    storage.ip("route add default via 10.9.0.254")
    nat.gwctl("zone add internal --interface eno3")
    assert probe(node, storage, "10.9.0.1", 80).seen == node.address
    nat.gwctl("zone remove internal --forward")
    assert probe(node, storage, "10.9.0.1", 80) == "reject"


@pytest.mark.parametrize("opening", ["zone add internal --port 99/udp",
                                     "policy add in --from internal --to HOST --port 99/udp"])
def test_a_forged_source_from_the_uplink_gains_nothing(nat, outside, opening):
    nat.gwctl(opening)
    outside.ip("addr add 10.141.7.7/32 dev lo")
    assert probe(outside, nat, PUBLIC, 99, "udp", source="10.141.7.7") != "accept"
    nat.gwctl("settings --check-uplink-sources off")
    assert probe(outside, nat, PUBLIC, 99, "udp", source="10.141.7.7") == "accept"


def test_a_source_that_is_routed_by_the_uplink_counts(nat, outside):
    nat.gwctl(f"zone add trusted --source {SERVER}")
    assert probe(outside, nat, PUBLIC, 80, source=SERVER) == "accept"


def test_a_stray_segment_is_dropped_and_counted(nat, node, outside):
    capture = Capture(outside)
    Injector(node, mac(nat, "eno2")).send(
        packet.tcp((node.address, 4000), (SERVER, 80), packet.FIN | packet.ACK))
    until(lambda: nat.counters()["events.invalid_forward"] == 1, "the segment to be counted")
    assert not capture.first(src=node.address)


def test_a_flow_from_before_masquerade_is_translated(gateway, node, outside):
    gateway.gwctl("zone add public --interface eno1")
    gateway.gwctl("zone add internal --interface eno2 --forward-to public")
    flow, own = UdpFlow(node, outside), UdpFlow(gateway, outside)
    flow.exchange()
    own.exchange()
    assert flow.seen[0] == node.address
    gateway.gwctl("zone add public --masquerade")
    assert gateway.conntrack(sport=own.source_port)
    flow.exchange()
    assert flow.seen[0] == PUBLIC


def test_when_masquerade_ends_tcp_may_finish_and_nothing_shows_a_node(nat, node, outside):
    connection, flow, uplink = connect(node, outside), UdpFlow(node, outside), Capture(outside)
    flow.exchange()
    nat.gwctl("zone remove external --masquerade")
    chat(*connection)
    until(lambda: not flow.send(), "the stream to stop")
    assert not uplink.drain(src=node.address)


def test_slow_traffic_is_counted_exactly_across_changes(nat, node, outside):
    flow = UdpFlow(node, outside, size=100)
    assert flow.send(5) == 5
    nat.gwctl("zone add internal --service dns")
    assert flow.reply(3) == 3
    counters = nat.counters()
    assert counters["eno2.slow.rx_packets"] == counters["eno1.slow.tx_packets"] == 5
    assert counters["eno1.slow.rx_bytes"] == counters["eno2.slow.tx_bytes"] == 3 * 128
    assert counters["eno1.fast.tx_packets"] == 0


def test_a_flush_takes_neither_the_gateway_nor_its_runtime_changes(nat, node, outside):
    nat.gwctl("zone add internal --port 81/tcp --runtime")
    nat.flush_ruleset()
    assert [probe(node, nat, INSIDE, port) for port in (81, 82)] == ["accept", "reject"]
    assert probe(node, outside, SERVER, 80).seen == PUBLIC


def test_another_table_is_left_alone(nat, node, outside):
    nat.nft("table inet other { chain c { type filter hook forward priority 0; policy drop; }; }")
    nat.restart()
    assert probe(node, outside, SERVER, 80) == "drop"
