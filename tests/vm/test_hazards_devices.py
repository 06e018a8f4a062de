"""Ways in which fast paths have failed when devices are stacked, replaced or come late."""
import pytest

from lib import links
from lib.fastpath import converse
from lib.network import PUBLIC, PUBLIC6, SERVER, SERVERS, link
from lib.traffic import probe
from lib.wait import PATIENCE

pytest_plugins = ["lib.oracle"]


@pytest.mark.parametrize("layers", ["vlan", "bridge", "bond", "bond-vlan"])
def test_silently_slow(network, subject, node, outside, layers):
    subject.admit(links.stack_inside(network, *layers.split("-")))
    seen = [converse(subject.fast, node, outside, server) for server in SERVERS]
    assert seen == [PUBLIC, PUBLIC6]


@pytest.mark.parametrize("event", ["bridge-port", "bond-failover", "mac"])
def test_stale_next_hop(network, subject, node, event):
    if event != "mac":
        subject.admit(links.stack_inside(network, event.split("-")[0]))
    flows, transfer = subject.flows(), subject.upload()

    if event == "bridge-port":
        network.switch.ip("link set gateway nomaster", "link set spare master br0")
    elif event == "bond-failover":
        active = subject.gateway.read("/sys/class/net/bond1/bonding/active_slave").strip()
        network.switch.ip(f"link set {'gateway' if active == 'eno2' else 'spare'} down")
    else:
        node.ip("link set eth0 address 02:00:00:00:00:99")
    links.wait_for_gateway(network)

    assert [flow.reply(4, PATIENCE) for flow in flows] == [4, 4]
    subject.goes_on_fast(transfer)
    transfer.finish()


@pytest.mark.parametrize("event", ["appears", "recreated", "renamed"])
def test_late_device(network, subject, outside, event):
    gateway = subject.gateway
    subject.admit("eno3")
    host = links.add_ethernet(network, "stranger" if event == "renamed" else "eno3")

    if event == "recreated":
        converse(subject.fast, host, outside, SERVER)
        gateway.ip("link del eno3")
        link(gateway, "eno3", [], host, "eth0", [])
        links.join(network, "eno3", host, "eth0")
    elif event == "renamed":
        assert probe(host, outside, SERVER, 80) != "accept"
        gateway.ip("link set stranger down", "link set stranger name eno3", "link set eno3 up")

    assert converse(subject.fast, host, outside, SERVER) == PUBLIC
    assert probe(outside, host, host.address, 22) != "accept"
