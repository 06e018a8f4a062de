"""Sets that take their entries from a file of their own."""
import os

import pytest

from lib.doctor import cure, findings
from lib.network import INSIDE, PUBLIC, ROUTER, SERVER, SERVER6
from lib.page import Page
from lib.traffic import connect, probe, repeating

PATH = "/etc/gwnat/drop.txt"
# In the styles of Spamhaus, FireHOL and lists of ranges.
LIST = """\ufeff; Last-Modified: today\r
203.0.113.0/25 ; SBL1\r
#
203.0.113.1;SBL2
192.0.2.5 - 192.0.2.8, 192.0.2.255-192.0.3.0 # ranges

2001:DB8:113::/48
"""


@pytest.fixture
def site(network):
    network.gateway.start_masquerading()
    network.gateway.path(PATH).write_text(LIST)
    network.gateway.run(["sh", "-ec", Page("tasks/follow-a-feed").commands("Follow a block list")])
    return network.gateway


@pytest.fixture
def refused(node, outside):
    return lambda: [server for server in (SERVER, SERVER6, ROUTER)
                    if probe(node, outside, server, 80) != "accept"]


@pytest.mark.quick
def test_a_refresh_swaps_the_contents_and_leaves_the_configuration(site, refused, node):
    assert refused() == [SERVER, SERVER6]
    assert [site.ask("explain", source=node.address, destination=f"192.0.{end}", port=1,
                     protocol="tcp")["verdict"] == "reject"
            for end in "2.4 2.5 2.8 2.9 2.254 2.255 3.0 3.1".split()] == [0, 1, 1, 0, 0, 1, 1, 0]
    for entry, status in (SERVER6, 0), ("192.0.2.8", 0), ("192.0.2.9", 1), ("203.0.113.0/24", 1):
        site.gwctl(f"set has drop-list --entry {entry}", status)
    assert site.json("set show drop-list")["file_entries"] == 8
    saved = site.config.read_text()
    site.path(PATH).write_text(f"{ROUTER}\n2001:db8:113::/48\n")
    assert "1 came" in site.gwctl("set refresh drop-list --check").stdout
    assert refused() == [SERVER, SERVER6]
    assert site.gwctl("set refresh drop-list").stdout == "2 entries: 1 came, and 7 went\n"
    assert refused() == [SERVER6, ROUTER] and "203.0" not in saved == site.config.read_text()
    assert not site.json("set refresh drop-list")["changed"]
    site.path(PATH).write_text(LIST)
    site.gwctl("reload")
    assert refused() == [SERVER, SERVER6]


def test_what_joins_a_blocked_set_is_cut_off_but_never_the_typist(site, node, outside):
    connect(node, outside, ROUTER, 5000)
    site.path(PATH).write_text(f"{ROUTER}\n")
    assert site.json("set refresh drop-list --check")["plan"]["connections"] == 1
    assert site.gwctl("set refresh drop-list").stdout.startswith("1 entry: ")
    assert not site.conntrack(dport=5000)
    assert PATH in site.gwctl(f"set remove drop-list --entry {ROUTER}").stderr

    site.gwctl("block set:drop-list --all")
    site.path(PATH).write_text("10.0.0.0/8\n")
    over_ssh = dict(os.environ, SSH_CONNECTION=f"{node.address} 40000 {INSIDE} 22")
    for change in "set refresh drop-list", "reload", f"set add drop-list --entry {node.address}":
        assert "your own SSH" in site.gwctl(change, 1, env=over_ssh).stderr
    assert probe(node, site, INSIDE, 22) == "accept"
    assert "own network on eno2" in site.gwctl("set refresh drop-list").stderr


def test_the_set_is_never_empty_during_a_refresh(site, node, outside):
    sender, receiver = node.socket("udp"), outside.listen("udp", SERVER, 9)
    with repeating(lambda: sender.sendto(b"x", (SERVER, 9)), 0.0002):
        for length in 24, 25, 32, 24:
            site.path(PATH).write_text(f"{SERVER}/{length}\n" + "".join(
                f"100.{64 + length}.{n >> 6}.{4 * n & 255}/{31 + n % 2}\n" for n in range(1200)))
            site.ask("refresh", kind="set", name="drop-list")
    site.gwctl("unblock set:drop-list")
    sender.sendto(b"first", (SERVER, 9))
    assert receiver.recv(9) == b"first"


def test_a_bad_file_keeps_the_last_good_contents_and_raises_an_alert(site, refused):
    for text, complaint in (("# nothing\n", "lists no address"), ("<html>\n", "drop.txt:1:"),
                            (f"{ROUTER}\n1.2.3.4;1.2.3.5\n", "drop.txt:2:"),
                            ("10.0.0.9-10.0.0.1\n", "range"), (None, "No such file")):
        site.path(PATH).write_text(text) if text else site.path(PATH).unlink()
        site.expect_warning(complaint)
        assert complaint in site.gwctl("set refresh drop-list", 1).stderr
        assert refused() == [SERVER, SERVER6]
    assert "keeps the 8 entries" in site.gwctl("reload").stderr
    site.kill()
    for file in site.path("/run/gwnat").iterdir():
        file.unlink()
    site.start()
    assert refused() == [SERVER, SERVER6] and "feed-failed" in findings(site)
    assert 'gwnat_feed_failed{set="drop-list"} 1\n' in site.gwctl("counters --prometheus").stdout
    assert "drop-list" in site.gwctl("status").stdout
    site.path(PATH).write_text(f"{ROUTER}\n")
    cure(site, "feed-failed", "warning")
    assert refused() == [ROUTER]


def test_a_feed_is_a_zone_s_source_and_leaves_nothing_behind(nat, outside):
    before = set(nat.path("/var/lib/gwnat").iterdir())
    assert "No such file" in nat.gwctl(f"set add bad --file {PATH}", 1).stderr
    nat.path(PATH).write_text(LIST)
    nat.run(["sh", "-ec", "cd /etc/gwnat; gwctl set add bad --file drop.txt --family ipv4"])
    nat.gwctl("zone add block --source set:bad")
    assert [probe(outside, nat, PUBLIC, 22, source=source) for source in (SERVER, ROUTER)] == [
        "reject", "accept"]
    assert nat.json(f"zone of {SERVER6}")["zone"] == "external"
    nat.gwctl(f"set remove bad --file {PATH}")
    assert probe(outside, nat, PUBLIC, 22, source=SERVER) == "accept"
    assert "has no file" in nat.gwctl("set refresh bad", 1).stderr
    assert set(nat.path("/var/lib/gwnat").iterdir()) == before
