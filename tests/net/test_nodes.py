"""gwctl nodes, top and connections, and a zone's node-limit, without the module."""
import json
import re
import socket
from pathlib import Path

import pytest

from lib import crowd, packet
from lib.network import INSIDE, PUBLIC, PUBLIC6, SERVER, SERVER6
from lib.traffic import UdpFlow, chat, connect, probe, repeating
from lib.wait import until
from lib.wire import Capture, Injector, mac

DATAGRAM = 64 + 28


@pytest.fixture
def hosts_file():
    path = Path("/etc/hosts")
    original = path.readlink()  # isolate() made it a link
    path.unlink()
    path.write_text("10.141.0.1 cn001 cn001.cluster\n203.0.113.1 licence\nfd00:141::1 cn001-v6\n")
    yield
    path.unlink()
    path.symlink_to(original)


def test_a_nodes_bytes_include_its_closed_connections(nat, node, node2, outside):
    first, second = UdpFlow(node, outside), UdpFlow(node2, outside)
    first.send(5), first.reply(2), second.send(1)
    chat(*connect(node, nat, INSIDE, 22))  # with this host, so it is not counted
    assert nat.nodes() == {node.address: (5 * DATAGRAM, 2 * DATAGRAM, 1),
                           node2.address: (DATAGRAM, 0, 1)}
    first.send(1)
    nat.run("conntrack -F")
    first.send(4)
    nat.restart()
    assert nat.nodes() == {node.address: (10 * DATAGRAM, 2 * DATAGRAM, 1),
                           node2.address: (DATAGRAM, 0, 0)}


def test_a_total_never_falls_when_an_end_was_missed(nat, node, outside):
    flow = UdpFlow(node, outside)
    flow.send(3)
    nat.nodes()
    nat.stop()
    nat.run("conntrack -F")
    nat.start()
    assert nat.nodes()[node.address] == (3 * DATAGRAM, 0, 0)
    flow.send(1)
    assert nat.nodes()[node.address] == (4 * DATAGRAM, 0, 1)


def test_the_node_is_the_inside_end_whoever_began(gateway, node, outside):
    gateway.masquerade()
    gateway.gwctl("zone add external --forward-port 5000/udp:10.141.0.1:53 --forward-to internal")
    gateway.gwctl("settings --forward-ipv6 on")
    UdpFlow(outside, node, PUBLIC, 5000, listen_port=53).send(2)
    UdpFlow(outside, node, node.address6, 54, source=SERVER6).send(1)
    assert gateway.nodes() == {node.address: (0, 2 * DATAGRAM, 1),
                               node.address6: (0, DATAGRAM + 20, 1)}
    [row] = gateway.connections(f"--node {node.address}")
    assert (row["node_port"], row["public"], row["public_port"], row["inbound"]) == (
        53, PUBLIC, 5000, True)


def test_accounting_can_be_switched_off(nat, node, outside):
    assert nat.sysctl("net.netfilter.nf_conntrack_acct") == "1"
    nat.gwctl("settings --node-accounting off")
    assert nat.sysctl("net.netfilter.nf_conntrack_acct") == "0"
    UdpFlow(node, outside).send(1)
    assert nat.nodes() == {node.address: (0, 0, 1)}
    assert "--node-accounting on" in nat.gwctl("nodes --no-rates").stderr


def test_the_busiest_node_comes_first_with_its_name(nat, node, node2, outside, hosts_file):
    UdpFlow(node2, outside, size=1000).send(300)
    with repeating(UdpFlow(node, outside).send, pause=0.02):
        rows = nat.json("nodes --names")["nodes"]
        text = nat.gwctl("top --names --sort bytes").stdout
    assert [(row.get("name"), row["out_rate"] > 0) for row in rows] == [("cn001", True),
                                                                        (None, False)]
    assert rows[0]["out_rate"] <= 51 * DATAGRAM
    assert re.match(r"NODE.*\n10.141.0.2 .* 308.4 kB .*\n10.141.0.1 .*kbit/s.* cn001\n$", text)


def test_top_follows_the_traffic_in_a_terminal(nat, node, node2, outside, hosts_file):
    def tmux(*words):
        return nat.run(["tmux", "-S", nat.path("tmux"), *words]).stdout

    def shows(pattern):
        until(lambda: re.search(pattern, tmux("capture-pane", "-p")), pattern)

    UdpFlow(node2, outside, size=1000).send(300)
    nat.spawn(["tmux", "-S", nat.path("tmux"), "-f", "/dev/null", "-D"])
    until(nat.path("tmux").exists, "tmux")
    tmux("new-session", "-dx", "80", "-y", "10", "gwctl top; echo status $?; gwctl doctor; cat")
    with repeating(UdpFlow(node, outside).send, pause=0.02):
        shows(r"Nodes 2 .*\n.*\nNODE.*\n10.141.0.1 .*kbit/s.*\n10.141.0.2 ")
        tmux("send-keys", "b", "n")
        shows(r"\n10.141.0.2 .*\n10.141.0.1 .* cn001\n(.*\n)*By bytes")
        nat.stop()
        shows("does not answer")
        nat.start()
        shows(r"Nodes 2 .*\n\n")
    tmux("send-keys", "q")
    until(lambda: re.search("status 0(?s:.*)\033\\[33mwarning", tmux("capture-pane", "-peS-")),
          "a clean exit, and colour")


