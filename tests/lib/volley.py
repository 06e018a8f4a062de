"""
Hundreds of probes at once, through a gateway with three legs. Leg N is the device enoN, with the
networks 10.N.0.0/16 and fd00:N::/32 behind a router. Nothing out there answers.
"""
import contextlib
import re
import select
import socket
import struct
from collections import namedtuple

from . import packet
from .gateway import Gateway
from .host import Host, family_of
from .network import link
from .wait import SILENCE
from .wire import ETH_P_IP, ETH_P_IPV6, Capture, mac

LEGS = (1, 2, 3)
FROM_HOST = 0  # in place of a leg
ROUTER_MAC = "02:00:00:00:00:01"
GRE = 47
ICMP_TYPES = {"echo-request": (8, 128), "timestamp-request": (13, None)}
UNREACHABLE = {"icmp": 3, "icmpv6": 1}
MARKER = re.compile(rb"probe (\d+)\.")

# `what` is a port, an ICMP type's name, or None for GRE. A source port of 0 means any.
Probe = namedtuple("Probe", "leg mac source destination protocol what source_port")


def address(version, leg, subnet, host):
    return f"10.{leg}.{subnet}.{host}" if version == 4 else f"fd00:{leg}:{subnet}::{host}"


def subnet(version, leg, number=None):
    """One subnet behind a leg, or all of them."""
    length = {4: (16, 24), 6: (32, 48)}[version][number is not None]
    return f"{address(version, leg, number or 0, 0)}/{length}"


def own_address(version, leg):
    return address(version, leg, 0, 1)


def routing(version, leg):
    """The `ip` commands that lead to the networks behind a leg."""
    router = address(version, leg, 0, 2)
    return [f"neigh replace {router} lladdr {ROUTER_MAC} dev eno{leg}",
            f"route replace {subnet(version, leg)} via {router}"]


def _answer(arrival):
    return packet.udp((arrival.dst, arrival.dport), (arrival.src, arrival.sport), b"answer")


def _source_port(number, probe):
    return probe.source_port or 20000 + number


def _build(number, probe):
    marker = b"probe %05d." % number + bytes(8)
    ends = (probe.source, _source_port(number, probe)), (probe.destination, probe.what)
    if probe.protocol == "tcp":
        return packet.tcp(*ends, packet.SYN, payload=marker)
    if probe.protocol == "udp":
        return packet.udp(*ends, marker)
    if probe.protocol == "gre":
        return packet.ip(probe.source, probe.destination, GRE, bytes(4) + marker)
    six = ":" in probe.source
    start, rest = bytes([ICMP_TYPES[probe.what][six], 0]), struct.pack("!HH", number, 0) + marker
    pseudo_header = b""
    if six:
        pseudo_header = b"".join(socket.inet_pton(socket.AF_INET6, end) for end, _ in ends)
        pseudo_header += struct.pack("!HH", 58, 4 + len(rest))
    checksum = packet.internet_checksum(pseudo_header + start + bytes(2) + rest)
    return packet.ip(probe.source, probe.destination, 58 if six else 1,
                     start + struct.pack("!H", checksum) + rest)


