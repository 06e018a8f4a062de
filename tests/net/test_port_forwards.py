"""Port forwards and MSS clamps, beside the other rules."""
import socket

import pytest

from lib.network import INSIDE, PUBLIC, ROUTER, SERVER, SERVER6
from lib.traffic import connect, probe

FORWARD = "zone add external --forward-port 2222/tcp:10.141.0.1:22 --forward-port 2223/tcp::81"
SOURCE = f"rule family=ipv4 source address={SERVER}"


def from_outside(gateway, node, outside, source):
    return [probe(outside, node, PUBLIC, 2222, listen_port=22, source=source),
            probe(outside, gateway, PUBLIC, 2223, listen_port=81, source=source)]


@pytest.mark.parametrize("change, verdicts", [
    (f"zone add external --rule '{SOURCE} drop'", ["drop", "drop"]),
    (f"zone add external --rule '{SOURCE} port port=2222 protocol=tcp reject'",
     ["reject", "accept"]),
    (f"zone add external --rule '{SOURCE} destination address={PUBLIC} drop'", ["drop", "drop"]),
    (f"policy add p --from ANY --to HOST --rule '{SOURCE} drop'", ["drop", "drop"]),
    (f"policy add p --from external --to internal --rule '{SOURCE} service name=ssh drop'",
     ["drop", "accept"]),
    (f"zone add external --rule '{SOURCE} service name=ssh drop'", ["accept", "accept"]),
    (f"zone add external --rule '{SOURCE} drop' --rule 'rule priority=-1 port port=2222 "
     "protocol=tcp accept'", ["accept", "drop"]),
    ("zone add external --target drop --rule 'rule priority=32767 reject'", ["accept", "accept"])])
def test_the_rules_that_deny_come_before_a_port_forward(nat, node, outside, change, verdicts):
    nat.gwctl(FORWARD)
    nat.gwctl(change)
    assert from_outside(nat, node, outside, SERVER) == verdicts
    assert from_outside(nat, node, outside, ROUTER) == ["accept", "accept"]
    assert [nat.json(f"explain {SERVER} {PUBLIC} {port}/tcp")["verdict"]
            for port in (2222, 2223)] == verdicts


def test_a_ban_holds_against_any_port_forward(nat, node, outside):
    nat.gwctl("direct add --rule 'ipv4 nat PREROUTING 0 -p tcp --dport 22 -j DNAT --to 10.141.0.1'")
    assert probe(outside, node, PUBLIC, 22) == "accept"
    for banned in SERVER, node.address:
        nat.gwctl(f"zone add block --source {banned}")
        assert probe(outside, node, PUBLIC, 22, source=SERVER) == "reject"
        nat.gwctl(f"zone remove block --source {banned}")


def test_the_gateway_reaches_its_own_forwarded_ports(nat, node):
    nat.gwctl(FORWARD)
    nat.gwctl("zone add public --forward-port 2224/tcp:10.141.0.1:22")
    assert probe(nat, node, PUBLIC, 2222, listen_port=22).seen == PUBLIC
    assert probe(nat, nat, PUBLIC, 2223, listen_port=81) == "accept"
    assert probe(nat, nat, "127.0.0.1", 2224) == "accept"
    answer = nat.json(f"explain {PUBLIC} {PUBLIC} 2222/tcp")
    assert answer["new_destination"]["to"] == "10.141.0.1:22"


@pytest.mark.parametrize("target", ["default", "reject"])
def test_so_does_a_node_under_an_allow_list(nat, node, node2, target):
    nat.gwctl(FORWARD)
    nat.gwctl(f"policy add out --from internal --to external --service https --target {target}")
    assert probe(node2, node, PUBLIC, 2222, listen_port=22).seen == INSIDE


@pytest.mark.parametrize("zone", ["external", "ANY"])
def test_a_policy_s_port_forward_works_from_inside_too(nat, node, node2, zone):
    nat.gwctl(f"policy add in --from {zone} --to ANY --forward-port 2222/tcp:10.141.0.1:22")
    assert probe(node2, node, PUBLIC, 2222, listen_port=22).seen == INSIDE
    assert probe(nat, node, PUBLIC, 2222, listen_port=22).seen == PUBLIC
    assert probe(nat, node, SERVER, 2222, listen_port=22) == "reject"


def segment_sizes(ends):
    return [end.getsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG) for end in ends]


@pytest.mark.parametrize("owner", [
    "policy add mss --from internal --to external", "zone add external",
    "policy add mss --from ANY --to ANY --priority 9", "policy add cluster-out"])
def test_a_clamp_holds_for_both_ends_whatever_accepts_them(nat, node, outside, owner):
    nat.gwctl(FORWARD)
    nat.gwctl("settings --forward-ipv6 on")
    nat.gwctl("direct add --rule 'ipv4 filter FORWARD 0 -i eno2 -j ACCEPT'")
    assert min(segment_sizes(connect(node, outside))) > 1300
    nat.gwctl(f"{owner} --rule 'rule tcp-mss-clamp value=1300'")
    for ends in (connect(node, outside), connect(node, outside, SERVER6),
                 connect(outside, node, PUBLIC, 2222, listen_port=22)):
        assert max(segment_sizes(ends)) <= 1300


def test_so_does_one_for_this_host(nat, node):
    nat.gwctl("policy add mss --from internal --to HOST --rule 'rule tcp-mss-clamp value=1300'")
    assert max(segment_sizes(connect(node, nat, INSIDE, 22))) <= 1300
