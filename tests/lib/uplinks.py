"""A gateway with two uplinks to the same outside: eno1, and the spare eno3."""
from .links import SECOND_PUBLIC, SECOND_ROUTER, add_uplink
from .network import PUBLIC, PUBLIC6, ROUTER, ROUTER6, SERVERS
from .traffic import probe
from .wait import PATIENCE, until

FIRST_PUBLIC, FIRST_ROUTER = (PUBLIC, PUBLIC6), (ROUTER, ROUTER6)

# As any provider does, the outside drops a source that does not belong on the link.
PROVIDERS = f"""
table inet providers {{
    counter strays {{}}
    set dead {{ type ifname; }}
    chain arriving {{
        type filter hook prerouting priority -300
        iifname eth0 ip saddr 192.0.2.0/24 counter name strays drop
        iifname eth0 ip6 saddr 2001:db8:2::/64 counter name strays drop
        iifname eth1 ip saddr != 192.0.2.0/24 counter name strays drop
        iifname eth1 ip6 saddr {{ {PUBLIC6}, fd00::/8 }} counter name strays drop
        icmpv6 type {{ nd-neighbor-solicit, nd-neighbor-advert }} accept
        iifname @dead drop
    }}
}}"""

CONFIGURATION = """\
[zone external]
interface = eno1, eno3
masquerade = yes
rule = rule family="ipv6" masquerade
service = ssh
{external}
[zone internal]
interface = eno2

[routes]
"""


class Uplinks:
    def __init__(self, network, watches=("watch", "watch"), probes=("", ""), external=""):
        """`watches` end the routes of each uplink, and `probes` those of each family."""
        self.network, self.gateway = network, network.gateway
        add_uplink(network)
        network.outside.nft(PROVIDERS)
        self.gateway.ip("route del default", "route del ::/0")
        self.gateway.set_sysctls({"net.ipv4.conf.all.rp_filter": 1})
        self.gateway.config.write_text(CONFIGURATION.format(external=external) + "".join(
            f"route = default via {router} metric {metric} {watch and f'{watch} {address}'}\n"
            for routers, metric, watch in zip((FIRST_ROUTER, SECOND_ROUTER), (100, 200), watches)
            for router, address in zip(routers, probes)))
        self.gateway.start()

    def cut(self, device="eth0"):
        """The link stays up, and so does the next hop's neighbour entry."""
        self.network.outside.nft(f"add element inet providers dead {{ {device} }}")

    def mend(self, device="eth0"):
        self.network.outside.nft(f"delete element inet providers dead {{ {device} }}")

    def strays(self):
        return self.network.outside.nft_counter("providers", "strays")["packets"]

    def states(self):
        """Of the first uplink's two routes, and then of the second's."""
        return [route["state"] for route in self.gateway.ask("status")["watched_routes"]]

    def wait_for(self, *states):
        """One for each uplink that is watched."""
        until(lambda: self.states() == [state for state in states for _ in SERVERS],
              f"the routes to be {states}", 2 * PATIENCE)

    def seen(self):
        """The node's address on a new connection of each family."""
        node, outside = self.network.node, self.network.outside
        return tuple(probe(node, outside, server, 80).seen for server in SERVERS)

    def wait_until_used(self, addresses=SECOND_PUBLIC):
        until(lambda: self.seen() == addresses, f"the node to leave as {addresses}")
