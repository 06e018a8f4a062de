"""The VM's side of profile.py: sends the packets that tracer.c watches."""
import contextlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lib.genl import ModuleSocket

from . import frames, rig
from .cost import fresh_flows
from .gateways import gwnat

FLOWS, ROUNDS = 1024, 2


def save_symbols():
    Path(os.environ["OUT"], "symbols").write_bytes(Path("/proc/kallsyms").read_bytes())


@contextlib.contextmanager
def _tracing_fast(host, *groups):
    """Renews every lease first. Each then has the credit for more packets than a trace holds."""
    module = ModuleSocket(host)
    for flows in groups:
        flows.open()
    module.set()
    for flows in groups:
        flows.exchange(2)
        flows.traced = True
    before = module.stats()
    yield
    change = module.stats() - before
    assert {name for name, count in change.items() if count} == {"sent_direct", "fast"}, change


def fast_packets(kind):
    """Makes two traces: discarded frames, then fast packets."""
    with fresh_flows(kind, FLOWS, "fq_codel") as (flows, _):
        flows.traced = True
        flows.discarded(ROUNDS)
        flows.traced = False
        gwnat(flows.host, flows.six)
        with _tracing_fast(flows.host, flows):
            flows.exchange(ROUNDS)


def shape(gateway, name, quick):
    return frames.cost(gateway, name, quick, traced=True)


def two_cpus():
    """Makes four traces. Each CPU sends one group of flows outward, and answers the other."""
    with fresh_flows("tcp4", FLOWS // 4, "fq_codel", queues=2) as (first, _):
        second = rig.Flows(first.host, "tcp4", first.count, first_port=rig.FIRST_PORT + FLOWS)
        gwnat(first.host, six=False)
        cpus = [ThreadPoolExecutor(1, initializer=os.sched_setaffinity, initargs=(0, {cpu}))
                for cpu in (0, 1)]
        with _tracing_fast(first.host, first, second):
            for send, cpu in zip([first.outward, first.inward, second.outward, second.inward],
                                 cpus + cpus[::-1]):
                cpu.submit(send, 1).result()
