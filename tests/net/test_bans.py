"""A source in the zone block or drop, and changes that are timed or not saved."""
import pytest

from lib.links import SECOND_PUBLIC, add_uplink
from lib.network import INSIDE, PUBLIC, ROUTER, SERVER, SERVER6
from lib.traffic import probe
from lib.wait import until

VERDICTS = {"block": "reject", "drop": "drop"}


@pytest.mark.parametrize("zone, sender", [("block", "internal"), ("drop", "ANY")])
def test_a_banned_node_gets_nothing_from_policies(nat, node, node2, outside, zone, sender):
    nat.gwctl(f"policy add out --from {sender} --to external --target accept")
    nat.gwctl(f"policy add in --from {sender} --to HOST --port 81/tcp")
    nat.gwctl(f"policy add turn --from {sender} --to ANY --forward-port 82/tcp:{SERVER}")
    nat.gwctl(f"zone add external --forward-port 83/tcp:{SERVER}")
    nat.gwctl(f"zone add {zone} --source {node.address},{node.address6}")
    for server, address, port in ((outside, SERVER, 80), (nat, INSIDE, 81), (outside, INSIDE, 82),
                                  (outside, PUBLIC, 83)):
        assert probe(node2, server, address, port) == "accept"
        assert probe(node, server, address, port) == VERDICTS[zone]
        assert nat.json(f"explain {node.address} {address} {port}/tcp",
                        status=None)["verdict"] == VERDICTS[zone]
    assert probe(node, nat, nat.address6, 81) == VERDICTS[zone]


def test_a_policy_that_names_the_ban_still_applies(nat, node, outside):
    nat.gwctl(f"zone add block --source {node.address}")
    nat.gwctl("policy add repairs --from block --to external --port 80/tcp")
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert probe(node, outside, SERVER, 81) == "reject"


def test_a_policy_does_not_reach_a_banned_address_unless_it_names_the_ban(nat, node, outside):
    nat.gwctl("policy add out --from internal --to external --target accept")
    nat.gwctl(f"zone add drop --source {SERVER}")
    nat.gwctl("policy add report --from internal --to drop --port 81/tcp")
    assert probe(node, outside, SERVER, 80) == "reject"
    assert "banned" in nat.json(f"explain {node.address} {SERVER} 80/tcp", status=None)["because"]
    assert probe(node, outside, SERVER, 81).seen == PUBLIC


def test_a_wider_source_does_not_lift_a_ban(nat, node, node2, outside):
    nat.gwctl("zone add admin --source 10.141.0.0/24 --forward-to external")
    nat.gwctl(f"zone add block --source {node.address}")
    assert probe(node, outside, SERVER, 80) == "reject"
    assert probe(node2, outside, SERVER, 80) == "accept"
    assert "block" in nat.gwctl(f"zone of {node.address}").stdout


def test_a_ban_holds_on_an_uplink_that_has_no_route_back(network, nat, node, outside):
    add_uplink(network)
    nat.gwctl(f"zone add external --interface eno3 --forward-port 2222/tcp:{node.address}:22")
    nat.gwctl(f"zone add drop --source {SERVER},{SERVER6}")
    for address, banned in zip(SECOND_PUBLIC, (SERVER, SERVER6)):
        assert probe(outside, nat, address, 22) == "accept"
        assert probe(outside, nat, address, 22, source=banned) == "drop"
    assert probe(outside, node, SECOND_PUBLIC[0], 2222, source=SERVER, listen_port=22) == "drop"
    assert nat.json(f"explain {SERVER} {SECOND_PUBLIC[0]} 22/tcp --interface eno3")[
        "verdict"] == "drop"


def test_a_timed_ban_lasts_its_time(nat, node, node2, outside):
    edited = nat.path("edited.conf")
    edited.write_text(nat.config.read_text() + f"\n[zone block]\ntarget = reject\n"
                      f"source = {node2.address}\n")
    nat.gwctl(f"zone add block --source {node.address} --timeout 3s")
    for command in "reload", f"apply {edited}":
        assert "discards" not in nat.gwctl(command).stderr
        assert probe(node, outside, SERVER, 80) == "reject"
    assert node.address not in nat.config.read_text()
    until(lambda: probe(node, outside, SERVER, 80) == "accept", "the ban to end")
    assert probe(node2, outside, SERVER, 80) == "reject"


def test_what_a_reload_discards_is_listed(nat, node):
    nat.gwctl("zone add internal --port 81/tcp --port 82/tcp --runtime")
    nat.gwctl("zone remove internal --service ssh --runtime")
    nat.gwctl("zone add lab --source 192.0.2.0/24")
    nat.gwctl("zone add lab --port 83/tcp --timeout 1h")
    edited = nat.path("edited.conf")
    edited.write_text(nat.config.read_text().split("[zone lab]")[0])
    for command, verdict in (("reload --check", "accept"), (f"apply {edited} --check", "accept"),
                             (f"apply {edited}", "reject")):
        said = nat.gwctl(command).stderr
        assert "zone internal: the absence of service ssh, port 81/tcp, port 82/tcp" in said
        assert ("zone lab: port 83/tcp" in said) == command.startswith("apply")
        assert probe(node, nat, INSIDE, 81) == verdict
    assert "discards" not in nat.gwctl("reload").stderr


def test_neither_a_direct_accept_nor_a_mac_address_lifts_a_ban(nat, node, node2, outside):
    nat.gwctl("direct add --rule 'ipv4 filter FORWARD 0 -i eno2 -o eno1 -j ACCEPT'")
    nat.gwctl("direct add --rule 'ipv4 filter INPUT 0 -p tcp --dport 81 -j ACCEPT'")
    nat.gwctl(f"zone add trusted --source {node.read('/sys/class/net/eth0/address').strip()}")
    nat.gwctl(f"zone add block --source {node.address},{ROUTER}")
    for host, verdict in (node, "reject"), (node2, "accept"):
        assert probe(host, outside, SERVER, 80) == probe(host, nat, INSIDE, 81) == verdict
    assert probe(node2, outside, ROUTER, 80) == "reject"
