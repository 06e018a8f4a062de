"""
Instructions that a gateway spends on one 64-byte UDP packet. It runs under `scripts/vm -i`, where
a nanosecond is an instruction.
"""
import argparse
import contextlib
import os
import subprocess
import sys
import time
from collections import namedtuple

from lib.gateway import Gateway
from lib.kernel import LINUX
from lib.network import PUBLIC

from .gateways import GATEWAYS
from .pktgen import NODE, Rig

Cost = namedtuple("Cost", "outward inward new_flow")

# Long enough to hold a gateway's periodic work, such as renewing leases, in proportion.
RUN_NANOSECONDS, RUN_PACKETS_PER_FLOW = 1.2e9, 32
TEARDOWN_SECONDS = 10


def measure(name, host, options):
    translates = name != "routing"
    rig = Rig(host, options.flows, options.qdisc, PUBLIC if translates else NODE)
    floor = rig.discarded(50000)
    GATEWAYS[name](host)

    # A fast path sets up during a flow's first exchanges, not on its first packet.
    new_flow = sum(send(rig.flows) - floor for send in (rig.outward, rig.inward) * 3)
    if translates:
        tracked = int(host.sysctl("net.netfilter.nf_conntrack_count"))
        assert tracked >= rig.flows, f"{name} tracks {tracked} of {rig.flows} flows"

    sample = rig.outward(rig.flows)
    count = max(int(RUN_NANOSECONDS / sample), RUN_PACKETS_PER_FLOW * rig.flows)
    before = rig.sent()
    cost = Cost(rig.outward(count) - floor, rig.inward(count) - floor, new_flow)
    forwarded = rig.sent() - before
    assert forwarded >= 2 * count, f"{name} forwarded {forwarded} of {2 * count} packets"

    rig.check_translation()
    host.check_daemon()
    return cost


def prepare_kernel(flows):
    release = os.uname().release
    if LINUX < (6, 7):
        sys.exit(f"Linux {release} is too old to measure on: before 6.7 pktgen shares its buffers, "
                 "and every gateway pays for a copy")
    for command in "modprobe -a pktgen nf_conntrack", "modprobe dummy numdummies=0":
        subprocess.run(command.split(), check=True)
    buckets = 1 << 18 if flows < 1 << 17 else 1 << 21
    for name, value in ("max", 1 << 22), ("buckets", buckets):
        with open(f"/proc/sys/net/netfilter/nf_conntrack_{name}", "w") as sysctl:
            sysctl.write(str(value))


def parse_options():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("--flows", type=int, default=1024)
    parser.add_argument("--qdisc", default="fq_codel", help="or noqueue, or any other")
    parser.add_argument("gateways", nargs="*", default=list(GATEWAYS), help=", ".join(GATEWAYS))
    options = parser.parse_args()
    if options.flows < 1:
        parser.error("--flows must be at least 1")
    for name in options.gateways:
        if name not in GATEWAYS:
            parser.error(f"no gateway {name!r}; there are: {', '.join(GATEWAYS)}")
    return options


def main():
    options = parse_options()
    prepare_kernel(options.flows)
    print(f"\nInstructions per 64-byte UDP packet: {options.flows} flows, {options.qdisc}, "
          f"Linux {os.uname().release}\n")
    print(f"{'gateway':14} {'outward':>8} {'inward':>8} {'new flow':>9}")
    costs = {}
    for name in options.gateways:
        with contextlib.closing(Gateway(name)) as host:
            costs[name] = measure(name, host, options)
        print("{:14} {:8.0f} {:8.0f} {:9.0f}".format(name, *costs[name]))
        time.sleep(TEARDOWN_SECONDS)  # a dying namespace would add to the next gateway's floor

    print("\nA new flow is its first three packets each way. Every gateway forwarded all packets,")
    print("and a sample from each flow left with the right addresses, next hop and TTL.")
    if {"gwnat", "flowtable"} <= costs.keys():
        ours, peer = costs["gwnat"], costs["flowtable"]
        print(f"gwnat is {peer.outward / ours.outward:.2f} times cheaper than the flowtable "
              f"outward, and {peer.inward / ours.inward:.2f} times inward.")


if __name__ == "__main__":
    main()
