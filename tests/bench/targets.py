"""Counts gwnat's instructions beside the flowtable's, for each kind of work that has a target."""
import json

from .machine import Machine, Progress, check_names, option_parser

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
    "32768": ("gwnat", {"count": 32768}, 2, 3),
    "262144": ("gwnat", {"count": 262144}, 1.6, 2.5),
}


def line(what, figures, value=None, must=None, aim=None):
    """More is better if the aim is above the must."""
    verdict = ""
    if must is not None:
        sign = 1 if aim > must else -1
        verdict = ("aim met" if sign * value >= sign * aim else
                   "must met" if sign * value >= sign * must else "MISSED")
        verdict = f"must {must}, aim {aim}: {verdict}"
    print(f"{what:16} {figures:56} {verdict}".rstrip(), flush=True)


class Targets:
    def __init__(self, machine):
        self.machine, self.results = machine, {}

    def _call(self, function, *arguments, **options):
        """Rows share the runs that they have in common."""
        key = " ".join([function, *map(str, arguments), *(f"{k}={v}" for k, v in options.items())])
        if key not in self.results:
            self.results[key] = self.machine.call(function, *arguments, **options)
        return self.results[key]

    def ratio(self, name):
        gateway, work, must, aim = RATIOS[name]
        ours, peer = (self._call("cost.forwarding", who, **work) for who in (gateway, "flowtable"))
        ratio = min(peer[way] / ours[way] for way in ("outward", "inward"))
        line(name, "{outward:.0f} out, {inward:.0f} in; ".format(**ours)
             + "flowtable {outward:.0f}, {inward:.0f}: ".format(**peer) + f"{ratio:.2f} times",
             ratio, must, aim)

    def new_flow(self, name, **work):
        ours, peer = (self._call("cost.forwarding", who, **work)["new_flow"]
                      for who in ("gwnat", "flowtable"))
        dearer = 100 * (ours / peer - 1)
        line(name, f"{ours:.0f}; flowtable {peer:.0f}: {dearer:+.0f}%", dearer, 15, 0)

    def local(self, name, **work):
        added = self._call("cost.local", **work)["added"]
        line(name, f"{added:.0f} added", added, 200, 100)

    def accounting(self, name, must=None, **work):
        on, off = (self._call("cost.forwarding", who, **work)
                   for who in ("gwnat", "gwnat-uncounted"))
        dearer = max(100 * (on[way] / off[way] - 1) for way in ("outward", "inward"))
        line(name, "without it {outward:.0f} out, {inward:.0f} in: ".format(**off)
             + f"{dearer:+.1f}%", dearer, must, 0)

    def looking(self, name):
        for nodes in 1250, 5000:
            cost = self._call("looking.listing", nodes)
            each = {key: cost[key] / cost["connections"] for key in ("nodes", "list")}
            line(name, f"{nodes:,} nodes, {cost['connections']:,} connections: each takes "
                 "{nodes:,.0f} in nodes, {list:,.0f} in connections".format(**each))
            line("", f"the slowest change takes {cost['change_meanwhile'] / 1e6:.0f} million "
                 f"meanwhile, and {cost['change'] / 1e6:.0f} million otherwise")

    def renewal(self, name):
        slow = self._call("scale.renewal", 32768, 128)
        line(name, "slow packets: {mean:.1%}; in the worst round {worst:.1%}".format(**slow))

    def holding(self, name, count):
        table = self._call("scale.holding", count)
        line(name, "{held:,} held, {fast:.0%} of the busy ones fast; {bytes:.0f} bytes each"
             .format(**table),
             table["bytes"], 384, 256)
        line("", "the reaper yields within {reaping:.0f} instructions".format(**table))


ROWS = {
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


def main():
    parser = option_parser("bench-packets", __doc__)
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    options = parser.parse_args()
    check_names(parser, "row", options.rows, ROWS)

    progress = Progress(len(options.rows))
    with Machine(options.build, options.kernel, "-i", "-m", 3072) as machine:
        print(f"Instructions on Linux {machine.release}", flush=True)
        targets = Targets(machine)
        for name in options.rows:
            progress(name)
            row, work = ROWS[name]
            row(targets, name, **work)
    report = options.build / "bench/packets.json"
    report.parent.mkdir(exist_ok=True)
    report.write_text(json.dumps({"kernel": machine.release, **targets.results}, indent=2) + "\n")
    print(f"Wrote {report}")


if __name__ == "__main__":
    main()
