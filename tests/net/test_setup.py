"""gwctl setup."""
import pytest

from lib.network import INSIDE, PUBLIC, SERVER
from lib.traffic import probe
from lib.wait import until

LINES = ["gwctl zone add external --interface eno1 --masquerade",
         "gwctl zone add internal --interface eno2 --source 10.141.0.0/16"]


def proposed(gateway, options=""):
    return [change["line"] for change in gateway.json(f"setup {options}")["changes"]]


def test_a_yes_makes_a_gateway(gateway, node, outside):
    gateway.ip("link add docker0 up type bridge", "addr add 172.17.0.1/16 dev docker0")
    gateway.listen("tcp", port=2049), gateway.listen("tcp", port=2222)
    gateway.gwctl("zone add public --port 2222/tcp")

    shown = gateway.gwctl("setup", input=" Yes\r\n").stdout

    assert f"  {LINES[0]} --port 2222/tcp\n  {LINES[1]} --service nfs --port 2222/tcp\n" in shown
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert node.socket("tcp").connect_ex((INSIDE, 2049)) == 0
    assert outside.socket("tcp").connect_ex((PUBLIC, 2222)) == 0
    assert outside.socket("tcp").connect_ex((PUBLIC, 2049)) != 0
    gateway.gwctl("confirm")
    assert "eno2" in gateway.config.read_text() and "already" in gateway.gwctl("setup").stdout


@pytest.mark.parametrize("options, answer, status", [
    ("", "n\n", 1), ("", "\n", 1), ("", "", 1), ("", "yellow\n", 1), ("--check", "y\n", 0),
    ("--json", "y\n", 0)])
def test_anything_else_changes_nothing(gateway, options, answer, status):
    gateway.gwctl(f"setup {options}", status, input=answer)
    assert proposed(gateway) == LINES


def test_it_is_reverted_unless_confirmed(gateway, node, outside):
    gateway.gwctl("setup --yes --revert-after 1s")
    until(lambda: proposed(gateway) == LINES, "the revert")
    assert probe(node, outside, SERVER, 80) != "accept"


def test_it_says_what_it_cannot_guess(gateway):
    gateway.ip("route del default", f"addr del {INSIDE}/16 dev eno2")
    assert "--uplink" in gateway.gwctl("setup", 1).stderr
    assert "--inside" in gateway.gwctl("setup --uplink eno1", 1).stderr
    assert "eno7" in gateway.gwctl("setup --uplink eno1 --inside eno7", 1).stderr
    assert "is the uplink" in gateway.gwctl("setup --uplink eno1 --inside eno1", 1).stderr
    assert proposed(gateway, "--uplink eno1 --inside eno2") == [
        LINES[0], "gwctl zone add internal --interface eno2"]
