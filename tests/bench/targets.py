"""Counts gwnat's instructions beside the flowtable's, for each kind of work that has a target."""
import contextlib
import json
from concurrent.futures import ThreadPoolExecutor

from . import chart
from .machine import Machine, Progress, check_names, option_parser
from .pool import Pool
from .shapes import NAMES, SHAPES

# The gateway, the work, and how many times cheaper than the flowtable it must and should be.
RATIOS = {
    "udp": ("gwnat", {}, 3.3, 4.5),
    "udp-noqueue": ("gwnat", {"qdisc": "noqueue"}, 3.3, 4.5),
    "tcp": ("gwnat", {"kind": "tcp4"}, 3, 4),
    "tcp-noqueue": ("gwnat", {"kind": "tcp4", "qdisc": "noqueue"}, 3, 4),
    "ipv6": ("gwnat", {"kind": "udp6"}, 3, 4),
    "ipv6-noqueue": ("gwnat", {"kind": "udp6", "qdisc": "noqueue"}, 3, 4),
    "ipv6-tcp": ("gwnat", {"kind": "tcp6"}, None, None),
    "general": ("gwnat-general", {}, 1.6, 2),
    "32768": ("gwnat", {"count": 32768}, 3, 4),
    "262144": ("gwnat", {"count": 262144}, 2.5, 3.5),
}

# The same for the shapes that have a target, in either family.
SHAPE_RATIOS = {
    "small": (3.5, 5),
    "paged": (3.3, 5),
    "bulk": (2.5, 4),
    "stream": (1.8, 3),
    "bond-small": (4, 8),
    "bond-bulk": (3, 5),
    "short": (1, 1.5),
}
MOST_DEARER_IPV6, LEAST_FAST, LEAST_DIRECT = 15, 0.95, 0.99
LEAST_GBITS, LEAST_EXTENDED = 400, 2


def line(what, figures, value=None, must=None, aim=None):
    """More is better if the aim is above the must."""
    verdict = ""
    if must is not None:
        sign = 1 if aim > must else -1
        verdict = ("aim met" if sign * value >= sign * aim else
                   "must met" if sign * value >= sign * must else "MISSED")
        verdict = f"must {must}, aim {aim}: {verdict}"
    return f"{what:16} {figures:56} {verdict}".rstrip()


def check(figures, demand, holds, what=""):
    return f"{what:16} {figures:56} must {demand}: {'met' if holds else 'MISSED'}"


def window_check(run):
    return check(f"{run['tcp_window']:,} tcp_window declines", 0, not run["tcp_window"])


class Targets:
    """Each method yields the lines of a row. Rows share the runs that they have in common."""

    def __init__(self, pool, quick):
        self._pool, self._call, self._quick = pool, pool.call, quick
        self.shapes = {}

    def _frames(self, gateway, name):
        return self._call("frames.cost", gateway, name, **({"quick": True} if self._quick else {}))

    def shape(self, name):
        shape, six = NAMES[name]
        ours, peer = (self._frames(who, name) for who in ("gwnat", "flowtable"))
        ratio = peer["cost"] / ours["cost"]
        self.shapes[name] = ours["cost"], peer["cost"]
        yield line(name, f"{ours['cost']:.0f}; flowtable {peer['cost']:.0f}: {ratio:.2f} times",
                   ratio, *SHAPE_RATIOS.get(shape, ()))
        tiers = "{fast:.1%} of frames fast, {direct:.1%} of those direct".format(**ours)
        if shape == "short":
            plain = self._frames("nftables", name)
            yield line("", f"plain nftables {plain['cost']:.0f}; {tiers}")
            whole = [run["cost"] + run["afterwards"] for run in (ours, peer, plain)]
            yield line("", "until they are forgotten: {:.0f}; flowtable {:.0f}: {ratio:.2f} times; "
                       "plain nftables {:.0f}".format(*whole, ratio=whole[1] / whole[0]))
        else:
            yield check(tiers, f"{LEAST_FAST:.0%} and {LEAST_DIRECT:.0%}",
                        ours["fast"] >= LEAST_FAST and ours["direct"] >= LEAST_DIRECT)
        if shape == "stream" or ours["tcp_window"]:
            yield window_check(ours)
        if six:
            dearer = 100 * (ours["cost"] / self._frames("gwnat", shape)["cost"] - 1)
            yield check(f"{dearer:+.1f}% on IPv4", MOST_DEARER_IPV6, dearer <= MOST_DEARER_IPV6)

    def fastest(self, name):
        for protocol in "tcp", "udp":
            self._pool.power_off()
            flow = self._call("fastest.across_the_wrap", protocol)
            rate = flow["bits_per_second"] / 1e9
            yield check(f"{protocol.upper()}: {rate:.0f} Gbit/s, {flow['bytes'] / 2**30:.0f} GiB",
                        LEAST_GBITS, rate >= LEAST_GBITS, name)
            yield check("{fast:.1%} of frames fast, {extended} leases extended".format(**flow),
                        f"{LEAST_FAST:.0%} and {LEAST_EXTENDED}",
                        flow["fast"] >= LEAST_FAST and flow["extended"] >= LEAST_EXTENDED)
            if protocol == "tcp":
                yield window_check(flow)
            for what, (found, sent) in flow["compared"].items():
                yield check(what if found == sent else f"{what}: {found}, not {sent}", "agree",
                            found == sent)

    def ratio(self, name):
        gateway, work, must, aim = RATIOS[name]
        ours, peer = (self._call("cost.forwarding", who, **work) for who in (gateway, "flowtable"))
        ratio = min(peer[way] / ours[way] for way in ("outward", "inward"))
        yield line(name, "{outward:.0f} out, {inward:.0f} in; ".format(**ours)
                   + "flowtable {outward:.0f}, {inward:.0f}: ".format(**peer)
                   + f"{ratio:.2f} times", ratio, must, aim)

    def new_flow(self, name, **work):
        ours, peer = (self._call("cost.forwarding", who, **work)["new_flow"]
                      for who in ("gwnat", "flowtable"))
        dearer = 100 * (ours / peer - 1)
        yield line(name, f"{ours:.0f}; flowtable {peer:.0f}: {dearer:+.0f}%", dearer, 15, 0)

    def local(self, name, **work):
        added = self._call("cost.local", **work)["added"]
        yield line(name, f"{added:.0f} added", added, 200, 100)

    def accounting(self, name, must=None, **work):
        on, off = (self._call("cost.forwarding", who, **work)
                   for who in ("gwnat", "gwnat-uncounted"))
        dearer = max(100 * (on[way] / off[way] - 1) for way in ("outward", "inward"))
        yield line(name, "without it {outward:.0f} out, {inward:.0f} in: ".format(**off)
                   + f"{dearer:+.1f}%", dearer, must, 0)

    def looking(self, name):
        for nodes in 1250, 5000:
            cost = self._call("looking.listing", nodes)
            each = {key: cost[key] / cost["connections"] for key in ("nodes", "list")}
            yield line(name, f"{nodes:,} nodes, {cost['connections']:,} connections: each takes "
                       "{nodes:,.0f} in nodes, {list:,.0f} in connections".format(**each))
            yield line("", f"the slowest change takes {cost['change_meanwhile'] / 1e6:.0f} million "
                       f"meanwhile, and {cost['change'] / 1e6:.0f} million otherwise")

    def renewal(self, name):
        slow = self._call("scale.renewal", 32768, 128)
        yield line(name, "slow packets: {mean:.1%}; in the worst round {worst:.1%}".format(**slow))

    def holding(self, name, count):
        table = self._call("scale.holding", count)
        yield line(name, "{held:,} held, {fast:.0%} of the busy ones fast; {bytes:.0f} bytes each"
                   .format(**table),
                   table["bytes"], 384, 256)
        yield line("", "the reaper yields within {reaping:.0f} instructions".format(**table))


