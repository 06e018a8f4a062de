"""
What an earlier release stored. In format-1.json, gwnatd 0.1.0 had port 81 saved, 82 as a runtime
change and 83 with a timeout. Then a file with only 84 was reloaded with --revert-after. The
deadlines were moved a century on.
"""
import json
from pathlib import Path

import pytest

from lib.boot import reboot
from lib.network import INSIDE
from lib.traffic import probe


@pytest.fixture
def open_ports(network):
    gateway = network.gateway
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip().replace("-", "")
    for name, text in json.loads(Path(__file__).with_name("format-1.json").read_text()).items():
        gateway.path(name).write_bytes(text.replace("BOOT", boot).encode())
    return lambda: {port for port in range(81, 85)
                    if probe(network.node, gateway, INSIDE, port) == "accept"}


def test_its_unsaved_changes_go_on(network, open_ports):
    gateway = network.gateway
    gateway.start()
    assert open_ports() == {84} and gateway.json("status")["state"] == "running"
    gateway.gwctl("revert")
    assert open_ports() == {81, 82, 83} and gateway.json("status")["timeout_count"] == 1
    assert "81/tcp" in gateway.gwctl("history show 1").stdout


def test_its_unconfirmed_file_gives_way_to_its_last_good_copy(network, open_ports):
    network.gateway.expect_warning("never confirmed|last configuration")
    reboot(network.gateway)
    assert open_ports() == {81}
