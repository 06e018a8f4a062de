"""
Each guard of the packet path. A flow holds a fresh lease; one packet is unusual in one way; it must
be declined for that reason, and meet the fate that the stack gives it.
"""
import struct

import pytest

from lib import packet
from lib.fastpath import overrule
from lib.network import PUBLIC, ROUTER
from lib.scripted import CLIENT, SERVER, Flow
from lib.wait import until
from lib.wire import Capture, Injector, mac

TIME_EXCEEDED, TOO_BIG = {"icmp": 11, "icmpv6": 3}, {"icmp": 3, "icmpv6": 2}


@pytest.fixture(params=["udp4", "tcp4", "udp6", "tcp6"])
def flow(request, site):
    flow = Flow(site, request.param[:3], six="6" in request.param).warm()
    flow.ip_header, flow.icmp = (40, "icmpv6") if "6" in request.param else (20, "icmp")
    return flow


@pytest.fixture
def udp(site):
    return Flow(site, "udp").warm()


@pytest.mark.quick
@pytest.mark.by_kernel
def test_a_fast_packet_is_the_same_as_a_slow_one(flow):
    for end in flow.client, flow.server:
        for tos in 0, 1, 2, 3:
            data = end.build(b"odd", tos=tos, ident=7, ttl=9)
            flow.warm()
            fast = end.inject(data)
            assert end.was_fast
            flow.module.set()
            slow = end.inject(data)
            assert not end.was_fast and fast.raw == slow.raw and fast.checksums_are_right()


def test_ttl_1_draws_time_exceeded(flow):
    assert flow.client.send(ttl=2).ttl == 1 and flow.client.was_fast
    assert not flow.client.send(ttl=1) and flow.client.declined("ttl")
    assert flow.client.capture.next(protocol=flow.icmp, icmp_type=TIME_EXCEEDED[flow.icmp])


def is_dropped(flow, data, reason):
    flow.warm()
    return not flow.client.inject(bytes(data)) and flow.client.declined(reason)


def test_a_wrong_header_checksum_is_dropped(udp):
    assert is_dropped(udp, udp.client.build(header_checksum=0x1234), "checksum")


def test_a_wrong_transport_checksum_is_dropped(flow):
    for size in 5, 500:
        assert is_dropped(flow.warm(), flow.client.build(bytes(size), checksum=0x1234), "checksum")


def test_a_wrong_ip_length_is_dropped(flow):
    for length in 7, 200:
        assert is_dropped(flow, flow.client.build(length=length), "malformed")


def test_a_wrong_transport_length_is_dropped(flow):
    data, start = bytearray(flow.client.build()), flow.ip_header
    for udp_length, tcp_offset in (7, 0x40), (99, 0xf0):
        if flow.protocol == "udp":
            data[start + 4:start + 8] = struct.pack("!HH", udp_length, 0)
        else:
            data[start + 12] = tcp_offset
        assert is_dropped(flow, data, "malformed")


def test_a_frame_that_ends_in_the_transport_header_is_dropped(flow):
    size = flow.ip_header + (6 if flow.protocol == "udp" else 16)
    length = size - 40 if flow.icmp == "icmpv6" else size
    assert is_dropped(flow, flow.client.build(length=length)[:size], "malformed")


def test_a_wrong_version_or_ethertype_is_not_forwarded(flow):
    data, before = flow.client.build(b"wrong"), flow.module.stats()
    flow.client.injector.send(data, 0x88b5)
    wrong = bytearray([data[0] ^ 0x10]) + data[1:]
    if flow.ip_header == 20:
        wrong[10:12] = struct.pack("!H", packet.internet_checksum(wrong[:10] + wrong[12:20]))
    flow.client.injector.send(wrong, 0x0800 if flow.ip_header == 20 else 0x86dd)
    assert not (flow.module.stats() - before)["fast"]
    assert not flow.server.capture.first(payload=b"wrong")


def test_padding_is_trimmed(flow):
    data = flow.client.build(b"")
    arrived = flow.client.inject(data + b"secret")
    assert flow.client.was_fast and len(arrived.raw) == len(data)


def test_ip_options_take_the_slow_path(udp):
    assert udp.client.send(options=b"\1\1\1\0").src == PUBLIC
    assert udp.client.declined("ip_options")


