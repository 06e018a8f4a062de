"""While conntrack's table is being read, the daemon goes on answering."""
import json
import select
import socket

import pytest

from lib.network import PUBLIC, SERVER
from lib.traffic import UdpFlow
from lib.wait import until

ENTRIES = 20000


def send(gateway, command, **keys):
    client = gateway.open_socket(socket.AF_UNIX, socket.SOCK_STREAM)
    client.connect(str(gateway.path("/run/gwnat/gwnatd.sock")))
    client.sendall(json.dumps({"version": 1, "command": command, **keys}).encode() + b"\n")
    return client


@pytest.fixture
def busy(nat):
    """Its own connections are untranslated, so each costs a walk a route lookup."""
    sender = nat.socket("udp")
    for port in range(10000, 10000 + ENTRIES):
        sender.sendto(b"x", (SERVER, port))
    assert int(nat.sysctl("net.netfilter.nf_conntrack_count")) >= ENTRIES
    return nat


@pytest.mark.parametrize("slow", [
    {"command": "connections"},
    {"command": "add", "kind": "zone", "name": "external", "items": {"interface": "eno9"}}],
    ids=["census", "revocation"])
def test_a_ban_overtakes_a_walk(busy, slow):
    busy.gwctl("set add banned")
    busy.gwctl("zone add drop --source set:banned")
    # So many that they outlast the ban even if the machine stalls.
    walkers = [send(busy, "nodes") for _ in range(5)] + [send(busy, **slow)]
    busy.ask("add", kind="set", name="banned", items={"entry": "192.0.2.9"})
    assert not select.select(walkers[-1:], [], [], 0)[0]
    assert [json.load(client.makefile())["status"] for client in walkers] == ["done"] * 6


def test_a_rule_beside_a_masquerading_rule_overtakes_a_walk(busy):
    busy.gwctl("zone add external --rule 'rule family=ipv6 masquerade'")
    walkers = [send(busy, "nodes") for _ in range(5)]
    busy.ask("add", kind="zone", name="external",
             items={"rule": "rule family=ipv4 source address=192.0.2.9 drop"})
    assert not select.select(walkers[-1:], [], [], 0)[0]


def test_a_deleted_zone_leaves_nothing_untranslated(gateway, node, outside):
    """Its interface falls to the default zone. A new service keeps the number of objects."""
    rest = "[settings]\ndefault-zone = external\n[zone internal]\ninterface = eno2\n"
    gateway.gwctl("apply -", input=rest + "forward-to = up\n[zone up]\ninterface = eno1\n")
    flow = UdpFlow(node, outside)
    flow.exchange()
    assert flow.seen[0] == node.address
    gateway.gwctl("apply -", input=rest + "[service lab]\nport = 81/tcp\n")
    until(flow.send, "the old connection to be deleted")
    assert flow.seen[0] == PUBLIC


def test_a_new_masquerade_is_answered_once_nothing_leaves_untranslated(busy, node, outside):
    busy.gwctl("zone add internal --forward-to external")
    busy.gwctl("zone remove external --masquerade")
    flow = UdpFlow(node, outside)
    flow.exchange()
    assert flow.seen[0] == node.address
    busy.ask("add", kind="zone", name="external", items={"masquerade": True})
    flow.exchange()
    assert flow.seen[0] == PUBLIC


def test_the_daemon_stops_cleanly_in_mid_walk(busy):
    for command in "nodes", "connections", "doctor":
        send(busy, command)
    send(busy, "add", kind="zone", name="external", items={"interface": "eno9"})
    busy.ask("status")
    busy.stop()
