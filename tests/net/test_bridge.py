"""The real firewall-cmd drives gwnat, by what that does to packets."""
import json
import re
import socket
import sys
from pathlib import Path

import pytest

from lib.firewall_cmd_lines import SCENARIOS
from lib.firewalld import Firewalld
from lib.namespace import has_other_users
from lib.network import INSIDE, PUBLIC, SERVER
from lib.reference import firewalld_s_answer
from lib.traffic import UdpFlow, connect, probe
from lib.wait import until

NAME = "org.fedoraproject.FirewallD1"
ROOT = "/org/fedoraproject/FirewallD1"


def test_runtime_and_permanent_are_apart_until_a_reload_or_a_save(bridge, node):
    def verdicts():
        return [probe(node, bridge.host, INSIDE, port) for port in (81, 82)]
    bridge.run("--add-port=81/tcp", "--permanent --add-port=82/tcp")
    assert verdicts() == ["accept", "reject"]
    bridge.run("--reload")
    assert verdicts() == ["reject", "accept"]
    bridge.run("--add-port=81/tcp", "--runtime-to-permanent", "--reload")
    assert verdicts() == ["accept", "accept"]


def test_a_timeout_closes_the_port_and_leaves_the_range_that_it_joined(bridge, node):
    bridge.run("--add-port=80-81/tcp", "--add-port=81-82/tcp --timeout=3")
    assert probe(node, bridge.host, INSIDE, 82) == "accept"
    until(lambda: probe(node, bridge.host, INSIDE, 82) == "reject", "the port to close")
    assert probe(node, bridge.host, INSIDE, 81) == "accept"


def test_a_policy_and_an_ipset_decide_who_gets_out(bridge, node, node2, outside):
    bridge.run(*(f"--permanent {line}" for line in [
        "--new-zone=racks", "--new-ipset=first --type=hash:ip", "--new-policy=out",
        f"--ipset=first --add-entry={node.address}", "--zone=racks --add-source=ipset:first",
        "--zone=external --add-interface=eno1", "--policy=out --add-ingress-zone=racks",
        "--policy=out --add-egress-zone=external", "--policy=out --add-service=ldap"]), "--reload")
    assert probe(node, outside, SERVER, 389).seen == PUBLIC
    assert probe(node, outside, SERVER, 80) == probe(node2, outside, SERVER, 389) == "reject"
    bridge.run(f"--ipset=first --add-entry={node2.address}")
    assert probe(node2, outside, SERVER, 389).seen == PUBLIC


def test_an_ipsets_timeout_ends_its_entries(bridge, node):
    bridge.run("--permanent --new-ipset=bans --type=hash:ip --option=timeout=3",
               "--permanent --zone=block --add-source=ipset:bans", "--reload",
               f"--ipset=bans --add-entry={node.address}")
    assert probe(node, bridge.host, INSIDE, 22) == "reject"
    until(lambda: probe(node, bridge.host, INSIDE, 22) == "accept", "the entry to end")


@pytest.mark.parametrize("rules", [
    ["--add-rule ipv4 nat POSTROUTING 0 -o eno1 -j MASQUERADE",
     "--add-rule ipv4 filter FORWARD 0 -i eno2 -o eno1 -j ACCEPT"],
    ["--passthrough ipv4 --table nat --append POSTROUTING -o eno1 -j MASQUERADE -s 10.141.0.0/16",
     "--passthrough ipv4 -I FORWARD -i eno2 -j ACCEPT"]], ids=["rules", "passthroughs"])
def test_direct_rules_make_a_gateway(bridge, node, outside, rules):
    bridge.run(*(f"--permanent --direct {rule}" for rule in rules), "--reload")
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    bridge.run("--direct " + rules[1].replace("--add", "--remove").replace("-I", "-D"))
    assert probe(node, outside, SERVER, 80) == "reject"


def test_what_firewalld_has_no_word_for_survives_a_round_trip(bridge):
    own = f"--snat {PUBLIC} --forward-to dmz --node-limit 9 --forward-port {PUBLIC}:2/tcp::22"
    bridge.host.gwctl(f"zone add external {own} --forward-port 3/tcp::22")
    bridge.run("--permanent --zone=external --set-short=Uplink")
    bridge.host.run([sys.executable, "-c", """if True:
        from firewall.client import FirewallClient
        zone = FirewallClient().config().getZoneByName("external")
        settings = zone.getSettings()
        settings.setForwardPorts([])
        zone.update(settings)"""], env=bridge.environment)
    bridge.host.gwctl(f"zone has external --permanent {own} --summary Uplink")
    bridge.host.gwctl("zone has external --permanent --forward-port 3/tcp::22", 1)


