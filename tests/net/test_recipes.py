"""Set-ups that sites build with firewall-cmd, said in gwctl."""
import socket

import pytest

from lib import packet
from lib.network import INSIDE, INSIDE6, PUBLIC, PUBLIC6, ROUTER, SERVER, SERVER6
from lib.traffic import connect, probe
from lib.wait import SILENCE
from lib.wire import Capture, Injector, mac

IGMP, VRRP = 2, 112


def say(gateway, script):
    for line in script.strip().splitlines():
        gateway.gwctl(line)


def hears(gateway, sender, device, source, protocol, group):
    """Whether a packet of a bare protocol reaches a member of a multicast group."""
    with gateway.open_socket(socket.AF_INET, socket.SOCK_RAW, protocol) as sock:
        own = {"eno1": PUBLIC, "eno2": INSIDE}[device]
        sock.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP,
                        socket.inet_aton(group) + socket.inet_aton(own))
        sock.settimeout(SILENCE)
        Injector(sender, mac(gateway, device)).send(packet.ip(source, group, protocol, b"greeting"))
        try:
            while not sock.recv(256).endswith(b"greeting"):
                pass
        except socket.timeout:
            return False
        return True


def test_a_classic_gateway_needs_no_policy(gateway, node, outside):
    say(gateway, """
        zone add external --masquerade --target default --service ssh --service mdns --permanent
        reload
        zone add external --interface eno1
        zone add internal --interface eno2
        zone add internal --source 10.141.0.0/16 --runtime
        save
        zone has external --masquerade
        zone list""")
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert probe(outside, node, node.address, 80) == "reject"


def test_a_provisioner_masquerades_on_both_sides(gateway, node, outside):
    say(gateway, """
        zone add external --interface eno1 --masquerade
        zone add internal --interface eno2 --masquerade --forward-to external
        zone add internal --service dns --service dhcp""")
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert probe(node, gateway, INSIDE, 67, "udp") == "accept"
    assert probe(outside, node, node.address, 80) == "reject"


def test_zones_bound_by_subnet_with_a_redirect_and_inverted_icmp(gateway, node):
    say(gateway, """
        zone add internal --source 10.141.0.0/17 --service high-availability --service prometheus
        zone add trusted --source 10.141.128.0/17
        zone remove internal --service cockpit --port 5678/tcp
        zone remove internal --rule 'rule service name="ftp" audit limit value="1/m" accept'
        zone add internal --port 1234/tcp --icmp-block-inversion --masquerade""")
    gateway.gwctl("zone add internal --rule "
                  "'rule family=ipv4 forward-port port=443 protocol=tcp to-port=8443'")
    node.ip("addr add 10.141.128.1/16 dev eth0")
    assert probe(node, gateway, INSIDE, 443, listen_port=8443) == "accept"
    assert probe(node, gateway, INSIDE, 2224) == "accept"
    assert probe(node, gateway, INSIDE, 5678) == "reject"
    assert probe(node, gateway, INSIDE, 5678, source="10.141.128.1") == "accept"
    node.run(f"ping -c1 -W1 {INSIDE}", status=1)


@pytest.mark.parametrize("inside_rule", [False, True])
def test_a_published_port_serves_both_sides(nat, node, node2, outside, inside_rule):
    nat.gwctl(f"zone add external --forward-port 587/tcp:{node2.address}:587")
    if inside_rule:
        nat.gwctl("zone add internal --masquerade --rule 'rule family=ipv4 "
                  f"source address=10.141.0.0/16 destination address={PUBLIC}/32 "
                  f"forward-port port=587 protocol=tcp to-port=587 to-addr={node2.address}'")
    assert probe(outside, node2, PUBLIC, 587) == "accept"
    assert probe(node, node2, PUBLIC, 587) == "accept"


def test_address_sets_admit_web_clients(gateway, node, outside):
    say(gateway, """
        set add campus --entry 198.51.100.0/24
        set add campus6 --family ipv6 --entry 2001:db8::/32
        set show campus
        zone add work --source set:campus --source set:campus6 --service http
        zone add public --service snmp""")
    assert [probe(outside, gateway, to, 80) for to in (PUBLIC, PUBLIC6)] == ["accept"] * 2
    assert [probe(node, gateway, to, 80) for to in (INSIDE, INSIDE6)] == ["reject"] * 2
    assert probe(node, gateway, INSIDE, 161, "udp") == "accept"


def test_nfs_with_pinned_ports_extends_shipped_services(gateway, node):
    say(gateway, """
        service add statd --description 'NFS status' --port 662/tcp --port 662/udp
        service add lockd --port 32803/tcp --port 32769/udp
        service add mountd --port 892/tcp --port 892/udp
        service add nfs --port 2049/udp
        zone add public --service nfs --service mountd --service lockd""")
    for port in (2049, "tcp"), (2049, "udp"), (892, "udp"), (20048, "tcp"), (32803, "tcp"):
        assert probe(node, gateway, INSIDE, *port) == "accept"
    assert probe(node, gateway, INSIDE, 662) == "reject"


