"""Ways in which fast paths have let conntrack's entries die, linger or miscount."""
import re
import socket
import time

import pytest

from lib import conntrack, packet
from lib.genl import ModuleSocket
from lib.network import PUBLIC, SERVER
from lib.packet import ACK, FIN, RST
from lib.traffic import Transfer, UdpFlow, chat, connect, repeating, reset
from lib.wait import until
from lib.wire import Capture, Injector, mac

pytest_plugins = ["lib.oracle"]

PORT = 7000
SILENCE = 3  # seconds: longer than a busy lease, and the reaper's visit after it


def set_conntrack(gateway, **values):
    gateway.set_sysctls({f"net.netfilter.nf_conntrack_{name}": v for name, v in values.items()})


def the_entry(gateway):
    [entry] = gateway.conntrack(protocol="tcp", dport=PORT)
    return entry


def count(host, hook, match):
    """Returns a function that reads the counter."""
    host.nft(f"""table inet t {{ counter n {{}}
                     chain c {{ type filter hook {hook} priority 0; {match} counter name n; }}
                 }}""")
    return lambda: host.nft_counter("t", "n")


def test_idle_death(subject):
    timeout = 1000
    set_conntrack(subject.gateway, tcp_timeout_established=timeout)
    client, server = subject.connection(port=PORT)
    start = time.monotonic()
    subject.fast(lambda: chat(client, server, rounds=40, size=8000))

    time.sleep(SILENCE)

    left = the_entry(subject.gateway).timeout
    # A lease is granted up to 12 seconds before its last packet.
    assert timeout - (time.monotonic() - start) - 12 <= left < timeout
    chat(server, client)
    until(lambda: timeout - 60 < the_entry(subject.gateway).timeout <= timeout, "a full timeout")


@pytest.mark.timed
def test_busy_death(subject, node, outside):
    gateway, timeout = subject.gateway, 2
    opened = count(gateway, "forward", "ct state new")
    set_conntrack(gateway, tcp_timeout_established=timeout, udp_timeout=timeout,
                  udp_timeout_stream=timeout)
    flow, ends, seen = UdpFlow(node, outside), connect(node, outside), set()

    def talk():
        flow.exchange()
        seen.add(flow.seen)
        chat(*ends, rounds=1, size=64)

    with repeating(talk, pause=0.02):
        subject.fast(lambda: time.sleep(6 * timeout))
        assert sorted(entry.protocol for entry in gateway.conntrack(dst=SERVER)) == ["tcp", "udp"]
    assert opened()["packets"] == 2 and len(seen) == 1


def test_lingering(subject, node, outside):
    connections = [connect(node, outside) for _ in range(24)]
    subject.fast(lambda: [chat(*ends, rounds=2) for ends in connections])

    for number, ends in enumerate(connections):
        first, second = ends[::1 if number & 1 else -1]
        if number & 2:
            reset(first)
        else:
            first.close()
            assert second.recv(1) == b""
        second.close()

    until(lambda: {entry.state for entry in subject.gateway.conntrack(protocol="tcp")} <=
          {"TIME_WAIT", "CLOSE"}, "every entry to close")


@pytest.mark.parametrize("state", ["busy", "idle"])
def test_forged_close(subject, node, outside, state):
    gateway, captures = subject.gateway, (Capture(outside), Capture(node))
    client, server = ends = subject.connection(port=PORT)
    forgeries = []
    for sock, host, device, capture in zip(ends, (node, outside), ("eno2", "eno1"), captures):
        last, injector = capture.drain(0, protocol="tcp")[-1], Injector(host, mac(gateway, device))
        forgeries += [(injector, packet.tcp(sock.getsockname(), sock.getpeername(), flags,
                                            last.seq + (1 << 30), last.ack))
                      for flags in (RST, FIN | ACK)]

    if state == "busy":
        transfer = subject.upload(ends)
    else:
        subject.fast(lambda: chat(*ends, rounds=40))
        time.sleep(SILENCE)
    for injector, forgery in forgeries:
        injector.send(forgery)
        assert the_entry(gateway).state == "ESTABLISHED"
        if state == "busy":
            subject.goes_on_fast(transfer)

    if state == "busy":
        transfer.finish()
    subject.fast(lambda: chat(server, client))


