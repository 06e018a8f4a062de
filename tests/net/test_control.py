"""gwctl, the control socket and the saved file."""
import json
import socket
import subprocess

import pytest

from lib.namespace import has_other_users
from lib.network import INSIDE, PUBLIC, SERVER
from lib.traffic import probe

pytestmark = pytest.mark.quick

SOCKET = "/run/gwnat/gwnatd.sock"


def connect(gateway):
    client = gateway.open_socket(socket.AF_UNIX, socket.SOCK_STREAM)
    client.connect(str(gateway.path(SOCKET)))
    return client


def ask(gateway, request):
    client = connect(gateway)
    client.sendall(request + b"\n")
    return json.loads(client.makefile().readline())


def test_status_says_why_it_is_slow(gateway):
    status = gateway.json("status")
    assert status["fastpath"] == "unavailable" and "modprobe gwnat" in status["reason"]
    gateway.gwctl("fastpath off")
    gateway.restart()
    assert gateway.json("status")["fastpath"] == "off"


def test_bad_input_is_explained_and_changes_nothing(nat):
    before = nat.config.read_text(), nat.run("nft -s list ruleset").stdout
    for command, status, message in [
        ("zone add internal --port 81/tcp --source 10.141.0.0/33", 1, "at most 32"),
        ("zone add external --service shh", 1, 'did you mean "ssh"?'),
        ("zone add lab --source 10.141.0.0/16", 1, "both zone internal and zone lab"),
        ("zone add extrenal --interface eno1", 1, "--new"),
        ("zone add a/b", 1, "only letters"),
        ("zone add lab --target drop --target accept", 1, "keep one"),
        ("zone remove nowhere --masquerade", 1, "no zone"),
        ("policy add p --from ANY --from internal", 1, "beside other zones"),
        ("zone add lab --masq", 2, '"--masq"'),
        ("zone add lab --prot 1/tcp", 2, '"--port"'),
        ("zone add lab --port", 2, "needs a value"),
        ("zone remove internal", 2, "at least one item"),
        ("zones list", 2, '"zone"'),
        ("fastpath maybe", 2, "fastpath on"),
        ("--socket /run/gwnat/none status", 3, "systemctl enable --now gwnatd"),
    ]:
        assert message in nat.gwctl(command, status).stderr
    assert (nat.config.read_text(), nat.run("nft -s list ruleset").stdout) == before


def test_done_is_told_from_already_so(gateway):
    gateway.gwctl("zone has public --port 81/tcp", 1)
    assert gateway.json("zone add public --port 81/tcp")["changed"]
    assert not gateway.json("zone add public --port 81/TCP")["changed"]
    gateway.gwctl("zone has public --port 81/tcp --service ssh")


@pytest.mark.parametrize("flag, now, later", [("", "accept", "accept"),
                                              ("--runtime", "accept", "reject"),
                                              ("--permanent", "reject", "accept"),
                                              ("--check", "reject", "reject")])
def test_a_change_goes_where_it_is_sent(gateway, node, flag, now, later):
    gateway.gwctl(f"zone add public --port 81/tcp {flag}")
    assert probe(node, gateway, INSIDE, 81) == now
    gateway.gwctl("reload")
    assert probe(node, gateway, INSIDE, 81) == later


def test_a_killed_daemon_leaves_its_rules_and_returns_with_its_zones(nat, node, outside):
    zones = nat.json("zone list")
    nat.kill()
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    nat.nft("flush ruleset")
    nat.start()
    assert nat.json("zone list") == zones
    assert probe(node, outside, SERVER, 81).seen == PUBLIC


