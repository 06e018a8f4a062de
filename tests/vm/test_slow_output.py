"""A slow packet takes the direct tier only after every hook, and as the stack would send it."""
import itertools

import pytest

from lib import packet
from lib.fastpath import overrule
from lib.genl import ModuleSocket
from lib.network import PUBLIC
from lib.scripted import CLIENT, CLIENT6, SERVER, SERVER6
from lib.wire import Capture, Injector, mac

LAST_PRIORITY = 2**31 - 1
_ports = itertools.count(20000)


def opening(payload=b"", client=CLIENT, server=SERVER, **fields):
    """The first packet of a connection, which is always slow."""
    return packet.udp((client, next(_ports)), (server, 443), payload, **fields)


def forward(network, *packets):
    """Returns what arrived outside, and how many slow packets were sent direct."""
    module, capture = ModuleSocket(network.gateway), Capture(network.outside)
    injector, before = Injector(network.node, mac(network.gateway, "eno2")), module.stats()
    for data in packets:
        injector.send(data)
    arrived, change = capture.drain(protocol="udp"), module.stats() - before
    assert not change["fast"]
    return arrived, change["slow_sent_direct"]


@pytest.mark.parametrize("ends", [(CLIENT, SERVER), (CLIENT6, SERVER6)], ids=["ipv4", "ipv6"])
def test_a_later_hook_sees_the_packet_first(network, ends):
    """Of two hooks with one priority, the older runs later."""
    gateway = network.gateway
    gateway.nft(f"""table inet t {{
        counter seen {{}}
        chain c {{ type filter hook postrouting priority {LAST_PRIORITY}
                   udp dport 443 counter name seen; udp length 9 drop; }}
    }}""")
    gateway.start()
    gateway.masquerade_both_families()
    overrule(gateway)
    first = opening(b"no", *ends)
    forward(network, first)  # resolves the neighbour
    arrived, direct = forward(network, opening(b"x", *ends), opening(b"yes", *ends))
    assert [p.payload for p in arrived] == [b"yes"] and direct == 1
    assert gateway.nft_counter("t", "seen")["packets"] == 3
    assert gateway.conntrack(sport=arrived[0].sport)
    gateway.check_daemon()


def test_a_packet_too_large_for_the_uplink_is_fragmented(network, nat):
    nat.ip("link set eno1 mtu 1280")
    forward(network, opening())
    arrived, direct = forward(network, opening(bytes(1252)), opening(bytes(1253)))
    assert [p.length for p in arrived] == [1280, 1276, 25] and direct == 1


def test_fragments_leave_as_fragments(site):
    segment = opening(bytes(64))[20:]
    forward(site, opening())
    arrived, direct = forward(site, *(
        packet.ip(CLIENT, SERVER, 17, part, ident=5, fragment=field)
        for part, field in ((segment[:40], packet.MORE_FRAGMENTS), (segment[40:], 5))))
    assert [(p.src, p.length) for p in arrived] == [(PUBLIC, 60), (PUBLIC, 52)] and not direct


@pytest.mark.parametrize("change", ["fastpath direct off", "fastpath off",
                                    "zone add internal --no-fastpath"])
def test_the_stack_sends_it_when_asked_to(network, nat, change):
    forward(network, opening())
    assert forward(network, opening())[1] == 1
    nat.gwctl(change)
    arrived, direct = forward(network, opening())
    assert len(arrived) == 1 and not direct
