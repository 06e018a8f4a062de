"""How the time of a change grows with the configuration and with the connections. On the host."""
import contextlib
import statistics

from lib.gateway import Gateway
from lib.network import SERVER, Network

from .control import seconds

RUNS = 7
UPLINK = "[zone external]\ninterface = eno1\nmasquerade = yes\n"
LINEAR = 1.5


def prefix(number):
    return f"10.{number >> 12}.{number >> 4 & 255}.{16 * number & 255}/28"


def add_a_port(zones):
    with contextlib.closing(Gateway("gateway")) as host:
        host.config.write_text(UPLINK + "".join(
            f"[zone z{n}]\ninterface = v{n}\nsource = {prefix(2 * n)}\nport = 81/tcp, 83/tcp\n"
            "forward-to = external\n" for n in range(zones)))
        host.start()
        host.listen("tcp", port=22)
        return statistics.median(
            seconds(lambda: host.ask("add", kind="zone", name="z1", items={"port": f"{port}/tcp"}))
            for port in range(7000, 7000 + 2 * RUNS, 2))


def reload_snats(lines):
    with contextlib.closing(Gateway("gateway")) as host:
        host.start()

        def reload(run):
            host.config.write_text(UPLINK + "".join(
                f"snat = {prefix(n)[:-2]}{28 + n % 4}=198.51.100.{10 + run}\n"
                for n in range(lines)))
            return seconds(host.ask, "reload")
        return statistics.median(map(reload, range(RUNS)))


def ban(connections):
    """The slowest answer of the two seconds that follow a ban, which is when the walk runs."""
    with Network() as network:
        host = network.gateway
        host.start()
        host.masquerade()
        host.gwctl("set add banned")
        host.gwctl("zone add drop --source set:banned")
        sender = host.socket("udp")
        for port in range(10000, 10000 + connections):
            sender.sendto(b"x", (SERVER, port))
        bans = [seconds(lambda: host.ask("add", kind="set", name="banned",
                                         items={"entry": f"192.0.2.{2 * n}"})) for n in range(RUNS)]
        others = []
        while sum(others) < 2:
            others.append(seconds(lambda: host.ask("has", kind="set", name="banned")))
        return statistics.median(bans), max(others)


def report_growth(what, measure, small, large):
    times = measure(small), measure(large)
    ratio = times[1] / large / (times[0] / small)
    print(f"{what}: {times[0] * 1000:.0f} ms with {small:,}, {times[1] * 1000:.0f} ms with "
          f"{large:,}; time for each: ratio {ratio:.2f}, target linear (at most {LINEAR}): "
          f"{'met' if ratio <= LINEAR else 'MISSED'}")


def main():
    report_growth("Adding a port, by zones", add_a_port, 2000, 4000)
    report_growth("A reload, by snat lines", reload_snats, 10000, 30000)
    (idle, idle_worst), (busy, busy_worst) = ban(0), ban(50000)
    print(f"A ban: {idle * 1000:.1f} ms with no connections, {busy * 1000:.1f} ms with 50,000; "
          f"ratio {busy / idle:.2f}, target at most 2: {'met' if busy <= 2 * idle else 'MISSED'}")
    print(f"Another client's slowest answer after it: {idle_worst * 1000:.1f} ms and "
          f"{busy_worst * 1000:.1f} ms")


if __name__ == "__main__":
    main()
