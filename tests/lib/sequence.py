"""
Seeded sequences of frames and changes for the differential test. A step is (where, what, flow,
description): a frame for a tap, or a change for "nft", "ip", "sysctl" or "conntrack".

    python3 -m lib.sequence FOLDER SEEDS PACKETS    saves them, so that the VM need not make them
"""
import itertools
import pickle
import random
import socket
import struct
import sys
from pathlib import Path

from . import oddities, packet
from .genl import attribute
from .host import family_of
from .packet import ACK, DONT_FRAGMENT, FIN, PSH, RST, SYN
from .twin_site import (CHANGES, FAMILIES, FORWARDED_PORT, SERVICE, SNAT_PORT, TAPS, VLAN,
                        VNET_HEADER)

LIVE_FLOWS = 6
ODD_SHARE = 0.08
CHANGE_ENTRY, DELETE_ENTRY = 0x100, 0x102
NO_OFFLOAD = bytes(VNET_HEADER.size)


class End:
    """One end of a flow. It sends from `own` to `target`, and keeps TCP's numbers unwrapped."""

    def __init__(self, flow, tap, own, target):
        rng = self.rng = flow.rng
        self.flow, self.tap, self.own, self.target = flow, tap, own, target
        self.six, self.is_tcp = flow.family.six, flow.protocol == "tcp"
        self.number = packet.PROTOCOLS[flow.protocol]
        self.ip_size, self.checksum_at = 40 if self.six else 20, 16 if self.is_tcp else 6
        self.link_header = self.link_header_to(tap)
        self.ttl, self.dscp = rng.choice((2, 64, 128)), rng.choice((0, 0, 0, 0x10, 0x20, 0xb8))
        self.flow_label = rng.choice((0, rng.randrange(1 << 20)))
        self.unchecked = not self.is_tcp and not self.six and rng.random() < 0.1
        self.segment_ends = set()
        self.restart()

    def restart(self):
        self.seq = self.rng.choice((self.rng.randrange(2**32), 2**32 - 3000, 2**31 - 3000))
        self.limit, self.acked, self.largest_window = self.seq, 0, 0
        self.window, self.scale = self.rng.choice((8000, 65535)), 0

    def link_header_to(self, tap, vlan=None):
        vlan = VLAN if tap == "trunk" else vlan
        tag = b"" if vlan is None else struct.pack("!HH", 0x8100, vlan)
        return TAPS[tap] + b"\2\0\0\0\2\0" + tag + (b"\x86\xdd" if self.six else b"\x08\0")

    def ip_fields(self):
        bits = self.rng.getrandbits(18)
        return {"ttl": self.ttl, "tos": self.dscp | bits & 3, "ident": bits >> 2,
                "flow_label": self.flow_label, "fragment": DONT_FRAGMENT * self.is_tcp}

    def build(self, payload=b"odd", flags=ACK, ends=None, **fields):
        source, destination = ends or (self.own, self.target)
        usual = self.ip_fields()
        if not self.is_tcp:
            usual["checksum"] = 0 if self.unchecked else None
            return packet.udp(source, destination, payload, **{**usual, **fields})
        usual.update(seq=self.seq, ack=self.peer.seq, window=self.window,
                     tcp_options=self.flow.timestamp)
        self.segment_ends.add(fields.get("seq", self.seq) + len(payload))
        return packet.tcp(source, destination, flags, payload=payload, **{**usual, **fields})

    def send(self, payload=b"data", flags=ACK, **fields):
        """The next packet in order."""
        data = self.build(payload, flags, **fields)
        self.seq += len(payload) + bool(flags & (SYN | FIN))
        window = self.window << (0 if flags & SYN else self.scale)
        self.largest_window = max(self.largest_window, window)
        if flags & ACK:
            self.acked = self.peer.seq
            self.peer.limit = max(self.peer.limit, self.acked + (window or 1))
        return data

    def step(self, data, what, tap=None, link_header=None):
        frame = (getattr(data, "vnet_header", NO_OFFLOAD) + (link_header or self.link_header)
                 + data)
        header = data[self.ip_size:self.ip_size + 16]
        if self.is_tcp and len(header) == 16 and header[:2] == self.own[1].to_bytes(2, "big"):
            what += " seq %d ack %d flags %#x window %d" % struct.unpack("!4xIIxBH", header)
        return tap or self.tap, frame, self.flow.name, f"{what}, {len(data)} bytes"


