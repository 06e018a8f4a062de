"""Starts, crashes, full disks and other programs."""
import os
import random
import re
import signal
import socket
import subprocess
import time

import pytest

from lib.boot import reboot
from lib.gateway import Gateway
from lib.namespace import mount
from lib.network import INSIDE, PUBLIC, SERVER, SERVER6
from lib.traffic import Transfer, connect, probe
from lib.wait import until

BROKEN = "[zone public]\nport = 99999/tcp\n"
DOCKER = """
table ip filter {
    chain FORWARD { type filter hook forward priority filter; policy drop; }
    chain INPUT { type filter hook input priority filter; policy accept; }
}"""


def test_a_restart_keeps_runtime_changes_and_a_reboot_only_saved_ones(nat, node, outside):
    nat.gwctl("zone add internal --port 9873/tcp")
    nat.gwctl("zone add internal --port 81/tcp --runtime")
    nat.kill()
    nat.start()
    assert probe(node, nat, INSIDE, 81) == "accept"
    reboot(nat)
    assert [probe(node, nat, INSIDE, port) for port in (9873, 81)] == ["accept", "reject"]
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    nat.gwctl("zone has internal --port 81/tcp", 1)


def test_a_restart_loads_an_edited_file_and_keeps_runtime_changes(gateway, node):
    gateway.gwctl("zone add public --port 81/tcp --runtime")
    gateway.config.write_text("[zone public]\nport = 82/tcp\n")
    gateway.restart()
    assert [probe(node, gateway, INSIDE, port) for port in (22, 81, 82)] == [
        "reject", "accept", "accept"]


@pytest.mark.parametrize("option", ["--runtime", "--timeout 1h", "--revert-after 1h"])
@pytest.mark.parametrize("edit", ["# a note\n", "entry = 192.0.2.9\n", "entry = non/sense\n"])
def test_a_ban_outlives_an_edit_and_a_crash(gateway, node, option, edit):
    gateway.gwctl("apply -", input="[zone block]\ntarget = reject\nsource = set:banned\n"
                  "[set banned]\n")
    gateway.gwctl(f"set add banned --entry {node.address} {option}")
    with gateway.config.open("a") as file:
        file.write(edit)
    if "non/sense" in edit:
        gateway.expect_warning("gwnat.conf:5:|last configuration")
    gateway.kill()
    gateway.start()
    assert probe(node, gateway, INSIDE, 22) == "reject"
    assert ("192.0.2.9" in gateway.json("set show banned")["entry"]) == ("192" in edit)
    assert gateway.json("status")["timeout_count"] == ("timeout" in option)


def test_a_runtime_change_that_contradicts_an_edit_ends_alone(gateway, node):
    gateway.gwctl("service add lab --port 81/tcp")
    gateway.gwctl("zone add public --service lab --runtime")
    gateway.gwctl("zone add block --source 192.0.2.9 --runtime")
    gateway.config.write_text("format = 1\n")
    gateway.expect_warning("unsaved changes of zone public have ended")
    gateway.restart()
    assert probe(node, gateway, INSIDE, 81) == "reject"
    gateway.gwctl("zone has block --source 192.0.2.9")


def test_a_source_that_the_file_takes_lifts_no_other_ban(gateway, node, node2):
    gateway.gwctl(f"zone add block --source {node.address},{node2.address} --runtime")
    gateway.config.write_text(f"[zone lab]\ntarget = accept\nsource = {node2.address}\n")
    gateway.expect_warning(f"source {node2.address} leaves zone block")
    gateway.restart()
    assert [probe(host, gateway, INSIDE, 22) for host in (node, node2)] == ["reject", "accept"]


@pytest.mark.parametrize("edit, then", [("# a note\n", {82}), ("service = ssh\n", {22, 82})])
def test_an_unconfirmed_reload_can_be_reverted_after_an_edit_and_a_crash(gateway, node, edit, then):
    def open_ports():
        return {port for port in (22, 81, 82) if probe(node, gateway, INSIDE, port) == "accept"}

    gateway.gwctl("zone add public --port 81/tcp")
    gateway.config.write_text("[zone public]\nport = 82/tcp\n")
    gateway.gwctl("reload --revert-after 1h")
    with gateway.config.open("a") as file:
        file.write(edit)
    for _ in range(2):
        gateway.kill()
        gateway.start()
        assert open_ports() == then
    gateway.gwctl("revert")
    assert open_ports() == {22, 81}
    gateway.expect_warning("never confirmed|last configuration")
    reboot(gateway)
    assert open_ports() == {22, 81}


def test_apply_replaces_a_faulty_file_but_not_a_later_edit(gateway):
    gateway.config.write_text(BROKEN)
    gateway.expect_warning("gwnat.conf:2:|mend the file")
    gateway.restart()
    gateway.config.write_text("# mended\n")
    assert "was edited" in gateway.gwctl("apply -", 1, input="format = 1\n").stderr
    assert gateway.config.read_text() == "# mended\n"
    gateway.config.write_text(BROKEN)
    gateway.gwctl("apply -", input="format = 1\n")


