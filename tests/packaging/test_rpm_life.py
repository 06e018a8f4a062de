"""rpm installs, upgrades and removes the packages in a scratch root, and their scriptlets run.

The tests are steps of one life, in order. No systemd runs here; test_selinux.py has one.
"""
import re

import pytest

from lib.rpm_root import VERSION, Root

PACKAGES = "gwnat gwnat-dkms gwnat-firewalld gwnat-selinux"
UNITS = "gwnatd.service gwnat-firewalld.service gwnat-metrics.timer"
ENABLED = "find /etc/systemd/system -name 'gwnat*'"
FORWARDING = "cat /proc/sys/net/ipv4/ip_forward"


@pytest.fixture(scope="module")
def shell(pytestconfig, tmp_path_factory):
    root = Root(tmp_path_factory.mktemp("rpm"), pytestconfig.option.build)
    (root.modules / "build").symlink_to(root.kernel / "headers")
    with root.entered() as shell:
        yield shell
    root.remove()


def rpm(shell, arguments):
    """rpm only warns when a scriptlet fails."""
    said = shell.run(f"rpm {arguments}")
    assert not re.search(r"^(warning|error): |was not|: not found", said, re.MULTILINE), said
    return said


def assert_module_and_policy_are_installed(shell):
    assert re.fullmatch(rf"gwnat/{VERSION}, .*: installed", shell.run("dkms status"))
    assert shell.run("modinfo -k $(ls /lib/modules) -F version gwnat") == VERSION
    assert re.search(r"^200 gwnat ", shell.run("semodule -lfull"), re.MULTILINE)
    assert "gwnatd_exec_t" in shell.run("matchpathcon /usr/sbin/gwnatd")


def test_the_bridge_needs_the_daemon(shell):
    assert "is needed by gwnat-firewalld" in shell.run("rpm -i /root/1/gwnat-firewalld.rpm", 1)


def test_installing_builds_the_module_and_loads_the_policy(shell):
    assert "neither started nor enabled" in rpm(shell, "-i /root/1/*.rpm")
    assert_module_and_policy_are_installed(shell)
    assert rpm(shell, f"--verify {PACKAGES}") == ""
    assert shell.run(ENABLED) == ""


def test_the_installed_programs_make_a_gateway(shell):
    shell.run(f"""
        systemctl enable {UNITS}
        echo 0 >/proc/sys/net/ipv4/ip_forward
        gwnatd >/tmp/gwnatd.log 2>&1 &
        echo $! >/tmp/gwnatd.pid
        gwctl status --wait || true
        gwctl zone add external --interface eno1 --masquerade""")
    assert shell.run(FORWARDING) == "1"


def test_an_upgrade_keeps_the_module_the_policy_and_the_gateway(shell):
    saved = shell.run("cat /etc/gwnat/gwnat.conf")
    assert "neither started nor enabled" not in rpm(shell, "-U /root/2/*.rpm")
    assert rpm(shell, f"-q --qf '%{{RELEASE}} ' {PACKAGES}") == "2 2 2 2"
    assert_module_and_policy_are_installed(shell)
    assert shell.run("cat /etc/gwnat/gwnat.conf") == saved
    assert len(shell.run(ENABLED).split()) == len(UNITS.split())
    assert shell.run("nft list tables") == "table inet gwnat"


def test_removal_leaves_only_the_sites_files(shell):
    shell.run("kill $(cat /tmp/gwnatd.pid); flock /run/gwnat/gwnatd.sock.lock true")
    assert shell.run("nft list tables") == "table inet gwnat"
    rpm(shell, f"-e {PACKAGES}")
    assert shell.run("nft list tables") == ""
    assert shell.run(FORWARDING) == "0"
    assert shell.run("dkms status") == ""
    assert "gwnat" not in shell.run("semodule -l; matchpathcon -n /usr/sbin/gwnatd")
    assert set(shell.run("find /etc /run /usr /var -path '*gwnat*'").split()) == {
        "/etc/gwnat", "/etc/gwnat/gwnat.conf",
        "/var/lib/gwnat", "/var/lib/gwnat/gwnat.conf.last-good",
        "/var/lib/gwnat/gwnat.conf.history.1"}
