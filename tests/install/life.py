"""A head node's life, from installing to purging."""
from lib.network import ROUTER
from lib.page import Page
from lib.traffic import Transfer
from lib.wait import until

from .guest import BUILD, COMMAND
from .steps import (FILE, MIB, assert_fast, assert_slow, expect, fast_bytes, open_connection, step,
                    watched)
from .watch import FAULTS, Watch

ROUTE = f"192.0.2.0/24 via {ROUTER}"
FORWARD_AT_BOOT = ("printf 'net.%s=1\\n' ipv4.ip_forward ipv4.conf.eno2.forwarding "
                   "ipv6.conf.all.forwarding >>/etc/sysctl.conf")
DOWN, ENTER = "\x1b[B", "\r"

page = Page("install")


@step()
def install(guest, check, packages):
    guest.boot()
    with check("without gwnat, the probes find every kind of fault"), Watch(guest) as watch:
        assert guest.run("cat /proc/1/comm; sysctl -qw net.ipv4.ip_forward=1") == "systemd\n"
        watch.wait_for(*FAULTS)
    guest.run("sysctl -qw net.ipv4.ip_forward=0")
    guest.put("first", packages(1))
    output = guest.run("cd first\n" + page.commands("Install"), timeout=BUILD)
    with check("DKMS builds the module"):
        expect(r"^gwnat/.* 6\.1\..*: installed$", guest.run("dkms status"))
    with check("installing starts nothing, and says what to do next"):
        expect("systemctl start gwnatd", output)
        state = guest.run("systemctl show gwnatd -p ActiveState -p UnitFileState")
        assert sorted(state.split()) == ["ActiveState=inactive", "UnitFileState=disabled"], state
        assert "gwnat" not in guest.run("nft list tables; lsmod")
    for heading in "Write the configuration", "Start the gateway", "Start it at boot":
        guest.run(Page("first-gateway").commands(heading), timeout=BUILD)
    with check("the page's configuration makes the fast counters rise"):
        assert_fast(guest)
    with check("the daemon has CAP_NET_ADMIN and CAP_NET_RAW alone"):
        status = guest.run("cat /proc/$(systemctl show gwnatd -P MainPID)/status")
        expect(r"^CapBnd:\s0+3000$", status)


@step("install")
def reboot(guest, check, _):
    with watched(guest, check, "booting"):
        guest.boot()
    saved = guest.run(f"gwctl route add {ROUTE} >/dev/null; gwctl export")
    guest.run(FORWARD_AT_BOOT)
    with watched(guest, check, "rebooting with forwarding on in sysctl.conf"):
        guest.reboot()
    with check("the hold has ended for IPv6 too"):
        assert guest.run("sysctl -n net.ipv6.conf.all.forwarding") == "1\n"
    with check("the configuration is back, with its route"):
        assert guest.run("gwctl export") == saved
        expect(ROUTE, guest.run("ip route"))
    with check("the gateway is fast again"):
        assert_fast(guest)
    with check("no unit failed, and systemd met no ordering cycle"):
        guest.run("systemctl --failed; systemctl is-system-running")
        assert "ordering cycle" not in guest.run("journalctl -b -t systemd")
    with watched(guest, check, "reloading and restarting the unit"):
        guest.run("systemctl reload gwnatd; systemctl restart gwnatd")
    with check("stopping nftables.service deletes every table but gwnat's"):
        assert guest.run("nft add table ip other; systemctl stop gwnatd nftables\n"
                         "nft list tables") == "table inet gwnat\n"


@step("install")
def kernel(guest, check, _):
    guest.boot()
    guest.run("apt-get install -y ./kernel/*.deb", timeout=BUILD)
    with watched(guest, check, "booting the second kernel"):
        guest.reboot()
    with check("the module was rebuilt for the second kernel"):
        expect(r"^6\.12\.", guest.run("uname -r"))
        expect(r"^gwnat/.* 6\.12\..*: installed$", guest.run("dkms status"))
    with check("the second kernel is fast"):
        assert_fast(guest)


