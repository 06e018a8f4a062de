"""
Paged, summed and merged buffers go straight to a driver that can take them, and to no other. The
driver of tests/kmod/strict_driver.c warns of what it should not get, and cuts the rest as a card.
"""
import random

import pytest

from lib.frames import Tap
from lib.kernel import LINUX, load_test_module
from lib.packet import ACK, PSH, Packet
from lib.stacked import BOND, CARDS, CHECKSUM_WAS_RIGHT, UPLINK, VLAN

SHAPES = {"plain": {"bond": None, "vlan": None}, "vlan_on_bond": {}}
SEGMENT = 200
DATA = random.Random(0).randbytes(60 * SEGMENT)
CWR = 0x80


class Offloads:
    """The buffers come in by `inlet`, and the strict driver has the device on the other side."""

    def __init__(self, stack, shape, inlet=UPLINK):
        self.stack, self.gateway, self.inlet = stack, stack.gateway, inlet
        stack.build(**SHAPES[shape]).open_flows()
        self.outlet = CARDS[0] if inlet == UPLINK else UPLINK
        self.senders = [end for flow in stack.flows for end in flow.ends if end.device == inlet]
        load_test_module(self.gateway, "strict_driver", f"device={self.outlet}", "offloading=1")

    def set(self, module, **parameters):
        for name, value in parameters.items():
            self.gateway.write(f"/sys/module/{module}/parameters/{name}", f"{value}\n")

    def withdraw(self, features):
        """Under leases, and with no event."""
        self.stack.warm()
        self.set("strict_driver", withdrawn=features)


class Singles(Offloads):
    def __init__(self, *args):
        super().__init__(*args)
        load_test_module(self.gateway, "odd_buffers", f"device={self.inlet}", "lasting=1")

    def check(self, oddity, general=0, linear=64):
        """A packet of each flow must arrive right, and so many by the general tier."""
        self.set("odd_buffers", oddity=oddity, linear=linear)
        kernel = self.stack.check({"sent_direct": 8 - general, "sent_general": general})
        assert len(kernel.frames(self.outlet)) == 4


class Bursts(Offloads):
    def __init__(self, *args):
        super().__init__(*args)
        self.senders = [end for end in self.senders if end.protocol == "tcp"]
        self.gateway.run(f"ethtool -K {self.inlet} gro on")
        load_test_module(self.gateway, "merging_card", f"device={self.inlet}")

    def refuse_chains(self):
        """As nearly every card does, and no veth."""
        for card in self.stack.cards:
            self.gateway.run(f"ethtool -K {card} tx-scatter-gather-fraglist off")

    def _segments(self, end, size, first_flags, id_step):
        starts = range(0, size, SEGMENT)
        for number, start in enumerate(starts):
            flags = ACK | first_flags * (start == 0) | PSH * (start == starts[-1])
            yield end.frame(DATA[start:min(start + SEGMENT, size)], flags,
                            ident=(0xfff0 + number * id_step) % 2**16)

    def check(self, layout, segments, tier, buffers=1, first_flags=0, id_step=1, way=None):
        """Each family's segments must be merged, leave in so many buffers, and arrive as sent."""
        size = int(segments * SEGMENT)

        def burst():
            self.stack.send([end.peer.frame(b"") for end in self.senders])
            for end in self.senders:
                self.set("merging_card", act="gather")
                self.stack.send(self._segments(end, size, first_flags, id_step))
                with self.stack.settling():
                    self.set("merging_card", act=layout)

        usual = {"sent_direct": 2, "sent_general": 0}  # the acknowledgements
        usual[f"sent_{tier}"] += 2 * buffers
        # A VLAN counts buffers, and the kernel splits a chain in other places than we do.
        but_for = [(VLAN, "tx_packets"), (VLAN, "tx_bytes")] if buffers > 1 else []
        kernel = self.stack.check(way or usual, burst, but_for)
        for end in self.senders:
            frames = kernel.arrived[self.outlet, end.own[1]]
            arrived = [Packet.parse(frame.data) for frame in frames]
            assert [p.seq for p in arrived] == list(range(0, size, SEGMENT))
            assert b"".join(p.payload for p in arrived) == DATA[:size]
            assert {p.checksum for p in arrived} == {CHECKSUM_WAS_RIGHT}
        return kernel


@pytest.mark.parametrize("shape", SHAPES)
def test_a_paged_or_unfinished_packet_is_direct_if_the_driver_can_take_it(stack, shape):
    singles = Singles(stack, shape)
    for oddity in "paged", "summed", "summed_paged", "unfinished":
        singles.check(oddity)
    singles.check("summed_paged", linear=0)
    singles.withdraw("sg")
    singles.check("paged", general=4)
    singles.withdraw("checksum")
    singles.check("unfinished", general=4)
    singles.check("summed_paged")
    singles.withdraw("nothing")
    singles.set("strict_driver", act="sum_only_ipv4")
    singles.check("unfinished", general=2)


