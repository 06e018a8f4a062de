"""Other programs' rules see every packet that they would see without the module."""
import time

import pytest

from lib import iptables
from lib.scripted import CLIENT, Flow
from lib.wait import until

PACKETS = 10


def install(gateway, rule):
    gateway.nft("table inet other { counter seen { }\n"
                f"chain base {{ type filter hook forward priority 0; {rule}; }}; }}")


def judged(gateway):
    return gateway.ask("status")["slow_rules"]


def fast_packets(flow):
    fast = 0
    for _ in range(PACKETS):
        for end in flow.client, flow.server:
            assert end.send()
            fast += end.was_fast
    return fast


@pytest.mark.parametrize("six", [False, True], ids=["ipv4", "ipv6"])
def test_accounting_counts_each_packet_from_its_commit_on(network, nat, six):
    flows = [Flow(network, protocol, six).warm() for protocol in ("tcp", "udp")]
    install(nat, "counter name seen")
    assert [fast_packets(flow) for flow in flows] == [0, 0]
    assert nat.nft_counter("other", "seen")["packets"] == 4 * PACKETS
    assert flows[0].client.change["per_packet_rule"] == 1
    nat.nft("delete table inet other")
    flows[0].warm()


def test_a_rate_cap_and_a_match_on_length_hold(network, nat):
    client = Flow(network, "udp").warm().client
    install(nat, "meta length > 100 limit rate over 1/hour burst 3 packets drop")
    for _ in range(PACKETS):
        assert client.send(b"short")
    assert [bool(client.send(bytes(200))) for _ in range(4)] == [True] * 3 + [False]


def test_a_queue_gets_each_packet(network, nat):
    client = Flow(network, "udp").warm().client
    install(nat, "queue num 1 bypass")
    assert judged(nat)[0]["cause"] == "queue" and not fast_packets(client.flow)


def test_only_the_connections_that_a_rule_can_reach_are_slow(network, nat):
    watched, other = Flow(network, "tcp").warm(), Flow(network, "tcp").warm()
    install(nat, f'iifname "eno2" ip saddr {CLIENT} tcp sport {watched.port} counter name seen')
    assert [rule["connections"] for rule in judged(nat)] == ["some"]
    assert not fast_packets(watched) and fast_packets(other.warm()) == 2 * PACKETS
    assert nat.nft_counter("other", "seen")["packets"] == PACKETS


def test_a_rule_for_new_connections_sees_all_of_an_unanswered_flow(network, nat):
    install(nat, "ct state new counter name seen")
    one_way = Flow(network, "udp", answered=False).client
    for _ in range(PACKETS):
        assert one_way.send() and not one_way.was_fast
    assert nat.nft_counter("other", "seen")["packets"] == 1 + PACKETS
    Flow(network, "udp").warm()


def test_the_limit_of_our_own_rich_rule_holds_for_an_unanswered_flow(network, nat):
    nat.gwctl("policy add capped --from internal --to external --target drop "
              "--rule 'rule protocol value=udp accept limit value=1/h burst=4'")
    one_way = Flow(network, "udp", answered=False).client
    assert [bool(one_way.send()) for _ in range(4)] == [True] * 3 + [False]


@pytest.mark.by_kernel
@pytest.mark.parametrize("commits", [1, 2])
def test_no_lease_is_granted_until_the_daemon_has_judged_a_commit(network, nat, commits):
    flow = Flow(network, "tcp").warm()
    nat.kill()
    assert fast_packets(flow) == 2 * PACKETS
    for number in range(commits):
        nat.nft(f"table ip harmless{number}")
    assert not fast_packets(flow) and flow.client.change["rules_unjudged"] == 1
    nat.start()
    flow.warm()


def test_the_usual_neighbours_stay_fast(network, nat):
    for rules in iptables.NEIGHBOURS.values():
        iptables.restore(nat, rules)
    assert judged(nat) == []
    for protocol in "tcp", "udp":
        assert fast_packets(Flow(network, protocol).warm()) == 2 * PACKETS


def test_an_address_that_joins_an_ipset_is_dropped_at_once(network, nat):
    flow = Flow(network, "udp").warm()
    iptables.run(nat, "ipset create banned hash:ip")
    iptables.run(nat, "iptables-nft -A FORWARD -m set --match-set banned src -j DROP")
    assert not fast_packets(flow)
    iptables.run(nat, f"ipset add banned {CLIENT}")
    assert not flow.client.send()


def becomes_slow(flow, why):
    until(lambda: not fast_packets(flow), why)


def test_legacy_iptables_is_watched_though_it_announces_nothing(network, nat):
    flow = Flow(network, "tcp").warm()
    iptables.run(nat, "iptables-legacy -A INPUT -p udp --dport 9 -j DROP")
    assert judged(nat) == []
    extended = flow.warm().module.stats()["leases_extended"]
    iptables.run(nat, "iptables-legacy -A FORWARD -m limit --limit 9/s -j ACCEPT")
    becomes_slow(flow, "the legacy rule to be noticed")
    iptables.run(nat, "iptables-legacy -F FORWARD")
    flow.warm()
    nat.kill()
    becomes_slow(flow, "the approval to lapse")
    assert flow.module.stats()["leases_extended"] == extended


@pytest.mark.timed
def test_a_legacy_policy_reaches_a_flow_of_few_packets(network, nat):
    iptables.run(nat, "iptables-legacy -A INPUT -p udp --dport 9 -j DROP")
    assert judged(nat) == []
    flow = Flow(network, "tcp").warm()
    iptables.run(nat, "iptables-legacy -P FORWARD DROP")
    time.sleep(1.3)
    assert not flow.client.send()


def test_a_new_legacy_table_needs_no_daemon_to_end_the_leases(network, nat):
    flow = Flow(network, "tcp").warm()
    nat.kill()
    iptables.run(nat, "iptables-legacy -A FORWARD -m limit --limit 9/s -j ACCEPT")
    becomes_slow(flow, "the new table to be noticed")


@pytest.mark.timed
def test_a_long_lease_keeps_conntrack_s_timeouts_and_counters_right(network, nat):
    timeouts = {"tcp": "tcp_timeout_established", "udp": "udp_timeout_stream"}
    nat.set_sysctls({f"net.netfilter.nf_conntrack_{name}": 7 for name in timeouts.values()})
    flows = [Flow(network, protocol).warm() for protocol in timeouts]
    nat.ask("nodes")  # it brings the counts up to date
    before = [flow.entry().packets for flow in flows]
    end, rounds, stats = time.monotonic() + 12, 0, flows[0].module.stats()
    while time.monotonic() < end:
        for flow in flows:
            assert flow.client.send() and flow.server.send()
        rounds += 1
        time.sleep(0.2)
    change = flows[0].module.stats() - stats
    # A machine that stalls for three seconds costs a renewal, where short leases would need 40.
    assert change["leases_extended"] > 20 and change["leases_granted"] <= 8, change
    until(lambda: [flow.entry().packets - rounds for flow in flows] == before, "the counts")
    assert all(flow.entry().timeout <= 7 + 3 for flow in flows)
    until(lambda: not any(nat.conntrack(sport=flow.port) for flow in flows), "the entries to end")
