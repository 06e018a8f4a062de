"""Port forwards, hairpins and the choice of the public address."""
import pytest

from lib.network import INSIDE, PUBLIC, PUBLIC6, ROUTER, SERVER, SERVER6
from lib.traffic import UdpFlow, probe
from lib.wait import until

pytestmark = pytest.mark.quick


def add_public_addresses(gateway, *addresses):
    gateway.ip(*(f"addr add {address}/24 dev eno1" for address in addresses))


@pytest.mark.parametrize("protocol", ["tcp", "udp"])
@pytest.mark.parametrize("forward, port, arrives_at", [
    ("2222/{}:10.141.0.1:22", 2222, 22), ("2222/{}:[10.141.0.1]:22", 2222, 22),
    ("6000-6010/{}:10.141.0.1", 6004, 6004), ("6000-6010/{}:10.141.0.1:7000-7010", 6004, 7004),
    ("6000-6010/{}:10.141.0.1:22", 6010, 22)])
def test_a_port_is_forwarded(nat, node, outside, protocol, forward, port, arrives_at):
    nat.gwctl(f"zone add external --forward-port {forward.format(protocol)}")
    assert probe(outside, node, PUBLIC, port, protocol, listen_port=arrives_at).seen == ROUTER
    assert probe(outside, node, PUBLIC, 6011, protocol) == "reject"


def test_an_ipv6_port_is_forwarded(nat, node, outside):
    nat.gwctl(f"zone add external --forward-port [{PUBLIC6}]:2222/tcp:[{node.address6}]:22")
    assert probe(outside, node, PUBLIC6, 2222, listen_port=22) == "accept"
    assert probe(outside, node, PUBLIC, 2222, listen_port=22) == "reject"


def test_each_public_address_can_lead_to_its_own_node(nat, node, node2, outside):
    add_public_addresses(nat, "198.51.100.3")
    nat.gwctl("zone add external --forward-port 80/tcp:10.141.0.1 "
              "--forward-port 198.51.100.3:80/tcp:10.141.0.2")
    assert probe(outside, node, PUBLIC, 80) == "accept"
    assert probe(outside, node2, "198.51.100.3", 80) == "accept"


def test_a_port_is_redirected_on_this_host(gateway, outside):
    gateway.gwctl("zone add public --forward-port 443/tcp::8443")
    assert probe(outside, gateway, PUBLIC, 443, listen_port=8443) == "accept"
    assert probe(outside, gateway, PUBLIC, 8443) == "reject"
    assert gateway.sysctl("net.ipv4.ip_forward") == "0"


def test_a_policy_redirects_this_hosts_own_connections(gateway, node):
    gateway.gwctl("policy add own --from HOST --to ANY --forward-port 80/tcp:10.141.0.1:8080")
    assert probe(gateway, node, SERVER, 80, listen_port=8080) == "accept"


@pytest.mark.parametrize("forward", [
    "--forward-port 587/tcp:10.141.0.2",
    "--rule 'rule forward-port port=587 protocol=tcp to-addr=10.141.0.2'"])
def test_a_node_reaches_a_forwarded_port_by_the_public_address(nat, node, node2, outside, forward):
    nat.gwctl(f"zone add external {forward}")
    assert probe(node, node2, PUBLIC, 587).seen == INSIDE
    assert probe(node, outside, SERVER, 587).seen == PUBLIC
    assert probe(node, node2, INSIDE, 587) == "reject"


def test_a_hairpin_follows_the_public_address(nat, node, node2):
    nat.gwctl("zone add external --forward-port 587/tcp:10.141.0.2")
    add_public_addresses(nat, "198.51.100.3")
    until(lambda: probe(node, node2, "198.51.100.3", 587) == "accept", "the new address to serve")


def test_a_zone_that_may_not_go_out_gets_no_hairpin(nat, node, node2):
    nat.gwctl("zone add external --forward-port 587/tcp:10.141.0.2")
    nat.gwctl("policy delete cluster-out")
    assert probe(node, node2, PUBLIC, 587) == "reject"


def test_two_subnets_get_two_public_addresses(network, nat, node, node2, outside):
    third = network.add_node()
    add_public_addresses(nat, "198.51.100.3", "198.51.100.4")
    nat.gwctl("zone add external --snat 10.141.0.0/30=198.51.100.3 --snat 10.141.0.2=198.51.100.4")
    nat.restart()
    assert probe(node, outside, SERVER, 80).seen == "198.51.100.3"
    assert probe(node2, outside, SERVER, 80).seen == "198.51.100.4"
    nat.gwctl("zone remove external --snat 10.141.0.0/30=198.51.100.3")
    assert probe(third, outside, SERVER, 80).seen == PUBLIC


def test_a_node_keeps_one_address_of_a_pool(nat, node, outside):
    pool = [f"198.51.100.{number}" for number in range(16, 24)]
    add_public_addresses(nat, *pool)
    node.ip(*(f"addr add 10.141.1.{number}/16 dev eth0" for number in range(1, 13)))
    nat.gwctl(f"zone add external --snat {pool[0]}-{pool[-1]}")
    seen = [{probe(node, outside, server, 80, source=f"10.141.1.{number}").seen
             for server in (SERVER, ROUTER)} for number in range(1, 13)]
    assert {len(addresses) for addresses in seen} == {1}
    assert 1 < len(set.union(*seen)) and set.union(*seen) <= set(pool)
    assert probe(nat, outside, SERVER, 80).seen == PUBLIC


@pytest.mark.parametrize("item", [f"--snat 10.141.0.1={PUBLIC}",
                                  "--rule 'rule source address=10.141.0.1 masquerade'"])
