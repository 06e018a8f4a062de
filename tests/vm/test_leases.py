"""Which connections get a lease, how long it lasts, and the module's protocol."""
import errno
import os
import re
import time

import pytest

from lib import genl, packet
from lib.fastpath import overrule
from lib.genl import ModuleSocket, Refusal, attribute
from lib.scripted import CLIENT, SERVER, Flow
from lib.wait import until
from lib.wire import Capture, Injector, mac


def stays_slow(flow, reason):
    before = flow.module.stats()
    for _ in range(5):
        assert flow.client.send() and flow.server.send()
    change = flow.module.stats() - before
    return not change["fast"] and change[reason]


@pytest.mark.parametrize("protocol", ["udp", "tcp"])
def test_a_busy_lease_expires_if_rules_may_change_unannounced(network, nat, protocol):
    overrule(nat, valid_ms=3600000)
    flow = Flow(network, protocol).warm()
    until(lambda: flow.client.send(b"") and flow.client.change["expired"], "the lease to expire")


@pytest.mark.timed
def test_a_slow_flow_keeps_its_lease_for_some_packets(network, nat):
    flow = Flow(network, "tcp").warm()
    time.sleep(5)
    assert flow.client.send() and flow.client.was_fast


@pytest.mark.timed
def test_a_udp_stream_earns_the_long_timeout_with_no_slow_packet(network, nat):
    flow = Flow(network, "udp", assured=False).warm()
    before = flow.module.stats()
    until(lambda: flow.client.send() and flow.entry().timeout > 115, "the long timeout")
    assert "ASSURED" in flow.entry().flags and not (flow.module.stats() - before)["leases_granted"]


@pytest.mark.timed
def test_an_idle_connection_leaves_the_table(network, nat):
    flow = Flow(network, "udp", assured=False).warm()
    assert flow.module.state(genl.CONNECTIONS) == 1
    until(lambda: not flow.module.state(genl.CONNECTIONS), "the table to empty")


def test_panic_mode_stops_a_fast_connection(network, nat):
    flow = Flow(network, "tcp").warm()
    assert flow.client.send() and flow.client.was_fast
    nat.gwctl("settings --panic on")
    assert not flow.client.send(b"") and not flow.server.send(b"")
    nat.gwctl("settings --panic off")
    flow.warm()


def test_a_full_table_means_the_slow_path(network, nat):
    first = Flow(network, "tcp").warm()
    first.module.set(max_connections=1)
    assert stays_slow(Flow(network, "udp"), "table_full")
    first.warm()


def test_a_conntrack_mark_opts_out(network, nat):
    flow = Flow(network, "tcp").warm()
    nat.run(f"conntrack -U -s {CLIENT} --mark 6")
    flow.module.set(opt_out_mark=4)
    assert stays_slow(flow, "opted_out")


def test_a_helper_gets_every_packet(network, nat):
    nat.nft("""table ip t {
        ct helper h { type "ftp" protocol tcp; }
        chain c { type filter hook prerouting priority 0; tcp dport 443 ct helper set "h"; }
    }""")
    assert stays_slow(Flow(network, "tcp"), "helper")


def test_a_conntrack_zone_gets_no_lease(network, nat):
    nat.nft("table ip t { chain c { type filter hook prerouting priority raw; ct zone set 3; }; }")
    assert stays_slow(Flow(network, "udp", assured=False), "special_conntrack")


def test_a_connection_that_another_program_translates_gets_no_lease(nat, node, outside):
    """As with IPVS, conntrack knows the translation but does not make it."""
    nat.nft("""table ip t { chain c { type filter hook forward priority -9
                   udp dport 443 udp dport set 444; }; }""")
    nat.gwctl("zone remove external --masquerade")
    nat.gwctl("zone add internal --forward-to external")
    nat.run(f"conntrack -I -p udp -t 99 -s {CLIENT} -d {SERVER} --sport 7 --dport 443 "
            f"-r {SERVER} -q {CLIENT} --reply-port-src 444 --reply-port-dst 7")
    capture, injector = Capture(outside), Injector(node, mac(nat, "eno2"))
    for _ in range(5):
        injector.send(packet.udp((CLIENT, 7), (SERVER, 443)))
        assert capture.next(dport=444).checksums_are_right()
    assert nat.counters()["declined.special_conntrack"] == 5


