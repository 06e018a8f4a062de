"""Failover and scale-out, with the real keepalived and conntrackd."""
import hashlib
import json
import shutil
import signal
import socket
import time

import pytest

from lib.group import IN_STEP, Group, inside_address, public_address, public_address6
from lib.namespace import has_other_users
from lib.network import ROUTER, ROUTER6, SERVER, SERVER6
from lib.pulse import Pulse
from lib.traffic import UdpFlow, chat, connect, probe
from lib.wait import until
from lib.wire import Capture, mac

SYNC_PORT = 3780


@pytest.fixture
def make_group():
    groups = []

    def make(**options):
        groups.append(Group(**options))
        return groups[-1]
    yield make
    for group in groups:
        with group:
            group.print_logs()
            group.check_daemons()


def pulse_of(group, share, *standbys):
    pulse = Pulse(group.nodes[share - 1], group.outside, 4)
    assert pulse.seen == {public_address(share)}
    for standby in standbys:
        standby.wait_for_copies(share, 5)
    return pulse


def roles(member, status=0):
    report = json.loads(member.ha("status --json", status).stdout)
    return [(row["role"], row["sync"]) for row in report["members"]]


def test_connections_survive_a_failover_and_the_failback_with_their_ports(make_group):
    group = make_group().start()
    first, second = group.members
    # The second node's port is taken, so only a copy can know what it became.
    listener = group.outside.listen("tcp", SERVER, 443)
    pairs = []
    for node in group.nodes[0], group.add_node("10.141.1.2", 1):
        client = node.socket("tcp", port=40000)
        client.connect((SERVER, 443))
        pairs.append((client, listener.accept()[0]))
    pulse = pulse_of(group, 1, second)
    second.wait_until_fit()
    assert roles(first) == roles(second) == [("active", "ok"), ("standby", "ok")]
    assert json.loads(second.ha("status --json").stdout)["copies"] == 7
    assert probe(second, group.outside, SERVER, 80).seen == "198.51.100.12"
    question = f"explain 10.141.1.1 {SERVER} 80/tcp"
    assert first.json(question)["new_source"]["to"].startswith(public_address(1))
    assert second.json(question, None)["verdict"] == "drop"
    assert not [f for f in first.json("doctor", None)["findings"] if f["severity"] == "error"]

    for change, holder in (group.cut, second), (group.mend, first):
        change(first)
        group.wait_for_holder(1, holder)
        pulse.check()
        for pair in pairs:
            chat(*pair)
        assert probe(group.nodes[0], group.outside, SERVER, 80).seen == public_address(1)
    assert pulse.finish() == 4
    until(lambda: not second.conntrack(dport=443), "the old holder to forget")


def test_port_forwards_and_their_hairpins_survive(make_group):
    group = make_group().start()
    (first, second), server = group.members, group.nodes[0]
    for member in first, second:
        member.gwctl(f"zone add external --forward-port 2222/tcp:{server.address}:22")
    pairs = [connect(client, server, public_address(1), 2222, listen_port=22)
             for client in (group.outside, group.add_node("10.141.1.2", 1))]
    until(lambda: second.copies().count("ESTABLISHED") == 2, "the copies")
    question = f"explain {SERVER} {public_address(1)} 2222/tcp"
    assert [m.json(question, None)["verdict"] for m in group.members] == ["accept", "drop"]
    group.cut(first)
    group.wait_for_holder(1, second)
    for pair in pairs:
        chat(*pair)
    until(lambda: not first.conntrack(dport=2222), "the old holder to forget")


def test_a_hairpin_through_a_standby_is_masqueraded(make_group):
    group = make_group()
    member, server = group.members[1], group.nodes[0]
    member.start()
    member.gwctl(f"zone add internal --forward-port 2222/tcp:{server.address}:22")
    client = group.add_node("10.141.1.2", 1)
    assert probe(client, server, member.address, 2222, listen_port=22).seen == member.address


def test_a_hairpin_to_another_shares_address_is_not_swept(make_group):
    group = make_group(shares=2).start()
    first, (client, server) = group.members[0], group.nodes
    forward = f"{public_address(2)}:2222/tcp:{server.address}:22"
    first.gwctl(f"zone add external --forward-port {forward}")
    ends = connect(client, server, public_address(2), 2222, listen_port=22)
    first.run(f"conntrack -I -p udp -t 99 -s {server.address} -d {SERVER} --sport 7 --dport 7 "
              f"--src-nat {public_address(2)}")
    first.restart()
    until(lambda: not first.conntrack(dport=7), "the sweep")
    assert first.conntrack(dport=2222)
    chat(*ends)


