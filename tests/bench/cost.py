"""
Instructions that a gateway spends on one small packet. It runs under `scripts/vm -i`, where a
nanosecond is an instruction.
"""
import contextlib
import time

from lib import genl
from lib.gateway import Gateway
from lib.genl import ModuleSocket

from . import rig
from .gateways import GATEWAYS, check_offloaded

# Long enough to hold a gateway's periodic work, such as renewing leases, in proportion.
RUN_NANOSECONDS, RUN_ROUNDS = 1.2e9, 32
FLOOR_PACKETS, LOCAL_ROUNDS = 50000, 8
LOCAL_PORT = 2049
TEARDOWN_SECONDS = 10


@contextlib.contextmanager
def fresh_flows(kind, count, qdisc, translated=True, queues=1):
    """Yields flows on a host that is no gateway yet, and what a discarded frame costs there."""
    rig.prepare_kernel()
    rig.size_conntrack(count)
    with contextlib.closing(Gateway("gateway")) as host:
        rig.wire_up(host, qdisc, queues)
        sample = rig.Flows(host, kind, min(count, rig.MAX_PORTS))
        floor = sample.discarded(FLOOR_PACKETS // sample.count + 1)
        yield rig.Flows(host, kind, count, translated), floor
        host.check_daemon()
    time.sleep(TEARDOWN_SECONDS)  # a dying namespace would add to the next one's floor


def forwarding(gateway, kind="udp4", count=1024, qdisc="fq_codel", least_rounds=RUN_ROUNDS):
    """A new flow is its first three packets each way: a fast path sets up during those."""
    translated = gateway != "routing"
    with fresh_flows(kind, count, qdisc, translated) as (flows, floor):
        host = flows.host
        GATEWAYS[gateway](host, flows.six)
        time.sleep(2)  # for the deferred work of the ruleset's commit
        new_flow = sum(flows.open()) - 6 * floor
        if translated:
            tracked = int(host.sysctl("net.netfilter.nf_conntrack_count"))
            assert tracked >= flows.count, f"{gateway} tracks {tracked} of {flows.count} flows"

        rounds = max(int(RUN_NANOSECONDS / flows.count / max(flows.exchange(1))), least_rounds)
        before = rig.sent(host)
        if flows.protocol == "tcp":
            outward, inward = flows.exchange(rounds)
        else:
            outward, inward = flows.outward(rounds), flows.inward(rounds)
        forwarded, wanted = rig.sent(host) - before, 2 * rounds * flows.count
        assert forwarded >= wanted, f"{gateway} forwarded {forwarded} of {wanted} packets"
        if gateway == "flowtable":
            check_offloaded(host, flows.protocol, flows.six)
        flows.check_translation()
    return {"outward": outward - floor, "inward": inward - floor, "new_flow": new_flow}


def local(kind="udp4", count=1024):
    """What the fast path adds to a packet for the gateway itself, while it holds `count` flows."""
    with fresh_flows(kind, count, "fq_codel") as (flows, _):
        host = flows.host
        GATEWAYS["gwnat"](host, flows.six)
        host.gwctl(f"zone add internal --port {LOCAL_PORT}/udp")
        listener = host.listen("udp", "::" if flows.six else "0.0.0.0", LOCAL_PORT)
        flows.local(2, LOCAL_PORT)
        assert listener.recv(99)
        flows.open()

        def cost():
            """The least of several, since periodic work is no part of the packet."""
            time.sleep(2)
            return min(flows.local(LOCAL_ROUNDS, LOCAL_PORT) for _ in range(5))

        hooked = cost()
        assert ModuleSocket(host).state(genl.CONNECTIONS) == flows.count
        host.gwctl("fastpath off")
        return {"added": hooked - cost()}