class Range(contextlib.ExitStack):
    def __init__(self):
        super().__init__()
        self.gateway, self._world = Gateway("gateway"), Host("world")
        self.callback(self.gateway.close)
        self.callback(self._world.close)
        self._world.set_sysctls({"net.ipv6.conf.default.disable_ipv6": 1})
        self.gateway.set_sysctls({"net.ipv4.ip_forward": 1, "net.ipv6.conf.all.forwarding": 1})
        self.gateway.ip("link set lo up")
        for leg in LEGS:
            link(self.gateway, f"eno{leg}",
                 [f"{own_address(4, leg)}/24", f"{own_address(6, leg)}/64"],
                 self._world, f"eth{leg}", [])
            self.gateway.ip(*routing(4, leg), *routing(6, leg))

    def _raw_socket(self, family, protocol):
        """It sees what the input hook has accepted, whether or not anything listens."""
        sock = self.gateway.open_socket(family, socket.SOCK_RAW, protocol)
        sock.setblocking(False)
        return sock

    def _delivered(self, taps):
        for tap in select.select(taps, [], [], 0)[0]:
            with contextlib.suppress(BlockingIOError):
                while True:
                    data, (source, *_) = tap.recvfrom(4096)
                    if tap.family == socket.AF_INET6:
                        data = packet.ip(source, "::", tap.proto, data)
                    yield "host", packet.Packet.parse(data)

    def fire(self, probes, first=0, answer=False):
        """
        Says what became of each: "reject", "drop", or "accept" with where and how it came. Probes
        are numbered from `first`, and one number is one flow. With `answer`, UDP gets one.
        """
        families = socket.AF_INET, socket.AF_INET6
        taps = [self._raw_socket(family, protocol) for family, icmp in zip(families, (1, 58))
                for protocol in (icmp, 6, 17, GRE)]
        senders = {family: self._raw_socket(family, socket.IPPROTO_RAW) for family in families}
        captures = {f"eno{leg}": Capture(self._world, f"eth{leg}") for leg in LEGS}
        wire = self._world.open_socket(socket.AF_PACKET, socket.SOCK_RAW)
        macs = {leg: mac(self.gateway, f"eno{leg}") for leg in LEGS}
        arrivals = []

        def collect(timeout):
            for device, capture in captures.items():
                arrivals.extend((device, each) for each in capture.drain(timeout))
                timeout = 0
            arrivals.extend(self._delivered(taps))

        def send(leg, sender, data, destination):
            family = family_of(destination)
            if leg == FROM_HOST:
                with contextlib.suppress(PermissionError):  # the output hook refused it
                    senders[family].sendto(data, (destination, 0))
            else:
                ethertype = ETH_P_IP if family == socket.AF_INET else ETH_P_IPV6
                wire.sendto(macs[leg] + bytes.fromhex(sender.replace(":", ""))
                            + struct.pack("!H", ethertype) + data, (f"eth{leg}", 0))

        with self._world.namespace.entered():
            for number, probe in enumerate(probes, first):
                send(probe.leg, probe.mac, _build(number, probe), probe.destination)
                if number % 32 == 0:
                    collect(0)
            collect(SILENCE)
            for place, arrival in arrivals * answer:
                if arrival.protocol == "udp" and arrival.dst != "::":
                    send(FROM_HOST if place == "host" else int(place[-1]), ROUTER_MAC,
                         _answer(arrival), arrival.src)
        for sock in *taps, *senders.values(), wire, *captures.values():
            sock.close()
        return _judge(probes, arrivals, first)


def _judge(probes, arrivals, first):
    by_ends = {(probe.source, _source_port(number, probe), probe.destination, probe.what): number
               for number, probe in enumerate(probes, first) if probe.protocol == "tcp"}
    accepted, refused = {}, set()
    for place, arrival in arrivals:
        marker = MARKER.search(arrival.raw)
        if arrival.protocol == "tcp" and arrival.flags & packet.RST:
            to = arrival.dst if arrival.dst != "::" else None  # a raw IPv6 socket hides it
            refused.update(number for (source, *ends), number in by_ends.items()
                           if ends == [arrival.dport, arrival.src, arrival.sport]
                           and to in (None, source))
        elif marker and arrival.icmp_type == UNREACHABLE.get(arrival.protocol, -1):
            refused.add(int(marker[1]))
        elif marker:
            accepted.setdefault(int(marker[1]), []).append((place, arrival))

    def outcome(number):
        for place, arrival in accepted.get(number, ()):
            if arrival.icmp_type in (None, 8, 13, 128):  # not an echo of it
                return f"accept at {place}: {arrival.src} > {arrival.dst} port {arrival.dport}"
        return "reject" if number in refused else "drop"

    return [outcome(number) for number in range(first, first + len(probes))]
