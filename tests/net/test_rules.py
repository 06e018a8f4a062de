"""Rich rules, ICMP blocks and conntrack helpers."""
import socket
import struct

import pytest

from lib.network import INSIDE, INSIDE6, PUBLIC, SERVER
from lib.traffic import connect, probe
from lib.wire import Capture

pytestmark = pytest.mark.quick

NFLOG_GROUP = 5


def add_rules(gateway, *rules, where="zone add public"):
    gateway.gwctl([*where.split(), *(f"--rule=rule {rule}" for rule in rules)])


def pings(host, address):
    return host.run(f"ping -c1 -W2 {address}", status=None).returncode == 0


def test_deny_beats_allow_and_priority_beats_both(gateway, node):
    for rule, verdict in [("port port=80 protocol=tcp accept", "accept"),
                          ("source address=10.141.0.0/24 drop", "drop"),
                          ("priority=-1 service name=http reject", "reject"),
                          ("priority=-2 protocol value=tcp accept", "accept")]:
        add_rules(gateway, rule)
        assert probe(node, gateway, INSIDE, 80) == verdict, rule


def test_a_positive_priority_follows_the_zones_items(gateway, node):
    add_rules(gateway, "priority=1 drop")
    assert [probe(node, gateway, INSIDE, port) for port in (22, 80)] == ["accept", "drop"]


@pytest.mark.parametrize("source", ["address=10.141.0.1", "ipset=admins"])
def test_a_source_can_be_negated(gateway, node, node2, source):
    gateway.gwctl("set add admins --entry 10.141.0.1")
    add_rules(gateway, f"source not {source} service name=ssh reject")
    assert probe(node, gateway, INSIDE, 22) == "accept"
    assert probe(node2, gateway, INSIDE, 22) == "reject"


def test_a_set_serves_both_families_and_follows_its_entries(gateway, node):
    gateway.gwctl(f"set add here --entry {INSIDE}")
    add_rules(gateway, "destination ipset=here port port=80 protocol=tcp accept")
    assert [probe(node, gateway, to, 80) for to in (INSIDE, INSIDE6)] == ["accept", "reject"]
    gateway.gwctl(f"set add here --entry {INSIDE6}")
    assert probe(node, gateway, INSIDE6, 80) == "accept"
    assert "in use" in gateway.gwctl("set delete here", status=1).stderr


def test_a_limit_lets_only_its_burst_through(gateway, node):
    add_rules(gateway, "port port=80-89 protocol=tcp accept limit value=1/h burst=2")
    assert [probe(node, gateway, INSIDE, port) for port in (80, 81, 82)] == [
        "accept", "accept", "reject"]


@pytest.mark.parametrize("answer, wanted", [
    ("", {"icmp_code": 3}), ("type=icmp-host-prohibited", {"icmp_code": 10}),
    ("type=tcp-reset", {"flags": 0x14})])
def test_a_reject_answers_as_told(gateway, node, answer, wanted):
    add_rules(gateway, f"family=ipv4 service name=ssh reject {answer}")
    capture = Capture(node)
    assert probe(node, gateway, INSIDE, 22) == "reject"
    assert capture.first(src=INSIDE, **wanted)


def test_a_mark_is_set_before_routing(nat, node, outside):
    nat.ip("rule add fwmark 0x13 prohibit")
    add_rules(nat, "priority=-1 mark set=0x11", "port port=80 protocol=tcp mark set=0x2/0xff",
              where="zone add internal")
    assert [probe(node, outside, SERVER, port) for port in (80, 81)] == ["reject", "accept"]


@pytest.mark.parametrize("value, mss", [("1000", 1000), ("pmtu", 1360)])
def test_the_mss_is_clamped(nat, node, outside, value, mss):
    nat.ip("link set eno1 mtu 1400")
    add_rules(nat, f"tcp-mss-clamp value={value}",
              where="policy add out --from internal --to external --target accept")
    capture = Capture(outside)
    connect(node, outside)
    assert struct.pack("!BBH", 2, 4, mss) in capture.next(src=PUBLIC, protocol="tcp").segment[20:]


def test_nflog_reports_with_its_prefix_and_limit(gateway, node):
    log = gateway.open_socket(socket.AF_NETLINK, socket.SOCK_RAW, 12)
    configure = struct.pack("IHHII", 28, 0x401, 1, 0, 0) + struct.pack("!BBH", 0, 0, NFLOG_GROUP)
    log.send(configure + struct.pack("HHBxxx", 5, 1, 1))  # binds the group
    add_rules(gateway, f"port port=80 protocol=udp nflog group={NFLOG_GROUP} queue-size=1 "
                       "prefix='100% a #b' limit value=1/d burst=1 drop")
    assert [probe(node, gateway, INSIDE, 80, "udp") for _ in range(2)] == ["drop"] * 2
    assert log.recv(65536).count(b"100% a #b\0") == 1
    log.setblocking(False)
    with pytest.raises(BlockingIOError):
        log.recv(65536)


@pytest.mark.parametrize("address", [INSIDE, INSIDE6])
def test_an_icmp_type_is_blocked_or_alone_allowed(gateway, node, address):
    for change, answers in [("add public --icmp-block echo-request", False),
                            ("add public --icmp-block-inversion", True),
                            ("remove public --icmp-block echo-request", False)]:
        gateway.gwctl(f"zone {change}")
        assert pings(node, address) == answers, change


@pytest.mark.parametrize("helper, verdict", [
    ("--helper ftp", "accept"), ("--module nf_conntrack_ftp", "accept"), ("", "reject")])
def test_a_helper_lets_the_data_connection_in(gateway, node, helper, verdict):
    gateway.gwctl(f"service add files --port 2121/tcp {helper}")
    gateway.gwctl("zone add public --service files")
    client, server = connect(node, gateway, INSIDE, 2121)
    for sender, receiver, line in [
            (server, client, "220 hello"), (client, server, "PASV"),
            (server, client, f"227 Entering Passive Mode ({INSIDE.replace('.', ',')},156,64)")]:
        sender.send(f"{line}\r\n".encode())
        receiver.recv(99)
    assert probe(node, gateway, INSIDE, 156 * 256 + 64) == verdict


def test_nft_can_print_and_reload_every_kind_of_rule(network, nat, node, outside):
    nat.gwctl("set add s --entry 10.0.0.0/8")
    nat.gwctl("settings --log-denied unicast")
    nat.gwctl("service add files --port 21/tcp --helper ftp")
    nat.gwctl("zone add external --snat 198.51.100.8-198.51.100.9 --service files --no-fastpath "
              "--forward-port 1-2/tcp:10.141.0.1:3-4 --forward-port 5/udp::6 "
              "--icmp-block host-unreachable")
    add_rules(nat, "source not ipset=s audit log prefix=x level=info reject type=tcp-reset",
              "family=ipv6 protocol value=gre reject type=no-route", "tcp-mss-clamp",
              "source mac=02:00:00:00:00:01 mark set=1/2 limit value=3/m",
              where="zone add external")
    listing = nat.listing()
    copy = network.add_host("copy")
    copy.nft(listing)
    assert len(copy.run("nft list ruleset").stdout.splitlines()) == len(listing.splitlines())
