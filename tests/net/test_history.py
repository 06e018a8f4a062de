"""gwctl history and gwctl rollback. tests/unit/test_history.c has the files and their bounds."""
import json
import os
import pwd
import random
import signal
import socket
import time
from datetime import datetime
from pathlib import Path

import pytest

from lib.boot import reboot
from lib.doctor import cure, findings
from lib.group import Group, public_address
from lib.namespace import has_other_users, mount
from lib.network import INSIDE, SERVER, SERVER6
from lib.traffic import chat, connect, probe
from lib.wait import PATIENCE, until

FIRST_FILE = "/var/lib/gwnat/gwnat.conf.history.1"


def versions(gateway):
    return gateway.ask("history")["versions"]


def text_of(gateway, number):
    return gateway.ask("history-show", number=number, text=True)["text"]


def add_port(gateway, port, **keys):
    gateway.ask("add", kind="zone", name="public", items={"port": f"{port}/tcp"}, **keys)


def open_ports(gateway, node):
    return {port for port in (81, 82, 83) if probe(node, gateway, INSIDE, port) == "accept"}


def by(user):
    return {"env": dict(os.environ, SUDO_USER=user)}


def log_in_as_nobody():
    Path("/proc/self/loginuid").write_text("65534")


def needs_logins():
    login = Path("/proc/self/loginuid")
    if not has_other_users() or not login.exists():
        pytest.skip("no process here can have another user's login")
    return pwd.getpwuid(65534).pw_name


def test_each_way_of_saving_makes_one_version(gateway):
    texts = [""]

    def saved(command):
        texts.append(gateway.config.read_text())
        newest = versions(gateway)[-1]
        assert newest["number"] == len(texts) and command in newest["command"]

    gateway.gwctl("zone add public --port 81/tcp")
    saved("gwctl zone add public --port 81/tcp")
    add_port(gateway, 81)
    add_port(gateway, 91, runtime=True)
    add_port(gateway, 92, timeout=60)
    add_port(gateway, 93, check=True)
    with gateway.config.open("a"):  # which makes the last step of a change fail
        gateway.gwctl("zone add public --port 99/tcp", 1)
    gateway.gwctl("save")
    saved("gwctl save")
    add_port(gateway, 83, permanent=True)
    saved('"port":"83/tcp"')
    gateway.gwctl("apply -", input="[zone public]\r\nport = 84/tcp")
    saved("gwctl apply -")
    gateway.config.write_text("# only a comment\n" + texts[-1])
    gateway.gwctl("reload")
    saved("gwctl reload")
    gateway.config.write_text("[zone public]\nport = 85/tcp\n")
    gateway.daemon.send_signal(signal.SIGHUP)
    until(lambda: "SIGHUP" in gateway.log(), "the reload")
    saved("SIGHUP")
    gateway.config.write_text("[zone public]\nport = 86/tcp\n")
    gateway.restart()
    saved("when gwnatd started")
    gateway.restart()

    listed = gateway.json("history")["versions"]
    assert [text_of(gateway, version["number"]).replace("\r", "") for version in listed] == texts
    when = datetime.strptime(listed[-1]["time"], "%Y-%m-%dT%H:%M:%S%z").timestamp()
    assert abs(time.time() - when) < 600
    assert gateway.gwctl("history show 8").stdout.endswith(
        "Against version 7:\n  - zone public: port 85/tcp\n  + zone public: port 86/tcp\n")
    assert "means the same as version 5" in gateway.gwctl("history show 6").stdout
    assert gateway.ask("history-show", number=2, against=3)["differences"][0]["change"] == "remove"
    assert gateway.ask("history", last=2)["versions"] == listed[-2:]
    metrics = gateway.gwctl("counters --prometheus").stdout
    assert "\ngwnat_history_newest_version 8\n" in metrics
    assert f"\ngwnat_history_saved_timestamp_seconds {when:.0f}\n" in metrics


def test_a_version_names_the_person_and_the_command_as_safe_text(gateway):
    odd = gateway.path("/run/gwnat") / os.fsdecode(b"Z\xc3\xbcrich \x1b[2J\n\xff")
    odd.write_text("192.0.2.1\n")
    gateway.gwctl(["set", "add", "s", "--entries-from", f"/run/gwnat/{odd.name}"], **by("alice"))
    gateway.gwctl(["set", "add", "s", *(f"--entry=10.0.0.{n}" for n in range(99))], **by("b\tob"))
    add_port(gateway, 81, origin={"user": "eve\n", "command": "\x1b[2J"})
    add_port(gateway, 82)
    listed = versions(gateway)[1:]
    assert [version["user"] for version in listed] == ["alice", r"b\x09ob", r"eve\x0a", "root"]
    assert listed[0]["command"] == (
        r"gwctl set add s --entries-from '/run/gwnat/Zürich \x1b[2J\x0a\xff'")
    assert listed[1]["command"].endswith("...")
    table = gateway.gwctl("history").stdout
    assert len(table.splitlines()) == 6 and "\x1b" not in table


