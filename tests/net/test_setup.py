"""gwctl setup."""
import pytest

from lib.network import INSIDE, PUBLIC, ROUTER, SERVER
from lib.traffic import probe
from lib.wait import until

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
