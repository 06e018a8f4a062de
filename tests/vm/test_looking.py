"""The commands that look at a gateway, while the module carries its traffic."""
import subprocess

import pytest

from lib import crowd, genl
from lib.daemons import Journal, promtool
from lib.doctor import cure, findings
from lib.fastpath import mostly_fast, wait_until_fast
from lib.gateway import Counters
from lib.genl import ModuleSocket
from lib.network import PUBLIC, SERVER, SERVER6
from lib.traffic import Transfer, UdpFlow, connect, repeating
from lib.wait import until


def forwarded(gateway):
    counters = gateway.counters()
    return counters.total("eno1", "tx_bytes"), counters.total("eno2", "tx_bytes")


def test_a_nodes_bytes_are_exact_over_both_paths(nat, node, outside):
    client, server = connect(node, outside)
    Transfer(server, client, size=4 << 20).finish()
    client.close(), server.close()
    until(lambda: not nat.connections(), "the connection to close")
    flow = UdpFlow(node, outside)
    mostly_fast(nat, lambda: flow.exchange(10))
    flow.send(20)
    assert nat.ask("nodes")["nodes"] == [dict(zip(
        ("out_bytes", "in_bytes"), forwarded(nat)), address=node.address, connections=1)]
    assert nat.counters().fast_share("eno2", "tx_bytes") > 0.9


@pytest.mark.races
def test_killing_a_fast_stream_loses_no_more_than_the_packet_under_way(network, nat, node, outside):
    flow = UdpFlow(node, outside)
    crowd.send_flows(network, ((0, 2000 + number, 9) for number in range(2500)))  # for a long dump
    wait_until_fast(nat, flow.exchange)
    with repeating(lambda: flow.client.send(bytes(64)), pause=0.001):
        assert nat.json(f"connections kill --node {node.address}") == {"killed": 1}
    counted = sum(out for out, _, _ in nat.nodes().values())
    assert forwarded(nat)[0] - counted in (0, 64 + 28)


@pytest.mark.races
def test_a_killed_transfer_stops_at_once(nat, node, outside):
    transfer = Transfer(*connect(node, outside), rate=1 << 20)
    wait_until_fast(nat, lambda: transfer.advance(1 << 16))
    nat.gwctl(f"connections kill --node {node.address}")
    with pytest.raises(AssertionError, match="ConnectionResetError"):
        transfer.advance(1 << 24)


def test_every_command_answers_under_load(network, node, node2, outside):
    gateway, journal = network.gateway, Journal(network.gateway).start()
    gateway.start()
    gateway.gwctl("setup --yes")
    gateway.gwctl("confirm")
    gateway.gwctl("settings --nat-log on --forward-ipv6 on")
    gateway.gwctl(f"zone add slow --source {node2.address6} --no-fastpath --forward-to external")
    client, server = connect(node, outside)
    transfer = Transfer(server, client, rate=1 << 20)
    wait_until_fast(gateway, lambda: transfer.advance(1 << 16))
    UdpFlow(node2, outside, SERVER6).exchange(5)

    assert {row["node"]: row["fast"] for row in gateway.connections()} == {
        node.address: True, node2.address6: False}
    busiest = gateway.json("top")["nodes"][0]
    assert busiest["address"] == node.address and busiest["in_rate"] > busiest["out_rate"] > 0
    assert gateway.json(f"explain {node.address} {SERVER} 443/tcp")["fast"]
    assert "no-fastpath" in gateway.gwctl(f"explain {node2.address6} {SERVER6} 53/udp").stdout
    until(lambda: journal.entries("GWNAT_EVENT=start"), "the log")
    assert gateway.json(f"who {PUBLIC}:{server.getpeername()[1]} --at now")["node"] == node.address
    assert not findings(gateway)
    until(lambda: Counters.from_json(gateway.json("counters --watch --count 1"))[
        "eno2.fast.tx_bytes"], "a rate on the fast path")
    metrics = gateway.gwctl("counters --prometheus").stdout
    assert 'gwnat_declined_total{reason="opted_out"} 10\n' in metrics
    promtool(gateway, "check", "metrics", input=metrics, timeout=None)
    transfer.finish()


def test_counters_outlive_the_module(nat, node, outside, module):
    flow = UdpFlow(node, outside)
    wait_until_fast(nat, flow.exchange)
    readings = [nat.counters()]
    for upset in module.unload, module.load, nat.restart:
        upset()
        nat.gwctl("status")
        flow.exchange(20)
        readings.append(nat.counters())
        change = readings[-1] - readings[-2]
        assert min(change.values()) == 0 and change.total("eno1", "tx_packets") == 20


@pytest.mark.timed
def test_a_dump_lists_every_connection_and_outlives_a_detach(network, nat):
    crowd.send_flows(network, ((0, 2000 + number, 9) for number in range(2500)))
    module = ModuleSocket(nat)
    ports = {dict(answer)[genl.PORTS] for answer in module.call(genl.GET_CONNS, flags=genl.DUMP)}
    assert len(ports) == module.state(genl.CONNECTIONS) == 2500

    module.send(genl.GET_CONNS, flags=genl.DUMP)
    ModuleSocket(nat).call(genl.DETACH)
    assert 0 < len(module.answers()) < 2500


@pytest.fixture
def whole_kernel(nat):
    """Runs a command in the first namespace, where the shared tables are set, and undoes it."""
    enter = ["nsenter", "--net=/proc/1/ns/net"]
    names = ["net.netfilter.nf_conntrack_max", "net.netfilter.nf_conntrack_buckets",
             *(f"net.ipv4.neigh.default.gc_thresh{n}" for n in (1, 2, 3))]
    before = subprocess.check_output([*enter, "sysctl", *names])
    yield lambda command: subprocess.run([*enter, *command.split()], check=True)
    subprocess.run([*enter, "sysctl", "-qp-"], input=before, check=True)


def test_the_doctor_sees_tables_run_short(network, nat, whole_kernel):
    crowd.send_flows(network, ((number, 2000 + number, 9) for number in range(100)))
    nat.ip(*(f"neigh add 10.141.9.{n} lladdr 02:00:00:00:00:01 nud reachable dev eno2"
             for n in range(1, 60)))
    for setting, id, severity in [
            ("netfilter.nf_conntrack_max=120", "conntrack-full", "warning"),
            ("netfilter.nf_conntrack_max=100", "conntrack-full", "error"),
            ("netfilter.nf_conntrack_max=5000", "conntrack-small", "warning"),
            ("netfilter.nf_conntrack_buckets=1024", "conntrack-buckets", "warning"),
            ("ipv4.neigh.default.gc_thresh3=190", "neighbours-small", "warning"),
            ("ipv4.neigh.default.gc_thresh3=59", "neighbours-full", "error")]:
        whole_kernel(f"sysctl -qw net.{setting}")
        cure(nat, id, severity, sysctl="nsenter --net=/proc/1/ns/net sysctl")
