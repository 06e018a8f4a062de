"""Sets of DNS names, and policies that are for some sources or destinations alone."""
import socket
import time

import pytest

from lib import packet
from lib.dns import AAAA, Resolver, answer, ask, framed, question, start_dnsmasq
from lib.doctor import cure, findings
from lib.group import Group, inside_address, public_address
from lib.links import add_ethernet
from lib.network import INSIDE, PUBLIC, ROUTER, ROUTER6, SERVER, SERVER6
from lib.page import Page
from lib.traffic import UdpFlow, chat, connect, probe
from lib.wait import until
from lib.wire import Injector, mac

OTHER, THIRD = "203.0.113.2", "203.0.113.3"
CONFIGURATION = f"""
[settings]
resolver = {ROUTER}, {ROUTER6}
[zone external]
interface = eno1
masquerade = yes
rule = rule family=ipv6 masquerade
[zone internal]
interface = eno2
[set repos]
name = PyPI.org., *.github.com
[policy dns]
from = internal
to = external
service = dns
[policy out]
from = internal
to = external
destination = set:repos
port = 443/tcp, 443/udp
"""


@pytest.fixture
def site(network):
    network.outside.ip(f"addr add {OTHER}/32 dev lo", f"addr add {THIRD}/32 dev lo")
    network.gateway.config.write_text(CONFIGURATION)
    network.gateway.start()
    return network.gateway


@pytest.fixture
def resolver(site, outside):
    return Resolver(outside, ROUTER, {"pypi.org": [("pypi.org", SERVER)]})


@pytest.fixture
def opened(node, outside):
    return lambda *addresses: [address for address in addresses or (SERVER, OTHER, THIRD)
                               if probe(node, outside, address, 443) == "accept"]


@pytest.mark.quick
def test_an_answer_opens_its_addresses_for_the_service_alone(site, resolver, node, outside, opened):
    resolver.records["a.b.github.com"] = [("a.b.github.com", OTHER), ("A.B.github.com", SERVER6)]
    for name in "github.com", "notgithub.com", "pypi.org.example":
        resolver.records[name] = [(name, THIRD)]
        ask(node, ROUTER, name)
    assert opened(SERVER, OTHER, THIRD, SERVER6) == []
    ask(node, ROUTER, "pYpI.org")
    assert opened() == [SERVER] and probe(node, outside, SERVER, 80) == "reject"
    ask(node, ROUTER, "a.b.github.com")
    assert opened(OTHER, THIRD, SERVER6) == [OTHER, SERVER6]
    assert {row["address"] for row in site.json("set addresses repos")["addresses"]} == {
        SERVER, OTHER, SERVER6}
    assert "gwnat_name_addresses 3\n" in site.gwctl("counters --prometheus").stdout
    assert "by its name *.github.com" in site.json(
        f"explain {node.address} {OTHER} 443/tcp")["because"]
    assert "set/repos/ipv4/names" in site.listing() and set(findings(site)) == {"no-fastpath"}


def test_the_first_connection_never_fails(site, resolver, node, outside):
    outside.ip("route add local 192.0.2.0/24 dev lo")
    outside.listen("tcp", port=443)
    for number in range(1, 101):
        resolver.records["pypi.org"] = [("pypi.org", f"192.0.2.{number}")]
        sock = node.socket("tcp")
        ask(node, ROUTER, "pypi.org")
        sock.connect((f"192.0.2.{number}", 443))


def test_aliases_are_followed_and_strays_are_not(site, resolver, node, opened):
    resolver.records.update({
        "pypi.org": [("edge.example", SERVER), ("stray.example", THIRD),
                     ("cdn.example", "edge.example"), ("pypi.org", "cdn.example")],
        "stray.example": [("pypi.org", THIRD)],
        "x.github.com": [("x.github.com", "alone.example")],
        "alone.example": [("alone.example", OTHER)],
        "loop.github.com": [("loop.github.com", "loop.github.com")]})
    for name in "pypi.org", "stray.example", "alone.example", "loop.github.com":
        ask(node, ROUTER, name)
    assert opened() == [SERVER]
    ask(node, ROUTER, "x.github.com")
    ask(node, ROUTER, "alone.example")
    assert opened() == [SERVER, OTHER]


def test_answers_come_by_tcp_in_any_pieces_and_by_ipv6(site, node, outside, opened):
    client, server = connect(node, outside, ROUTER6, 53)
    server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    padding = [("stray.example", THIRD)] * 200
    stream = (framed(answer(question("pypi.org"), ("pypi.org", SERVER), *padding)) +
              framed(answer(question("x.github.com", AAAA), ("x.github.com", SERVER6))))
    for piece in stream[:1], stream[1:-9], stream[-9:]:
        server.sendall(piece)
        assert client.makefile("rb").read(len(piece)) == piece
    assert opened(SERVER, THIRD, SERVER6) == [SERVER, SERVER6]


