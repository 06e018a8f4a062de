"""
Unusual packets for the differential test. Each function takes a random generator and the end of
a flow, and returns the IP packets that it sends. The end's own numbers usually stay as they were.
"""
import struct

from . import packet
from .packet import ACK, DONT_FRAGMENT, FIN, MORE_FRAGMENTS, RST, SYN
from .twin_site import MTUS, VNET_HEADER

HOP_BY_HOP, ROUTING, FRAGMENT, DESTINATION = 0, 43, 44, 60
IP_OPTIONS = (b"\1\1\1\0", bytes(4), b"\7\7\4" + bytes(5), b"\x94\4\0\0",  # record route, alert
              b"\x83\7\4\xcb\0\x71\1\0", b"\7\1\0\0", b"\x9e\4\1\2")  # source route, bad, unknown
EXTENSIONS = [(HOP_BY_HOP, b"\1\4\0\0\0\0"), (DESTINATION, b"\1\4\0\0\0\0"), (ROUTING, bytes(6)),
              (HOP_BY_HOP, b"\x9e\4\0\0\0\0"), (FRAGMENT, b"\0\0\0\0\0\1")]


class Offloaded(bytes):
    """A packet that leaves work to the device, as its `vnet_header` says."""


def _put(data, at, value):
    return data[:at] + value + data[at + len(value):]


def _near(rng, number):
    return number + rng.choice((-2, -1, 0, 0, 1, 2))


def _rewrapped(end, segment, protocol=None, **fields):
    """Any bytes, under a sound IP header."""
    return packet.ip(end.own[0], end.target[0], end.number if protocol is None else protocol,
                     segment, **{**end.ip_fields(), **fields})


def _resummed(end, segment):
    """The same, with a right checksum for what may be a wrong header."""
    blank = _put(segment, end.checksum_at, bytes(2))
    checksum = packet.transport_checksum(end.own[0], end.target[0], end.number, blank) or 0xffff
    return _rewrapped(end, _put(blank, end.checksum_at, struct.pack("!H", checksum)))


def low_ttl(rng, end):
    return [end.build(ttl=rng.choice((0, 1, 1, 2, 255)))]


def other_dscp(rng, end):
    return [end.build(tos=rng.choice((0, 0x08, 0x10, 0x20, 0xb8, rng.randrange(256))))]


def near_the_mtu(rng, end):
    size = _near(rng, rng.choice(MTUS)) - len(end.build(b""))
    return [end.build(rng.randbytes(size), fragment=rng.choice((0, DONT_FRAGMENT)))]


def padding(rng, end):
    return [end.build(rng.randbytes(rng.randrange(4))) + rng.randbytes(rng.randrange(1, 30))]


def wrong_checksum(rng, end):
    field = rng.choice(("checksum", "checksum", "header_checksum"))
    return [end.build(**{field: rng.choice((0, 0xffff, rng.randrange(1 << 16)))})]


def zero_sum(rng, end):
    """One's complement has two zeros. Makes the sum zero before translation, or after it."""
    src, dst = rng.choice([(end.own, end.target), (end.peer.target, end.peer.own)])
    segment = end.build(bytes(2))[end.ip_size:]
    seen = struct.pack("!HH", src[1], dst[1]) + _put(segment, end.checksum_at, bytes(2))[4:]
    filler = packet.transport_checksum(src[0], dst[0], end.number, seen)
    data = _resummed(end, segment[:-2] + struct.pack("!H", filler))
    at = end.ip_size + end.checksum_at
    if data[at:at + 2] == bytes(2) and rng.random() < 0.5:
        data = _put(data, at, b"\xff\xff")
    return [data]


def zero_header_sum(rng, end):
    """The same for IPv4's header, around the step in which the TTL falls."""
    if end.six:
        return other_flow_label(rng, end)
    src, dst = rng.choice([(end.own, end.target), (end.peer.target, end.peer.own)])
    segment = end.build()[end.ip_size:]
    fields = {**end.ip_fields(), "ident": 0}
    seen = packet.ip(src[0], dst[0], end.number, segment,
                     **{**fields, "ttl": end.ttl - rng.randrange(2)})
    ident = _near(rng, int.from_bytes(seen[10:12], "big")) % 0x10000
    return [_rewrapped(end, segment, **{**fields, "ident": ident})]


