"""Which of other programs' rules gwnatd takes to need each packet. tests/vm sends the packets."""
import pytest

from lib import iptables
from lib.doctor import cure, findings
from lib.network import SERVER, SERVER6

SETS = """
    set nodes { type ipv4_addr; flags interval; elements = { 10.141.7.0/24, 10.141.9.0/24 }; }
    set recent { type ipv4_addr; flags timeout; }
    set metered { type ipv4_addr; counter; elements = { 10.141.0.1 }; }
    counter total { }
    quota monthly { 1 mbytes }
    chain capped { limit rate 5/second accept; drop; }
    chain known { ct state established accept; }
    chain sometimes { tcp dport 443 return; accept; }"""
HTTPS, DNS, OTHER_NODE, IPV6 = FLOWS = (
    f"10.141.0.1 {SERVER} 443/tcp", f"10.141.0.1 {SERVER} 53/udp", f"10.141.7.1 {SERVER} 22/tcp",
    f"fd00:141::1 {SERVER6} 443/tcp")
ALL, IPV4 = set(FLOWS), {HTTPS, DNS, OTHER_NODE}


@pytest.fixture
def gateway(gateway):
    gateway.masquerade_both_families()
    return gateway


def slow_flows(gateway):
    def is_slow(source, destination, port):
        number, protocol = port.split("/")
        answer = gateway.ask("explain", source=source, destination=destination, port=int(number),
                             protocol=protocol)
        return "each of its packets" in answer["slow_because"]
    return {flow for flow in FLOWS if is_slow(*flow.split())}


def causes(gateway):
    return [rule["cause"] for rule in gateway.ask("status")["slow_rules"]]


def install(gateway, rules, hook="forward priority 0"):
    gateway.nft(f"table inet other\ndelete table inet other\ntable inet other {{ {SETS}\n"
                f"chain base {{ type filter hook {hook}\n{rules}\n}}\n}}")