def test_connections_are_listed_as_both_ends_see_them(gateway, node, node2, outside, hosts_file):
    gateway.masquerade_both_families()
    first = connect(node, outside, port=80, source_port=5000)
    second = connect(node2, outside, port=80, source_port=5000)
    UdpFlow(node, outside, SERVER6, 53).send()
    for sock in connect(node, outside, port=81):
        sock.close()

    rows = {row["node"]: row for row in gateway.connections("--port 80")}
    for host, (_, accepted) in (node, first), (node2, second):
        assert rows[host.address].items() >= {
            "protocol": "tcp", "node_port": 5000, "public": PUBLIC, "remote": SERVER,
            "public_port": accepted.getpeername()[1], "remote_port": 80, "fast": False}.items()
    assert len(gateway.connections()) == 3
    assert [row["public"] for row in gateway.connections("--remote 2001:db8::/32")] == [PUBLIC6]
    assert len(gateway.connections("--node 10.141.0.0/24")) == 2
    assert re.search(r"tcp +10.141.0.1:5000 \(cn001\) +198.51.100.2:5000 +> +203.0.113.1:80 "
                     r"\(licence\) +slow", gateway.gwctl("connections --node cn001 --names").stdout)


@pytest.mark.parametrize("restart", [False, True])
def test_a_killed_nodes_connections_do_not_come_back(nat, node, node2, outside, restart):
    doomed, spared = connect(node, outside), connect(node2, outside)
    assert nat.json(f"connections kill --node {node.address} --check") == {"killed": 1}
    chat(*doomed)
    assert nat.gwctl(f"connections kill --node {node.address}").stdout == "ended 1 connection\n"
    if restart:
        nat.restart()

    with pytest.raises(ConnectionResetError):
        doomed[0].send(b"more")
        doomed[0].recv(1)
    chat(*spared)
    assert [row["node"] for row in nat.connections()] == [node2.address]
    chat(*connect(node, outside))


def test_a_stray_segment_resets_no_later_connection_of_a_killed_node(nat, node, outside):
    nat.gwctl(f"connections kill --node {node.address}")
    client, server = connect(node, outside)
    near = Capture(node)
    Injector(node, mac(nat, "eno2")).send(packet.tcp(
        client.getsockname(), client.getpeername(), packet.FIN, 1, 1))
    assert not [each for each in near.drain(src=SERVER) if each.flags & packet.RST]
    assert nat.counters()["events.invalid_forward"] == 1
    chat(client, server)


@pytest.mark.parametrize("command, status, complaint", [
    ("connections kill", 2, "--node"), ("connections kill --node 10.141.0.0/16", 1, "one node"),
    ("connections --node 10.141.0.300", 1, "not an address"), ("connections --port 0", 2, "65535"),
    ("connections --node 10.0.0.1 --node 10.0.0.2", 2, "twice"), ("nodes --sort size", 2, "bytes"),
    ("zone add internal --node-limit 0", 1, "or none"), ("counters --count 2", 2, "--watch")])
def test_a_bad_question_is_refused(nat, command, status, complaint):
    assert complaint in nat.gwctl(command, status).stderr


@pytest.mark.parametrize("server", [SERVER, SERVER6])
def test_a_node_at_its_limit_is_refused_and_no_other(gateway, node, node2, outside, server):
    gateway.masquerade_both_families()
    gateway.gwctl("zone add internal --node-limit 3")
    stream = UdpFlow(node, outside, server)
    assert stream.send(1)
    held = [connect(node, outside, server) for _ in range(2)]
    gateway.gwctl("zone add internal --port 99/tcp")

    assert probe(node, outside, server, 80) == "reject"
    assert probe(node2, outside, server, 80) == "accept"
    assert stream.send(5) == 5
    assert gateway.counters()["events.node_limit"] == 1
    for sock in held[0]:
        sock.close()
    until(lambda: probe(node, outside, server, 80) == "accept", "room for one more")


def test_a_long_listing_holds_no_change_up(network, nat):
    crowd.send_flows(network, ((number % 5000, 2000 + number, 9) for number in range(20000)))
    listing = nat.open_socket(socket.AF_UNIX, socket.SOCK_STREAM)
    listing.connect(str(nat.path("/run/gwnat/gwnatd.sock")))
    listing.sendall(b'{"version": 1, "command": "connections"}\n')
    assert nat.ask("add", kind="zone", name="internal", items={"port": "1/tcp"}, runtime=True)

    listing.setblocking(False)
    with pytest.raises(BlockingIOError):
        listing.recv(1)
    listing.setblocking(True)
    assert len(json.load(listing.makefile())["result"]["connections"]) == 20000
    assert set(nat.nodes().values()) == {(4 * crowd.LENGTH, 0, 4)}


def test_connections_that_end_during_a_count_are_counted_once(network, nat):
    crowd.send_flows(network, ((number % 50, 2000 + number, 9) for number in range(10000)))
    flush = nat.spawn("sh -c 'sleep 0.05; conntrack -F 2>&-'")
    while flush.poll() is None:
        assert {out for out, _, _ in nat.nodes().values()} == {200 * crowd.LENGTH}
    assert set(nat.nodes().values()) == {(200 * crowd.LENGTH, 0, 0)}
