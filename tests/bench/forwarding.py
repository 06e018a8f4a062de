"""Compares gateways by instruction count, and by wall clock through virtio-net cards."""
import json
import os
import statistics
import subprocess
import sys
from collections import defaultdict

from . import chart
from .gateways import GATEWAYS
from .machine import Machine, Progress, check_names, option_parser
from .wire import SMALL_PAYLOAD, Wire

USUAL = ["routing", "firewalld", "nftables", "flowtable", "gwnat"]

# Each measure's key in the JSON report, its title, and what to divide it by in text.
MEASURES = {
    "instructions_out": ("Instructions a packet, outward", 1),
    "instructions_in": ("Instructions a packet, inward", 1),
    "instructions_new_flow": ("Instructions a new flow", 1),
    "packets_per_second_64": ("64-byte frames, thousands a second", 1e3),
    "kicks_per_packet_64": ("Doorbells for 100 of those", 1e-2),
    "packets_per_second_1472": ("UDP of 1472 bytes, thousands a second", 1e3),
    "packets_per_second_8972": ("UDP of 8972 bytes, thousands a second", 1e3),
    "tcp_bits_per_second": ("Bulk TCP, Mbit/s", 1e6),
    "connections_per_second": ("New TCP connections a second", 1),
    "round_trip_median_us": ("Round trip, median µs", 1),
    "round_trip_p99_us": ("Round trip, 99th percentile µs", 1),
}
CHARTED = {"instructions_out": "lower", "packets_per_second_64": "higher",
           "connections_per_second": "higher", "round_trip_median_us": "lower"}


def count_instructions(options, progress, record):
    with Machine(options.build, options.kernel, "-i") as machine:
        for gateway in options.gateways:
            progress(f"counting instructions: {gateway}")
            cost = machine.call("cost.forwarding", gateway)
            record(gateway, instructions_out=cost["outward"], instructions_in=cost["inward"],
                   instructions_new_flow=cost["new_flow"])


def time_traffic(options, progress, record):
    seconds = options.seconds
    with Wire(options.build, options.kernel) as wire:
        for repeat in range(options.repeats):
            # A different one goes first each time, so that drift favours none.
            first = repeat % len(options.gateways)
            for gateway in options.gateways[first:] + options.gateways[:first]:
                progress(f"timing, repeat {repeat + 1} of {options.repeats}: {gateway}")
                wire.plug(gateway)
                rate, kicks = wire.udp(SMALL_PAYLOAD, seconds)
                median, p99 = wire.round_trips(seconds)
                record(gateway, packets_per_second_64=rate, kicks_per_packet_64=kicks,
                       round_trip_median_us=median, round_trip_p99_us=p99,
                       packets_per_second_1472=wire.udp(1472, seconds)[0],
                       packets_per_second_8972=wire.udp(8972, seconds)[0],
                       tcp_bits_per_second=wire.bulk_tcp(seconds),
                       connections_per_second=wire.connections(seconds))
        return wire.machine.release


def summarise(samples):
    return {"median": statistics.median(samples), "min": min(samples), "max": max(samples),
            "samples": samples}


def conditions(report):
    return (f"Linux {report['kernel']} in QEMU {'with' if report['kvm'] else 'without'} KVM; "
            f"times are medians of {report['repeats']} runs of {report['seconds']} s")


def print_table(report, gateways):
    def cell(figure, unit):
        spread = (figure["max"] - figure["min"]) / 2 / figure["median"]
        return (f"{figure['median'] / unit:,.0f}"
                + (f" ±{spread:4.0%}" if len(figure["samples"]) > 1 else " " * 6))

    width = max(14, *map(len, gateways)) + 1
    print(f"\n{conditions(report)}, ± half their range.\n")
    print(" " * 38 + "".join(f"{gateway:>{width}}" for gateway in gateways))
    for key, (title, unit) in MEASURES.items():
        cells = (cell(report["results"][key][gateway], unit) for gateway in gateways)
        print(f"{title:38}{''.join(f'{text:>{width}}' for text in cells)}".rstrip())

    if {"gwnat", "flowtable"} <= set(gateways):
        def ratio(key):
            return (report["results"][key]["gwnat"]["median"]
                    / report["results"][key]["flowtable"]["median"])
        print(f"\nBeside the flowtable, gwnat spends "
              f"{1 / max(ratio('instructions_out'), ratio('instructions_in')):.2f} times fewer "
              f"instructions, and forwards {ratio('packets_per_second_64'):.2f} times the packets.")


def write_files(report, folder):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "forwarding.json").write_text(json.dumps(report, indent=2) + "\n")
    panels = [chart.Panel(MEASURES[key][0], f"{better} is better", MEASURES[key][1],
                          report["results"][key]) for key, better in CHARTED.items()]
    (folder / "forwarding.svg").write_bytes(chart.draw(panels, conditions(report)))
    print(f"Wrote forwarding.json and forwarding.svg in {folder}")


def parse_options():
    parser = option_parser("bench-forwarding", __doc__)
    parser.add_argument("--repeats", type=int, default=5, help="of each timing (default 5)")
    parser.add_argument("--seconds", type=int, default=2, help="that each lasts (default 2)")
    parser.add_argument("gateways", nargs="*", default=USUAL, help=", ".join(GATEWAYS))
    options = parser.parse_args()
    if min(options.repeats, options.seconds) < 1:
        parser.error("--repeats and --seconds must be at least 1")
    check_names(parser, "gateway", options.gateways, GATEWAYS)
    options.gateways = list(dict.fromkeys(options.gateways))
    if not os.access("/dev/net/tun", os.R_OK | os.W_OK):
        sys.exit("The VM's network cards need /dev/net/tun, which cannot be opened. In a "
                 "container, pass it in with --device.")
    return options


def main():
    options = parse_options()
    samples = {key: defaultdict(list) for key in MEASURES}

    def record(gateway, **figures):
        for key, figure in figures.items():
            samples[key][gateway].append(figure)

    progress = Progress(len(options.gateways) * (1 + options.repeats))
    count_instructions(options, progress, record)
    kernel = time_traffic(options, progress, record)
    report = {
        "kernel": kernel, "kvm": subprocess.run(["scripts/has-kvm"]).returncode == 0,
        "repeats": options.repeats, "seconds": options.seconds,
        "results": {key: {gateway: summarise(samples[key][gateway]) for gateway in options.gateways}
                    for key in MEASURES}}
    print_table(report, options.gateways)
    write_files(report, options.build / "bench")


if __name__ == "__main__":
    main()
