"""Traffic, while everything that can happen to the module happens at once."""
import os
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from debug.torment import BY_NAMESPACE, MASQUERADE, MODULE_AREA, STEADY, Torment, set_faults
from lib import genl
from lib.genl import ModuleSocket, Refusal
from lib.kernel import kernel_memory
from lib.network import PUBLIC, SERVER6, Network
from lib.scripted import Flow
from lib.traffic import Transfer, connect
from lib.wire import mac

SECONDS = 60 * int(os.environ.get("TORTURE_MINUTES", 3))
ROUNDS = max(3, SECONDS // 300)
NOISE_KIB = 2048
# The kernel says this when the failing allocation is that of the module's own socket.
NO_SOCKET = "^socket: no more sockets$"

COUNT_LEAKS = """table inet watch { counter leaks {}
    chain c { type filter hook prerouting priority 0
        ip saddr 10.0.0.0/8 counter name leaks
        ip6 saddr fd00::/8 counter name leaks; }; }"""


def prepare_streams(network):
    """One-way UDP from each CPU: IPv4 flows that both share, some of one alone, and IPv6."""
    node = network.node
    ipv4 = f"src_min {node.address}", f"dst_min {STEADY}", f"dst_max {BY_NAMESPACE}"
    ipv6 = f"src6 {node.address6}", f"dst6 {SERVER6}"
    for number, (cpu, ports, addresses) in enumerate([(0, 1, ipv4), (1, 7, ipv4), (0, 2, ipv6)]):
        node.write(f"/proc/net/pktgen/kpktgend_{cpu}", f"add_device eth0@{number}\n")
        for setting in ("count 0", "pkt_size 80", "delay 50000000", "flag UDPCSUM", *addresses,
                        "udp_src_min 2000", f"udp_src_max {2000 + ports}",
                        f"dst_mac {mac(network.gateway, 'eno2').hex(':')}"):
            node.write(f"/proc/net/pktgen/eth0@{number}", setting + "\n")


def repeat(step, rest, done, steps):
    try:
        while not done.wait(rest.random() * step()):
            steps[step.__name__] += 1
    finally:
        done.set()


def torture(network, module, seconds, seed):
    gateway, node, outside = network.gateway, network.node, network.outside
    gateway.nft(MASQUERADE)
    gateway.set_sysctls({"net.ipv4.ip_forward": 1, "net.ipv6.conf.all.forwarding": 1})
    outside.nft(COUNT_LEAKS)
    prepare_streams(network)
    client, server = connect(node, outside)
    assert server.getpeername()[0] == PUBLIC
    transfers = [Transfer(client, server, rate=1 << 15),
                 Transfer(*connect(node, outside, SERVER6)[::-1], rate=1 << 15)]

    torment = Torment(gateway, module, random.Random(seed))
    done, steps = threading.Event(), Counter()
    set_faults({"verbose": 0, "times": -1, "ignore-gfp-wait": "N", **MODULE_AREA})
    with ThreadPoolExecutor(len(torment.steps) + 1) as pool:
        jobs = [pool.submit(node.write, "/proc/net/pktgen/pgctrl", "start\n")]
        jobs += [pool.submit(repeat, step, torment.random, done, steps) for step in torment.steps]
        done.wait(seconds)
        done.set()
        node.write("/proc/net/pktgen/pgctrl", "stop\n")
    set_faults({"probability": 0})
    for job in jobs:
        job.result()
    torment.tally(gateway)

    steps["bytes"] = sum(transfer.finish() for transfer in transfers)
    assert "packets 0 " in outside.nft("list counter inet watch leaks")
    return steps + torment.seen


def test_torture_leaves_the_log_clean_and_memory_flat(module, kernel_log, capsys):
    total, earlier, memory, start = Counter(), Counter(), [], time.monotonic()
    for number in range(ROUNDS):
        # The kernel's own comment on a malformed request, which it then refuses.
        kernel_log.allow_warning("^netlink: .*(leftover after parsing|has an invalid length)")
        kernel_log.allow_warning("the permanent HWaddr of slave .* is still in use by bond")
        kernel_log.allow_warning(NO_SOCKET)
        with Network() as network:
            total += torture(network, module, SECONDS / ROUNDS, seed=number)
        module.unload()
        held, caches = kernel_memory()
        memory.append(held)
        grown, earlier = (caches - earlier).most_common(5), caches
        module.load()
        kernel_log.check()
        with capsys.disabled():
            print(f"after {time.monotonic() - start:4.0f} s: {held} KiB; grown: {grown}",
                  dict(total), sep="\n", flush=True)

    for proof in ("sent_direct", "sent_general", "slow_sent_direct", "table_full", "no_memory",
                  "lives", "namespaces", "leases_extended"):
        assert total[proof], f"the run never met {proof}"
    # The first round fills the kernel's own caches.
    assert memory[-1] - memory[1] < NOISE_KIB, memory


def test_attaching_survives_the_failure_of_each_allocation(network, kernel_log):
    kernel_log.allow_warning(NO_SOCKET)
    network.gateway.masquerade_with_nftables()
    module, refusals = ModuleSocket(network.gateway), 0
    set_faults({"verbose": 0, "ignore-gfp-wait": "N", **MODULE_AREA})
    with open("/proc/thread-self/fail-nth", "r+b", buffering=0) as countdown:
        for nth in range(1, 1000):
            os.pwrite(countdown.fileno(), b"%d" % nth, 0)
            try:
                module.set(enabled=1)
            except OSError as error:
                refusals += isinstance(error, Refusal)
            remaining = int(os.pread(countdown.fileno(), 99, 0))
            os.pwrite(countdown.fileno(), b"0", 0)
            module = ModuleSocket(network.gateway)
            if remaining:
                break
            module.call(genl.DETACH)
    assert refusals >= 3
    Flow(network, "udp").warm()
