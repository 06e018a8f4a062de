"""Host lists, and nodes that are in a set for the life of a job."""
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lib.daemons import Journal
from lib.doctor import cure
from lib.network import PUBLIC, SERVER, SERVER6
from lib.traffic import UdpFlow, chat, connect, is_cut, probe
from lib.wait import until

HOSTS = "".join(f"10.141.{n >> 8}.{n & 255} CN{n:03}.cluster cn{n:03} # rack\n"
                f"fd00:141::{n}\tcn{n:03}\n" for n in range(1, 1001))
JOBS = ["set add internet",
        "policy add jobs --from internal --to external --source set:internet --target accept",
        "policy add licences --from internal --to external --port 27000/tcp"]


def with_hosts(gateway):
    gateway.replace_file("/etc/nsswitch.conf", "hosts: files\npasswd: files\n")
    gateway.replace_file("/etc/hosts", HOSTS)
    return gateway


@pytest.fixture
def site(network):
    with_hosts(network.gateway).start_masquerading()
    for command in JOBS:
        network.gateway.gwctl(command)
    return network.gateway


def is_out(node, outside):
    verdicts = {probe(node, outside, server, 80) for server in (SERVER, SERVER6)}
    assert len(verdicts) == 1
    return verdicts == {"accept"}


def test_a_host_list_stands_for_its_nodes_and_is_saved_as_typed(site, node, node2, outside):
    site.gwctl("set add internet --entry cn[002-004,200],cn300")
    assert not is_out(node, outside) and is_out(node2, outside)
    site.gwctl("zone add block --source CN002.cluster")
    assert probe(node2, outside, SERVER, 80) == "reject"
    assert site.json(f"zone of {node2.address}")["zone"] == "block"
    site.gwctl("zone remove block --source cn002.cluster")
    assert "cn[002-004,200]" in site.config.read_text()

    # A start needs no name service, and a reload asks it again.
    site.replace_file("/etc/hosts", "")
    site.restart()
    assert is_out(node2, outside)
    assert '"cn002"' in site.gwctl("reload", 1).stderr
    site.replace_file("/etc/hosts", HOSTS.replace("cn002", "x").replace("cn001", "cn002"))
    site.gwctl("reload")
    assert is_out(node, outside) and not is_out(node2, outside)


@pytest.mark.parametrize("hosts, complaint", [
    ("cn[999-1001]", '"cn1001"'), ("cn[1-2]", '"cn1"'), ("cn[002-001]", "backwards"),
    ("cn[001", "no ']'"), ("cn[0-99999]", "65536"), ("10.141.0.[255-256]", "10.141.0.256")])
def test_a_bad_host_list_is_named_and_changes_nothing(site, hosts, complaint):
    before = site.config.read_text()
    for command in ("set add internet --entry", "zone add dmz --permanent --source",
                    "grant --label 1 internet", "connections --node"):
        assert complaint in site.gwctl(f"{command} {hosts}", 1).stderr
    assert site.config.read_text() == before and not site.json("grants")["grants"]


@pytest.mark.quick
def test_a_node_is_out_until_its_last_job_ends(site, node, node2, outside):
    assert not is_out(node, outside)
    site.gwctl("grant internet cn001 --label 11")
    site.gwctl("grant internet cn[001-002] --label 12 --timeout 2h")
    first, second = site.json("grants")["grants"]
    assert (first["set"], first["label"], first["nodes"], first["expires"]) == (
        "internet", "11", [node.address, node.address6], None) and second["expires"]
    assert site.json(f"explain {node2.address} {SERVER} 80/tcp")["grant"] == "12"
    assert "gwnat_grants 2\n" in site.gwctl("counters --prometheus").stdout
    ends, ends2 = connect(node, outside), connect(node2, outside)
    licence, six = connect(node2, outside, port=27000), connect(node2, outside, SERVER6)
    assert len(site.connections("--node cn[002-003]")) >= 3

    site.gwctl("revoke --label 12")
    assert is_cut(*ends2) and is_cut(*six) and not is_out(node2, outside)
    chat(*licence)
    chat(*ends)
    cure(site, "endless-grant", "info")
    assert is_cut(*ends) and not is_out(node, outside)
    assert site.gwctl("revoke --label 11").stdout == "already so\n"