def test_a_node_that_nothing_translates_stays_in(gateway, node, node2, outside, item):
    gateway.gwctl(f"zone add uplink --interface eno1 {item}")
    gateway.gwctl("zone add internal --interface eno2")
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert probe(node2, outside, SERVER, 80) == "reject"


def test_ipv6_is_masqueraded_on_request_and_a_running_flow_with_it(nat, node, outside):
    nat.gwctl("settings --forward-ipv6 on")
    flow = UdpFlow(node, outside, SERVER6)
    flow.exchange()
    assert flow.seen[0] == node.address6
    nat.gwctl("zone add external --rule 'rule family=ipv6 masquerade'")
    flow.exchange()
    assert flow.seen[0] == PUBLIC6


def test_an_advertised_router_outlives_ipv6_forwarding(gateway):
    gateway.ip("route add 2001:db8:7::/48 via fe80::1 dev eno1 proto ra")
    gateway.gwctl("settings --forward-ipv6 on")
    assert [gateway.sysctl(f"net.ipv6.conf.{name}.accept_ra") for name in ("eno1", "eno2")] == [
        "2", "1"]


@pytest.mark.parametrize("private_first", [False, True])
def test_a_private_address_on_the_uplink_is_not_used(nat, node, outside, private_first):
    addresses = [f"{PUBLIC}/24", "192.168.9.1/24"][::-1 if private_first else 1]
    nat.ip("addr flush dev eno1 scope global", *(f"addr add {a} dev eno1" for a in addresses),
           f"route add default via {ROUTER}")
    assert probe(node, outside, SERVER, 80).seen == PUBLIC


def test_masquerade_follows_the_uplinks_address(nat, node, outside):
    flow = UdpFlow(node, outside)
    flow.exchange()
    nat.ip(f"addr del {PUBLIC}/24 dev eno1", "addr add 198.51.100.9/24 dev eno1",
           f"route add default via {ROUTER}")
    until(lambda: flow.send() and flow.seen[0] == "198.51.100.9", "the flow to move")


def test_a_privileged_source_port_stays_privileged(nat, node, node2, outside):
    flows = [UdpFlow(node, outside, port=2049, source_port=800)]
    flows[0].exchange()
    flows[0].server.close()
    second = probe(node2, outside, SERVER, 2049, "udp", source_port=800)
    assert flows[0].seen[1] == 800 and 800 != second.seen_port < 1024


def test_a_flow_whose_destination_leaves_its_exemption_is_translated_soon(nat, node, outside):
    nat.gwctl(f"set add spared --entry {SERVER}")
    nat.gwctl("direct add --rule 'ipv4 nat POSTROUTING 0 -m set --match-set spared dst -j ACCEPT'")
    flow = UdpFlow(node, outside)
    flow.exchange()
    assert flow.seen[0] == node.address
    nat.gwctl(f"set remove spared --entry {SERVER}")
    until(lambda: flow.send() and flow.seen[0] == PUBLIC, "the flow to be translated")


CAMPUS = "zone add campus --source 203.0.113.0/24 --service ssh"


@pytest.mark.parametrize("campus, seen", [
    ("", PUBLIC), ("--snat 10.141.0.1/32=198.51.100.3", "198.51.100.3"),
    ("--snat 10.141.0.2/32=198.51.100.3", PUBLIC)])
def test_the_uplink_translates_whichever_zone_the_destination_is_in(nat, node, outside, campus,
                                                                    seen):
    add_public_addresses(nat, "198.51.100.3")
    nat.gwctl("policy add out --from internal --to external --port 2049/tcp")
    nat.gwctl(f"{CAMPUS} {campus}")
    assert probe(node, outside, SERVER, 2049).seen == seen
    assert nat.json(f"explain {node.address} {SERVER} 2049/tcp")["new_source"]["to"] == seen


def test_a_running_flow_to_another_zone_is_translated_once_its_exemption_ends(nat, node, outside):
    exemption = "--rule 'ipv4 nat POSTROUTING 0 -d 203.0.113.0/24 -j ACCEPT'"
    nat.gwctl("policy add out --from internal --to external --target accept")
    nat.gwctl(CAMPUS)
    nat.gwctl(f"direct add {exemption}")

    def seen():
        return probe(node, outside, SERVER, 2049, "udp", source_port=700).seen
    assert seen() == node.address
    nat.gwctl(f"direct remove {exemption}")
    until(lambda: seen() == PUBLIC, "the flow to be translated")


def test_a_port_forward_hides_a_node_but_not_an_outsider(gateway, node, outside):
    gateway.gwctl("zone add public --masquerade --forward-port 2222/tcp:10.141.0.1:22")
    gateway.gwctl("zone add internal --source 10.141.0.0/16")
    assert probe(outside, node, PUBLIC, 2222, listen_port=22).seen == ROUTER
    gateway.gwctl(f"zone add internal --interface eno2 --forward-port 2049/tcp:{SERVER}")
    gateway.gwctl(CAMPUS)
    assert probe(node, outside, INSIDE, 2049).seen == PUBLIC


@pytest.mark.parametrize("inside", ["--source 10.141.0.0/16", "--interface eno2 --masquerade"])
def test_nor_is_a_node_an_outsider_if_its_interface_masquerades(gateway, node, outside, inside):
    gateway.gwctl("zone add public --masquerade")
    gateway.gwctl(f"zone add internal {inside} --forward-port 2049/tcp:{SERVER}")
    gateway.gwctl(CAMPUS)
    assert probe(node, outside, INSIDE, 2049).seen == PUBLIC
