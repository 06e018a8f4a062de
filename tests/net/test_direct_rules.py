"""firewalld's direct rules, by what they do to packets."""
import shlex

import pytest

from lib import packet
from lib.network import INSIDE, PUBLIC, PUBLIC6, ROUTER, SERVER, SERVER6
from lib.traffic import UdpFlow, chat, connect, probe
from lib.wire import Capture, Injector, mac

CLASSIC = ["ipv4 nat POSTROUTING 0 -o eno1 -j MASQUERADE",
           "ipv4 filter FORWARD 0 -i eno2 -o eno1 -j ACCEPT",
           "ipv4 filter FORWARD 0 -i eno1 -o eno2 -m state --state RELATED,ESTABLISHED -j ACCEPT"]


def direct(gateway, *rules, verb="add", status=0):
    return gateway.gwctl(f"direct {verb} " + " ".join(f"--rule {shlex.quote(r)}" for r in rules),
                         status)


def test_the_three_classic_rules_make_a_gateway(gateway, node, outside):
    direct(gateway, *CLASSIC)
    gateway.restart()
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert probe(outside, node, node.address, 80) == "reject"
    assert gateway.json(f"explain {node.address} {SERVER} 80/tcp")["rule"] == f"rule {CLASSIC[1]}"
    direct(gateway, CLASSIC[1], verb="remove")
    assert probe(node, outside, SERVER, 80) == "reject"


def test_an_accepting_rule_lets_no_private_source_out(gateway, node, outside):
    direct(gateway, *CLASSIC)
    far = Capture(outside)
    Injector(node, mac(gateway, "eno2")).send(
        packet.tcp((node.address, 1234), (SERVER, 80), packet.SYN | packet.FIN))
    assert not far.drain(src=node.address)
    assert gateway.counters()["events.invalid_forward"] == 1


def test_a_flow_that_began_untranslated_is_translated(gateway, node, outside):
    gateway.set_sysctls({"net.ipv4.ip_forward": 1})
    direct(gateway, CLASSIC[1])
    flow = UdpFlow(node, outside)
    flow.exchange()
    direct(gateway, CLASSIC[0])
    flow.exchange()
    assert flow.seen[0] == PUBLIC


@pytest.mark.parametrize("arguments, port, verdict", [
    (f"-s {SERVER} -p tcp --dport 99 -j ACCEPT", 99, "accept"),
    (f"! -s {SERVER} -p tcp --dport 99 -j ACCEPT", 99, "reject"),
    ("-i eno+ -p tcp -m multiport --dports http,90:100 -j ACCEPT", 99, "accept"),
    ("! -i eno+ -p tcp -m multiport --dports http,90:100 -j ACCEPT", 99, "reject"),
    ("-p tcp -m multiport ! --dports 80,90:100 -j ACCEPT", 99, "reject"),
    ("-m set --match-set far src -m comment --comment 'a # b' -j DROP", 22, "drop"),
    ("-m set --match-set far dst -j DROP", 22, "accept"),
    ("-p tcp -m conntrack --ctstate NEW -j REJECT --reject-with tcp-reset", 22, "reject"),
    (f"-s 192.0.2.0/24,{SERVER} -d {PUBLIC},192.0.2.1 -j ACCEPT", 99, "accept"),
    (f"-s 192.0.2.0/24,{SERVER} -d 192.0.2.2,{PUBLIC} -j ACCEPT", 99, "accept"),
    (f"-s 192.0.2.0/24,{ROUTER} -j ACCEPT", 99, "reject"),
    ("-s 0/0 -p tcp --dport 99: -j ACCEPT", 99, "accept"),
    ("-p tcp --dport :98 -j ACCEPT", 99, "reject"),
    ("-p udp -j DROP", 22, "accept")])
def test_each_kind_of_match(gateway, outside, arguments, port, verdict):
    gateway.gwctl(f"set add far --entry {SERVER}")
    direct(gateway, f"ipv4 filter INPUT 0 {arguments}")
    gateway.gwctl("reload")
    assert probe(outside, gateway, PUBLIC, port, source=SERVER) == verdict
    assert probe(outside, gateway, PUBLIC6, 22, source=SERVER6) == "accept"


