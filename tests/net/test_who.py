"""The NAT log in the real journald, and gwctl who."""
import os
import signal
import socket
import time

import pytest

from lib import crowd
from lib.daemons import Journal
from lib.network import PUBLIC, PUBLIC6, ROUTER, SERVER, SERVER6
from lib.page import Page
from lib.traffic import UdpFlow
from lib.wait import PATIENCE, until

PORT = 5000
OLD_RECORD = f"""MESSAGE_ID=6f0d1c5ba7e44b0c9d53e1a2c84f7b31
PRIORITY=6
MESSAGE=start
GWNAT_EVENT=start
GWNAT_ID=0000000000000001
GWNAT_PROTOCOL=udp
GWNAT_NODE=10.141.0.1
GWNAT_NODE_PORT={PORT}
GWNAT_PUBLIC={PUBLIC}
GWNAT_PUBLIC_PORT={PORT}
GWNAT_REMOTE={SERVER}
GWNAT_REMOTE_PORT=53
GWNAT_START_USEC={{start}}
"""


def start_logging(gateway, settings="", systemd=252):
    journal = Journal(gateway, settings).start()
    gateway.start_masquerading()
    journal.put_in_unit(gateway.daemon.pid, systemd)
    gateway.gwctl("settings --nat-log on")
    # This waits its turn behind the log's roll call, which would record a new flow a second time.
    gateway.connections()
    return journal


@pytest.fixture
def journal(network):
    return start_logging(network.gateway)


def settle(gateway):
    until(lambda: not gateway.ask("status")["nat_log"]["delay_usec"], "the log to be read back",
          12 * PATIENCE)


def doubts(gateway, port, at, status=None):
    return [doubt["cause"]
            for doubt in gateway.json(f"who {PUBLIC}:{port} --at {at}", status)["incomplete"]]


def translate(network, count):
    """In portions that conntrack's socket holds."""
    for first in range(0, count, 5000):
        crowd.send_flows(network, ((0, 2000 + number, 9)
                                   for number in range(first, min(count, first + 5000))))
        network.gateway.ask("nodes")


def records(journal, event, count):
    return until(lambda: (found := journal.entries(f"GWNAT_EVENT={event}")) and len(found) >= count
                 and found, f"{count} records of {event}")


def next_second():
    """Returns a second that begins after all that has happened, and waits until it is over."""
    second = int(time.time()) + 1
    time.sleep(second + 1 - time.time())
    return second


def test_the_log_is_off_until_asked_for(network):
    journal, gateway = Journal(network.gateway).start(), network.gateway
    gateway.start()
    gateway.masquerade()
    UdpFlow(network.node, network.outside, source_port=PORT).exchange()
    assert gateway.json(f"who {PUBLIC}:{PORT}")["node"] == network.node.address
    assert "--nat-log on" in gateway.gwctl(f"who {PUBLIC}:{PORT} --at now", status=1).stderr
    assert not journal.entries("SYSLOG_IDENTIFIER=gwnat-nat")


def test_a_port_that_changed_hands_is_told_by_the_time(journal, network, node, node2, outside):
    gateway, held = network.gateway, {}
    for host in node, node2:
        UdpFlow(host, outside, port=53, source_port=PORT).exchange()
        held[host.address] = next_second()
        gateway.run("conntrack -F")
    end = records(journal, "end", 2)[0]
    assert end.items() >= {
        "GWNAT_NODE": node.address, "GWNAT_PUBLIC": PUBLIC, "GWNAT_PUBLIC_PORT": f"{PORT}",
        "GWNAT_REMOTE": SERVER, "GWNAT_REMOTE_PORT": "53", "GWNAT_OUT_BYTES": "92"}.items()
    assert gateway.json(f"who {PUBLIC}:{PORT}")["node"] == node2.address

    gateway.stop()
    for address, second in held.items():
        [translation] = gateway.json(f"who {PUBLIC}:{PORT} --at @{second}")["translations"]
        assert translation["node"] == address and translation["start"] and translation["end"]
        assert not doubts(gateway, PORT, f"@{second}")
    assert "no node" in gateway.gwctl(f"who {PUBLIC}:{PORT} --at '1h ago'", status=1).stderr


