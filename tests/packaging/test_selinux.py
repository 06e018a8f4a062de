"""The RPMs in a VM, under systemd and Debian's SELinux policy, enforcing.

The tests are steps of one life, in order. Each fails if gwnat's domains or files met a denial.
"""
import json
import re
import shutil

import pytest

from lib.gateway import Counters
from lib.rpm_root import VERSION, Root

MIB = 1 << 20
FILE = "/etc/gwnat/gwnat.conf"
UNITS = "gwnatd gwnat-firewalld"
CONFINED = ["gwnatd_t", "gwnat_firewalld_t"]

LOOK_BEFORE_START = """
[Service]
ExecStartPre=+/bin/cp /proc/sys/net/ipv4/ip_forward /run/forwarding-before
"""

# The server tells a client its address, and then sends a megabyte.
NETWORK = r"""
    link() {
        ip netns add $1
        ip link add $2 type veth peer eth0 netns $1
        ip address add $3 dev $2 && ip link set $2 up
        ip -n $1 address add $4 dev eth0 && ip -n $1 link set eth0 up
    }
    link outside eno1 198.51.100.2/24 198.51.100.1/24
    link node eno2 10.141.255.254/16 10.141.0.1/16
    ip -n node route add default via 10.141.255.254
    ip netns exec outside python3 -Sc 'if True:
        import os, socket
        server = socket.create_server(("", 80))
        if not os.fork():
            while True:
                client, (address, _) = server.accept()
                client.sendall(address.encode() + b"\n" + bytes(1 << 20))
                client.close()' >/dev/null 2>&1"""
LOOK_UP = r"""
    ip netns exec outside python3 -Sc 'if True:
        import os, socket
        server = socket.socket(type=socket.SOCK_DGRAM)
        server.bind(("", 53))
        if not os.fork():
            server.sendto(b"\0\0\x80\0\0\1\0\1\0\0\0\0\4pypi\3org\0\0\1\0\1"
                          b"\xc0\x0c\0\1\0\1\0\0\1\0\0\4\xc0\0\2\xc8", server.recvfrom(9)[1])
        ' >/dev/null 2>&1
    ip netns exec node bash -c 'exec 3<>/dev/udp/198.51.100.1/53; echo >&3; head -c1 <&3 | wc -c'"""
DOWNLOAD = "ip netns exec node timeout 20 bash -c 'head -c 2M </dev/tcp/198.51.100.1/80 >/tmp/got'"


@pytest.fixture(scope="module")
def machine(pytestconfig, tmp_path_factory):
    build = pytestconfig.option.build
    root = Root(tmp_path_factory.mktemp("selinux"), build)
    (root.modules / "extra").mkdir()
    shutil.copy(build / "module" / root.release / "gwnat.ko", root.modules / "extra")
    root.write("etc/sysctl.d/site.conf", "net.ipv4.ip_forward = 1\n")
    root.write("etc/systemd/system/gwnatd.service.d/look.conf", LOOK_BEFORE_START)
    with root.entered() as shell:
        shell.run(f"""
            depmod {root.release}
            rm /root/?/gwnat-dkms.rpm
            rpm -i /root/1/*.rpm
            systemctl enable {UNITS}""")
    with root.booted() as shell:
        shell.run("systemctl is-system-running --wait", status=None)
        shell.run(NETWORK)
        yield shell
    root.remove()


def denials(machine):
    """Since the last call."""
    return re.findall(r"(?:avc: +denied|op=security_).*(?:gwnat|sysctl\.d).*",
                      machine.run("sleep 1; dmesg -c"))


@pytest.fixture
def guest(machine):
    yield machine
    assert not "\n".join(denials(machine))


def processes(guest):
    return guest.run(f"systemctl show {UNITS} --property MainPID --value").split()


def domains(guest):
    return [guest.run(f"cat /proc/{pid}/attr/current").split(":")[2] for pid in processes(guest)]


