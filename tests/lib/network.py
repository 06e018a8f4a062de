"""
The test network.

    node1 eth0 ─┐
    10.141.0.1  ├─ switch ─── eno2  gateway  eno1 ─────────── eth0  outside
    node2 eth0 ─┘    10.141.255.254/16      198.51.100.2/24   198.51.100.1/24, 203.0.113.1
    10.141.0.2

The outside has routes to the nodes, so only the gateway's rules keep it out.
"""
import contextlib
import itertools

from .gateway import Gateway
from .host import Host
from .wait import until

INSIDE, INSIDE6 = "10.141.255.254", "fd00:141::fffe"  # the gateway, to the nodes
PUBLIC, PUBLIC6 = "198.51.100.2", "2001:db8:1::2"  # the gateway, to the outside
ROUTER, ROUTER6 = "198.51.100.1", "2001:db8:1::1"  # the outside, as the gateway's next hop
SERVER, SERVER6 = "203.0.113.1", "2001:db8:113::1"  # the outside, as a distant server
SERVERS = SERVER, SERVER6

# The kernel delays link-up by up to a second for a veth whose peer has the same index.
_indexes = itertools.count(1000)


def _veth(name, peer_host, peer_name):
    return (f"link add {name} index {next(_indexes)} up type veth "
            f"peer name {peer_name} index {next(_indexes)} netns {peer_host.namespace.path}")


def _addresses(device, *prefixes):
    return "\n".join([f"link set {device} up", *(f"addr add {p} dev {device}" for p in prefixes)])


def wait_for_link(host, device):
    until(lambda: host.read(f"/sys/class/net/{device}/operstate") == "up\n", f"{device} to be up")


def link(host, device, prefixes, peer_host, peer_device, peer_prefixes):
    """Adds a cable between two hosts, with a list of prefixes at each end."""
    host.ip(_veth(device, peer_host, peer_device), _addresses(device, *prefixes))
    peer_host.ip(_addresses(peer_device, *peer_prefixes))
    wait_for_link(host, device)
    wait_for_link(peer_host, peer_device)


def plug(host, device, prefixes, switch):
    """Cables a host to a Switch, whose port takes the host's name."""
    host.ip(_veth(device, switch, host.name), _addresses(device, *prefixes))
    switch.ip(f"link set {host.name} master br0 up")
    wait_for_link(host, device)


class Switch(Host):
    def __init__(self, name):
        super().__init__(name)
        self.set_sysctls({"net.ipv6.conf.default.disable_ipv6": 1})
        self.ip("link add br0 up type bridge mcast_snooping 0")

    def wait_for_port(self, port):
        until(lambda: self.read(f"/sys/class/net/{port}/brport/state") == "3\n",
              f"the switch to forward for {port}")


class Network(contextlib.ExitStack):
    def __init__(self):
        super().__init__()
        self.gateway = self._own(Gateway("gateway", INSIDE, INSIDE6))
        self.outside = self._own(Host("outside", SERVER, SERVER6))
        self.switch = self._own(Switch("switch"))
        self.nodes = []

        self.gateway.ip(
            "link set lo up",
            _veth("eno1", self.outside, "eth0"),
            _veth("eno2", self.switch, "gateway"),
            _addresses("eno1", f"{PUBLIC}/24", f"{PUBLIC6}/64"),
            _addresses("eno2", f"{INSIDE}/16", f"{INSIDE6}/64"),
            f"route add default via {ROUTER}",
            f"route add default via {ROUTER6}")
        self.outside.ip(
            _addresses("lo", SERVER, SERVER6),
            _addresses("eth0", f"{ROUTER}/24", f"{ROUTER6}/64"),
            f"route add default via {PUBLIC}",
            f"route add default via {PUBLIC6}")
        self.switch.ip("link set gateway master br0 up")
        self.node = self.add_node()
        for host, device in (self.gateway, "eno1"), (self.gateway, "eno2"), (self.outside, "eth0"):
            wait_for_link(host, device)

    def _own(self, host):
        self.callback(host.close)
        return host

    def add_host(self, name):
        """A host with no cable yet: see link()."""
        host = self._own(Host(name))
        host.ip("link set lo up")
        return host

    def add_node(self):
        number = len(self.nodes) + 1
        node = self._own(Host(f"node{number}", f"10.141.0.{number}", f"fd00:141::{number}"))
        node.ip("link set lo up",
                _veth("eth0", self.switch, node.name),
                _addresses("eth0", f"{node.address}/16", f"{node.address6}/64"),
                f"route add default via {INSIDE}",
                f"route add default via {INSIDE6}")
        self.switch.ip(f"link set {node.name} master br0 up")
        wait_for_link(node, "eth0")
        for port in "gateway", node.name:
            self.switch.wait_for_port(port)
        self.nodes.append(node)
        return node

    def disable_offloads(self):
        """Makes every packet one frame with a full checksum, as on a wire."""
        ports = [(self.gateway, "eno1"), (self.gateway, "eno2"), (self.outside, "eth0")]
        for host, device in ports + [(node, "eth0") for node in self.nodes]:
            host.run(f"ethtool -K {device} tx off rx off tso off gso off gro off")

    def set_mtus(self, inside=1500, outside=1500):
        self.gateway.ip(f"link set eno1 mtu {outside}", f"link set eno2 mtu {inside}")
        self.outside.ip(f"link set eth0 mtu {outside}")
        self.switch.ip(*(f"link set {host.name} mtu {inside}"
                         for host in (self.gateway, *self.nodes)))
        for node in self.nodes:
            node.ip(f"link set eth0 mtu {inside}")
