"""What Docker, Podman and libvirt need, with stand-ins. tests/neighbours has the real programs."""
import json
import os
import re
import socket
import sys

import pytest

from lib import iptables
from lib.doctor import findings
from lib.network import PUBLIC, SERVER, link
from lib.traffic import probe
from lib.wait import PATIENCE, until

HOST, GUEST = "172.17.0.1", "172.17.0.2"

CALL = """
import dbus, json, sys
interface, method, signature, *arguments = json.loads(sys.argv[1])
path = "/org/fedoraproject/FirewallD1" + ("/config" if interface == "config" else "")
name = "org.fedoraproject.FirewallD1"
print(dbus.SystemBus().call_blocking(name, path, f"{name}.{interface}", method, signature,
                                     arguments), end="")
"""


def add_guest(network, bridge):
    gateway, guest = network.gateway, network.add_host("guest")
    gateway.ip(f"link add {bridge} up type bridge", f"addr add {HOST}/16 dev {bridge}")
    link(gateway, "veth0", [], guest, "eth0", [f"{GUEST}/16"])
    gateway.ip(f"link set veth0 master {bridge}")
    guest.ip(f"route add default via {HOST}")
    until(lambda: probe(guest, gateway, HOST, 22) == "accept", "the bridge to forward")
    gateway.gwctl("status")  # answered once the rules know of the bridge
    return guest


def as_docker(bridge, *call, status=0):
    """The bridge knows Docker by the name of its process."""
    program = bridge.host.path("dockerd")
    if not program.exists():
        program.symlink_to(sys.executable)
    return bridge.host.run([program, "-c", CALL, json.dumps(call)], status=status,
                           env=bridge.environment).stdout


def pass_through(bridge, arguments, status=0):
    return as_docker(bridge, "direct", "passthrough", "sas", "ipv4", arguments.split(),
                     status=status)


@pytest.mark.parametrize("name, verdict", [
    ("docker0", "accept"), ("br-0123456789ab", "accept"), ("podman1", "accept"),
    ("virbr0", "accept"), ("br-bad", "reject"), ("virbr-campus", "reject"), ("podman", "reject")])
def test_guests_get_out_and_get_names(network, nat, outside, name, verdict):
    guest = add_guest(network, name)
    assert probe(guest, outside, SERVER, 80) == verdict
    assert nat.json(f"explain {GUEST} {SERVER} 80/tcp", None)["verdict"] == verdict
    assert probe(guest, nat, HOST, 53, "udp") == probe(guest, nat, HOST, 67, "udp") == verdict
    assert probe(guest, nat, HOST, 81) == probe(outside, guest, GUEST, 80) == "reject"


@pytest.mark.parametrize("command", [
    "gwctl zone add public --interface docker+", "gwctl zone add work --interface docker0",
    f"gwctl zone add block --source {GUEST}",
    "gwctl policy add out --from public --to external --service https",
    "gwctl policy add out --from ANY --to external --target reject",
    f"ip route add default via {GUEST} metric 5000",
    "ip link add card link eno2 master docker0 type macvlan"])
def test_what_ends_the_guests_way_out(network, nat, outside, command):
    guest = add_guest(network, "docker0")
    assert probe(guest, outside, SERVER, 80).seen == PUBLIC
    nat.run(command)
    until(lambda: probe(guest, outside, SERVER, 81) == "reject", "a refusal")


def test_a_dhcp_server_for_guests_is_not_one_for_nodes(network, gateway):
    add_guest(network, "virbr0")
    server = gateway.listen("udp", port=67)
    assert gateway.json("setup")["services"] == ["dhcp"]
    server.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"virbr0")
    assert gateway.json("setup")["services"] == []


@pytest.mark.parametrize("variant, commands", [
    ("nft", ["zone add external --interface eno1", "zone add internal --interface eno2"]),
    ("nft", ["setup --check", "setup --yes", "setup"]),
    ("legacy", ["zone add external --interface eno1", "zone add internal --interface eno2"])])
def test_a_new_gateway_is_told_of_dockers_drop(network, gateway, node, outside, variant, commands):
    add_guest(network, "docker0")
    iptables.restore(gateway, iptables.DOCKER)
    iptables.run(gateway, f"iptables-{variant} -P FORWARD DROP")
    assert gateway.gwctl("zone add docker --interface docker0 --target accept").stderr == ""
    for command in commands:
        [mend] = re.findall("refuses forwarded packets.* run: (.*)", gateway.gwctl(command).stderr)
    assert probe(node, outside, SERVER, 80) == "drop"
    assert findings(gateway, "error")["forward-drop"]["fix"] == mend
    iptables.run(gateway, mend.replace("iptables ", "iptables-nft "))
    assert probe(node, outside, SERVER, 81).seen == PUBLIC
    assert gateway.gwctl(commands[-1]).stderr == ""


def drop_except(gateway, *rules):
    iptables.restore(gateway, iptables.DOCKER + iptables.PODMAN + "\n".join(
        ["*filter", "-P FORWARD DROP", *rules, "COMMIT\n"]))


OUT, BACK = "-I DOCKER-USER -i eno2 -j ACCEPT", "-I DOCKER-USER -o eno2 -j ACCEPT"
REPLIES = "-I DOCKER-USER -m conntrack --ctstate RELATED,ESTABLISHED -j ACCEPT"


def warns(gateway):
    return "refuses forwarded" in gateway.gwctl("zone add external --interface eno1").stderr


