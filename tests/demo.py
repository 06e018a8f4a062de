"""`make demo`: sets a gateway up inside the VM, sends traffic through it, and shows the result."""
import os
import time

from lib.network import INSIDE, PUBLIC, SERVER, Network
from lib.traffic import Transfer, UdpFlow, connect, probe

MIB = 1 << 20
TCP_MIB, DATAGRAMS = 32, 1000


def heading(text):
    print(f"\n== {text}\n")


def gwctl(gateway, command):
    print(f"# gwctl {command}")
    done = gateway.gwctl(command)
    print(done.stdout + done.stderr, end="")


def show_tcp(node, outside):
    client, server = connect(node, outside, port=443)
    print("TCP: {}:{} connected, and the outside saw {}:{}".format(
        *client.getsockname(), *server.getpeername()))
    assert server.getpeername()[0] == PUBLIC
    for direction, ends in ("up", (client, server)), ("down", (server, client)):
        start = time.monotonic()
        size = Transfer(*ends, size=TCP_MIB * MIB).finish()
        print(f"     {size // MIB} MiB {direction} in {time.monotonic() - start:.1f} s, intact")


def show_udp(node, outside):
    flow = UdpFlow(node, outside, port=53)
    flow.exchange(DATAGRAMS)
    print("UDP: {}:{} asked, and the outside saw {}:{}".format(
        node.address, flow.source_port, *flow.seen))
    assert flow.seen[0] == PUBLIC
    print(f"     {DATAGRAMS} datagrams, all answered")


def show_inward(node, outside):
    verdict = probe(outside, node, node.address, 22)
    print(f"The outside tried {node.address}:22, where the node listens: {verdict}")
    assert verdict != "accept"


def main():
    with Network() as network:
        gateway, node, outside = network.gateway, network.node, network.outside
        heading(f"Three hosts, in namespaces of a VM on Linux {os.uname().release}")
        print(f"{'node':10} ---------- eno2  gateway  eno1 ---------- outside")
        print(f"{node.address:10}  {INSIDE:>14}           {PUBLIC:15} {SERVER}")

        heading("Two commands make the gateway")
        gateway.start()
        gwctl(gateway, "zone add external --interface eno1 --masquerade")
        gwctl(gateway, "zone add internal --interface eno2 --source 10.141.0.0/16")

        heading("Traffic")
        show_udp(node, outside)
        show_tcp(node, outside)
        show_inward(node, outside)

        heading("What the gateway saw")
        gwctl(gateway, "status")
        print()
        gwctl(gateway, "counters")
        counters = gateway.counters()
        outward, inward = (counters.fast_share(name, "tx_bytes") for name in ("eno1", "eno2"))
        print(f"\nThe fast path carried {outward:.1%} of the bytes out, and {inward:.1%} in.")
        direct, general = (counters[f"events.sent_{tier}"] for tier in ("direct", "general"))
        print(f"Of its buffers, {direct / (direct + general):.1%} went straight to the driver.")
        assert outward and inward and direct >= 19 * general
        gateway.check_daemon()


if __name__ == "__main__":
    main()