PER_PACKET = [
    ("limit rate over 5/second drop", "limit", ALL),
    ("quota over 1 mbytes drop", "quota", ALL),
    ("quota name monthly accept", "quota", ALL),
    ("log", "log", ALL),
    ("log accept", "log", ALL),
    ("log tcp dport 1 drop", "log", ALL),
    ("counter", "counter", ALL),
    ("counter name total", "counter", ALL),
    ("counter tcp dport 1", "counter", ALL),
    ("meta length > 1000 drop", "length", ALL),
    ('meta hour "01:00"-"02:00" drop', "meta", ALL),
    ("@th,64,8 7 drop", "payload", ALL),
    ("ether saddr 02:00:00:00:00:01 drop", "link-layer header", ALL),
    ("ct bytes > 1000 meta mark set 1", "ct", ALL),
    ("ct status assured drop", "ct", ALL),
    ("meta mark set numgen inc mod 2", "numgen", ALL),
    ("ip ttl 1-9 drop", "payload", IPV4),
    ("ip ecn ce drop", "payload", IPV4),
    ("ip ttl set 64", "payload set", IPV4),
    ("ip ecn set ce", "payload set", IPV4),
    ("ip saddr @recent drop", "dynamic set", IPV4),
    ("update @recent { ip saddr timeout 1m }", "dynset", IPV4),
    ("tcp flags psh drop", "payload", {HTTPS, OTHER_NODE, IPV6}),
    ("ip saddr @metered", "counter", {HTTPS, DNS}),
    ("udp dport 53 jump capped", "limit", {DNS}),
    ("udp sport 53 goto capped", "limit", {DNS}),
    ("meta length > 100 udp dport 53 drop", "length", {DNS}),
    ("tcp dport { 22, 80 } log", "log", {OTHER_NODE}),
    ("tcp dport 400-500 log", "log", {HTTPS, IPV6}),
    ("tcp dport < 100 log", "log", {OTHER_NODE}),
    ("ip saddr @nodes log", "log", {OTHER_NODE}),
    ("ip saddr 10.141.4.0/22 log", "log", {OTHER_NODE}),
    ("ip daddr 10.141.7.1 log", "log", {OTHER_NODE}),
    ("ip saddr . tcp dport { 10.141.0.1 . 443, 10.141.7.1 . 80 } log", "log", {HTTPS}),
    ("ip6 saddr fd00:141::/64 log", "log", {IPV6}),
    ("ip saddr vmap { 10.141.7.1 : jump capped, 10.141.0.1 : accept }", "limit", {OTHER_NODE}),
    ("ct state vmap { established : jump capped }", "limit", ALL),
    ('iifname "eno*" oifname "eno1" log', "log", ALL),
    ("iif eno2 log", "log", ALL),
    ('iifname "docker0" log', "log", set()),
    ("iif lo log", "log", set()),
    ("ip saddr 10.141.7.1 accept\nlog", "log", ALL),
    ("jump sometimes\nlog", "log", ALL - {DNS}),
    ("ct state established accept\nlog", "log", set()),
    ("jump known\nlog", "log", set()),
    ("ct state { established, related } accept\nlog", "log", set()),
    ("ct state vmap { established : accept, invalid : drop }\nlog", "log", set()),
]
PER_CONNECTION = [
    "counter accept", "counter name total accept", "tcp dport 25 counter reject",
    "ip saddr @nodes log drop", "ip saddr @metered accept", "ct state invalid log",
    "meta l4proto icmp limit rate 1/second accept", "meta l4proto { icmp, gre } log",
    "tcp flags syn limit rate 1/second accept", "tcp flags & (syn | ack) == syn log",
    "tcp flags syn tcp option maxseg size set rt mtu", "ip frag-off & 0x1fff != 0 log",
    "exthdr frag exists log", "ip dscp cs1 counter meta priority set 1:1", "ip dscp set af11",
    "ip6 dscp set af11", "meta mark set ct mark", "ct mark set meta mark or 4",
    "fib saddr . iif oif missing drop", "ct status dnat accept", "accept\nlog",
    "meta mark set jhash ip saddr mod 2", "meta mark set ip saddr map { 10.141.0.1 : 7 }",
]


def test_a_rule_keeps_slow_just_the_connections_that_it_can_reach(gateway):
    for rules, cause, flows in PER_PACKET:
        install(gateway, rules)
        assert (rules, causes(gateway), slow_flows(gateway)) == (rules, [cause], flows)


def test_a_rule_that_treats_all_packets_alike_slows_nothing(gateway):
    for rules in PER_CONNECTION:
        install(gateway, rules)
        assert (rules, causes(gateway), slow_flows(gateway)) == (rules, [], set())


def test_a_set_that_packets_fill_is_dynamic_even_without_the_flag(gateway):
    install(gateway, "")
    gateway.nft("add set inet other caught { type ipv4_addr; }")
    gateway.nft("add rule inet other base ip saddr @caught drop")
    assert causes(gateway) == []
    gateway.nft("table inet other { chain trap { type filter hook input priority 0; }; }\n"
                "add rule inet other trap tcp dport 23 add @caught { ip saddr }")
    assert (causes(gateway), slow_flows(gateway)) == (["dynamic set"], IPV4)


def test_only_the_chains_that_a_fast_packet_skips_count(gateway):
    for hook, flows in [("prerouting priority 0", ALL), ("postrouting priority 0", ALL),
                        ("input priority 0", set()), ("output priority 0", set()),
                        ("ingress device eno2 priority 0", set()),
                        ("ingress device eno2 priority 2147483647", ALL)]:
        install(gateway, "log", hook)
        assert (hook, slow_flows(gateway)) == (hook, flows)
    install(gateway, "ct state established accept\nlog", "prerouting priority raw")
    assert slow_flows(gateway) == ALL
    gateway.nft("table inet other { flags dormant; }")
    assert slow_flows(gateway) == set()


