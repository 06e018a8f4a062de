"""The network cards that scripts/vm-nics gives the VM, as the test network's uplink."""
import json
import os
import subprocess
import termios
import tty
from pathlib import Path

from .network import PUBLIC, PUBLIC6, ROUTER, ROUTER6, wait_for_link
from .wait import PATIENCE, until
from .wire import mac

# The suite's cables, in order. One far queue keeps the receiver from reordering anything.
# With event_idx, a full ring would wait so long on the slow cable that the watchdog barks.
CABLES = {"virtio_net": "virtio-net-pci,event_idx=off:4:1:1mbit", "e1000e": "e1000e",
          "vmxnet3": "vmxnet3"}
# After those come two of each of these, for a bond. LACP takes no card without a speed.
BOND_CABLES = {**CABLES, "virtio_net": "virtio-net-pci,speed=1000,duplex=full:4:1"}
ALL_CABLES = [*CABLES.values(), *(cable for cable in BOND_CABLES.values() for _ in range(2))]
NEAR, FAR = 0, 1


def _in_first_namespace(*command):
    subprocess.run(["nsenter", "--net=/proc/1/ns/net", *command], check=True, timeout=PATIENCE)


def _find(address):
    """The VM's own /sys shows the first namespace, where a driver puts its cards."""
    return next((file.parent for file in Path("/sys/class/net").glob("*/address")
                 if file.read_text().strip() == address), None)


def _unplug(device, driver):
    """Probing again forgets every setting, and brings the card home."""
    for action in "unbind", "bind":
        (driver / action).write_text(device.name)


def _plug(cable, end, host, name):
    card = until(lambda: _find(f"52:54:00:00:{cable:02x}:{end:02x}"), "the card")
    host.defer(_unplug, (card / "device").resolve(), (card / "device/driver").resolve())
    _in_first_namespace("ip", "link", "set", card.name, "netns", host.namespace.path, "name", name)


def _set_carrier(cable, ends, up, has_changed):
    commands = [{"execute": "qmp_capabilities"},
                *({"execute": "set_link", "arguments": {"name": f"nic{cable}{end}", "up": up}}
                  for end in ends)]
    with open(os.open("/dev/ttyS1", os.O_RDWR | os.O_NOCTTY), "wb", 0) as monitor:
        tty.setraw(monitor, termios.TCSANOW)
        # Until now the terminal echoed QEMU's greeting to it. 0xff resets its parser.
        monitor.write(b"\xff" + "".join(map(json.dumps, commands)).encode() + b"\n")
        until(has_changed, "the carrier to change")


def _is_up(host, device):
    return host.read(f"/sys/class/net/{device}/operstate") == "up\n"


class Uplink:
    """Replaces the veth between the gateway's eno1 and the outside's eth0 with a cable."""

    def __init__(self, network, driver, cable):
        self.driver, self._cable = driver, cable
        self.gateway, self.outside = network.gateway, network.outside
        self.gateway.run(["modprobe", driver])
        self.gateway.ip("link del eno1")
        _plug(cable, NEAR, self.gateway, "eno1")
        _plug(cable, FAR, self.outside, "eth0")
        self.gateway.ip(f"addr add {PUBLIC}/24 dev eno1")
        self.outside.ip(f"addr add {ROUTER}/24 dev eth0", "link set eth0 up",
                        f"route add default via {PUBLIC}")
        self.bring_up()
        wait_for_link(self.outside, "eth0")

    def bring_up(self):
        """The neighbour comes first: even the stack lets packets overtake those that await ARP."""
        router = mac(self.outside, "eth0").hex(":")
        self.gateway.ip(f"neigh replace {ROUTER} dev eno1 lladdr {router}", "link set eno1 up",
                        f"route replace default via {ROUTER}")
        wait_for_link(self.gateway, "eno1")

    def set_carrier(self, up):
        """Pulls the cable out of the gateway's card, or puts it back."""
        _set_carrier(self._cable, [NEAR], up, lambda: _is_up(self.gateway, "eno1") == up)

    def qdiscs(self):
        """With their statistics, the root first."""
        return json.loads(self.gateway.run("tc -s -j qdisc show dev eno1").stdout)

    def statistic(self, name):
        """One of the driver's own, summed over its queues."""
        lines = self.gateway.run("ethtool -S eno1").stdout.splitlines()
        return sum(int(line.split()[-1]) for line in lines if line.strip().startswith(f"{name}:"))


class BondedUplink:
    """Makes the gateway's eno1 and the outside's eth0 VLANs, each on a bond0 of two cards."""
    MEMBERS = "card0", "card1"

    def __init__(self, network, driver, options):
        self.gateway, self.outside = network.gateway, network.outside
        first = len(CABLES) + 2 * list(BOND_CABLES).index(driver)
        self._cables = dict(zip(self.MEMBERS, (first, first + 1)))
        self.gateway.run(["modprobe", driver])
        self.gateway.ip("link del eno1")
        # QEMU's vmxnet3 does not answer to the address that a bond gives it.
        promiscuous = "on" if driver == "vmxnet3" else "off"
        ends = ((self.gateway, "eno1", (PUBLIC, PUBLIC6)),
                (self.outside, "eth0", (ROUTER, ROUTER6)))
        for end, (host, vlan, addresses) in enumerate(ends):
            for member, cable in self._cables.items():
                _plug(cable, end, host, member)
            host.ip(f"link add bond0 type bond miimon 50 {options}",
                    *(f"link set {member} master bond0 promisc {promiscuous}"
                      for member in self.MEMBERS),
                    "link set bond0 up", f"link add {vlan} link bond0 up type vlan id 7",
                    f"addr add {addresses[0]}/24 dev {vlan}",
                    f"addr add {addresses[1]}/64 dev {vlan}")
        for (host, vlan, _), (peer, peer_vlan, routers) in zip(ends, ends[::-1]):
            address = mac(peer, peer_vlan).hex(":")
            for member in self.MEMBERS:
                wait_for_link(host, member)
            wait_for_link(host, vlan)
            host.ip(*(command for router in routers for command in (
                f"neigh replace {router} dev {vlan} lladdr {address}",
                f"route replace default via {router}")))

    def set_carrier(self, member, up):
        """Pulls a cable out, or puts it back. Both bonds have noticed afterwards."""
        path = f"/sys/class/net/{member}/bonding_slave/mii_status"
        _set_carrier(self._cables[member], [NEAR, FAR], up, lambda: all(
            (host.read(path) == "up\n") == up for host in (self.gateway, self.outside)))

    def mend(self):
        """A cable that a failed test had pulled would fail the next ones too."""
        for member in self.MEMBERS:
            self.set_carrier(member, True)