def counters(guest):
    return Counters.from_json(json.loads(guest.run("gwctl counters --json")))


def assert_translated_and_fast(guest):
    before = counters(guest)["eno2.fast.tx_bytes"]
    assert guest.run(f"{DOWNLOAD}; head -1 /tmp/got") == "198.51.100.2"
    assert counters(guest)["eno2.fast.tx_bytes"] - before > MIB // 2


def test_the_daemons_boot_into_their_own_domains(guest):
    assert guest.run("getenforce") == "Enforcing"
    assert domains(guest) == CONFINED


def test_forwarding_waits_for_the_rules(guest):
    assert guest.run("cat /run/forwarding-before") == "0"
    assert guest.run("ls /run/sysctl.d; cat /proc/sys/net/ipv4/ip_forward") == "1"


def test_gwctl_makes_a_gateway(guest):
    guest.run("""
        gwctl zone add external --interface eno1 --masquerade
        gwctl zone add internal --interface eno2 --service ftp
        gwctl route add 192.0.2.0/24 via 198.51.100.1
        gwctl settings --nat-log on""")
    assert_translated_and_fast(guest)
    assert "192.0.2.0/24" in guest.run("ip route")
    assert "nf_nat_ftp" in guest.run("cat /proc/modules")


def test_gwctl_looks_at_the_gateway(guest):
    guest.run("""
        modprobe iptable_filter && iptables-legacy -A FORWARD -j ACCEPT
        gwctl status; gwctl nodes; gwctl connections
        gwctl explain 10.141.0.1 198.51.100.1 80/tcp
        gwctl doctor || true
        gwctl setup --check || true
        iptables-legacy -F""")
    assert "10.141.0.1" in guest.run("sleep 3; journalctl -t gwnat-nat")
    assert counters(guest)["events.nat_log_lost"] == 0


def test_names_blocks_feeds_and_uplinks_work(guest):
    guest.run("""
        echo 10.141.0.9 cn009 >>/etc/hosts; echo 192.0.2.0/25 >/etc/gwnat/feed
        gwctl set add nodes --entry 'cn[009]' --file /etc/gwnat/feed
        gwctl grant nodes cn009 --label 1; gwctl block set:nodes; gwctl unblock set:nodes
        gwctl set add repos --name pypi.org; gwctl settings --resolver 198.51.100.1
        gwctl policy add out --from internal --to external --destination set:repos,198.51.100.1 \\
            --target accept
        gwctl zone add external --bandwidth 1gbit
        gwctl route add 203.0.113.0/24 via 198.51.100.1 watch""")
    guest.run(LOOK_UP)
    assert "192.0.2.200" in guest.run("nft list ruleset")
    guest.run("""
        sleep 1; gwctl denied; gwctl zone remove external --bandwidth 1gbit
        gwctl route delete 203.0.113.0/24 via 198.51.100.1 watch
        gwctl policy delete out; gwctl set delete repos; gwctl set delete nodes""")


def test_the_metrics_are_written(guest):
    assert "gwnat_" in guest.run("""
        mkdir -p /var/lib/prometheus/node-exporter
        systemctl start gwnat-metrics
        cat /var/lib/prometheus/node-exporter/gwnat.prom""")


def test_status_says_why_the_module_is_missing(guest):
    assert "module is not loaded" in guest.run("rmmod gwnat; sleep 1; gwctl status", status=None)
    guest.run("modprobe gwnat")


def test_firewall_cmd_makes_a_gateway(guest):
    guest.run("gwctl zone remove external --masquerade")
    guest.run("ip netns exec node ping -c1 -W1 198.51.100.1", status=1)
    guest.run("""
        cd /etc/firewalld/services
        echo '<service><port port="7777" protocol="tcp"/></service>' >site.xml
        firewall-cmd --permanent --zone external --add-masquerade
        firewall-cmd --permanent --zone external --add-service bitcoin
        firewall-cmd --reload""")
    assert "7777" in guest.run("gwctl service show site")
    assert_translated_and_fast(guest)


