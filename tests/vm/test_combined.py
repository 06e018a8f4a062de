"""Rules that need the kernel's modules: br_netfilter, helpers and IPsec."""
import pytest

from lib.fastpath import mostly_fast, stays_slow
from lib.network import PUBLIC, ROUTER, SERVER, link
from lib.traffic import UdpFlow, probe
from lib.wait import until

GUEST = "198.51.100.50"


@pytest.mark.by_kernel
def test_a_guest_that_is_bridged_to_the_uplink_keeps_its_address(network, nat, node, outside):
    nat.run("modprobe br_netfilter")
    nat.defer(nat.run, "rmmod br_netfilter")
    guest = network.add_host("guest")
    link(nat, "vnet0", [], guest, "eth0", [f"{GUEST}/24"])
    nat.ip("link add br0 up type bridge", "addr flush dev eno1", "link set eno1 master br0",
           "link set vnet0 master br0", f"addr add {PUBLIC}/24 dev br0",
           f"route add default via {ROUTER}")
    guest.ip(f"route add default via {PUBLIC}")
    nat.gwctl("zone add external --interface br0 --forward-port 22/tcp:10.141.0.1")
    assert until(lambda: probe(guest, outside, ROUTER, 80).seen, "the bridge to forward") == GUEST
    assert probe(guest, outside, SERVER, 80).seen == probe(node, outside, SERVER, 80).seen == PUBLIC
    nat.gwctl("zone remove external --forward")
    assert probe(outside, guest, GUEST, 22).seen == ROUTER
    assert probe(outside, node, PUBLIC, 22) == "accept"
    assert nat.json(f"explain {ROUTER} {PUBLIC} 22/tcp")["new_destination"]
    network.add_host("copy").nft(nat.listing())
    nat.gwctl("direct add --rule 'ipv4 nat POSTROUTING 0 -d 192.0.2.0/24 -j ACCEPT'")
    UdpFlow(guest, outside, ROUTER).exchange(2)
    for negation, verdicts in ("", ["drop", "accept"]), ("!", ["accept", "drop"]):
        rule = f"--rule 'ipv4 filter FORWARD 0 -m physdev {negation} --physdev-is-bridged -j DROP'"
        nat.gwctl(f"direct add {rule}")
        assert [probe(host, outside, ROUTER, 80) for host in (guest, node)] == verdicts
        nat.gwctl(f"direct remove {rule}")


@pytest.mark.parametrize("port, helping", [
    (21, "zone add external --service ftp"),
    (2121, "policy add in --from external --to internal --service ftp"),
    (21, "direct add --rule 'ipv4 raw PREROUTING 0 -p tcp --dport 21 -j CT --helper ftp'")])
def test_a_forwarded_port_gets_its_helper(nat, node, outside, port, helping):
    nat.run("modprobe nf_nat_ftp")
    nat.gwctl(f"zone add external --forward-port {port}/tcp:10.141.0.1:21")
    nat.gwctl(helping)
    listener, client = node.listen("tcp", port=21), outside.socket("tcp")
    client.connect((PUBLIC, port))
    server, _ = listener.accept()
    for line in b"220 ready\r\n", b"227 Entering Passive Mode (10,141,0,1,200,1)\r\n":
        server.send(line)
        heard = client.recv(99)
    assert PUBLIC.replace(".", ",").encode() in heard
    # The address has grown, so what follows needs its sequence numbers adjusted.
    server.send(b"150 next\r\n")
    assert client.recv(99) == b"150 next\r\n"
    server.close()


def test_a_policy_match_exempts_a_tunnel_from_translation(nat, node, outside):
    for host, ways in (nat, ("out", "fwd")), (outside, ("in", "out")):
        for way, ends, nets in zip(ways, [(PUBLIC, ROUTER), (ROUTER, PUBLIC)],
                                   [(node.address, SERVER), (SERVER, node.address)]):
            tunnel = "src {} dst {} proto esp spi 256 mode tunnel".format(*ends)
            host.ip(f"xfrm state add {tunnel} aead rfc4106(gcm(aes)) 0x{'11' * 20} 128",
                    "xfrm policy add src {} dst {} ".format(*nets) + f"dir {way} tmpl {tunnel}")
    nat.gwctl("zone add external --protocol esp")
    for chain, way in ("nat POSTROUTING", "out"), ("filter FORWARD", "in"):
        nat.gwctl(f"direct add --rule 'ipv4 {chain} 0 -m policy --dir {way} --pol ipsec -j ACCEPT'")
    flow = UdpFlow(node, outside)
    flow.exchange(3)
    assert flow.seen[0] == node.address and probe(node, outside, ROUTER, 80).seen == PUBLIC
    assert probe(outside, node, node.address, 80, source=SERVER) == "accept"
    assert probe(outside, node, node.address, 80, source=ROUTER) == "reject"


def test_a_direct_limit_sees_each_packet_unless_established_ones_pass_first(nat, node, outside):
    flow = UdpFlow(node, outside)
    nat.gwctl("direct add --rule 'ipv4 filter FORWARD 1 -i eno2 -m limit --limit 9999/s -j ACCEPT'")
    stays_slow(nat, "per_packet_rule", lambda: flow.exchange(8))
    nat.gwctl("direct add --rule 'ipv4 filter FORWARD 0 -m state --state ESTABLISHED -j ACCEPT'")
    mostly_fast(nat, lambda: flow.exchange(8))


def test_a_fast_stream_takes_a_new_snat_and_a_ban_stops_it(nat, node, outside):
    nat.ip("addr add 198.51.100.3/24 dev eno1")
    flow = UdpFlow(node, outside)
    mostly_fast(nat, lambda: flow.exchange(8))
    nat.gwctl("zone add external --snat 198.51.100.3")
    mostly_fast(nat, lambda: flow.exchange(8))
    assert flow.seen[0] == "198.51.100.3"
    nat.gwctl(f"zone add drop --source {node.address}")
    until(lambda: not flow.send(), "the ban to reach the stream")