@pytest.mark.parametrize("shape, inlet", [("plain", UPLINK), ("vlan_on_bond", CARDS[0])])
def test_a_card_s_sum_is_judged_as_the_stack_does(stack, shape, inlet):
    singles = Singles(stack, shape, inlet)
    stack.gateway.nft("insert rule inet plain forward ct state invalid drop")

    def passes(oddity, change, fast):
        """How many arrive, of a packet from each sender that has been changed on its way."""
        def send():
            frames = [end.frame(b"short") for end in singles.senders]
            stack.send(frame._replace(data=change(frame.data)) for frame in frames)
            if not fast:  # they are lost, and the peers must not acknowledge them
                for end in singles.senders:
                    end.seq -= len(b"short")
        singles.set("odd_buffers", oddity=oddity, linear=24)
        stack.warm()
        return len(stack.check({"fast": fast}, send).frames(singles.outlet))

    def corrupt(data):
        return data[:-1] + b"?"

    def pad(data):
        return data + b"padding"

    def hide_in_padding(data):
        """The sum of the whole frame is right."""
        return data[:-3] + bytes(2) + data[-1:] + b"\0" + data[-3:-1]

    def hide_in_header(data):
        """The same. IPv4's ID or IPv6's flow label is zero, and takes the lost bytes."""
        at = 4 if data[0] >> 4 == 4 else 2
        return data[:at] + data[-3:-1] + data[at + 2:-3] + bytes(2) + data[-1:]

    for oddity in "summed", "summed_paged":
        assert passes(oddity, corrupt, fast=0) == 0
        assert passes(oddity, pad, fast=4) == 4
    assert passes("summed", hide_in_padding, fast=0) == 0
    assert passes("summed", hide_in_header, fast=0) == 0
    assert passes("missummed", bytes, fast=4) == 4
    stack.gateway.set_sysctls({"net.netfilter.nf_conntrack_checksum": 0})
    assert passes("summed", corrupt, fast=4) == 4


@pytest.mark.by_kernel
@pytest.mark.parametrize("shape", SHAPES)
def test_a_merged_buffer_is_direct_if_the_driver_can_cut_it(stack, shape):
    bursts = Bursts(stack, shape)
    kernel = bursts.check("one_page", 5.5, "direct")
    assert kernel.qdiscs[CARDS[0], "root", "packets"] == 12
    for features in "tso", "sg", "checksum":
        bursts.withdraw(features)
        bursts.check("one_page", 3, "general")
    bursts.withdraw("nothing")
    stack.gateway.ip(f"link set {CARDS[0]} gso_max_segs 4")
    bursts.check("one_page", 4, "direct")
    bursts.check("one_page", 5, "general")
    stack.gateway.ip(f"link set {CARDS[0]} gso_max_size {4 * SEGMENT}")
    # Older kernels leave this limit to the sender.
    bursts.check("one_page", 4, "general" if LINUX >= (5, 10) else "direct")
    # Only the stack can vouch for the sizes that a virtual machine claims.
    load_test_module(stack.gateway, "odd_buffers", f"device={UPLINK}", "oddity=guest", "lasting=1")
    bursts.check("one_page", 3, "general")
    bursts.set("strict_driver", act="trust_guests")
    bursts.check("one_page", 3, "general")


def test_a_merged_buffer_comes_in_by_a_vlan_on_a_bond(stack):
    way = {"received_direct": 2, "sent_direct": 4}
    kernel = Bursts(stack, "vlan_on_bond", CARDS[0]).check("one_page", 5.5, "direct", way=way)
    assert kernel.devices[VLAN, "rx_packets"] == 2


def test_a_merged_buffer_gets_its_tag_without_offload(stack):
    bursts = Bursts(stack, "vlan_on_bond")
    stack.gateway.run(f"ethtool -K {CARDS[0]} txvlan off")
    assert {frame.tags[0].id for frame in bursts.check("one_page", 5.5, "direct").inward} == {7}


def test_an_upper_device_without_tso_gets_its_way(stack):
    bursts = Bursts(stack, "vlan_on_bond")
    for layer in VLAN, BOND:
        stack.gateway.run(f"ethtool -K {layer} tso off")
        assert bursts.check("one_page", 3, "general").devices[VLAN, "tx_packets"]
        stack.gateway.run(f"ethtool -K {layer} tso on")


@pytest.mark.by_kernel
@pytest.mark.parametrize("shape", SHAPES)
def test_a_chain_of_buffers_arrives_as_the_same_segments(stack, shape):
    bursts = Bursts(stack, shape)
    bursts.check("one_page", 20, "direct")
    bursts.refuse_chains()
    bursts.check("one_page", 40.5, "direct", buffers=3)
    bursts.check("one_page", 17.5, "direct", buffers=2)
    bursts.check("one_page", 20, "direct", buffers=2, id_step=0)
    bursts.check("three_pages", 11, "direct", buffers=3)
    bursts.check("tight_page", 20, "direct", buffers=2)
    bursts.check("linear", 3.5, "direct", buffers=4)


@pytest.mark.by_kernel
def test_a_chain_that_cannot_be_split_is_left_to_the_stack(stack):
    bursts = Bursts(stack, "vlan_on_bond")
    bursts.withdraw("fraglist")
    bursts.check("one_page", 20, "general")
    bursts.refuse_chains()
    bursts.check("tight_linear", 3, "general")
    # Only the first segment may say CWR. With Accurate ECN, GRO leaves that one on its own.
    if LINUX < (6, 15):
        bursts.check("one_page", 20, "general", first_flags=CWR)
    # A capture holds the links too, and must find them unchanged.
    stack.taps = [Tap(stack.gateway, UPLINK)]
    way = {"sent_direct": 0, "sent_general": 4}
    assert bursts.check("one_page", 20, "general", way=way).tapped
