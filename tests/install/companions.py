"""gwnat's units beside those of journald, firewalld, keepalived and conntrackd."""
import re

from lib.network import PUBLIC, SERVER
from lib.page import Page
from lib.traffic import Transfer, probe
from lib.wait import until

from .guest import BOOT, COMMAND
from .steps import FILE, MIB, assert_fast, expect, open_connection, step, watched

METRICS = "/var/lib/prometheus/node-exporter/gwnat.prom"
FLOATING = "198.51.100.10"


def exported_fast_bytes(guest):
    lines = re.findall(r'^gwnat_forwarded_bytes_total{.*path="fast".*} (\d+)$',
                       guest.run(f"cat {METRICS}", status=None), re.M)
    return sum(map(int, lines))


@step("install")
def monitoring(guest, check, _):
    page = Page("tasks/monitor")
    guest.boot()
    guest.run(page.line("Prometheus", "systemctl"))
    with check("the timer keeps a file up to date that node_exporter can read"):
        for _ in range(2):
            before = exported_fast_bytes(guest)
            assert_fast(guest)
            until(lambda: exported_fast_bytes(guest) > before + MIB, "new metrics", COMMAND)
        guest.run(f"runuser -u nobody cat {METRICS} >/dev/null")
    with check("nodes has the node's bytes"):
        [node] = guest.json("nodes --no-rates")["nodes"]
        assert (node["address"], node["in_bytes"] > 16 * MIB) == (guest.node.address, True), node
    with check("the doctor finds nothing wrong"):
        findings = guest.json("doctor")["findings"]
        assert all(finding["severity"] == "info" for finding in findings), findings
    with check("explain knows the translation"):
        expect(PUBLIC, guest.run(f"gwctl explain {guest.node.address} {SERVER} 27000/tcp"))

    guest.run(Page("tasks/trace-a-connection").commands("Find which node made a connection"))
    server, _ = open_connection(guest)
    question = f"gwctl who {PUBLIC}:{server.getpeername()[1]} --at @{guest.run('date +%s')}"
    with check("systemd gives journald the unit's own rate limit"):
        expect("^10000000$",
               guest.run("readlink /run/systemd/units/log-rate-limit-burst:gwnatd.service"))
    with check("from within its sandbox, the daemon reads the NAT log back"):
        until(lambda: not guest.status()["nat_log"]["delay_usec"], "the log", COMMAND)
        assert "did not store" not in guest.run("journalctl -u gwnatd")
    guest.reboot()
    with check("after a reboot, who names the node from the journal"):
        expect(guest.node.address, guest.run(question))


def become_firewalld_host(guest):
    guest.run("""
        systemctl disable --now gwnatd
        gwnatd --cleanup
        rm -r /etc/gwnat /var/lib/gwnat
        systemctl enable firewalld
        firewall-offline-cmd --zone=external --add-interface=eno1
        firewall-offline-cmd --zone=trusted --add-interface=eno2""", timeout=BOOT)
    guest.reboot()
    guest.run("firewall-cmd --state")


def active_firewalls(guest):
    return guest.run("systemctl list-units --state=active --plain --no-legend "
                     "firewalld.service gwnatd.service gwnat-firewalld.service "
                     "| cut -d. -f1").split()


@step("install")
def migration(guest, check, packages):
    page = Page("tasks/move-from-firewalld")

    def under_a_transfer(heading):
        transfer = Transfer(*open_connection(guest), rate=MIB // 8)
        transfer.advance(1)
        with watched(guest, check, heading.lower()):
            guest.run(page.commands(heading))
        with check(f"{heading.lower()}: a running transfer survives"):
            transfer.advance(1)
            transfer.finish()

    guest.boot()
    guest.put("bridge", packages(1, ["gwnat-firewalld"]))
    guest.run("apt-get install -y ./bridge/*.deb", timeout=BOOT)
    become_firewalld_host(guest)
    under_a_transfer("The switch")
    with check("the imported configuration is fast"):
        assert_fast(guest)
    guest.run("firewall-cmd --permanent --zone=external --add-forward-port="
              f"port=2222:proto=tcp:toaddr={guest.node.address}")
    with watched(guest, check, "booting with the bridge"):
        guest.reboot()
    with check("after a reboot, the bridge answers, and its change forwards"):
        assert active_firewalls(guest) == ["gwnat-firewalld", "gwnatd"]
        guest.run("firewall-cmd --state; systemctl is-system-running")
        assert probe(guest.outside, guest.node, PUBLIC, 2222) == "accept"
    with check("the bridge outlives a restart of gwnatd"):
        expect("2222", guest.run("systemctl restart gwnatd\n"
                                 "firewall-cmd --zone=external --list-forward-ports"))
    under_a_transfer("The way back")
    with check("firewalld alone is left"):
        assert active_firewalls(guest) == ["firewalld"]
        assert "gwnat" not in guest.run("nft list tables; lsmod")
    with check("removing the packages leaves firewalld forwarding"):
        guest.run("apt-get purge -y gwnat gwnat-firewalld", timeout=BOOT)
        assert probe(guest.node, guest.outside, SERVER, 80).seen == PUBLIC


def assert_active(guest):
    """The other member is never there, so `gwctl ha` has a problem to report."""
    def state():
        return guest.json("ha", status=1)
    until(lambda: state()["members"][0]["role"] == "active", "the addresses", COMMAND)
    assert_fast(guest, FLOATING)
    until(lambda: state()["announced"], "conntrackd to announce a connection", COMMAND)


@step("install")
def group(guest, check, _):
    page, heading = Page("tasks/set-up-failover"), "Start each member"
    [config] = (text for language, text in page.blocks("Describe the group"))
    guest.boot()
    # The nodes' router address is to float, so the head node takes another.
    guest.run("sed -i s/10.141.255.254/10.141.255.1/ /etc/systemd/network/10-eno2.network\n"
              "networkctl reload")
    until(lambda: "10.141.255.1/" in guest.run("ip address"), "the new address", COMMAND)
    guest.run(f"cat >{FILE}", data=config.replace("masquerade = yes",
                                                  "masquerade = yes\nservice = ssh").encode())
    for start in "gwctl reload", "gwctl ha write", "systemctl enable", "systemctl restart":
        guest.run(page.line(heading, start))
    with check("the guide's commands make this member active, and fast by the floating address"):
        assert_active(guest)
    with check("conntrackd returns after a crash"):
        guest.run("systemctl kill -s KILL conntrackd")
        assert_active(guest)
    with watched(guest, check, "booting as a member", forwards=False):
        guest.reboot()
    with check("it is active again after a reboot, and no unit failed"):
        assert_active(guest)
        guest.run("systemctl --failed; systemctl is-system-running")
    with check("stopping keepalived gives the addresses up"):
        assert FLOATING not in guest.run("systemctl stop keepalived; ip address")
