"""Each way of routing and translating is fast in both directions, and in both families."""
from functools import partial

import pytest

from lib import links, packet
from lib.fastpath import DEVICES, converse, mostly_fast
from lib.links import SECOND_PUBLIC, SECOND_ROUTER
from lib.network import INSIDE, INSIDE6, PUBLIC, PUBLIC6, ROUTER, ROUTER6, SERVERS
from lib.traffic import UdpFlow
from lib.wait import until
from lib.wire import Capture, Injector, mac

ROCE_PORT, ROCE_DSCP = 4791, 26
PUBLICS, ROUTERS = (PUBLIC, PUBLIC6), (ROUTER, ROUTER6)


@pytest.fixture(params=[0, 1], ids=["ipv4", "ipv6"])
def six(request):
    """An index into a pair of addresses."""
    return request.param


def address_of(host, six):
    return (host.address, host.address6)[six]


def bracketed(address):
    return f"[{address}]" if ":" in address else address


def seen_fast(gateway, *args, devices=DEVICES, **options):
    return converse(partial(mostly_fast, gateway, devices=devices), *args, **options)


def forward_port(gateway, host, six):
    gateway.gwctl(["zone", "add", "external", *(
        f"--forward-port={bracketed(PUBLICS[six])}:2222/{protocol}:"
        f"{bracketed(address_of(host, six))}:22" for protocol in ("tcp", "udp"))])


def test_routed(gateway, node, outside, six):
    gateway.gwctl("zone add public --interface eno1")
    gateway.gwctl("zone add internal --interface eno2 --forward-to public")
    gateway.gwctl("settings --forward-ipv6 on")
    assert seen_fast(gateway, node, outside, SERVERS[six]) == address_of(node, six)


def test_masqueraded(nat, node, outside, six):
    assert seen_fast(nat, node, outside, SERVERS[six]) == PUBLICS[six]


def test_snat(nat, node, outside, six):
    address = ("198.51.100.3", "2001:db8:1::3")[six]
    nat.ip(f"addr add {address} dev eno1")
    nat.gwctl(f"zone add external --snat {address_of(node, six)}={address}")
    assert seen_fast(nat, node, outside, SERVERS[six]) == address


def test_port_forward(nat, node, outside, six):
    forward_port(nat, node, six)
    assert seen_fast(nat, outside, node, PUBLICS[six], 2222, listen_port=22) == ROUTERS[six]


def test_hairpin(nat, node, node2, six):
    forward_port(nat, node2, six)
    seen = seen_fast(nat, node, node2, PUBLICS[six], 2222, listen_port=22, devices=["eno2"])
    assert seen == (INSIDE, INSIDE6)[six]


def test_ecmp_keeps_each_flow_on_the_uplink_that_the_stack_chose(network, nat, node, outside, six):
    links.add_uplink(network)
    nat.gwctl("zone add external --interface eno3")
    nat.set_sysctls({f"net.ipv{(4, 6)[six]}.fib_multipath_hash_policy": 1})
    nat.ip(f"route add {SERVERS[six]} nexthop via {ROUTERS[six]} nexthop via {SECOND_ROUTER[six]}")
    flows = {}

    def open_another():
        flow = UdpFlow(node, outside, SERVERS[six])
        flow.exchange(3)
        flows[{PUBLICS[six]: "eno1", SECOND_PUBLIC[six]: "eno3"}[flow.seen[0]]] = flow
        return len(flows) == 2
    until(open_another, "a flow on each uplink")

    for used, unused in ("eno1", "eno3"), ("eno3", "eno1"):
        change = mostly_fast(nat, lambda: flows[used].exchange(8), ["eno2", used])
        assert (change.total(used, "tx_packets"), change.total(unused, "tx_packets")) == (8, 0)


def test_a_routing_rule_gives_one_node_another_uplink(network, nat, node, node2, outside, six):
    links.add_uplink(network)
    nat.gwctl("zone add external --interface eno3")
    nat.ip(f"route add default via {SECOND_ROUTER[six]} table 7")
    nat.run(f"ip -{(4, 6)[six]} rule add from {address_of(node2, six)} table 7")
    assert seen_fast(nat, node, outside, SERVERS[six]) == PUBLICS[six]
    assert seen_fast(nat, node2, outside, SERVERS[six],
                     devices=["eno2", "eno3"]) == SECOND_PUBLIC[six]


def test_udp_streams_that_are_never_answered(nat, node, outside, six):
    forward_port(nat, node, six)
    outward = UdpFlow(node, outside, SERVERS[six])
    inward = UdpFlow(outside, node, PUBLICS[six], 2222, listen_port=22)

    def stream():
        assert (outward.send(32), inward.send(32)) == (32, 32)
    mostly_fast(nat, stream)

    assert (outward.seen[0], inward.seen[0]) == (PUBLICS[six], ROUTERS[six])
    assert [entry.flags for entry in nat.conntrack(protocol="udp")] == [{"UNREPLIED"}] * 2


def test_roce_v2_between_two_zones_changes_only_in_ttl(network, gateway, node, six):
    storage = links.add_ethernet(network, "eno3")
    gateway.gwctl("zone add storage --interface eno3")
    gateway.gwctl("zone add internal --interface eno2")
    gateway.gwctl("policy add rdma --from internal --from storage --to internal --to storage "
                  f"--port {ROCE_PORT}/udp")
    gateway.gwctl("settings --forward-ipv6 on")

    # Each direction is a stream of its own to port 4791, with no UDP checksum.
    for sender, receiver, way_in, way_out in ((node, storage, "eno2", "eno3"),
                                              (storage, node, "eno3", "eno2")):
        ends = (address_of(sender, six), 49152), (address_of(receiver, six), ROCE_PORT)
        receiver.listen("udp", *ends[1])
        injector, capture = Injector(sender, mac(gateway, way_in)), Capture(receiver)

        def send_each_ecn_value():
            for ecn in range(4):
                build = partial(packet.udp, *ends, bytes(range(256)) * 4, checksum=0,
                                tos=ROCE_DSCP << 2 | ecn, fragment=packet.DONT_FRAGMENT)
                injector.send(build(ttl=64))
                assert capture.next(protocol="udp").raw == build(ttl=63)
        assert mostly_fast(gateway, send_each_ecn_value,
                           [way_out])[f"{way_out}.fast.tx_packets"] == 4
