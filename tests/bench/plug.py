"""The VM's side of wire.py: gives its two network cards to one gateway at a time."""
import atexit
import re
import subprocess
from pathlib import Path

from lib.gateway import Gateway
from lib.genl import ModuleSocket
from lib.network import wait_for_link

from . import rig
from .gateways import GATEWAYS, check_offloaded

BATCH = Path("/sys/module/gwnat/parameters/batch")
USUAL_BATCH = BATCH.read_text()

# Each keeps its host and daemon, so that repeats can take turns.
_hosts = {}
_plugged = None


def _in_first_namespace(*commands):
    subprocess.run(["nsenter", "--net=/proc/1/ns/net", "ip", "-batch", "-"], check=True, text=True,
                   input="\n".join(commands) + "\n")


def _name_cards():
    subprocess.run(["modprobe", "-a", "virtio_net", "nf_conntrack"], check=True)
    rig.size_conntrack(0)
    names = {file.read_text().strip(): file.parent.name
             for file in Path("/sys/class/net").glob("*/address")}
    _in_first_namespace(*(f"link set {names[mac]} name {name} mtu {rig.WIRE_MTU}"
                          for name, mac in rig.MACS.items()))


def gateway(name):
    global _plugged
    if _plugged:
        _plugged.ip(*(f"link set {card} netns 1" for card in rig.MACS))
    else:
        _name_cards()
    is_new = name not in _hosts
    if is_new:
        _hosts[name] = Gateway(name)
        atexit.register(_hosts[name].close)  # the VM stays up while a daemon holds its console
    _plugged = host = _hosts[name]

    _in_first_namespace(*(f"link set {card} netns {host.namespace.path}" for card in rig.MACS))
    host.ip(*(f"link set {card} up" for card in rig.MACS))
    rig.add_addresses(host)
    host.tc(*(f"qdisc replace dev {card} root fq_codel" for card in rig.MACS))
    for card in rig.MACS:
        wait_for_link(host, card)
    BATCH.write_text("1" if name == "gwnat-unbatched" else USUAL_BATCH)
    # A flowtable forgets a device that leaves.
    if is_new or name == "flowtable":
        GATEWAYS[name](host, six=False)


def counts():
    """The uplink's doorbells, and the packets that gwnat's fast path has sent."""
    if _plugged.name == "flowtable":
        check_offloaded(_plugged, "udp")
    kicks = re.findall(r"tx(?:_queue_)?0_kicks: (\d+)", _plugged.run("ethtool -S eno1").stdout)
    return {"kicks": int(*kicks),
            "fast": ModuleSocket(_plugged).stats()["fast"] if _plugged.daemon else None}
