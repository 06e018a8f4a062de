"""Buffers and devices in states that a veth never shows. The modules of tests/kmod make them."""
import struct

import pytest

from lib.fastpath import overrule
from lib.hardware import Rig
from lib.network import PUBLIC


@pytest.fixture
def rig(network, nat):
    return Rig(network)


@pytest.mark.parametrize("oddity, arrives", [
    ("shared", True), ("extension", True), ("metadata", True), ("switched", False), ("lro", False)])
def test_an_odd_buffer_is_left_to_the_stack(rig, kernel_log, oddity, arrives):
    client = rig.flow().client
    kernel_log.allow_warning("LRO")
    rig.next_buffer_is(oddity, linear=28)
    assert bool(client.send()) == arrives
    assert client.declined("buffer")


def test_no_header_is_pulled_into_a_buffer_that_another_holds(rig):
    client = rig.flow().client
    rig.next_buffer_is("shared_paged")
    assert client.send() and client.declined("buffer")


def test_a_buffer_from_the_emergency_reserve_is_left_to_the_stack(rig):
    client = rig.flow().client
    rig.next_buffer_is("pfmemalloc")
    client.send()
    assert client.declined("buffer")


@pytest.mark.by_kernel
@pytest.mark.parametrize("six", [False, True], ids=["ipv4", "ipv6"])
def test_headers_in_a_page_are_read(rig, six):
    flow = rig.flow("tcp", six=six, tcp_options=b"\1\1\4\2")
    client, header = flow.client, 40 if six else 20
    for linear in 0, header, header + 8, header + 20:
        flow.warm()
        rig.next_buffer_is("paged", linear)
        assert client.send().checksums_are_right() and client.was_fast, linear

    unsent = b"\1\1\5\x0a" + struct.pack("!II", flow.server.seq, flow.server.seq + 9)
    rig.next_buffer_is("paged", header + 20)
    assert not client.send(b"", tcp_options=unsent) and client.change["tcp_window"] == 1

    # The card has summed it, and the head ends just before TCP's checksum.
    plain = rig.flow("tcp", six=six).client
    rig.next_buffer_is("summed_paged", header + 16)
    assert plain.send().checksums_are_right() and plain.was_fast


@pytest.mark.parametrize("direct", [0, 1], ids=["general", "direct"])
def test_the_driver_gets_a_clean_buffer(rig, direct):
    flow = rig.flow()
    flow.module.set(direct=direct)
    for oddity in "summed", "no_headroom", "paged":
        flow.warm()
        rig.next_buffer_is(oddity, linear=28)
        assert flow.client.send().checksums_are_right() and flow.client.was_fast, oddity
    flow.warm()
    rig.next_buffer_is("paged", linear=28)
    assert flow.client.send(checksum=0).payload == b"data"  # no wrong sum can save it


def test_a_checksum_is_not_judged_by_what_lies_past_the_head(rig):
    client = rig.flow().client
    right_for_zeroes = client.build(bytes(4))[:-4] + b"data"
    rig.next_buffer_is("paged", linear=28)
    assert not client.inject(right_for_zeroes) and client.declined("checksum")


def test_nothing_of_earlier_layers_reaches_the_driver(rig):
    flow = rig.flow()
    flow.module.set(direct=0)
    flow.warm()
    rig.next_buffer_is("used")
    assert flow.client.send() and flow.client.was_fast


def test_a_tunnelled_buffer_takes_the_general_tier(rig):
    client = rig.flow().client
    rig.next_buffer_is("tunnelled")
    assert client.send() and client.change["sent_general"] == 1


def test_a_driver_that_wants_the_route_gets_it(rig):
    client = rig.flow().client
    rig.act("keep_route")
    assert client.send() and client.was_fast


def test_a_device_that_is_going_down_gets_nothing(rig):
    client = rig.flow().client
    rig.act("flip_up")
    arrived = client.send()
    rig.act("flip_up")
    assert not arrived and client.was_fast


def test_a_dead_neighbour_is_looked_up_again(rig):
    client = rig.flow().client
    rig.act("flip_dead")
    client.send()
    rig.act("flip_dead")
    assert client.declined("route_changed")


def test_a_neighbour_with_no_cached_header_takes_the_general_tier(rig):
    client = rig.flow().client
    rig.act("forget_headers")
    assert client.send() and client.change["sent_general"] == 1


def test_listed_segments_are_left_to_the_stack_if_their_dscp_changes(rig):
    rig.gateway.nft("""table ip t { chain c { type filter hook forward priority 0
                           ip id 9 drop; ip dscp set af41; }; }""")
    overrule(rig.gateway)
    client = rig.flow().client
    rig.next_buffer_is("listed")
    assert not client.send(ident=9) and client.declined("buffer")


@pytest.mark.parametrize("qdisc", ["fq_codel", "pfifo_fast"])
def test_no_packet_overtakes_those_that_wait_for_a_full_ring(rig, qdisc):
    rig.gateway.tc(f"qdisc add dev eno1 root {qdisc}")
    flow = rig.flow()
    before = flow.module.stats()
    for number, state in enumerate(["stop", "stop", "start_quietly"]):
        rig.act(state)
        flow.client.injector.send(flow.client.build(bytes([number])))
    assert [flow.server.capture.next(src=PUBLIC).payload[0] for _ in range(3)] == [0, 1, 2]
    assert (flow.module.stats() - before)["fast"] == 3


@pytest.mark.parametrize("qdisc", ["fq_codel", "pfifo_fast"])
def test_a_qdisc_that_is_being_replaced_is_not_bypassed(rig, qdisc):
    rig.gateway.tc(f"qdisc add dev eno1 root {qdisc}")
    client = rig.flow().client
    rig.act("flip_deactivated")
    client.send()
    rig.act("flip_deactivated")
    assert client.change["sent_general"] == 1


@pytest.mark.parametrize("loop", ["loop", "loop_locked"])
def test_a_loop_of_devices_is_cut(rig, kernel_log, loop):
    client = rig.flow().client
    kernel_log.allow_warning("Dead loop on virtual device")
    rig.act(loop)
    assert client.send() and client.change["sent_general"] == 1
