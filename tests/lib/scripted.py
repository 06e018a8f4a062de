"""
Connections made of hand-built packets. Their ends have addresses that no host owns, so no stack
answers or interferes.
"""
import itertools
import socket
import struct

from . import packet
from .genl import ACK as WANT_ACK, REQUEST, ModuleSocket, attribute
from .host import family_of
from .packet import ACK, SYN
from .rtnetlink import RouteSocket
from .wait import SILENCE, until
from .wire import Capture, Injector, mac

CLIENT, SERVER = "10.141.0.77", "203.0.113.77"
CLIENT6, SERVER6 = "fd00:141::77", "2001:db8:113::77"

NETLINK_NETFILTER, CHANGE_ENTRY, ANSWERED_ASSURED = 12, 0x100, 0xe

_ports = itertools.count(30000)


def assure(gateway, source, destination):
    """Lets a UDP flow's leases last ten seconds rather than one, which a busy machine may need."""
    def nest(kind, *parts):
        return attribute(0x8000 | kind, b"".join(parts))

    family = family_of(source[0])
    first = 3 if family == socket.AF_INET6 else 1
    ends = list(enumerate((source, destination)))
    original = nest(1, nest(1, *(attribute(first + n, socket.inet_pton(family, end[0]))
                                 for n, end in ends)),
                    nest(2, attribute(1, b"\x11"),
                         *(attribute(2 + n, struct.pack("!H", end[1])) for n, end in ends)))
    body = bytes([family, 0, 0, 0]) + original + attribute(3, struct.pack("!I", ANSWERED_ASSURED))
    netlink = gateway.open_socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_NETFILTER)
    header = struct.pack("IHHII", 16 + len(body), CHANGE_ENTRY, REQUEST | WANT_ACK, 0, 0)
    netlink.send(header + body)
    assert netlink.recv(999)[16:20] == bytes(4), "conntrack refused to change the entry"


class End:
    """One end of a connection. What it sends turns up at its `peer`, or does not."""

    def __init__(self, flow, host, gateway_device, own):
        self.flow, self.own, self.target, self.peer = flow, own, None, None
        self.injector = Injector(host, mac(flow.gateway, gateway_device))
        self.capture = Capture(host)
        self.seq = 0xffff0000 + own[1] % 1000  # it wraps soon

    def build(self, payload=b"data", flags=ACK, **fields):
        if self.flow.protocol == "udp":
            return packet.udp(self.own, self.target, payload, **fields)
        fields = {"seq": self.seq, "ack": self.peer.seq, **fields}
        return packet.tcp(self.own, self.target, flags, payload=payload, **fields)

    def inject(self, data, timeout=SILENCE):
        """Returns the packet as it arrived, or None. `was_fast` and `change` tell how it went."""
        before = self.flow.module.stats()
        self.injector.send(data)
        arrived = self.peer.capture.first(timeout, dst=self.peer.own[0])
        self.change = self.flow.module.stats() - before
        self.was_fast = self.change["fast"] > 0
        return arrived

    def declined(self, reason):
        return not self.was_fast and self.change[reason] == 1

    def send(self, payload=b"data", **fields):
        """The next packet in order."""
        arrived = self.inject(self.build(payload, **fields))
        self.seq += len(payload)
        return arrived


class Flow:
    def __init__(self, network, protocol, six=False, window=65535, tcp_options=b"", assured=True,
                 answered=True):
        self.gateway, self.protocol = network.gateway, protocol
        self.module = ModuleSocket(self.gateway)
        self.port = next(_ports)
        client, server = (CLIENT6, SERVER6) if six else (CLIENT, SERVER)
        RouteSocket(self.gateway).replace_neighbour("eno2", client, mac(network.node, "eth0"))
        self.client = End(self, network.node, "eno2", (client, self.port))
        self.server = End(self, network.outside, "eno1", (server, 443))
        self.client.peer, self.server.peer = self.server, self.client
        self.client.target = self.server.own

        opening = {"window": window, "tcp_options": tcp_options} if protocol == "tcp" else {}
        first = self._open(self.client, SYN, opening)
        self.server.target = first.src, first.sport
        if not answered:
            return
        self._open(self.server, SYN | ACK, opening)
        if protocol == "udp" and assured:
            assure(self.gateway, self.client.own, self.server.own)

    def _open(self, end, flags, fields):
        arrived = end.send(b"", flags=flags, **fields)
        assert arrived, "the connection did not open"
        end.seq += 1
        return arrived

    def warm(self, **fields):
        """Leaves both directions with a lease that has just been granted."""
        def both_fast():
            for end in self.client, self.server:
                assert end.send(**fields), "a packet of the flow was lost"
            return self.client.was_fast and self.server.was_fast
        until(both_fast, "both directions to be fast")
        self.module.set()  # voids the leases
        until(both_fast, "both leases to be renewed")
        return self

    def entry(self):
        [entry] = self.gateway.conntrack(sport=self.port)
        return entry
