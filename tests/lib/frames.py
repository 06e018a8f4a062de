"""Whole Ethernet frames, with their VLAN tags, sent and captured on one device."""
import contextlib
import socket
import struct
from collections import namedtuple

from .wire import ETH_P_ALL, ETH_P_IP, ETH_P_IPV6, SO_RCVBUFFORCE
from .wire import SOL_PACKET, ignore_outgoing

DOT1Q, DOT1AD = 0x8100, 0x88a8
PACKET_AUXDATA, TP_STATUS_VLAN_VALID = 8, 0x10


class Tag(namedtuple("Tag", "id priority protocol", defaults=(0, DOT1Q))):
    @classmethod
    def parse(cls, protocol, control):
        return cls(control & 0xfff, control >> 13, protocol)

    def __bytes__(self):
        return struct.pack("!HH", self.protocol, self.priority << 13 | self.id)


class Frame(namedtuple("Frame", "device destination source tags ethertype data")):
    """Its tags are outermost first."""

    @classmethod
    def around(cls, packet, device, destination, source, tags=()):
        ethertype = ETH_P_IPV6 if packet[0] >> 4 == 6 else ETH_P_IP
        return cls(device, destination, source, tuple(tags), ethertype, packet)

    @property
    def is_ip(self):
        return self.ethertype in (ETH_P_IP, ETH_P_IPV6)

    def __bytes__(self):
        return b"".join([self.destination, self.source, *map(bytes, self.tags),
                         struct.pack("!H", self.ethertype), self.data])


class Tap:
    """With no device, it is `tcpdump -i any`, which Linux counts as a tap in every namespace."""

    def __init__(self, host, device=None, outgoing=True):
        self._socket = host.open_socket(socket.AF_PACKET, socket.SOCK_RAW,
                                        0 if device else socket.htons(ETH_P_ALL))
        self._socket.setblocking(False)
        self._socket.setsockopt(SOL_PACKET, PACKET_AUXDATA, 1)
        if not outgoing:
            ignore_outgoing(self._socket)
        self._socket.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 1 << 24)
        if device:
            self._socket.bind((device, ETH_P_ALL))

    def close(self):
        self._socket.close()

    def send(self, frame):
        self._socket.send(bytes(frame))

    def _receive(self):
        data, [(_, _, details)], _, (device, *_) = self._socket.recvmsg(1 << 16, 64)
        status, control, protocol = struct.unpack("I12xHH", details)
        tags = [Tag.parse(protocol, control)] if status & TP_STATUS_VLAN_VALID else []
        start = 12
        while (ethertype := int.from_bytes(data[start:start + 2], "big")) in (DOT1Q, DOT1AD):
            tags.append(Tag.parse(*struct.unpack_from("!HH", data, start)))
            start += 4
        return Frame(device, data[:6], data[6:12], tuple(tags), ethertype, data[start + 2:])

    def drain(self):
        """What has come since the last call."""
        # A device that has been down leaves an error, which would hide the frames.
        self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
        frames = []
        with contextlib.suppress(BlockingIOError):
            while True:
                frames.append(self._receive())
        return frames
