"""Debian's Ansible, fail2ban and NetworkManager, unchanged, against the bridge."""
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lib.daemons import unpacked
from lib.namespace import mount
from lib.network import INSIDE, PUBLIC, SERVER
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

MANAGER = """
[main]
plugins = keyfile
dns = none
rc-manager = unmanaged
auth-polkit = false
no-auto-default = *
hostname-mode = none
[keyfile]
unmanaged-devices = *,except:interface-name:eno2
[device]
managed = true
"""


def environment_for(bridge, package):
    root = unpacked(package)
    added = {"PATH": "usr/bin", "PYTHONPATH": "usr/lib/python3/dist-packages",
             "LD_LIBRARY_PATH": f"usr/lib/{os.uname().machine}-linux-gnu"}
    return dict(bridge.environment, HOME=str(bridge.host.path("")), **{
        name: f"{root}/{folder}:{bridge.environment[name]}" for name, folder in added.items()})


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
                               env=environment_for(bridge, "ansible"))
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
                        env=environment_for(bridge, "fail2ban"))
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
    host, environment = bridge.host, environment_for(bridge, "network-manager")
    host.path("manager.conf").write_text(MANAGER)
    bridge.install_policy(unpacked("network-manager")
                          / "usr/share/dbus-1/system.d/org.freedesktop.NetworkManager.conf")
    with host.namespace.entered():
        for folder in "/etc/NetworkManager", "/var/lib/NetworkManager", "/run/NetworkManager":
            if Path(folder).is_symlink():  # isolate() made it so
                Path(folder).unlink()
            os.makedirs(folder, exist_ok=True)
            mount("tmpfs", folder, "tmpfs")
    host.run("mount -o remount,bind,ro /sys")  # it then does not wait for udev
    with host.path("manager.log").open("w") as log:
        host.spawn([unpacked("network-manager") / "usr/sbin/NetworkManager", "--debug",
                    f"--config={host.path('manager.conf')}"],
                   env=environment, stdout=log, stderr=subprocess.STDOUT)

    def run(arguments, status=0):
        return host.run(f"nmcli {arguments}", status=status, env=environment).stdout
    until(lambda: "eno2" in run("device", None), "NetworkManager")
    run("connection add type ethernet ifname eno2 con-name inside autoconnect no "
        f"ipv4.method manual ipv4.addresses {INSIDE}/16 ipv6.method ignore")
    yield run
    print(host.path("manager.log").read_text())


def test_network_manager_binds_a_profiles_zone_also_after_a_reload(bridge, nmcli, node):
    def wait_for(verdict):
        until(lambda: probe(node, bridge.host, INSIDE, 81) == verdict, f"the zone to {verdict}")
    nmcli("connection up inside")
    wait_for("reject")
    nmcli("connection modify inside connection.zone trusted")
    wait_for("accept")
    bridge.host.gwctl("reload")
    wait_for("accept")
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
