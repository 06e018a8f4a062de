"""Without gwnat's table, the gateway is closed and not open."""
import threading

import pytest

from lib import packet
from lib.network import INSIDE, PUBLIC, SERVER, SERVER6
from lib.scripted import CLIENT, Flow
from lib.traffic import Transfer, connect, probe
from lib.wire import Capture, Injector, mac

pytestmark = pytest.mark.by_kernel


@pytest.mark.parametrize("damage", ["flush ruleset", "flush table inet gwnat"])
def test_nothing_passes_while_the_daemon_is_down(network, nat, node, outside, damage):
    flow, session = Flow(network, "udp").warm(), connect(outside, nat, PUBLIC, 22)
    nat.kill()
    nat.nft(damage)
    assert not flow.client.send() and flow.client.change["guard_dropped"] == 1
    assert [probe(node, outside, address, 80) for address in (SERVER, SERVER6)] == ["drop"] * 2
    assert probe(outside, node, node.address, 80) == probe(outside, nat, PUBLIC, 81) == "drop"
    Transfer(*session, size=1 << 16).finish()
    nat.start()
    assert probe(node, outside, SERVER, 80).seen == PUBLIC


def test_ssh_stays_open_only_where_it_was(nat, node, outside):
    nat.gwctl("zone remove external --service ssh")
    nat.kill()
    nat.nft("flush ruleset")
    assert probe(node, nat, INSIDE, 22) == probe(nat, nat, "127.0.0.1", 81) == "accept"
    assert probe(outside, nat, PUBLIC, 22) == "drop"


@pytest.mark.parametrize("change", [
    "zone add external --rule 'rule source ipset=campus service name=ssh accept'",
    f"zone add external --rule 'rule family=ipv4 source address={SERVER} service name=ssh accept'",
    "zone add work --source set:campus"], ids=["rule-set", "rule-address", "source-set"])
def test_ssh_stays_open_to_an_administrator_whom_a_rule_or_a_set_names(nat, outside, change):
    nat.gwctl("zone remove external --service ssh")
    nat.gwctl("service add ssh --port 2222/tcp")
    nat.gwctl("set add campus --entry 203.0.113.0/24")
    nat.gwctl(change)
    nat.kill()
    nat.nft("flush ruleset")
    for port in 22, 2222:
        assert probe(outside, nat, PUBLIC, port, source=SERVER) == "accept"
    assert probe(outside, nat, PUBLIC, 22) == "drop"


def test_a_running_daemon_keeps_its_table_or_brings_it_back(nat, node, outside):
    nat.gwctl("zone add internal --port 81/tcp --runtime")
    nat.flush_ruleset()
    assert [probe(node, nat, INSIDE, port) for port in (81, 82)] == ["accept", "reject"]
    assert probe(node, outside, SERVER, 80).seen == PUBLIC


@pytest.mark.races
def test_not_one_packet_leaks_around_a_flush(nat, node, outside):
    capture, injector = Capture(outside), Injector(node, mac(nat, "eno2"))
    packets = [packet.udp((CLIENT, port), (SERVER, 9)) for port in range(2000, 2200)]
    done = threading.Event()

    def flood():
        while not done.is_set():
            for datagram in packets:
                injector.send(datagram)
    sender = threading.Thread(target=flood)
    sender.start()
    try:
        for _ in range(4):
            nat.kill()
            nat.nft("flush ruleset")
            nat.start()
            nat.run("nft flush ruleset", status=None)
    finally:
        done.set()
        sender.join()
    if "restoring" in nat.log():
        nat.expect_warning("restoring")
    assert {arrived.src for arrived in capture.drain(dport=9)} == {PUBLIC}
    assert nat.counters()["events.guard_dropped"]


def test_cleanup_takes_the_guard_away(nat, node, outside):
    nat.stop()
    nat.run("gwnatd --cleanup")
    nat.masquerade_with_nftables()
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert probe(outside, nat, PUBLIC, 81) == "accept"