@pytest.mark.parametrize("name", iptables.NEIGHBOURS)
def test_the_usual_neighbours_slow_nothing(gateway, name):
    iptables.restore(gateway, iptables.NEIGHBOURS[name])
    assert (causes(gateway), slow_flows(gateway)) == ([], set())


def test_iptables_matches_and_targets_are_read(gateway):
    iptables.run(gateway, "ipset create banned hash:ip")
    for rule, cause, flows in [
        ("-m limit --limit 5/s -j ACCEPT", "limit", IPV4),
        ("-m hashlimit --hashlimit-above 5/s --hashlimit-name x -j DROP", "hashlimit", IPV4),
        ("-m set --match-set banned src -j DROP", "ipset", IPV4),
        ("-m comment --comment accounting", "counter", IPV4),
        ("-m conntrack --ctstate ESTABLISHED -j LOG", "LOG", IPV4),
        ("-m conntrack --ctstate NEW -j LOG", "LOG", set()),
        ("-m conntrack --ctstatus ASSURED -j DROP", "conntrack", IPV4),
        ("-m state ! --state NEW -j LOG", "LOG", IPV4),
        ("-m length --length 100:200 -p udp -j DROP", "length", {DNS}),
        ("-p tcp -m multiport --dports 20:25,80 -j LOG", "LOG", {OTHER_NODE}),
        ("-p tcp --dport 443 --tcp-flags ACK ACK -j LOG", "LOG", {HTTPS}),
        ("-m iprange --src-range 10.141.6.0-10.141.8.0 -j LOG", "LOG", {OTHER_NODE}),
        ("-p tcp --syn -j LOG", None, set()),
        ("-p tcp --tcp-flags SYN,RST SYN -j TCPMSS --clamp-mss-to-pmtu", None, set()),
        ("-m connmark --mark 1 -j MARK --set-mark 2", None, set()),
    ]:
        iptables.restore(gateway, f"*filter\n-F\n-A FORWARD {rule}\nCOMMIT\n")
        assert (rule, causes(gateway), slow_flows(gateway)) == (rule, [cause] * bool(cause), flows)


def test_many_rules_widen_what_is_slow_and_never_lose_any(gateway):
    install(gateway, "\n".join(f"ip saddr 10.141.7.{n} tcp dport 22 log"
                               for n in range(250, 0, -1)))
    assert slow_flows(gateway) == {OTHER_NODE} and len(causes(gateway)) == 100


def test_status_and_doctor_name_the_rule(gateway):
    install(gateway, "udp dport 53 jump capped")
    [rule] = gateway.json("status")["slow_rules"]
    assert f"some connections: table inet other, chain capped, rule {rule['handle']} (limit)" in (
        gateway.gwctl("status").stdout)
    assert "chain capped of table inet other" in cure(gateway, "slow-rule", "warning")
    install(gateway, "ct state established accept\nlog")
    assert "unanswered UDP" in findings(gateway, "info")["slow-rule"]["message"]


def test_legacy_iptables_slows_its_family_once_it_has_a_rule(gateway):
    iptables.run(gateway, "iptables-legacy -A INPUT -p tcp --dport 9 -j DROP")
    assert slow_flows(gateway) == set()
    iptables.run(gateway, "iptables-legacy -A FORWARD -s 192.0.2.9 -j DROP")
    assert slow_flows(gateway) == IPV4
    assert "Chain FORWARD of table filter in iptables-legacy" in (
        findings(gateway, "warning")["slow-rule"]["message"])


@pytest.mark.parametrize("rule", ["-P FORWARD DROP", "-A FORWARD -j REJECT"])
def test_doctor_sees_a_drop_in_legacy_iptables(gateway, rule):
    iptables.run(gateway, f"iptables-legacy {rule}")
    iptables.run(gateway, findings(gateway, "error")["forward-drop"]["fix"])
    assert "forward-drop" not in findings(gateway, "error")
