"""
Instructions that a gateway spends on each frame of a shape. It runs under `scripts/vm -i`, where a
nanosecond is an instruction.
"""
import re
import statistics
import time
from pathlib import Path

from lib import genl
from lib.genl import ModuleSocket

from . import rig
from .cost import RUN_NANOSECONDS
from .gateways import GATEWAYS, extend_flowtable
from .player import BONDS, Player, fresh_host
from .shapes import NAMES, SHAPES

SETTLING_SECONDS, WARMING_ROUNDS = 2, 4
FLOOR_RUNS, FLOOR_SECONDS = 7, 0.03
QUICK_SHARE = 0.1
TX_PACKETS = 4

# Conntrack keeps a closed connection for two minutes, and may take another to notice.
FORGETTING_SECONDS = 200

# Less than the least of any shape without a flowtable: two buffers for a download's 45 frames.
MOST_LEFT_TO_THE_STACK = 0.025

_floors = {}


def _floor(stranger):
    """The median of several, since other work that falls into a run is no part of a frame."""
    time.sleep(SETTLING_SECONDS)
    stranger.play(WARMING_ROUNDS)
    runs = [stranger.play(seconds=FLOOR_SECONDS) for _ in range(FLOOR_RUNS)]
    return statistics.median(run.nanoseconds / run.frames for run in runs)


def _busy_nanoseconds():
    timers = Path("/proc/timer_list").read_text()
    return (int(re.search(r"now at (\d+)", timers)[1])
            - sum(map(int, re.findall(r"_sleeptime *: (\d+)", timers))))


def _work_within(seconds):
    start = _busy_nanoseconds()
    time.sleep(seconds)
    return _busy_nanoseconds() - start


def _aftermath(host):
    """What closed connections cost until they are forgotten, above what an idle gateway spends."""
    work = _work_within(FORGETTING_SECONDS)
    left = int(host.sysctl("net.netfilter.nf_conntrack_count"))
    assert not left, f"conntrack still has {left} connections"
    return work - _work_within(FORGETTING_SECONDS)


def _forwarded_by_stack(host, six):
    if six:
        return int(re.search(r"Ip6OutForwDatagrams\s+(\d+)", host.read("/proc/net/snmp6"))[1])
    names, values = map(str.split, host.read("/proc/net/snmp").splitlines()[:2])
    return int(values[names.index("ForwDatagrams")])


def _module_counters(module):
    counters = module.stats()
    counters["fast_frames"] = sum(
        genl.number(dict(genl.attributes(port[genl.FAST]))[TX_PACKETS])
        for port in map(dict, module.call(genl.GET_PORTS, flags=genl.DUMP))
        if port[genl.IFNAME][:-1].decode() in rig.MACS)
    return counters


def _play_gwnat(host, play):
    module = ModuleSocket(host)
    before = _module_counters(module)
    played = play()
    change = _module_counters(module) - before
    return played, {"fast": change["fast_frames"] / played.frames,
                    "direct": change["sent_direct"] / max(change["fast"], 1),
                    "tcp_window": change["tcp_window"]}


def _play_flowtable(host, play, six, lasting):
    """A flowtable that did not engage would flatter gwnat."""
    before = _forwarded_by_stack(host, six)
    played = play()
    slow = (_forwarded_by_stack(host, six) - before) / played.frames
    assert slow < (MOST_LEFT_TO_THE_STACK if lasting else 1), (
        f"the flowtable left {slow:.1%} to the stack")
    return played, {"left_to_stack": slow}


def cost(gateway, name, quick=False, traced=False):
    """If traced, it makes two traces: discarded frames, then forwarded ones."""
    shape_name, six = NAMES[name]
    _, build, bonded = SHAPES[shape_name]
    shape, share = build(six), QUICK_SHARE if quick else 1
    length = ({"rounds": int(share * shape.rounds)} if shape.rounds else
              {"seconds": share * RUN_NANOSECONDS / 1e9})
    figures = {}
    with fresh_host(bonded, crowded=bool(shape.rounds)) as host:
        player = Player(host, shape, six, bonded)
        stranger = Player(host, shape, six, bonded, stranger=True)
        if name not in _floors:
            _floors[name] = _floor(stranger)
        if traced:
            figures["floor_frames"] = stranger.play(seconds=3 * FLOOR_SECONDS, traced=True).frames

        GATEWAYS[gateway](host, six)
        if gateway == "flowtable" and bonded:
            # It is cheaper below the VLANs, and newer kernels offload nothing above them.
            extend_flowtable(host, BONDS.values())
        time.sleep(SETTLING_SECONDS)  # for the deferred work of the ruleset's commit
        player.open()
        player.play(WARMING_ROUNDS)

        def play():
            return player.play(**length, traced=traced)

        if gateway.startswith("gwnat"):
            played, proof = _play_gwnat(host, play)
        elif gateway == "flowtable":
            played, proof = _play_flowtable(host, play, six, lasting=not shape.rounds)
        else:
            played, proof = play(), {}
        if shape.rounds and not traced:
            figures["afterwards"] = _aftermath(host) / played.frames
    return {"cost": played.nanoseconds / played.frames - _floors[name], "floor": _floors[name],
            "frames": played.frames, "doorbells": played.doorbells / played.frames,
            **figures, **proof}
