"""
Capture and injection on a host's device. Use the gateway's neighbours for both: a tap on the
gateway itself turns the direct transmit tier off.
"""
import ctypes
import select
import socket
import struct

from .packet import Packet
from .wait import PATIENCE, SILENCE

ETH_P_ALL, ETH_P_IP, ETH_P_IPV6 = 0x0003, 0x0800, 0x86dd
SOL_PACKET, PACKET_STATISTICS, SO_ATTACH_FILTER, SO_RCVBUFFORCE = 263, 6, 26, 33


def ignore_outgoing(sock):
    """By a filter, since Enterprise Linux 8 lacks the option for it."""
    load, jump_if_equal, keep, packet_type = 0x20, 0x15, 0x06, 0xfffff004
    program = [(load, 0, 0, packet_type), (jump_if_equal, 0, 1, socket.PACKET_OUTGOING),
               (keep, 0, 0, 0), (keep, 0, 0, 0xffffffff)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in program))
    sock.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER,
                    struct.pack("HP", len(program), ctypes.addressof(code)))


def mac(host, device):
    return bytes.fromhex(host.read(f"/sys/class/net/{device}/address").replace(":", ""))


class Capture:
    """The IP packets that arrive on a device from now on. Filters are fields of Packet."""

    def __init__(self, host, device="eth0"):
        self._socket = host.open_socket(socket.AF_PACKET, socket.SOCK_DGRAM)
        ignore_outgoing(self._socket)
        try:
            self._socket.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 1 << 27)
        except PermissionError:  # in a user namespace
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 27)
        with host.namespace.entered():
            self._socket.bind((device, ETH_P_ALL))

    def close(self):
        self._socket.close()

    def _matching(self, wanted, timeout):
        while select.select([self._socket], [], [], timeout)[0]:
            data, (_, ethertype, *_) = self._socket.recvfrom(1 << 17)
            if ethertype in (ETH_P_IP, ETH_P_IPV6):
                packet = Packet.parse(data)
                if all(getattr(packet, field) == value for field, value in wanted.items()):
                    yield packet

    def first(self, timeout=SILENCE, **wanted):
        """Skips to the next packet that matches, if one comes."""
        return next(self._matching(wanted, timeout), None)

    def next(self, **wanted):
        """The same for one that must come."""
        packet = self.first(PATIENCE, **wanted)
        assert packet, f"no packet arrived with {wanted}"
        return packet

    def drain(self, timeout=SILENCE, **wanted):
        """All that match, once the device has been silent for `timeout`."""
        packets = list(self._matching(wanted, timeout))
        _, lost = struct.unpack("II", self._socket.getsockopt(SOL_PACKET, PACKET_STATISTICS, 8))
        assert not lost, f"the capture overflowed by {lost} packets"
        return packets


class Injector:
    """Sends IP packets, just as they are, from a host's device to the MAC address `to`."""

    def __init__(self, host, to, device="eth0"):
        self._addresses = to + mac(host, device)
        self._socket = host.open_socket(socket.AF_PACKET, socket.SOCK_RAW)
        with host.namespace.entered():
            self._socket.bind((device, 0))

    def send(self, packet, ethertype=None):
        ethertype = ethertype or (ETH_P_IPV6 if packet[0] >> 4 == 6 else ETH_P_IP)
        self._socket.send(self._addresses + struct.pack("!H", ethertype) + packet)
