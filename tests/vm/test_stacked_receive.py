"""Frames skip the receive rounds of a bond and a VLAN only if nothing would tell the difference."""
import socket
import struct

import pytest

from lib import packet
from lib.frames import DOT1AD, Frame, Tag
from lib.kernel import load_test_module
from lib.network import INSIDE, INSIDE6
from lib.packet import Packet
from lib.stacked import BOND, CARDS, INSIDE_MAC, SHAPES, TAG, VLAN

IP_PKTINFO, AF41 = 8, 0x88
OTHER_MAC = bytes([2, 0, 0, 0, 9, 9])


def from_clients(stack, **changes):
    """An action: a datagram of each family, in a frame that has these fields changed."""
    frames = [flow.client.frame()._replace(**changes) for flow in stack.flows[:2]]
    return lambda: stack.send(frames)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_gateway_s_own_traffic_comes_up_by_the_top_device(stack, shape):
    stack.build(**SHAPES[shape], flows=2).open_flows()
    index = int(stack.gateway.read(f"/sys/class/net/{stack.top}/ifindex"))
    for flow, address in zip(stack.flows, (INSIDE, INSIDE6)):
        client, sock = flow.client, stack.gateway.socket("udp", address, 53)
        sock.setsockopt(*((socket.IPPROTO_IPV6, socket.IPV6_RECVPKTINFO) if flow.six else
                          (socket.IPPROTO_IP, IP_PKTINFO)), 1)

        def ask():
            stack.send([Frame.around(packet.udp(client.own, (address, 53), b"question"),
                                     client.device, *client.macs, client.tags)])
            data, [(_, _, details)], _, peer = sock.recvmsg(99, 99)
            assert (data, peer[:2]) == (b"question", client.own)
            assert struct.unpack_from("16xi" if flow.six else "i", details) == (index,)
        assert stack.check({"received_direct": 1, "fast": 0}, ask).devices[stack.top, "rx_packets"]


@pytest.mark.parametrize("shape", ["vlan", "vlan_on_bond"])
def test_frames_that_are_not_the_vlan_s_are_not_forwarded(stack, shape):
    stack.build(**SHAPES[shape], flows=2).open_flows()
    # The parent has no address, so whatever stays there fails this test.
    stack.gateway.nft("""table inet t { chain c { type filter hook prerouting priority 0
                             fib saddr . iif oif missing drop; }; }""")
    for changes in ({"tags": (Tag(8),)}, {"tags": (Tag(7, protocol=DOT1AD),)}, {"tags": ()},
                    {"tags": (Tag(0, 3),)}, {"tags": (TAG, Tag(8))}, {"destination": OTHER_MAC},
                    {"destination": b"\xff" * 6}, {"destination": b"\1\0\x5e\0\0\1"}):
        stack.warm()
        assert not stack.check({"fast": 0}, from_clients(stack, **changes)).outward, changes


