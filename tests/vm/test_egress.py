"""Names, grants, blocks and feeds, under the fast path."""
import pytest

from lib.dns import Resolver, question
from lib.fastpath import counted, mostly_fast
from lib.network import ROUTER, SERVER
from lib.traffic import UdpFlow, probe

EGRESS = f"""
[settings]
resolver = {ROUTER}
[set repos]
name = pypi.org
[set internet]
[policy out]
from = internal
to = external
destination = set:repos, {ROUTER}
target = accept
[policy jobs]
from = internal
to = external
source = set:internet
target = accept
"""


@pytest.fixture
def site(nat):
    nat.config.write_text(nat.config.read_text() + EGRESS)
    nat.ask("reload")
    return nat


@pytest.mark.by_kernel
def test_every_answer_is_read_and_none_ends_a_lease(site, node, outside):
    resolver, asker = Resolver(outside, ROUTER, {}), node.socket("udp")

    def look_up(*addresses):
        for address in addresses:
            resolver.records["pypi.org"] = [("pypi.org", address)]
            asker.sendto(question("pypi.org"), (ROUTER, 53))
            asker.recv(512)
    assert probe(node, outside, SERVER, 80) == "reject"
    assert [row["remote"] for row in site.ask("denied")["denied"]] == [SERVER]
    look_up("192.0.2.1", "192.0.2.2", "192.0.2.3", SERVER)
    flow = UdpFlow(node, outside)
    mostly_fast(site, lambda: flow.exchange(8))

    def exchange_among_answers():
        for number in range(10, 30):
            look_up(f"192.0.2.{number}")
            flow.exchange(1)
    change = counted(site, exchange_among_answers)
    assert change["events.dns_answers"] == 20 and change["eno1.fast.tx_packets"] >= 16, change


def test_a_revocation_stops_a_fast_stream(site, node, outside):
    site.ask("grant", set="internet", label="1", nodes=node.address)
    flow = UdpFlow(node, outside)
    mostly_fast(site, lambda: flow.exchange(8))
    site.ask("revoke", label="1")
    change = counted(site, lambda: flow.client.send(b"x"))
    assert not change.total("eno1", "tx_packets") and change["eno2.denied.packets"] == 1


@pytest.mark.by_kernel
def test_a_block_stops_a_fast_stream_and_a_refresh_leaves_it_fast(nat, node, node2, outside):
    feed = nat.path("/etc/gwnat/feed")
    feed.write_text("".join(f"100.64.{n >> 8}.{n & 255}\n" for n in range(512)))
    nat.ask("add", kind="set", name="feed", items={"file": "/etc/gwnat/feed"})
    nat.ask("block", what="set:feed")
    doomed, spared = UdpFlow(node, outside), UdpFlow(node2, outside)
    mostly_fast(nat, lambda: doomed.exchange(8))
    nat.ask("block", what="cn001", addresses=node.address)
    change = counted(nat, lambda: doomed.client.send(b"x"))
    assert not change.total("eno1", "tx_packets") and change["eno2.denied.packets"] == 1
    feed.write_text("192.0.2.2\n")
    assert nat.ask("refresh", kind="set", name="feed")["added"] == 1
    mostly_fast(nat, lambda: spared.exchange(8))
