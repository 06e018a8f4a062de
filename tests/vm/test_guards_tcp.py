"""Conntrack judges a TCP connection after a lease just as if it had seen every segment."""
import struct
import time

import pytest

from lib import links
from lib.fastpath import counted
from lib.kernel import LINUX
from lib.network import link
from lib.packet import ACK, FIN, RST, SYN
from lib.scripted import CLIENT, Flow
from lib.traffic import Transfer, connect
from lib.wait import until
from lib.wire import Injector, mac

WINDOW = 2000
SACK_PERMITTED = b"\1\1\4\2"
LARGEST_SCALE = b"\1\3\3\x0e"
FIVE_DAYS = 432000


@pytest.fixture
def flow(site):
    """It has sent several windows each way behind conntrack's back."""
    flow = Flow(site, "tcp", window=WINDOW, tcp_options=SACK_PERMITTED).warm(window=WINDOW)
    for _ in range(6):
        for end in flow.client, flow.server:
            assert end.send(bytes(1000), window=WINDOW) and end.was_fast
    return flow


def sack(left, right):
    return b"\1\1\5\x0a" + struct.pack("!II", left % 2**32, right % 2**32)


@pytest.mark.by_kernel
@pytest.mark.parametrize("first", ["client", "server"])
def test_conntrack_is_in_step_after_a_lease(nat, flow, first):
    flow.module.set(enabled=0)
    end = getattr(flow, first)
    assert end.send(window=WINDOW) and end.peer.send(window=WINDOW) and not end.was_fast


def test_a_slow_acknowledgement_of_fast_data_passes(flow):
    assert flow.server.send(b"", window=WINDOW, tos=0x20)
    assert flow.server.change["input_changed"] == 1


@pytest.mark.by_kernel
def test_data_past_the_window_is_dropped(flow):
    assert flow.client.send(b"", window=WINDOW)  # so that only the sequence number is news
    assert not flow.client.inject(flow.client.build(seq=flow.client.seq + 3 * WINDOW))
    assert flow.client.change["tcp_window"] == 1
    assert flow.client.send()


def test_an_acknowledgement_of_unsent_data_is_dropped(flow):
    assert not flow.server.inject(flow.server.build(ack=flow.client.seq + 1))
    assert flow.server.change["tcp_window"] == 1


def test_a_selective_acknowledgement_is_fast_unless_of_unsent_data(flow):
    sent = flow.client.seq
    assert flow.server.send(b"", ack=sent - 900, tcp_options=sack(sent - 500, sent))
    assert flow.server.was_fast
    assert not flow.server.send(b"", ack=sent, tcp_options=sack(sent, sent + 1))


def test_a_retransmission_is_fast(flow):
    assert flow.client.inject(flow.client.build(bytes(1000), seq=flow.client.seq - 1000))
    assert flow.client.was_fast


@pytest.mark.parametrize("field", ["seq", "ack"])
def test_an_ancient_segment_is_left_to_conntrack(flow, field):
    assert flow.client.send(b"", window=WINDOW)
    now = flow.client.seq if field == "seq" else flow.server.seq
    flow.client.inject(flow.client.build(**{field: now - 100000}))
    assert flow.client.change["tcp_window"] == 1


@pytest.mark.parametrize("flags", [RST, RST | ACK, FIN | ACK])
@pytest.mark.parametrize("offset", [1 << 20, -(1 << 30)])
def test_a_forged_close_closes_nothing(flow, flags, offset):
    flow.server.inject(flow.server.build(b"", flags=flags, seq=flow.server.seq + offset))
    assert flow.server.change["tcp_flags"] == 1 and flow.entry().state == "ESTABLISHED"
    flow.warm(window=WINDOW)


def test_a_genuine_reset_closes_the_entry(flow):
    assert flow.server.send(b"", flags=RST)
    assert flow.entry().state == "CLOSE"


@pytest.mark.by_kernel
def test_conntrack_sees_the_whole_of_a_close(flow):
    for end in flow.client, flow.server:
        assert end.send(b"", flags=FIN | ACK)
        end.seq += 1
        assert end.peer.send(b"") and not end.peer.was_fast
    assert flow.entry().state == "TIME_WAIT"


@pytest.mark.parametrize("flags", [SYN, SYN | FIN | ACK, 0])
def test_odd_flags_go_to_conntrack(flow, flags):
    flow.client.inject(flow.client.build(b"", flags=flags))
    assert flow.client.change["tcp_flags"] == 1 and not flow.client.was_fast
    assert flow.server.send(b"") and flow.server.change["no_lease"] == 1