def other_flow_label(rng, end):
    """IPv4 gets its reserved flag instead."""
    return [end.build(flow_label=rng.randrange(1 << 20), fragment=0x8000)]


def wrong_ip_length(rng, end):
    data = end.build()
    true = len(data) - 40 * end.six
    length = rng.choice((0, 19, 20, 27, true - 1, true + 1, 0xffff))
    return [_rewrapped(end, data[end.ip_size:], length=length)]


def wrong_version(rng, end):
    return [_put(end.build(), 0, bytes([rng.choice((0x44, 0x40, 0x4f, 0x55, 0x65, 0x45, 0x05))]))]


def cut_short(rng, end):
    data = end.build()
    return [rng.choice([data[:rng.randrange(1, end.ip_size + 20)],
                        _rewrapped(end, data[end.ip_size:][:rng.randrange(20)])])]


def wrong_transport_length(rng, end):
    segment = end.build(rng.randbytes(rng.randrange(24)))[end.ip_size:]
    if end.is_tcp:
        return [_resummed(end, _put(segment, 12, bytes([rng.randrange(256)])))]
    length = rng.choice((0, 7, 8, _near(rng, len(segment)), 0xffff))
    return [_resummed(end, _put(segment, 4, struct.pack("!H", length)))]


def _with_options(end, data, ipv4, ipv6):
    if not end.six:
        return _rewrapped(end, data[end.ip_size:], options=ipv4)
    kind, body = ipv6
    return _rewrapped(end, bytes([end.number, 0]) + body + data[end.ip_size:], kind)


def ip_options(rng, end):
    return [_with_options(end, end.build(), rng.choice(IP_OPTIONS), rng.choice(EXTENSIONS))]


