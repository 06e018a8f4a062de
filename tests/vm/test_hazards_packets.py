"""Ways in which fast paths have damaged packets, or skipped what the stack does to each."""
import socket
import struct
import time

import pytest

from lib import packet
from lib.network import PUBLIC, SERVER, SERVERS
from lib.traffic import TTL, Transfer, chat, connect, provoke_icmp, set_ip_option
from lib.wait import PATIENCE
from lib.wire import ETH_P_IP, ETH_P_IPV6, Capture, Injector, mac

pytest_plugins = ["lib.oracle"]

TIME_EXCEEDED = 11, 3  # in each family
ETH_P_8021Q, SO_TIMESTAMP = 0x8100, 29


def test_checksums(network, subject, node, node2, outside):
    network.disable_offloads()
    network.switch.run("ethtool -K gateway tx off")
    for device in "eno1", "eno2":
        subject.gateway.run(f"ethtool -K {device} gro on")

    for server in SERVERS:
        connect(node2, outside, server, 443, source_port=40000)  # takes the port
        captures = Capture(outside), Capture(node)
        ends = connect(node, outside, server, 443, source_port=40000)
        assert ends[1].getpeername()[1] != 40000
        subject.fast(lambda: [Transfer(*way, size=1 << 17).finish() for way in (ends, ends[::-1])])
        for capture in captures:
            assert {p.checksums_are_right() for p in capture.drain(0, protocol="tcp")} == {True}


def test_ttl(subject, outside):
    for flow, time_exceeded in zip(subject.flows(), TIME_EXCEEDED):
        capture = Capture(outside)
        set_ip_option(flow.client, TTL, 1)
        assert provoke_icmp(flow.client, flow.client.getpeername())[0] == time_exceeded
        set_ip_option(flow.client, TTL, 2)
        subject.fast(flow.exchange)
        assert {p.ttl for p in capture.drain(0, protocol="udp")} == {1}


@pytest.mark.parametrize("server, ethertype, ip_header",
                         [(SERVERS[0], ETH_P_IP, 20), (SERVERS[1], ETH_P_IPV6, 40)],
                         ids=["ipv4", "ipv6"])
def test_short_frames(network, subject, outside, server, ethertype, ip_header):
    capture, ends = Capture(outside), subject.connection(server)
    # From the last port, for the switch itself would drop some of them.
    injector = Injector(network.switch, mac(subject.gateway, "eno2"), "gateway")
    last = capture.drain(0, protocol="tcp")[-1]

    def segment(**fields):
        return packet.tcp(ends[0].getsockname(), ends[0].getpeername(), packet.ACK, last.seq,
                          last.ack, tcp_options=b"\1" * 4, ttl=9, **fields)

    def send_each_cut():
        tag = struct.pack("!HH", 0, ethertype)
        for size in range(len(segment())):
            honest = segment(length=size if ip_header == 20 else max(size - 40, 0))
            for frame in ((segment()[:size], ethertype), (honest[:size], ethertype),
                          ((tag + segment())[:size], ETH_P_8021Q)):
                injector.send(*frame)
                if size >= ip_header:
                    chat(*ends, rounds=1, size=1)  # renews the leases

    injector.send(segment())
    assert capture.next(ttl=8)
    subject.declines("malformed", send_each_cut)
    subject.fast(lambda: chat(*ends))
    assert not capture.drain(0, ttl=8)


def test_skipped_marks(subject, outside):
    gateway = subject.gateway
    # Only the filter leads to the fourth band.
    gateway.tc("qdisc add dev eno1 root handle 1: prio bands 4",
               "qdisc add dev eno1 parent 1:4 handle 4: pfifo limit 100",
               "filter add dev eno1 parent 1: handle 7 fw classid 1:4")
    gateway.nft("""table inet t { chain c { type filter hook forward priority mangle
                       meta mark set 7; ip dscp set af41; ip6 dscp set af41; }; }""")
    capture = Capture(outside)

    for flow in subject.flows():
        def send_1000():
            assert flow.send(1000, PATIENCE) == 1000
        subject.fast(send_1000, ["eno1"])

    arrived = capture.drain(0, protocol="udp")
    assert {p.tos for p in arrived} == {0x88}
    assert gateway.qdiscs("eno1")["4:"]["packets"] == len(arrived)


RATE = BURST = 10000  # bytes a second, and bytes
LIMITS = {
    "police": ["qdisc add dev eno2 ingress",
               "filter add dev eno2 ingress protocol ip matchall "
               f"action police rate {RATE}bps burst {BURST} drop"],
    "shape": [f"qdisc add dev eno1 root tbf rate {RATE}bps burst {BURST} limit {BURST}"]}


@pytest.mark.parametrize("limit", LIMITS)
def test_shaping(subject, outside, limit):
    subject.gateway.tc(*LIMITS[limit])
    flow, capture = subject.flow(SERVER), Capture(outside)
    start = time.monotonic()

    subject.fast(lambda: [flow.client.send(bytes(1000)) for _ in range(200)], ["eno1"])

    passed = sum(len(p.payload) for p in capture.drain(0, src=PUBLIC))
    assert 0 < passed <= BURST + RATE * (time.monotonic() - start)


def test_timestamps(subject):
    """fq would take the time of arrival for a time to leave, decades away."""
    subject.gateway.socket("udp").setsockopt(socket.SOL_SOCKET, SO_TIMESTAMP, 1)
    subject.gateway.tc("qdisc add dev eno1 root handle 1: fq")

    for flow in subject.flows():
        subject.fast(lambda: flow.exchange(10))

    fq = subject.gateway.qdiscs("eno1")["1:"]
    assert fq["packets"] >= 20 and (fq["drops"], fq["throttled"]) == (0, 0)
