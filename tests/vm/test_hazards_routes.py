"""Ways in which fast paths have failed to follow routes, MTUs and IPsec policies."""
from lib.network import PUBLIC, PUBLIC6, ROUTER, ROUTER6, SERVER, SERVERS, link
from lib.traffic import MAY_FRAGMENT, MTU_DISCOVER, provoke_icmp, set_ip_option
from lib.wait import PATIENCE
from lib.wire import Capture

pytest_plugins = ["lib.oracle"]

UNREACHABLE, TOO_BIG, ESP = 3, 2, 50


def errors_for(flows, size):
    return [provoke_icmp(flow.client, flow.client.getpeername(), size) for flow in flows]


def test_stale_route(subject, outside):
    hops, address = ("198.51.100.9", "2001:db8:1::9"), "02:00:00:00:00:09"
    outside.ip(f"link add link eth0 name hop address {address} up type macvlan")
    subject.gateway.ip(*(f"neigh add {hop} lladdr {address} dev eno1" for hop in hops))
    flows, new_hop = subject.flows(), Capture(outside, "hop")

    subject.gateway.ip(*(f"route replace default via {hop}" for hop in hops))

    assert [flow.send(20) for flow in flows] == [20, 20]
    assert len(new_hop.drain(0, protocol="udp")) == 40
    for flow in flows:
        subject.fast(flow.exchange)


def test_policy_routing(subject, node):
    gateway = subject.gateway
    link(gateway, "eno3", ["10.142.0.254/24", "fd00:142::fe/64"],
         node, "eth1", ["10.142.0.1/24", "fd00:142::1/64"])
    for version, hop in (4, "10.142.0.1"), (6, "fd00:142::1"):
        gateway.run(f"ip -{version} -batch -",
                    f"route add default via {hop} table 7\nrule add fwmark 7 table 7\n")
    marked, unmarked = subject.flows(port=7000), subject.flow(port=7001)
    usual, detour = Capture(node), Capture(node, "eth1")

    gateway.nft("""table inet t { chain c { type filter hook prerouting priority mangle
                       udp sport 7000 meta mark set 7; }; }""")

    assert [flow.reply(4, PATIENCE) for flow in marked] == [4, 4]
    for flow in marked:
        subject.fast(lambda: flow.exchange(8), ["eno1", "eno3"])
    subject.fast(lambda: unmarked.exchange(8))
    assert {p.sport for p in detour.drain(0, protocol="udp")} == {7000}
    assert {p.sport for p in usual.drain(0, protocol="udp")} == {7001}


def test_oversize_with_df(network, subject):
    network.set_mtus(9000, 1500)
    flows = subject.flows()
    assert errors_for(flows, 4000) == [(UNREACHABLE, 1500), (TOO_BIG, 1500)]


def test_oversize_without_df(network, subject, outside):
    network.set_mtus(9000, 1500)
    flow, capture = subject.flow(SERVER), Capture(outside)
    set_ip_option(flow.client, MTU_DISCOVER, MAY_FRAGMENT)
    flow.size = 4000

    assert flow.send(1, PATIENCE)

    assert [p.length for p in capture.drain(0, src=PUBLIC)] == [1500, 1500, 1068]


def test_stale_mtu(subject):
    flows = subject.flows(size=1400)

    subject.gateway.ip("link set eno1 mtu 1300")
    assert errors_for(flows, 1400) == [(UNREACHABLE, 1300), (TOO_BIG, 1300)]

    for flow in flows:
        flow.size = 1200
        subject.fast(flow.exchange)
    subject.gateway.ip("link set eno1 mtu 1500")
    for flow in flows:
        flow.size = 1400
        subject.fast(flow.exchange)


def test_ipsec(subject, outside):
    flows, capture = subject.flows(), Capture(outside)

    for server, public, router in zip(SERVERS, (PUBLIC, PUBLIC6), (ROUTER, ROUTER6)):
        ends = f"src {public} dst {router} proto esp"
        subject.gateway.ip(f"xfrm state add {ends} spi 1 mode tunnel enc cipher_null ''")
        subject.gateway.ip(f"xfrm policy add dst {server} dir out tmpl {ends} mode tunnel")

    subject.slow("ipsec", lambda: [flow.client.send(b"secret") for flow in flows * 4])
    assert [p.protocol for p in capture.drain() if b"secret" in p.raw] == [ESP] * 8
