"""gwnat's routes, checked against what `ip route` makes of the same words."""
import json

import pytest

from lib.network import ROUTER, ROUTER6, link
from lib.traffic import probe
from lib.wait import until

pytestmark = pytest.mark.quick

ROUTES = [f"10.9.0.0/16 via {ROUTER}", f"10.9.0.0/16 via {ROUTER} dev eno1 metric 7 mtu 1400",
          f"default via {ROUTER} table 1000", "10.9.9.9 dev eno2",
          f"2001:db8:9::/48 via {ROUTER6} metric 5 table 9 mtu 1300",
          "2001:db8:9::/48 via fe80::1 dev eno1"]


def routes(host, protocol=71):
    return [route for family in ("-4", "-6") for route in
            json.loads(host.run(f"ip {family} -j route show table all proto {protocol}").stdout)]


@pytest.mark.parametrize("route", ROUTES)
def test_a_route_is_what_ip_would_add(gateway, route):
    gateway.ip(f"route add {route} proto 99")
    expected = routes(gateway, 99)
    gateway.ip(f"route del {route} proto 99")

    gateway.gwctl(f"route add {route}")
    assert routes(gateway) == expected != []
    gateway.gwctl(f"route delete {route}")
    assert routes(gateway) == []


def test_a_route_waits_for_its_interface_and_returns_after_link_up(network, nat, node):
    assert "waits" in nat.gwctl("route add 10.9.0.0/16 via 10.8.0.1").stderr
    nat.gwctl("zone add internal --interface eno3")
    storage = network.add_host("storage")
    link(nat, "eno3", ["10.8.0.254/24"], storage, "eth0", ["10.8.0.1/24", "10.9.0.1/32"])
    storage.ip("route add default via 10.8.0.254")
    until(lambda: routes(nat), "the route to appear")
    assert probe(node, storage, "10.9.0.1", 80) == "accept"

    nat.ip("link set eno3 down")
    assert not routes(nat)
    nat.ip("link set eno3 up")
    until(lambda: routes(nat), "the route to return")


def test_routes_are_saved_and_stale_ones_go(gateway):
    gateway.gwctl(f"route add {ROUTES[0]}")
    expected = routes(gateway)
    gateway.stop()
    gateway.ip("route flush proto 71", f"route add 10.7.0.0/16 via {ROUTER} proto 71")
    gateway.start()
    assert routes(gateway) == expected != []


def test_a_route_can_be_deleted_by_its_prefix_and_only_ours_goes(gateway):
    gateway.ip(f"route add 10.9.0.0/16 via {ROUTER} metric 3 proto 99")
    gateway.gwctl(f"route add {ROUTES[1]}")
    assert routes(gateway)
    gateway.gwctl("route delete 10.9.0.0/16")
    assert not routes(gateway) and routes(gateway, 99)


def test_a_next_hop_may_lie_behind_another_of_our_routes(gateway):
    gateway.gwctl("route add 10.9.0.0/16 via 10.8.0.1")
    gateway.gwctl("route add 10.8.0.1 dev eno2")
    assert len(routes(gateway)) == 2


@pytest.mark.parametrize("route, cause", [
    (f"default via {ROUTER}", "another program"), (f"default via {ROUTER6}", "another program"),
    ("10.9.0.0/16 via 198.51.100.7", "collides"), ("10.8.0.0/16", "leads nowhere"),
    (f"10.8.0.0/16 via {ROUTER6}", "both be IPv4"), (f"10.8.0.0/16 via {ROUTER} mtu 1", "from 68")])
def test_a_refused_route_changes_nothing(gateway, route, cause):
    gateway.gwctl(f"route add {ROUTES[0]}")
    before = routes(gateway), gateway.config.read_text()
    assert cause in gateway.gwctl(f"route add {route}", status=1).stderr
    assert (routes(gateway), gateway.config.read_text()) == before


def test_a_next_hop_that_another_program_appends_stays(gateway):
    gateway.gwctl(f"route add 2001:db8:9::/48 via {ROUTER6}")
    gateway.ip("route append 2001:db8:9::/48 via 2001:db8:1::3 proto static")
    gateway.gwctl(f"route add {ROUTES[0]}")
    gateway.gwctl("route delete 2001:db8:9::/48")
    [left] = json.loads(gateway.run("ip -6 -j route show 2001:db8:9::/48").stdout)
    assert left["gateway"] == "2001:db8:1::3"


def test_status_names_a_route_that_the_kernel_refuses(gateway):
    gateway.gwctl("route add 10.9.0.0/16 via 198.51.100.255")
    [waiting] = gateway.json("status")["waiting_routes"]
    assert waiting["route"] == "10.9.0.0/16 via 198.51.100.255" and waiting["reason"]


def test_a_reload_names_the_new_route_whose_place_is_taken(gateway):
    gateway.gwctl(f"route add {ROUTES[0]}")
    gateway.ip(f"route append 10.9.0.0/16 via {ROUTER} mtu 1300 proto static")
    gateway.ip("route add 10.7.0.0/16 dev eno2")
    saved = gateway.config.read_text()

    def reload_with(*prefixes, status=0):
        lines = "".join(f"route = {prefix} via {ROUTER}\n" for prefix in prefixes)
        gateway.config.write_text(saved.replace("route = ", lines + "route = "))
        return gateway.gwctl("reload", status=status)

    assert "route 10.7.0.0/16" in reload_with("10.6.0.0/16", "10.7.0.0/16", status=1).stderr
    assert len(routes(gateway)) == 1
    reload_with("10.6.0.0/16")
    assert len(routes(gateway)) == 2
