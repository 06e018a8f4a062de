"""
Wall-clock traffic through a gateway that has a VM to itself. The node and the outside are
namespaces of this machine, at the far ends of its two virtio-net cards, so only the gateway is
emulated.
"""
import contextlib
import fcntl
import itertools
import json
import os
import socket
import statistics
import struct
import subprocess
import time

from lib.host import Host
from lib.namespace import leave_network
from lib.network import INSIDE, PUBLIC, ROUTER
from lib.streams import UDP_SEGMENT
from lib.wait import until

from . import rig
from .machine import Machine

TUNSETIFF, TAP_WITH_OFFLOADS = 0x400454ca, 0x5002
FLOWS, BACKLOG, LARGEST_SEND = 64, 1024, 64000
PARALLEL_CONNECTIONS = 32
SMALL_PAYLOAD = 18  # of a 64-byte frame
WARM_UP = 0.3


def _open_tap(name):
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH22x", name.encode(), TAP_WITH_OFFLOADS))
    return tap


def _rate(step, counter, seconds):
    """Repeats step(), and returns how fast counter() rises after a warm-up."""
    for span in WARM_UP, seconds:
        first, start = counter(), time.monotonic()
        while time.monotonic() < start + span:
            step()
    return (counter() - first) / (time.monotonic() - start)


class Wire(contextlib.ExitStack):
    """Making one takes this process off the machine's network for good."""

    def __init__(self, build, kernel):
        super().__init__()
        leave_network()
        taps = {card: _open_tap(card) for card in rig.MACS}
        cards = [word for card, tap in taps.items() for word in (
            "-netdev", f"tap,id={card},fd={tap}",
            "-device", f"virtio-net-pci,netdev={card},mac={rig.MACS[card]},romfile=")]
        self._hosts = self.enter_context(contextlib.ExitStack())  # they hold its taps to the end
        # It starts before the hosts do, which hide part of the file system from our children.
        self.machine = self.enter_context(
            Machine(build, kernel, "-c", 1, qemu=cards, pass_fds=taps.values()))
        self.node = self._attach("node", "eno2", rig.NODE_MAC, f"{rig.NODE}/16", INSIDE)
        self.outside = self._attach("outside", "eno1", rig.ROUTER_MAC, f"{ROUTER}/24", PUBLIC)
        self._ports = itertools.count(5000)

    def _attach(self, name, card, mac, prefix, gateway):
        host = self._hosts.enter_context(contextlib.closing(Host(name)))
        subprocess.run(["nsenter", f"--net=/proc/{self.machine.process.pid}/ns/net", "ip", "link",
                        "set", card, "netns", host.namespace.path, "name", "eth0"], check=True)
        host.ip(f"link set eth0 address {mac} mtu {rig.WIRE_MTU} txqueuelen {4 * BACKLOG} "
                "addrgenmode none up", f"addr add {prefix} dev eth0",
                f"neigh add {gateway} lladdr {rig.MACS[card]} dev eth0",
                f"route add default via {gateway}")
        return host

    def plug(self, gateway):
        self._source = rig.NODE if gateway == "routing" else PUBLIC
        self.machine.call("plug.gateway", gateway)
        # A burst must reach the gateway as separate packets, whatever its driver asked for.
        self.node.run("ethtool -K eth0 tx-udp-segmentation off")

    def _counter(self, stack, host, name):
        with host.namespace.entered():
            file = stack.enter_context(open(f"/sys/class/net/eth0/statistics/{name}", "rb"))
        return lambda: int(os.pread(file.fileno(), 32, 0))

    def _udp_flows(self, stack, count):
        """Returns the clients and their server, which has seen the right source and answered."""
        server = stack.enter_context(self.outside.listen("udp", ROUTER, next(self._ports)))
        clients = [stack.enter_context(self.node.socket("udp")) for _ in range(count)]
        for client in clients:
            client.connect(server.getsockname())
            for _ in range(3):
                self._round_trip(client, server)
        return clients, server

    def _round_trip(self, client, server):
        client.send(bytes(SMALL_PAYLOAD))
        data, source = server.recvfrom(99)
        server.sendto(data, source)
        client.recv(99)
        assert source[0] == self._source, f"a packet left with the source {source[0]}"

    def udp(self, payload, seconds):
        """Packets a second, while the gateway's card always has more waiting."""
        burst = min(32, LARGEST_SEND // payload)
        data = bytes(burst * payload)
        with contextlib.ExitStack() as stack:
            clients, _ = self._udp_flows(stack, FLOWS)
            for client in clients:
                client.setsockopt(socket.SOL_UDP, UDP_SEGMENT, payload)
            taken = self._counter(stack, self.node, "tx_packets")
            arrived = self._counter(stack, self.outside, "rx_packets")
            turns = itertools.cycle(clients)
            sent, first, before = taken(), arrived(), self._counts()

            def top_up():
                nonlocal sent
                for _ in range((BACKLOG - (sent - taken())) // burst):
                    next(turns).send(data)
                    sent += burst
                time.sleep(0.001)

            rate = _rate(top_up, arrived, seconds)
            until(lambda: taken() >= sent, "the gateway to take the rest")
            after, packets = self._counts(), arrived() - first
        if after["fast"] is not None:
            assert after["fast"] - before["fast"] > 0.8 * packets, "the packets were not fast"
        return rate, (after["kicks"] - before["kicks"]) / packets

    def _counts(self):
        return self.machine.call("plug.counts")

    def round_trips(self, seconds):
        """The median and 99th percentile in microseconds, with one packet under way."""
        with contextlib.ExitStack() as stack:
            [client], server = self._udp_flows(stack, 1)
            times = [time.perf_counter()]
            while times[-1] < times[0] + seconds:
                self._round_trip(client, server)
                times.append(time.perf_counter())
        cuts = statistics.quantiles([1e6 * (b - a) for a, b in zip(times, times[1:])], n=100)
        return cuts[49], cuts[98]

    def bulk_tcp(self, seconds):
        """Bits a second, by iperf3."""
        port = next(self._ports)
        self.outside.spawn(f"iperf3 --server --one-off --bind {ROUTER} --port {port}",
                           stdout=subprocess.DEVNULL)
        until(lambda: self.outside.run(f"ss -Htln sport {port}").stdout, "iperf3 to listen")
        report = self.node.run(f"iperf3 --client {ROUTER} --port {port} --time {seconds} --json",
                               timeout=seconds + 30).stdout
        return json.loads(report)["end"]["sum_received"]["bits_per_second"]

    def connections(self, seconds):
        """TCP connections a second, each opened and then closed by both ends."""
        done = 0
        with self.outside.listen("tcp", ROUTER, next(self._ports)) as server:
            def open_and_close():
                nonlocal done
                clients = [socket.socket(type=socket.SOCK_STREAM | socket.SOCK_NONBLOCK)
                           for _ in range(PARALLEL_CONNECTIONS)]
                for client in clients:
                    client.connect_ex(server.getsockname())
                for _ in clients:
                    server.accept()[0].close()
                for client in clients:
                    with client:
                        client.settimeout(server.gettimeout())
                        client.recv(1)
                done += len(clients)

            with self.node.namespace.entered():
                return _rate(open_and_close, lambda: done, seconds)
