"""gwctl explain, held against real packets."""
import random
import re

import pytest

from lib.network import INSIDE, PUBLIC, PUBLIC6, ROUTER, SERVER, SERVER6
from lib.prediction import explain, predicted
from lib.scenario import Scenario, probes, seeds
from lib.traffic import probe
from lib.volley import Range

SAMPLE, FIXES = 300, 6


@pytest.mark.parametrize("seed", seeds("1-4"))
def test_it_agrees_with_packets_and_its_fixes_work(seed):
    volley = [each for each in probes() if each.what != "timestamp-request"]
    volley = random.Random(seed).sample(volley, SAMPLE)
    with Range() as place:
        gateway = place.gateway
        gateway.config.write_text(Scenario(seed).text())
        print(gateway.config.read_text())
        gateway.start()
        answers = [explain(gateway, each) for each in volley]
        outcomes = place.fire(volley)
        assert len({outcome.split()[0] for outcome in outcomes}) > 1
        for each, answer, outcome in zip(volley, answers, outcomes):
            assert predicted(each, answer) == outcome, (each, answer)

        fixes = {re.sub(r"\d+", "", answer["fix"]): (each, answer["fix"])
                 for each, answer in zip(volley, answers) if "fix" in answer}
        assert fixes
        for each, fix in list(fixes.values())[:FIXES]:
            gateway.run("conntrack -F")
            gateway.run(f"{fix} --runtime")
            assert place.fire([each])[0].startswith("accept"), (each, fix)
            gateway.gwctl("reload")
        gateway.check_daemon()


def test_it_tells_the_whole_way_out(nat, node):
    assert nat.json(f"explain {node.address} {SERVER} 443/tcp").items() >= {
        "verdict": "accept", "zone": "internal", "policy": "cluster-out", "rule": "target accept",
        "in_interface": "eno2", "out_interface": "eno1", "via": ROUTER, "to_zone": "external",
        "new_source": {"to": PUBLIC, "by": "zone external: masquerade"}, "fast": False}.items()
    assert "module is not loaded" in nat.gwctl(f"explain {node.address} {SERVER} 443/tcp").stdout


@pytest.mark.parametrize("change, question, because", [
    ("zone add internal --service cluster-head", f"10.141.0.1 {INSIDE} 2049/tcp",
     "zone internal accepts it by its service cluster-head"),
    ("zone add external --icmp-block echo-request", f"{SERVER} {PUBLIC} icmp",
     "zone external rejects it by its icmp-block echo-request"),
    ("zone add external --forward-to internal", f"{SERVER} 10.141.0.1 gre",
     "zone external accepts it by its forward-to internal"),
    ("policy add out --from internal --to external --rule 'rule service name=ldap drop'",
     f"10.141.0.1 {SERVER} 389/TCP", 'policy out drops it by its rule service name="ldap" drop'),
    ("zone add trusted --source 10.9.0.0/16", f"10.141.0.1 {PUBLIC} 99/udp --interface eno1",
     "nothing allows it, so zone external rejects it by its target default")])
def test_it_names_the_line_that_decides(nat, change, question, because):
    nat.gwctl(change)
    assert nat.json(f"explain {question}")["because"] == because


def only_some_are_translated(gateway):
    gateway.gwctl("zone add uplink --interface eno1 --snat 10.141.9.0/24=198.51.100.2")


@pytest.mark.parametrize("obstruct, server", [
    (lambda gateway: gateway.gwctl("zone delete internal"), SERVER),
    (lambda gateway: gateway.gwctl("policy delete cluster-out"), SERVER),
    (lambda gateway: gateway.gwctl("policy add out --from internal --to external --port 1/tcp"),
     SERVER),
    (lambda gateway: gateway.set_sysctls({"net.ipv4.conf.eno2.forwarding": 0}), SERVER),
    (only_some_are_translated, SERVER), (lambda gateway: None, SERVER6)])
def test_its_fix_lets_a_node_reach_the_licence_server(nat, node, outside, obstruct, server):
    obstruct(nat)
    source = node.address6 if ":" in server else node.address
    answer = nat.json(f"explain {source} {server} 27000/tcp")
    assert answer["verdict"] == probe(node, outside, server, 27000) != "accept"
    nat.run(["sh", "-ec", answer["fix"]])
    verdict = probe(node, outside, server, 27000)
    assert verdict == "accept" and verdict.seen != node.address


@pytest.mark.parametrize("route", ["del default", f"add blackhole {SERVER}",
                                   f"add prohibit {SERVER}"])
def test_it_knows_what_the_routes_refuse(nat, node, outside, route):
    nat.ip(f"route {route}")
    answer = nat.json(f"explain {node.address} {SERVER} 80/tcp")
    assert answer["verdict"] == probe(node, outside, SERVER, 80) and "rout" in answer["because"]


