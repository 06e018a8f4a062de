"""Each finding is caused, and where its fix can run, that ends it. tests/vm has the rest."""
import os

import pytest

from lib import crowd
from lib.doctor import cure, findings
from lib.firewalld import Firewalld
from lib.fixture_tree import KERNEL_FILES, FixtureTree
from lib.network import INSIDE, ROUTER, SERVER, link
from lib.traffic import probe
from lib.wait import until

WITHOUT_MODULE = {"no-fastpath"}
CARD = "sys/class/net/eno1"
HEALTHY_CARD = {
    f"{CARD}/speed": "100000\n", f"{CARD}/mtu": "1500\n", f"{CARD}/queues/rx-0/rps_cpus": "00,00\n",
    f"{CARD}/queues/rx-1/rps_cpus": "0\n", f"{CARD}/device/numa_node": "1\n",
    f"{CARD}/device/local_cpulist": "16-31,48-63\n", f"{CARD}/device/max_link_width": "16\n",
    f"{CARD}/device/current_link_width": "16\n",
    f"{CARD}/device/max_link_speed": "16.0 GT/s PCIe\n",
    f"{CARD}/device/current_link_speed": "8.0 GT/s PCIe\n",
    "proc/sys/net/core/rmem_max": "4194304\n", "proc/sys/net/core/wmem_max": "4194304\n",
    **{f"{CARD}/device/msi_irqs/{irq}": "msix\n" for irq in range(90, 94)},
    **{f"proc/irq/{irq}/effective_affinity_list": f"{cpu}\n"
       for irq, cpu in zip(range(90, 94), (0, 1, 16, 63))}}


def test_a_healthy_gateway_gets_no_warning(nat, node, outside):
    nat.set_sysctls({"net.ipv4.conf.all.rp_filter": 1})
    nat.listen("tcp", port=22), nat.listen("tcp", port=8080), nat.listen("tcp", "127.0.0.1", 53)
    nat.nft("table ip t { chain f { type filter hook forward priority 0; tcp dport 9 drop; }; }")
    assert probe(node, outside, SERVER, 80) == "accept"
    assert set(findings(nat)) <= WITHOUT_MODULE
    nat.gwctl("fastpath off")
    assert nat.gwctl("doctor").stdout.endswith("Nothing is wrong.\n")
    cure(nat, "fastpath-off", "info")


@pytest.mark.parametrize("body", ["policy drop", "ct state established accept; counter reject",
                                  "log prefix \"x\" drop"])
def test_another_tables_forward_drop(nat, node, outside, body):
    nat.nft(f"table ip filter {{ chain FORWARD {{ "
            f"type filter hook forward priority 0; {body}; }}; }}")
    assert probe(node, outside, SERVER, 80) != "accept"
    assert "table ip filter" in cure(nat, "forward-drop", "error")
    assert probe(node, outside, SERVER, 80) == "accept"


@pytest.mark.parametrize("family, table, rule", [
    ("ip6", "", ""), ("ip", "flags dormant;", ""),
    ("ip", "chain user { iifname eno2 accept; oifname eno2 accept; };", "jump user;")])
def test_a_drop_that_spares_the_nodes_is_no_error(nat, node, outside, family, table, rule):
    nat.nft(f"table {family} filter {{ {table} chain FORWARD {{ "
            f"type filter hook forward priority 0; policy drop; {rule} }}; }}")
    assert probe(node, outside, SERVER, 80) == "accept"
    assert "forward-drop" not in findings(nat)


def test_firewalld_beside_us(nat):
    Firewalld(nat).start()
    assert findings(nat)["forward-drop"]["fix"] == "systemctl disable --now firewalld"


@pytest.mark.parametrize("changes", [
    ["zone add external --interface eno1", "zone add compute --interface eno2"],
    ["zone add external --interface enp1s0", "zone add internal --interface eno2"],
    ["zone add external --interface eno1"]], ids=["no exit", "wrong interface", "no inside"])
def test_masquerade_with_no_way_out(gateway, node, outside, changes):
    for change in changes:
        gateway.gwctl(change)
    assert probe(node, outside, SERVER, 80) == "reject"
    cure(gateway, "no-way-out", "error", setup="setup --yes")
    assert probe(node, outside, SERVER, 80) == "accept"


def test_a_host_that_is_no_gateway_and_a_zone_that_stays_in(gateway):
    cure(gateway, "not-a-gateway", "info", setup="setup --yes")
    gateway.gwctl("zone add bmc --source 10.148.0.0/16")
    cure(gateway, "zone-stays-in", "info")


def test_cluster_services_that_the_nodes_cannot_reach(nat, node):
    nat.listen("tcp", "::", 2049), nat.listen("tcp", INSIDE, 6817), nat.listen("udp", port=67)
    assert sorted(findings(nat)["service-refused"]["fix"].split(" --service ")) == [
        "dhcp", "gwctl zone add internal", "nfs", "slurm"]
    cure(nat, "service-refused", "warning")
    assert node.socket("tcp").connect_ex((INSIDE, 6817)) == 0


def test_forwarding_off(nat):
    nat.set_sysctls({"net.ipv4.conf.eno2.forwarding": 0})
    cure(nat, "forwarding-off", "error")


def test_no_default_route(nat, node, outside):
    nat.ip("route del default")
    cure(nat, "no-default-route", "error", ROUTER=ROUTER)
    assert probe(node, outside, SERVER, 80) == "accept"


