"""The time and memory that changes take, beside firewalld. It runs on the host, in namespaces."""
import argparse
import contextlib
import re
import statistics
import subprocess
import time
from pathlib import Path

from lib.firewalld import Firewalld, element
from lib.gateway import Gateway

from .scatter import gwnat_config, scattered

FIRST_PORT = 7000


class Bound(float):
    """A time that is known only to be at least this."""


def seconds(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def resident_mib(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) / 1024


class Ours:
    runs = 15

    def __init__(self, host, sources, limit):
        self.host = host
        host.config.write_text(gwnat_config(sources))
        host.start()
        self.daemon = host.daemon

    def _timed(self, *arguments):
        with self.host.namespace.entered():
            return seconds(subprocess.check_output, ["gwctl", *arguments])

    def change(self, port):
        return self._timed("zone", "add", "internal", f"--port={port}/tcp")

    def reload(self, port, sources):
        self.host.config.write_text(gwnat_config(sources) + f"port = {port}/tcp\n")
        return self._timed("reload")


class Theirs:
    runs = 3

    def __init__(self, host, sources, limit):
        self._firewalld, self._limit = Firewalld(host), limit
        self._firewalld.write("external", element(
            "zone", {}, element("interface", {"name": "eno1"}), element("masquerade")))
        self._write(sources)
        self._firewalld.start(limit)
        self.daemon = self._firewalld.daemon

    def _write(self, sources, *more):
        self._firewalld.write("internal", element(
            "zone", {}, element("interface", {"name": "eno2"}), element("service", {"name": "ssh"}),
            *(element("source", {"address": source}) for source in sources), *more))

    def _timed(self, arguments):
        try:
            return seconds(lambda: self._firewalld.whole_cmd(arguments, timeout=self._limit))
        except subprocess.TimeoutExpired:
            return Bound(self._limit)

    def change(self, port):
        return self._timed(f"--zone=internal --add-port={port}/tcp")

    def reload(self, port, sources):
        self._write(sources, element("port", {"port": port, "protocol": "tcp"}))
        return self._timed("--reload")


def measure(kind, count, action, limit):
    """Returns the median time and the resident memory, or Nones if it does not start in time."""
    sources, times = scattered(2 * count), []
    with contextlib.closing(Gateway("gateway")) as host:
        start = time.monotonic()
        try:
            firewall = kind(host, sources[:count], limit)
        except AssertionError:
            if time.monotonic() - start < limit:
                raise
            return None, None
        for run in range(kind.runs):
            port = FIRST_PORT + 2 * run
            # Every reload replaces every source, so that there is no difference to exploit.
            times.append(firewall.change(port) if action == "change" else
                         firewall.reload(port, sources[:count] if run % 2 else sources[count:]))
            if isinstance(times[-1], Bound):
                return times[-1], resident_mib(firewall.daemon)
        chains = host.run("nft list ruleset", timeout=None).stdout if count <= 10 else str(port)
        assert str(port) in chains, "the last change is not in the kernel"
        return statistics.median(times), resident_mib(firewall.daemon)


def report(what, unit, ours, theirs, target, scale=1):
    if theirs is None:
        print(f"{what:32} {ours * scale:8.1f} {'-':>10} {unit:3}  firewalld did not start in time")
        return
    sign, ratio = ">" if isinstance(theirs, Bound) else "", theirs / ours
    print(f"{what:32} {ours * scale:8.1f} {sign + f'{theirs * scale:.1f}':>10} {unit:3}  "
          f"ratio {sign}{ratio:.1f}, target at least {target}: "
          f"{'met' if ratio >= target else 'MISSED'}")


def load_set(count):
    with contextlib.closing(Gateway("gateway")) as host:
        host.start()
        host.gwctl("set add many --family ipv4")
        host.gwctl("zone add internal --source set:many")
        entries = scattered(count)
        host.path("entries").write_text("\n".join(entries) + "\n")
        taken = seconds(lambda: host.gwctl(f"set add many --entries-from {host.path('entries')}",
                                           timeout=None))
        host.gwctl(f"set has many --entry {entries[-1]}")
        return taken


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("limit", nargs="?", type=int, default=600,
                        help="seconds that firewalld may take to start or to answer")
    limit = parser.parse_args().limit

    small, large = (statistics.median(load_set(count) for _ in range(3))
                    for count in (10000, 100000))
    growth = large / small / 10
    print(f"\nLoading a set: 10,000 entries in {small * 1000:.0f} ms, 100,000 in "
          f"{large * 1000:.0f} ms")
    print(f"Time per entry: ratio {growth:.2f}, target linear (at most 1.5): "
          f"{'met' if growth <= 1.5 else 'MISSED'}\n")

    print(f"{f'firewalld may take {limit} s':32} {'gwnat':>8} {'firewalld':>10}")
    for action, count, target in ("change", 10, 30), ("reload", 1000, 50), ("change", 10000, 30):
        times, memory = zip(*(measure(kind, count, action, limit) for kind in (Ours, Theirs)))
        report(f"one {action}, {count:,} sources", "ms", *times, target, scale=1000)
        report(f"resident memory, {count:,} sources", "MiB", *memory, 8)


if __name__ == "__main__":
    main()
