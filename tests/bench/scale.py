"""What many connections do to the fast path. It runs under `scripts/vm -i`."""
import re
import time
from pathlib import Path

from lib import genl
from lib.genl import ModuleSocket

from .cost import fresh_flows
from .gateways import gwnat

TRACING = Path("/sys/kernel/debug/tracing")
SETTLING_SECONDS = 5


def _kernel_bytes():
    time.sleep(SETTLING_SECONDS)
    sizes = re.findall(r"^(?:SUnreclaim|Percpu|VmallocUsed): +(\d+)",
                       Path("/proc/meminfo").read_text(), re.MULTILINE)
    return sum(map(int, sizes)) << 10


def _longest_reaping():
    """The most instructions between two points at which the reaper yields."""
    (TRACING / "set_ftrace_filter").write_text("reap __cond_resched")
    (TRACING / "current_tracer").write_text("function")
    time.sleep(0.25)
    (TRACING / "tracing_on").write_text("0")
    spans = re.findall(r" ([\d.]+): (?:reap <-.*|.*<-walk)\n(?=.* ([\d.]+): .*<-walk\n)",
                       (TRACING / "trace").read_text())
    (TRACING / "current_tracer").write_text("nop")
    (TRACING / "tracing_on").write_text("1")
    return max(float(end) - float(start) for start, end in spans) * 1e9


def holding(count):
    """Opens TCP connections, and shows that those in use are fast while the rest are held."""
    with fresh_flows("tcp4", count, "fq_codel") as (flows, _):
        host = flows.host
        gwnat(host, six=False)
        flows.open()
        module = ModuleSocket(host)
        # A round of them all would outlast a lease in this slow guest.
        flows.keep_one_server()
        flows.exchange(1)
        before = module.stats()
        flows.exchange(1)
        fast = (module.stats() - before)["fast"]
        reaping = _longest_reaping()
        held, memory = module.state(genl.CONNECTIONS), _kernel_bytes()
        host.gwctl("fastpath off", timeout=None)
        memory -= _kernel_bytes()
        assert int(host.sysctl("net.netfilter.nf_conntrack_count")) >= count
    return {"held": held, "fast": fast / flows.count / 2, "bytes": memory / held,
            "reaping": reaping}


def renewal(count, rounds):
    """The share of slow packets in each round, for flows that all got their leases at once."""
    with fresh_flows("udp4", count, "fq_codel") as (flows, _):
        gwnat(flows.host, six=False)
        module = ModuleSocket(flows.host)
        flows.open()
        time.sleep(2)
        flows.exchange(2)  # conntrack now calls them assured
        module.set()
        flows.outward(1)
        shares, before = [], module.stats()["fast"]
        for _ in range(rounds):
            flows.outward(1)
            fast = module.stats()["fast"]
            shares.append(1 - (fast - before) / flows.count)
            before = fast
    return {"mean": sum(shares) / rounds, "worst": max(shares)}
