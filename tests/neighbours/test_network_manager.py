"""NetworkManager has the inside interface, whichever starts first."""
import pytest

from lib.network import INSIDE
from lib.network_manager import NetworkManager
from lib.traffic import probe
from lib.wait import until

from .checks import after_each, nodes_are_served

ROUTE = "10.150.0.0/16 via 10.141.0.1"


@pytest.mark.parametrize("first", ["manager", "gwnat"])
def test_the_zone_and_our_routes_hold(network, idle_bridge, node, first):
    gateway, bridge, manager = network.gateway, idle_bridge, NetworkManager(idle_bridge)

    def start_gwnat():
        gateway.start()
        gateway.gwctl("zone add external --interface eno1")
        gateway.gwctl(f"route add {ROUTE}")
        bridge.start()

    def start_manager():
        manager.start()
        manager.add_profile("connection.zone trusted")
        bring_up()

    def bring_up():
        manager.nmcli("connection up inside")

    def cycle():
        manager.nmcli("connection down inside")
        bring_up()

    def reapply():
        manager.nmcli("device reapply eno2")

    def reload_by_gwctl():
        gateway.gwctl("reload")

    def reload_by_firewall_cmd():
        bridge.run("--reload")

    def check():
        until(lambda: probe(node, gateway, INSIDE, 81) == "accept", "zone trusted")
        until(lambda: ROUTE in gateway.ip("route show"), "our route")
        nodes_are_served(network)

    for start in (start_manager, start_gwnat)[::1 if first == "manager" else -1]:
        start()
    check()
    after_each(check, bring_up, cycle, reapply, reload_by_gwctl, reload_by_firewall_cmd,
               gateway.restart, bridge.restart, manager.restart)
    manager.nmcli("connection modify inside connection.zone ''")
    until(lambda: probe(node, gateway, INSIDE, 81) == "reject", "the default zone")