def test_an_exception_counts_only_if_the_replies_pass_too(nat, node, outside):
    drop_except(nat)
    for port, (rules, passes) in enumerate([
            ([OUT], False), ([BACK, REPLIES], False), ([OUT, BACK], True), ([OUT, REPLIES], True),
            (["-A DOCKER-USER -j RETURN", OUT.replace("-I", "-A"), BACK], False),
            ([OUT.replace("-j", "-o docker0 -j"), BACK], False)], 80):
        iptables.restore(nat, "\n".join(["*filter", "-F DOCKER-USER", *rules, "COMMIT\n"]))
        client = node.socket("tcp")
        client.settimeout(PATIENCE if passes else 0.1)
        with outside.listen("tcp", SERVER, port):
            assert (client.connect_ex((SERVER, port)) == 0) == passes, rules
        assert warns(nat) != passes, rules


def test_each_inside_interface_that_may_go_out_needs_an_exception(network, nat, outside):
    other = network.add_host("other")
    link(nat, "eno3", ["10.142.0.254/24"], other, "eth0", ["10.142.0.1/24"])
    other.ip("route add default via 10.142.0.254")
    chain = ("table ip t {{ chain f {{ type filter hook forward priority 0; policy drop; "
             "ct state vmap {{ established: accept }}; iifname {} accept; }}; }}")
    nat.nft(chain.format("eno2"))
    nat.gwctl("zone add lab --interface eno3")
    assert not warns(nat)
    assert "refuses" in nat.gwctl("zone add lab --forward-to external").stderr
    assert probe(other, outside, SERVER, 80) == "drop"
    assert "forward-drop" in findings(nat, "error")
    nat.nft("flush table ip t\n" + chain.format("{ eno2, eno3 }"))
    assert probe(other, outside, SERVER, 81).seen == PUBLIC
    assert not warns(nat)


def test_setup_heeds_an_exception(gateway, node, outside):
    drop_except(gateway, OUT, REPLIES)
    assert "refuses" not in gateway.gwctl("setup --yes").stderr
    assert probe(node, outside, SERVER, 80).seen == PUBLIC


@pytest.mark.parametrize("commands", [
    ["-A INPUT -i eno2 -j ACCEPT"],
    ["-N trusted", "-A trusted -i eno2 -j ACCEPT", "-A INPUT -j trusted"]])
def test_a_rule_that_forwarded_packets_never_meet_is_no_exception(gateway, node, outside, commands):
    iptables.restore(gateway, iptables.DOCKER)
    for command in "-P FORWARD DROP", *commands:
        iptables.run(gateway, f"iptables-nft {command}")
    gateway.gwctl("zone add internal --interface eno2")
    said = gateway.gwctl("zone add external --interface eno1").stderr
    assert probe(node, outside, SERVER, 80) == "drop"
    assert "iptables -P FORWARD ACCEPT" in said
    assert "forward-drop" in findings(gateway, "error")


def test_status_names_a_drop_of_ipv6_only_where_that_is_forwarded(nat):
    iptables.run(nat, "ip6tables-nft -P FORWARD DROP")
    assert "refuses" not in nat.gwctl("status").stdout
    nat.gwctl("settings --forward-ipv6 on")
    assert "table ip6 filter refuses" in nat.gwctl("status").stdout


def test_dockers_commands_go_to_iptables_and_outlast_a_reload(bridge, node, outside):
    rule = "POSTROUTING -s 172.17.0.0/16 ! -o docker0 -j MASQUERADE"
    bridge.host.masquerade()
    pass_through(bridge, f"-t nat -C {rule}", status=1)
    for arguments in "-t nat -N DOCKER", f"-t nat -I {rule}", "-t filter -P FORWARD DROP":
        assert pass_through(bridge, arguments) == ""
    bridge.run("--reload", "--runtime-to-permanent")
    pass_through(bridge, f"-t nat -C {rule}")
    assert rule in iptables.run(bridge.host, "iptables-nft -t nat -S").stdout
    assert bridge.cmd("--direct --get-all-rules").stdout.strip() == ""
    assert probe(node, outside, SERVER, 80).seen == PUBLIC


def test_docker_moves_no_bridge_and_opens_no_unpublished_port(network, bridge, outside):
    guest = add_guest(network, "docker0")
    bridge.host.masquerade()
    bridge.host.gwctl("zone add work --interface docker1")
    as_docker(bridge, "config", "addZone", "sav", "docker", ["1.0", "docker", "", False, "ACCEPT"])
    as_docker(bridge, "config", "addPolicy", "sa{sv}", "docker-forwarding",
              {"ingress_zones": ["ANY"], "egress_zones": ["docker"], "target": "ACCEPT"})
    bridge.run("--reload")
    for name, zone in ("docker0", "docker"), ("docker1", "work"):
        as_docker(bridge, "zone", "addInterface", "ss", "docker", name)
        bridge.host.gwctl(f"zone has {zone} --interface {name}")
    assert probe(outside, guest, GUEST, 80) == "reject"
    bridge.host.run(re.search("all their ports: (.*)", bridge.log())[1])
    assert probe(outside, guest, GUEST, 80) == "accept"


def test_docker_carries_on_when_a_new_file_lacks_its_zone(bridge):
    assert as_docker(bridge, "zone", "getInterfaces", "s", "docker").startswith("dbus.Array([]")
    as_docker(bridge, "zone", "addInterface", "ss", "docker", "docker0")
    bridge.cmd("--zone=docker --add-interface=docker0", status=112)


def test_the_bridge_starts_where_docker_is_installed_also_from_an_old_unit(bridge):
    bridge.host.path("dockerd").touch(0o755)
    bridge.environment["PATH"] += f"{os.pathsep}{bridge.host.path('')}"
    for options in (), ("--beside-docker",):
        bridge.stop()
        bridge.start(*options)
