"""
A gateway whose inside is a VLAN, a bond or both, and which is held against the kernel alone.

              ┌─ eno2 ─┐
    far ──────┼─ eno3 ─┼─ bond0 ─ vlan7   gateway   eno1 ────── far
              └─ eno4 ─┘

One host without addresses holds the far end of every cable, under the near end's name. It plays
the clients and the server with hand-built frames, and no daemon runs, so a test can afford its own.
"""
import contextlib
import itertools
import os
import struct
from collections import Counter, defaultdict
from dataclasses import dataclass

from . import packet
from .frames import Frame, Tag, Tap
from .gateway import PLAIN_MASQUERADE, Gateway
from .genl import ModuleSocket
from .host import Host
from .network import INSIDE, INSIDE6, PUBLIC, PUBLIC6, ROUTER, ROUTER6, wait_for_link
from .packet import ACK, DONT_FRAGMENT, SYN, Packet
from .rtnetlink import RouteSocket
from .scripted import SERVER, SERVER6, assure
from .wait import until

UPLINK, CARDS, BOND, VLAN = "eno1", ("eno2", "eno3", "eno4"), "bond0", "vlan7"
TAG = Tag(7)
INSIDE_MAC, UPLINK_MAC, ROUTER_MAC = (bytes([2, 0, 0, 0, 1, n]) for n in range(3))
SHAPES = {"vlan": {"bond": None}, "bond": {"vlan": None}, "vlan_on_bond": {}}
ACTIVE_BACKUP = "mode active-backup miimon 20"
BALANCED = "mode balance-xor xmit_hash_policy layer3+4 miimon 20"
CHECKSUM_WAS_RIGHT = 1  # stands for TCP's in an Outcome, whose sequence numbers are relative

# The gateway's own chatter would only disturb the counters.
RULES = """
add rule inet plain forward ct state new oifname eno1 accept
table ip6 quiet {
    chain output { type filter hook output priority 0; icmpv6 type mld2-listener-report drop; }
}"""

_indexes = itertools.count(100000)  # see network.py


class End:
    """One end of a connection. `device` and `tags` say how its frames reach the gateway."""

    def __init__(self, protocol, own, target, device, macs, tags, size):
        self.protocol, self.own, self.target, self.size = protocol, own, target, size
        self.device, self.macs, self.tags = device, macs, tags
        self.seq, self.peer = 0xfffff000, None  # it wraps soon

    def frame(self, payload=None, flags=ACK, **fields):
        """The next in order."""
        payload = bytes(range(self.size)) if payload is None else payload
        fields.setdefault("fragment", DONT_FRAGMENT)
        if self.protocol == "udp":
            data = packet.udp(self.own, self.target, payload, **fields)
        else:
            data = packet.tcp(self.own, self.target, flags, self.seq, self.peer.seq, payload,
                              **fields)
            self.seq += len(payload) + bool(flags & SYN)
        return Frame.around(data, self.device, *self.macs, self.tags)