def test_a_node_can_forge_no_answer_and_ask_no_server_of_its_own(site, node, outside, opened):
    Resolver(outside, OTHER, {"pypi.org": [("pypi.org", SERVER)]})
    ask(node, OTHER, "pypi.org")
    real, asker = outside.listen("udp", ROUTER, 53), node.socket("udp", port=5300)
    asker.sendto(question("pypi.org"), (ROUTER, 53))
    asked, client = real.recvfrom(512)
    forged = answer(asked, ("pypi.org", SERVER))
    Injector(node, mac(site, "eno2")).send(packet.udp((ROUTER, 53), client, forged))
    assert asker.recv(512) == forged
    # Nor does it help to have the resolver echo an answer, or to send one to it.
    real.sendto(answer(asked, ("pypi.org", SERVER), flags=0x8181), client)
    asker.recv(512)
    asker.sendto(forged, (ROUTER, 53))
    real.recv(512)
    assert opened() == [] and site.counters()["events.dns_untrusted"] == 2

    ask(node, OTHER, "pypi.org")
    assert OTHER in cure(site, "untrusted-resolver", "warning")
    ask(node, OTHER, "pypi.org")
    assert opened() == [SERVER]


def test_an_inside_network_that_masquerades_is_still_inside(network, site, node, outside, opened):
    far = add_ethernet(network, "eno4")
    site.gwctl("zone add racks --interface eno4 --masquerade")
    real, asker = outside.listen("udp", ROUTER, 53), node.socket("udp", port=5300)
    asker.sendto(question("pypi.org"), (ROUTER, 53))
    asked, client = real.recvfrom(512)
    forged = answer(asked, ("pypi.org", OTHER))
    Injector(far, mac(site, "eno4")).send(packet.udp((ROUTER, 53), client, forged))
    assert asker.recv(512) == forged and opened(OTHER) == []

    site.gwctl("policy add dns --from racks")
    site.gwctl("zone add internal --masquerade")
    for sender, address in (node, SERVER), (far, THIRD):
        asker = sender.socket("udp")
        asker.sendto(question("pypi.org"), (ROUTER, 53))
        asked, client = real.recvfrom(512)
        real.sendto(answer(asked, ("pypi.org", address)), client)
        asker.recv(512)
        assert opened(address) == [address] and probe(sender, outside, address, 80) == "reject"
        assert site.json(f"denied --node {sender.address}")["denied"][0]["remote"] == address


def test_by_default_the_resolvers_are_this_host_s_and_those_of_resolv_conf(network, node, outside):
    site = network.gateway
    site.replace_file("/etc/resolv.conf", f"search x\r\nnameserver\t{ROUTER} # ours\r\n")
    site.start_masquerading()
    start_dnsmasq(outside, ROUTER, f"--address=/pypi.org/{SERVER}", f"--address=/x.example/{OTHER}",
                  f"--address=/raw.githubusercontent.com/{SERVER6}")
    start_dnsmasq(site, INSIDE, f"--server={ROUTER}")
    outside.ip(f"addr add {OTHER}/32 dev lo")
    page = Page("tasks/allow-by-name")
    site.run(["sh", "-ec", page.commands("Allow the nodes to reach some names")])
    ask(site, ROUTER, "pypi.org")
    assert probe(node, outside, SERVER, 443) == "reject"
    ask(node, INSIDE, "pypi.org", "tcp")
    assert probe(node, outside, SERVER, 443) == "accept"

    site.run(["sh", "-ec", page.commands("Use a resolver beyond the gateway").replace(
        "192.0.2.53", ROUTER)])
    site.gwctl(f"settings remove --resolver {ROUTER}")
    ask(node, ROUTER, "raw.githubusercontent.com", kind=AAAA)
    assert probe(node, outside, SERVER6, 443) == "accept"

    ask(node, INSIDE, "x.example")
    assert probe(node, outside, OTHER, 443) == "reject"
    shown = site.run(["sh", "-ec", page.commands("Find what a job needs").replace(
        "pypi.nvidia.com", "x.example")]).stdout
    assert "x.example" in shown and not site.json("denied")["denied"]
    assert probe(node, outside, OTHER, 443) == "reject"
    ask(node, INSIDE, "x.example")
    assert probe(node, outside, OTHER, 443) == "accept"