def test_an_option_that_looks_like_ports_is_not_taken_for_them(udp):
    disguise = udp.client.build()[20:24] + struct.pack("!HH", 8, 0)
    udp.client.inject(udp.client.build(options=disguise))
    assert udp.client.declined("ip_options")


def test_fragments_are_reassembled_by_the_stack(udp):
    segment = udp.client.build(bytes(64))[20:]
    first, second = (packet.ip(CLIENT, udp.server.own[0], 17, part, ident=5, fragment=field)
                     for part, field in ((segment[:40], packet.MORE_FRAGMENTS), (segment[40:], 5)))
    assert not udp.client.inject(first) and udp.client.declined("fragment")
    assert udp.client.inject(second).src == PUBLIC


def test_a_udp_checksum_of_zero_stays_zero(udp):
    assert udp.client.send(checksum=0).checksum == 0 and udp.client.was_fast


def test_a_udp_checksum_never_becomes_zero(udp):
    filler = udp.client.send(bytes(2)).checksum.to_bytes(2, "big")
    assert udp.client.send(filler).checksum == 0xffff and udp.client.was_fast


def test_a_packet_over_the_mtu_draws_icmp(nat, flow):
    nat.ip("link set eno1 mtu 1300")
    flow.warm()
    header = len(flow.client.build(b""))
    assert flow.client.send(bytes(1300 - header)) and flow.client.was_fast

    assert not flow.client.send(bytes(1301 - header), fragment=packet.DONT_FRAGMENT)

    assert flow.client.declined("mtu")
    assert flow.client.capture.next(protocol=flow.icmp, icmp_type=TOO_BIG[flow.icmp]).mtu == 1300


def test_a_frame_for_another_host_is_not_forwarded(node, udp):
    udp.client.injector = Injector(node, bytes.fromhex("020000000099"))
    assert not udp.client.send()


def test_a_frame_of_an_unknown_vlan_is_not_forwarded(udp):
    udp.client.injector.send(struct.pack("!HH", 7, 0x0800) + udp.client.build(), 0x8100)
    assert not udp.server.capture.first(src=PUBLIC)


def test_a_lease_serves_only_its_own_interface(nat, outside, udp):
    nat.set_sysctls({"net.ipv4.conf.eno1.rp_filter": 1})
    udp.warm()
    Injector(outside, mac(nat, "eno1")).send(udp.client.build())
    assert not udp.server.capture.first(src=PUBLIC, protocol="udp")
    assert udp.module.stats()["input_changed"] == 1


def test_a_lease_serves_only_its_own_dscp(nat, udp):
    nat.nft("table ip t { chain c { type filter hook forward priority 0; ip dscp cs1 drop; }; }")
    udp.warm()
    assert not udp.client.send(tos=0x20) and udp.client.declined("input_changed")


@pytest.mark.parametrize("field", ["mark", "priority"])
def test_a_lease_serves_only_its_own_mark_and_priority(nat, udp, field):
    nat.nft(f"""table netdev t {{ chain c {{ type filter hook ingress device eno2 priority 0
                    ip id 9 meta {field} set 5; }}; }}
                table ip t {{ chain c {{ type filter hook prerouting priority 0
                    meta {field} 5 drop; }}; }}""")
    udp.warm()
    assert not udp.client.send(ident=9) and udp.client.declined("input_changed")


def test_dscp_mark_and_priority_are_repeated(nat, udp):
    nat.nft("""table ip t { chain c { type filter hook forward priority 0
                   ip dscp set af41 meta mark set 7 meta priority set "1:2"; }; }""")
    nat.tc("qdisc add dev eno1 clsact",
           "filter add dev eno1 egress protocol ip basic match "
           "'not meta(nf_mark eq 7) or not meta(priority eq 65538)' action drop")
    udp.warm()
    arrived = udp.client.send(tos=1)
    assert udp.client.was_fast and arrived.tos == 0x88 | 1 and arrived.checksums_are_right()


@pytest.mark.parametrize("rule", ["ip ttl set 5", "ip ecn set ce", "udp dport set 444",
                                  "ip daddr set 203.0.113.78", "ip protocol set 136"])
