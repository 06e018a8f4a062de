"""Where the order of items decides, it is part of the configuration."""
import pytest

from lib.boot import reboot
from lib.network import INSIDE
from lib.traffic import probe
from lib.wait import until

ACCEPT, REJECT = (f'rule priority="5" port port="81" protocol="tcp" {action}'
                  for action in ("accept", "reject"))


def rules(*texts):
    return "[zone public]\n" + "".join(f"rule = {text}\n" for text in texts)


def direct_rules(*targets):
    return "[direct]\n" + "".join(f"rule = ipv4 filter INPUT 0 -p tcp --dport 81 -j {target}\n"
                                  for target in targets)


@pytest.fixture
def verdict(gateway, node):
    gateway.gwctl("apply -", input=rules(ACCEPT, REJECT))
    return lambda: probe(node, gateway, INSIDE, 81)


@pytest.mark.parametrize("first, second", [
    (rules(ACCEPT, REJECT), rules(REJECT, ACCEPT)),
    (direct_rules("ACCEPT", "REJECT"), direct_rules("REJECT", "ACCEPT"))], ids=["rich", "direct"])
def test_a_reload_swaps_two_rules(gateway, verdict, first, second):
    gateway.gwctl("apply -", input=first)
    assert verdict() == "accept"
    gateway.config.write_text(second)
    assert [difference["item"] for difference in gateway.json("diff")["file"]] == ["order"]
    assert gateway.json("reload")["changed"]
    assert verdict() == "reject"
    assert not gateway.json("reload")["changed"]


def test_lines_whose_order_decides_nothing_are_no_change(gateway):
    gateway.gwctl("apply -", input="[zone public]\nport = 81/tcp\nport = 83/tcp\n")
    gateway.config.write_text("[zone public]\nport = 83/tcp\nport = 81/tcp\n")
    assert not gateway.json("reload")["changed"]


def test_a_runtime_order_outlives_a_restart_and_can_be_saved(gateway, verdict):
    for verb in "remove", "add":
        gateway.gwctl(["zone", verb, "public", "--rule", ACCEPT, "--runtime"])
    gateway.restart()
    assert verdict() == "reject" and gateway.json("status")["unsaved_changes"]
    gateway.gwctl("save")
    reboot(gateway)
    assert verdict() == "reject"


def test_a_timed_order_ends(gateway, verdict):
    gateway.gwctl("apply - --timeout 2s", input=rules(REJECT, ACCEPT))
    assert verdict() == "reject"
    until(lambda: verdict() == "accept", "the old order")


def test_a_reference_in_another_letter_case_keeps_its_place(gateway, node):
    gateway.gwctl("apply -", input=rules("rule priority=5 service name=SSH reject",
                                         "rule priority=5 port port=22 protocol=tcp accept"))
    assert probe(node, gateway, INSIDE, 22) == "reject"