@pytest.fixture
def port_closed_on_a_full_disk(network):
    gateway = network.gateway
    with gateway.namespace.entered():
        mount("tmpfs", "/var/lib/gwnat", "tmpfs", options="size=64k")
    gateway.start()
    gateway.gwctl("zone add public --port 81/tcp --port 82/tcp")
    gateway.run("dd if=/dev/zero of=/var/lib/gwnat/filler", status=1)
    gateway.gwctl("zone remove public --port 81/tcp")
    gateway.expect_warning("last-good: No space left")
    assert "No space left" in gateway.json("status")["write_error"]
    assert "No space left" in gateway.gwctl("status").stdout
    return gateway


@pytest.mark.parametrize("freed, start, port_82", [(True, reboot, "accept"),
                                                   (False, Gateway.start, "accept"),
                                                   (False, reboot, "reject")])
def test_an_outdated_last_good_copy_opens_nothing(port_closed_on_a_full_disk, node, freed, start,
                                                  port_82):
    gateway = port_closed_on_a_full_disk
    if freed:
        gateway.run("rm /var/lib/gwnat/filler")
        until(lambda: "write_error" not in gateway.json("status"), "the retry")
    gateway.kill()
    gateway.config.write_text(BROKEN)
    gateway.expect_warning("gwnat.conf:2:|mend the file")
    start(gateway)
    assert [probe(node, gateway, INSIDE, port) for port in (81, 82)] == ["reject", port_82]


def test_a_faulty_file_gives_way_to_the_last_that_applied(nat, node, outside):
    good = nat.config.read_text()
    nat.stop()
    nat.config.write_text(BROKEN)
    nat.expect_warning("gwnat.conf:2:|last configuration")
    for _ in range(2):
        reboot(nat)
        status = nat.json("status")
        assert status["state"] == "degraded" and "gwnat.conf:2:" in status["degraded"]
        assert probe(node, outside, SERVER, 80).seen == PUBLIC
    refusal = nat.gwctl("zone add internal --port 81/tcp", 1).stderr
    assert "gwnat.conf:2:" in refusal and "was edited" not in refusal
    assert nat.config.read_text() == BROKEN
    nat.config.write_text(good + "# mended\n")
    assert "since gwnatd found it faulty" in nat.gwctl("zone add internal --port 81/tcp", 1).stderr
    nat.gwctl("reload")
    assert nat.json("status")["state"] == "running"


def test_with_nothing_to_fall_back_on_only_a_way_in_is_open(network):
    gateway, node = network.gateway, network.node
    gateway.config.write_text(BROKEN)
    gateway.set_sysctls({"net.ipv4.ip_forward": 1})
    gateway.expect_warning("gwnat.conf:2:|only SSH")
    gateway.start()
    assert "degraded" in gateway.gwctl("status").stdout
    assert [probe(node, gateway, INSIDE, port) for port in (22, 81)] == ["accept", "reject"]
    assert probe(node, gateway, INSIDE, 68, "udp") == "accept"
    assert probe(node, network.outside, SERVER, 80) != "accept"
    gateway.gwctl("apply -", input="[zone public]\nport = 81/tcp\n")
    assert probe(node, gateway, INSIDE, 81) == "accept"
    assert gateway.json("status")["state"] == "running"


def test_a_failed_reload_disturbs_no_connection(nat, node, outside):
    transfers = [Transfer(*connect(node, outside), rate=4 << 20),
                 Transfer(*connect(node, nat, INSIDE, 22), rate=4 << 20)]
    nat.config.write_text(BROKEN)
    assert "gwnat.conf:2:" in nat.gwctl("reload", 1).stderr
    for transfer in transfers:
        transfer.advance()
        transfer.finish()
    assert probe(node, outside, SERVER, 80).seen == PUBLIC


def test_sighup_reloads(gateway, node):
    gateway.expect_warning("gwnat.conf:2:|changed nothing")
    gateway.config.write_text(BROKEN)
    gateway.daemon.send_signal(signal.SIGHUP)
    until(lambda: "changed nothing" in gateway.log(), "the refusal")
    gateway.config.write_text("[zone public]\nport = 81/tcp\n")
    gateway.daemon.send_signal(signal.SIGHUP)
    until(lambda: probe(node, gateway, INSIDE, 81) == "accept", "the reload")


def test_after_sigkill_the_rules_and_the_file_are_whole_and_agree(gateway, node):
    """Change N opens ports 2000+N and 3000+N together."""
    chance = random.Random(1)
    gateway.gwctl("zone add public --port 81/tcp --runtime")
    for number in range(25):
        ports = 2000 + number, 3000 + number
        client = gateway.open_socket(socket.AF_UNIX, socket.SOCK_STREAM)
        client.connect(str(gateway.path("/run/gwnat/gwnatd.sock")))
        request = (b'{"version": 1, "command": "add", "kind": "zone", "name": "public", '
                   b'"items": {"port": ["%d/tcp", "%d/tcp"]}}\n' % ports)
        started = time.monotonic()
        client.sendall(request)
        if not number:
            client.recv(1000)
            duration = time.monotonic() - started
        time.sleep(chance.uniform(0, 1.2 * duration))
        gateway.kill()
        assert len({probe(node, gateway, INSIDE, port) for port in ports}) == 1
        [saved] = {f"{port}/tcp" in gateway.config.read_text() for port in ports}
        gateway.start()
        assert [probe(node, gateway, INSIDE, port) == "accept"
                for port in (*ports, 81)] == [saved, saved, True]