def test_what_began_while_both_held_the_addresses_survives_the_healing(make_group):
    group = make_group().start()
    first, second = group.members
    # The ports keep their carrier, so the first never knows that it was away.
    for device in "eno1", "eno2":
        group.switches[device].ip(f"link set {first.name} nomaster")
    until(lambda: second.holds(1), "the takeover")
    ends = connect(group.nodes[0], group.outside)
    until(lambda: "ESTABLISHED" in first.copies(), "the copy")
    for device in "eno1", "eno2":
        group.switches[device].ip(f"link set {first.name} master br0")
    group.wait_for_holder(1, first)
    chat(*ends)


def lose_rules(member):
    member.stop()
    member.nft("flush ruleset")


@pytest.mark.parametrize("fault, reason", [
    (lambda group, member: group.cut(member, ["eno1"]), "is down"),
    (lambda group, member: member.ip("route del default"), "no route"),
    (lambda group, member: lose_rules(member), "rules are not in the kernel")],
    ids=["uplink", "route", "rules"])
def test_a_gateway_that_cannot_serve_gives_the_addresses_up(make_group, fault, reason):
    group = make_group().start()
    first, second = group.members
    ends = connect(group.nodes[0], group.outside)
    second.wait_for_copies(1, 1)
    fault(group, first)
    group.wait_for_holder(1, second)
    chat(*ends)
    assert reason in first.gwctl("ha check eno1", 1).stdout


def test_a_gateway_without_its_daemon_is_still_fit(make_group):
    member = make_group().members[0]
    member.gwctl("ha check eno1", 1)
    member.start()
    member.stop()
    member.gwctl("ha check eno1")


NO_WAY_OUT = "no route takes packets from 10.141.0.1 out by eno1"
ROUTINGS = [
    (["route add default nexthop via 10.141.0.8 nexthop via 10.141.0.9"], NO_WAY_OUT),
    (["route del default", f"route add default via {ROUTER} table 7"], NO_WAY_OUT),
    (["rule add from 10.141.0.0/16 iif eno2 table 7 pref 9"], ""),
    (["rule add iif eno1 prohibit pref 8"], "no route takes replies back"),
    (["rule del pref 8", "rule del pref 9", f"route add 203.0.113.0/24 via {ROUTER}"], NO_WAY_OUT),
    ([f"nexthop add id 1 via {ROUTER} dev eno1", "route add default nhid 1"], ""),
    (["rule add iif eno2 blackhole pref 9"], NO_WAY_OUT),
    (["rule del pref 9", "nexthop add id 2 via 198.51.100.3 dev eno1", "nexthop add id 3 group 1/2",
      "route replace default nhid 3"], ""),
]


def test_fitness_agrees_with_what_becomes_of_a_nodes_packet(make_group):
    group = make_group()
    member, node, outside = group.members[0], group.nodes[0], group.outside
    member.start()
    member.stop()
    member.set_sysctls({"net.ipv4.nexthop_compat_mode": 0})
    member.ip(f"addr add {inside_address(1)}/16 dev eno2",
              f"addr add {public_address(1)}/24 dev eno1", "route del default")
    outside.ip("addr add 192.0.2.1 dev lo", "addr add 198.51.100.3/24 dev eth0")

    def check(reason):
        assert reason in member.gwctl("ha check eno1", 1 if reason else 0).stdout
        assert (probe(node, outside, "192.0.2.1", 80) == "accept") == (not reason)
    for commands, reason in ROUTINGS:
        member.ip(*commands)
        check(reason)
    for device in "eno1", "eno2":
        member.set_sysctls({f"net.ipv4.conf.{device}.forwarding": 0})
        check(f"forwarding is off on {device}")
        member.set_sysctls({f"net.ipv4.conf.{device}.forwarding": 1})