@step("install")
def upgrade(guest, check, packages):
    guest.boot()
    guest.put("second", packages(2))
    guest.run("gwctl zone add internal --port 7777/tcp --runtime")
    daemon = guest.run("systemctl show gwnatd -P MainPID")
    idle = open_connection(guest)
    transfer = Transfer(*open_connection(guest), rate=MIB // 8)
    transfer.advance(1)
    with watched(guest, check, "upgrading"):
        guest.run("cd second\n" + page.commands("Upgrade"), timeout=BUILD)
    with check("the new packages, module and daemon are in place"):
        versions = guest.run("dpkg-query -Wf '${Version} ' gwnat gwnat-dkms")
        expect(r"^\S+-2 \S+-2 $", versions)
        expect(r"^gwnat/.*: installed$", guest.run("dkms status"))
        assert guest.run("systemctl show gwnatd -P MainPID") not in (daemon, "0\n")
    with check("a --runtime change survives the upgrade"):
        guest.run("gwctl zone has internal --port 7777/tcp")
    guest.run(page.line("After an upgrade", "rmmod"))
    with check("a running transfer and an idle connection survive it, and the module's reload"):
        goal = transfer.sent
        until(lambda: transfer.received > goal, "the transfer to go on", COMMAND)
        transfer.finish()
        Transfer(*idle, size=MIB).finish()
    with check("the new module is fast"):
        assert_fast(guest)


@step("install")
def faults(guest, check, _):
    guest.boot()
    number = int(guest.run(f"echo 'port = banana' >>{FILE}; wc -l <{FILE}"))
    with watched(guest, check, "booting with a broken file"):
        guest.reboot()
    with check("with a broken file, SSH works and status names the line"):
        assert guest.status()["state"] == "degraded"
        expect(rf"gwnat\.conf\D+{number}\b.*banana", guest.run("gwctl status", status=None))
    with check("the last good configuration forwards meanwhile"):
        assert fast_bytes(guest)

    guest.run("rm -r /var/lib/gwnat/*; echo net.ipv4.ip_forward=1 >>/etc/sysctl.conf")
    with watched(guest, check, "booting with a broken file and no good one", forwards=False):
        guest.reboot()
    with check("with no good configuration either, SSH works and status explains"):
        expect(r"degraded(.|\n)*banana", guest.run("gwctl status", status=None))

    guest.run(f"sed -i /banana/d {FILE}; dkms uninstall $(dkms status | cut -d, -f1)",
              timeout=BUILD)
    with watched(guest, check, "booting without the module"):
        guest.reboot()
    with check("without the module, SSH works, the gateway is slow and status says why"):
        assert guest.status()["state"] == "running"
        assert_slow(guest, "not built")
    with check("the cure that status gives makes it fast, with no restart"):
        guest.run(guest.status()["reason"].rpartition("run: ")[2], timeout=BUILD)
        assert_fast(guest)


def network_state(guest):
    """All that gwnat might leave in the kernel, as a set of lines."""
    unsteady = "nf_conntrack_count|_key|stable_secret|nf_log"
    return set(guest.run(f"""
        modprobe nf_conntrack
        nft list ruleset; ip route show table all; ip -6 route show table all; ip rule
        sysctl -a -r '^net\\.' 2>/dev/null | grep -Ev '{unsteady}'""").splitlines())


@step("kernel")
def purge(guest, check, _):
    guest.boot()
    guest.run(f"gwctl route add {ROUTE}")
    assert_fast(guest)
    guest.run(page.commands("Remove"), timeout=BUILD)
    with check("no table, route or module is left, and forwarding is off"):
        assert "gwnat" not in guest.run("nft list tables; lsmod; dkms status")
        assert ROUTE not in guest.run("ip route")
        assert guest.run("sysctl -n net.ipv4.ip_forward") == "0\n"
    with check("no file or unit is left"):
        left = guest.run("""
            find /etc /usr /var/lib /run -name '*gwnat*' -o -name '*gwctl*'
            systemctl list-units --no-legend '*gwnat*'""")
        assert not left, left
    purged = network_state(guest)
    guest.reboot()
    with check("rules, routes and sysctls equal those of a boot without gwnat"):
        clean = network_state(guest)
        assert purged == clean, f"left: {purged - clean}\nlost: {clean - purged}"


def enrol_at_console(guest):
    guest.answer("Press any key to perform MOK management", " ")
    guest.answer("Enroll MOK", DOWN, ENTER)
    guest.answer("View key 0", DOWN, ENTER)
    guest.answer("Enroll the key(s)?", DOWN, ENTER)
    guest.answer("Password", *"secret", ENTER)
    guest.answer("Reboot", ENTER)


@step("install", secure_boot=True)
def secure_boot(guest, check, _):
    with watched(guest, check, "booting with Secure Boot"):
        guest.boot()
    expect("SecureBoot enabled", guest.run("mokutil --sb-state"))
    with check("with DKMS's key not enrolled, the gateway is slow; status names cause and cure"):
        expect("Key was rejected", guest.run("modprobe gwnat", status=1))
        assert_slow(guest, "Secure Boot", "mokutil")

    guest.run(page.line("Secure Boot", "mokutil"), data=b"secret\nsecret\n")
    with watched(guest, check, "enrolling the key"):
        guest.reboot(enrol_at_console)
    with check("with the key enrolled, the gateway is fast"):
        expect("SecureBoot enabled", guest.run("mokutil --sb-state"))
        assert_fast(guest)
