"""Proof that traffic is, or is not, on the fast path."""
from .traffic import UdpFlow
from .wait import until

BOTH_WAYS = ("eno1.fast.tx_packets", "eno2.fast.tx_packets")


def counted(gateway, action):
    """Calls action(), and returns how the counters changed."""
    before = gateway.counters()
    action()
    return gateway.counters() - before


def wait_until_fast(gateway, action):
    """Repeats an action, such as flow.exchange or transfer.advance, until it is fast both ways."""
    def is_fast():
        change = counted(gateway, action)
        return all(change[key] for key in BOTH_WAYS)
    until(is_fast, "traffic to take the fast path in both directions")


def warm_up(network):
    """The module hooks a device in the background, after its first forwarded packet."""
    wait_until_fast(network.gateway, UdpFlow(network.node, network.outside).exchange)
