"""
The gateway of the differential test, and the changes that it may meet. Nothing in it depends on
a clock or on chance.

    nodes    10.141.0.0/16 ── lan          wan   ── 198.51.100.1, .3 ─┬─ servers, 203.0.113.0/24
    storage  10.142.0.0/16 ── trunk.7      spare ── 192.0.2.1 ────────┘
"""
import struct
from types import SimpleNamespace

from .kernel import LINUX

TAPS = {name: bytes([2, 0, 0, 0, 0, number])
        for number, name in enumerate(("lan", "trunk", "wan", "spare"), 1)}
VLAN = 7
VNET_HEADER = struct.Struct("BBHHHH")  # before each frame on a tap: how to checksum and segment it
MTUS = 1280, 1400, 1500
SERVICE, FORWARDED_PORT, SNAT_PORT = 80, 8080, 999

V4 = SimpleNamespace(
    six=False, nft="ip", inside="10.141.255.254", public="198.51.100.2", pool="198.51.100.9",
    nodes=["10.141.0.1", "10.141.0.2"], pooled="10.141.0.9", service="10.141.0.80",
    storage="10.142.0.1", servers=["203.0.113.1", "203.0.113.2"], internet="203.0.113.0/24",
    routers=["198.51.100.1", "198.51.100.3"], spare="192.0.2.1", default="0.0.0.0/0",
    own={"lan": "10.141.255.254/16", "trunk.7": "10.142.255.254/16", "wan": "198.51.100.2/24",
         "spare": "192.0.2.2/24"})
V6 = SimpleNamespace(
    six=True, nft="ip6", inside="fd00:141::fffe", public="2001:db8:1::2", pool="2001:db8:1::9",
    nodes=["fd00:141::1", "fd00:141::2"], pooled="fd00:141::9", service="fd00:141::80",
    storage="fd00:142::1", servers=["2001:db8:113::1", "2001:db8:113::2"],
    internet="2001:db8:113::/64", routers=["2001:db8:1::1", "2001:db8:1::3"],
    spare="2001:db8:2::1", default="::/0",
    own={"lan": "fd00:141::fffe/64", "trunk.7": "fd00:142::fffe/64", "wan": "2001:db8:1::2/64",
         "spare": "2001:db8:2::2/64"})
FAMILIES = V4, V6


def _neighbours(f):
    return [*((node, "lan") for node in (*f.nodes, f.pooled, f.service)), (f.storage, "trunk.7"),
            *((router, "wan") for router in f.routers), (f.spare, "spare")]


def _neighbour(address, device, number):
    return f"neigh replace {address} dev {device} lladdr 02:00:00:00:01:{number:02x}"


def _links():
    yield "link set lo up"
    for tap, mac in TAPS.items():
        yield f"link set {tap} address {mac.hex(':')} up"
    # The VLAN's priority bits put the buffer's priority on the wire.
    yield (f"link add trunk.7 link trunk up type vlan id {VLAN} egress-qos-map "
           + " ".join(f"{n}:{n}" for n in range(8)))
    for f in FAMILIES:
        yield from (f"addr add {prefix} dev {device}" for device, prefix in f.own.items())
        yield f"addr add {f.pool} dev lo"
        yield from (_neighbour(*pair, number) for number, pair in enumerate(_neighbours(f)))
        yield f"route add default via {f.routers[0]}"
        yield f"route add {f.internet} via {f.spare} table 2"


def _table(f):
    def end(address, port):
        return f"[{address}]:{port}" if f.six else f"{address}:{port}"

    ports = "meta l4proto { tcp, udp }"
    errors = "icmpv6 type 1-4" if f.six else "ip protocol icmp ip id set 0"
    # A new connection that could clash with a translated one would get a random port, so the
    # gateway accepts none itself, and the service opens none.
    return f"""table {f.nft} site {{
        chain early {{ type filter hook prerouting priority mangle; }}
        chain late {{ type filter hook forward priority -1; }}
        chain forward {{
            type filter hook forward priority 0
            ct state invalid drop
            ct state new th sport {SERVICE} drop
        }}
        chain input {{ type filter hook input priority 0; policy drop; }}
        chain output {{
            type filter hook output priority 0; policy drop
            {errors} accept
            meta l4proto tcp accept
        }}
        chain destination {{
            type nat hook prerouting priority dstnat
            {f.nft} daddr {f.public} {ports} th dport {FORWARDED_PORT} \
                dnat to {end(f.service, SERVICE)}
        }}
        chain source {{
            type nat hook postrouting priority srcnat
            {f.nft} saddr {f.pooled} {ports} snat to {end(f.pool, SNAT_PORT)}
            iifname lan oifname {{ wan, lan }} masquerade
            iifname lan oifname spare snat to {f.public}
        }}
    }}"""


