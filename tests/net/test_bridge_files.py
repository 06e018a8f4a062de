"""Files under /etc/firewalld, as templates and offline tools write them, with the bridge."""
import os
import sys

import pytest

from lib.bridge import Bridge
from lib.network import INSIDE, PUBLIC, SERVER
from lib.traffic import probe

NAME = "org.fedoraproject.FirewallD1"
ROOT = "/org/fedoraproject/FirewallD1"
PORT = '<port port="{}" protocol="tcp"/>'
OLD_PUBLIC = f'<zone><service name="ssh"/>{PORT.format(81)}</zone>'


def verdicts(bridge, node, *ports):
    return " ".join(str(probe(node, bridge.host, INSIDE, port)) for port in ports)


def test_new_changed_and_deleted_files_take_effect_at_a_reload(bridge, node, node2, outside):
    def reload_with(files):
        bridge.write(files)
        bridge.run("--reload")
    ipset = '<ipset type="hash:ip"><entry>{}</entry></ipset>'
    zone = '<zone><source ipset="first"/><service name="mine"/>{}</zone>'
    reload_with({
        "ipsets/first.xml": ipset.format(node.address),
        "services/mine.xml": f"<service>{PORT.format(81)}</service>",
        "zones/racks.xml": zone.format(PORT.format(82)),
        "zones/external.xml": '<zone><interface name="eno1"/><masquerade/></zone>',
        "policies/out.xml": '<policy target="ACCEPT"><ingress-zone name="racks"/>'
                            '<egress-zone name="external"/></policy>',
        "direct.xml": '<direct><rule ipv="ipv4" table="filter" chain="INPUT" priority="0">'
                      "-p tcp --dport 83 -j ACCEPT</rule></direct>"})
    assert verdicts(bridge, node, 81, 82, 83) == "accept accept accept"
    assert verdicts(bridge, node2, 81) == "reject"
    assert probe(node, outside, SERVER, 80).seen == PUBLIC

    bridge.host.gwctl("zone add racks --forward-to external")
    with bridge.host.config.open("a") as config:
        config.write("[zone public]\nport = 84/tcp\n")
    reload_with({"ipsets/first.xml": ipset.format(node2.address), "direct.xml": None,
                 "zones/racks.xml": zone.format(""), "policies/out.xml": None})
    assert verdicts(bridge, node2, 81, 82, 83) == "accept reject reject"
    assert verdicts(bridge, node, 81, 84) == "reject accept"
    assert probe(node2, outside, SERVER, 80).seen == PUBLIC

    reload_with({"zones/racks.xml": None, "ipsets/first.xml": None, "zones/external.xml": None,
                 "firewalld.conf": "DefaultZone=trusted\n"})
    assert verdicts(bridge, node, 85) == "accept"
    assert "racks" not in bridge.host.config.read_text()
    assert "eno1" not in bridge.host.config.read_text()


def test_a_reload_that_fails_names_the_file_and_changes_nothing(bridge, node):
    bridge.write({"services/mine.xml": "<service/>",
                  "zones/work.xml": '<zone><service name="mine"/><interface name="eno1"/></zone>'})
    bridge.run("--reload", "--add-port=82/tcp")
    saved = bridge.host.config.read_text()
    bridge.write({"zones/public.xml": OLD_PUBLIC})
    for name, text in {
            "zones/torn.xml": "<zone>", "zones/a.xml": '<zone><service name="nope"/></zone>',
            "zones/b.xml": '<zone><interface name="eno1"/></zone>', "services/mine.xml": None,
            "ipsets/macs.xml": '<ipset type="hash:mac"/>', "helpers/own.xml": "<helper/>",
            "firewalld.conf": "DefaultZone=nope\n"}.items():
        bridge.write({name: text})
        done = bridge.cmd("--reload", status=None)
        assert done.returncode and f"/etc/firewalld/{name}" in done.stderr, done
        bridge.write({name: None if text else "<service/>"})
    assert bridge.host.config.read_text() == saved
    assert verdicts(bridge, node, 81, 82) == "reject accept"
    bridge.run("--reload")
    assert verdicts(bridge, node, 81, 82) == "accept reject"


def test_a_file_that_cannot_be_reached_does_not_count_as_deleted(bridge, node):
    bridge.write({"zones/public.xml": OLD_PUBLIC})
    bridge.run("--reload")
    zone = bridge.site / "zones/public.xml"
    zone.unlink()
    zone.symlink_to("/not/mounted/public.xml")
    assert "zones/public.xml: No such file" in bridge.cmd("--reload", status=None).stderr
    assert verdicts(bridge, node, 81) == "accept"


@pytest.mark.parametrize("imported", [True, False])
def test_files_from_before_the_move_count_only_once_they_change(network, node, imported):
    bridge = Bridge(network.gateway)
    bridge.write({"zones/public.xml": OLD_PUBLIC, "firewalld.conf": "DefaultZone=public\n"})
    os.utime(bridge.site / "zones/public.xml", (1, 1))
    bridge.host.start()
    if imported:
        bridge.start()
        bridge.write({"zones/public.xml": OLD_PUBLIC + "\n"})
        bridge.host.gwctl("import firewalld")
        bridge.host.gwctl("zone remove public --port 81/tcp")
    bridge.host.gwctl("zone add public --port 82/tcp")
    if not imported:
        bridge.start()
    bridge.run("--reload")
    assert verdicts(bridge, node, 22, 81, 82) == "accept reject accept"

    bridge.stop()
    bridge.write({"zones/public.xml": f"<zone>{PORT.format(83)}</zone>"})
    bridge.start()
    assert verdicts(bridge, node, 22, 82, 83) == "reject accept accept"
    bridge.stop()


def test_zone_priorities_come_from_files_and_from_the_bus(bridge, node):
    bridge.write({
        "zones/a.xml": f'<zone><source address="{node.address}"/></zone>',
        "zones/b.xml": '<zone target="ACCEPT" ingress-priority="-5">'
                       '<interface name="eno2"/></zone>'})
    bridge.run("--reload")
    assert verdicts(bridge, node, 81) == "accept"
    bridge.host.run([sys.executable, "-c", f"""if True:
        import dbus
        zones = dbus.Interface(dbus.SystemBus().get_object({NAME!r}, {ROOT!r}), {NAME!r} + ".zone")
        assert zones.getZoneSettings2("b")["ingress_priority"] == -5
        zones.setZoneSettings2("a", {{"ingress_priority": -9, "egress_priority": 0}})"""],
                    env=bridge.environment)
    assert verdicts(bridge, node, 81) == "reject"


def test_runtime_bindings_outlast_a_reload_if_firewalld_conf_says_so(bridge, node):
    bridge.write({"firewalld.conf": "FlushAllOnReload=no\n"})
    bridge.run("--reload", "--zone=trusted --add-interface=eno2", "--reload")
    assert verdicts(bridge, node, 81) == "accept"
    bridge.write({"firewalld.conf": "FlushAllOnReload=yes\n"})
    bridge.run("--reload")
    assert verdicts(bridge, node, 81) == "reject"