@pytest.mark.parametrize("fault", ["dead", "hung", "deaf"])
def test_a_member_without_the_copies_leaves_the_takeover_to_one_that_has_them(make_group, fault):
    # With more time between the standbys, a busy machine cannot change their order.
    group = make_group(members=3, settings="heartbeat = 400\n").start()
    first, second, third = group.members
    second.wait_until_fit()
    if fault == "dead":
        second.stop_helper("conntrackd")
    elif fault == "hung":
        second.helpers["conntrackd"].send_signal(signal.SIGSTOP)
        second.defer(second.helpers["conntrackd"].send_signal, signal.SIGCONT)
    else:
        second.nft(f"table ip deaf {{ chain in {{ type filter hook input priority -9; "
                   f"udp dport {SYNC_PORT} drop; }}; }}")
    ends = connect(group.nodes[0], group.outside)
    third.wait_for_copies(1, 1)
    until(lambda: second.priority() < IN_STEP, "the second to step back")
    assert roles(second, 1)[1] == ("unfit", "behind" if fault == "deaf" else "stopped")
    assert "conntrackd" in second.unfitness()
    third.wait_until_fit()
    group.cut(first)
    group.wait_for_holder(1, third)
    chat(*ends)

    group.cut(third)
    group.wait_for_holder(1, second)
    chat(*connect(group.nodes[0], group.outside))


def test_a_holder_keeps_its_connections_until_they_have_been_copied(make_group):
    group = make_group(members=3)
    first, second, third = group.members
    group.start(second, third).wait_for_holder(1, second)
    second.wait_until_fit()
    second.stop_helper("conntrackd")
    ends = connect(group.nodes[0], group.outside)
    # The share's own member hears the third, and so believes that it has every copy.
    first.join()
    first.wait_until_fit()
    second.helpers["keepalived"].send_signal(signal.SIGHUP)
    time.sleep(3)  # longer than keepalived waits before it takes a share back
    assert roles(first, 1)[:2] == [("standby", "ok"), ("active", "stopped")]
    chat(*ends)
    second.start_helper("conntrackd")
    group.wait_for_holder(1, first)
    chat(*ends)


@pytest.mark.parametrize("translated", [False, True], ids=["routed", "masqueraded"])
def test_ipv6_connections_survive_a_failover_and_the_failback(make_group, translated):
    group = make_group(shares=2, ipv6=True)
    (first, second), node, outside = group.members, group.nodes[0], group.outside
    for member in group.members if translated else []:
        member.config.write_text(group.text.replace(
            "masquerade = yes", "masquerade = yes\nrule = rule family=ipv6 masquerade\n"
            f"forward-port = 2222/tcp:[{node.address6}]:22"))
    group.start()
    for share, sender in enumerate(group.nodes, 1):
        assert probe(sender, outside, SERVER6, 80).seen == (
            public_address6(share) if translated else sender.address6)
    assert probe(first, outside, SERVER6, 80).seen == "2001:db8:1::11"
    assert public_address6(1) in second.ha("status", None).stdout
    # The server speaks first, which only a copy lets it do.
    pairs = [connect(node, outside, SERVER6, 443)[::-1]]
    if translated:
        pairs += [connect(client, node, public_address6(1), 2222, listen_port=22)
                  for client in (outside, group.add_node("10.141.1.2", 1))]
    until(lambda: second.copies().count("ESTABLISHED") == len(pairs), "the copies")
    assert "fe80" not in second.copies() and "src=2001:db8:1::11 " not in second.copies()

    # The first is still on both networks, so only the announcements can move the neighbours.
    for change, holder in ("del", second), ("add", first):
        first.ip(f"route {change} default via {ROUTER6}")
        group.wait_for_holder(1, holder)
        for pair in pairs:
            chat(*pair)
    until(lambda: not second.conntrack(dport=443), "the old holder to forget")


def test_without_failback_a_holder_yields_only_when_it_cannot_serve(make_group):
    group = make_group(ipv6=True, settings="failback = off\n")
    first, second = group.members
    group.start(second).wait_for_holder(1, second)
    first.join()
    first.wait_until_fit()
    until(lambda: second.priority() > first.priority(), "the holder to outrank the first")
    second.ip(f"route del default via {ROUTER6}")
    group.wait_for_holder(1, first)
    assert "ip -6 route" in second.unfitness()
    # Now neither can route IPv6, and IPv4 must go on.
    first.ip(f"route del default via {ROUTER6}")
    until(lambda: second.priority() < first.priority() < IN_STEP, "the first to notice")
    assert probe(group.nodes[0], group.outside, SERVER, 80).seen == public_address(1)


