"""Shaping and the change of uplinks, against their targets. It runs on the host, in namespaces."""
import re
import statistics
import sys
import time

from lib.links import SECOND_PUBLIC
from lib.load import Load, rates
from lib.network import SERVERS, Network
from lib.traffic import UdpFlow
from lib.uplinks import FIRST_PUBLIC, Uplinks

BANDWIDTHS, CAP, SECONDS = (20, 200), 50, 3
CASES = [(address, direction) for address in SERVERS for direction in ("download", "upload")]


def report(what, figure, met):
    print(f"{what:58} {figure:24} {'ok' if met else 'MISSED'}")
    return met


def name(address, direction=""):
    return f"IPv{6 if ':' in address else 4} {direction}".strip()


def round_trips(node, address):
    """In milliseconds. One that is lost takes for ever."""
    output = node.run(f"ping -n -c 20 -i 0.03 {address}", status=None).stdout
    times = [float(found) for found in re.findall(r"time=([\d.]+)", output)]
    return times + [float("inf")] * (20 - len(times))


def divide(network, mbits):
    (greedy, modest, quiet), outside = network.nodes, network.outside
    network.gateway.gwctl(f"zone add external --bandwidth {mbits}mbit")
    for address, direction in CASES:
        idle = statistics.median(round_trips(quiet, address))
        with Load(greedy, outside, address, 50, direction) as many, \
                Load(modest, outside, address, 1, direction) as one:
            time.sleep(0.5)
            crowd, single = rates(many, one, seconds=SECONDS)
            added = max(round_trips(quiet, address)) - idle
        what, part = f"{mbits} Mbit/s, {name(address, direction)}", single / (single + crowd)
        yield report(f"{what}: 1 stream against 50", f"{part:.1%} of {single + crowd:.1f} Mbit/s",
                     0.4 <= part <= 0.6)
        yield report(f"{what}: worst added round trip", f"{added:.1f} ms", added <= 20)


def cap(network):
    network.gateway.gwctl(f"zone add external --node-rate {CAP}mbit")
    for address, direction in CASES:
        with Load(network.node, network.outside, address, 4, direction) as load:
            time.sleep(0.5)
            [rate] = rates(load, seconds=SECONDS - 1)
        yield report(f"A cap of {CAP} Mbit/s, {name(address, direction)}", f"{rate:.1f} Mbit/s",
                     abs(rate / CAP - 1) <= 0.1)


def shape():
    with Network() as network:
        network.add_node()
        network.add_node()
        network.gateway.start_masquerading()
        start = time.monotonic()
        network.gateway.gwctl("zone add external --bandwidth 1gbit")
        print(f"The first --bandwidth takes {1000 * (time.monotonic() - start):.0f} ms")
        for mbits in BANDWIDTHS:
            yield from divide(network, mbits)
        yield from cap(network)


def seconds_until(flows, addresses):
    """For each running flow, until it arrives with its address."""
    start, found = time.monotonic(), {}
    while len(found) < len(flows):
        for flow, address in zip(flows, addresses):
            if flow.send(timeout=0.005) and flow.seen[0] == address:
                found.setdefault(address, time.monotonic() - start)
        time.sleep(0.01)
    return [found[address] for address in addresses]


def fail_over():
    for what, probes in ("next hop", ("", "")), ("probe", SERVERS):
        with Network() as network:
            uplinks = Uplinks(network, probes=probes)
            flows = [UdpFlow(network.node, network.outside, server) for server in SERVERS]
            seconds_until(flows, FIRST_PUBLIC)
            time.sleep(0.6)
            uplinks.cut()
            away = seconds_until(flows, SECOND_PUBLIC)
            uplinks.mend()
            back = seconds_until(flows, FIRST_PUBLIC)
        for address, out, home in zip(SERVERS, away, back):
            yield report(f"A silent {what}, {name(address)}", f"{out:.2f} s; back in {home:.1f} s",
                         out <= 3)


if __name__ == "__main__":
    sys.exit(not all([*shape(), *fail_over()]))
