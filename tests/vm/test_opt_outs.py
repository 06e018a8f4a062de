"""A connection that opts out shows every packet to other programs' rules."""
import pytest

from lib.fastpath import mostly_fast, stays_slow
from lib.network import SERVERS
from lib.traffic import UdpFlow

PORT = 7000


@pytest.fixture
def nat(nat):
    nat.nft(f"""table inet other {{
        counter seen {{}}
        chain forward {{ type filter hook forward priority 10
            meta l4proto udp ct original proto-dst {PORT} counter name seen; }}
    }}""")
    return nat


@pytest.fixture
def flows(nat, node, outside):
    flows = [UdpFlow(node, outside, server, PORT) for server in SERVERS]
    assert seen_by_other_table(nat, flows, mostly_fast) < 80
    return flows


def seen_by_other_table(gateway, flows, prove):
    """Of 80 packets, in the round that prove(gateway, action) accepts."""
    seen = []

    def exchange():
        gateway.nft("reset counter inet other seen")
        for flow in flows:
            flow.exchange(20)
        seen.append(gateway.nft_counter("other", "seen")["packets"])
    prove(gateway, exchange)
    return seen[-1]


def opted_out(gateway, action):
    stays_slow(gateway, "opted_out", action)


@pytest.mark.parametrize("zone", ["internal", "external"])
def test_a_zone_opts_running_flows_out(nat, flows, zone):
    nat.gwctl(f"zone add {zone} --no-fastpath")
    assert seen_by_other_table(nat, flows, opted_out) == 80


def test_other_zones_stay_fast(nat, flows):
    nat.gwctl("zone add dmz --source 10.141.0.2 --no-fastpath")
    assert seen_by_other_table(nat, flows, mostly_fast) < 80


@pytest.mark.parametrize("setting, mark", [(None, "0x10000000"), ("0x6", "0x4")])
def test_a_conntrack_mark_opts_running_flows_out(nat, node, outside, flows, setting, mark):
    if setting:
        nat.gwctl(f"settings --no-fastpath-mark {setting}")
    nat.nft(f"add rule inet other forward udp dport {PORT} ct mark set ct mark | {mark}")
    assert seen_by_other_table(nat, flows, opted_out) == 80
    mostly_fast(nat, UdpFlow(node, outside).exchange)


def test_a_rate_limit_holds_for_a_zone_that_opts_out(nat, flows):
    nat.gwctl("zone add internal --no-fastpath")
    nat.nft("add rule inet other forward limit rate over 1/hour burst 10 packets drop")
    assert flows[0].send(30) == 10
