"""A gateway between two dummy devices, fed small frames by tests/kmod/injector.c."""
import fcntl
import functools
import os
import re
import struct
import subprocess
from ipaddress import ip_address

from lib import packet
from lib.network import INSIDE, INSIDE6, PUBLIC, PUBLIC6, ROUTER, ROUTER6, SERVER, SERVER6
from lib.packet import ACK, SYN

NODE, NODE6 = "10.141.0.1", "fd00:141::1"
MACS = {"eno1": "02:00:00:00:00:01", "eno2": "02:00:00:00:00:02"}
ROUTER_MAC, NODE_MAC, STRANGER_MAC = "02:00:00:00:01:01", "02:00:00:00:02:01", "02:00:00:00:00:99"
FIRST_PORT, MAX_PORTS, SERVER_PORT = 20000, 32768, 443
ETHERNET, SHORTEST_FRAME, WIRE_MTU = 14, 60, 9000
WINDOW_SCALE = b"\1\3\3\7"

REQUEST, STREAM = struct.Struct("4I"), struct.Struct("Q8I128s")
RUN, RUN_TRACED = 0x6700, 0x6701


@functools.lru_cache(maxsize=None)
def prepare_kernel():
    for command in (f"insmod {os.environ['GWNAT_TEST_MODULES']}/injector.ko",
                    "modprobe nf_conntrack", "modprobe dummy numdummies=0"):
        subprocess.run(command.split(), check=True)


def size_conntrack(flows, least_buckets=1 << 18):
    buckets = least_buckets if flows < 1 << 17 else 1 << 21
    subprocess.run(["nsenter", "--net=/proc/1/ns/net", "busybox", "sysctl", "-qw",
                    f"net.netfilter.nf_conntrack_max={1 << 22}",
                    f"net.netfilter.nf_conntrack_buckets={buckets}"], check=True)


def add_addresses(host):
    host.ip("link set lo up",
            *(f"addr add {address} dev eno1" for address in (f"{PUBLIC}/24", f"{PUBLIC6}/64")),
            *(f"addr add {address} dev eno2" for address in (f"{INSIDE}/16", f"{INSIDE6}/64")),
            *(f"neigh add {router} lladdr {ROUTER_MAC} dev eno1" for router in (ROUTER, ROUTER6)),
            *(f"neigh add {node} lladdr {NODE_MAC} dev eno2" for node in (NODE, NODE6)),
            *(f"route add default via {router}" for router in (ROUTER, ROUTER6)))


def wire_up(host, qdisc, queues=1):
    host.ip(*(f"link add {name} address {mac} arp on up numtxqueues {queues} type dummy"
              for name, mac in MACS.items()))
    add_addresses(host)
    if queues > 1:
        host.tc(*(f"qdisc add dev {device} root handle 1: mq" for device in MACS),
                *(f"qdisc add dev {device} parent 1:{n + 1} {qdisc}"
                  for device in MACS for n in range(queues)))
    elif qdisc != "noqueue":
        host.tc(*(f"qdisc add dev {device} root {qdisc}" for device in MACS))


def sent(host):
    return sum(int(host.read(f"/sys/class/net/{device}/statistics/tx_packets")) for device in MACS)


