"""Running traffic, while rules change and while the daemon and the module come and go."""
import pytest

from lib.fastpath import BOTH_WAYS, counted, wait_until_fast
from lib.network import PUBLIC
from lib.traffic import Transfer, UdpFlow, connect, probe
from lib.wait import until
from lib.wire import Capture

BLOCK = """
table inet block {
    chain forward { type filter hook forward priority 10; drop; }
}"""
UNBLOCK = "delete table inet block"


@pytest.fixture
def transfer(nat, node, outside):
    """An upload on the fast path, paced to leave CPU time for the test. It must end intact."""
    transfer = Transfer(*connect(node, outside), rate=16 << 20)
    wait_until_fast(nat, transfer.advance)
    yield transfer
    transfer.advance()
    transfer.finish()


def until_a_live_lease_is_voided(gateway, block_and_unblock):
    """On a slow machine a lease may expire before the rule lands, which would prove nothing."""
    until(lambda: counted(gateway, block_and_unblock)["declined.rules_changed"],
          "a new rule to meet a live lease")


@pytest.mark.parametrize("daemon", ["running", "dead"])
def test_a_drop_rule_in_another_table_stops_udp_at_once(nat, node, outside, daemon):
    flow = UdpFlow(node, outside)
    wait_until_fast(nat, flow.exchange)

    def block_and_unblock():
        if daemon == "dead":
            nat.kill()
        flow.exchange(2)
        nat.nft(BLOCK)
        assert (flow.send(4), flow.reply(4)) == (0, 0)
        nat.nft(UNBLOCK)
        if daemon == "dead":
            nat.start()

    until_a_live_lease_is_voided(nat, block_and_unblock)
    flow.exchange()


def test_a_drop_rule_in_another_table_stops_tcp_at_once(nat, node, outside):
    client, server = connect(node, outside)
    wait_until_fast(nat, lambda: Transfer(client, server, size=1 << 16).finish())
    capture = Capture(outside)

    def block_and_unblock():
        Transfer(client, server, size=1 << 16).finish()
        capture.drain(0)
        nat.nft(BLOCK)
        client.send(b"blocked")
        assert not capture.drain(src=PUBLIC, payload=b"blocked")
        nat.nft(UNBLOCK)
        assert server.recv(16) == b"blocked"

    until_a_live_lease_is_voided(nat, block_and_unblock)


def test_a_transfer_survives_killing_the_daemon(nat, node, outside, transfer):
    nat.kill()
    transfer.advance(4 << 20)
    assert probe(node, outside, outside.address, 80).seen == PUBLIC

    nat.start()
    wait_until_fast(nat, transfer.advance)


def test_a_transfer_survives_fastpath_off(nat, transfer):
    nat.gwctl("fastpath off")

    change = counted(nat, transfer.advance)
    assert [change[key] for key in BOTH_WAYS] == [0, 0]
    assert change["eno1.slow.tx_bytes"] >= 1 << 20
    assert nat.json("status")["fastpath"] == "off"

    nat.gwctl("fastpath on")
    wait_until_fast(nat, transfer.advance)


def test_a_transfer_survives_rmmod(nat, module, transfer):
    module.unload()

    transfer.advance(4 << 20)
    status = nat.json("status")
    assert status["fastpath"] == "unavailable" and status["reason"]

    module.load()
    until(lambda: nat.json("status")["fastpath"] == "on", "the daemon to adopt the module")
    wait_until_fast(nat, transfer.advance)


def test_a_restarted_daemon_has_the_saved_zones(nat, node, outside):
    zones = [nat.json(f"zone show {name}") for name in ("external", "internal")]
    nat.stop()
    # As after a reboot, only the file is left.
    nat.nft("flush ruleset")
    nat.set_sysctls({"net.ipv4.ip_forward": 0})
    for leftover in nat.path("/run/gwnat").iterdir():
        leftover.unlink()

    nat.start()

    assert [nat.json(f"zone show {name}") for name in ("external", "internal")] == zones
    flow = UdpFlow(node, outside)
    wait_until_fast(nat, flow.exchange)
    assert flow.seen[0] == PUBLIC