def test_a_chain_of_bans_goes_by_priority(gateway, outside):
    gateway.gwctl("direct add --chain 'ipv4 filter bans'")
    direct(gateway, "ipv4 filter bans 1000 -j RETURN", f"ipv4 filter bans 2000 -s {ROUTER} -j DROP",
           "ipv4 filter INPUT_direct 0 -p tcp --dport ssh -j bans",
           f"ipv4 filter bans 0 -s {SERVER} -j DROP")
    assert probe(outside, gateway, PUBLIC, 22, source=SERVER) == "drop"
    assert probe(outside, gateway, PUBLIC, 22, source=ROUTER) == "accept"
    assert "bans" in gateway.gwctl("direct remove --chain 'ipv4 filter bans'", 1).stderr


def test_translations_and_a_clamp(gateway, node, outside):
    gateway.ip("addr add 198.51.100.3/24 dev eno1")
    direct(gateway, CLASSIC[1],
           "ipv4 nat POSTROUTING 0 -s 10.141.0.0/16 -j SNAT --to-source 198.51.100.3",
           f"ipv4 nat PREROUTING 0 -i eno1 -p tcp --dport 2222 -j DNAT --to {node.address}:22",
           "ipv4 nat PREROUTING 0 -p tcp --dport 80 -j REDIRECT --to-ports 8080",
           "ipv4 mangle FORWARD 0 -p tcp --tcp-flags SYN,RST SYN -j TCPMSS --set-mss 1000")
    assert probe(outside, node, PUBLIC, 2222, listen_port=22) == "accept"
    assert probe(node, gateway, INSIDE, 80, listen_port=8080) == "accept"
    _, accepted = connect(node, outside)
    assert accepted.getpeername()[0] == "198.51.100.3" and accepted.getsockopt(6, 2) <= 1000


@pytest.mark.parametrize("rule, complaint", [
    ("ipv4 raw OUTPUT 0 -j CT --helper ssdp", "cannot translate"),
    ("ipv4 filter INPUT 0 -m limit --limit 1/s -j ACCEPT", "-m limit"),
    ("ipv4 filter INPUT 0 -j LOG", "LOG is neither"),
    ("ipv4 filter INPUT 0 -p tcp", "does nothing"),
    ("ipv4 filter INPUT 0 ! -p tcp -j DROP", "! -p tcp"), ("eb filter INPUT 0 -j DROP", "ipv4 or"),
    ("ipv4 filter INPUT -j DROP", "priority"), ("ipv4 filter INPUT 0 --dport 1 -j DROP", "-p tcp"),
    ("ipv4 filter INPUT 0 -s ::1 -j DROP", "family"), ("ipv4 filter INPUT 0 -o a -j DROP", "-o a"),
    ("ipv4 filter INPUT 0 ! -s 192.0.2.1,192.0.2.2 -j DROP", "cannot be negated"),
    (f"ipv4 filter INPUT 0 -s {','.join(17 * ['192.0.2.1'])} -j DROP", "at most 16"),
    ("ipv4 filter FORWARD 0 -j MASQUERADE", "in FORWARD"),
    ("ipv4 filter INPUT 0 -j DROP -m comment --comment 'open", "needs a value")])
def test_what_cannot_be_translated_is_refused(gateway, rule, complaint):
    assert complaint in direct(gateway, rule, status=1).stderr
    assert not gateway.json("direct list")["rule"]


def test_what_a_direct_rule_accepts_still_meets_the_node_limit(nat, node, node2, outside):
    direct(nat, CLASSIC[1])
    nat.gwctl("zone add internal --node-limit 2")
    held = [connect(node, outside) for _ in range(2)]
    assert probe(node, outside, SERVER, 80) == "reject"
    assert probe(node2, outside, SERVER, 80) == "accept"
    chat(*held[0])
