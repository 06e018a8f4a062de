"""Instructions that a new connection costs, as sources grow. It runs under `scripts/vm -i`."""
import os
import time

from . import rig
from .cost import fresh_flows
from .scatter import gwnat_config, scattered

FLOWS, FEW, MANY, TARGET = 4096, 10, 10000, 1.2


def measure(count, node_is_a_source):
    """Returns the cost of a flow's first packet, and of its first three each way."""
    sources = scattered(count - 1) + [rig.NODE] if node_is_a_source else scattered(count)
    with fresh_flows("udp4", FLOWS, "fq_codel") as (flows, floor):
        host = flows.host
        host.config.write_text(gwnat_config(sources))
        host.start()
        assert host.json("status")["fastpath"] == "on"
        time.sleep(2)  # the commit's deferred work is no part of a connection
        before = rig.sent(host)
        costs = [cost - floor for _ in range(3) for cost in flows.exchange(1)]
        assert rig.sent(host) - before >= 6 * flows.count, "not every packet was forwarded"
        flows.check_translation()
    return costs[0], sum(costs)


def main():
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
