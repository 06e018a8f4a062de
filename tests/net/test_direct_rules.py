"""firewalld's direct rules, by what they do to packets."""
import shlex

import socket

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


def test_icmp_types_by_number(nat, node, outside):
    direct(nat, "ipv4 filter FORWARD 0 -p icmp --icmp-type 3/1 -j DROP")
    assert probe(node, outside, SERVER, 80, "udp", listen_port=81) == "reject"
    direct(nat, "ipv4 filter FORWARD 0 -p icmp -m icmp --icmp-type 3 -j DROP")
    assert probe(node, outside, SERVER, 80, "udp", listen_port=81) == "drop"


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
    ("ipv4 raw OUTPUT 0 -j CT --helper ssdp", "a helper is"),
    ("ipv4 filter INPUT 0 -m recent --set -j ACCEPT", "-m recent"),
    ("ipv4 filter FORWARD 0 -m physdev --physdev-in eth0 -j ACCEPT", "family bridge"),
    ("ipv4 filter FORWARD 0 -m policy --pol ipsec -j ACCEPT", "--dir"),
    ("ipv4 mangle INPUT 0 -p tcp --syn -j TCPMSS --clamp-mss-to-pmtu", "in INPUT"),
    ("ipv4 filter INPUT 0 -j TEE", "TEE is neither"),
    ("ipv4 filter INPUT 0 -p tcp", "does nothing"),
    ("ipv4 filter INPUT 0 --syn=1 -j DROP", "no value"), ("eb filter INPUT 0 -j DROP", "ipv4 or"),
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


def test_ports_of_translations(nat, node, outside):
    for rule in ("nat POSTROUTING 0 -p udp --dport=81 -j MASQUERADE --to-ports 3000-3001",
                 "nat POSTROUTING 0 -pudp --dport 82 -jMASQUERADE --random",
                 f"nat POSTROUTING 0 -p udp --dport 83 -j SNAT --to={PUBLIC} --random-fully "
                 "--persistent",
                 "nat PREROUTING 0 -p udp --dport 84 -j DNAT --to-destination :8080"):
        direct(nat, f"ipv4 {rule}")

    def ports(port):
        return {probe(node, outside, SERVER, port, "udp", source_port=own).seen_port
                for own in (5000, 5001)}
    assert ports(80) == {5000, 5001} and ports(81) == {3000, 3001}
    assert ports(82) != {5000, 5001} != ports(83)
    assert probe(node, outside, SERVER, 84, "udp", listen_port=8080) == "accept"
    answer = nat.json(f"explain {node.address} {SERVER} 84/udp")
    assert answer["new_destination"]["to"] == f"{SERVER}:8080"


@pytest.mark.parametrize("chain", ["PREROUTING", "INPUT", "FORWARD", "OUTPUT", "POSTROUTING"])
def test_a_clamp_in_any_chain_of_mangle(nat, node, outside, chain):
    direct(nat, f"ipv4 mangle {chain} 0 -p tcp --syn -j TCPMSS --set-mss 1300")
    client, server = {"INPUT": (node, nat), "OUTPUT": (nat, outside)}.get(chain, (node, outside))
    _, accepted = connect(client, server, port=22)
    assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG) <= 1300


def test_a_limit_and_a_log(nat, node, outside):
    direct(nat, "ipv4 filter FORWARD 0 -p udp -j LOG --log-prefix 'seen: ' --log-level debug "
           "--log-uid --log-ip-options --log-tcp-options --log-tcp-sequence --log-macdecode")
    assert "level debug flags all" in nat.listing()
    direct(nat, "ipv4 filter FORWARD 1 -p udp -m limit --limit 1/hour --limit-burst=3 -j ACCEPT")
    direct(nat, "ipv4 filter FORWARD 2 ! -p tcp -j DROP")
    assert UdpFlow(node, outside).send(5) == 3 and probe(node, outside, SERVER, 80) == "accept"
    assert ["a rule must see" in nat.gwctl(f"explain {node.address} {SERVER} 80/{protocol}").stdout
            for protocol in ("udp", "tcp")] == [True, False]


@pytest.mark.parametrize("rules, verdict", [
    (["filter INPUT 0 -m policy --dir in --pol ipsec -j DROP"], "accept"),
    (["filter INPUT 0 -m policy --pol none --dir in -j DROP"], "drop"),
    (["filter INPUT 0 -m addrtype --dst-type LOCAL -m state ! --state ESTABLISHED -j DROP"],
     "drop"),
    (["filter INPUT 0 -m conntrack --ctstate ESTABLISHED,DNAT -j DROP"], "accept"),
    (["filter INPUT 0 -m mac ! --mac-source 02:00:00:00:00:01 -j DROP"], "drop"),
    (["mangle PREROUTING 0 -j MARK --set-mark 6", "filter INPUT 0 -m mark --mark 2/3 -j DROP"],
     "drop"),
    (["raw PREROUTING 0 -p udp -j CT --notrack",
      "filter INPUT 0 -m state --state UNTRACKED -j DROP"], "drop"),
    (["raw PREROUTING 0 -i eno2 -j ACCEPT", "raw PREROUTING 1 -j DROP"], "accept")])
def test_matches_that_old_recipes_use(network, nat, node, rules, verdict):
    nat.gwctl("zone add internal --port 81/udp")
    assert probe(node, nat, INSIDE, 81, "udp", source_port=1) == "accept"
    for rule in rules:
        direct(nat, f"ipv4 {rule}")
    assert probe(node, nat, INSIDE, 81, "udp") == verdict
    assert nat.json(f"explain {node.address} {INSIDE} 81/udp")["verdict"] == verdict
    network.add_host("copy").nft(nat.listing())
