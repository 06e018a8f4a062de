"""Requests that `ip` and `tc` cannot make, or take too long over in an emulator."""
import fcntl
import socket
import struct
from collections import Counter

from .genl import ACK, DONE, DUMP, ERROR, REQUEST, attribute, attributes
from .host import family_of

NEW_LINK, SET_LINK, NEW_ADDRESS, NEW_ROUTE, NEW_NEIGHBOUR = 16, 19, 20, 24, 28
GET_QDISC, GET_STATS = 38, 94
ADD, REPLACE = ACK | 0x600, ACK | 0x500
IFLA_IFNAME, IFLA_MASTER, IFLA_LINKINFO, IFLA_NET_NS_FD, IFLA_INFO_KIND = 3, 10, 18, 28, 1
IFLA_INFO_DATA, VETH_INFO_PEER, IFLA_BR_MCAST_SNOOPING, IFF_UP = 2, 1, 23, 1
IFA_LOCAL, RTA_GATEWAY, NDA_DST, NDA_LLADDR, NUD_PERMANENT = 2, 5, 1, 2, 0x80
RT_TABLE_MAIN, RTPROT_BOOT, RTN_UNICAST = 254, 3, 1
LINK_64, TCA_STATS, SIOCGIFNAME, SIOCGIFINDEX = 1, 3, 0x8910, 0x8933
DEVICE_COUNTERS = ("rx_packets", "tx_packets", "rx_bytes", "tx_bytes", "rx_errors", "tx_errors",
                   "rx_dropped", "tx_dropped", "multicast")
QDISC_COUNTERS = "bytes", "packets", "drops"


def _link(name, index=0, flags=IFF_UP):
    return struct.pack("4xiII", index, flags, flags) + attribute(IFLA_IFNAME, name.encode() + b"\0")


def _kind(name, settings):
    return attribute(IFLA_LINKINFO,
                     attribute(IFLA_INFO_KIND, name) + attribute(IFLA_INFO_DATA, settings))


def _address(kind, address):
    return attribute(kind, socket.inet_pton(family_of(address), address))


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

    def _index(self, device):
        return fcntl.ioctl(self._socket, SIOCGIFINDEX, struct.pack("40s", device.encode()))[16:20]

    def set_link(self, device, settings):
        self._call(SET_LINK, ACK, bytes(4) + self._index(device) + bytes(8) + settings)

    def add_veth(self, name, index, peer_host, peer_name, peer_index):
        """Only the near end comes up."""
        peer = _link(peer_name, peer_index, flags=0) + attribute(
            IFLA_NET_NS_FD, struct.pack("I", peer_host.namespace.descriptor))
        self._call(NEW_LINK, ADD,
                   _link(name, index) + _kind(b"veth", attribute(VETH_INFO_PEER, peer)))

    def add_bridge(self, name):
        """It is up, and floods multicast."""
        self._call(NEW_LINK, ADD,
                   _link(name) + _kind(b"bridge", attribute(IFLA_BR_MCAST_SNOOPING, b"\0")))

    def bring_up(self, device, *prefixes, master=None):
        enslave = attribute(IFLA_MASTER, self._index(master)) if master else b""
        self._call(SET_LINK, ACK, _link(device) + enslave)
        for prefix in prefixes:
            address, _, length = prefix.partition("/")
            length = int(length or (128 if ":" in address else 32))
            self._call(NEW_ADDRESS, ADD, struct.pack("BBxx", family_of(address), length) +
                       self._index(device) + _address(IFA_LOCAL, address))

    def add_default_routes(self, *routers):
        for router in routers:
            route = struct.pack("B3xBBxB4x", family_of(router), RT_TABLE_MAIN, RTPROT_BOOT,
                                RTN_UNICAST)
            self._call(NEW_ROUTE, ADD, route + _address(RTA_GATEWAY, router))

    def replace_neighbour(self, device, address, mac):
        entry = struct.pack("B3x4sHxx", family_of(address), self._index(device), NUD_PERMANENT)
        self._call(NEW_NEIGHBOUR, REPLACE,
                   entry + _address(NDA_DST, address) + attribute(NDA_LLADDR, mac))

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
