"""The steps of docs/manual/tasks/move-from-firewalld.md, with signals in the place of systemctl."""
import select
import subprocess
from pathlib import Path

import pytest

from lib.daemons import unpacked
from lib.firewalld import STOCK, Firewalld
from lib.namespace import MS_BIND, has_other_users, mount
from lib.network import PUBLIC, SERVER, SERVER6
from lib.page import Page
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
        # This host has no PAM, and the key's folder is not root's home.
        server.spawn([root / "usr/sbin/sshd", "-Def", root / "usr/share/openssh/sshd_config",
                      "-h", key, "-oPidFile=none", "-oUsePAM=no",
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
    gateway.run("gwnatd --cleanup")
    assert "gwnat" not in gateway.nft("list tables")
    check()
    for transfer in transfers:
        transfer.finish()
    assert outside.nft_counter("watch", "leaks")["packets"] == 0


def forwarding(gateway):
    return [gateway.sysctl(f"net.{family}.conf.all.forwarding") for family in ("ipv4", "ipv6")]


def test_cleanup_leaves_firewalld_what_it_forwards(network, node, outside):
    """As after a boot with gwnat, which found forwarding off."""
    gateway, firewalld = network.gateway, Firewalld(network.gateway)
    gateway.start_masquerading()
    gateway.stop()
    firewalld.start()
    for command in GATEWAY:
        firewalld.cmd(command)
    gateway.run("gwnatd --cleanup")
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert forwarding(gateway) == ["1", "0"]


def masquerading(match):
    return ("table ip other { chain out { type nat hook postrouting priority srcnat; "
            f"{match} masquerade; }}; }}")


@pytest.mark.parametrize("meanwhile, forwards", [
    ("flush ruleset", False),
    (masquerading("ip saddr 172.17.0.0/16 oifname != docker0"), False),
    (masquerading("oifname eno1"), True),
    ("table ip nat { chain POST_external_allow { oifname != lo masquerade; }; chain POSTROUTING { "
     "type nat hook postrouting priority srcnat; jump POST_external_allow; }; }", True),
], ids=["flushed", "docker", "successor", "firewalld-iptables"])
def test_cleanup_lets_no_private_source_out(network, node, outside, meanwhile, forwards):
    """As after the switch from firewalld, which left forwarding on."""
    gateway = network.gateway
    gateway.set_sysctls({"net.ipv4.ip_forward": 1, "net.ipv6.conf.all.forwarding": 1})
    gateway.start_masquerading()
    gateway.stop()
    gateway.nft(meanwhile)
    gateway.run("gwnatd --cleanup")
    assert probe(node, outside, SERVER, 80).seen == (PUBLIC if forwards else None)
    assert not probe(node, outside, SERVER6, 80).seen


def test_cleanup_leaves_on_what_gwnat_never_translated(network):
    gateway = network.gateway
    gateway.set_sysctls({"net.ipv4.ip_forward": 1, "net.ipv6.conf.all.forwarding": 1})
    gateway.start()
    gateway.masquerade()
    gateway.stop()
    gateway.run("gwnatd --cleanup")
    assert forwarding(gateway) == ["0", "1"]


@pytest.mark.parametrize("before", [None, "[zone external]\n"])
def test_a_failed_import_leaves_the_configuration_as_it_was(network, before):
    gateway, blocks = network.gateway, Page("tasks/move-from-firewalld").blocks("The switch")
    if before:
        gateway.config.write_text(before)
    gateway.path("site/zones").mkdir(parents=True)
    gateway.path("site/zones/broken.xml").write_text("<zone")
    script = "firewall-cmd() { :; }; systemctl() { echo switched; }\n" + blocks[0][1].replace(
        "import firewalld", f"import firewalld {gateway.path('site')} --stock {STOCK}")
    done = gateway.run(["bash", "-c", script + ("" if before else blocks[1][1])], status=1)
    assert "broken.xml" in done.stderr and "switched" not in done.stdout
    assert (gateway.config.read_text() if gateway.config.exists() else None) == before