class Flows:
    """
    A flow is a source port and a server. A round is one packet of each flow, and the methods that
    send rounds return nanoseconds per packet. `kind` is udp4, tcp4, udp6 or tcp6.
    """
    many_nodes = False

    def __init__(self, host, kind, count, translated=True, first_port=FIRST_PORT):
        self.host, self.traced = host, False
        self.protocol, self.six = kind[:3], kind.endswith("6")
        self._ports = min(count, MAX_PORTS)
        self._servers = count // self._ports
        self.count = self._ports * self._servers
        node, public, server = (NODE6, PUBLIC6, SERVER6) if self.six else (NODE, PUBLIC, SERVER)
        self._node, self._server = (node, first_port), (server, SERVER_PORT)
        self._public = public if translated else node, first_port
        self._header = 40 if self.six else 20
        l4_header = 20 if self.protocol == "tcp" else 8
        self._payload = bytes(max(2, SHORTEST_FRAME - ETHERNET - self._header - l4_header))
        self._seq = 1
        self._indexes = {name: int(host.read(f"/sys/class/net/{name}/ifindex")) for name in MACS}

    def _stream(self, device, data, mac=None):
        outward, tcp, l4 = device == "eno2", self.protocol == "tcp", ETHERNET + self._header
        frame = (bytes.fromhex((mac or MACS[device]).replace(":", "")) + b"\2\0\0\0\0\x77"
                 + (b"\x86\xdd" if self.six else b"\x08\0") + data).ljust(SHORTEST_FRAME, b"\0")
        source_varies = self.many_nodes if outward else not self.many_nodes
        varied_ends = l4 - len(ip_address(self._server[0]).packed) if source_varies else l4
        return STREAM.pack(0, self._indexes[device], len(frame), l4 if outward else l4 + 2,
                           varied_ends - 2, 0 if self.six else ETHERNET + 10,
                           l4 + (16 if tcp else 6), l4 if tcp else 0, len(self._payload), frame)

    def _build(self, source, destination, flags=ACK, ack=None):
        if self.protocol == "udp":
            return packet.udp(source, destination, self._payload)
        if flags & SYN:
            return packet.tcp(source, destination, flags, 0, ack, tcp_options=WINDOW_SCALE)
        return packet.tcp(source, destination, flags, self._seq, ack or self._seq, self._payload)

    def _outward(self, mac=None, **fields):
        return self._stream("eno2", self._build(self._node, self._server, **fields), mac)

    def _inward(self, **fields):
        return self._stream("eno1", self._build(self._server, self._public, **fields))

    def _answer(self, rounds):
        stream = self._inward(ack=self._seq + len(self._payload))
        self._seq += rounds * len(self._payload)
        return stream

    def _run(self, rounds, *streams):
        request = bytearray(REQUEST.pack(self._ports, self._servers, rounds, len(streams))
                            + b"".join(streams).ljust(2 * STREAM.size, b"\0"))
        with self.host.namespace.entered(), open("/proc/injector", "rb") as injector:
            fcntl.ioctl(injector, RUN_TRACED if self.traced else RUN, request)
        return [STREAM.unpack_from(request, REQUEST.size + STREAM.size * n)[0] / rounds / self.count
                for n in range(len(streams))]

    def open(self):
        """The first three packets each way. Returns the cost of each pair."""
        if self.protocol == "udp":
            return [sum(self.exchange(1)) for _ in range(3)]
        greeting = self._run(1, self._outward(flags=SYN, ack=0),
                             self._inward(flags=SYN | ACK, ack=1))
        return [sum(greeting), *(sum(self.exchange(1)) for _ in range(2))]

    def keep_one_server(self):
        """From now on, the other flows are idle."""
        self._servers, self.count = 1, self._ports

    def exchange(self, rounds):
        """Rounds outward and inward in turn, so that TCP's data is acknowledged."""
        return self._run(rounds, self._outward(), self._answer(rounds))

    def outward(self, rounds):
        return self._run(rounds, self._outward())[0]

    def inward(self, rounds):
        return self._run(rounds, self._answer(rounds))[0]

    def discarded(self, rounds):
        """Frames for another host: what generating and receiving alone cost."""
        return self._run(rounds, self._outward(STRANGER_MAC))[0]

    def local(self, rounds, port):
        """UDP for the gateway itself."""
        own = INSIDE6 if self.six else INSIDE
        return self._run(rounds, self._stream("eno2", self._build(self._node, (own, port))))[0]

    def check_translation(self):
        """Call it last, because an egress hook can slow a gateway down."""
        ip, ttl = ("ip6", "hoplimit") if self.six else ("ip", "ttl")
        self.host.nft(f"""
            table netdev check {{
                counter right {{}}
                chain outward {{
                    type filter hook egress device eno1 priority 0
                    ether daddr {ROUTER_MAC} {ip} saddr {self._public[0]} {ip} {ttl} 63 \\
                        {self.protocol} dport {SERVER_PORT} counter name right
                }}
                chain inward {{
                    type filter hook egress device eno2 priority 0
                    ether daddr {NODE_MAC} {ip} daddr {self._node[0]} {ip} {ttl} 63 \\
                        {self.protocol} sport {SERVER_PORT} counter name right
                }}
            }}""")
        self.exchange(3)
        listing = self.host.nft("list counter netdev check right")
        right, wanted = int(re.search(r"packets (\d+)", listing)[1]), 6 * self.count
        assert right == wanted, f"only {right} of {wanted} packets left correctly translated"


class Crowd(Flows):
    """UDP from many nodes to one port of one server. It goes outward only."""
    many_nodes = True

    def __init__(self, host, nodes, ports, server_port):
        super().__init__(host, "udp4", ports)
        self._servers, self._server, self.count = nodes, (SERVER, server_port), nodes * ports
