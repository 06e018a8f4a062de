"""Traces fast packets in QEMU: where their instructions go, and which cache lines they touch."""
import bisect
import tempfile
from collections import Counter, namedtuple
from pathlib import Path

from .gateways import GATEWAYS
from .machine import Machine, check_names, option_parser
from .shapes import NAMES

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


def print_functions(title, floor, fast, symbol, least):
    cost = Counter()
    for trace, sign in (fast, 1), (floor, -1):
        for address, runs in trace.code.items():
            cost[symbol(address)] += sign * runs / trace.packets
    print(f"\n{title}: {sum(cost.values()):.0f} instructions more than a discarded frame")
    for name, instructions in cost.most_common():
        if abs(instructions) >= least:
            print(f"  {instructions:7.1f}  {name}")


def print_shape(name, figures, floor, played, symbol):
    floor.packets, played.packets = figures["floor_frames"], figures["frames"]
    print_functions(name, floor, played, symbol, least=figures["cost"] / 500)
    print(f"  By the clock, which counts user space too: {figures['cost']:.0f}")


def print_profile(kind, floor, fast, symbol):
    print_functions(kind, floor, fast, symbol, least=3)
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


def trace(options, vm_options, calls, lines="on"):
    """Returns the calls' results, their traces, and the kernel's symbols."""
    with tempfile.TemporaryDirectory() as folder:
        plugin = ["-plugin", f"{options.build}/tracer.so,to={folder},lines={lines}"]
        with Machine(options.build, options.kernel, "-o", folder, *vm_options,
                     qemu=plugin) as machine:
            results = [machine.call(*call) for call in calls]
            machine.call("traced.save_symbols")
        files = sorted(Path(folder).glob("[0-9]*"), key=lambda file: int(file.name))
        return results, list(map(Trace, files)), Symbols(Path(folder, "symbols"))


def profile_shapes(options, names):
    calls = [["traced.shape", options.gateway, name, options.quick] for name in names]
    results, traces, symbol = trace(options, ["-i"], calls, lines="off")
    for name, figures, floor, played in zip(names, results, traces[::2], traces[1::2]):
        print_shape(name, figures, floor, played, symbol)


def profile_kinds(options, kinds):
    _, traces, symbol = trace(options, ["-i"], [["traced.fast_packets", kind] for kind in kinds])
    for kind, floor, fast in zip(kinds, traces[::2], traces[1::2]):
        print_profile(kind, floor, fast, symbol)
    print_shared_writes(*trace(options, ["-c", 2], [["traced.two_cpus"]])[1:])


def main():
    parser = option_parser("bench-profile", __doc__)
    parser.add_argument("--gateway", choices=GATEWAYS, default="gwnat", help="for a shape")
    parser.add_argument("--quick", action="store_true",
                        help="play a tenth of a shape, which leaves out lease renewals")
    parser.add_argument("kinds", nargs="*", default=KINDS[:3], help=", ".join([*KINDS, *NAMES]))
    options = parser.parse_args()
    check_names(parser, "kind or shape", options.kinds, [*KINDS, *NAMES])
    for profile, known in (profile_shapes, NAMES), (profile_kinds, KINDS):
        if names := [name for name in options.kinds if name in known]:
            profile(options, names)


if __name__ == "__main__":
    main()