ROWS = {
    "400gbit": (Targets.fastest, {}),
    **{name: (Targets.shape, {}) for name in NAMES},
    **{name: (Targets.ratio, {}) for name in RATIOS},
    "new-udp": (Targets.new_flow, {}),
    "new-tcp": (Targets.new_flow, {"kind": "tcp4"}),
    "local": (Targets.local, {}),
    "local-ipv6": (Targets.local, {"kind": "udp6"}),
    "accounting": (Targets.accounting, {"must": 2}),
    "accounting-32768": (Targets.accounting, {"count": 32768}),
    "looking": (Targets.looking, {}),
    "renewal": (Targets.renewal, {}),
    "million": (Targets.holding, {"count": 1 << 20}),
}


def parse_options():
    parser = option_parser("bench-packets", __doc__)
    parser.add_argument("--jobs", type=int, default=1, help="VMs at once (default 1)")
    parser.add_argument("--quick", action="store_true",
                        help="play a tenth of each shape, which leaves out lease renewals")
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    check_names(parser, "row", options.rows, ROWS)
    return options


def print_rows(options, targets):
    progress = Progress(len(options.rows))

    def lines(name):
        progress(name)
        row, work = ROWS[name]
        return "".join(f"{text}\n" for text in row(targets, name, **work))

    with ThreadPoolExecutor(options.jobs) as threads:
        for row in threads.map(lines, options.rows):
            print(row, end="", flush=True)  # in one piece, or progress would break into it


def draw_shapes(costs, caption):
    def bars(six):
        return {SHAPES[shape].title: costs[name] for name, (shape, is_six) in NAMES.items()
                if is_six == six and name in costs}
    panels = {family: bars(six) for family, six in (("IPv4", False), ("IPv6", True)) if bars(six)}
    return chart.draw_pairs("Instructions for each frame", ("gwnat", "flowtable"), panels, caption)


def main():
    options = parse_options()
    pool = Pool(lambda: Machine(options.build, options.kernel, "-i", "-m", 3072))
    print(f"Instructions on Linux {options.kernel}", flush=True)
    targets = Targets(pool, options.quick)
    with contextlib.closing(pool):
        print_rows(options, targets)

    report = options.build / "bench/packets.json"
    report.parent.mkdir(exist_ok=True)
    report.write_text(json.dumps({"kernel": pool.release, **pool.results}, indent=2) + "\n")
    print(f"Wrote {report}")
    if targets.shapes:
        ratios = [peer / ours for ours, peer in targets.shapes.values()]
        span = (f"Across these shapes, the flowtable spends {min(ratios):.1f} to {max(ratios):.1f} "
                "times gwnat's instructions")
        drawing = report.with_name("shapes.svg")
        drawing.write_bytes(draw_shapes(targets.shapes, f"{span}. Linux {pool.release} in QEMU"
                                        + ("; quick runs." if options.quick else ".")))
        print(f"{span}. Wrote {drawing}")


if __name__ == "__main__":
    main()