def test_rp_filter_on_a_second_uplink(nat, outside):
    link(nat, "eno3.7", ["192.0.2.2/24"], outside, "eth1", ["192.0.2.1/24"])
    nat.gwctl("zone add external --interface eno3.7")
    nat.ip("route add default via 192.0.2.1 metric 9")
    nat.set_sysctls({"net.ipv4.conf.all.rp_filter": 1})
    assert probe(outside, nat, "192.0.2.2", 22, source=SERVER) == "drop"
    answer = nat.json(f"explain {SERVER} 192.0.2.2 22/tcp --interface eno3.7")
    assert (answer["verdict"], answer["fix"]) == ("drop", findings(nat)["rp-filter"]["fix"])
    cure(nat, "rp-filter", "warning")
    until(lambda: probe(outside, nat, "192.0.2.2", 22, source=SERVER) == "accept", "ARP to work")


def test_a_faulty_file(nat):
    good = nat.config.read_text()
    nat.stop()
    nat.config.write_text("[zone\n")
    nat.expect_warning(".")
    nat.start()
    nat.config.write_text(good)
    assert "gwnat.conf:1" in cure(nat, "degraded", "error")


def test_privileged_ports_run_out_first(network, nat):
    crowd.send_flows(network, ((node, 600 + node, 9) for node in range(330)))
    assert "ports-exhausted" not in findings(nat)
    crowd.send_flows(network, ((node, 600 + node, 9) for node in range(330, 350)))
    finding = findings(nat, "warning")["ports-exhausted"]
    assert "350 of the 424 privileged" in finding["message"]
    assert f"{SERVER}:9/udp" in finding["message"]
    assert finding["fix"] == "gwctl zone add external --snat FIRST-LAST"


def test_a_narrow_uplink(network, nat):
    network.set_mtus(inside=9000)
    assert "9000" in cure(nat, "mtu-mismatch", "warning")


def test_a_bridges_narrow_port(nat):
    nat.ip("link add br0 up type bridge", "link add p0 up master br0 type veth peer p1",
           "addr add 10.142.0.1/16 dev br0", "link set br0 mtu 1400", "link set p0 mtu 1300")
    nat.gwctl("zone add internal --interface br0")
    assert "p0" in cure(nat, "mtu-mismatch", "warning")


@pytest.fixture
def hardware(network):
    """Gives the uplink a card, with these changes."""
    gateway = network.gateway
    tree = FixtureTree(gateway, {"sys/class": ["net"], "proc/sys/net": ["core"], "lib": ["modules"],
                                 "proc/irq": [str(irq) for irq in range(90, 94)]})

    def hardware(changes, gro="on"):
        tree.write({name: text for name, text in {**HEALTHY_CARD, **changes}.items() if text})
        gateway.run(f"ethtool -K eno1 gro {gro}")
        gateway.start()
        gateway.masquerade()
        return {id: found for id, found in findings(gateway).items() if id not in WITHOUT_MODULE}
    return hardware


ONE_QUEUE = {f"{CARD}/queues/rx-1/rps_cpus": None}
NEWER = "lib/modules/99.1.0-new"
ALL_FAR = {f"proc/irq/{irq}/effective_affinity_list": "32\n" for irq in (92, 93)}


@pytest.mark.parametrize("changes", [
    {}, {**ONE_QUEUE, f"{CARD}/speed": "1000\n"},
    {**ONE_QUEUE, f"{CARD}/queues/rx-0/rps_cpus": "0,f\n"},
    {**ALL_FAR, f"{CARD}/device/numa_node": "-1\n"}, {f"{CARD}/mode": "datagram\n"},
    {f"{NEWER}/updates/left-over.ko": "x"}, {"lib/modules/0.1-old/kernel/x.ko": "x"},
    {f"{NEWER}/kernel/x.ko": "x", f"{NEWER}/gwnat.ko": "x", f"{NEWER}/modules.dep": "gwnat.ko:\n"}])
def test_sound_hardware_gets_no_warning(hardware, changes):
    assert not hardware(changes)


@pytest.mark.parametrize("changes, id, fix", [
    (ALL_FAR, "irq-numa", "echo 16-31,48-63 >/proc/irq/$irq/smp_affinity_list"),
    ({f"{CARD}/device/current_link_width": "8\n"}, "pcie-slow", "16 lanes at 16 GT/s"),
    ({f"{CARD}/device/current_link_speed": "5 GT/s\n"}, "pcie-slow", "16 lanes"),
    ({f"{CARD}/mode": "connected\n"}, "ipoib-mode", "echo datagram >/sys/class/net/eno1/mode"),
    ({"proc/sys/net/core/wmem_max": "212992\n"}, "socket-buffers", "wmem_max=4194304"),
    ({f"{NEWER}/kernel/x.ko": "x", f"{NEWER}/build/Makefile": "x"}, "module-missing",
     "dkms autoinstall -k 99.1.0-new"),
    *([(ONE_QUEUE, "one-queue", "ethtool -L eno1 combined")] if os.cpu_count() > 1 else [])])
def test_unsound_hardware(hardware, changes, id, fix):
    found = hardware(changes)
    assert set(found) == {id} and fix in found[id]["fix"]


def test_gro_off_on_a_card(hardware, network):
    assert set(hardware({}, gro="off")) == {"gro-off"}
    cure(network.gateway, "gro-off", "warning")


def test_secure_boot(network):
    modules = f"lib/modules/{os.uname().release}"
    tree = FixtureTree(network.gateway, KERNEL_FILES)
    tree.write({f"{modules}/modules.dep": "gwnat.ko:\n", f"{modules}/gwnat.ko": "",
                "var/lib/dkms/mok.pub": "key"})
    network.gateway.start()
    assert findings(network.gateway)["no-fastpath"]["fix"] == "modprobe gwnat"
    tree.write({"sys/kernel/security/lockdown": "none [integrity]\n"})
    fix = findings(network.gateway)["secure-boot"]["fix"]
    assert fix == "mokutil --import /var/lib/dkms/mok.pub"
