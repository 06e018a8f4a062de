"""
Two gateways that differ only in the fast path, and take each step of a sequence together.

Their ports are tap devices. A frame is forwarded within the write that delivers it, so what can
be read afterwards is exactly what it caused. docs/contributing/equivalence.md has the method.
"""
import contextlib
import fcntl
import os
import select
import socket
import struct

from .genl import ACK, ATTACHED, REQUEST, ModuleSocket
from .host import Host
from .open_tools import open_ip, open_nft
from .scripted import NETLINK_NETFILTER
from .twin_site import LINKS, POLICY_ROUTING, RULES, SYSCTLS, TAPS, TRAFFIC_CONTROL, VNET_HEADER
from .wait import until

TUNSETIFF, TAP_WITH_VNET_HEADER = 0x400454ca, 0x5002
CONTEXT = 16  # steps of the same flow, and changes, to show before a difference


class Twin(Host):
    """Each kind of step has a method here or in `_taps`. All tools stay open, for speed."""

    def __init__(self, name, fast):
        super().__init__(name)
        self._taps, self._names, self._ready = {}, {}, select.poll()
        self.run("modprobe tun")
        self.set_sysctls(SYSCTLS["links"])
        with self.namespace.entered():
            for tap in TAPS:
                self._add_tap(tap)
        self._nft, self.change_ip, self._fast = open_nft(self), open_ip(self), fast
        self._ctnetlink = self.open_socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_NETFILTER)

        self._nft(RULES)
        self.change_ip(LINKS)
        for command in POLICY_ROUTING:
            self.run(command)
        self.tc(TRAFFIC_CONTROL)
        self.set_sysctls(SYSCTLS["conntrack"])
        until(lambda: not self.run("ip -6 -oneline addr show tentative").stdout, "the addresses")
        self.module = ModuleSocket(self)
        if fast:
            self.module.set(enabled=1)

    def _add_tap(self, name):
        tap = self._taps[name] = os.open("/dev/net/tun", os.O_RDWR)
        self.defer(os.close, tap)
        fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH22x", name.encode(), TAP_WITH_VNET_HEADER))
        self._names[tap] = name
        self._ready.register(tap, select.POLLIN)

    def change_nft(self, commands):
        answer = self._nft(commands)
        if self._fast:
            self.module.approve()
        return answer

    def change_sysctl(self, values):
        self.set_sysctls(values)

    def change_conntrack(self, request):
        """The entry may be missing, but then it must be missing in both twins."""
        kind, body = request
        self._ctnetlink.send(struct.pack("IHHII", 16 + len(body), kind, REQUEST | ACK, 0, 0) + body)
        return os.strerror(-struct.unpack_from("i", self._ctnetlink.recv(999), 16)[0])

    def take(self, where, what):
        """Returns the (port, frame) pairs that left, or the answer to a change."""
        if where not in self._taps:
            return getattr(self, f"change_{where}")(what)
        os.write(self._taps[where], what)
        frames = []
        while ready := self._ready.poll(0):
            for tap, _ in ready:
                frames.append((self._names[tap], os.read(tap, 2048)[VNET_HEADER.size:]))
        return frames


def without_fragment_id(frame):
    """The one allowed difference: the stack draws a new ID whenever it fragments IPv6."""
    ip = 18 if frame[12:14] == b"\x81\x00" else 14
    if frame[ip - 2:ip] != b"\x86\xdd":
        return frame
    kind, at = frame[ip + 6], ip + 40
    while kind in (0, 43, 60) and at + 8 <= len(frame):
        kind, at = frame[at], at + 8 + 8 * frame[at + 1]
    return frame[:at + 4] + bytes(4) + frame[at + 8:] if kind == 44 else frame


def _comparable(result):
    if not isinstance(result, list):
        return result
    return [(port, without_fragment_id(frame)) for port, frame in result]


def _show(result):
    if not isinstance(result, list):
        return f"  {result}"
    return "\n".join(f"  {port}, {len(frame)} bytes: {frame[:160].hex(' ', -2)}"
                     for port, frame in result[:CONTEXT]) or "  nothing"


def _report(seed, steps, index, slow, fast):
    where, what, flow, _ = steps[index]
    history = [f"  {number} {step[0]}: {step[3]}" for number, step in enumerate(steps[:index + 1])
               if step[2] in (flow, None)]
    sent = [(where, what[VNET_HEADER.size:])] if where in TAPS else what
    return "\n".join([f"seed {seed} differs at step {index}, in {flow}:", *history[-CONTEXT:],
                      "sent:", _show(sent), "the stack gave:", _show(slow),
                      "the fast path gave:", _show(fast)])


def compare(seed, steps):
    """Fails at the first difference. Returns the module's counters, with "packets" and "frames"."""
    with contextlib.closing(Twin("slow", False)) as slow, \
            contextlib.closing(Twin("fast", True)) as fast:
        packets = frames = 0
        for index, (where, what, _, _) in enumerate(steps):
            expected, got = slow.take(where, what), fast.take(where, what)
            if got != expected and _comparable(got) != _comparable(expected):
                raise AssertionError(_report(seed, steps, index, expected, got))
            if where in TAPS:
                packets += 1
                frames += len(got)
        assert not slow.module.state(ATTACHED), "the module ran in the oracle too"
        stats = fast.module.stats()
        stats.update(packets=packets, frames=frames, changes=len(steps) - packets)
        return stats