def test_two_nodes_on_one_port_are_told_by_the_remote(journal, network, node, node2, outside):
    UdpFlow(node, outside, SERVER, 53, source_port=PORT).send()
    UdpFlow(node2, outside, ROUTER, 54, source_port=PORT).send()
    UdpFlow(node2, outside, SERVER6, 53, source_port=PORT).send()
    records(journal, "start", 3)
    gateway = network.gateway
    assert gateway.json(f"who {PUBLIC}:{PORT} --at now")["node"] is None
    assert gateway.json(f"who {PUBLIC}:{PORT} --at now --remote {ROUTER}")["node"] == node2.address
    assert node2.address6 in gateway.gwctl(f"who [{PUBLIC6}]:{PORT} --at now").stdout


def test_only_what_outlives_a_pause_is_believed_after_it(journal, network, node, node2, outside):
    gateway = network.gateway
    UdpFlow(node, outside, port=53, source_port=PORT).send()
    UdpFlow(node2, outside, port=54, source_port=PORT + 1).send()
    records(journal, "start", 2)
    gateway.stop()
    gateway.run("conntrack -D -p udp --dport 53")
    paused = next_second()
    gateway.start()
    records(journal, "start", 3)
    later = next_second()

    assert "was off" in gateway.gwctl(f"who {PUBLIC}:{PORT} --at @{paused}", status=1).stderr
    gateway.gwctl(f"who {PUBLIC}:{PORT} --at @{later}", status=1)
    for second in paused, later:
        [held] = gateway.json(f"who {PUBLIC}:{PORT + 1} --at @{second}")["translations"]
        assert held["node"] == node2.address


def test_a_user_cannot_forge_a_record(journal, network, node, outside):
    UdpFlow(node, outside, source_port=PORT).send()
    [start] = records(journal, "start", 1)
    forgery = "".join(f"{key}={value.replace(node.address, '10.141.6.6')}\n"
                      for key, value in start.items() if not key.startswith("_"))
    network.gateway.run("logger --journald", forgery, user=65534)
    records(journal, "start", 2)
    assert network.gateway.json(f"who {PUBLIC}:{PORT} --at now")["node"] == node.address


def test_a_stalled_journal_holds_nothing_up_and_misses_nothing(journal, network):
    journal.process.send_signal(signal.SIGSTOP)
    crowd.send_flows(network, ((0, 2000 + number, 9) for number in range(2000)))
    network.gateway.gwctl("zone add internal --port 1/tcp")
    until(lambda: doubts(network.gateway, 3999, "now") == ["behind"], "who to notice")
    journal.process.send_signal(signal.SIGCONT)
    settle(network.gateway)
    assert journal.count("GWNAT_EVENT=start") == 2000
    assert not doubts(network.gateway, 3999, "now", status=0)


def test_the_unit_lifts_the_rate_limit_that_journald_ships_with(journal, network):
    translate(network, 60002)
    settle(network.gateway)
    assert journal.count("GWNAT_EVENT=start", "_SYSTEMD_UNIT=gwnatd.service") == 60002
    assert network.gateway.counters()["events.nat_log_lost"] == 0


@pytest.mark.parametrize("settings", ["RateLimitBurst=100\nRateLimitIntervalSec=1h\n",
                                      "MaxLevelStore=notice\n"], ids=["limit", "level"])
