"""Traces fast packets in QEMU: where their instructions go, and which cache lines they touch."""
import bisect
import tempfile
from collections import Counter, namedtuple
from pathlib import Path

from .machine import Machine, check_names, option_parser

KINDS = ["udp4", "tcp4", "udp6", "tcp6"]

# Fewer of a trace's packets touch a line that belongs to a flow or to a bucket.
OWN_LINE_SHARE = 0.05

Line = namedtuple("Line", "users writers cpus last_writer")


class Trace:
    def __init__(self, file):
        self.code, self.lines = Counter(), {}
        for kind, *words in map(str.split, file.read_text().splitlines()):
            first, *rest = (int(word, 16) for word in words)
            if kind == "packets":
                self.packets = first
            elif kind == "code":
                self.code[first] += rest[0]
            else:
                self.lines[first] = Line(*rest)

    def lines_per_packet(self, own):
        """How many are touched, and how many of those are written."""
        lines = [line for line in self.lines.values()
                 if (line.users < OWN_LINE_SHARE * self.packets) == own]
        return (sum(line.users for line in lines) / self.packets,
                sum(line.writers for line in lines) / self.packets)


class Symbols:
    def __init__(self, file):
        self._table = sorted((int(address, 16), name) for address, kind, name, *_
                             in map(str.split, file.read_text().splitlines()) if kind in "tTwW")

    def __call__(self, address):
        return self._table[bisect.bisect(self._table, (address + 1,)) - 1][1]


def print_profile(kind, floor, fast, symbol):
    cost = Counter()
    for trace, sign in (fast, 1), (floor, -1):
        for address, runs in trace.code.items():
            cost[symbol(address)] += sign * runs / trace.packets
    print(f"\n{kind}: {sum(cost.values()):.0f} instructions more than a discarded frame")
    for name, instructions in cost.most_common():
        if abs(instructions) >= 3:
            print(f"  {instructions:5.0f}  {name}")
    for own, what in (True, "of its own flow"), (False, "that every packet touches"):
        for trace, who in (fast, "a fast packet"), (floor, "a discarded frame"):
            print("  Cache lines {}, {}: {:.1f}, of which written {:.1f}".format(
                what, who, *trace.lines_per_packet(own)))


def print_shared_writes(traces, symbol):
    cpus, writer = Counter(), {}
    for trace in traces:
        for address, line in trace.lines.items():
            if line.writers:
                cpus[address] |= line.cpus
                writer[address] = line.last_writer
    shared = [address for address in cpus if cpus[address] == 0b11]
    print(f"\nTwo CPUs, {sum(trace.packets for trace in traces)} packets: {len(cpus)} cache lines "
          f"were written, {len(shared)} of them by both")
    for name, lines in Counter(symbol(writer[address]) for address in shared).most_common():
        print(f"  {lines:5}  last written by {name}")


def main():
    parser = option_parser("bench-profile", __doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS[:3], help=", ".join(KINDS))
    options = parser.parse_args()
    check_names(parser, "kind", options.kinds, KINDS)

    def run(vm_options, calls):
        with tempfile.TemporaryDirectory() as folder:
            plugin = ["-plugin", f"{options.build}/tracer.so,to={folder}"]
            with Machine(options.build, options.kernel, "-o", folder, *vm_options,
                         qemu=plugin) as machine:
                for call in *calls, ["traced.save_symbols"]:
                    machine.call(*call)
            files = sorted(Path(folder).glob("[0-9]*"), key=lambda file: int(file.name))
            return list(map(Trace, files)), Symbols(Path(folder, "symbols"))

    traces, symbol = run(["-i"], [["traced.fast_packets", kind] for kind in options.kinds])
    for kind, floor, fast in zip(options.kinds, traces[::2], traces[1::2]):
        print_profile(kind, floor, fast, symbol)
    print_shared_writes(*run(["-c", 2], [["traced.two_cpus"]]))


if __name__ == "__main__":
    main()
