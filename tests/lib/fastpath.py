"""Proof that traffic is, or is not, on the fast path."""
from .genl import ModuleSocket
from .traffic import UdpFlow, chat, connect
from .wait import until

DEVICES = ("eno1", "eno2")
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


def mostly_fast(gateway, action, devices=DEVICES):
    """
    Repeats an action until over three quarters of the bytes that it makes each device send are
    fast, and returns that round's counters. A renewal or a busy machine may spoil any one round.
    """
    readings = [gateway.counters()]

    def is_fast():
        action()
        readings.append(gateway.counters())
        change = readings[-1] - readings[-2]
        return all(change.get(f"{device}.fast.tx_bytes", 0) >
                   3 * change.get(f"{device}.slow.tx_bytes", 0) for device in devices)
    try:
        until(is_fast, f"traffic to leave {devices} on the fast path")
    except AssertionError:
        print("meanwhile:", readings[-1] - readings[0])
        raise
    return readings[-1] - readings[-2]


def stays_slow(gateway, reason, action):
    """Nothing that the action sends may be fast, and the counters must give the reason."""
    change = counted(gateway, action)
    assert not change["events.sent_direct"] + change["events.sent_general"], change
    assert change[f"declined.{reason}"], change


def overrule(gateway, **terms):
    """Takes the daemon's place and approves any rules, to reach the module's own checks."""
    gateway.stop()
    ModuleSocket(gateway).approve(**terms)


def converse(prove, client, server, address, port=0, **options):
    """
    Sends UDP, then TCP, equally much each way. Each goes through prove(action), which is to show
    that it is fast. Returns the client's address as the server saw it.
    """
    flow = UdpFlow(client, server, address, port, size=1000, **options)
    flow.exchange(3)
    prove(lambda: flow.exchange(8))
    ends = connect(client, server, address, port, **options)
    prove(lambda: chat(*ends, rounds=8, size=8000))
    assert ends[1].getpeername()[0] == flow.seen[0]
    return flow.seen[0]