def test_each_tag_finds_its_own_vlan(stack):
    stack.build(flows=6)
    tags = [TAG, Tag(4094), Tag(7, protocol=DOT1AD)]
    stack.gateway.ip(f"link add high link {BOND} up type vlan id 4094",
                     f"link add service link {BOND} up type vlan id 7 protocol 802.1ad")
    for number, flow in enumerate(stack.flows):
        device, flow.client.tags = (VLAN, "high", "service")[number // 2], (tags[number // 2],)
        stack.gateway.ip(f"route add {flow.client.own[0]} dev {device}",
                         f"neigh replace {flow.client.own[0]} lladdr {flow.mac.hex(':')} "
                         f"dev {device}")
    kernel = stack.open_flows().check({"received_direct": 6, "fast": 12})
    assert [kernel.devices[name, "rx_packets"] for name in (VLAN, "high", "service")] == [2] * 3
    assert {frame.tags for frame in kernel.inward} == {(tag,) for tag in tags}


def test_a_vlan_with_an_address_of_its_own_gets_its_frames(stack):
    stack.build(flows=2).open_flows().warm()
    stack.gateway.ip(f"link set {VLAN} address {OTHER_MAC.hex(':')}", *stack.addresses(VLAN))
    for flow in stack.flows:
        flow.client.macs = OTHER_MAC, flow.mac
    kernel = stack.check({"sent_direct": 4})
    assert len(kernel.outward) == 2 and {frame.source for frame in kernel.inward} == {OTHER_MAC}


def test_the_ingress_priority_map_applies(stack):
    stack.build(vlan="ingress-qos-map 3:5 0:2", flows=2).open_flows()
    stack.gateway.nft("""table inet t { chain c { type filter hook prerouting priority 0
                             meta priority 0:5 ip dscp set af41
                             meta priority 0:5 ip6 dscp set af41; }; }""")

    def marks(priority):
        stack.tag_with(Tag(7, priority))
        return {Packet.parse(frame.data).tos for frame in stack.check(stack.way()).outward}
    assert marks(3) == {AF41}
    stack.warm()
    assert marks(4) == {0}
    stack.warm().gateway.ip(f"link set {VLAN} type vlan ingress-qos-map 4:5")
    assert marks(4) == {AF41}


def test_frames_on_an_inactive_member_are_not_forwarded(stack):
    stack.build(flows=2).open_flows().warm()
    assert stack.bonding("active_slave") == CARDS[0]
    kernel = stack.check({"fast": 0, "received_direct": 0}, from_clients(stack, device=CARDS[1]))
    assert not kernel.outward and kernel.devices[CARDS[1], "rx_packets"] == 2


def test_a_vlan_that_is_down_gets_nothing(stack):
    stack.build(flows=2).open_flows().warm()
    stack.gateway.ip(f"link set {VLAN} down")
    kernel = stack.check({"fast": 0}, from_clients(stack))
    assert not kernel.outward and not kernel.devices[VLAN, "rx_packets"]


@pytest.mark.parametrize("shape", ["vlan", "bond"])
def test_a_buffer_that_another_holds_takes_the_kernel_s_rounds(stack, shape):
    stack.build(**SHAPES[shape], flows=2).open_flows()
    load_test_module(stack.gateway, "odd_buffers", "oddity=shared", "lasting=1")
    assert len(stack.check({"received_direct": 0, "fast": 4}).outward) == 2


def test_a_member_s_own_vlan_comes_before_the_bond_s(stack):
    stack.build(flows=2).open_flows().warm()
    stack.gateway.ip(f"link add own link {CARDS[0]} up type vlan id 7")
    kernel = stack.check({"received_direct": 0, "fast": 4})
    assert (kernel.devices["own", "rx_packets"], kernel.devices[VLAN, "rx_packets"]) == (2, 0)
    stack.gateway.ip("link del own")
    assert stack.check(stack.way()).devices[VLAN, "rx_packets"] == 2


def test_a_bond_in_a_bridge_gives_its_frames_to_the_bridge(stack):
    stack.build(vlan=None, flows=2).open_flows().warm()
    stack.gateway.ip(f"addr flush dev {BOND} scope global",
                     "link add upper up type bridge mcast_snooping 0",
                     f"link set {BOND} master upper", *stack.addresses("upper"))
    assert stack.check({"received_direct": 0, "fast": 4}).devices["upper", "rx_packets"] == 2
    stack.gateway.ip("link del upper", *stack.addresses(BOND))
    assert len(stack.check(stack.way()).outward) == 2


@pytest.mark.parametrize("upper", ["bridge", "macvlan", "vlan"])
def test_a_device_on_top_of_the_vlan_gets_its_frames(stack, upper):
    stack.build(flows=2)
    own_mac = OTHER_MAC if upper == "macvlan" else INSIDE_MAC
    stack.gateway.ip(f"addr flush dev {VLAN} scope global", *{
        "bridge": ["link add upper up type bridge mcast_snooping 0",
                   f"link set {VLAN} master upper"],
        "macvlan": [f"link add upper link {VLAN} address {own_mac.hex(':')} up type macvlan"],
        "vlan": [f"link add upper link {VLAN} up type vlan id 8"]}[upper],
        *stack.addresses("upper"))
    stack.top, tags = "upper", (TAG, Tag(8)) if upper == "vlan" else (TAG,)
    for flow in stack.flows:
        flow.client.macs, flow.client.tags = (own_mac, flow.mac), tags
    kernel = stack.open_flows().check({"fast": 4})
    assert kernel.devices["upper", "rx_packets"] == len(kernel.outward) == 2
    assert [frame.tags for frame in kernel.inward] == [tags] * 2
