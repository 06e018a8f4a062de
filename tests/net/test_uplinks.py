"""Watched routes, and the connections that two uplinks carry."""
import pytest

from lib import doctor
from lib.group import Group, public_address
from lib.links import SECOND_PUBLIC, SECOND_ROUTER
from lib.network import PUBLIC, ROUTER, SERVER, SERVERS, link
from lib.traffic import UdpFlow, chat, connect, probe
from lib.uplinks import FIRST_PUBLIC, Uplinks
from lib.wait import PATIENCE, until


def routing(host):
    """All but the kernel's own routes."""
    return [host.run(f"ip {family} {what}").stdout for family in ("-4", "-6")
            for what in ("rule", "route show table all proto 71")]


def test_the_nodes_change_uplinks_and_come_back(network, node, outside):
    uplinks, gateway = Uplinks(network), network.gateway
    gateway.expect_warning("metric 100 watch is down")
    assert uplinks.seen() == FIRST_PUBLIC
    assert set(doctor.findings(gateway)) == {"no-fastpath"}
    flows = [UdpFlow(node, outside, server) for server in SERVERS]
    for flow in flows:
        flow.exchange()

    uplinks.cut()
    uplinks.wait_for("down", "up")
    uplinks.wait_until_used(SECOND_PUBLIC)
    for flow, public in zip(flows, SECOND_PUBLIC):
        assert until(flow.send, "the flow to move") and flow.seen[0] == public
    assert "has taken its place" in doctor.findings(gateway, "warning")["route-down"]["message"]
    explanation = gateway.gwctl(f"explain {node.address} {SERVER} 443/tcp").stdout
    assert "by eno3" in explanation and "metric 100 watch: down" in explanation
    metrics = gateway.gwctl("counters --prometheus").stdout
    assert f'gwnat_route_up{{route="0.0.0.0/0 via {ROUTER} metric 100 watch"}} 0' in metrics
    assert 'metric 100 watch"} 1' in metrics and 'metric 200 watch"} 1' in metrics

    # Neither the absence of a daemon nor a new one sends the nodes to the dead uplink.
    gateway.kill()
    assert uplinks.seen() == SECOND_PUBLIC
    gateway.start()
    assert uplinks.states() == ["down", "down", "up", "up"]
    transfers = [connect(node, outside, server) for server in SERVERS]

    uplinks.mend()
    uplinks.wait_for("returning", "up")
    assert uplinks.seen() == SECOND_PUBLIC
    uplinks.wait_for("up", "up")
    uplinks.wait_until_used(FIRST_PUBLIC)
    for ends in transfers:
        chat(*ends)
    assert not uplinks.strays()


def test_a_probe_goes_by_its_own_uplink_and_stranded_connections_end(network, node, outside):
    """The kernel itself ends a masqueraded connection that changes interfaces, but not these."""
    uplinks, gateway = Uplinks(network, probes=SERVERS), network.gateway
    gateway.expect_warning("is down: 203.0.113.1 does not answer")
    gateway.expect_warning("is down: 2001:db8:113::1 does not answer")
    gateway.gwctl(f"zone add spare --interface eno3 --snat {SECOND_PUBLIC[0]}")
    gateway.gwctl(f"zone add external --snat {PUBLIC}")
    gateway.gwctl("policy add quiet --from HOST --to ANY --target drop")
    client, server = connect(node, outside)
    chat(client, server)

    # With nowhere better to go, the nodes stay, and so do their connections.
    uplinks.cut("eth1")
    uplinks.wait_for("up", "down")
    uplinks.cut("eth0")
    uplinks.wait_for("down", "down")
    assert "route-down" in doctor.findings(gateway, "error")
    assert "dev eno1" in gateway.run(f"ip route get {SERVER}").stdout
    assert gateway.conntrack(dport=server.getsockname()[1])

    # One that answers at all is better than one that does not.
    uplinks.mend("eth1")
    until(lambda: probe(node, outside, SERVER, 80).seen == SECOND_PUBLIC[0], "the spare uplink")
    assert uplinks.states()[2] == "returning"
    until(lambda: not gateway.conntrack(dport=server.getsockname()[1]), "the entry to go")
    with pytest.raises(ConnectionResetError):
        client.send(b"?")
        client.recv(1)


