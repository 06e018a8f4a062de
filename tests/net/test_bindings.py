"""Interfaces by their other names, bindings that cannot match, and the zones' priorities."""
import pytest

from lib.doctor import cure, findings
from lib.network import INSIDE, PUBLIC, ROUTER, SERVER, link
from lib.traffic import probe
from lib.wait import until

ALTNAME = "link property add dev eno1 altname enp3s0f0"


def test_a_port_of_a_bridge_is_refused_and_one_enslaved_later_is_found(gateway):
    gateway.gwctl("zone add internal --interface eno2")
    gateway.ip("link add br0 type bridge", "link set eno1 master br0", "link set eno2 master br0")
    refusal = gateway.gwctl("zone add external --interface eno1", status=1).stderr
    assert "port of br0" in refusal and "--interface br0" in refusal
    assert "eno1" not in gateway.config.read_text()
    assert "port of br0" in cure(gateway, "dead-binding", "warning")


@pytest.mark.parametrize("order", [1, -1])
def test_a_source_that_takes_a_whole_network_is_named(network, nat, order):
    bmc = network.add_host("bmc")
    link(nat, "eno3", ["10.148.0.254/24"], bmc, "eth0", ["10.148.0.1/24"])
    first, second = ["zone add internal --source 10.148.0.0/16",
                     "zone add bmc --interface eno3 --target drop"][::order]
    assert "gets nothing" not in nat.gwctl(first).stderr
    assert "source 10.148.0.0/16 puts all of that in zone internal" in nat.gwctl(second).stderr
    assert probe(bmc, nat, "10.148.0.254", 22) == "accept"
    cure(nat, "dead-binding", "warning")
    assert probe(bmc, nat, "10.148.0.254", 22) == "drop"


def test_a_route_by_an_altname_is_added_once(nat):
    nat.ip(ALTNAME)
    assert not nat.gwctl(f"route add 192.0.2.0/24 via {ROUTER} dev enp3s0f0").stderr
    for number in range(3):
        nat.ip(f"route add 192.0.3.{number} via {ROUTER}")
        nat.gwctl("status")
    assert nat.log().count("added route") == 1 and "dev eno1" in nat.ip("route show 192.0.2.0/24")


def test_a_zone_and_a_direct_rule_know_an_interface_by_its_altname(gateway, node, outside):
    gateway.gwctl("zone add external --interface enp3s0f0 --masquerade")
    gateway.gwctl("zone add internal --interface eno2")
    gateway.gwctl("direct add --rule 'ipv4 filter INPUT 0 -i enp3s0f0 -p tcp --dport 22 -j DROP'")
    gateway.ip(ALTNAME)
    until(lambda: probe(node, outside, SERVER, 80).seen == PUBLIC, "the altname to count")
    assert probe(outside, gateway, PUBLIC, 22) == "drop"
    assert "no-way-out" not in findings(gateway)
    answer = gateway.json(f"explain {SERVER} {PUBLIC} 1/tcp --interface enp3s0f0")
    assert answer["zone"] == "external"


def test_an_altname_does_not_bind_an_interface_twice(nat):
    nat.ip(ALTNAME)
    assert "another name of eno1" in nat.gwctl("zone add dmz --interface enp3s0f0", status=1).stderr


def test_the_lower_priority_wins_but_lifts_no_ban(gateway, node):
    gateway.gwctl("zone add alpha --source 10.141.0.0/16 --target drop")
    gateway.gwctl("zone add beta --source 10.141.0.0/24 --target reject")
    gateway.gwctl("zone add gamma --interface eno2 --target accept")
    for change, verdict in [("alpha --ingress-priority 0", "drop"),
                            ("beta --ingress-priority=-1", "reject"),
                            ("gamma --ingress-priority=-1", "reject"),
                            ("gamma --ingress-priority=-2", "accept"),
                            (f"block --source {node.address}", "reject")]:
        gateway.gwctl(f"zone add {change}")
        assert (change, probe(node, gateway, INSIDE, 81)) == (change, verdict)


def test_the_egress_priority_picks_the_zone_of_a_destination(nat, node, outside):
    nat.gwctl("zone add campus --source 203.0.113.0/24")
    assert probe(node, outside, SERVER, 80) == "reject"
    nat.gwctl("zone add external --egress-priority=-1")
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