def test_reuse(subject):
    for order in 1, -1, 1:
        first, second = subject.connection(port=PORT, source_port=40000)[::order]
        first.shutdown(socket.SHUT_WR)
        assert second.recv(1) == b""
        assert Transfer(second, first, size=1 << 18).finish() == 1 << 18
        second.close()
        assert first.recv(1) == b""
        first.close()
        until(lambda: the_entry(subject.gateway).state == "TIME_WAIT", "the entry to close")


@pytest.mark.races
def test_counters(subject, node, outside):
    gateway = subject.gateway
    set_conntrack(gateway, acct=1)
    arrived = [count(host, "prerouting", "meta l4proto tcp") for host in (outside, node)]
    ends, total = connect(node, outside, port=PORT), [0, 0]

    def read_and_zero():
        entries = map(conntrack.parse, gateway.run("conntrack -L -z").stdout.splitlines())
        [entry] = [entry for entry in entries if entry.protocol == "tcp"]
        total[0] += entry.bytes
        total[1] += entry.reply_bytes

    def upload():
        with repeating(read_and_zero, pause=0.1):
            Transfer(*ends, size=100 * 10**6).finish()
    subject.fast(upload)

    until(lambda: read_and_zero() or total == [read()["bytes"] for read in arrived],
          "conntrack's counts to match the far ends'")
    assert total[0] > 100 * 10**6


@pytest.mark.parametrize("loaded", ["first", "last"])
def test_event_slot(subject, module, node, outside, loaded):
    gateway = subject.gateway
    events = gateway.path("events")
    if loaded == "last":
        module.unload()
    with events.open("w") as output:
        gateway.spawn("conntrack -E", stdout=output, stderr=output)
    until(lambda: UdpFlow(node, outside).send() and "[NEW]" in events.read_text(), "a first event")
    if loaded == "last":
        module.load()

    reset(subject.connection(port=PORT)[0])
    gateway.run("conntrack -D -p tcp")

    def reported():
        return re.findall(rf"\[(\w+)\] tcp +6 (?:\d+ )?([A-Z_]*).*dport={PORT}", events.read_text())
    until(lambda: "DESTROY" in dict(reported()), "the last event")
    assert {("NEW", "SYN_SENT"), ("UPDATE", "ESTABLISHED"), ("UPDATE", "CLOSE")} <= set(reported())


def set_machine_sysctl(host, name, value):
    """For the settings that only the VM's first namespace has. It is restored at the end."""
    command = "nsenter --net=/proc/1/ns/net {} /proc/sys/" + name.replace(".", "/")
    host.defer(host.run, command.format("tee"), host.run(command.format("cat")).stdout)
    host.run(command.format("tee"), str(value))


def test_full_table_of_conntrack(subject, node, outside, kernel_log):
    gateway, transfer = subject.gateway, subject.upload()
    set_machine_sysctl(gateway, "net.core.message_cost", 0)  # no rate limit on the warning
    set_machine_sysctl(gateway, "net.netfilter.nf_conntrack_max", 16)
    kernel_log.expect_warning("table full")

    for _ in range(40):
        UdpFlow(node, outside).client.send(b"short")

    subject.goes_on_fast(transfer)
    transfer.finish()
    assert sum(map(int, re.findall(r"drop=(\d+)", gateway.run("conntrack -S").stdout))) >= 40 - 16


def test_full_table_of_leases(subject, node, outside):
    transfer = subject.upload()
    if subject.gateway.daemon:
        ModuleSocket(subject.gateway).set(max_connections=4)

    def many_short_ones():
        for _ in range(20):
            client, server = connect(node, outside)
            chat(client, server, rounds=2)
            assert server.getpeername()[0] == PUBLIC
    subject.declines("table_full", many_short_ones)

    subject.goes_on_fast(transfer)
    transfer.finish()
