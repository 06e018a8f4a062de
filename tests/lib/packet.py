"""IP packets as bytes: built with any field wrong on purpose, and taken apart."""
import socket
import struct
from dataclasses import dataclass

from .host import family_of

FIN, SYN, RST, PSH, ACK = 1, 2, 4, 8, 16
DONT_FRAGMENT, MORE_FRAGMENTS = 0x4000, 0x2000
PROTOCOLS = {"icmp": 1, "tcp": 6, "udp": 17, "icmpv6": 58}
_PROTOCOL_NAMES = {number: name for name, number in PROTOCOLS.items()}


def internet_checksum(data):
    """Zero for data that holds its own correct checksum."""
    return -int.from_bytes(data + bytes(len(data) % 2), "big") % 0xffff


def _packed(address):
    return socket.inet_pton(family_of(address), address)


def transport_checksum(src, dst, protocol, segment):
    pseudo_header = _packed(src) + _packed(dst) + struct.pack("!HH", protocol, len(segment))
    return internet_checksum(pseudo_header + segment)


def ip(src, dst, protocol, payload, *, ttl=64, tos=0, ident=0, fragment=0, options=b"",
       length=None, header_checksum=None, flow_label=0):
    """An IPv4 or IPv6 packet. `fragment` is IPv4's field of flags and offset."""
    addresses = _packed(src) + _packed(dst)
    if ":" in src:
        length = len(payload) if length is None else length
        start = struct.pack("!IHBB", 6 << 28 | tos << 20 | flow_label, length, protocol, ttl)
        return start + addresses + payload
    size = 20 + len(options)
    length = size + len(payload) if length is None else length
    start = struct.pack("!BBHHHBB", 0x40 | size // 4, tos, length, ident, fragment, ttl, protocol)
    if header_checksum is None:
        header_checksum = internet_checksum(start + addresses + options)
    return start + struct.pack("!H", header_checksum) + addresses + options + payload


def udp(source, destination, payload=b"", *, checksum=None, **ip_fields):
    """Source and destination are (address, port)."""
    (src, sport), (dst, dport) = source[:2], destination[:2]
    start = struct.pack("!HHH", sport, dport, 8 + len(payload))
    if checksum is None:
        checksum = transport_checksum(src, dst, 17, start + bytes(2) + payload) or 0xffff
    return ip(src, dst, 17, start + struct.pack("!H", checksum) + payload, **ip_fields)


def tcp(source, destination, flags, seq=0, ack=0, payload=b"", *, window=65535, tcp_options=b"",
        checksum=None, **ip_fields):
    (src, sport), (dst, dport) = source[:2], destination[:2]
    start = struct.pack("!HHIIBBH", sport, dport, seq % 2**32, ack % 2**32,
                        (20 + len(tcp_options)) << 2, flags, window)
    rest = bytes(2) + tcp_options + payload
    if checksum is None:
        checksum = transport_checksum(src, dst, 6, start + bytes(2) + rest)
    return ip(src, dst, 6, start + struct.pack("!H", checksum) + rest, **ip_fields)


@dataclass
class Packet:
    """Fields that the packet's protocol lacks are None."""
    src: str
    dst: str
    protocol: object  # a name from PROTOCOLS, or a number
    ttl: int
    tos: int
    length: int
    fragment: int
    sport: int = None
    dport: int = None
    flags: int = None
    seq: int = None
    ack: int = None
    window: int = None
    checksum: int = None
    icmp_type: int = None
    icmp_code: int = None
    mtu: int = None

    @classmethod
    def parse(cls, data):
        """Also sets `raw`, `segment` (all after the IP header) and `payload`."""
        if data[0] >> 4 == 6:
            first, length, number, ttl, src, dst = struct.unpack_from("!IHBB16s16s", data)
            family, header, length = socket.AF_INET6, 40, length + 40
            tos, fragment = first >> 20 & 0xff, 0
        else:
            tos, length, fragment, ttl, number, src, dst = struct.unpack_from(
                "!xBH2xHBB2x4s4s", data)
            family, header = socket.AF_INET, (data[0] & 15) * 4
        packet = cls(socket.inet_ntop(family, src), socket.inet_ntop(family, dst),
                     _PROTOCOL_NAMES.get(number, number), ttl, tos, length, fragment)
        packet.raw, packet._header = data, data[:header]
        packet.segment = packet.payload = data[header:length]
        if not fragment & 0x1fff:
            packet._parse_transport(packet.segment)
        return packet

    def _parse_transport(self, segment):
        if self.protocol == "tcp" and len(segment) >= 20:
            (self.sport, self.dport, self.seq, self.ack, offset, self.flags, self.window,
             self.checksum) = struct.unpack_from("!HHIIBBHH", segment)
            self.payload = segment[(offset >> 4) * 4:]
        elif self.protocol == "udp" and len(segment) >= 8:
            self.sport, self.dport, self.checksum = struct.unpack_from("!HH2xH", segment)
            self.payload = segment[8:]
        elif self.protocol in ("icmp", "icmpv6") and len(segment) >= 8:
            self.icmp_type, self.icmp_code, self.mtu = struct.unpack_from("!BB4xH", segment)
            self.payload = segment[8:]

    def checksums_are_right(self):
        """For whole TCP and UDP packets. Senders leave these unfinished unless offloads are off."""
        if ":" not in self.src and internet_checksum(self._header):
            return False
        return not transport_checksum(self.src, self.dst, PROTOCOLS[self.protocol], self.segment)