def test_an_idle_connection_keeps_the_established_timeout(flow):
    # Conntrack sees this data, and shortens the timeout; it does not see the acknowledgement.
    assert flow.server.send(window=WINDOW, tos=0x20) and not flow.server.was_fast
    assert flow.client.send(b"", window=WINDOW) and flow.client.was_fast
    # If the server's segment has earned no lease, the end of the client's restores it.
    until(lambda: FIVE_DAYS - 30 < flow.entry().timeout <= FIVE_DAYS, "the long timeout")


def test_an_answer_may_come_in_by_a_device_that_has_never_forwarded(nat, outside, flow):
    link(nat, "eno3", [], outside, "eth1", [])
    assert flow.warm(window=WINDOW).client.send(window=WINDOW) and flow.client.was_fast
    flow.server.injector = Injector(outside, mac(nat, "eno3"), "eth1")
    assert flow.server.send(b"", window=WINDOW) and not flow.server.was_fast


def test_a_connection_picked_up_in_mid_stream_is_fast_beyond_its_window(nat, flow):
    nat.run(f"conntrack -D -s {CLIENT}")
    flow.warm(window=WINDOW)
    assert flow.client.inject(flow.client.build(seq=flow.client.seq + 9 * WINDOW))
    assert flow.client.was_fast


@pytest.mark.by_kernel
def test_a_sender_whom_conntrack_ignores_after_an_overshoot_is_slow(site):
    flow = Flow(site, "tcp").warm()
    assert flow.client.send() and flow.client.was_fast
    if not flow.server.inject(flow.server.build(seq=flow.server.seq + 100000, tos=0x20)):
        # Older kernels drop it, and learn nothing from it.
        assert LINUX < (6, 1) and flow.client.send() and flow.client.was_fast
        return
    assert flow.client.send() and flow.client.declined("tcp_window")
    flow.server.send(b"")
    for _ in range(3):
        assert flow.client.send() and not flow.client.was_fast


@pytest.mark.parametrize("six", [False, True], ids=["ipv4", "ipv6"])
def test_answers_that_come_through_an_ifb_are_fast_and_none_is_lost(network, nat, six):
    flow = Flow(network, "tcp", six).warm()
    nat.ip("link add ifb9 up type ifb")
    nat.tc("qdisc add dev eno1 ingress",
           "filter add dev eno1 ingress matchall action mirred egress redirect dev ifb9")
    flow.warm()
    for _ in range(20):
        for end in flow.client, flow.server:
            assert end.send(bytes(1000)) and end.was_fast
    assert int(nat.read("/sys/class/net/ifb9/statistics/tx_packets")) >= 20
    assert flow.server.send(b"", flags=FIN | ACK) and flow.entry().state == "FIN_WAIT"


@pytest.mark.timed
def test_a_lease_ends_on_time_once_its_sender_resends(network, nat):
    client = Flow(network, "tcp").warm().client
    time.sleep(4.2)
    assert client.send() and client.was_fast
    client.seq -= len(b"data")
    assert client.send() and client.was_fast
    assert client.send() and not client.was_fast


@pytest.mark.parametrize("leaps", [4, 9], ids=["past_2_gib", "past_4_gib"])
@pytest.mark.parametrize("flags, state", [(FIN | ACK, "FIN_WAIT"), (RST, "CLOSE")])
def test_a_close_is_honoured_after_gigabytes_in_one_lease(site, leaps, flags, state):
    """Each leap stands for a window's worth of data, which takes 16 ms at 400 Gbit/s."""
    flow = Flow(site, "tcp", tcp_options=LARGEST_SCALE).warm()
    for _ in range(leaps):
        flow.server.seq += 3 << 28
        for end in flow.server, flow.client:
            assert end.send() and end.was_fast
    assert flow.server.send(b"", flags=flags)
    assert flow.entry().state == state


def test_no_data_is_fast_while_br_netfilter_shows_conntrack_the_answers_first(network, nat, node,
                                                                              outside):
    nat.run("modprobe br_netfilter")
    nat.defer(nat.run, "rmmod br_netfilter")
    nat.gwctl(f"zone add internal --interface {links.stack_inside(network, 'bridge')}")
    client, server = connect(node, outside)
    change = counted(nat, lambda: Transfer(server, client, size=1 << 20).finish())
    assert change["declined.buffer"] and not change["eno1.fast.rx_packets"]
    assert not nat.nft_counter("gwnat", "invalid_forward")["packets"]
