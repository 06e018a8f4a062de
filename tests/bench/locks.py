"""Lock statistics of the debug kernel, while two CPUs forward TCP through queues of their own."""
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lib.genl import ModuleSocket

from . import rig
from .cost import fresh_flows
from .machine import Machine, option_parser

FLOWS, FAST_ROUNDS = 256, 4
RARE = 0.05
STATISTICS, SWITCH = Path("/proc/lock_stat"), Path("/proc/sys/kernel/lock_stat")


def _locks(action, groups, units):
    """For each class of lock: how often a unit of work took it, and found it on the other CPU."""
    def run(cpu):
        os.sched_setaffinity(0, {cpu})
        action(groups[cpu])

    STATISTICS.write_text("0")
    SWITCH.write_text("1")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(run, (0, 1)))
    SWITCH.write_text("0")
    rows = re.findall(r"^ *(\S.*):((?: +[\d.]+){12})$", STATISTICS.read_text(), re.MULTILINE)
    locks = {name: [int(row.split()[column]) / units for column in (7, 6)] for name, row in rows}
    return {name: counts for name, counts in locks.items() if counts[0] >= RARE}


def measure():
    with fresh_flows("tcp4", FLOWS, "fq_codel", queues=2) as (sample, _):
        host, results = sample.host, {}
        groups = [rig.Flows(host, "tcp4", FLOWS, first_port=rig.FIRST_PORT + n * FLOWS)
                  for n in range(4)]
        host.masquerade_with_nftables()
        results["new flow, nftables"] = _locks(rig.Flows.open, groups[:2], 2 * FLOWS)
        module = ModuleSocket(host)
        module.set(enabled=1)
        results["new flow, gwnat"] = _locks(rig.Flows.open, groups[2:], 2 * FLOWS)

        packets, before = 4 * FLOWS * FAST_ROUNDS, module.stats()
        results["fast packet"] = _locks(lambda flows: flows.exchange(FAST_ROUNDS), groups[2:],
                                        packets)
        assert (module.stats() - before)["sent_direct"] > 0.98 * packets
        results["discarded frame"] = _locks(lambda flows: flows.discarded(2 * FAST_ROUNDS),
                                            groups[2:], packets)
    return results


def main():
    options = option_parser("bench-locks", __doc__).parse_args()
    with Machine(options.build, options.kernel) as machine:
        results = machine.call("locks.measure")
    print("\nTimes taken, and in brackets how many of those the other CPU had it last\n")
    print(" " * 32 + "".join(f"{work:>20}" for work in results))
    for name in sorted(set().union(*results.values())):
        cells = ("{:.2f} ({:.2f})".format(*locks[name]) if name in locks else "-"
                 for locks in results.values())
        print(f"{name:32.32}" + "".join(f"{cell:>20}" for cell in cells))


if __name__ == "__main__":
    main()
