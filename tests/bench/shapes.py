"""Traffic as a server's NIC meets it, in waves that player.py can play."""
from collections import namedtuple
from dataclasses import dataclass, field, replace

from lib.packet import ACK, FIN, PSH, SYN

INSIDE, OUTSIDE = 0, 1
FIRST_PORT = 20000
SMALL, PAGED = 18, 1400
LONG_RUN = 44  # fills GRO's 64 KiB, with more pages than one buffer holds: so a frag_list


@dataclass
class Wave:
    """
    Each of the `ports` gets `run` buffers, which arrive on `side`. No flags means UDP. The steps
    are what each round adds.
    """
    side: int
    ports: range
    flags: int = 0
    seq: int = 0
    ack: int = 0
    payload: int = 0
    run: int = 1
    segments: int = 1
    port_step: int = 0
    seq_step: int = 0
    ack_step: int = 0
    interrupts: bool = True


@dataclass
class Shape:
    """`opening` is played once, and `round` over and over: `rounds` times, or else by the clock."""
    round: list
    opening: list = field(default_factory=list)
    queues: int = 1
    rounds: int = None


def ports(count, after=range(FIRST_PORT)):
    return range(after.stop, after.stop + count)


def segment_size(mtu, six):
    return mtu - (40 if six else 20) - 32


def exchange(flows, payload):
    return [Wave(side, flows, payload=payload) for side in (INSIDE, OUTSIDE)]


def handshake(flows):
    return [Wave(INSIDE, flows, SYN), Wave(OUTSIDE, flows, SYN | ACK, 0, 1),
            Wave(INSIDE, flows, ACK, 1, 1)]


def transfer(flows, run, payload, sender=OUTSIDE, segments=1):
    """A run of data, and its acknowledgement."""
    size = run * segments * payload
    return [Wave(sender, flows, ACK, 1, 1, payload, run, segments, seq_step=size),
            Wave(1 - sender, flows, ACK, 1, 1 + size, ack_step=size)]


def requests(flows, question=150, answer=1000):
    """Nine packets: one request and its answer, on new connections in each round."""
    asked, answered = 1 + question, 1 + answer
    return [replace(wave, port_step=len(flows)) for wave in [
        *handshake(flows),
        Wave(INSIDE, flows, ACK | PSH, 1, 1, question),
        Wave(OUTSIDE, flows, ACK | PSH, 1, asked, answer),
        Wave(INSIDE, flows, ACK, asked, answered),
        Wave(INSIDE, flows, ACK | FIN, asked, answered),
        Wave(OUTSIDE, flows, ACK | FIN, answered, asked + 1),
        Wave(INSIDE, flows, ACK, asked + 1, answered + 1)]]


def downloads(count, run, payload):
    return Shape(transfer(ports(count), run, payload), handshake(ports(count)))


def small(six):
    return Shape(exchange(ports(1024), SMALL))


def paged(six):
    return Shape(exchange(ports(1024), PAGED))


def bulk(six):
    return downloads(256, 8, segment_size(1500, six))


def stream(six):
    return downloads(1, 63, segment_size(9000, six))


def download(six):
    return downloads(1, LONG_RUN, segment_size(1500, six))


def short(six):
    """A fixed number, since the tables' growth is part of their cost."""
    return Shape(requests(ports(32)), rounds=1000)


def mixed(six):
    """
    Each step of two short connections shares a softirq with some 200 frames of lasting flows, on
    four queues of both cards.
    """
    size, opening, waves, flows = segment_size(1500, six), [], [], ports(0)
    steps = requests(ports(2, after=ports(1024)))
    for step in steps:
        for payload, count in (SMALL, 24), (PAGED, 12):
            flows = ports(count, after=flows)
            opening += exchange(flows, payload)
            waves += [replace(wave, interrupts=False) for wave in exchange(flows, payload)]
        for sender, count, run in ((OUTSIDE, 4, 2), (INSIDE, 1, 8), (OUTSIDE, 4, 8),
                                   (OUTSIDE, 2, LONG_RUN)):
            flows = ports(count, after=flows)
            opening += handshake(flows)
            data, ack = transfer(flows, run, size, sender)
            # Polls come in any order, so this acknowledges the round before.
            waves += [replace(data, interrupts=False), replace(ack, ack=1, interrupts=False)]
        waves.append(step)
    return Shape(waves, opening, queues=4)


# Where it is `bonded`, both sides are a VLAN on a bond.
Work = namedtuple("Work", "title build bonded", defaults=[False])

SHAPES = {
    "small": Work("Small UDP", small),
    "paged": Work("UDP of 1,400 bytes", paged),
    "bulk": Work("256 TCP downloads", bulk),
    "stream": Work("One download, jumbo frames", stream),
    "download": Work("One download, MTU 1500", download),
    "bond-small": Work("Small UDP, VLAN on a bond", small, bonded=True),
    "bond-bulk": Work("Downloads, VLAN on a bond", bulk, bonded=True),
    "mixed": Work("A head node's mix", mixed),
    "short": Work("Nine-packet connections", short),
}

# What a row or a profile is called: its shape, and whether it is IPv6.
NAMES = {shape + suffix: (shape, bool(suffix)) for shape in SHAPES for suffix in ("", "-ipv6")}