class Flow:
    """Each has its own addresses, ports and size, to spread over hashes and tell in counters."""

    def __init__(self, number, protocol, device, tags):
        self.six, self.protocol = bool(number & 1), protocol
        # Plain counting would cancel out in a bond's hashes, which are made of XORs.
        host, port = 1 + number * 37 % 250, 20000 + number * number * 29 + number
        self.mac = bytes([2, 0, 0, 0, 2, number * 7 // 3])
        client = (f"fd00:141::{host:x}" if self.six else f"10.141.0.{host}"), port
        server = SERVER6 if self.six else SERVER, 1000 + number
        public = PUBLIC6 if self.six else PUBLIC, port
        size = 50 + 3 * number
        self.client = End(self.protocol, client, server, device, (INSIDE_MAC, self.mac), tags, size)
        self.server = End(self.protocol, server, public, UPLINK, (UPLINK_MAC, ROUTER_MAC), (), size)
        self.ends = self.server.peer, self.client.peer = self.client, self.server


@dataclass
class Outcome:
    """
    What came of some frames. `arrived` and `tapped` hold the IP frames at the far host and in the
    gateway's taps, by device and source port. `way` is the change in the module's counters.
    """
    arrived: dict
    tapped: dict
    devices: Counter
    qdiscs: Counter
    way: Counter

    def frames(self, *devices):
        return [frame for (device, _), frames in self.arrived.items() for frame in frames
                if device in devices]

    @property
    def inward(self):
        return self.frames(*CARDS)

    @property
    def outward(self):
        return self.frames(UPLINK)

    @property
    def members(self):
        """The cards that sent."""
        return {frame.device for frame in self.inward}


class Stack(contextlib.ExitStack):
    def __init__(self):
        super().__init__()
        self.gateway, self.far = Gateway("gateway"), Host("far")
        for host in self.far, self.gateway:
            self.callback(host.close)
        self.cpu, self.taps = min(os.sched_getaffinity(0)), []

    def build(self, bond=ACTIVE_BACKUP, vlan="", flows=4, cards=2, queues=1, lossy=False):
        """
        `bond` and `vlan` are options for `ip link add`, or None to do without that layer. The
        flows are IPv4 and IPv6 UDP, then the same in TCP, which would not get over a loss.
        """
        self.cards = CARDS[:cards if bond else 1]
        self.top = VLAN if vlan is not None else BOND if bond else CARDS[0]
        tags = (TAG,) if vlan is not None else ()
        self.flows = [Flow(number, "tcp" if number & 2 and not lossy else "udp", CARDS[0], tags)
                      for number in range(flows)]
        self._lay_cables(queues)
        self.gateway.nft(PLAIN_MASQUERADE + RULES)
        self.gateway.set_sysctls({"net.ipv4.ip_forward": 1, "net.ipv6.conf.all.forwarding": 1})
        self.gateway.ip(
            "link set lo up", f"link set {UPLINK} address {UPLINK_MAC.hex(':')} up",
            f"addr add {PUBLIC}/24 dev {UPLINK}", f"addr add {PUBLIC6}/64 dev {UPLINK}",
            *(command for router in (ROUTER, ROUTER6) for command in (
                f"neigh add {router} lladdr {ROUTER_MAC.hex(':')} dev {UPLINK}",
                f"route add default via {router}")),
            *self.layers(bond, vlan), *self.addresses(self.top))
        for device in UPLINK, *self.cards:
            wait_for_link(self.far, device)
        self.module, self.routes = ModuleSocket(self.gateway), RouteSocket(self.gateway)
        self.module.set(enabled=1)
        self._echo = self.gateway.socket("udp", "127.0.0.1")
        self._echo.connect(self._echo.getsockname())
        return self

    def _lay_cables(self, queues):
        self.far.set_sysctls({"net.ipv6.conf.default.disable_ipv6": 1})
        devices = UPLINK, *self.cards

        def end(device):
            return f"{device} index {next(_indexes)} numtxqueues {queues if device in CARDS else 1}"
        self.far.ip(*(f"link add {end(device)} up type veth peer name {end(device)} "
                      f"netns {self.gateway.namespace.path}" for device in devices))
        self._cables = {device: Tap(self.far, device, outgoing=False) for device in devices}
        parents = ["root"] if queues == 1 else [f"parent 1:{n + 1:x}" for n in range(queues)]
        self.gateway.tc(
            f"qdisc add dev {UPLINK} root fq_codel",
            *(f"qdisc add dev {card} root handle 1: mq" for card in self.cards if queues > 1),
            *(f"qdisc add dev {card} {parent} fq_codel" for card in self.cards
              for parent in parents))

    def layers(self, bond, vlan):
        """Commands for `ip` that stack the devices."""
        address = f"address {INSIDE_MAC.hex(':')}"
        if bond:
            yield f"link add {BOND} {address} type bond {bond} num_grat_arp 0"
            yield from (f"link set {card} master {BOND}" for card in self.cards)
            yield f"link set {BOND} up"  # any earlier, and LACP would wait for eight seconds
        else:
            yield f"link set {CARDS[0]} {address} up"
        if vlan is not None:
            yield f"link add {VLAN} link {BOND if bond else CARDS[0]} up type vlan id 7 {vlan}"

    def addresses(self, device):
        """Commands for `ip` that put the clients behind a device."""
        yield from (f"addr replace {prefix} dev {device}"
                    for prefix in (f"{INSIDE}/16", f"{INSIDE6}/64"))
        yield from (f"neigh replace {flow.client.own[0]} lladdr {flow.mac.hex(':')} dev {device}"
                    for flow in self.flows)

    def open_flows(self):
        wait_for_link(self.gateway, self.top)
        self.drain()
        self.send([flow.client.frame(b"", SYN) for flow in self.flows])
        self.send([flow.server.frame(b"", SYN | ACK) for flow in self.flows])
        for flow in self.flows:
            if flow.protocol == "udp":
                assure(self.gateway, flow.client.own, flow.server.own)
        return self

    def enter_by(self, *cards):
        """Spreads the clients over these cards."""
        for number, flow in enumerate(self.flows):
            flow.client.device = cards[number * len(cards) // len(self.flows)]

    def tag_with(self, *tags):
        for flow in self.flows:
            flow.client.tags = tags

    def bonding(self, name):
        return self.gateway.read(f"/sys/class/net/{BOND}/bonding/{name}").strip()

    def inject(self, frames):
        for frame in frames:
            self._cables[frame.device].send(frame)

    @contextlib.contextmanager
    def settling(self):
        """After the block, what it sent has gone as far as it will, with no wait for silence."""
        cpus = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {self.cpu})
        try:
            yield
            # A CPU's backlog keeps its order, so each echo follows the frames for one more step.
            for _ in range(4):
                self._echo.send(b"?")
                self._echo.recv(1)
        finally:
            os.sched_setaffinity(0, cpus)

    def send(self, frames):
        with self.settling():
            self.inject(frames)

    def exchange(self):
        """One packet of each flow, each way."""
        self.send([end.frame() for flow in self.flows for end in flow.ends])

    def drain(self):
        """Every frame that has reached the far host since the last look."""
        return [frame for cable in self._cables.values() for frame in cable.drain()]

    def _sort(self, frames, origins):
        """Counts TCP's numbers from `origins`, so that a repeated action gives equal frames."""
        by_sender = defaultdict(list)
        for frame in frames:
            parsed = frame.is_ip and Packet.parse(frame.data)
            if not parsed or parsed.sport not in origins:
                continue
            if parsed.protocol == "tcp":
                data, start = bytearray(frame.data), parsed.length - len(parsed.segment)
                struct.pack_into("!II", data, start + 4,
                                 (parsed.seq - origins[parsed.sport]) % 2**32,
                                 (parsed.ack - origins[parsed.dport]) % 2**32)
                struct.pack_into("!H", data, start + 16,
                                 CHECKSUM_WAS_RIGHT if parsed.checksums_are_right() else 0)
                frame = frame._replace(data=bytes(data))
            by_sender[frame.device, parsed.sport].append(frame)
        return dict(by_sender)

    def play(self, action=None):
        """Returns the Outcome of an action, by default of exchange()."""
        def counters():
            return self.routes.device_counters(), self.routes.qdisc_counters(), self.module.stats()

        def tapped():
            return [frame for tap in self.taps for frame in tap.drain()]

        origins = {end.own[1]: end.seq for flow in self.flows for end in flow.ends}
        self.drain(), tapped()
        before = counters()
        (action or self.exchange)()
        changes = [after - earlier for after, earlier in zip(counters(), before)]
        return Outcome(self._sort(self.drain(), origins), self._sort(tapped(), origins), *changes)

    def way(self, skipping=True, tier="direct"):
        """
        What the module counts for an exchange(), if the clients' packets skip a round of receiving
        or do not, and the server's leave by this tier.
        """
        count = len(self.flows)
        general = count if tier == "general" else 0
        return {"received_direct": count if skipping else 0, "sent_general": general,
                "sent_direct": 2 * count - general}

    def play_until(self, way, action=None):
        """Repeats the action until the module counts as in `way`. Returns every Outcome."""
        outcomes = []
        self.module.approve()

        def goes_that_way():
            outcomes.append(self.play(action))
            return all(outcomes[-1].way[name] == count for name, count in way.items())
        try:
            until(goes_that_way, f"the module to count {way}")
        except AssertionError:
            print("at last:", [outcome.way for outcome in outcomes[-4:]])
            raise
        return outcomes

    def warm(self):
        """Leaves every flow with leases, for the next change to meet."""
        def all_fast():
            before = self.module.stats()
            self.exchange()
            return (self.module.stats() - before)["fast"] == 2 * len(self.flows)
        self.module.approve()
        until(all_fast, "every flow to be fast")
        return self

    def play_without_module(self, action=None):
        self.module.set(enabled=0)
        outcome = self.play(action)
        self.module.set(enabled=1)
        assert not outcome.way["fast"] and not outcome.way["received_direct"]
        return outcome

    def check(self, way, action=None, but_for=()):
        """
        The action must come to go this way, and from its first try give what the kernel gives
        alone, but for some counters of devices. Returns that Outcome, and leaves no leases.
        """
        # A stray frame, such as LACP's, may spoil the counters of any one try.
        for tries_left in reversed(range(4)):
            outcomes = self.play_until(way, action)
            kernel = self.play_without_module(action)
            for outcome in outcomes:
                assert outcome.arrived == kernel.arrived, _difference(outcome, kernel, "arrived")
                assert outcome.tapped == kernel.tapped, _difference(outcome, kernel, "tapped")
            for key in but_for:
                del outcomes[-1].devices[key], kernel.devices[key]
            wrong = [_difference(outcomes[-1], kernel, name) for name in ("devices", "qdiscs")
                     if getattr(outcomes[-1], name) != getattr(kernel, name)]
            if not wrong:
                return kernel
            assert tries_left, "\n".join(wrong)


def _difference(outcome, kernel, field):
    ours, theirs = getattr(outcome, field), getattr(kernel, field)
    return f"{field}, after {outcome.way}:" + "".join(
        f"\n{key}\n  module: {ours.get(key)}\n  kernel: {theirs.get(key)}"
        for key in sorted({*ours, *theirs}) if ours.get(key) != theirs.get(key))