def test_a_hand_edit_is_never_overwritten(gateway, node):
    gateway.config.write_text("# mine\n[zone public]\nport = 81/tcp\nport = 99999/tcp\n")
    assert "gwctl reload" in gateway.gwctl("zone add public --port 82/tcp", 1).stderr
    assert "gwnat.conf:4:" in gateway.gwctl("reload", 1).stderr
    assert probe(node, gateway, INSIDE, 22) == "accept"
    gateway.config.write_text("# mine\n[zone public]\nport = 81/tcp\n")
    gateway.gwctl("reload")
    gateway.gwctl("zone add public --port 82/tcp")
    assert gateway.config.read_text() == "# mine\n[zone public]\nport = 81/tcp\nport = 82/tcp\n"
    assert probe(node, gateway, INSIDE, 22) == "reject"


def test_a_file_that_cannot_be_written_changes_nothing(gateway, node):
    gateway.path("/etc/gwnat/gwnat.conf.staged").mkdir()
    assert "cannot write" in gateway.gwctl("zone add public --port 81/tcp", 1).stderr
    assert probe(node, gateway, INSIDE, 81) == "reject"


def test_a_second_daemon_is_refused(gateway):
    assert "another gwnatd" in gateway.run("gwnatd", status=1).stderr
    gateway.gwctl("status")


def test_the_socket_is_roots_and_gives_each_refusal_a_code(gateway):
    assert gateway.path(SOCKET).stat().st_mode & 0o777 == 0o600
    for request, code in [
        (b"\xff{", "bad-request"),
        (b"[" * 100000, "bad-request"),
        (b" " * (129 << 20), "bad-request"),
        (b'{"version": 2, "command": "status"}', "unsupported"),
        (b'{"version": 1, "command": "status", "later": 1}', "unsupported"),
        (b'{"version": 1, "command": "reload", "check": "yes"}', "bad-request"),
        (b'{"version": 1, "command": "reload", "timeout": "1m"}', "bad-request"),
        (b'{"version": 1, "command": "reload", "revert_after": -1}', "bad-request"),
        (b'{"version": 1, "command": "show", "kind": "zone", "name": "x"}', "not-found"),
    ]:
        assert ask(gateway, request)["code"] == code


def test_a_stalled_client_blocks_nobody_and_no_change_is_lost(gateway):
    connect(gateway).sendall(b'{"version"')
    clients = [connect(gateway) for _ in range(50)]
    for port, client in enumerate(clients, 1000):
        client.sendall(json.dumps({"version": 1, "command": "add", "kind": "zone", "name": "lab",
                                   "items": {"port": [f"{port}/tcp"]}}).encode() + b"\n")
    assert [json.load(client.makefile())["status"] for client in clients] == ["done"] * 50
    gateway.restart()
    assert len(gateway.json("zone show lab")["port"]) == 50


def test_fifty_commands_at_once_all_take_effect(gateway, node):
    ports = range(1000, 1050)
    commands = [gateway.spawn(f"gwctl zone add public --port {port}/tcp {options}",
                              stdout=subprocess.DEVNULL)
                for port, options in zip(ports, ["", "--runtime", "--timeout 1h"] * 17)]
    assert [command.wait() for command in commands] == [0] * 50
    gateway.restart()
    assert [probe(node, gateway, INSIDE, port) for port in ports] == ["accept"] * 50


def test_a_client_that_never_reads_its_answer_blocks_nobody(gateway):
    entries = "".join(f"fd00:aaaa:bbbb:cccc:dddd:eeee:ffff:{n:x}\n" for n in range(20000))
    gateway.gwctl("set add many --entries-from -", input=entries)
    client = connect(gateway)
    client.sendall(b'{"version": 1, "command": "export"}\n')
    assert client.recv(1) == b"{"
    gateway.gwctl("zone add public --port 81/tcp", timeout=5)


def test_a_user_without_root_changes_nothing(gateway, node):
    if not has_other_users():
        pytest.skip("this user namespace has only one user")
    command = "zone add public --port 81/tcp"
    for mode in 0o600, 0o666:
        gateway.path(SOCKET).chmod(mode)
        assert "only root" in gateway.gwctl(command, 1, user=65534).stderr
    assert probe(node, gateway, INSIDE, 81) == "reject"