def test_a_cut_sync_link_moves_nothing_is_shown_and_heals(make_group):
    group = make_group().start()
    first, second = group.members
    group.cut(first, ["eno3"])
    pulse = pulse_of(group, 1)
    until(lambda: "hears no other member" in second.unfitness(), "the standby to notice")
    assert roles(second, 1) == [("active", "unreachable"), ("unfit", "behind")]
    assert roles(first, 1) == [("active", "ok"), ("unknown", "unreachable")]
    assert not second.copies()
    assert pulse.take_gap() and not second.holds(1)

    group.mend(first, ["eno3"])
    second.wait_for_copies(1, 5)
    group.cut(first)
    group.wait_for_holder(1, second)
    pulse.check()


def test_a_standby_that_starts_late_learns_the_old_connections(make_group):
    group = make_group()
    first, second = group.members
    group.start(first)
    idle, pulse = connect(group.nodes[0], group.outside), pulse_of(group, 1)
    second.start()
    assert roles(first, 1) == [("active", "ok"), ("unfit", "stopped")]
    second.stop()
    second.join()
    second.wait_for_copies(1, 6)
    group.cut(first)
    group.wait_for_holder(1, second)
    pulse.check()
    for _ in "idle", "used":
        until(lambda: second.conntrack(sport=idle[0].getsockname()[1])[0].timeout > 86400,
              "the connection to have its long timeout")
        chat(*idle[::-1])


def test_three_gateways_share_the_nodes_and_lose_one(make_group):
    group = make_group(members=3, shares=3).start()
    first, second, third = group.members
    pulses = [pulse_of(group, 1, second), pulse_of(group, 2, third), pulse_of(group, 3, first)]
    for member, node in zip(group.members, group.nodes):
        until(lambda: {row["node"] for row in member.connections()} == {node.address},
              "each to have its own connections, and no others that it committed at the start")
        counters = member.counters()
        assert counters.total("eno1", "rx_packets") and counters.total("eno1", "tx_packets")

    for change, holder in (group.cut, third), (group.mend, second):
        change(second)
        for share, member in enumerate([first, holder, third], 1):
            group.wait_for_holder(share, member)
        for pulse in pulses:
            pulse.check()
    until(lambda: {row["node"] for row in third.connections()} == {group.nodes[2].address},
          "the stand-in to forget the others' connections")
    assert [pulse.finish() for pulse in pulses] == [4] * 3


def test_the_last_of_three_gateways_carries_all_connections(make_group):
    group = make_group(members=3, shares=3).start()
    first, second, third = group.members
    pulses = [pulse_of(group, 1, second), pulse_of(group, 2, third), pulse_of(group, 3)]
    group.cut(first)
    group.wait_for_holder(1, second)
    pulses[0].check()
    group.cut(second)
    for share, pulse in enumerate(pulses, 1):
        group.wait_for_holder(share, third)
        pulse.check()


def test_a_gateway_that_has_lost_the_addresses_forwards_nothing_with_them(make_group):
    group = make_group()
    member, node, outside = group.members[0], group.nodes[0], group.outside
    group.start(member)
    flow = UdpFlow(node, outside)
    flow.exchange()
    for host, address, device in (node, inside_address(1), "eno2"), (outside, flow.seen[0], "eno1"):
        host.ip(f"neigh replace {address} lladdr {mac(member, device).hex(':')} dev eth0")
    member.stop_helper("keepalived")
    assert not flow.send() and not flow.reply() and probe(node, outside, SERVER, 80) == "drop"
    assert member.counters()["events.ha_not_held"] >= 3


def test_what_arrives_before_its_copy_is_dropped_without_an_answer(make_group):
    group = make_group()
    member, node, outside = group.members[0], group.nodes[0], group.outside
    # With keepalived's heartbeats, a capture would never fall silent.
    member.start()
    member.ip(f"addr add {inside_address(1)}/16 dev eno2",
              f"addr add {public_address(1)}/24 dev eno1")
    ends, flow = connect(node, outside), UdpFlow(node, outside)
    flow.exchange()
    member.run("conntrack -F")
    captures = [Capture(node), Capture(outside)]
    for end in ends:
        end.send(b"early")
    assert not flow.reply()
    assert not captures[1].drain(src=public_address(1)) and not captures[0].drain(src=SERVER)


