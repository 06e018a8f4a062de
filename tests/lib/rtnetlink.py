"""Requests that `ip` and `tc` cannot make, or take too long over in an emulator."""
import fcntl
import socket
import struct
from collections import Counter

from .genl import ACK, DONE, DUMP, ERROR, REQUEST, attributes

SET_LINK, GET_QDISC, GET_STATS = 19, 38, 94
LINK_64, TCA_STATS, SIOCGIFNAME, SIOCGIFINDEX = 1, 3, 0x8910, 0x8933
DEVICE_COUNTERS = ("rx_packets", "tx_packets", "rx_bytes", "tx_bytes", "rx_errors", "tx_errors",
                   "rx_dropped", "tx_dropped", "multicast")
QDISC_COUNTERS = "bytes", "packets", "drops"


class RouteSocket:
    def __init__(self, host):
        self._socket = host.open_socket(socket.AF_NETLINK, socket.SOCK_RAW, socket.NETLINK_ROUTE)

    def _call(self, command, flags, payload):
        self._socket.send(struct.pack("IHHII", 16 + len(payload), command, REQUEST | flags, 0, 0) +
                          payload)
        answers = []
        while True:
            data = self._socket.recv(1 << 16)
            while data:
                size, kind = struct.unpack_from("IH", data)
                body, data = data[16:size], data[size + -size % 4:]
                if kind in (ERROR, DONE):
                    assert body[:4] == bytes(4), f"rtnetlink refused: {body[:4].hex()}"
                    return answers
                answers.append(body)

    def _name(self, index):
        answer = fcntl.ioctl(self._socket, SIOCGIFNAME, struct.pack("16xi20x", index))
        return answer[:16].split(b"\0")[0].decode()

    def set_link(self, device, settings):
        index = fcntl.ioctl(self._socket, SIOCGIFINDEX, struct.pack("40s", device.encode()))[16:20]
        self._call(SET_LINK, ACK, bytes(4) + index + bytes(8) + settings)

    def device_counters(self):
        """By device and name."""
        counters = Counter()
        for body in self._call(GET_STATS, DUMP, struct.pack("8xI", LINK_64)):
            device = self._name(*struct.unpack_from("4xi", body))
            values = struct.unpack_from("9Q", dict(attributes(body[12:]))[LINK_64])
            counters.update({(device, name): n for name, n in zip(DEVICE_COUNTERS, values) if n})
        return counters

    def qdisc_counters(self):
        """By device, the qdisc's parent as tc writes it, and name."""
        counters = Counter()
        for body in self._call(GET_QDISC, DUMP, bytes(20)):
            index, minor, major = struct.unpack_from("4xi4xHH", body)
            parent = "root" if minor == 0xffff else f"{major:x}:{minor:x}"
            values = struct.unpack_from("QII", dict(attributes(body[20:]))[TCA_STATS])
            counters.update({(self._name(index), parent, name): n
                             for name, n in zip(QDISC_COUNTERS, values) if n})
        return counters
