"""A node's traffic is translated on the fast path, and nothing else gets through."""
import socket
import struct

import pytest

from lib import packet
from lib.fastpath import BOTH_WAYS, counted, wait_until_fast
from lib.network import PUBLIC, SERVER
from lib.traffic import Transfer, UdpFlow, connect, probe
from lib.wire import Capture, Injector, mac

MIB = 1 << 20


@pytest.fixture
def nat(gateway):
    """Just the README's two commands."""
    gateway.masquerade()
    return gateway


def test_status_says_that_the_fast_path_is_on(nat):
    assert nat.json("status")["fastpath"] == "on"


@pytest.mark.races
@pytest.mark.parametrize("direction", ["upload", "download"])
def test_bulk_tcp_arrives_intact_and_fast(nat, node, outside, direction):
    client, server = connect(node, outside)
    assert server.getpeername()[0] == PUBLIC
    ends, ingress, egress = (((client, server), "eno2", "eno1") if direction == "upload" else
                             ((server, client), "eno1", "eno2"))

    Transfer(*ends, size=64 * MIB).finish()

    counters = nat.counters()
    assert counters.total(egress, "tx_bytes") > 64 * MIB
    assert counters.fast_share(ingress, "rx_bytes") >= 0.99, str(counters)
    assert counters.fast_share(egress, "tx_bytes") >= 0.99, str(counters)
    assert counters[f"{ingress}.fast.tx_packets"], "the acknowledgements were not fast"


@pytest.mark.quick
@pytest.mark.parametrize("direct", ["on", "off"])
def test_each_transmit_tier_delivers_correct_packets(network, nat, node, outside, direct):
    network.disable_offloads()
    nat.gwctl(f"fastpath direct {direct}")
    flow = UdpFlow(node, outside, size=101)
    wait_until_fast(nat, flow.exchange)
    far, near = Capture(outside), Capture(node)

    change = counted(nat, lambda: flow.exchange(100))

    used, unused = ("direct", "general") if direct == "on" else ("general", "direct")
    assert change[f"events.sent_{used}"] >= 180
    assert change[f"events.sent_{unused}"] <= (10 if direct == "on" else 0)
    for capture, source, destination in (far, PUBLIC, SERVER), (near, SERVER, node.address):
        arrived = capture.drain(0, protocol="udp")
        assert [(p.src, p.dst, p.ttl) for p in arrived] == [(source, destination, 63)] * 100
        assert all(p.checksums_are_right() for p in arrived)


def test_two_nodes_share_a_udp_source_port(nat, node, node2, outside):
    server = outside.listen("udp", SERVER, 53)
    clients = [host.socket("udp", port=40000) for host in (node, node2)]
    seen = set()

    def ask_and_echo():
        for number, client in enumerate(clients):
            client.sendto(bytes([number]), (SERVER, 53))
            question, peer = server.recvfrom(16)
            seen.add(peer)
            server.sendto(question, peer)
            assert client.recv(16) == bytes([number])

    change = counted(nat, lambda: [ask_and_echo() for _ in range(100)])

    assert [address for address, _ in seen] == [PUBLIC, PUBLIC]
    assert min(change[key] for key in BOTH_WAYS) >= 180, str(change)


@pytest.mark.races
def test_two_nodes_share_a_tcp_source_port(network, nat, node, node2, outside):
    network.disable_offloads()  # so that the receivers verify the translated port's checksum
    pairs = [connect(host, outside, port=443, source_port=40000) for host in (node, node2)]
    assert len({server.getpeername() for _, server in pairs}) == 2

    transfers = [Transfer(*ends, size=MIB) for pair in pairs for ends in (pair, pair[::-1])]

    assert [transfer.finish() for transfer in transfers] == [MIB] * 4
    counters = nat.counters()
    assert counters.fast_share("eno1", "tx_bytes") > 0.75
    assert counters.fast_share("eno2", "tx_bytes") > 0.75


@pytest.mark.quick
def test_no_private_source_leaves(nat, node, outside):
    capture, injector = Capture(outside), Injector(node, mac(nat, "eno2"))
    client, server = connect(node, outside)
    ends = client.getsockname(), client.getpeername()
    transfer, flow = Transfer(client, server, rate=8 * MIB), UdpFlow(node, outside)
    wait_until_fast(nat, transfer.advance)
    flow.exchange(10)

    # What conntrack calls invalid is not translated: strays of this connection and of none.
    for source in ends[0], (node.address, 1):
        for flags in packet.RST, packet.FIN | packet.ACK, packet.SYN | packet.FIN, 0:
            injector.send(packet.tcp(source, ends[1], flags, seq=1, ack=1))
    transfer.advance()
    transfer.finish()
    nat.run("conntrack -F")
    flow.exchange(10)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.close()

    assert {p.src for p in capture.drain() if ":" not in p.src} == {PUBLIC}


@pytest.mark.parametrize("protocol", ["tcp", "udp"])
def test_the_outside_cannot_open_a_connection_inward(nat, node, outside, protocol):
    flow = UdpFlow(node, outside, source_port=40000)
    wait_until_fast(nat, flow.exchange)
    capture = Capture(node)

    assert probe(outside, node, node.address, 22, protocol) == "reject"
    assert probe(outside, node, PUBLIC, flow.seen[1], protocol, source=SERVER,
                 listen_port=40001) == "reject"

    assert not capture.drain(0, protocol=protocol)
    flow.exchange()
