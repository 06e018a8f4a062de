"""What names add to a DNS query, and how long a grant and a refresh take. On the host."""
import contextlib
import os
import random
import statistics

from lib.dns import Resolver, question, start_dnsmasq
from lib.network import ROUTER, SERVER, Network

from .control import seconds

QUERIES, IN_FLIGHT, NODES = 20000, 32, 1000
NAMES = [f"settings --resolver {ROUTER}", "set add repos --name *.example",
         "policy add out --from internal --to external --destination set:repos --service https"]


def verdict(met):
    return "met" if met else "MISSED"


@contextlib.contextmanager
def site(commands):
    with Network() as network:
        network.gateway.start_masquerading()
        for command in commands:
            network.gateway.gwctl(command)
        if commands:
            network.gateway.gwctl("policy add dns --from internal --to external --service dns")
        sock = network.node.socket("udp")
        sock.connect((ROUTER, 53))
        yield network, sock


def median_round_trip(commands):
    """Each answer has an address that is new."""
    with site(commands) as (network, sock):
        resolver, times = Resolver(network.outside, ROUTER, {}), []
        for n in range(2000):
            resolver.records["a.example"] = [("a.example", f"100.64.{n >> 8}.{n & 255}")]
            times.append(seconds(lambda: (sock.send(question("a.example")), sock.recv(512))))
        return statistics.median(times)


def queries_a_second(commands):
    """The client, dnsmasq and gwnatd share one core."""
    with site(commands) as (network, sock):
        start_dnsmasq(network.outside, ROUTER, f"--address=/example/{SERVER}")
        queries = [question(f"n{n}.example") for n in range(QUERIES)]

        def run():
            for n in range(QUERIES + IN_FLIGHT):
                if n >= IN_FLIGHT:
                    sock.recv(512)
                if n < QUERIES:
                    sock.send(queries[n])
        took = seconds(run)
        assert not commands or network.gateway.counters()["events.dns_answers"] == QUERIES
        return QUERIES / took


def grant():
    """The whole command, beside 50 other grants of that size."""
    with site(["set add internet",
               "policy add jobs --from internal --to external --source set:internet --target accept"
               ]) as (network, _):
        host = network.gateway
        host.replace_file("/etc/hosts", "".join(
            f"10.141.{n >> 7}.{2 * n & 255} cn{n:04}\n" for n in range(10 * NODES)))
        return [seconds(host.gwctl, f"grant internet cn[{n % 10}000-{n % 10}999] --label {n}")
                for n in range(51)]


def refresh(use):
    """The whole command, with 100,000 entries of which none was there before."""
    with site([]) as (network, _):
        host, times = network.gateway, []

        def write(run):
            host.path("/etc/gwnat/feed").write_text("".join(
                f"{20 + run}.{n >> 10}.{n >> 2 & 255}.{64 * n & 255}/{(32, 32, 32, 27)[n % 4]}\n"
                for n in random.Random(run).sample(range(200000), 100000)))
        write(0)
        host.gwctl("set add feed --file /etc/gwnat/feed")
        host.gwctl(use)
        for run in range(1, 4):
            write(run)
            times.append(seconds(host.gwctl, "set refresh feed"))
        return statistics.median(times)


def main():
    for use in "block set:feed", "zone add drop --source set:feed":
        took = refresh(use)
        print(f"A refresh of 100,000 entries, after `{use}`: {took * 1000:.0f} ms; "
              f"target under 1,000: {verdict(took < 1)}")
    times = grant()
    print(f"A grant for {NODES:,} nodes: {times[0] * 1000:.0f} ms, and {times[-1] * 1000:.0f} ms "
          f"beside 50 others; target under 100: {verdict(max(times[0], times[-1]) < 0.1)}")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    plain, named = median_round_trip([]), median_round_trip(NAMES)
    print(f"A query's median round trip: {named * 1e6:.0f} us with names, {plain * 1e6:.0f} us "
          f"without; target at most 1,000 us more: {verdict(named - plain <= 0.001)}")
    plain, named = queries_a_second([]), queries_a_second(NAMES)
    print(f"Queries a second on one core: {named:,.0f} with names, {plain:,.0f} without; "
          f"ratio {named / plain:.2f}; target 5,000: {verdict(named >= 5000)}")


if __name__ == "__main__":
    main()