def test_without_sudos_variable_the_login_counts(gateway):
    nobody = needs_logins()
    gateway.gwctl("zone add public --port 81/tcp", preexec_fn=log_in_as_nobody, **by(""))
    assert versions(gateway)[-1]["user"] == nobody


def test_the_bridge_names_its_caller(bridge):
    nobody = needs_logins()
    bridge.whole_cmd("--permanent --add-port=81/tcp", preexec_fn=log_in_as_nobody)
    [version] = versions(bridge.host)[1:]
    assert (version["user"], version["command"]) == (
        nobody, "firewall-cmd --permanent --add-port=81/tcp")


def test_a_daemon_of_an_earlier_release_still_takes_a_change(network):
    gateway = network.gateway
    old = gateway.open_socket(socket.AF_UNIX, socket.SOCK_STREAM)
    old.bind(str(gateway.path("/run/gwnat/gwnatd.sock")))
    old.listen()
    gwctl = gateway.spawn("gwctl zone remove public --port 81/tcp")
    for answer in {"status": "refused", "code": "unsupported"}, {"status": "done", "result": {}}:
        with old.accept()[0] as client:
            assert ("origin" in json.loads(client.recv(9000))) == ("code" in answer)
            client.sendall(json.dumps(answer).encode())
    assert gwctl.wait(PATIENCE) == 0


def test_a_confirmed_change_is_credited_to_those_who_made_it(gateway):
    add_port(gateway, 99, revert_after=60)
    gateway.ask("revert")
    add_port(gateway, 81, revert_after=60, origin={"user": "alice", "command": "first"})
    add_port(gateway, 82, origin={"user": "carol", "command": "at once"})
    add_port(gateway, 83, revert_after=60, origin={"user": "alice", "command": "second"})
    gateway.kill()
    gateway.start()
    gateway.gwctl("confirm", **by("bob"))
    assert [(version["user"], version["command"]) for version in versions(gateway)[1:]] == [
        ("carol", "at once"), ("alice", "first; second; gwctl confirm (by bob)")]


def test_a_rollback_is_a_change_like_any_other(gateway, node):
    for port in 81, 82:
        add_port(gateway, port)
    assert gateway.gwctl("rollback --check").stdout.startswith(
        "Back to version 2.\nThis would change:\n  - zone public: port 82/tcp\n")
    assert open_ports(gateway, node) == {81, 82}
    for ports in {81}, {81, 82}:
        gateway.gwctl("rollback")
        assert open_ports(gateway, node) == ports
    assert not gateway.ask("rollback", number=3)["changed"]

    gateway.gwctl("rollback 1 --revert-after 1h")
    assert open_ports(gateway, node) == set()
    gateway.ask("revert")
    assert open_ports(gateway, node) == {81, 82} and len(versions(gateway)) == 5
    add_port(gateway, 83, revert_after=60)
    assert gateway.ask("rollback")["version"] == 5
    gateway.ask("rollback", number=1, revert_after=60)
    gateway.ask("confirm")
    reboot(gateway)
    assert open_ports(gateway, node) == set() and len(versions(gateway)) == 6


def test_a_rollback_that_cannot_be_made_is_explained(gateway, node):
    assert "no earlier version" in gateway.gwctl("rollback", 1).stderr
    add_port(gateway, 81)
    assert "the newest is 2" in gateway.gwctl("rollback 3", 1).stderr
    assert "not the number of a version" in gateway.gwctl("rollback 0", 2).stderr
    with gateway.config.open("a") as file:
        file.write("# mine\n")
    assert "was edited" in gateway.gwctl("rollback", 1).stderr
    assert open_ports(gateway, node) == {81} and len(versions(gateway)) == 2


def test_a_version_means_what_it_meant(network, node, outside):
    """In format 1 a policy that only denies displaces cluster-out, and in 2 it does not."""
    def allowed():
        return [probe(node, outside, server, port) == "accept"
                for server in (SERVER, SERVER6) for port in (80, 443)]

    gateway = network.gateway
    old = ('format = 1\n[zone external]\ninterface = eno1\nmasquerade = yes\n'
           'rule = rule family="ipv6" masquerade\n[zone internal]\ninterface = eno2\n'
           "[policy out]\nfrom = internal\nto = external\n"
           "rule = rule port port=25 protocol=tcp reject\n")
    gateway.config.write_text(old)
    gateway.start()
    assert allowed() == [False] * 4
    gateway.ask("apply", text=old.replace("format = 1", "format = 2"))
    gateway.ask("add", kind="policy", name="out", items={"service": "https"})
    assert allowed() == [False, True] * 2
    assert "gains a way out" in gateway.gwctl("rollback").stderr
    assert allowed() == [True] * 4
    gateway.ask("rollback", number=1)
    assert allowed() == [False] * 4 and gateway.config.read_text() == old


def test_a_rollback_replaces_a_file_that_was_faulty_at_the_start(gateway, node):
    add_port(gateway, 81)
    gateway.config.write_text("nonsense\n")
    gateway.path("/var/lib/gwnat/gwnat.conf.last-good").unlink()
    gateway.expect_warning("gwnat.conf:1:|only SSH")
    reboot(gateway)
    assert gateway.ask("rollback")["version"] == 2
    assert open_ports(gateway, node) == {81} and gateway.ask("status")["state"] == "running"
    assert len(versions(gateway)) == 2