def test_a_portal_opens_its_ports_at_the_reload(gateway, outside):
    gateway.gwctl("zone add public --port 80/tcp --port 443/tcp --permanent")
    assert probe(outside, gateway, PUBLIC, 443) == "reject"
    gateway.gwctl("reload")
    assert probe(outside, gateway, PUBLIC, 443) == "accept"


def test_trusted_fabrics_go_out_through_public(gateway, node, outside):
    say(gateway, """
        zone add trusted --interface eno2 --interface ib0
        zone add public --interface eno1 --masquerade""")
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert probe(node, gateway, INSIDE, 4321) == "accept"
    assert probe(outside, gateway, PUBLIC, 4321) == "reject"


def test_an_imaging_server_takes_multicast(gateway, node):
    services = "http https tftp ftp mysql nfs mountd rpc-bind proxy-dhcp samba".split()
    gateway.gwctl(["zone", "add", "public", "--port=49152-65532/udp",
                   *(f"--service={name}" for name in services)])
    for port in (4011, "udp"), (445, "tcp"), (65532, "udp"):
        assert probe(node, gateway, INSIDE, *port) == "accept"
    assert not hears(gateway, node, "eno2", node.address, IGMP, "239.1.1.1")
    gateway.gwctl("zone add public --protocol igmp")
    assert hears(gateway, node, "eno2", node.address, IGMP, "239.1.1.1")


def test_a_policy_lets_only_three_services_out(gateway, node, outside):
    say(gateway, """
        zone add containers --interface eno2
        zone add external --interface eno1
        policy add out --from containers --to ANY --target reject
        policy add out --service dhcp --service dns --service https""")
    assert probe(node, outside, SERVER, 443) == "accept"
    assert probe(node, outside, SERVER, 80) == "reject"


def test_a_dual_stack_router_masquerades_and_clamps(gateway, node, outside):
    say(gateway, """
        settings --forward-ipv6 on
        zone add external --interface eno1 --masquerade --rule 'rule family="ipv6" masquerade'
        zone add internal --interface eno2 --service dhcp --service dns
        policy add router --from internal --to external --target accept
        policy add router --rule 'rule tcp-mss-clamp value=pmtu'
        zone remove external --service ssh""")
    assert probe(outside, gateway, PUBLIC, 22) == "reject"
    client, server = connect(node, outside, SERVER6)
    assert server.getpeername()[0] == PUBLIC6
    gateway.ip("link set eno1 mtu 1400")
    capture = Capture(outside)
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert capture.next(dport=80).segment[20:24] == b"\2\4" + (1360).to_bytes(2, "big")


def test_plain_nat_between_two_interfaces(gateway, node, outside):
    say(gateway, """
        zone add uplink --interface eno1 --masquerade
        zone add nodes --interface eno2 --forward-to uplink""")
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
    assert probe(outside, node, node.address, 80) == "reject"


def test_one_of_a_router_pair_hears_heartbeats(gateway, node, outside):
    say(gateway, """
        zone remove public --interface eno1 --interface eno2
        zone add external --interface eno1 --masquerade --service http
        zone add internal --interface eno2 --forward-to external""")
    for zone, source, protocol in (("external", "198.51.100.0/24", "vrrp"),
                                   ("external", "198.51.100.0/25", "udp"),
                                   ("internal", "10.141.0.0/16", "vrrp")):
        gateway.gwctl(f"zone add {zone} --rule 'rule family=ipv4 source address={source} "
                      f"destination address=224.0.0.0/24 protocol value={protocol} accept'")
    assert hears(gateway, node, "eno2", node.address, VRRP, "224.0.0.18")
    assert hears(gateway, outside, "eno1", ROUTER, VRRP, "224.0.0.18")
    assert not hears(gateway, outside, "eno1", SERVER, VRRP, "224.0.0.18")


def test_a_warewulf_server_provisions_in_the_default_zone(gateway, node):
    gateway.gwctl("zone add public --service warewulf --service dhcp --service nfs --service tftp")
    assert probe(node, gateway, INSIDE, 9873) == "accept"
    assert probe(node, gateway, INSIDE, 69, "udp") == "accept"


def test_a_head_node_with_its_own_slurm_and_xcat_ports(gateway, node, outside):
    say(gateway, """
        service add slurm --port 6817-6818/udp --port 7321/tcp --port 7321/udp
        service add xcat --port 3003/tcp --port 623/udp
        zone add internal --service ipp-client --service nfs --service ntp --service mountd
        zone add internal --service rpc-bind --service http --service https --service tftp
        zone add internal --interface eno2 --service slurm
        zone add public --interface eno1 --masquerade""")
    assert [probe(node, gateway, INSIDE, port) for port in (7321, 60001, 3003)] == [
        "accept", "accept", "reject"]
    assert probe(node, outside, SERVER, 80).seen == PUBLIC
