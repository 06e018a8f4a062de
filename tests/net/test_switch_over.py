"""The steps of docs/manual/tasks/move-from-firewalld.md, with signals in the place of systemctl."""
import select
import subprocess
from pathlib import Path

import pytest

from lib.daemons import unpacked
from lib.firewalld import STOCK, Firewalld
from lib.namespace import MS_BIND, has_other_users, mount
from lib.network import PUBLIC, SERVER
from lib.traffic import Transfer, connect, probe
from lib.wait import PATIENCE, until

GATEWAY = ["--zone=external --add-interface=eno1", "--zone=trusted --add-interface=eno2"]
ACCOUNTS = {"passwd": "root:x:0:0::/:/bin/sh\nsshd:x:9:9::/:/bin/false\n",
            "shadow": "root:*:1::::::\n"}
COUNT_LEAKS = """
table inet watch {
    counter leaks {}
    chain arriving {
        type filter hook prerouting priority raw
        ip saddr 10.141.0.0/16 counter name leaks
    }
}"""


class Login:
    """A real SSH session from the outside, which echoes."""

    def __init__(self, client, server):
        root, key = unpacked("openssh"), server.path("key")
        libraries = {"LD_LIBRARY_PATH": str(next(root.glob("usr/lib/*-linux-gnu")))}
        server.run([root / "usr/bin/ssh-keygen", "-qt", "ed25519", "-N", "", "-f", key])
        for name, text in ACCOUNTS.items():
            server.path(name).write_text(text)
            with server.namespace.entered():
                mount(server.path(name), f"/etc/{name}", flags=MS_BIND)
        Path("/run/sshd").mkdir(exist_ok=True)
        server.spawn([root / "usr/sbin/sshd", "-Def", "/dev/null", "-h", key, "-oPidFile=none",
                      f"-oAuthorizedKeysFile={key}.pub", "-oStrictModes=no"], env=libraries)
        until(lambda: server.run("ss -Hltn sport 22").stdout, "sshd")
        self._ssh = client.spawn(
            [root / "usr/bin/ssh", "-F", "none", "-i", key, "-oStrictHostKeyChecking=no",
             "-oUserKnownHostsFile=/dev/null", f"root@{PUBLIC}", "cat"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, env=libraries)

    def echo(self):
        self._ssh.stdin.write(b"?")
        assert select.select([self._ssh.stdout], [], [], PATIENCE)[0]
        assert self._ssh.stdout.read(1) == b"?"


def test_the_switch_and_the_way_back_drop_no_transfer_and_no_login(network, node, outside):
    if not has_other_users():
        pytest.skip("sshd needs a second user")
    gateway, firewalld = network.gateway, Firewalld(network.gateway)
    firewalld.start()
    for command in GATEWAY:
        firewalld.cmd(command)
    login = Login(outside, gateway)
    ends = connect(node, outside)
    transfers = [Transfer(*ends, rate=2 << 20), Transfer(*ends[::-1], rate=2 << 20)]
    outside.nft(COUNT_LEAKS)

    def check():
        login.echo()
        for transfer in transfers:
            transfer.advance(1 << 16)
        assert probe(node, outside, SERVER, 80).seen == PUBLIC
        assert probe(outside, gateway, PUBLIC, 81) == "reject"
    check()

    firewalld.cmd("--runtime-to-permanent")
    gateway.config.write_text(gateway.gwctl(
        f"import firewalld {gateway.path('firewalld')} --stock {STOCK} --check").stdout)
    gateway.start()
    gateway.stop()
    check()
    firewalld.daemon.terminate()
    firewalld.daemon.wait(PATIENCE)
    assert "firewalld" not in gateway.nft("list tables")
    check()
    gateway.start()
    check()

    gateway.stop()
    firewalld.start()
    gateway.nft("delete table inet gwnat")
    check()
    for transfer in transfers:
        transfer.finish()
    assert outside.nft_counter("watch", "leaks")["packets"] == 0
