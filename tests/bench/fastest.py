"""
One flow in buffers so large that it passes 400 Gbit/s by the clock of `scripts/vm -i`, where
sequence numbers and 32-bit counts wrap many times within a lease. It needs a VM that has just
booted, because jiffies wrap too, once.
"""
import re
import time
from collections import Counter
from pathlib import Path

from lib.kernel import LINUX
from lib.packet import ACK, FIN, RST

from . import rig, shapes
from .gateways import gwnat
from .player import Player, fresh_host
from .shapes import INSIDE, OUTSIDE, Shape, Wave

SECONDS, JIFFIES_WRAP_AT = 3.5, 300
BUFFERS_IN_A_ROUND = 64
TCP_SEGMENTS, UDP_SEGMENTS = 28 if LINUX >= (6, 3) else 7, 7  # BIG TCP, and 64 KiB
TCP_HEADERS, UDP_HEADERS = 52, 28

# Well within one lease, and it leaves the sequence number seemingly behind where it began.
BRIEF_BYTES = 7 << 30
ENDINGS = {"FIN_WAIT": FIN | ACK, "CLOSE": RST}

# So that each entry is still there to be read.
TIMEOUTS = {f"net.netfilter.nf_conntrack_{name}": 3600 for name in (
    "tcp_timeout_fin_wait", "tcp_timeout_close", "udp_timeout", "udp_timeout_stream")}


def _jiffies():
    return int(re.search(r"^jiffies: (\d+)", Path("/proc/timer_list").read_text(), re.M)[1])


class Flow:
    """`sent` counts buffers, frames and bytes by the side that they came in on."""

    def __init__(self, host, protocol, port):
        self.port, self.sent, self.state = port, Counter(), None
        ports = range(port, port + 1)
        if protocol == "tcp":
            self._shape = Shape(
                shapes.transfer(ports, BUFFERS_IN_A_ROUND, rig.WIRE_MTU - TCP_HEADERS,
                                segments=TCP_SEGMENTS), shapes.handshake(ports))
        else:
            self._shape = Shape(
                [Wave(OUTSIDE, ports, payload=rig.WIRE_MTU - UDP_HEADERS, run=BUFFERS_IN_A_ROUND,
                      segments=UDP_SEGMENTS)], shapes.exchange(ports, shapes.SMALL))
        self._player = Player(host, self._shape)

    def _count(self, waves, rounds=1):
        for wave in waves:
            buffers, headers = rounds * wave.run, TCP_HEADERS if wave.flags else UDP_HEADERS
            self.sent[wave.side, "buffers"] += buffers
            self.sent[wave.side, "frames"] += buffers * wave.segments
            self.sent[wave.side, "bytes"] += buffers * (headers + wave.segments * wave.payload)

    def run(self, **length):
        """Returns bits a second."""
        self._player.open()
        played = self._player.play(**length)
        self._count(self._shape.opening)
        self._count(self._shape.round, self._player.round)
        return 8e9 * self.sent[OUTSIDE, "bytes"] / played.nanoseconds

    def run_briefly(self):
        self.run(rounds=BRIEF_BYTES // self._shape.round[0].seq_step)

    def end(self, state):
        """The server sends what should put conntrack's entry in that state."""
        data = self._shape.round[0]
        seq = data.seq + self._player.round * data.seq_step
        last = [Wave(OUTSIDE, data.ports, ENDINGS[state], seq, data.ack)]
        self._player.offer(last)  # if it is dropped, the counters show that
        self._count(last)
        self.state = state


def _compare(host, flows, counters):
    """For each thing that must agree: what the gateway says, and what was sent."""
    sent = sum((flow.sent for flow in flows), Counter())
    node = host.nodes()[rig.NODE]  # which also settles the leases' counts with conntrack
    entries = {entry.sport: entry for entry in host.conntrack()}
    entries = [entries[flow.port] for flow in flows]
    ways = [("eno2", "rx", INSIDE), ("eno1", "tx", INSIDE), ("eno1", "rx", OUTSIDE),
            ("eno2", "tx", OUTSIDE)]
    compared = {
        # To conntrack, a merged buffer is one packet.
        "conntrack's counters": (
            [[entry.packets, entry.bytes, entry.reply_packets, entry.reply_bytes]
             for entry in entries],
            [[flow.sent[side, unit] for side in (INSIDE, OUTSIDE) for unit in ("buffers", "bytes")]
             for flow in flows]),
        "gwctl counters": (
            [counters.total(device, f"{way}_{unit}")
             for device, way, _ in ways for unit in ("packets", "bytes")],
            [sent[side, unit] for _, _, side in ways for unit in ("frames", "bytes")]),
        "gwctl nodes": (node[:2], [sent[INSIDE, "bytes"], sent[OUTSIDE, "bytes"]]),
    }
    if states := [flow.state for flow in flows if flow.state]:
        compared["conntrack's state after a FIN or RST"] = [each.state for each in entries], states
    return compared


def across_the_wrap(protocol):
    with fresh_host() as host:
        gwnat(host, six=False)
        host.set_sysctls(TIMEOUTS)
        flows = [Flow(host, protocol, shapes.FIRST_PORT)]
        before = host.counters()

        time.sleep(JIFFIES_WRAP_AT - SECONDS / 2 - time.monotonic())
        start = _jiffies()
        rate = flows[0].run(seconds=SECONDS)
        assert start < 2**32 <= _jiffies(), "the flow missed the moment when jiffies wrap"
        if protocol == "tcp":
            flows[0].end("FIN_WAIT")
            for state in ENDINGS:
                flows.append(Flow(host, protocol, flows[-1].port + 1))
                flows[-1].run_briefly()
                flows[-1].end(state)

        counters = host.counters() - before
        return {"bits_per_second": rate, "bytes": flows[0].sent[OUTSIDE, "bytes"],
                "fast": counters.fast_share("eno2", "tx_packets"),
                "extended": counters["events.leases_extended"],
                "tcp_window": counters["declined.tcp_window"],
                "compared": _compare(host, flows, counters)}