def test_values_stay_as_typed_across_a_restart_and_gwctl_shows_their_meaning(bridge):
    rule = 'rule family="ipv4" source address="10.9.0.1/32" protocol value="112" accept'
    bridge.run("--permanent --zone=work --add-source=10.8.0.0/255.255.0.0", "--reload",
               ["--add-rich-rule", rule])
    bridge.host.restart()
    assert bridge.cmd("--zone=work --list-sources").stdout == "10.8.0.0/255.255.0.0\n"
    assert bridge.cmd("--zone=public --list-rich-rules").stdout == rule + "\n"
    assert bridge.host.json("zone show work")["source"] == ["10.8.0.0/16"]


def test_a_sites_service_shadows_each_of_gwnats_own_once(bridge, node):
    own = Path(__file__).parents[2] / "userspace/data/services-cluster.conf"
    for name in re.findall(r"^\[service (.*)\]", own.read_text(), re.MULTILINE):
        bridge.run(f"--permanent --new-service={name}")
    bridge.run("--permanent --service=slurm --add-port=7321/tcp", "--permanent --add-service=slurm",
               "--reload")
    assert [probe(node, bridge.host, INSIDE, port) for port in (7321, 6817)] == ["accept", "reject"]
    for name in "slurm", "ssh":
        bridge.cmd(f"--permanent --new-service={name}", status=26)


def test_another_packages_zone_is_listed_and_can_be_bound(bridge, node):
    bridge.packages.write({"usr/lib/firewalld/zones/guests.xml":
                           '<zone><service name="minidlna"/></zone>'})
    assert "guests" in bridge.cmd("--get-zones").stdout
    bridge.run("--zone=guests --change-interface=eno2")
    assert probe(node, bridge.host, INSIDE, 8200) == "accept"


@pytest.mark.parametrize("command", [
    "--lockdown-on", "--reset-to-defaults", "--permanent --new-icmptype=mine",
    "--permanent --new-helper=mine --module=nf_conntrack_ftp",
    "--permanent --new-ipset=pairs --type=hash:ip,port",
    "--permanent --direct --add-rule ipv4 raw PREROUTING 0 -j TRACE",
    "--direct --passthrough ipv4 -F"])
def test_what_is_not_supported_fails_and_says_so(bridge, command):
    done = bridge.cmd(command, status=None)
    assert done.returncode and re.search("support|cannot translate", done.stderr), done
    assert "[" not in bridge.host.gwctl("export --runtime").stdout


def test_panic_mode_drops_everything_until_it_is_ended_and_is_never_saved(bridge, node, outside):
    host = bridge.host
    host.gwctl("zone add external --interface eno1 --masquerade")
    host.gwctl("zone add internal --interface eno2")
    flow = UdpFlow(node, outside, SERVER)
    flow.exchange(2)
    bridge.run("--panic-on", "--runtime-to-permanent", "--reload")
    host.stop()
    host.start()
    assert bridge.cmd("--query-panic").stdout == "yes\n" and "panic" not in host.config.read_text()
    assert probe(node, outside, SERVER, 80) == probe(node, host, INSIDE, 22) == "drop"
    assert host.run(f"ping -c1 -W1 {SERVER}", status=None).returncode
    assert "panic mode" in host.gwctl("status").stdout
    question = f"explain {node.address} {SERVER} 80/tcp --json"
    told = json.loads(host.gwctl(question, status=None).stdout)
    assert told["verdict"] == "drop" and "panic" in told["because"] and "panic" in told["fix"]
    assert "never saved" in host.gwctl("settings --panic on --permanent", status=1).stderr
    bridge.run("--panic-off")
    flow.exchange(2)
    host.gwctl("settings --panic on --timeout 1s")
    until(lambda: not host.json("status")["unsaved_changes"], "the panic to end")
    flow.exchange(2)


def test_a_rule_that_only_iptables_can_run_lasts_until_a_reload(bridge, node):
    rule = "ipv4 filter INPUT 0 -p tcp -m length --length 1:999 -j REJECT"
    assert bridge.cmd(f"--permanent --direct --add-rule {rule}", status=None).returncode
    bridge.run(f"--direct --add-rule {rule}")
    bridge.stop()
    bridge.start()
    assert bridge.cmd("--direct --get-all-rules").stdout == f"{rule}\n"
    assert "-m length" in bridge.cmd("--runtime-to-permanent", status=None).stderr
    assert probe(node, bridge.host, INSIDE, 22) == "reject"
    bridge.host.gwctl("reload")
    until(lambda: probe(node, bridge.host, INSIDE, 22) == "accept", "the rule to go")


