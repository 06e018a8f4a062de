"""Debian's Ansible, fail2ban and NetworkManager, unchanged, against the bridge."""
import json
import re
import sys
import time

import pytest

from lib.daemons import unpacked
from lib.network import INSIDE, PUBLIC, SERVER
from lib.network_manager import NetworkManager
from lib.traffic import probe
from lib.wait import PATIENCE, until

TASKS = [
    {"zone": "external", "interface": "eno1"},
    {"zone": "internal", "source": "10.141.0.1/32"},
    {"zone": "internal", "service": "nfs"},
    {"zone": "internal", "port": "6817-6819/tcp"},
    {"zone": "internal", "service": "mdns", "state": "disabled"},
    {"zone": "internal", "icmp_block": "timestamp-request"},
    {"zone": "internal", "rich_rule": "rule family=ipv4 source address=10.141.0.1/32 "
                                      "port port=81 protocol=tcp log limit value=2/m accept"},
    {"zone": "dmz", "masquerade": "true"},
    {"zone": "external",
     "port_forward": [{"port": 2222, "proto": "tcp", "toport": 22, "toaddr": "10.141.0.1"}]},
    {"zone": "storage", "state": "present", "immediate": False},
    {"zone": "storage", "target": "DROP", "state": "present", "immediate": False},
]

FAIL2BAN = """
[Definition]
loglevel = INFO
logtarget = {folder}/fail2ban.log
syslogsocket = auto
socket = {folder}/fail2ban.sock
pidfile = {folder}/fail2ban.pid
dbfile = None
dbpurgeage = 1d
"""
JAIL = """
[logins]
enabled = true
backend = polling
usedns = no
ignoreself = false
logencoding = utf-8
filter =
failregex = refused <HOST>$
logpath = {folder}/logins.log
maxretry = 2
findtime = 600
bantime = 6
action = firewallcmd-{action}[name=logins, port="ssh,smtp"{options}]
"""


def test_ansible_makes_a_gateway_and_then_reports_no_change(bridge, node, outside):
    playbook = bridge.host.path("playbook.yml")
    playbook.write_text(json.dumps([{
        "hosts": "localhost", "gather_facts": False,
        "vars": {"ansible_python_interpreter": sys.executable, "ansible_pipelining": True,
                 "ansible_remote_tmp": str(bridge.host.path("ansible"))},
        "tasks": [{"ansible.posix.firewalld": {"state": "enabled", "permanent": True,
                                               "immediate": True, **task}} for task in TASKS]}]))

    def changed():
        done = bridge.host.run(["ansible-playbook", playbook], timeout=30 * PATIENCE,
                               env=bridge.environment_for("ansible"))
        return int(re.search(r"changed=(\d+)", done.stdout)[1])
    assert changed() == len(TASKS)
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    bridge.run("--reload")
    assert changed() == 0
    assert [probe(node, bridge.host, INSIDE, port) for port in (81, 2049, 6818)] == ["accept"] * 3
    assert probe(outside, node, PUBLIC, 2222, listen_port=22) == "accept"


@pytest.mark.parametrize("action", ["rich-rules", "multiport", "allports", "ipset",
                                    "ipset,ipsettype=firewalld"])
def test_a_ban_by_fail2ban_blocks_packets_and_ends(bridge, node, node2, action):
    host, folder = bridge.host, bridge.host.path("")
    action, comma, options = action.partition(",")
    for part in "action.d", "filter.d":
        (folder / part).symlink_to(unpacked("fail2ban") / "etc/fail2ban" / part)
    (folder / "fail2ban.conf").write_text(FAIL2BAN.format(folder=folder))
    (folder / "jail.conf").write_text(JAIL.format(folder=folder, action=action,
                                                  options=comma + options))
    log = folder / "fail2ban.log"
    for path in log, folder / "logins.log":
        path.touch()
    server = host.spawn(["fail2ban-server", "-f", "-c", folder, "start"],
                        env=bridge.environment_for("fail2ban"))
    until(lambda: "'logins' started" in log.read_text(), "fail2ban")

    (folder / "logins.log").write_text(
        f"{time.strftime('%Y-%m-%d %H:%M:%S')} refused {node.address}\n" * 2)
    until(lambda: probe(node, host, INSIDE, 22) == "reject", "the ban", 3 * PATIENCE)
    assert probe(node2, host, INSIDE, 22) == "accept"
    until(lambda: probe(node, host, INSIDE, 22) == "accept", "the ban to end", 3 * PATIENCE)
    server.terminate()
    server.wait(3 * PATIENCE)
    # firewall-cmd itself rejects the command with which that variant deletes its set.
    assert "ERROR" not in (log.read_text().split("Unban")[0] if options else log.read_text())
    assert bridge.cmd("--direct --get-all-rules").stdout.strip() == ""
    assert host.json("diff")["running"] == []


@pytest.fixture
def nmcli(bridge):
    """NetworkManager has eno2, and a profile `inside` for it that is not up."""
    manager = NetworkManager(bridge)
    manager.start()
    manager.add_profile()
    yield manager.nmcli
    print(manager.log())


def test_network_manager_binds_a_profiles_zone_also_after_a_reload(bridge, nmcli, node):
    def wait_for(verdict):
        until(lambda: probe(node, bridge.host, INSIDE, 81) == verdict, f"the zone to {verdict}")
    nmcli("connection up inside")
    wait_for("reject")
    nmcli("connection modify inside connection.zone trusted")
    wait_for("accept")
    bridge.host.gwctl("reload")
    wait_for("accept")
    bridge.restart()
    nmcli("connection modify inside connection.zone ''")
    wait_for("reject")


@pytest.mark.parametrize("binding", ["--interface eno2", "--interface eno+",
                                     "--interface eno2 --runtime"])
def test_a_profile_without_a_zone_undoes_no_binding(bridge, nmcli, node, binding):
    bridge.host.gwctl(f"zone add trusted {binding}")
    for verb in "up", "down", "up":
        nmcli(f"connection {verb} inside")
    assert probe(node, bridge.host, INSIDE, 81) == "accept"
    assert "+" in binding or "eno2 stays in zone trusted" in bridge.log()
