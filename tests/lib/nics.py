"""The network cards that scripts/vm-nics gives the VM, as the test network's uplink."""
import json
import os
import subprocess
import termios
import tty
from pathlib import Path

from .network import PUBLIC, ROUTER, wait_for_link
from .wait import PATIENCE, until
from .wire import mac

# The suite's cables, in order. One far queue keeps the receiver from reordering anything.
# With event_idx, a full ring would wait so long on the slow cable that the watchdog barks.
CABLES = {"virtio_net": "virtio-net-pci,event_idx=off:4:1:1mbit", "e1000e": "e1000e",
          "vmxnet3": "vmxnet3"}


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


class Uplink:
    """Replaces the veth between the gateway's eno1 and the outside's eth0 with a cable."""

    def __init__(self, network, driver, cable):
        self.driver, self._cable = driver, cable
        self.gateway, self.outside = network.gateway, network.outside
        self.gateway.run(["modprobe", driver])
        self.gateway.ip("link del eno1")
        self._plug(0, self.gateway, "eno1", PUBLIC)
        self._plug(1, self.outside, "eth0", ROUTER)
        self.outside.ip("link set eth0 up", f"route add default via {PUBLIC}")
        self.bring_up()
        wait_for_link(self.outside, "eth0")

    def _plug(self, end, host, name, address):
        card = until(lambda: _find(f"52:54:00:00:{self._cable:02x}:{end:02x}"), "the card")
        host.defer(_unplug, (card / "device").resolve(), (card / "device/driver").resolve())
        _in_first_namespace("ip", "link", "set", card.name, "netns", host.namespace.path,
                            "name", name)
        host.ip(f"addr add {address}/24 dev {name}")

    def bring_up(self):
        """The neighbour comes first: even the stack lets packets overtake those that await ARP."""
        router = mac(self.outside, "eth0").hex(":")
        self.gateway.ip(f"neigh replace {ROUTER} dev eno1 lladdr {router}", "link set eno1 up",
                        f"route replace default via {ROUTER}")
        wait_for_link(self.gateway, "eno1")

    def set_carrier(self, up):
        """Pulls the cable out of the gateway's card, or puts it back."""
        commands = [{"execute": "qmp_capabilities"},
                    {"execute": "set_link", "arguments": {"name": f"nic{self._cable}0", "up": up}}]
        with open(os.open("/dev/ttyS1", os.O_RDWR | os.O_NOCTTY), "wb", 0) as monitor:
            tty.setraw(monitor, termios.TCSANOW)
            # Until now the terminal echoed QEMU's greeting to it. 0xff resets its parser.
            monitor.write(b"\xff" + "".join(map(json.dumps, commands)).encode() + b"\n")
            until(lambda: (self.gateway.read("/sys/class/net/eno1/operstate") == "up\n") == up,
                  "the carrier to change")

    def qdiscs(self):
        """With their statistics, the root first."""
        return json.loads(self.gateway.run("tc -s -j qdisc show dev eno1").stdout)

    def statistic(self, name):
        """One of the driver's own, summed over its queues."""
        lines = self.gateway.run("ethtool -S eno1").stdout.splitlines()
        return sum(int(line.split()[-1]) for line in lines if line.strip().startswith(f"{name}:"))