def fragments(rng, end):
    """In any order, and now and then with one missing or repeated."""
    segment = end.send(rng.randbytes(rng.choice((40, 600, 2000))))[end.ip_size:]
    size = rng.choice([size for size in (8, 24, 512, 1232) if 1 < len(segment) / size < 9])
    ident, pieces = end.flow.fragment_id(), []
    for at in range(0, len(segment), size):
        piece, more = segment[at:at + size], at + size < len(segment)
        if end.six:
            header = struct.pack("!BxHI", end.number, at | more, ident)
            pieces.append(_rewrapped(end, header + piece, FRAGMENT))
        else:
            pieces.append(_rewrapped(end, piece, ident=ident,
                                     fragment=at // 8 | MORE_FRAGMENTS * more))
    if rng.random() < 0.3:
        rng.shuffle(pieces)
    return rng.choice([pieces] * 6 + [pieces[:-1], pieces[:1] + pieces])


def icmp_error(rng, end):
    """About a packet that this end was sent."""
    quoted = end.peer.build(bytes(8), ends=(end.target, end.own))
    kind, code = rng.choice([(1, 4), (2, 0), (3, 0)] if end.six else [(3, 3), (3, 4), (11, 0)])
    message = struct.pack("!BB4xH", kind, code, 1300) + quoted
    checksum = (packet.transport_checksum(end.own[0], end.target[0], 58, message) if end.six
                else packet.internet_checksum(message))
    return [_rewrapped(end, _put(message, 2, struct.pack("!H", checksum)), 58 if end.six else 1)]


def offloaded(rng, end):
    """An unfinished checksum, as from a local VM. TCP may be a run of segments, as after GRO."""
    segments = rng.choice((1, 2, 3)) if end.is_tcp else 1
    size = rng.choice((100, _near(rng, rng.choice(MTUS)) - len(end.build(b""))))
    data = end.send(rng.randbytes(size * segments))
    pseudo_header = packet.transport_checksum(end.own[0], end.target[0], end.number,
                                              bytes(len(data) - end.ip_size)) ^ 0xffff
    data = Offloaded(_put(data, end.ip_size + end.checksum_at, struct.pack("!H", pseudo_header)))
    start = len(end.link_header) + end.ip_size
    kind = 0 if segments == 1 else 4 if end.six else 1
    data.vnet_header = VNET_HEADER.pack(1, kind, 0, size * bool(kind), start, end.checksum_at)
    return [data]


def before_a_reset(end, flags, seq):
    """
    Conntrack believes a RST that starts where the connection's last packet ended, and a lease
    does not record which was last. So this steers round a known difference with a slow packet.
    """
    if not flags & RST or seq not in end.segment_ends:
        return []
    return [_with_options(end, end.build(b"", seq=seq), IP_OPTIONS[0], EXTENSIONS[0])]


def odd_flags(rng, end):
    """Most are harmless or invalid. The rest open or close."""
    flags = rng.choice((ACK | rng.randrange(32) << 3, ACK | 0x20, ACK | 0xc0, 0, SYN | FIN, SYN,
                        SYN | ACK, FIN, rng.randrange(256)))
    return [*before_a_reset(end, flags, end.seq), end.build(flags=flags)]


def tcp_options(rng, end):
    return [end.build(tcp_options=rng.choice((
        b"\1\1\1\1", b"\2\4\5\xb4", b"\3\3\x0e\0", b"\5\0\0\0", b"\1\1\1\5",
        rng.randbytes(4 * rng.randrange(1, 11)))))]


def selective_ack(rng, end):
    sent = end.peer.seq
    edges = [rng.choice((sent, sent - 100, _near(rng, sent), sent + 9999))
             for _ in range(rng.randrange(1, 4))]
    option = bytes([5, 2 + 8 * len(edges)]) + b"".join(
        struct.pack("!II", (edge - 50) % 2**32, edge % 2**32) for edge in edges)
    before = rng.choice((b"\1\1", b"\1\1", b"\0\1", b"\x08\x0a" + bytes(8)))
    return [end.build(b"", ack=sent - rng.choice((0, 200, 3000)), tcp_options=before + option)]


def retransmission(rng, end):
    behind = rng.choice((1, 100, _near(rng, end.peer.largest_window), 1 << 30, 1 << 31))
    return [end.build(bytes(10), seq=end.seq - 10 - behind)] * rng.choice((1, 1, 4))


def near_the_window(rng, end):
    size = rng.choice((0, 1, 100))
    beyond = rng.choice((-size, -size, 0, 0, end.peer.largest_window, 1 << 30))
    seq = _near(rng, end.limit + beyond)
    if beyond <= 0 and seq <= end.limit:
        end.seq = max(end.seq, seq + size)  # as if what lies between had been lost
    return [end.build(bytes(size), seq=seq)]


def odd_ack(rng, end):
    lag = rng.choice((0, 0, 66000, end.largest_window, -1 << 20, 1 << 31))
    return [end.build(b"", ack=_near(rng, end.peer.seq - lag))]


def other_window(rng, end):
    end.window = rng.choice((0, 1, 1000, 30000, 65535))
    data = end.send(b"")
    end.window = end.window if end.window > 1 else 8000
    return [data]


def forged_close(rng, end):
    seq = _near(rng, rng.choice((end.seq, end.peer.acked, end.limit, end.seq + (1 << 30), 0)))
    flags = rng.choice((RST, RST | ACK, FIN | ACK))
    return [*before_a_reset(end, flags, seq), end.build(b"", flags=flags, seq=seq)]


FOR_UDP = (low_ttl, other_dscp, near_the_mtu, near_the_mtu, padding, wrong_checksum, zero_sum,
           zero_header_sum, other_flow_label, wrong_ip_length, wrong_version, cut_short,
           wrong_transport_length, ip_options, fragments, icmp_error, offloaded)
FOR_TCP = (*FOR_UDP, odd_flags, forged_close, *2 * (
    tcp_options, selective_ack, retransmission, near_the_window, odd_ack, other_window))
