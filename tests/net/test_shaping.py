"""bandwidth and node-rate. tests/bench/uplinks.py measures them against their targets."""
import json
import re

import pytest

from lib import doctor
from lib.links import SECOND_PUBLIC, SECOND_ROUTER, add_ethernet, add_uplink
from lib.load import Load, settles
from lib.network import INSIDE, SERVER, SERVER6
from lib.traffic import probe
from lib.wait import until


@pytest.fixture
def nat(network):
    network.gateway.start_masquerading()
    return network.gateway


def queueing(host):
    """Every device's qdiscs, but for the leaves."""
    return [(qdisc["dev"], qdisc["kind"], qdisc["handle"])
            for qdisc in json.loads(host.run("tc -j qdisc show").stdout)
            if not qdisc.get("parent", "").startswith("6702:")]


def evenly(total):
    return lambda one, other: 0.3 < one / (one + other + 1e-9) < 0.7 and one + other < 1.3 * total


@pytest.mark.parametrize("direction, address, mbits",
                         [("download", SERVER, 20), ("upload", SERVER6, 10)])
def test_many_streams_get_no_more_than_one(network, nat, node, outside, direction, address, mbits):
    """The nodes are on two interfaces, and their addresses end alike."""
    far = add_ethernet(network, "eno3")
    nat.gwctl("zone add internal --interface eno3")
    nat.gwctl("zone add external --bandwidth 20mbit/10mbit")
    with Load(node, outside, address, 20, direction) as greedy:
        with Load(far, outside, address, 1, direction) as modest:
            settles(evenly(mbits), greedy, modest)
            sent = nat.ask("status")["shaped_uplinks"][0][direction]["bytes"]
            nat.restart()
            assert nat.ask("status")["shaped_uplinks"][0][direction]["bytes"] > sent
            settles(evenly(mbits), greedy, modest)
        settles(lambda alone: alone > 0.6 * mbits, greedy)


def test_each_node_has_its_cap_and_this_host_has_none(network, nat, node, node2, outside):
    nat.gwctl("zone add external --node-rate 8mbit")
    nat.gwctl(f"zone add trusted --source {node2.address} --node-rate 2mbit/1mbit")
    with Load(node, outside, SERVER, 4, "download") as usual, \
            Load(node2, outside, SERVER, 4, "download") as lesser:
        settles(lambda one, other: 5 < one < 10 and 1 < other < 3, usual, lesser)
    with Load(node2, nat, INSIDE, 1, "download") as served, \
            Load(nat, outside, SERVER, 1, "upload") as own:
        settles(lambda *rates: min(rates) > 20, served, own, seconds=0.1)
    assert "on eno1, at most 2mbit/1mbit for a node" in nat.gwctl(
        f"explain {node2.address} {SERVER} 443/tcp").stdout
    metrics = nat.gwctl("counters --prometheus").stdout
    assert re.search(r'shaping_sent_bytes_total{interface="eno1".*"download"} \d{6}', metrics)
    assert set(doctor.findings(nat)) == {"no-fastpath"}
    network.add_host("copy").nft(nat.listing())

    # Classes reach the devices below as priorities, whose last digit must choose no band there.
    classes = re.findall(r"10\.141\.0\.\d : (\S+?),? ", nat.listing())
    assert len(set(classes)) == 2 and all(name.endswith("0") for name in classes)


def test_the_administrators_qdiscs_stay(nat, node, outside):
    nat.tc("qdisc add dev eno1 root handle 1: htb", "qdisc add dev eno2 ingress",
           "qdisc add dev eno2 root handle 2: tbf rate 1gbit burst 1mb limit 1mb")
    theirs, saved = queueing(nat), nat.config.read_text()
    refusal = nat.gwctl("zone add external --bandwidth 10mbit", status=1).stderr
    assert "tc qdisc del dev eno1 root" in refusal
    assert (queueing(nat), nat.config.read_text()) == (theirs, saved)

    nat.tc("qdisc del dev eno1 root")
    nat.expect_warning("downloads by eno2 are not shaped")
    assert "qdisc ingress" in nat.gwctl("zone add external --bandwidth 10mbit").stderr
    doctor.cure(nat, "not-shaped", "warning")

    nat.expect_warning("uploads by eno1 are not shaped")
    nat.tc("qdisc replace dev eno1 root handle 1: htb",
           "filter add dev eno2 ingress u32 match u32 0 0 flowid 1:1")
    assert "qdisc htb" in doctor.findings(nat)["not-shaped"]["message"]
    assert probe(node, outside, SERVER, 80) == "accept"
    nat.gwctl("zone add external --bandwidth none")
    assert queueing(nat) == [(device, kind.replace("ingress", "clsact"), handle)
                             for device, kind, handle in theirs]
    assert not nat.run("tc filter show dev eno2 egress").stdout


def test_a_late_uplink_is_shaped_and_mended_and_cleaned_up(network, nat, node, outside):
    nat.gwctl("zone add dmz --interface eno3 --masquerade --bandwidth 5mbit")
    assert "not-shaped" in doctor.findings(nat)
    before = queueing(nat)
    add_uplink(network)
    nat.ip(f"route replace default via {SECOND_ROUTER[0]}")
    [ifb] = until(lambda: re.findall(r"gwnat\d+", nat.run("ip link").stdout), "an ifb device")
    assert probe(node, outside, SERVER, 80).seen == SECOND_PUBLIC[0]

    nat.ip(f"link del {ifb}")
    until(lambda: probe(node, outside, SERVER, 80) == "accept", "the ifb device to return")
    with Load(node, outside, SERVER, 1, "download") as load:
        settles(lambda rate: 2 < rate < 7, load)
    nat.tc("qdisc del dev eno3 root")
    until(lambda: ("eno3", "tbf", "6701:") in queueing(nat), "the qdisc to return")

    nat.stop()
    nat.run("gwnatd --cleanup")
    assert queueing(nat) == [*before, ("eno3", "noqueue", "0:")]


def test_the_nodes_own_zone_takes_no_bandwidth(nat):
    refusal = nat.gwctl("zone add internal --bandwidth 1gbit", status=1).stderr
    assert "give it to the uplink's zone" in refusal
