"""A gateway between two cards of tests/kmod/server_nic.c, and the playing of waves into them."""
import array
import contextlib
import fcntl
import functools
import os
import struct
import subprocess
import time
from collections import namedtuple
from ipaddress import ip_address

from lib.gateway import Gateway
from lib.network import PUBLIC, PUBLIC6, SERVER, SERVER6

from . import rig
from .cost import TEARDOWN_SECONDS

WAVE, SIDE = struct.Struct("6I3H4B2x"), struct.Struct("32s32s6s6sI")
SCRIPT = struct.Struct(f"{2 * SIDE.size}s5Q2I2H3Bx")
PLAY, PLAY_TRACED = 0x6700, 0x6701
VLAN, MOST_ROUNDS, MOST_SECONDS = 7, 2**32 - 1, 3600
BONDS = {device: f"{device}-bond" for device in rig.MACS}

Played = namedtuple("Played", "nanoseconds frames translated doorbells")


@functools.lru_cache(maxsize=None)
def _prepare_kernel():
    for command in (f"insmod {os.environ['GWNAT_TEST_MODULES']}/server_nic.ko",
                    "modprobe -a nf_conntrack sch_fq_codel 8021q", "modprobe bonding max_bonds=0",
                    "nsenter --net=/proc/1/ns/net "
                    "busybox sysctl -qw net.core.default_qdisc=fq_codel"):
        subprocess.run(command.split(), check=True)


def _card(device, bonded):
    return f"{device}-card" if bonded else device


def _links(device, bonded):
    card, bond = _card(device, bonded), BONDS[device]
    yield f"link add {card} address {rig.MACS[device]} type server_nic"
    if bonded:
        yield f"link add {bond} mtu {rig.WIRE_MTU} type bond mode balance-xor " \
              "xmit_hash_policy layer3+4"
        yield f"link set {card} master {bond}"
        yield f"link set {bond} up"
        yield f"link add {device} link {bond} type vlan id {VLAN}"
    yield f"link set {device} up"


@contextlib.contextmanager
def fresh_host(bonded=False, crowded=False):
    """Yields a host that is no gateway yet."""
    _prepare_kernel()
    # Conntrack sweeps its table once a minute. A large one would stand out in the run it fell in.
    rig.size_conntrack(rig.MAX_PORTS, least_buckets=1 << 18 if crowded else 1 << 14)
    with contextlib.closing(Gateway("gateway")) as host:
        host.ip(*(command for device in rig.MACS for command in _links(device, bonded)))
        rig.add_addresses(host)
        yield host
        host.check_daemon()
    time.sleep(TEARDOWN_SECONDS)


def _pack_wave(wave):
    return WAVE.pack(wave.ports.start, wave.port_step, wave.seq % 2**32, wave.seq_step,
                     wave.ack % 2**32, wave.ack_step, len(wave.ports), wave.run, wave.payload,
                     wave.segments, wave.side, wave.flags, wave.interrupts)


def _are_merged_and_alike(waves):
    first, *others = waves
    return not (others or first.flags) and len(first.ports) == 1 and first.segments > 1


class Player:
    """Frames for a `stranger` are received and discarded. All others must leave translated."""

    def __init__(self, host, shape, six=False, bonded=False, stranger=False):
        self.round = 0
        self._host, self._shape, self._stranger = host, shape, stranger
        self._settings = VLAN if bonded else 0, shape.queues, six
        node, public, server = (ip_address(address).packed for address in (
            (rig.NODE6, PUBLIC6, SERVER6) if six else (rig.NODE, PUBLIC, SERVER)))

        def side(device, received, sent, next_hop):
            macs = rig.STRANGER_MAC if stranger else rig.MACS[device], next_hop
            return SIDE.pack(received, sent, *(bytes.fromhex(mac.replace(":", "")) for mac in macs),
                             int(host.read(f"/sys/class/net/{_card(device, bonded)}/ifindex")))

        self._sides = (side("eno2", node + server, server + node, rig.NODE_MAC)
                       + side("eno1", server + public, public + server, rig.ROUTER_MAC))

    def _play(self, waves, first, last, seconds=MOST_SECONDS, traced=False):
        packed = array.array("B", b"".join(map(_pack_wave, waves)))
        script = bytearray(SCRIPT.pack(self._sides, packed.buffer_info()[0], int(seconds * 1e9),
                                       0, 0, 0, first, last, len(waves), *self._settings,
                                       _are_merged_and_alike(waves)))
        with self._host.namespace.entered(), open("/proc/server_nic", "rb") as player:
            fcntl.ioctl(player, PLAY_TRACED if traced else PLAY, script)
        *counts, reached = SCRIPT.unpack(script)[2:7]
        return Played(*counts), reached

    def _checked(self, played):
        assert played.translated == (0 if self._stranger else played.frames), (
            f"{played.translated} of {played.frames} frames left correctly translated")
        return played

    def offer(self, waves):
        """Plays them once, whatever becomes of them."""
        return self._play(waves, 0, 1)[0]

    def open(self):
        if self._shape.opening:
            self._checked(self.offer(self._shape.opening))

    def play(self, rounds=None, **options):
        """The shape's next rounds: that many, or as many as fit in `seconds`."""
        last = self.round + rounds if rounds else MOST_ROUNDS
        played, self.round = self._play(self._shape.round, self.round, last, **options)
        return self._checked(played)