def test_a_death_between_the_two_renames_loses_no_runtime_change(gateway, node):
    state = gateway.path("/run/gwnat/gwnatd.sock.state")
    gateway.gwctl("zone add public --port 81/tcp --runtime")
    earlier = state.read_bytes()
    gateway.gwctl("zone add public --port 82/tcp")
    gateway.kill()
    state.rename(f"{state}.staged")
    state.write_bytes(earlier)
    gateway.start()
    assert [probe(node, gateway, INSIDE, port) for port in (81, 82)] == ["accept"] * 2


@pytest.mark.parametrize("folder, option", [("/etc/gwnat", ""), ("/run/gwnat", "--runtime")])
def test_a_full_disk_changes_nothing(network, folder, option):
    gateway, node = network.gateway, network.node
    with gateway.namespace.entered():
        mount("tmpfs", folder, "tmpfs", options="size=64k")
    gateway.start()
    gateway.gwctl("zone add public --port 81/tcp")
    gateway.gwctl("zone add public --port 83/tcp --revert-after 2s")
    before = gateway.read("/etc/gwnat/gwnat.conf")
    gateway.run(f"dd if=/dev/zero of={folder}/filler", status=1)
    assert "No space left" in gateway.gwctl(f"zone add public --port 82/tcp {option}", 1).stderr
    assert probe(node, gateway, INSIDE, 82) == "reject"
    assert gateway.read("/etc/gwnat/gwnat.conf") == before
    until(lambda: probe(node, gateway, INSIDE, 83) == "reject", "the revert")
    gateway.run(f"rm {folder}/filler")
    gateway.gwctl(f"zone add public --port 82/tcp {option}")
    assert probe(node, gateway, INSIDE, 82) == "accept"


@pytest.mark.parametrize("switch, server", [("ipv4.ip_forward", SERVER),
                                            ("ipv6.conf.all.forwarding", SERVER6)])
def test_forwarding_that_is_switched_off_returns(nat, node, outside, switch, server):
    nat.gwctl("settings --forward-ipv6 on")
    nat.restart()  # so that no walk is left over from those changes
    nat.set_sysctls({f"net.{switch}": 0})
    until(lambda: nat.sysctl(f"net.{switch}") == "1", "forwarding to return")
    assert probe(node, outside, server, 80) == "accept"
    assert nat.log().count(f"set net/{switch.replace('.', '/')} to 1") == 2


def test_dockers_drop_holds_and_status_gives_a_fix_that_works(nat, node, outside):
    assert nat.json("status")["dropping_chains"] == []
    nat.nft(DOCKER)
    assert probe(node, outside, SERVER, 80) == "drop"
    [chain] = nat.json("status")["dropping_chains"]
    assert re.search("FORWARD of table ip filter.*" + re.escape(chain["fix"]),
                     nat.gwctl("status").stdout, re.DOTALL)
    nat.run(chain["fix"])
    assert probe(node, outside, SERVER, 81).seen == PUBLIC
    assert nat.json("status")["dropping_chains"] == []


def test_cleanup_needs_a_stopped_daemon_and_leaves_only_what_is_saved(nat, node):
    nat.gwctl("zone add internal --port 81/tcp --runtime")
    assert "stop it first" in nat.run("gwnatd --cleanup", status=1).stderr
    nat.stop()
    for _ in range(2):
        nat.run("gwnatd --cleanup")
    assert nat.run("nft list ruleset").stdout == ""
    assert nat.sysctl("net.ipv4.ip_forward") == "0"
    nat.start()
    assert probe(node, nat, INSIDE, 81) == "reject"


def test_a_daemon_with_its_own_paths_keeps_its_state_apart(network):
    gateway, path = network.gateway, "/run/gwnat/other/sock"
    gateway.start("--config", "/etc/gwnat/other.conf", "--socket", path, wait=False)
    gateway.gwctl(f"--socket {path} status --wait")
    gateway.gwctl(f"--socket {path} zone add public --port 81/tcp")
    gateway.gwctl(f"--socket {path} zone add public --port 82/tcp --runtime")
    gateway.stop()
    assert not list(gateway.path("/var/lib/gwnat").iterdir())
    gateway.start()
    assert gateway.json("zone show public")["port"] == []


def test_systemd_hears_that_it_is_ready_and_alive(network):
    gateway = network.gateway
    systemd = gateway.open_socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    systemd.bind(str(gateway.path("/run/gwnat/notify")))
    gateway.spawn("gwnatd", stderr=subprocess.DEVNULL,
                  env={**os.environ, "NOTIFY_SOCKET": "/run/gwnat/notify",
                       "WATCHDOG_USEC": "200000"})
    until(lambda: systemd.recv(100) == b"READY=1", "readiness")
    assert [systemd.recv(100) for _ in range(2)] == [b"WATCHDOG=1"] * 2