def test_a_route_that_makes_the_kernel_send_redirects_gets_no_lease(nat, node):
    neighbour = "10.141.0.78"
    nat.gwctl("zone add internal --forward-to internal")
    nat.ip(f"neigh add {neighbour} lladdr {mac(node, 'eth0').hex(':')} dev eno2")
    capture, injector = Capture(node), Injector(node, mac(nat, "eno2"))
    for _ in range(5):
        injector.send(packet.udp((CLIENT, 7), (neighbour, 443)))
        assert capture.next(dport=443, ttl=63)
    assert nat.counters()["declined.special_route"] == 5


def test_the_first_answer_earns_a_lease(network, nat):
    def second_answer_is_fast():
        server = Flow(network, "udp", assured=False).server
        assert server.send()
        return server.was_fast
    until(second_answer_is_fast, "a flow whose lease does not expire between two packets")


def test_a_handshake_s_last_segment_earns_a_lease(network, nat):
    client = Flow(network, "tcp").client
    assert client.send(b"") and not client.was_fast
    assert client.send() and client.was_fast


def test_devices_whose_indexes_share_a_slot_are_told_apart(network, nat):
    index = int(nat.read("/sys/class/net/eno1/ifindex")) + (1 << 20)
    nat.ip(f"link add eno3 index {index} up type dummy", f"route add {SERVER} dev eno3")
    nat.gwctl("zone add external --interface eno3")
    Injector(network.node, mac(nat, "eno2")).send(packet.udp((CLIENT, 7), (SERVER, 443)))
    until(lambda: nat.counters()["eno3.slow.tx_packets"] == 1, "the packet to count for eno3")


def test_an_encapsulating_route_gets_no_lease(network, nat):
    flow = Flow(network, "udp")
    nat.ip(f"route add {SERVER} encap ip id 1 dst 192.0.2.1 via 198.51.100.1")
    for _ in range(5):
        assert flow.client.send() and not flow.client.was_fast
    assert flow.client.change["special_route"] == 1


def test_nothing_is_attached_until_asked(network):
    module = ModuleSocket(network.gateway)
    assert not module.state(genl.ATTACHED)
    module.set()
    assert module.state(genl.ATTACHED) and not module.state(genl.ENABLED)
    module.call(genl.DETACH)
    assert not module.state(genl.ATTACHED)


def test_namespaces_are_apart(network, nat):
    Flow(network, "udp").warm()
    other = ModuleSocket(network.outside)
    other.set(enabled=1)
    assert not other.state(genl.CONNECTIONS) and not other.stats()["fast"]


def test_the_ports_dump_lists_every_device_once(network):
    network.gateway.ip(*(f"link add d{n} type veth peer name e{n}" for n in range(150)))
    module = ModuleSocket(network.gateway)
    module.set()
    names = [dict(port)[genl.IFNAME] for port in module.call(genl.GET_PORTS, flags=genl.DUMP)]
    devices = re.findall(r"^\d+: (\w+)", network.gateway.ip("link show"), re.MULTILINE)
    assert sorted(names) == sorted(f"{name}\0".encode() for name in devices if name != "lo")
    assert len(names) >= 302


@pytest.mark.parametrize("payload", [attribute(genl.ENABLED, b"\2"), attribute(99, b""),
                                     attribute(genl.CONNECTIONS, bytes(4))],
                         ids=["range", "unknown", "read-only"])
def test_a_bad_setting_is_refused_with_a_sentence(network, payload):
    module = ModuleSocket(network.gateway)
    with pytest.raises(Refusal) as refusal:
        module.call(genl.SET, module.version() + payload)
    assert refusal.value.strerror != os.strerror(refusal.value.errno)
    assert not module.state(genl.ATTACHED)


def test_an_ordinary_user_may_do_nothing(network):
    module = ModuleSocket(network.gateway)
    os.seteuid(65534)
    try:
        for command in (genl.SET, genl.GET, genl.GET_PORTS, genl.VOID, genl.DETACH,
                        genl.GET_RULESET, genl.APPROVE, genl.GUARD):
            with pytest.raises(Refusal) as refusal:
                module.call(command, flags=genl.DUMP if command == genl.GET_PORTS else genl.ACK)
            assert refusal.value.errno == errno.EPERM
    finally:
        os.seteuid(0)