class Flow:
    """Its ports are its own, so translation keeps them and its replies can be built beforehand."""

    def __init__(self, rng, number, fragment_ids):
        self.rng, self.port, self.fragment_id = rng, 10000 + number, fragment_ids.__next__
        f = self.family = rng.choice(FAMILIES)
        self.protocol = rng.choice(("tcp", "tcp", "udp"))
        self.timestamp = rng.choice((b"", b"\1\1\x08\x0a" + rng.randbytes(8)))
        node, remote = (rng.choice(f.nodes), self.port), (rng.choice(f.servers), self.port + 20000)
        visitor, storage = (remote[0], self.port), (f.storage, remote[1])
        door, service = (f.public, FORWARDED_PORT), (f.service, SERVICE)
        kind, client, server = rng.choice([
            ("masqueraded", ("lan", node, remote), ("wan", remote, (f.public, self.port))),
            ("snat", ("lan", (f.pooled, self.port), remote), ("wan", remote, (f.pool, SNAT_PORT))),
            ("forwarded", ("wan", visitor, door), ("lan", service, visitor)),
            ("hairpin", ("lan", node, door), ("lan", service, (f.inside, self.port))),
            ("routed", ("lan", node, storage), ("trunk", storage, node)),
            ("routed out", ("trunk", (f.storage, self.port), remote),
             ("wan", remote, (f.storage, self.port)))])
        self.name = f"{kind} {f.nft} {self.protocol} flow {self.port}"
        self.client, self.server = End(self, *client), End(self, *server)
        self.client.peer, self.server.peer = self.server, self.client
        self.life = self._tcp_life() if self.protocol == "tcp" else self._udp_life()

    def _udp_life(self):
        yield from self._talk([self.client], self.rng.choice((1, 1, 30, 100)))
        yield from self._talk([self.client, self.server], self.rng.randrange(200))

    def _tcp_life(self):
        while True:
            if self.rng.random() < 0.9:  # or else conntrack picks it up in mid-stream
                yield from self._open()
            yield from self._talk([self.client, self.server], self.rng.randrange(300))
            yield from self._close()
            if self.rng.random() < 0.6:
                return
            self.client.restart()
            self.server.restart()

    def _open(self):
        scaled, sack = self.rng.random() < 0.6, self.rng.choice((b"", b"\1\1\4\2", b"\1\1\4\2"))
        for end, flags in (self.client, SYN), (self.server, SYN | ACK):
            end.scale = self.rng.choice((0, 2, 7)) * scaled
            options = b"\2\4\5\xb4" + sack + bytes([1, 3, 3, end.scale]) * scaled
            yield end.step(end.send(b"", flags, tcp_options=options), "open")
        yield self.client.step(self.client.send(b""), "open")

    def _close(self):
        first, second = self.rng.sample((self.client, self.server), 2)
        for end, flags in self.rng.choice([
                [(first, FIN | ACK), (second, FIN | ACK), (first, ACK)],
                [(first, FIN | ACK), (second, ACK), (second, ACK), (second, FIN | ACK),
                 (first, ACK)],
                [(first, RST)], [(first, RST | ACK), (second, ACK)], []]):
            for data in *oddities.before_a_reset(end, flags, end.seq), end.send(b"", flags):
                yield end.step(data, "close")

    def _talk(self, ends, count):
        rng, end = self.rng, ends[0]
        for _ in range(count):
            size = rng.choice((0, 1, rng.randrange(100), rng.randrange(100), rng.randrange(1200)))
            if rng.random() < 0.4:
                end = rng.choice(ends)
            if end.is_tcp and end.seq + size > end.limit:
                end, size = end.peer, 0
            dice = rng.random()
            if dice > ODD_SHARE:
                yield end.step(end.send(rng.randbytes(size), ACK | PSH * (size & 1)), "plain")
            elif dice > ODD_SHARE / 20:
                oddity = rng.choice(oddities.FOR_TCP if end.is_tcp else oddities.FOR_UDP)
                yield from (end.step(data, oddity.__name__) for data in oddity(rng, end))
            else:
                yield self._stray(end)

    def _stray(self, end):
        """A sound packet on another port, with a tag, or for another host."""
        tap, header = self.rng.choice([
            ("spare", end.link_header_to("spare")), ("lan", end.link_header_to("lan", 0)),
            ("wan", end.link_header_to("wan", 9)), (end.tap, b"\6" + end.link_header[1:])])
        return end.step(end.build(), "stray", tap, header)

    def change_entry(self):
        def nest(kind, *parts):
            return attribute(0x8000 | kind, b"".join(parts))

        family, ends = family_of(self.client.own[0]), (self.client.own, self.client.target)
        addresses = [attribute(kind + 2 * self.family.six, socket.inet_pton(family, end[0]))
                     for kind, end in enumerate(ends, 1)]
        ports = [attribute(kind, struct.pack("!H", end[1])) for kind, end in enumerate(ends, 2)]
        header = bytes([family, 0, 0, 0])
        entry = header + nest(1, nest(1, *addresses),
                              nest(2, attribute(1, bytes([self.client.number])), *ports))
        what, request, flow = self.rng.choice([
            *4 * [("delete", (DELETE_ENTRY, entry), self.name)],
            *3 * [("mark", (CHANGE_ENTRY, entry + attribute(8, b"\0\0\0\1")), self.name)],
            ("flush", (DELETE_ENTRY, header), None)])
        return "conntrack", request, flow, what


def generate(seed, packets):
    """A shorter sequence is the start of a longer one with the same seed."""
    rng, fragment_ids = random.Random(seed), itertools.count(1)
    new_flows = (Flow(rng, number, fragment_ids) for number in itertools.count())
    flows = list(itertools.islice(new_flows, LIVE_FLOWS))
    steps, next_change = [], 100
    while packets:
        slot = rng.randrange(LIVE_FLOWS)
        flow = flows[slot]
        burst = list(itertools.islice(flow.life, min(packets, rng.randrange(1, 20))))
        steps += burst
        packets -= len(burst)
        if not burst:
            flows[slot] = next(new_flows)
        elif packets and len(steps) > next_change:
            next_change = len(steps) + rng.randrange(50, 400)
            if rng.random() < 0.25:
                steps.append(flow.change_entry())
            else:
                where, what = rng.choice(CHANGES)(rng, flow.family, flow.port)
                steps.append((where, what, None, str(what)))
    return steps


def seeds(text):
    """Reads "7" or "1-20"."""
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


if __name__ == "__main__":
    for seed in seeds(sys.argv[2]):
        Path(sys.argv[1], str(seed)).write_bytes(pickle.dumps(generate(seed, int(sys.argv[3]))))