def test_an_entry_outlives_its_ttl_and_a_transfer_its_entry(site, resolver, node, outside, opened):
    site.gwctl("settings --name-margin 2")
    resolver.records["pypi.org"] = [("pypi.org", SERVER, 1), ("pypi.org", OTHER, 3600)]
    began = time.monotonic()
    ask(node, ROUTER, "pypi.org")
    ends, flow = connect(node, outside, port=443), UdpFlow(node, outside, port=443)
    flow.exchange(2)
    until(lambda: not site.ask("names", kind="set", name="repos")["addresses"][1:], "the lapse")
    until(lambda: probe(node, outside, SERVER, 443, listen_port=444) == "reject" and
          site.json("denied")["denied"], "the kernel to close it")
    assert time.monotonic() - began > 3 and opened(OTHER) == [OTHER]
    # Such a change is answered once every connection has been judged again.
    site.gwctl("zone add external --interface eno9")
    chat(*ends)
    flow.exchange(2)


def test_entries_survive_all_but_the_removal_of_their_name(site, resolver, node, opened):
    resolver.records["x.github.com"] = [("x.github.com", OTHER)]
    ask(node, ROUTER, "pypi.org")
    site.gwctl("set add repos --name other.example")
    site.gwctl("reload")
    site.kill()
    assert ask(node, ROUTER, "x.github.com") and opened() == [SERVER]
    site.start()
    assert opened() == [SERVER]
    ask(node, ROUTER, "x.github.com")
    site.restart()
    assert opened() == [SERVER, OTHER]
    site.gwctl("set remove repos --name pypi.org")
    assert opened() == [OTHER]


def test_past_the_limit_nothing_more_opens(site, resolver, node, opened):
    site.stop()
    site.path("/run/gwnat/gwnatd.sock.names").write_text("".join(
        f"pypi.org 100.64.{n >> 8}.{n & 255} {2 ** 31 - 1}\n" for n in range(65535)))
    site.start()
    resolver.records["pypi.org"] = [("pypi.org", SERVER), ("pypi.org", OTHER)]
    ask(node, ROUTER, "pypi.org")
    assert opened() == [SERVER] and site.counters()["events.names_over_limit"] == 1
    assert "names-full" in findings(site)


def test_rich_rules_take_names_too(site, resolver, node, outside, opened):
    site.gwctl(f"set add repos --entry {OTHER}")
    site.gwctl("policy add dns --rule 'rule destination ipset=repos port port=80 protocol=tcp "
               "accept' --rule 'rule destination not ipset=repos port port=81 protocol=tcp accept'")
    ask(node, ROUTER, "pypi.org")
    assert [[probe(node, outside, address, port) for address in (SERVER, OTHER, THIRD)]
            for port in (80, 81)] == [["accept", "accept", "reject"],
                                      ["reject", "reject", "accept"]]
    assert "only the destination" in site.gwctl("zone add drop --source set:repos", 1).stderr


def test_explain_takes_a_name_as_the_node_would(network, node):
    site = network.gateway
    site.replace_file("/etc/hosts", f"{SERVER} pypi.org example.org\n")
    site.config.write_text(CONFIGURATION)
    site.start()
    assert [site.json(f"explain {node.address} {name} 443/tcp")["verdict"]
            for name in ("pypi.org", "example.org", SERVER)] == ["accept", "reject", "reject"]
    site.gwctl("zone remove internal --service dns")
    site.gwctl("policy delete dns")
    cure(site, "no-resolver", "warning")


def test_a_file_of_names_is_read_as_people_save_it(gateway, tmp_path):
    (tmp_path / "names").write_bytes(b"\xef\xbb\xbf# ours\r\nPyPI.org.\r\n\r\n *.b.org, c.org\r\n")
    gateway.gwctl(f"set add repos --names-from {tmp_path}/names")
    shown = gateway.json("set show repos")
    assert (shown["name"], shown["names"]) == ("repos", ["pypi.org", "*.b.org", "c.org"])
    (tmp_path / "names").write_text("a.org\nhttps://b.org/\n")
    assert "names:2" in gateway.gwctl(f"set add repos --names-from {tmp_path}/names", 1).stderr


def test_a_policy_applies_to_its_sources_and_destinations_alone(nat, node, node2, outside):
    outside.ip(f"addr add {OTHER}/32 dev lo")

    def verdicts():
        return [probe(sender, outside, address, 80)
                for sender in (node, node2) for address in (SERVER, OTHER)]
    nat.gwctl(f"policy add p --from internal --to external --destination {OTHER} --target reject")
    assert verdicts() == ["accept", "reject"] * 2
    nat.gwctl(f"policy add p --source {node.address} --target accept")
    assert verdicts() == ["reject", "accept", "reject", "reject"]
    assert probe(node, outside, OTHER, 80).seen == PUBLIC
    assert "every destination" in nat.gwctl(f"policy remove p --destination {OTHER}", 1).stderr
    nat.gwctl("policy delete p")
    nat.gwctl(f"policy add cluster-out --source {node2.address}")
    assert verdicts() == ["reject", "reject", "accept", "accept"]


