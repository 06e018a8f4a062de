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
from .rtnetlink import RouteSocket
from .wait import until

INSIDE, INSIDE6 = "10.141.255.254", "fd00:141::fffe"  # the gateway, to the nodes
PUBLIC, PUBLIC6 = "198.51.100.2", "2001:db8:1::2"  # the gateway, to the outside
ROUTER, ROUTER6 = "198.51.100.1", "2001:db8:1::1"  # the outside, as the gateway's next hop
SERVER, SERVER6 = "203.0.113.1", "2001:db8:113::1"  # the outside, as a distant server
SERVERS = SERVER, SERVER6

# The kernel delays link-up by up to a second for a veth whose peer has the same index.
_indexes = itertools.count(1000)


def _cable(host, device, prefixes, peer_host, peer_device):
    """The peer's end stays down."""
    routes = RouteSocket(host)
    routes.add_veth(device, next(_indexes), peer_host, peer_device, next(_indexes))
    routes.bring_up(device, *prefixes)


def wait_for_link(host, device):
    until(lambda: host.read(f"/sys/class/net/{device}/operstate") == "up\n", f"{device} to be up")


def link(host, device, prefixes, peer_host, peer_device, peer_prefixes):
    """Adds a cable between two hosts, with a list of prefixes at each end."""
    _cable(host, device, prefixes, peer_host, peer_device)
    RouteSocket(peer_host).bring_up(peer_device, *peer_prefixes)
    wait_for_link(host, device)
    wait_for_link(peer_host, peer_device)


def plug(host, device, prefixes, switch):
    """Cables a host to a Switch, whose port takes the host's name."""
    _cable(host, device, prefixes, switch, host.name)
    RouteSocket(switch).bring_up(host.name, master="br0")
    wait_for_link(host, device)


class Switch(Host):
    def __init__(self, name):
        super().__init__(name)
        self.set_sysctls({"net.ipv6.conf.default.disable_ipv6": 1})
        RouteSocket(self).add_bridge("br0")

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

        gateway, outside = RouteSocket(self.gateway), RouteSocket(self.outside)
        gateway.bring_up("lo")
        outside.bring_up("lo", *SERVERS)
        link(self.gateway, "eno1", [f"{PUBLIC}/24", f"{PUBLIC6}/64"],
             self.outside, "eth0", [f"{ROUTER}/24", f"{ROUTER6}/64"])
        plug(self.gateway, "eno2", [f"{INSIDE}/16", f"{INSIDE6}/64"], self.switch)
        gateway.add_default_routes(ROUTER, ROUTER6)
        outside.add_default_routes(PUBLIC, PUBLIC6)
        self.node = self.add_node()

    def _own(self, host):
        self.callback(host.close)
        return host

    def add_host(self, name):
        """A host with no cable yet: see link()."""
        host = self._own(Host(name))
        RouteSocket(host).bring_up("lo")
        return host

    def add_node(self):
        number = len(self.nodes) + 1
        node = self._own(Host(f"node{number}", f"10.141.0.{number}", f"fd00:141::{number}"))
        routes = RouteSocket(node)
        routes.bring_up("lo")
        plug(node, "eth0", [f"{node.address}/16", f"{node.address6}/64"], self.switch)
        routes.add_default_routes(INSIDE, INSIDE6)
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
