"""IPv6 from outside, with a source that is not there."""
import pytest

from lib import packet
from lib.network import INSIDE6, PUBLIC6, ROUTER, ROUTER6, SERVER6, link
from lib.traffic import UdpFlow, probe
from lib.wait import SILENCE, until
from lib.wire import Capture, Injector, mac

FORGED = "fd00:141::77"


def arrives(gateway, sender, device, source, receiver, destination, port=81):
    with receiver.listen("udp", "::", port) as listener:
        listener.settimeout(SILENCE)
        Injector(sender, mac(gateway, device)).send(
            packet.udp((source, 5000), (destination, port), b"hello"))
        try:
            return bool(listener.recv(9))
        except OSError:
            return False


def open_everything(gateway, uplink):
    gateway.gwctl(f"zone add uplink --interface eno1 --target accept {uplink}")
    gateway.gwctl("zone add trusted --interface eno2")


@pytest.mark.parametrize("uplink", ["--masquerade", ""])
def test_an_inside_source_is_dropped_on_the_uplink(gateway, node, outside, uplink):
    open_everything(gateway, uplink)
    gateway.gwctl("settings --forward-ipv6 on")
    for receiver, address in (gateway, PUBLIC6), (node, node.address6):
        assert arrives(gateway, outside, "eno1", SERVER6, receiver, address)
        assert not arrives(gateway, outside, "eno1", FORGED, receiver, address)
        assert gateway.json(f"explain {FORGED} {address} 81/udp --interface eno1",
                            status=None)["verdict"] == "drop"
    assert not arrives(gateway, outside, "eno1", INSIDE6, gateway, PUBLIC6)
    assert gateway.counters()["events.forged_ipv6"] == 3
    gateway.gwctl("settings --check-uplink-sources off")
    assert arrives(gateway, outside, "eno1", FORGED, node, node.address6)


def test_a_forged_packet_does_not_pass_as_part_of_a_connection(gateway, node, outside):
    open_everything(gateway, "--masquerade")
    gateway.set_sysctls({"net.ipv6.conf.all.forwarding": 1})
    gateway.gwctl("status")
    UdpFlow(node, outside, SERVER6, 81, source_port=5000).exchange()
    capture = Capture(outside)
    Injector(outside, mac(gateway, "eno1")).send(
        packet.udp((node.address6, 5000), (SERVER6, 81), b"hello"))
    assert not capture.first(src=node.address6, ttl=63)
    assert gateway.counters()["events.forged_ipv6"] == 1


def test_only_a_translated_connections_answers_skip_the_check(network, gateway, node, outside):
    other = network.add_host("other")
    link(gateway, "eno3", ["fd00:3::1/64"], other, "eth0", ["fd00:3::2/64"])
    open_everything(gateway, "--rule 'rule family=ipv6 masquerade'")
    gateway.gwctl("zone add trusted --interface eno3")
    gateway.nft("table ip6 other { chain out { type nat hook postrouting priority srcnat; "
                "oifname eno3 masquerade; }; }")
    UdpFlow(node, outside, SERVER6, 81, source_port=5000).exchange()
    UdpFlow(node, other, "fd00:3::2", 81, source_port=5001).exchange()
    for source, destination in [((node.address6, 5000), (SERVER6, 81)),
                                (("fd00:3::2", 81), ("fd00:3::1", 5001))]:
        Injector(outside, mac(gateway, "eno1")).send(packet.udp(source, destination, b"hello"))
    assert gateway.counters()["events.forged_ipv6"] == 2


def test_the_check_follows_the_default_route(gateway, outside):
    open_everything(gateway, "")
    gateway.ip(f"route del default via {ROUTER}", f"route del default via {ROUTER6}")
    until(lambda: arrives(gateway, outside, "eno1", FORGED, gateway, PUBLIC6), "no outside")
    gateway.ip(f"route add 2000::/3 via {ROUTER6}")
    until(lambda: not arrives(gateway, outside, "eno1", FORGED, gateway, PUBLIC6), "the check")


@pytest.mark.parametrize("zone, source, passes", [
    ("trusted", FORGED, True), ("uplink", SERVER6, True), ("uplink", FORGED, False)])
def test_routes_may_be_asymmetric_on_either_side(network, gateway, node, zone, source, passes):
    other = network.add_host("other")
    link(gateway, "eno3", ["fd00:3::1/64"], other, "eth0", ["fd00:3::2/64"])
    open_everything(gateway, "--masquerade")
    gateway.gwctl(f"zone add {zone} --interface eno3")
    gateway.gwctl("settings --forward-ipv6 on")
    assert arrives(gateway, other, "eno3", source, node, node.address6) == passes


def test_neighbours_and_dhcp_need_no_route(gateway, outside):
    open_everything(gateway, "--masquerade")
    gateway.ip(f"route del default via {ROUTER6}", "route del 2001:db8:1::/64 dev eno1",
               "addr add fe80::99/64 dev eno1 nodad", "neigh flush dev eno1")
    outside.ip("neigh flush dev eth0")
    assert probe(outside, gateway, PUBLIC6, 81, "udp", source=ROUTER6) == "drop"
    assert "lladdr" in outside.run(f"ip neigh show {PUBLIC6}").stdout
    for server in "fe80::1", ROUTER6:
        assert arrives(gateway, outside, "eno1", server, gateway, "fe80::99", 546)