def test_the_bridge_hands_a_rule_to_iptables_until_a_reload(guest):
    guest.run("""
        ipset create banned hash:ip
        firewall-cmd --direct --add-rule ipv4 filter INPUT 0 \
            -m set --match-set banned src -j DROP""")
    assert "banned" in guest.run("iptables -S")
    guest.run("gwctl reload; while iptables -S | grep -q banned; do sleep 1; done")


@pytest.mark.parametrize("client", ["NetworkManager_t", "fail2ban_t"])
def test_confined_clients_may_talk_to_the_bridge(guest, client):
    ends = [f"system_u:system_r:{domain}:s0" for domain in (client, "gwnat_firewalld_t")]
    for source, target in ends, reversed(ends):
        assert "send_msg" in guest.run(f"compute_av {source} {target} dbus | grep allowed")


def test_a_reload_and_a_restart_work(guest):
    guest.run(f"printf '[zone dmz]\\nport = 1234/tcp\\n' >>{FILE}; systemctl reload gwnatd")
    guest.run("gwctl zone has dmz --port 1234/tcp")
    before = processes(guest)
    guest.run(f"systemctl restart {UNITS}")
    assert not set(before) & set(processes(guest))
    assert domains(guest) == CONFINED
    assert_translated_and_fast(guest)


def test_gwnatd_starts_after_a_cleanup_by_hand(guest):
    guest.run(f"""
        systemctl stop {UNITS}
        gwnatd --cleanup; rm -r /run/gwnat; gwnatd --cleanup
        systemctl start {UNITS}""")
    assert_translated_and_fast(guest)


@pytest.mark.parametrize("domain, path, command", [
    ("gwnatd_t", FILE, "gwctl reload"),
    ("gwnat_firewalld_t", "/etc/firewalld/services/site.xml", "firewall-cmd --reload"),
], ids=["gwnatd", "bridge"])
def test_a_file_outside_the_policy_is_denied(guest, domain, path, command):
    guest.run(f"echo >>{path}; chcon -t shadow_t {path}")
    said = guest.run(command, status=None)
    guest.run(f"restorecon {path}")
    assert re.search(rf"scontext=\S*:{domain}:.*shadow_t.* permissive=0", "\n".join(denials(guest)))
    assert "Permission denied" in said
    guest.run(f"gwctl service show site && {command}")


def test_an_upgrade_relabels_and_restarts(guest):
    before = processes(guest)
    guest.run("touch /etc/gwnat/notes; chcon -t etc_t /etc/gwnat/notes; rpm -U /root/2/*.rpm")
    assert "gwnat_conf_t" in guest.run("ls -Z /etc/gwnat/notes")
    assert not set(before) & set(processes(guest))
    assert domains(guest) == CONFINED
    assert_translated_and_fast(guest)


def test_the_daemons_outlive_the_policy_module(guest):
    guest.run("rpm -e gwnat-selinux")
    assert "gwnat" not in guest.run("semodule -l")
    assert domains(guest) == ["initrc_t"] * 2
    assert "unlabeled_t" not in guest.run("ls -RZa /etc/gwnat /run/gwnat /var/lib/gwnat")
    assert_translated_and_fast(guest)


def test_installing_the_policy_module_confines_running_daemons(guest):
    guest.run("rpm -i /root/2/gwnat-selinux.rpm")
    assert domains(guest) == CONFINED
    assert_translated_and_fast(guest)


def test_removal_stops_the_daemons_and_unloads_the_module(guest):
    assert guest.run("cat /sys/module/gwnat/version") == VERSION
    guest.run("rpm -e gwnat gwnat-firewalld")
    guest.run("pgrep gwnat", status=1)
    assert "gwnat" not in guest.run("cat /proc/modules; nft list tables; ls /run")