def test_other_changes_by_rules_get_no_lease(nat, udp, rule):
    nat.nft(f"table ip t {{ chain c {{ type filter hook forward priority 0; {rule}; }}; }}")
    overrule(nat)
    for _ in range(5):
        before = udp.module.stats()
        udp.client.injector.send(udp.client.build())
        assert (arrived := udp.server.capture.next(src=PUBLIC))
    change = udp.module.stats() - before
    if "protocol" in rule and arrived.protocol == "udp":  # Linux 7.2 ignores that rule
        assert change["fast"] == 1
    else:
        assert not change["fast"] and change["mangled"] == 1


@pytest.mark.by_kernel
def test_a_new_route_applies_to_the_next_packet(nat, flow):
    nat.ip(f"route add blackhole {flow.server.own[0]}")
    assert not flow.client.send() and not flow.client.was_fast


def test_a_learnt_path_mtu_applies_to_the_next_packet(nat, udp):
    nat.set_sysctls({"net.ipv4.ip_forward_use_pmtu": 1})
    own = nat.socket("udp", PUBLIC)
    own.connect((SERVER, 9))
    own.send(b"?")
    error = struct.pack("!HH", 0, 1300) + udp.server.capture.next(dport=9).raw
    error = struct.pack("!BBH", 3, 4, packet.internet_checksum(b"\3\4" + error)) + error
    udp.warm()
    udp.server.injector.send(packet.ip(ROUTER, PUBLIC, 1, error))
    assert not udp.client.send(bytes(1300), fragment=packet.DONT_FRAGMENT)


def test_a_vlan_is_fast_beside_its_parent(nat, udp):
    """A tagged frame passes the parent's hook first, and must not end its lease there."""
    nat.ip("link add link eno2 name eno2.7 up type vlan id 7")
    nat.gwctl("zone add internal --interface eno2.7")

    def is_fast():
        before = udp.module.stats()
        udp.client.injector.send(struct.pack("!HH", 7, 0x0800) + udp.client.build(), 0x8100)
        return udp.server.capture.next(src=PUBLIC) and (udp.module.stats() - before)["fast"]
    until(is_fast, "tagged frames to be fast")


def test_a_new_next_hop_address_applies_to_the_next_packet(nat, outside, udp):
    nat.ip(f"neigh replace {ROUTER} lladdr 02:00:00:00:00:99 dev eno1")
    frames = outside.open_socket(17, 3, 0x0008)  # AF_PACKET, SOCK_RAW, IPv4
    udp.client.send()
    assert frames.recv(99)[:6].hex() == "020000000099"


def test_a_deleted_entry_forwards_nothing_more(nat, udp):
    nat.run(f"conntrack -D -s {CLIENT}")
    assert not udp.server.send() and not udp.server.was_fast


@pytest.mark.by_kernel
def test_a_capture_on_the_gateway_sees_both_sides_of_a_fast_packet(nat, udp):
    arriving = Capture(nat, "eno2")
    leaving = nat.open_socket(17, 2, 0x0300)  # AF_PACKET, SOCK_DGRAM, every protocol
    udp.warm()
    assert udp.client.send(b"watched") and udp.client.change["sent_general"] == 1
    assert arriving.next(payload=b"watched").src == CLIENT
    while True:
        data, (device, *_) = leaving.recvfrom(999)
        if device == "eno1" and data.endswith(b"watched"):
            break


def test_a_macvlan_parent_stays_slow(nat, udp):
    nat.ip("link add link eno2 name guest type macvlan")
    for _ in range(3):
        assert udp.client.send() and udp.client.declined("shared_device")


def test_a_new_conntrack_mark_applies_to_the_next_packet(nat, udp):
    nat.nft("table ip t { chain c { type filter hook forward priority 0; ct mark 6 drop; }; }")
    udp.warm()
    nat.run(f"conntrack -U -s {CLIENT} --mark 6")
    assert not udp.client.send() and not udp.client.was_fast


def test_the_first_answer_ends_the_verdict_on_a_new_connection(network, nat):
    nat.nft("""table ip t { chain c { type filter hook forward priority 0
                   ct state new ip dscp set cs1; }; }""")
    flow = Flow(network, "udp", answered=False)
    until(lambda: flow.client.send().tos == 0x20 and flow.client.was_fast, "a one-way lease")
    assert flow.server.send()
    assert flow.client.send().tos == 0 and not flow.client.was_fast
