"""The guards that IPv6 alone has."""
import socket
import struct
import time

import pytest

from lib import packet
from lib.fastpath import overrule
from lib.kernel import LINUX
from lib.network import PUBLIC6, ROUTER6
from lib.scripted import CLIENT6, SERVER6, Flow
from lib.wait import until

DESTINATION_OPTIONS, FRAGMENT = 60, 44
OTHER = "2001:db8:113::99"


@pytest.fixture
def flow(site):
    return Flow(site, "udp", six=True).warm()


def labelled(data, label):
    return data[:1] + label.to_bytes(3, "big") + data[4:]


def assert_noticed_after_3_seconds(flow, start, finish=lambda: None, arrives=True):
    def meets_a_live_lease():
        start()
        end = time.monotonic() + 3.2
        flow.warm()
        time.sleep(max(0, end - time.monotonic()))
        finish()
        assert bool(flow.client.send()) == arrives and not flow.client.was_fast
        return flow.client.change["route_changed"]
    until(meets_a_live_lease, "a live lease to meet the expiry")


def test_an_extension_header_takes_the_slow_path(flow):
    padding = bytes([17, 0, 1, 4, 0, 0, 0, 0])
    data = packet.ip(CLIENT6, SERVER6, DESTINATION_OPTIONS, padding + flow.client.build()[40:])
    assert flow.client.inject(data).src == PUBLIC6 and flow.client.declined("ip_options")


def test_ipv6_fragments_are_reassembled_by_the_stack(flow):
    segment = flow.client.build(bytes(64))[40:]
    first, second = (packet.ip(CLIENT6, SERVER6, FRAGMENT, struct.pack("!BxHI", 17, at, 5) + part)
                     for part, at in ((segment[:40], 1), (segment[40:], 40)))
    assert not flow.client.inject(first) and flow.client.declined("fragment")
    assert flow.client.inject(second).src == PUBLIC6


def test_a_lease_serves_only_its_own_flow_label(nat, flow):
    nat.nft("table ip6 t { chain c { type filter hook forward priority 0; "
            "ip6 flowlabel 9 drop; }; }")
    flow.warm()
    assert not flow.client.inject(labelled(flow.client.build(), 9))
    assert flow.client.declined("input_changed")
    for _ in range(2):
        arrived = flow.client.inject(labelled(flow.client.build(), 0xabcde))
    assert flow.client.was_fast and arrived.raw[1:4] == b"\x0a\xbc\xde"


def test_a_rewritten_ipv6_dscp_is_repeated(nat, flow):
    nat.nft("table ip6 t { chain c { type filter hook forward priority 0; ip6 dscp set af41; }; }")
    flow.warm()
    assert flow.client.send(tos=1).tos == 0x88 | 1 and flow.client.was_fast


def test_a_rewritten_flow_label_gets_no_lease(nat, flow):
    """Linux 7.2 ignores the partial write that `ip6 flowlabel set` makes."""
    nat.nft("table ip6 t { chain c { type filter hook forward priority 0; "
            "@nh,0,32 set 0x60000009; }; }")
    overrule(nat)
    for _ in range(3):
        assert flow.client.send() and not flow.client.was_fast
    assert flow.client.change["mangled"] == 1


def test_addresses_with_the_same_digest_are_told_apart(flow):
    """One of these two differences cancels out in gwnat_digest_ipv6(), whatever its key."""
    high, low = struct.unpack("<QQ", socket.inet_pton(socket.AF_INET6, CLIENT6))
    for step in 1 << 28, -1 << 28:
        twin = socket.inet_ntop(socket.AF_INET6, struct.pack("<QQ", high ^ 1 << 63, low + step))
        flow.warm()
        flow.client.inject(packet.udp((twin, flow.port), flow.client.target, b"twin"))
        assert not flow.client.was_fast


@pytest.mark.by_kernel
def test_a_deleted_ipv6_route_carries_nothing_more(nat, flow):
    """Routes with one nexthop object share their cached state, which names only the first user."""
    hop = f"via {ROUTER6} dev eno1"
    if LINUX >= (5, 3):
        nat.ip(f"nexthop add id 1 {hop}")
        hop = "nhid 1"
    nat.ip(f"route del default via {ROUTER6}", f"route add {OTHER} {hop}",
           f"route add {SERVER6} {hop}")
    for cpu in 0, 1:
        nat.run(f"taskset -c {cpu} ip route get {OTHER}")
    flow.warm()
    nat.ip(f"route del {SERVER6} {hop}")
    assert not flow.client.send() and not flow.client.was_fast


def test_an_aged_path_mtu_is_forgotten(nat, flow):
    nat.set_sysctls({"net.ipv6.route.mtu_expires": 3})
    own = nat.socket("udp", PUBLIC6)
    own.connect((SERVER6, 9))
    own.send(b"?")
    error = struct.pack("!I", 1300) + flow.server.capture.next(dport=9).raw
    checksum = packet.transport_checksum(ROUTER6, PUBLIC6, 58, b"\2\0\0\0" + error)
    too_big = packet.ip(ROUTER6, PUBLIC6, 58, struct.pack("!BBH", 2, 0, checksum) + error)
    assert_noticed_after_3_seconds(flow, lambda: flow.server.injector.send(too_big),
                                   lambda: nat.set_sysctls({"net.ipv6.route.flush": 0}))


def test_an_mtu_set_by_sysctl_applies_to_the_next_packet(nat, flow):
    nat.set_sysctls({"net.ipv6.conf.eno1.mtu": 1300})
    assert not flow.client.send(bytes(1300)) and not flow.client.was_fast


def test_an_expired_ipv6_route_carries_nothing_more(nat, flow):
    assert_noticed_after_3_seconds(
        flow, lambda: nat.ip(f"route replace default via {ROUTER6} expires 3"), arrives=False)


@pytest.mark.by_kernel
@pytest.mark.parametrize("change", [
    "rule add iif eno2 prohibit", f"route add prohibit {SERVER6} table 9"], ids=["rule", "table"])
def test_an_ipv6_policy_applies_to_the_next_packet(nat, flow, change):
    nat.run("ip -6 rule add iif eno2 table 9")
    flow.warm()
    nat.run(f"ip -6 {change}")
    assert not flow.client.send() and not flow.client.was_fast


def test_nothing_passes_once_ipv6_forwarding_is_off(nat, flow):
    nat.kill()
    flow.warm()
    nat.set_sysctls({"net.ipv6.conf.all.forwarding": 0})
    assert not flow.client.send() and not flow.client.was_fast


def test_the_mtu_of_an_ipv6_route_holds(nat, flow):
    nat.ip(f"route replace default via {ROUTER6} mtu 1300")
    flow.warm()
    assert not flow.client.send(bytes(1300)) and flow.client.declined("mtu")
