"""The kernel's settings that the configuration needs stay as it needs them."""
import socket
import struct

import pytest

from lib.network import ROUTER6
from lib.wait import until


@pytest.mark.parametrize("name, wrong, right", [
    ("netfilter.nf_conntrack_acct", "0", "1"), ("netfilter.nf_conntrack_events", "0", "1"),
    ("ipv6.conf.eno1.accept_ra", "1", "2")])
def test_a_setting_that_is_changed_comes_back_and_is_logged(nat, name, wrong, right):
    nat.gwctl("settings --forward-ipv6 on")
    line = f"set net/{name.replace('.', '/')} to {right}"
    before = nat.log().count(line)
    nat.set_sysctls({f"net.{name}": wrong})
    until(lambda: nat.log().count(line) == before + 1, "the repair")
    assert nat.sysctl(f"net.{name}") == right


def advertise(router):
    sock = router.open_socket(socket.AF_INET6, socket.SOCK_RAW, socket.IPPROTO_ICMPV6)
    sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_MULTICAST_HOPS, 255)
    index = int(router.read("/sys/class/net/eth0/ifindex"))
    sock.sendto(struct.pack("!BBHBBHII", 134, 0, 0, 64, 0, 1800, 0, 0), ("ff02::1", 0, 0, index))


def test_only_the_uplink_s_first_advertisement_gives_a_default_route(nat, node, outside):
    nat.ip(f"route del default via {ROUTER6}")
    nat.gwctl("settings --forward-ipv6 on")

    def routes():
        for router in node, outside:
            advertise(router)
        return nat.run("ip -6 route show default").stdout
    assert "eno1" in until(routes, "a default route") and "eno2" not in routes()