def test_answers_leave_the_way_that_the_connection_came(network, node, outside):
    gateway = network.gateway
    forwards = "".join(f"forward-port = 2222/{protocol}:[{address}]:22\n"
                       for protocol in ("tcp", "udp") for address in (node.address, node.address6))
    untouched = routing(gateway)
    uplinks = Uplinks(network, watches=("watch", ""), external=forwards)
    gateway.nft("""table inet other {
        counter lost {}
        chain marks {
            type filter hook prerouting priority -150; mark set 5; ct mark set ct mark | 6;
        }
        chain checks {
            type filter hook postrouting priority 0; ct status dnat mark != 5 counter name lost;
        }
    }""")
    pairs = []
    for publics in FIRST_PUBLIC, SECOND_PUBLIC:
        for public, source in zip(publics, SERVERS):
            pairs.append(connect(outside, node, public, 2222, source=source, listen_port=22))
            pairs.append(connect(outside, gateway, public, 22, source=source))
    flow = UdpFlow(outside, node, SECOND_PUBLIC[0], 2222, source=SERVER, listen_port=22)
    flow.exchange()

    gateway.restart()
    # It came by eno3, so it must outlast eno1's loss of the port forward.
    gateway.gwctl("zone add dmz --interface eno1 --masquerade")
    assert flow.reply()
    for client, server in pairs:
        chat(server, client, rounds=1)
    assert not uplinks.strays() and not gateway.nft_counter("other", "lost")["packets"]
    assert f"mark={0x2000006} " in gateway.run("conntrack -L -p udp").stdout
    question = f"explain {SERVER} {SECOND_PUBLIC[0]} 2222/tcp --interface eno3"
    assert gateway.json(question)["answers_by"] == "eno3"
    network.add_host("copy").nft(gateway.listing())

    gateway.ip("rule add fwmark 0x1000000/0xffff0000 table 9")
    doctor.cure(gateway, "mark-in-use", "warning", MASK="0xf00")
    gateway.ip("rule del table 9", "rule del pref 32702")
    until(lambda: "32702" in routing(gateway)[0], "the rule to return")
    chat(*pairs[4])

    gateway.stop()
    assert "has no other" in gateway.run("gwnatd --cleanup").stderr
    for server in SERVERS:
        assert "dev eno1" in gateway.run(f"ip route get {server}").stdout
    gateway.ip("route add default dev eno2", "route add ::/0 dev eno2")
    gateway.run("gwnatd --cleanup")
    gateway.ip("route del default dev eno2", "route del ::/0 dev eno2")
    assert routing(gateway) == untouched
    assert gateway.sysctl("net.ipv4.conf.eno3.rp_filter") == "0"


def test_an_uplink_may_come_later_and_have_a_link_local_next_hop(network, nat, outside):
    nat.gwctl(f"route add default via fe80::1 dev eno3 metric 7 watch {SERVERS[1]}")
    nat.gwctl("zone add dmz --interface eno3 --masquerade")
    until(lambda: "down (cannot ping" in nat.gwctl("status").stdout, "the route to fail")
    outside.nft("add table ip6 t; add chain ip6 t c { type filter hook input priority 0; }; "
                "add rule ip6 t c ip6 saddr fe80::/10 icmpv6 type echo-request drop")
    link(nat, "eno3", [f"{SECOND_PUBLIC[1]}/64"],
         outside, "eth1", [f"{SECOND_ROUTER[1]}/64", "fe80::1/64"])
    until(lambda: nat.ask("status")["watched_routes"][0]["state"] == "up", "the route to be up",
          2 * PATIENCE)
    assert "dev eno3" in nat.run(f"ip route get {SERVERS[1]}").stdout


def test_a_watch_is_added_and_removed_in_place(gateway):
    route = f"10.9.0.0/16 via {ROUTER}"
    for ending in "", " watch", f" watch {SERVER}", "":
        gateway.gwctl(f"route add {route}{ending}")
        assert gateway.ask("show", kind="routes")["route"] == [route + ending]
    assert gateway.log().count("added route") == 1
    assert "no next hop" in gateway.gwctl("route add 10.8.0.0/16 dev eno1 watch", status=1).stderr


def test_a_group_prefers_a_member_whose_uplink_answers_and_then_a_spare_uplink():
    with Group() as group:
        (first, second), node, outside = group.members, group.nodes[0], group.outside
        for n, member in enumerate(group.members, 1):
            link(member, "eno4", [f"192.0.{n}.2/24"], outside, f"eth{n}", [f"192.0.{n}.1/24"])
            member.ip("route del default")
            member.expect_warning("is down")
            member.config.write_text(group.text.replace("= eno1\nmasq", "= eno1, eno4\nmasq") + (
                f"[routes]\nroute = default via {ROUTER} metric 100 watch\n"
                f"route = default via 192.0.{n}.1 metric 200\n"))
        group.start()
        second.wait_until_fit()
        outside.nft("add table ip t; add chain ip t c { type filter hook input priority 0; }; "
                    "add rule ip t c ip saddr 198.51.100.11 drop")
        group.wait_for_holder(1, second)
        assert "watched route by eno1" in first.unfitness()
        until(lambda: probe(node, outside, SERVER, 80).seen == public_address(1), "the standby")

        outside.nft("add rule ip t c iifname eth0 drop")
        until(lambda: probe(node, outside, SERVER, 80).seen in ("192.0.1.2", "192.0.2.2"),
              "a spare uplink")
        assert second.ha("track --member head2")
        group.check_daemons()


def test_the_loss_of_the_last_default_route_is_warned_of(gateway):
    for metric in 100, 200:
        gateway.gwctl(f"route add default via {ROUTER} metric {metric}")
    assert not gateway.gwctl("rollback 1 --check").stderr
    gateway.ip("route del default metric 0")
    assert "no IPv4 default route" in gateway.gwctl("rollback 1 --check").stderr
    assert not gateway.gwctl("rollback --check").stderr