@pytest.mark.parametrize("changes, destination", [
    (["zone add public --interface eno1", "zone add internal --interface eno2 --forward-to public"],
     "10.141.0.1"), (["zone add block --source 203.0.113.0/24 --source 198.51.100.0/24"], PUBLIC)])
def test_its_fix_lets_no_other_stranger_in(network, gateway, outside, changes, destination):
    for change in changes:
        gateway.gwctl(change)
    gateway.run(gateway.json(f"explain {SERVER} {destination} 22/tcp")["fix"])
    server = gateway if destination == PUBLIC else network.node
    assert [probe(outside, server, destination, 22, source=source)
            for source in (SERVER, ROUTER)] == ["accept", "reject"]


def test_it_follows_a_node_that_has_no_address_yet(nat):
    question = "explain 0.0.0.0 255.255.255.255 67/udp"
    assert "--interface" in nat.gwctl(question, 1).stderr
    assert nat.json(f"{question} --interface eno2")["verdict"] == "reject"
    nat.gwctl("zone add internal --service dhcp")
    assert nat.json(f"{question} --interface eno2")["verdict"] == "accept"


def test_it_knows_a_node_by_its_mac(nat, node, outside):
    assert probe(node, outside, SERVER, 80) == "accept"
    nat.gwctl(f"zone add drop --source {node.read('/sys/class/net/eth0/address').strip()}")
    assert nat.json(f"explain {node.address} {INSIDE} 22/tcp")["verdict"] == "drop"


@pytest.mark.parametrize("question, status, complaint", [
    (f"10.141.0.1 {SERVER}", 2, "443/tcp"), (f"10.141.0.1 {SERVER} 80", 2, "its protocol"),
    (f"10.141.0.1 {SERVER} tcp", 1, "the port too"),
    (f"10.141.0.1 {SERVER6} 80/tcp", 1, "versions"),
    (f"10.141.0.0/16 {SERVER} 80/tcp", 1, "not an address"),
    (f"10.141.0.1 {SERVER} 80/tcp --interface eno7", 1, "no interface")])
def test_a_bad_question_is_refused(nat, question, status, complaint):
    assert complaint in nat.gwctl(f"explain {question}", status).stderr


def test_its_fix_opens_nothing_else_and_closes_nothing(network, node, node2, outside):
    gateway = network.gateway
    gateway.start_masquerading()
    base, out = gateway.config.read_text(), "[policy out]\nfrom = internal\nto = external\n"
    packets = [(client, server, to, port) for client in (node, node2) for port in (80, 81)
               for server, to in ((outside, SERVER), (outside, ROUTER), (outside, SERVER6),
                                  (gateway, INSIDE))]

    def accepted():
        return {each for each in packets if probe(*each) == "accept"}
    for text, to in [
            (base, INSIDE), (base + out + "service = https\n", SERVER6),
            (base + "[policy cluster-out]\ndeleted\n", SERVER),
            (base + out + "rule = rule port port=80 protocol=tcp reject\n", SERVER),
            (base + out + f"destination = {SERVER}\ntarget = reject\n", SERVER),
            (base + "[direct]\nrule = ipv4 filter FORWARD 0 -p tcp --dport 80 -j REJECT\n", SERVER),
            (base.replace("masquerade = yes", f"snat = 10.141.9.0/24={PUBLIC}"), SERVER)]:
        gateway.ask("apply", text=text)
        before, server = accepted(), gateway if to == INSIDE else outside
        fix = gateway.ask("explain", source=node.address6 if ":" in to else node.address,
                          destination=to, protocol="tcp", port=80)["fix"]
        gateway.run(fix)
        assert accepted() ^ before == {(node, server, to, 80)}, fix
        assert server is gateway or probe(node, server, to, 80).seen in (PUBLIC, PUBLIC6)
        gateway.ask("apply", text=base)


def test_its_fix_is_by_name_where_the_site_allows_by_name(nat, node):
    def ask(name, source=node.address):
        return nat.ask("explain", source=source, destination=SERVER, protocol="tcp", port=443,
                       name=name)
    nat.ask("add", kind="set", name="repos", items={"name": "*.github.com"})
    nat.ask("add", kind="policy", name="out", items={
        "from": "internal", "to": "external", "destination": "set:repos", "port": "80/tcp"})
    nat.run(["sh", "-ec", ask("pypi.org")["fix"]])
    assert [answer["verdict"] for answer in (ask("pypi.org"), ask("api.github.com"), ask(
        "pypi.org", "10.141.0.2"))] == ["accept", "reject", "reject"]
