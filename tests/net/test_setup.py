"""gwctl setup."""
import os
import subprocess

import pytest

from lib.network import INSIDE, PUBLIC, ROUTER, SERVER, link
from lib.traffic import probe
from lib.wait import PATIENCE, until

LINES = ["gwctl zone add external --interface eno1 --masquerade",
         "gwctl zone add internal --interface eno2 --source 10.141.0.0/16"]


def proposed(gateway, options=""):
    return [change["line"] for change in gateway.json(f"setup {options}")["changes"]]


def test_a_yes_makes_a_gateway(gateway, node, outside):
    gateway.ip("link add docker0 up type bridge", "addr add 172.17.0.1/16 dev docker0")
    gateway.listen("tcp", port=2049), gateway.listen("udp", "::", 546)

    shown = gateway.gwctl("setup", input=" Yes\r\n").stdout

    assert f"  {LINES[0]} --service dhcpv6-client\n  {LINES[1]} --service nfs\n" in shown
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert node.socket("tcp").connect_ex((INSIDE, 2049)) == 0
    assert outside.socket("tcp").connect_ex((PUBLIC, 2049)) != 0
    gateway.gwctl("confirm")
    assert "eno2" in gateway.config.read_text() and "already" in gateway.gwctl("setup").stdout


def test_rules_written_for_the_uplink_hold_exactly(gateway, node, outside):
    gateway.gwctl("zone remove public --service ssh")
    gateway.gwctl(f"zone add public --rule 'rule source address={ROUTER} port port=99 protocol=tcp "
                  "accept'")

    def verdicts():
        return [probe(outside, gateway, PUBLIC, port, source=source)
                for port in (22, 99) for source in (ROUTER, SERVER)]
    with gateway.listen("tcp", port=99):
        gateway.gwctl("setup --yes")
    assert verdicts() == ["reject", "reject", "accept", "reject"]
    assert probe(node, outside, SERVER, 80).seen == PUBLIC


@pytest.mark.parametrize("options, answer, status", [
    ("", "n\n", 1), ("", "\n", 1), ("", "", 1), ("", "yellow\n", 1), ("--check", "y\n", 0),
    ("--json", "y\n", 0)])
def test_anything_else_changes_nothing(gateway, options, answer, status):
    gateway.gwctl(f"setup {options}", status, input=answer)
    assert proposed(gateway) == LINES


@pytest.mark.parametrize("delay, command", [("1s", "status"), ("1h", "revert")])
def test_a_revert_takes_forwarding_back_too(gateway, node, outside, delay, command):
    gateway.gwctl("zone add public --interface eno1 --interface eno2")
    gateway.gwctl(f"setup --yes --revert-after {delay}")
    gateway.gwctl(command)
    until(lambda: "revert_in" not in gateway.json("status"), "the revert")
    assert probe(node, outside, SERVER, 80) == probe(outside, node, node.address, 22) == "drop"


def test_it_says_what_it_cannot_guess(gateway):
    gateway.ip("route del default", f"addr del {INSIDE}/16 dev eno2")
    assert "--uplink" in gateway.gwctl("setup", 1).stderr
    assert "--inside" in gateway.gwctl("setup --uplink eno1", 1).stderr
    assert "eno7" in gateway.gwctl("setup --uplink eno1 --inside eno7", 1).stderr
    assert "is the uplink" in gateway.gwctl("setup --uplink eno1 --inside eno1", 1).stderr
    assert proposed(gateway, "--uplink eno1 --inside eno2") == [
        LINES[0], "gwctl zone add internal --interface eno2"]


def add_network(network, number):
    """A machine on a network of its own, behind enoNUMBER."""
    host = network.add_host(f"machine{number}")
    host.address, host.address6 = f"10.14{number}.0.1", f"fd00:14{number}::1"
    host.router, router6 = f"10.14{number}.255.254", f"fd00:14{number}::fffe"
    link(network.gateway, f"eno{number}", [f"{host.router}/16", f"{router6}/64"],
         host, "eth0", [f"{host.address}/16", f"{host.address6}/64"])
    host.ip(f"route add default via {host.router}", f"route add default via {router6}")
    return host