def test_an_ordinary_user_is_refused_every_method(bridge):
    if not has_other_users():
        pytest.skip("this user namespace has only one user")
    refused = bridge.host.run([sys.executable, "-c", f"""if True:
        import os, re, dbus
        config = dbus.SystemBus(private=True).get_object({NAME!r}, {ROOT!r} + "/config")
        config = dbus.Interface(config, {NAME!r} + ".config")
        objects = config.getZoneByName("public"), config.getServiceByName("ssh")
        os.setuid(65534)
        call = dbus.SystemBus().call_blocking
        for path in {ROOT!r}, {ROOT!r} + "/config", *objects:
            xml = call({NAME!r}, path, dbus.INTROSPECTABLE_IFACE, "Introspect", "", [])
            for kind, name in re.findall('<(interface|method) name="(.*?)"', xml):
                if kind == "interface":
                    interface = name
                elif name != "Introspect":
                    try:
                        print(call({NAME!r}, path, interface, name, "", []))
                    except dbus.DBusException as error:
                        print(error.get_dbus_name())"""], env=bridge.environment).stdout.split()
    assert len(refused) > 200 and set(refused) == {f"{NAME}.NotAuthorizedException"}


def test_settings_of_the_wrong_shape_change_nothing(bridge):
    codes = bridge.host.run([sys.executable, "-c", f"""if True:
        import dbus
        config = dbus.SystemBus().get_object({NAME!r}, {ROOT!r} + "/config")
        path = config.getZoneByName("public", dbus_interface={NAME!r} + ".config")
        zone = dbus.SystemBus().get_object({NAME!r}, path)
        for key in "ports", "services", "target", "masquerade", "forward_ports", "rules_str":
            for value in 1.5, 7, [7], [("80",)], [["1", "tcp", "2"]], {{1: "a"}}:
                try:
                    print(zone.update2({{key: value}}, dbus_interface={NAME!r} + ".config.zone"))
                except dbus.DBusException as error:
                    print(error.get_dbus_message().split(":")[0])"""], env=bridge.environment)
    assert codes.stdout.split() == ["INVALID_TYPE"] * 36
    assert not bridge.host.config.exists()


def test_every_reload_is_announced(bridge):
    heard = bridge.host.path("signals")
    with heard.open("w") as out:
        bridge.host.spawn("dbus-monitor --system member=Reloaded", env=bridge.environment,
                          stdout=out)
    until(lambda: "NameLost" in heard.read_text(), "the monitor")
    bridge.host.gwctl("reload --check")
    for count, reload in enumerate([lambda: bridge.host.gwctl("reload"),
                                    lambda: bridge.run("--reload")], 1):
        reload()
        until(lambda: heard.read_text().count("member=Reloaded") == count, "the signal")


def test_without_its_daemon_it_says_so_and_then_carries_on(bridge):
    bridge.host.stop()
    assert bridge.cmd("--state", status=252).stderr == "not running\n"
    assert "gwnatd does not answer" in bridge.cmd("--add-port=81/tcp", status=252).stderr
    bridge.host.start()
    bridge.run("--add-port=81/tcp")


def test_it_refuses_to_start_beside_firewalld(bridge):
    second = bridge.host.run("gwnat-firewalld", status=1, env=bridge.environment)
    assert "stop and mask firewalld" in second.stderr


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_firewall_cmd_prints_what_it_does_with_firewalld(network, bridge, scenario):
    def ask(lines):
        firewalld = Firewalld(network.add_host("reference"))
        firewalld.start()
        return [(done.returncode, done.stdout)
                for done in (firewalld.cmd(line, status=None) for line in lines)]
    lines = list(filter(None, map(str.strip, SCENARIOS[scenario].splitlines())))
    with firewalld_s_answer(ask, lines) as wanted:
        for line, (status, output) in zip(lines, wanted, strict=True):
            got = bridge.cmd(line, status=None)
            assert got.returncode == status, (line, got.stderr)
            # firewalld lists its running rich rules in no fixed order.
            assert sorted(got.stdout.split("\n")) == sorted(output.split("\n")), line


def test_a_passthrough_clamps_the_segment_size(bridge, node, outside):
    bridge.host.masquerade()
    bridge.run("--direct --add-passthrough ipv4 -t mangle -A FORWARD -p tcp --syn -j TCPMSS "
               "--set-mss 1300")
    _, accepted = connect(node, outside)
    assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG) <= 1300
