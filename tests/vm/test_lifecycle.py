"""Running traffic, while rules change and while the daemon and the module come and go."""
import pytest

from lib.fastpath import counted, wait_until_fast
from lib.network import PUBLIC
from lib.traffic import Transfer, UdpFlow, connect, probe
from lib.wait import until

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


@pytest.mark.quick
@pytest.mark.by_kernel
def test_a_drop_rule_in_another_table_needs_no_daemon_to_apply_at_once(nat, node, outside):
    flow = UdpFlow(node, outside)
    wait_until_fast(nat, flow.exchange)

    def block_and_unblock():
        nat.kill()
        flow.exchange(2)
        nat.nft(BLOCK)
        assert (flow.send(4), flow.reply(4)) == (0, 0)
        nat.nft(UNBLOCK)
        nat.start()

    # On a slow machine a lease may expire before the rule lands, which would prove nothing.
    until(lambda: counted(nat, block_and_unblock)["declined.rules_changed"],
          "a new rule to meet a live lease")
    flow.exchange()


@pytest.mark.races
def test_a_transfer_survives_killing_the_daemon(nat, node, outside, transfer):
    nat.kill()
    transfer.advance(4 << 20)
    assert probe(node, outside, outside.address, 80).seen == PUBLIC

    nat.start()
    wait_until_fast(nat, transfer.advance)


@pytest.mark.races
@pytest.mark.by_kernel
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