def test_a_hairpin_that_sends_before_its_copy_is_not_reset(make_group):
    group = make_group(inside_zone="trusted")
    member, server, client = group.members[0], group.nodes[0], group.add_node("10.141.1.2", 1)
    member.ip(f"addr add {inside_address(1)}/16 dev eno2",
              f"addr add {public_address(1)}/24 dev eno1")
    member.start()
    member.gwctl(f"zone add external --forward-port 2222/tcp:{server.address}:22")
    member.gwctl("zone add trusted --target accept")
    hairpin = connect(client, server, public_address(1), 2222, listen_port=22)
    # A connection to the host itself has no copy to wait for.
    own = connect(server, member, inside_address(1), 2049)[0]
    member.run("conntrack -F")
    captures = [Capture(client), Capture(server)]
    for end in hairpin:
        end.send(b"early")
    until(lambda: member.counters()["events.ha_unknown_tcp"] >= 2, "the drops")
    assert not captures[0].drain(src=public_address(1))
    assert not captures[1].drain(src=inside_address(1))
    own.send(b"late")
    until(lambda: member.conntrack(dport=2049), "the host to pick it up")


def test_the_sync_port_is_open_to_members_on_the_sync_link_alone(make_group):
    group = make_group(inside_zone="trusted")
    (first, second), node = group.members, group.nodes[0]
    for member in first, second:
        member.start()
        member.gwctl("zone add external --target accept")

    def verdict(sender, address, port=SYNC_PORT, **options):
        return probe(sender, second, address, port, "udp", **options)
    assert verdict(first, second.sync_address) == "accept"
    assert verdict(first, second.sync_address, SYNC_PORT + 2) == "reject"
    first.ip("addr add 192.168.255.9/24 dev eno3")
    assert verdict(first, second.sync_address, source="192.168.255.9") == "drop"
    first.gwctl("zone add public --masquerade")
    node.ip(f"route add 192.168.255.0/24 via {first.address}")
    assert verdict(node, second.address) == verdict(node, second.sync_address) == "drop"
    assert verdict(group.outside, "198.51.100.12") == verdict(second, "127.0.0.1") == "drop"


def test_a_login_user_cannot_speak_as_a_member(make_group):
    if not has_other_users():
        pytest.skip("this user namespace has only one user")
    first = make_group().members[0]
    first.start()
    send = ["bash", "-c", f"echo >/dev/udp/192.168.255.2/{SYNC_PORT}"]
    first.run(send)
    assert "not permitted" in first.run(send, status=1, user=65534).stderr


def test_heartbeats_are_heard_on_the_inside_alone(make_group):
    group = make_group()
    member = group.members[0]
    member.start()
    listener = member.open_socket(socket.AF_INET, socket.SOCK_RAW, 112)
    for sender, own in (group.outside, "198.51.100.11"), (group.nodes[0], member.address):
        listener.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP,
                            socket.inet_aton("224.0.0.18") + socket.inet_aton(own))
        sock = sender.open_socket(socket.AF_INET, socket.SOCK_RAW, 112)
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"eth0")
        sock.sendto(sender.name.encode(), ("224.0.0.18", 0))
    assert listener.recv(99).endswith(group.nodes[0].name.encode())


def test_only_its_own_unedited_files_are_written_over(make_group):
    member = make_group().members[0]
    member.start()
    keepalived, conntrackd = member.files.values()
    keepalived.write_text("vrrp_instance theirs {}\n")
    assert "was not written by gwctl" in member.ha("write", 1).stderr and not conntrackd.exists()
    keepalived.unlink()
    assert "would be written" in member.ha("write --check").stdout and not conntrackd.exists()
    member.ha("write")
    assert member.ha("write").stdout.count("up to date") == 2

    member.gwctl("ha add --heartbeat 500")
    assert "keepalived's file does not match" in member.ha("status", 1).stdout
    assert member.ha("write").stdout.count("wrote") == 1
    edited = keepalived.read_text().replace("fall 2", "fall 3")
    keepalived.write_text(edited)
    assert "was edited" in member.ha("write", 1).stderr and keepalived.read_text() == edited