def test_revoking_cuts_a_connection_to_a_port_that_was_forwarded_for_it(site, node, outside):
    site.gwctl(f"zone add guests --source set:internet --forward-port 2222/tcp:{node.address}:22")
    site.gwctl(f"zone add external --forward-port 2223/tcp:{node.address}:23")
    other = connect(outside, node, PUBLIC, 2223, source=SERVER, listen_port=23)
    site.gwctl(f"grant internet {SERVER} --label visit")
    ends = connect(outside, node, PUBLIC, 2222, source=SERVER, listen_port=22)
    site.gwctl("revoke --label visit")
    assert is_cut(*ends)
    chat(*other)


def test_a_host_list_that_another_zone_keeps_is_warned_of(site):
    site.gwctl("zone add internal --source 10.141.0.0/16")
    assert "10.141.0.2 stays in zone internal" in site.gwctl("zone add jail --source cn002").stderr


def test_a_grant_that_its_set_cannot_hold_is_refused(site):
    site.gwctl("set add old --family ipv4")
    assert "only ipv4" in site.gwctl("grant old fd00:141::1 --label job", 1).stderr
    assert not site.json("grants")["grants"]
    site.gwctl("grant old cn001 --label job")


def test_a_grant_outlives_all_but_its_timeout(site, node, node2, outside):
    site.gwctl("grant internet cn001 --label 1 --timeout 1h")
    site.gwctl(f"apply {site.config}")
    assert "cn001" not in site.config.read_text() and not site.json("status")["unsaved_changes"]
    site.kill()
    for file in site.path("/run/gwnat").iterdir():
        file.unlink()
    site.start()
    assert is_out(node, outside)

    site.gwctl("grant internet cn002 --label 2 --timeout 2s")
    ends = connect(node2, outside)
    until(lambda: len(site.ask("grants")["grants"]) == 1, "the timeout")
    until(lambda: not site.conntrack(src=node2.address), "the connection to end")
    assert is_cut(*ends)

    site.gwctl("grant internet cn002 --label 3 --timeout 1s")
    ends = connect(node2, outside)
    site.stop()
    time.sleep(2)
    site.start()
    assert is_cut(*ends) and is_out(node, outside)


def test_fifty_grants_at_once_all_hold(site, node, outside):
    with ThreadPoolExecutor(50) as pool:
        list(pool.map(lambda n: site.gwctl(f"grant internet cn{n:03} --label job{n % 25}"),
                      range(1, 51)))
    assert [len(grant["nodes"]) for grant in site.json("grants")["grants"]] == [4] * 25
    assert all(site.ask("explain", source=f"10.141.0.{n}", destination=SERVER, port=80,
                        protocol="tcp")["verdict"] == "accept" for n in range(1, 51))
    assert is_out(node, outside)


def test_who_names_the_job(network, node, outside):
    site = with_hosts(network.gateway)
    Journal(site).start()
    site.start_masquerading()
    for command in [*JOBS, "settings --nat-log on", "grant internet cn001 --label 'a\"1'"]:
        site.gwctl(command)
    UdpFlow(node, outside, source_port=5000).exchange(1)
    assert site.json(f"who {PUBLIC}:5000")["job"] == 'a"1'
    site.gwctl("revoke --label 'a\"1'")
    site.gwctl("grant internet cn001 --label 2")
    UdpFlow(node, outside, source_port=5001).exchange(1)
    until(lambda: [row for row in site.json(f"who {PUBLIC}:5000", None)["translations"]
                   if row["end"]], "the log")
    assert [site.json(f"who {PUBLIC}:{port}")["job"] for port in (5000, 5001)] == ['a"1', "2"]
    assert "JOB" in site.gwctl(f"who {PUBLIC}:5000").stdout