LINKS = "\n".join(_links())
# Before Linux 5.18, an IPv6 rule's dsfield matches by ECN too.
# See docs/contributing/equivalence.md.
POLICY_ROUTING = [f"ip -{6 if f.six else 4} rule add to {f.internet} {match} table 2"
                  for f in FAMILIES for match in ("fwmark 2", "dsfield 0x08")
                  if LINUX >= (5, 18) or not (f.six and "dsfield" in match)]
RULES = "\n".join(map(_table, FAMILIES))
# Each kind of qdisc that the direct tier passes, and a filter that puts the mark on the wire.
TRAFFIC_CONTROL = """qdisc replace dev lan root noqueue
    qdisc replace dev wan root fq_codel
    qdisc replace dev spare root pfifo_fast
    qdisc add dev trunk.7 clsact
    filter add dev trunk.7 egress handle 2 fw action skbedit priority 7"""

_DAY = 86400
_TCP_STATES = ("syn_sent syn_recv established fin_wait close_wait last_ack time_wait close "
               "max_retrans unacknowledged").split()
SYSCTLS = {
    "links": {
        "net.ipv4.ip_forward": 1, "net.ipv6.conf.all.forwarding": 1,
        "net.ipv4.conf.all.send_redirects": 0, "net.ipv4.conf.default.send_redirects": 0,
        "net.ipv6.conf.default.addr_gen_mode": 1, "net.ipv6.auto_flowlabels": 0,
        "net.ipv4.ipfrag_time": _DAY},
    "conntrack": {
        f"net.netfilter.nf_conntrack_{name}": _DAY
        for name in ("frag6_timeout", "udp_timeout", "udp_timeout_stream", "generic_timeout",
                     *(f"tcp_timeout_{state}" for state in _TCP_STATES))},
}


def _rule(rng, f, port):
    """Replaces a chain, with rules whose outcome is the same for all packets of a kind."""
    some = rng.choice([f"th sport {port}", f"th dport {port}", f"{f.nft} dscp cs1", "ct mark 1"])
    many = rng.choice(["", "meta l4proto udp", "iifname lan", "ct direction reply", "ct mark 1",
                       "ct state new", f"{f.nft} dscp ef"])
    hops = "ip6 hoplimit" if f.six else "ip ttl"
    chain, rule = rng.choice([
        ("late", f"{some} drop"), ("late", f"{some} reject"), ("late", "counter"),
        ("late", f"meta l4proto tcp {some} reject with tcp reset"),
        ("late", f"{many} {f.nft} dscp set {rng.randrange(64)}"),
        ("late", f"{many} meta priority set 0:{rng.randrange(8)}"),
        ("late", f"{some} {hops} set 9"),
        ("late", "ct state invalid reject"), ("late", f"th sport {port} ct mark set 1"),
        ("early", f"{many} meta mark set 2"), ("early", f"{some} meta mark set 2"),
        ("early", f"{many} {f.nft} dscp set 2"), ("early", "counter")])
    return "nft", f"flush chain {f.nft} site {chain}; add rule {f.nft} site {chain} {rule}"


def _route(rng, f, _):
    first, second = f.routers
    return "ip", "route replace " + rng.choice([
        f"{f.internet} via {first}", f"{f.internet} via {second}", f"{f.internet} via {f.spare}",
        f"{f.internet} via {first} mtu lock {rng.choice(MTUS)}",
        f"{f.internet} nexthop via {first} nexthop via {second}",
        f"{f.default} via {rng.choice(f.routers)}", f"blackhole {f.internet} table 2",
        f"{f.internet} via {f.spare} table 2", f"{f.nodes[0]} via {f.nodes[1]}",
        f"{f.nodes[0]} dev lan"])


def _next_hop(rng, f, _):
    address, device = rng.choice(_neighbours(f))
    return "ip", (rng.choice(["", f"neigh del {address} dev {device}\n"])
                  + _neighbour(address, device, rng.randrange(256)))


def _mtu(rng, f, _):
    device, mtu = rng.choice(list(f.own)), rng.choice(MTUS)
    return "ip", f"link set {device} mtu {mtu}"


def _strictness(rng, *_):
    name, usual = rng.choice([("checksum", True), ("tcp_be_liberal", False)])
    return "sysctl", {f"net.netfilter.nf_conntrack_{name}": int(usual ^ (rng.random() < 0.25))}


# Each takes a random generator, a family and a live flow's client port, and gives (where, what).
CHANGES = _rule, _rule, _rule, _route, _route, _next_hop, _mtu, _strictness