def test_a_packages_example_is_replaced_unless_it_was_edited(make_group, tmp_path):
    if not shutil.which("dpkg-query"):
        pytest.skip("it needs dpkg")
    member = make_group().members[0]
    member.start()
    file, example = member.files["conntrackd"], "General {\n}\n"
    (tmp_path / "status").write_text(
        "Package: conntrackd\nStatus: install ok installed\nVersion: 1\nArchitecture: all\n"
        f"Conffiles:\n {file} {hashlib.md5(example.encode()).hexdigest()}\n")
    file.write_text(example + "# mine\n")
    member.ha("write", 1, DPKG_ADMINDIR=str(tmp_path))
    file.write_text(example)
    member.ha("write", DPKG_ADMINDIR=str(tmp_path))
    assert "ALARM" in file.read_text() and file.with_suffix(".conf.dist").read_text() == example


def test_no_file_is_written_that_would_take_the_hosts_only_address(make_group):
    member = make_group().members[0]
    member.config.write_text(member.config.read_text().replace(public_address(1), "198.51.100.11"))
    member.start()
    assert "eno1 has only floating addresses" in member.ha("write", 1).stderr
    member.ip("addr add 198.51.100.21/24 dev eno1")
    member.ha("write")


def test_an_interface_that_is_not_there_is_named(make_group):
    member = make_group().members[0]
    member.start()
    member.gwctl("ha add --inside eon2")
    assert "no interface eon2" in member.ha("write", 1).stderr
    assert "no interface eon2" in member.ha("status", 1).stdout
    member.ha("write --member head1")


GOOD = """[zone external]
interface = eno1
masquerade = yes
[ha]
inside = eno2
outside = eno1
sync = eno3
member = a 192.168.255.1
member = b 192.168.255.2
share = a 10.141.255.1/16 198.51.100.101/24 10.141.1.0/24
share = b 10.141.255.2/16 198.51.100.102/24
"""
MISTAKES = [
    ("sync = eno3", "sync = eno2", 7, "of its own"),
    ("sync = eno3", "sync = eno+", 7, "one interface"),
    ("sync = eno3", "sync = e{$x}", 7, "one interface"),
    ("sync = eno3", "heartbeat = 0.2", 7, "milliseconds"),
    ("sync = eno3", "", 5, "needs sync"),
    ("outside = eno1", "outside = eno4", 6, "does not masquerade"),
    ("masquerade = yes", "masquerade = yes\nsnat = 198.51.100.7", 7, "has snat"),
    ("b 192.168.255.2", "b 192.168.255.1", 9, "same name or address"),
    ("b 192.168.255.2", "b", 9, "its address"),
    ("b 192.168.255.2", "b fd00::2", 9, "IPv4"),
    ("share = b", "share = c", 11, "no member c"),
    ("255.2/16", "255.2", 11, "length"),
    ("255.2/16", "254.1/16", 11, "VRRP ID"),
    ("255.2/16", "255.0/16", 11, "VRRP ID"),
    ("100.102/24", "100.101/24", 11, "its own"),
    ("198.51.100.102/24", "10.141.0.7/24", 11, "inside subnet"),
    (" 10.141.1.0/24", "", 11, "same nodes"),
    ("1.0/24", "1.0/24 fd00::/64", 10, "two floating IPv6 addresses"),
    ("102/24", "102/24 fd00::1/64", 11, "before any prefix"),
    ("102/24", "102/24 fd00:1::/64 fd00:2::/64", 11, "before any prefix"),
    ("102/24", "102/24 fd00::1/64 fe80::1/64", 11, "link-local"),
    ("102/24", "102/24 fd00::1/64 fd00::2/64", 11, "inside subnet"),
]


def test_a_mistake_is_refused_with_its_line(gateway):
    for old, new, line, cause in MISTAKES:
        gateway.config.write_text(GOOD.replace(old, new))
        complaint = gateway.gwctl("reload", 1).stderr
        assert f"gwnat.conf:{line}: " in complaint and cause in complaint, (new, complaint)
    gateway.config.write_text(GOOD.replace("\n", "  # why\r\n").replace("/24 ", "/24, "))
    gateway.gwctl("reload")
    assert gateway.json("ha show")["member"] == ["a 192.168.255.1", "b 192.168.255.2"]
    assert "no member's address" in gateway.gwctl("ha", 1).stderr
