"""The module's netlink protocol, spoken without the daemon. kmod/uapi/gwnat.h has the numbers."""
import functools
import os
import socket
import struct

from .gateway import Counters

SET, GET, GET_PORTS, VOID, DETACH, GET_CONNS, GET_RULESET, APPROVE, GUARD = range(1, 10)
(ENABLED, DIRECT, MAX_CONNECTIONS, OPT_OUT_MARK, VERSION, HAS_DIRECT, ATTACHED, INSTANCE,
 CONNECTIONS, STAT, IFINDEX, IFNAME, FAST, SLOW, CT_ID, PORTS, LEASED, SOURCE, DESTINATION,
 RULESET, SCOPES, VALID_MS) = range(2, 24)
STAT_NAME, STAT_VALUE = 2, 4
SETTINGS = {"enabled": (ENABLED, "B"), "direct": (DIRECT, "B"),
            "max_connections": (MAX_CONNECTIONS, "I"), "opt_out_mark": (OPT_OUT_MARK, "I")}

NETLINK_GENERIC, SOL_NETLINK, NETLINK_CAP_ACK, NETLINK_EXT_ACK = 16, 270, 10, 11
REQUEST, ACK, DUMP = 1, 4, 0x300
ERROR, DONE, CONTROLLER = 2, 3, 16
GET_FAMILY, FAMILY_ID, FAMILY_NAME, ERROR_TEXT = 3, 1, 2, 1


def attribute(kind, value):
    return struct.pack("HH", 4 + len(value), kind) + value + bytes(-len(value) % 4)


def attributes(data):
    while data:
        size, kind = struct.unpack_from("HH", data)
        yield kind & 0x3fff, data[4:size]
        data = data[size + -size % 4:]


def number(value):
    return int.from_bytes(value, "little")


@functools.lru_cache(maxsize=1024)
def _stat(data):
    """Most counters stand still between two readings, and parsing is slow in an emulator."""
    stat = dict(attributes(data))
    return stat[STAT_NAME][:-1].decode(), number(stat[STAT_VALUE])


class Refusal(OSError):
    """`strerror` is the extended ack's text."""


class ModuleSocket:
    def __init__(self, host):
        self.socket = host.open_socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_GENERIC)
        for option in NETLINK_CAP_ACK, NETLINK_EXT_ACK:
            self.socket.setsockopt(SOL_NETLINK, option, 1)
        self._family = CONTROLLER
        [family] = self.call(GET_FAMILY, attribute(FAMILY_NAME, b"gwnat\0"))
        self._family = number(dict(family)[FAMILY_ID])

    def call(self, command, payload=b"", flags=ACK):
        self.send(command, payload, flags)
        return self.answers()

    def send(self, command, payload=b"", flags=ACK):
        self.socket.send(struct.pack("IHHIIBBxx", 20 + len(payload), self._family, REQUEST | flags,
                                     0, 0, command, 1) + payload)

    def answers(self):
        """Each as a list of (kind, value)."""
        answers = []
        while True:
            data = self.socket.recv(1 << 16)
            while data:
                size, kind = struct.unpack_from("IH", data)
                body, data = data[16:size], data[size + -size % 4:]
                if kind not in (ERROR, DONE):
                    answers.append(list(attributes(body[4:])))
                elif error := -struct.unpack_from("i", body)[0]:
                    text = dict(attributes(body[20:])).get(ERROR_TEXT, b"").decode().rstrip("\0")
                    raise Refusal(error, text or os.strerror(error))
                else:
                    return answers

    def version(self):
        """The attribute that each SET must carry."""
        return attribute(VERSION, dict(self.call(GET)[0])[VERSION])

    def set(self, **settings):
        self.call(SET, self.version() + b"".join(
            attribute(SETTINGS[name][0], struct.pack(SETTINGS[name][1], value))
            for name, value in settings.items()))
        if settings.get("enabled"):
            self.approve()

    def approve(self, valid_ms=0):
        """Vouches for the present ruleset, whatever is in it."""
        ruleset = attribute(RULESET, dict(self.call(GET_RULESET)[0])[RULESET])
        self.call(APPROVE, ruleset + attribute(SCOPES, b"")
                  + attribute(VALID_MS, struct.pack("I", valid_ms)) * bool(valid_ms))

    def state(self, kind):
        return number(dict(self.call(GET)[0])[kind])

    def stats(self):
        """The named counters, and "fast" for the buffers that either tier sent."""
        stats = Counters(dict(_stat(value) for kind, value in self.call(GET)[0] if kind == STAT))
        stats["fast"] = stats["sent_direct"] + stats["sent_general"]
        return stats