def test_each_role_gets_its_access_and_no_more(network, gateway, node, outside):
    bmc, storage, forgotten = (add_network(network, number) for number in (3, 4, 5))
    assert "eno2, eno3, eno4, eno5" in gateway.gwctl("setup --yes", 1).stderr
    gateway.ask("add", kind="settings", items={"forward-ipv6": "on"})
    gateway.ask("add", kind="zone", name="internal",
                items={"interface": "eno3", "source": "10.143.0.0/16"})
    shown = gateway.gwctl("setup --yes --inside eno2 --management eno3 --storage eno4", env=dict(
        os.environ, SSH_CONNECTION=f"{forgotten.address} 50000 {forgotten.router} 22")).stdout
    assert "10.141.0.0/16 in zone internal gains a way out for all traffic" in shown

    hosts = node, bmc, storage, forgotten, outside
    for family in "address", "address6":
        assert [(client, server) for client in hosts for server in hosts if client is not server
                and probe(client, server, getattr(server, family), 80) == "accept"] == [
                    (node, storage), (node, outside)]
        assert probe(gateway, bmc, getattr(bmc, family), 443) == "accept"
    forgotten.ip("addr add 10.145.0.2/16 dev eth0")
    assert [probe(forgotten, gateway, forgotten.router, 22, source=source)
            for source in (forgotten.address, "10.145.0.2")] == ["accept", "reject"]
    assert probe(bmc, gateway, bmc.router, 22) == "reject"
    assert gateway.ask("explain", source=node.address, destination=SERVER, protocol="tcp", port=80,
                       interface="eno3")["verdict"] == "reject"

    gateway.ask("add", kind="policy", name="wide",
                items={"from": "ANY", "to": "ANY", "port": "80/tcp"})
    assert "from eno3 to the outside" in gateway.gwctl("setup --check").stderr


def test_on_a_terminal_it_asks_for_each_role(network, gateway):
    gateway.ip("link add eno3 up type bridge", "addr add 10.148.0.1/16 dev eno3",
               "addr add 10.149.0.1/16 dev eno2")
    keyboard, terminal = os.openpty()
    setup = gateway.spawn("gwctl setup", stdin=terminal, stdout=subprocess.PIPE, text=True)
    os.write(keyboard, b"\nwhat\nu\nCompute\ns\nm\ny\n")
    shown = setup.communicate(timeout=PATIENCE)[0]
    os.close(keyboard), os.close(terminal)
    assert setup.returncode == 0 and "Answer uplink" in shown and "The uplink is eno1" in shown
    assert [network["role"] for network in gateway.ask("networks")["networks"]] == [
        "uplink", "compute", "compute", "storage", "management"]


def test_no_source_of_the_nodes_zone_keeps_a_way_to_the_bmcs(network, nat, node):
    bmc = add_network(network, 3)
    add_network(network, 4)
    nat.ip("route add default via 10.144.0.1 metric 9000")
    nat.ask("add", kind="zone", name="internal",
            items={"interface": "eno3", "source": ["10.128.0.0/11", "10.143.0.0/24"]})
    assert "still passes" not in nat.gwctl("setup --yes --management eno3").stderr
    assert probe(node, bmc, bmc.address, 443) == probe(bmc, node, node.address, 22) == "reject"
    assert not proposed(nat) and nat.json("zone of eno4")["zone"] != "internal"


@pytest.mark.parametrize("options", ["--management 10.148.0.0/16", "--compute 10.141.0.0/16"])
def test_networks_on_one_interface_have_roles_of_their_own(gateway, node, node2, outside, options):
    gateway.ip("addr add 10.148.255.254/16 dev eno2")
    node2.ip("addr add 10.148.0.2/16 dev eth0")
    assert "10.141.0.0/16, 10.148.0.0/16" in gateway.gwctl("setup --yes", 1).stderr
    assert "not within" in gateway.gwctl("setup --storage 10.9.0.0/16", 1).stderr
    assert "only a part" in gateway.gwctl("setup --compute 10.141.0.0/24", 1).stderr
    warnings = gateway.gwctl(f"setup --yes {options}").stderr
    assert "VLAN" in warnings and "zone remove" not in warnings
    assert [probe(node2, outside, SERVER, 80, source=source)
            for source in (node2.address, "10.148.0.2")] == ["accept", "reject"]
    assert probe(node, node2, "10.148.0.2", 443) != "accept"
    assert probe(gateway, node2, "10.148.0.2", 443) == "accept"
    assert proposed(gateway) == proposed(gateway, "--compute eno2") == []
