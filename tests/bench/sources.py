"""Instructions that a new connection costs, as sources grow. It runs under `scripts/vm -i`."""
import contextlib
import os
import time

from lib.gateway import Gateway
from lib.network import PUBLIC

from .cost import TEARDOWN_SECONDS, prepare_kernel
from .pktgen import NODE, Rig
from .scatter import gwnat_config, scattered

FLOWS, FEW, MANY, TARGET = 4096, 10, 10000, 1.2


def measure(count, node_is_a_source):
    """Returns the cost of a flow's first packet, and of its first three each way."""
    sources = scattered(count - 1) + [NODE] if node_is_a_source else scattered(count)
    with contextlib.closing(Gateway("gateway")) as host:
        rig = Rig(host, FLOWS, "fq_codel", PUBLIC)
        floor = rig.discarded(50000)
        host.config.write_text(gwnat_config(sources))
        host.start()
        assert host.json("status")["fastpath"] == "on"
        time.sleep(2)  # the commit's deferred work is no part of a connection
        before = rig.sent()
        costs = [send(rig.flows) - floor for send in (rig.outward, rig.inward) * 3]
        assert rig.sent() - before >= 6 * rig.flows, "not every packet was forwarded"
        rig.check_translation()
        host.check_daemon()
    time.sleep(TEARDOWN_SECONDS)
    return costs[0], sum(costs)


def main():
    prepare_kernel(FLOWS)
    print(f"\nInstructions per new connection: {FLOWS} flows, Linux {os.uname().release}\n")
    print(f"{'':42} {FEW:>7} {MANY:>7} sources")
    for bound, how in (True, "by source"), (False, "by interface"):
        rows = zip(("first packet", "first three each way"), measure(FEW, bound),
                   measure(MANY, bound))
        for what, few, many in rows:
            print(f"{f'zone {how}, {what}':42} {few:7.0f} {many:7.0f}  ratio {many / few:.2f}, "
                  f"target at most {TARGET}: {'met' if many / few <= TARGET else 'MISSED'}")


if __name__ == "__main__":
    main()
