"""The hold on forwarding during boot, with the real systemd-sysctl."""
import os
from pathlib import Path

import pytest

from lib.daemons import TOP
from lib.namespace import mount
from lib.network import SERVERS
from lib.wire import Capture

HOLD, SYSCTL = TOP / "packaging/systemd/hold-forwarding", "/lib/systemd/systemd-sysctl"
IPV4, IPV6 = "net.ipv4.ip_forward", "net.ipv6.conf.all.forwarding"

pytestmark = pytest.mark.skipif(not os.path.exists(SYSCTL), reason="systemd is not installed")


def boot(gateway, *settings):
    """The site's file is the only one, and only this namespace's settings are applied."""
    with gateway.namespace.entered():
        Path("/run/sysctl.d").mkdir(exist_ok=True)
        for folder in "/run", "/etc", "/usr/lib", "/usr/local/lib":
            if os.path.isdir(f"{folder}/sysctl.d"):
                mount("tmpfs", f"{folder}/sysctl.d", "tmpfs")
    gateway.write("/run/sysctl.d/99-site.conf", "\n".join(settings) + "\n")
    gateway.run([HOLD, "hold"])
    gateway.run([SYSCTL, "--prefix=/net/ipv4", "--prefix=/net/ipv6"])


def send_out(network):
    """A packet of each family from a node. Returns the capture beyond the uplink."""
    capture = Capture(network.outside)
    for own, server in zip((network.node.address, network.node.address6), SERVERS):
        network.node.socket("udp", own).sendto(b"?", (server, 9))
    return capture


def assert_forwards(network):
    for server in SERVERS:
        send_out(network).next(dst=server)


def switches(gateway):
    return gateway.run("sysctl -ar forward").stdout


@pytest.mark.parametrize("settings", [
    [f"{IPV4} = 1", f"{IPV6}=1"],
    ["net/ipv4/conf/eno2/forwarding = 1", "net.ipv4.conf.eno1.forwarding = 1", f" -{IPV6} = 1"],
    ["net.ipv4.conf.*.forwarding = 1", "net.ipv6.conf.*.forwarding = 1"],
], ids=["whole", "interfaces", "patterns"])
def test_nothing_is_forwarded_until_the_release(network, settings):
    boot(network.gateway, *settings)
    assert not send_out(network).first(dport=9)
    network.gateway.run([HOLD, "release"])
    assert_forwards(network)


def test_a_later_interface_is_held_too(network):
    gateway = network.gateway
    boot(gateway, "net.ipv4.conf.default.forwarding = 1", "net.ipv4.conf.ib0/8.forwarding = 1")
    gateway.ip("link add ib0.8 type veth peer name ib1")
    gateway.run([SYSCTL, "--prefix=/net/ipv4/conf/ib0.8"])  # as udev does
    assert "forwarding = 1" not in switches(gateway)
    gateway.run([HOLD, "release"])
    assert gateway.read("/proc/sys/net/ipv4/conf/ib0.8/forwarding") == "1\n"


def test_the_same_interfaces_heed_advertisements_as_without_the_hold(network):
    gateway = network.gateway
    boot(gateway, f"{IPV6} = 1", "net.ipv6.conf.eno1.forwarding = 0")
    for all_forwards in "0", "1":
        assert [gateway.sysctl(f"net.ipv6.conf.{name}.forwarding")
                for name in ("all", "default", "eno1", "eno2")] == [all_forwards, "1", "0", "1"]
        gateway.run([HOLD, "release"])


def test_the_release_does_not_undo_what_the_daemon_switched_on(network):
    boot(network.gateway, f"{IPV4} = 0", "net.ipv4.conf.eno2.forwarding = 0", f"{IPV6} = 0")
    network.gateway.start_masquerading()
    network.gateway.run([HOLD, "release"])
    assert_forwards(network)