def test_what_journald_drops_is_counted_and_told(network, settings):
    gateway = network.gateway
    journal = start_logging(gateway, settings, systemd=239)
    gateway.expect_warning("journald did not store")
    translate(network, 2000)
    settle(gateway)
    lost = 2000 - journal.count("GWNAT_EVENT=start")
    assert gateway.counters()["events.nat_log_lost"] == lost > 0
    answer = gateway.json(f"who {PUBLIC}:3999 --at now", status=1)
    assert (answer["lost"], answer["incomplete"][0]["cause"]) == (lost, "lost")

    # These are still to be read back when the daemon stops.
    gateway.run("conntrack -F")
    gateway.stop()
    assert gateway.json(f"who {PUBLIC}:3999 --at now", status=1)["lost"] == lost + 2000


def test_a_death_is_told(journal, network, node, outside):
    gateway = network.gateway
    settle(gateway)
    gateway.kill()
    UdpFlow(node, outside, source_port=PORT).send()
    gateway.run("conntrack -F")
    dead = next_second()
    assert doubts(gateway, PORT, f"@{dead}", status=1) == ["broken-off"]
    gateway.start()
    settle(gateway)
    assert doubts(gateway, PORT, f"@{dead}", status=1) == ["broken-off"]
    assert not doubts(gateway, PORT, f"@{next_second()}", status=1)


def test_a_vacuumed_journal_is_told(journal, network, node, node2, outside):
    gateway = network.gateway
    UdpFlow(node, outside, source_port=PORT).send()
    then = next_second()
    settle(gateway)
    assert not doubts(gateway, PORT, f"@{then}", status=0)
    journal.journalctl("--rotate")
    journal.journalctl("--vacuum-size=1")
    UdpFlow(node2, outside, port=54, source_port=PORT + 1).send()
    settle(gateway)
    later = next_second()
    for second in then, later:
        assert doubts(gateway, PORT, f"@{second}", status=1) == ["rotated"]
    assert not doubts(gateway, PORT + 1, f"@{later}", status=0)


