"""gwctl block."""
import os

import pytest

from lib.doctor import cure
from lib.network import INSIDE, PUBLIC, ROUTER, SERVER, SERVER6
from lib.page import Page
from lib.traffic import UdpFlow, chat, connect, is_cut, probe
from lib.wait import until

HOSTS = "".join(f"10.141.0.{n} cn00{n}\nfd00:141::{n} cn00{n}\n" for n in range(1, 5))


@pytest.fixture
def site(network):
    network.gateway.replace_file("/etc/nsswitch.conf", "hosts: files\npasswd: files\n")
    network.gateway.replace_file("/etc/hosts", HOSTS)
    network.gateway.start_masquerading()
    return network.gateway


@pytest.mark.quick
def test_a_block_comes_before_every_rule_and_ends_connections(site, node, node2, outside):
    site.gwctl(f"zone add external --forward-port 2222/tcp:{node.address}:22")
    site.gwctl("zone add internal --target accept --forward-port 3128/tcp::3129")
    site.gwctl("direct add --rule 'ipv4 filter FORWARD 0 -j ACCEPT'")
    site.gwctl("policy add all --from ANY --to ANY --priority -32768 --target accept")
    doomed = [connect(node, outside), connect(node, outside, SERVER6),
              connect(outside, node, PUBLIC, 2222, listen_port=22),
              connect(node, site, SERVER, 3128, listen_port=3129)]
    spared = [connect(node2, outside), connect(node, site, INSIDE)]
    flow = UdpFlow(node, outside)
    flow.exchange()

    site.gwctl(["block", "CN001", "--reason", 'mining, "again" ü'],
               env=dict(os.environ, SUDO_USER="alice"))
    assert [entry.dst for entry in site.conntrack(src=node.address)] == [INSIDE]
    assert not site.connections("--node cn001")
    assert not flow.send() and all(is_cut(*ends) for ends in doomed)
    for ends in spared:
        chat(*ends)
    assert [probe(node, outside, server, 80) for server in (SERVER, SERVER6)] == ["reject"] * 2
    assert probe(node, site, SERVER, 3128, listen_port=3129) == "reject"
    assert probe(outside, node, PUBLIC, 2222, listen_port=22) == "drop"
    assert probe(node, site, INSIDE, 2049) == "accept"

    [block] = site.json("blocks")["blocks"]
    assert [block[key] for key in ("what", "user", "reason", "expires")] == [
        "cn001", "alice", 'mining, "again" ü', None]
    said = site.json(f"explain {node.address} {SERVER} 80/tcp")
    assert (said["verdict"], said["because"]) == (
        "reject", 'alice has blocked cn001: mining, "again" ü')
    site.run(said["fix"])
    assert probe(node, outside, SERVER, 80) == "accept"


def test_a_block_outlives_all_but_its_timeout(site, node, node2, outside):
    site.gwctl(f"block {SERVER}/32 --timeout 1h")
    site.gwctl("reload")
    site.gwctl(f"apply {site.config}")
    site.kill()
    for file in site.path("/run/gwnat").iterdir():
        file.unlink()
    site.start()
    assert [probe(node, outside, server, 80) for server in (SERVER, ROUTER)] == ["reject", "accept"]
    assert site.json("blocks")["blocks"][0]["expires"]
    assert "gwnat_blocks 1\n" in site.gwctl("counters --prometheus").stdout
    site.gwctl(f"block {SERVER} --timeout 1s")
    until(lambda: probe(node, outside, SERVER, 80) == "accept", "the timeout")
    assert not site.json("blocks")["blocks"]


def test_all_cuts_this_host_off_too_but_never_the_typist(site, node, node2):
    site.gwctl("zone add internal --target accept")
    inward, outward = connect(node, site, INSIDE), connect(site, node, node.address6)
    # As sudo does, env takes the variable away.
    typed = ["sh", "-c", "env -u SSH_CONNECTION gwctl block 'cn[001-002]' --all; exit $?"]

    def over_ssh(client, status):
        return site.run(typed, status=status,
                        env=dict(os.environ, SSH_CONNECTION=f"{client} 40000 {INSIDE} 22"))
    assert node2.address6 in over_ssh(node2.address6, 1).stderr
    chat(*inward)
    over_ssh("10.141.0.3", 0)
    assert is_cut(*inward) and is_cut(*outward)
    assert probe(node, site, INSIDE, 2049) == "reject"
    assert site.json(f"explain {INSIDE} {node.address} 22/tcp")["block"] == "cn[001-002]"

    site.run(site.json(f"explain cn002 {INSIDE} 2049/tcp")["fix"])
    assert [probe(one, site, INSIDE, 2049) for one in (node, node2)] == ["reject", "accept"]
    site.replace_file("/etc/hosts", "")
    assert '"cn009"' in site.gwctl("unblock cn009", 1).stderr
    site.gwctl("unblock cn[001-002] --all")
    assert probe(node, site, INSIDE, 2049) == "accept"


def test_a_blocked_set_is_followed_and_cannot_vanish(site, node, outside):
    ends = connect(node, outside, SERVER6)
    site.gwctl(f"set add bad --entry {SERVER6}")
    assert "did you mean" in site.gwctl("block set:bat", 1).stderr
    site.gwctl("block set:bad")
    assert is_cut(*ends) and probe(node, outside, SERVER, 80) == "accept"
    site.gwctl("set add bad --entry 203.0.113.0/24")
    assert probe(node, outside, SERVER, 80) == "reject"
    assert "part of set:bad" in site.gwctl(f"unblock {SERVER}").stderr
    assert "unblock set:bad" in site.gwctl("set delete bad", 1).stderr
    assert "unblock set:bad" in site.gwctl("apply -", 1, input="format = 2\n").stderr

    site.stop()
    site.config.write_text("")
    site.start()
    cure(site, "empty-block", "warning")


def test_a_block_is_of_what_was_meant_and_unblock_says_what_is_left(site):
    for what, meant in ("10.141.0.1/16", "10.141.0.0/16"), (f"::ffff:{SERVER}", f"write {SERVER}"):
        assert meant in site.gwctl(f"block {what}", 2).stderr
    site.gwctl("block 10.141.0.2/31")
    assert "10.141.0.2 is still blocked" in site.gwctl("unblock cn[001-002]").stderr
    assert "all of 10.141.0.2/31" in site.gwctl(f"explain cn002 {SERVER} 80/tcp").stdout


def test_the_manual_s_block(site, node, node2, outside):
    page = Page("tasks/block-an-address")
    site.run(["sh", "-ec", page.commands("Block a node or an address")])
    assert [probe(one, outside, ROUTER, 80) for one in (node, node2)] == ["accept", "reject"]
    site.run(["sh", "-ec", page.commands("Lift a block")])
    assert probe(node2, outside, ROUTER, 80) == "accept"
