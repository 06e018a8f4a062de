"""A connection that opts out takes the slow path from its next packet on."""
import pytest

from lib.fastpath import mostly_fast, stays_slow
from lib.network import SERVERS
from lib.traffic import UdpFlow

PORT = 7000


@pytest.fixture
def exchange(nat, node, outside):
    flows = [UdpFlow(node, outside, server, PORT) for server in SERVERS]

    def exchange():
        for flow in flows:
            flow.exchange(20)
    mostly_fast(nat, exchange)
    return exchange


@pytest.mark.parametrize("zone", ["internal", "external"])
def test_a_zone_opts_running_flows_out(nat, exchange, zone):
    nat.gwctl(f"zone add {zone} --no-fastpath")
    stays_slow(nat, "opted_out", exchange)


def test_other_zones_stay_fast(nat, exchange):
    nat.gwctl("zone add dmz --source 10.141.0.2 --no-fastpath")
    mostly_fast(nat, exchange)


@pytest.mark.parametrize("setting, mark", [(None, "0x10000000"), ("0x6", "0x4")])
def test_a_conntrack_mark_opts_running_flows_out(nat, node, outside, exchange, setting, mark):
    if setting:
        nat.gwctl(f"settings --no-fastpath-mark {setting}")
    nat.nft("table inet other { chain forward { type filter hook forward priority 10\n"
            f"udp dport {PORT} ct mark set ct mark | {mark}; }}; }}")
    stays_slow(nat, "opted_out", exchange)
    mostly_fast(nat, UdpFlow(node, outside).exchange)