def test_the_log_of_release_0_2_is_read_with_its_losses(network):
    gateway = network.gateway
    journal = Journal(gateway, "RateLimitBurst=1\nRateLimitIntervalSec=1s\n").start()
    journal.put_in_unit(os.getpid(), systemd=239)
    writer = gateway.open_socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    with gateway.namespace.entered():
        writer.connect("/run/systemd/journal/socket")
    record = OLD_RECORD.format(start=time.time_ns() // 1000).encode()
    [note, *_] = until(lambda: [writer.send(record) for _ in range(50)]
                       and journal.entries("MESSAGE_ID=a596d6fe7bfa4994828e72309e95d61e"),
                       "journald to tell of its limit")
    answer = gateway.json(f"who {PUBLIC}:{PORT} --at now")
    assert answer["node"] == "10.141.0.1" and answer["lost"] >= int(note["N_DROPPED"])


def test_lost_records_are_counted_and_told(journal, network, node, outside):
    gateway = network.gateway
    records(journal, "resumed", 1)
    journal.process.terminate()
    journal.process.wait()
    crowd.send_flows(network, ((0, 2000 + number, 9) for number in range(7)))
    until(lambda: gateway.counters()["events.nat_log_lost"] == 7, "the losses to be counted")
    journal.start()
    until(lambda: not gateway.run("logger --socket-errors=on -u /run/systemd/journal/socket up",
                                  status=None).returncode, "journald to listen")
    UdpFlow(node, outside, source_port=PORT).send()
    records(journal, "start", 1)
    assert "lost 7 records" in gateway.gwctl(f"who {PUBLIC}:2000 --at now", status=1).stderr


@pytest.mark.parametrize("time_given, understood", [
    ("2026-03-17 14:05", "2026-03-17T14:05:00+0100"),
    (" 2026-07-01t14:05:20.123z ", "2026-07-01T16:05:20+0200"),
    ("2026-03-17T14:05:20-05:00", "2026-03-17T20:05:20+0100"),
    ("17/Mar/2026:14:05:20 +0000", "2026-03-17T15:05:20+0100"),
    ("2026-03-17 14:05 utc", "2026-03-17T15:05:00+0100"),
    ("@1773752720", "2026-03-17T14:05:20+0100"),
    ("Tue, 17 Mar 2026 14:05:20 -0100", "2026-03-17T16:05:20+0100"),
    ("Jan  1 00:00:00", "-01-01T00:00:00+0100"),
    ("2025-10-26 02:30", "came twice"), ("2026-03-29 02:30", "no such time"),
    ("2026-02-30 10:00Z", "no such time"), ("2026-03-17 14:05 CET", "a zone is UTC"),
    ("03/17/2026", "such as"), ("1405", "such as"), ("2999-01-01", "yet to come")])
def test_times_are_read_as_people_write_them(network, time_given, understood):
    done = network.gateway.gwctl(
        ["who", f"{PUBLIC}:1", "--at", time_given, "--directory", network.gateway.path(".")],
        status=1 if understood[-1].isdigit() else 2,
        env=dict(os.environ, TZ="CET-1CEST,M3.5.0,M10.5.0/3"))
    assert understood in done.stderr


def found(gateway, question, status=0):
    return [(row["node"], row["remote_port"], row["live"])
            for row in gateway.json(f"who {question}", status)["translations"]]


def test_a_complaint_without_a_port_is_traced(journal, network, node, node2, outside):
    gateway = network.gateway
    UdpFlow(node, outside, SERVER, 53).send()
    UdpFlow(node2, outside, SERVER, 54).send()
    UdpFlow(node2, outside, SERVER6, 55).send()
    gateway.run("conntrack -D -p udp --dport 53")
    second = next_second()
    UdpFlow(node, outside, ROUTER, 56).send()
    gateway.run("conntrack -D -p udp --dport 54")
    records(journal, "end", 2)
    early, long = (node.address, 53, False), (node2.address, 54, False)
    live, late = (node2.address6, 55, True), (node.address, 56, True)
    for question, rows in {
            PUBLIC: [early, long, late], f"--remote {SERVER}": [early, long],
            f"--remote ::ffff:{SERVER}": [early, long],
            f"--remote [{SERVER6}]:55": [live], "--remote 203.0.113.0/24:54": [long],
            f"--node {node.address}": [early, late], f"--since @{second}": [long, live, late],
            f"--until @{second}": [early, long, live]}.items():
        assert found(gateway, question) == rows, question
    span = f"--since @{second} --until @{second}"
    assert found(gateway, span) == [long, live] and not gateway.json(f"who {span}")["incomplete"]
    gateway.stop()
    assert [row[1] for row in found(gateway, span)] == [54, 55]
    assert [doubt["cause"] for doubt in gateway.json(f"who --since @{second}")["incomplete"]] == [
        "off"]
    for question in "", f"--since @{second} --until @1000", "--at now --since now", f"{PUBLIC}:0":
        gateway.gwctl(f"who {question}", status=2)


def test_a_ping_is_found_by_its_identifier(journal, network, node, node2, outside):
    gateway = network.gateway
    for host, server in (node, SERVER), (node2, SERVER), (node, SERVER6):
        six = ":" in server
        sock = host.open_socket(socket.AF_INET6 if six else socket.AF_INET, socket.SOCK_RAW,
                                socket.IPPROTO_ICMPV6 if six else socket.IPPROTO_ICMP)
        sock.sendto(b"\x80\0\0\0\x12\x34\0\0" if six else b"\x08\0\xe5\xcb\x12\x34\0\0",
                    (server, 0))
    records(journal, "start", 3)
    [second] = gateway.json(f"who --node {node2.address}")["translations"]
    assert second["node_port"] == 0x1234 != second["public_port"]
    for options in "", "--at now":
        assert [gateway.json(f"who {public} {options}")["node"] for public in (
            f"{PUBLIC}:{0x1234}", f"{PUBLIC}:{second['public_port']}",
            f"[{PUBLIC6}]:{0x1234}")] == [node.address, node2.address, node.address6]
    for line in Page("tasks/trace-a-connection").blocks("Search without a port")[0][1].splitlines():
        gateway.run(["sh", "-c", line])
