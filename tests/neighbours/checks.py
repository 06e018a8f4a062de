"""What must hold beside every neighbour."""
from lib.fastpath import converse, mostly_fast
from lib.network import PUBLIC, SERVER
from lib.traffic import probe
from lib.wait import IN_VM, until


def gets_out(host, outside):
    until(lambda: probe(host, outside, SERVER, 80).seen == PUBLIC, f"{host} to get out")


def nodes_are_served(network):
    gateway, node, outside = network.gateway, network.node, network.outside
    gets_out(node, outside)
    assert probe(outside, node, node.address, 80) != "accept"
    status = gateway.ask("status")
    assert status["dropping_chains"] == [] and status["slow_rules"] == []
    if IN_VM:
        assert converse(lambda action: mostly_fast(gateway, action), node, outside,
                        SERVER) == PUBLIC


def after_each(check, *events):
    for event in events:
        print("after", event.__qualname__)
        event()
        check()
