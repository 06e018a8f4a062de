"""The test library against plain nftables: each instrument must be able to give each reading."""
import pytest

from lib import packet
from lib.gateway import MASQUERADING
from lib.network import INSIDE, INSIDE6, PUBLIC, SERVER
from lib.traffic import Transfer, UdpFlow, connect, probe
from lib.wire import Capture, Injector, mac


def test_probe_tells_the_three_verdicts_apart(network, node):
    network.gateway.nft("""
        table inet test {
            chain input {
                type filter hook input priority 0
                th dport 2 reject with icmpx admin-prohibited
                th dport 3 drop
            }
        }""")
    for address in INSIDE, INSIDE6:
        for protocol in "tcp", "udp":
            verdicts = [probe(node, network.gateway, address, port, protocol) for port in (1, 2, 3)]
            assert verdicts == ["accept", "reject", "drop"], (address, protocol)


def test_instruments_see_plain_masquerade(network, node, outside):
    network.gateway.masquerade_with_nftables()
    assert Transfer(*connect(node, outside), size=1 << 20).finish() == 1 << 20

    flow = UdpFlow(node, outside)
    assert (flow.send(100), flow.reply(100)) == (100, 100)
    [entry] = network.gateway.conntrack(protocol="udp")
    assert (entry.src, entry.reply_dst, entry.reply_dport) == (node.address, *flow.seen)

    capture, injector = Capture(outside), Injector(node, mac(network.gateway, "eno2"))
    injector.send(packet.udp((node.address, 5000), (SERVER, 53), b"odd", ttl=9))
    arrived = capture.next(dport=53)
    assert (arrived.src, arrived.ttl, arrived.payload) == (PUBLIC, 8, b"odd")
    assert arrived.checksums_are_right()
    assert not packet.Packet.parse(arrived.raw[:-1] + b"!").checksums_are_right()


def test_the_nat_fixture_starts_from_the_file_that_gwctl_would_write(gateway):
    gateway.masquerade_both_families()
    saved = gateway.config.read_text().splitlines()
    assert [line for line in saved if not line.startswith("#")] == MASQUERADING.splitlines()


def test_transfer_notices_wrong_data(network, node):
    client, server = connect(node, network.gateway)
    client.send(b"stray")
    with pytest.raises(AssertionError, match="wrong data"):
        Transfer(client, server, size=1000).finish()


def test_an_undeclared_kernel_warning_is_a_failure(kernel_log):
    with open("/dev/kmsg", "w") as log:
        log.write("<4>a warning on purpose\n")
    with pytest.raises(AssertionError, match="on purpose"):
        kernel_log.check()
