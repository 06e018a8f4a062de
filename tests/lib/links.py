"""Other kinds of link than the test network's plain cables."""
import fcntl
import os
import select
import struct

from .kernel import load_test_module
from .network import INSIDE, INSIDE6, link
from .traffic import probe, repeating
from .wait import until

TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454ca, 0x0001, 0x1000

# The second uplink, eno3: the gateway's addresses, and its next hops.
SECOND_PUBLIC = "192.0.2.2", "2001:db8:2::2"
SECOND_ROUTER = "192.0.2.1", "2001:db8:2::1"


def _configure(host, device, addresses, routers=()):
    host.ip(f"link set {device} up", f"addr add {addresses[0]}/16 dev {device}",
            f"addr add {addresses[1]}/64 dev {device} nodad",
            *(f"route replace default via {router} dev {device}" for router in routers))


def join(network, device, host, host_device):
    """Gives a second inside network its addresses, on devices that exist. Returns the host."""
    routers = "10.142.255.254", "fd00:142::fffe"
    host.address, host.address6 = "10.142.0.1", "fd00:142::1"
    _configure(network.gateway, device, routers)
    _configure(host, host_device, (host.address, host.address6), routers)
    return host


def add_ethernet(network, device):
    """Each add_ function returns the one host of a second inside network."""
    host = network.add_host("far")
    link(network.gateway, device, [], host, "eth0", [])
    return join(network, device, host, "eth0")


def add_ipoib(network, mtu):
    """The gateway's device is ib0, and the host's is ib1."""
    host = network.add_host("far")
    load_test_module(network.gateway, "ipoib_shaped")
    network.gateway.ip(f"link set ib0 mtu {mtu}",
                       f"link set ib1 mtu {mtu} netns {host.namespace.path}")
    return join(network, "ib0", host, "ib1")


def add_tun(network):
    """Both devices are tun0, and a thread carries the packets between them as a VPN would."""
    def open_tun(host):
        with host.namespace.entered():
            descriptor = os.open("/dev/net/tun", os.O_RDWR)
        host.defer(os.close, descriptor)
        fcntl.ioctl(descriptor, TUNSETIFF, struct.pack("16sH22x", b"tun0", IFF_TUN | IFF_NO_PI))
        return descriptor

    def relay():
        for end in select.select(ends, [], [], 0.05)[0]:
            os.write(ends[end == ends[0]], os.read(end, 1 << 16))

    host = network.add_host("far")
    host.run("modprobe tun")
    ends = [open_tun(network.gateway), open_tun(host)]
    join(network, "tun0", host, "tun0")
    network.enter_context(repeating(relay, pause=0))
    return host


def add_uplink(network):
    def prefixes(addresses):
        return [f"{addresses[0]}/24", f"{addresses[1]}/64"]
    link(network.gateway, "eno3", prefixes(SECOND_PUBLIC),
         network.outside, "eth1", prefixes(SECOND_ROUTER))


def _enslave(network, master, kind):
    """The members are eno2 and eno3, whose cable ends at the switch's unused port "spare"."""
    link(network.gateway, "eno3", [], network.switch, "spare", [])
    # An idle member's MLD reports would draw the switch's traffic to it.
    network.gateway.set_sysctls({f"net.ipv6.conf.eno{n}.disable_ipv6": 1 for n in (2, 3)})
    network.gateway.ip(f"link add {master} up type {kind}", *(
        f"link set {member} {change}" for member in ("eno2", "eno3")
        for change in ("down", f"master {master}", "up")))
    return master


def _bridge(network, _parent):
    return _enslave(network, "br0", "bridge mcast_snooping 0")


def _bond(network, _parent):
    _enslave(network, "bond1", "bond mode active-backup miimon 20")
    network.switch.ip("link set spare master br0")
    return "bond1"


def _vlan(network, parent):
    node = network.node
    network.gateway.ip(f"link add link {parent} name {parent}.7 type vlan id 7")
    node.ip("addr flush dev eth0 scope global", "route del ::/0",
            "link add link eth0 name eth0.7 type vlan id 7")
    _configure(node, "eth0.7", (node.address, node.address6), (INSIDE, INSIDE6))
    return f"{parent}.7"


def stack_inside(network, *layers):
    """Moves the inside onto a "bond", "bridge" or "vlan", lowest first. Returns the top device."""
    device = "eno2"
    network.gateway.ip("addr flush dev eno2 scope global")
    for layer in layers:
        device = {"bond": _bond, "bridge": _bridge, "vlan": _vlan}[layer](network, device)
    _configure(network.gateway, device, (INSIDE, INSIDE6))
    wait_for_gateway(network)
    return device


def wait_for_gateway(network):
    """Until the node and the gateway hear each other, in both families. Nothing is forwarded."""
    for address in INSIDE, INSIDE6:
        until(lambda: probe(network.node, network.gateway, address, 9, "udp") != "drop",
              f"{address} to answer")
