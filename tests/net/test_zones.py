"""What zones and policies let in to the gateway, and out of it."""
import pytest

from lib.network import INSIDE, INSIDE6, PUBLIC, SERVER
from lib.traffic import probe
from lib.wire import mac

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("address", [INSIDE, INSIDE6])
def test_the_default_zone_allows_ssh_and_ping_only(gateway, node, address):
    assert probe(node, gateway, address, 22) == "accept"
    assert probe(node, gateway, address, 80) == "reject"
    node.run(f"ping -c1 -W5 {address}")


@pytest.mark.parametrize("address", [INSIDE, INSIDE6])
def test_ports_and_services_open_and_close(gateway, node, address):
    gateway.gwctl("zone add public --port 6817-6819/tcp --port=6818-6820/tcp --service dns")
    assert [probe(node, gateway, address, port) for port in (6816, 6817, 6820, 6821)] == [
        "reject", "accept", "accept", "reject"]
    assert probe(node, gateway, address, 6817, "udp") == "reject"
    assert probe(node, gateway, address, 53, "udp") == "accept"
    gateway.gwctl("zone remove public --port 6817-6819/tcp --service dns")
    assert [probe(node, gateway, address, port) for port in (53, 6817, 6818)] == [
        "reject", "reject", "accept"]


def test_a_service_can_include_others_and_limit_its_destination(gateway, node):
    gateway.gwctl(f"service add near --port 81-82/tcp --destination {INSIDE}")
    gateway.gwctl("service add bundle --include near --source-port 900/tcp")
    gateway.gwctl("zone add public --service bundle")
    assert probe(node, gateway, INSIDE, 82) == "accept"
    assert probe(node, gateway, PUBLIC, 82) == "reject"
    assert probe(node, gateway, PUBLIC, 83, source_port=900) == "accept"


@pytest.mark.parametrize("target", ["accept", "reject", "drop"])
def test_a_target_decides_the_rest_and_ipv6_neighbours_survive_it(gateway, node, target):
    gateway.gwctl(f"zone add lab --interface eno2 --port 81/tcp --target {target}")
    assert probe(node, gateway, INSIDE6, 81) == "accept"
    assert probe(node, gateway, INSIDE6, 82) == target


@pytest.mark.parametrize("source", ["10.141.0.1", "set:nodes", "mac"])
def test_a_source_beats_an_interface(gateway, node, node2, source):
    gateway.gwctl("set add nodes --entry 10.141.0.0/31")
    gateway.gwctl("zone add block --interface eno2")
    gateway.gwctl(["zone", "add", "trusted", "--source",
                   mac(node, "eth0").hex(":") if source == "mac" else source])
    assert probe(node, gateway, INSIDE, 80) == "accept"
    assert probe(node2, gateway, INSIDE, 80) == "reject"


def test_the_most_exact_interface_name_wins_and_interfaces_move(gateway, node):
    for zone, interface, verdict in [("trusted", "+", "accept"), ("block", "e+", "reject"),
                                     ("trusted", "eno+", "accept"), ("block", "eno2", "reject"),
                                     ("trusted", "eno2", "accept")]:
        gateway.gwctl(f"zone add {zone} --interface {interface}")
        assert probe(node, gateway, INSIDE, 80) == verdict
    assert gateway.json("zone show block")["interface"] == ["e+"]


def test_nested_sources_can_come_and_go(gateway, node):
    for command, verdict in [("add trusted --source 0.0.0.0/0", "accept"),
                             ("add block --source 10.141.0.0/24", "reject"),
                             ("add admin --source 10.141.0.1 --target accept", "accept"),
                             ("delete admin", "reject"),
                             ("remove block --source 10.141.0.0/24", "accept"),
                             ("delete trusted", "reject")]:
        gateway.gwctl(f"zone {command}")
        assert probe(node, gateway, INSIDE, 80) == verdict, command


def test_priority_puts_a_policy_before_or_after_the_zones_rules(nat, node):
    nat.gwctl("policy add shut --from internal --to HOST --target reject --priority 5")
    assert probe(node, nat, INSIDE, 22) == "accept"
    nat.gwctl("policy add shut --priority -5")
    assert probe(node, nat, INSIDE, 22) == "reject"
    nat.gwctl("policy add web --from ANY --to HOST --service http --priority -6")
    assert probe(node, nat, INSIDE, 80) == "accept"


def test_a_policy_can_limit_the_host_itself(nat, outside):
    nat.gwctl("policy add own --from HOST --to external --service https --target reject")
    assert probe(nat, outside, SERVER, 443) == "accept"
    assert probe(nat, outside, SERVER, 80) == "reject"
    nat.gwctl("policy delete own")
    assert probe(nat, outside, SERVER, 80) == "accept"


def test_nft_can_print_and_reload_the_rules(nat, node, outside):
    nat.gwctl("zone add 1st.lab --interface ib+ --interface + --protocol vrrp --forward "
              "--source fd00::/8,02:00:00:00:00:01,10.9.0.0/24 --forward-to external")
    nat.gwctl("policy add p --from 1st.lab --to internal --port 1-9/sctp --masquerade")
    assert probe(node, outside, SERVER, 80) == "accept"
    nat.stop()
    nat.nft("flush ruleset\n" + nat.listing())
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert probe(outside, nat, PUBLIC, 80) == "reject"


def test_a_port_inside_a_range_is_found_and_closed(gateway, node):
    gateway.gwctl("zone add public --port 100-200/tcp")
    gateway.gwctl("zone has public --port 150/tcp")
    gateway.gwctl("zone remove public --port 150/tcp")
    assert [probe(node, gateway, INSIDE, port) for port in (149, 150, 151)] == [
        "accept", "reject", "accept"]


@pytest.mark.parametrize("length", [30, 32])
def test_many_sources_of_one_length_bind_like_a_few(nat, node, node2, outside, length):
    nat.gwctl("zone remove internal --source 10.141.0.0/16 --interface eno2")
    node2.ip("addr add 10.141.0.9/16 dev eth0", "addr add 10.141.1.9/16 dev eth0")
    many = ",".join(f"10.141.{number}.1/{length}" for number in range(100))
    nat.gwctl(f"zone add trusted --source {many},10.141.0.9")
    nat.gwctl("policy add no-web --from trusted --to HOST --rule 'rule service name=http drop'")
    for host, source in (node, node.address), (node2, "10.141.0.9"):
        assert [probe(host, nat, INSIDE, port, source=source) for port in (80, 81)] == [
            "drop", "accept"]
        assert probe(host, outside, SERVER, 80, source=source).seen == PUBLIC
    assert probe(node2, nat, INSIDE, 81, source="10.141.1.9") == "reject"
    nat.gwctl(f"zone add block --source {node.address}/31")
    assert probe(node, nat, INSIDE, 81) == "reject"