def test_after_sigkill_the_history_has_just_the_changes_that_were_made(gateway):
    chance, made, duration = random.Random(1), [], None
    for port in range(2000, 2008):
        client = gateway.open_socket(socket.AF_UNIX, socket.SOCK_STREAM)
        client.connect(str(gateway.path("/run/gwnat/gwnatd.sock")))
        size, give_up = gateway.path(FIRST_FILE).stat().st_size, time.monotonic() + PATIENCE
        client.sendall(json.dumps({"version": 1, "command": "add", "kind": "zone", "name": "public",
                                   "items": {"port": f"{port}/tcp"},
                                   "origin": {"command": str(port)}}).encode() + b"\n")
        while gateway.path(FIRST_FILE).stat().st_size == size and time.monotonic() < give_up:
            time.sleep(0.0001)
        if duration is None:
            started = time.monotonic()
            client.recv(1000)
            duration = time.monotonic() - started
        time.sleep(chance.uniform(0, duration) * (port % 2))
        gateway.kill()
        gateway.start()
        made += [str(port)] * (f"{port}/tcp" in gateway.config.read_text())
        assert [version["command"] for version in versions(gateway)[1:]] == made
        assert text_of(gateway, len(made) + 1) == gateway.config.read_text()


def test_a_full_disk_loses_no_version_and_keeps_no_port_open(network, node):
    gateway, padding = network.gateway, "#" * 4096 + "\n"
    with gateway.namespace.entered():
        for folder in "/var/lib/gwnat", "/etc/gwnat":
            mount("tmpfs", folder, "tmpfs", options="size=64k")
    gateway.start()
    add_port(gateway, 81)
    gateway.run("dd if=/dev/zero of=/var/lib/gwnat/filler", status=1)
    gateway.expect_warning("last-good: No space left")
    gateway.expect_warning("history.3: No space left")
    texts = [f"{padding}[zone public]\nport = {port}/tcp\n" for port in (82, 83)]
    for text in texts:
        gateway.ask("apply", text=text)
    reboot(gateway)
    assert open_ports(gateway, node) == {83}
    assert [text_of(gateway, number) for number in (3, 4)] == texts
    assert "/etc/gwnat/gwnat.conf.history.3" in findings(gateway)["history-displaced"]["message"]
    assert gateway.ask("status")["history"]["displaced"]

    # With room for the file and none for its version, only a reload goes through.
    texts.append(padding.replace("#", ";"))
    gateway.run(["sh", "-c", "cd /etc/gwnat; cat gwnat.conf >room; cat /dev/zero >filler; rm room"])
    assert "must keep each" in gateway.gwctl("apply -", 1, input=texts[-1] + "format = 2").stderr
    assert open_ports(gateway, node) == {83}
    gateway.write("/etc/gwnat/gwnat.conf", texts[-1])
    gateway.ask("reload")
    assert open_ports(gateway, node) == set()

    gateway.run("rm /var/lib/gwnat/filler")
    until(lambda: "write_error" not in gateway.ask("status"), "the retry")
    assert "history" not in gateway.run("ls /etc/gwnat /run/gwnat").stdout
    reboot(gateway)
    assert [text_of(gateway, number) for number in (3, 4, 5)] == texts


def test_damage_is_reported_and_stops_no_change(gateway, node):
    add_port(gateway, 81)
    gateway.stop()
    file = gateway.path(FIRST_FILE)
    file.write_text(file.read_text().replace("port = 81", "port = 82"))
    gateway.expect_warning("history is damaged")
    gateway.start()
    assert "damaged" in gateway.gwctl("rollback 2", 1).stderr
    add_port(gateway, 83)
    gateway.ask("rollback")
    assert open_ports(gateway, node) == {81}
    assert "from version 2 on" in cure(gateway, "history-damaged", "warning")


def test_a_daemon_with_its_own_socket_has_its_own_history(network):
    gateway, path = network.gateway, "/run/gwnat/other/sock"
    gateway.start("--socket", path, wait=False)
    gateway.gwctl(f"--socket {path} status --wait")
    gateway.gwctl(f"--socket {path} zone add public --port 81/tcp")
    assert len(gateway.json(f"--socket {path} history")["versions"]) == 2
    gateway.stop()
    gateway.start()
    assert len(versions(gateway)) == 1


def test_a_member_of_a_group_goes_back_alone_and_keeps_its_connections():
    with Group() as group:
        first, second = group.start().members
        node = group.nodes[0]
        connection = connect(node, group.outside)
        first.ask("add", kind="policy", name="p",
                  items={"from": "internal", "to": "external", "target": "reject"})
        first.ask("add", kind="ha", items={"failback": "off"})
        assert probe(node, group.outside, SERVER, 81) != "accept"
        said = first.gwctl("rollback 1").stderr
        assert "gwctl ha write" in said and "the others do not follow" in said
        assert probe(node, group.outside, SERVER, 82).seen == public_address(1)
        chat(*connection)
        assert (len(versions(first)), len(versions(second))) == (4, 1)
        group.check_daemons()