def test_a_port_forward_meets_a_policy_s_sources_and_destinations(nat, node, node2, outside):
    nat.gwctl(f"policy add in --from external --to ANY --source {SERVER} --source {node.address} "
              f"--forward-port 2222/tcp:{node2.address}:22")

    def verdict(sender, source):
        return probe(sender, node2, PUBLIC, 2222, source=source, listen_port=22)
    assert verdict(outside, SERVER) == verdict(node, node.address) == "accept"
    nat.gwctl(f"policy remove in --source {node.address}")
    assert verdict(node, node.address) == "reject"
    nat.gwctl(f"policy add no --from external --to HOST --destination {PUBLIC} "
              f"--rule 'rule family=ipv4 source address={SERVER} reject'")
    assert verdict(outside, SERVER) == "reject"


@pytest.mark.parametrize("cause", ["timeout", "reload"])
def test_timed_changes_never_leave_a_policy_without_a_source(nat, node, node2, outside, cause):
    nat.gwctl(f"policy add p --from internal --to external --source {node.address} --target accept")
    nat.gwctl("policy add p --source 10.141.0.9" + (" --timeout 1s" if cause == "timeout" else ""))
    nat.gwctl(f"policy remove p --source {node.address} --timeout 1h")
    if cause == "reload":
        nat.config.write_text(nat.config.read_text().replace("source = 10.141.0.9\n", ""))
        assert "policy p" in nat.gwctl("reload").stderr
    until(lambda: probe(node, outside, SERVER, 80) == "accept", "the saved source to return")
    assert probe(node2, outside, SERVER, 80) == "reject"


def test_denied_lists_what_any_rule_refused_a_node(nat, node, node2, outside):
    Resolver(outside, ROUTER, {"x.example": [("x.example", SERVER)]})
    nat.gwctl("policy add out --from internal --to external --service dns "
              "--rule 'rule port port=25 protocol=tcp reject'")
    nat.gwctl("direct add --rule 'ipv4 filter FORWARD 0 -p udp --dport 69 -j REJECT'")
    ask(node, ROUTER, "x.example")
    for port, protocol in (25, "tcp"), (69, "udp"), (443, "tcp"), (443, "tcp"):
        assert probe(node, outside, SERVER, port, protocol) == "reject"
    assert probe(node2, nat, nat.address6, 7000) == "reject"
    assert probe(outside, nat, PUBLIC, 7000) == "reject"
    node2.run(f"ping -c1 -W1 {ROUTER}", status=1)

    def denied(options=""):
        return [tuple(row[key] for key in "node remote name port protocol count".split())
                for row in nat.json(f"denied {options}")["denied"]]
    assert denied() == [(node.address, SERVER, "x.example", 25, "tcp", 1),
                        (node.address, SERVER, "x.example", 69, "udp", 1),
                        (node.address, SERVER, "x.example", 443, "tcp", 2),
                        (node2.address, ROUTER, None, 0, "icmp", 1),
                        (node2.address6, nat.address6, None, 7000, "tcp", 1)]
    assert denied("--node 10.141.0.[2-9]") == denied()[3:4]
    assert "443/tcp" in nat.gwctl("denied").stdout


def test_the_members_of_a_group_learn_from_each_other():
    names = f"[settings]\nresolver = {ROUTER}\n[set repos]" + CONFIGURATION.split("[set repos]")[1]
    with Group() as group:
        (first, second), [node], outside = group.members, group.nodes, group.outside
        outside.ip(f"addr add {OTHER}/32 dev lo")
        Resolver(outside, ROUTER, {"pypi.org": [("pypi.org", SERVER)],
                                   "x.github.com": [("x.github.com", OTHER)]})

        def serve(member, verb):
            member.ip(f"addr {verb} {inside_address(1)}/16 dev eno2",
                      f"addr {verb} {public_address(1)}/24 dev eno1")
        for member in group.members:
            member.config.write_text(group.text + names)
        first.start()
        serve(first, "add")
        ask(node, ROUTER, "pypi.org")
        second.start()
        until(lambda: second.ask("status")["name_addresses"] == 1, "the late member to catch up")
        ask(node, ROUTER, "x.github.com")
        until(lambda: second.ask("status")["name_addresses"] == 2, "it to hear the news")
        serve(first, "del")
        serve(second, "add")
        for host in node, outside:
            host.ip("neigh flush all")
        assert [probe(node, outside, address, 443) for address in (SERVER, OTHER, ROUTER)] == [
            "accept", "accept", "reject"]
        group.check_daemons()
