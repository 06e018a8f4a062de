"""Captures and filters on any layer of a VLAN on a bond see what they would without the module."""
import pytest

from lib import xdp
from lib.frames import Tap
from lib.kernel import LINUX
from lib.stacked import BOND, CARDS, SHAPES, VLAN
from lib.wait import ON_DEBUG_KERNEL

pytestmark = pytest.mark.by_kernel

LAYERS = CARDS[0], BOND, VLAN
LONG = 500


def tc_filter(gateway, device, hook):
    qdisc = "ingress" if hook == "ingress" else "clsact"  # which has an egress hook, even if empty
    gateway.tc(f"qdisc add dev {device} {qdisc}",
               f"filter add dev {device} {hook} basic match meta(pkt_len gt {LONG}) action drop")
    return lambda: gateway.tc(f"qdisc del dev {device} {qdisc}")


def nftables_filter(gateway, device, hook):
    gateway.nft(f"""table netdev t {{ chain c {{ type filter hook {hook} device {device} priority 0
                        meta length > {LONG} drop; }}; }}""")
    return lambda: gateway.nft("delete table netdev t")


def xdp_filter(gateway, device, _hook):
    xdp.drop_frames(gateway, device, LONG)
    return lambda: xdp.detach(gateway, device)


FILTERS = {"tc-ingress": tc_filter, "tc-egress": tc_filter, "nftables-ingress": nftables_filter}
if LINUX > (5, 10):
    FILTERS["nftables-egress"] = nftables_filter
if not ON_DEBUG_KERNEL:  # it has no BPF
    FILTERS["xdp-ingress"] = xdp_filter


def test_a_capture_on_one_layer_sees_every_packet(stack):
    stack.build().open_flows()
    for layers in [CARDS[0]], [BOND], [VLAN], [BOND, VLAN]:
        stack.warm().taps = [Tap(stack.gateway, layer) for layer in layers]
        # Either round can be skipped without the other.
        kernel = stack.check(stack.way(skipping=len(layers) == 1, tier="general"))
        assert sorted(device for device, _ in kernel.tapped) == sorted(layers * 8)
        while stack.taps:
            stack.taps.pop().close()
    stack.check(stack.way())


def test_a_capture_on_any_device_sees_every_layer(stack):
    stack.build().open_flows().warm().taps = [Tap(stack.gateway)]
    kernel = stack.check({"received_direct": 0, "sent_general": 8})
    assert sorted(device for device, _ in kernel.tapped) == sorted([*LAYERS, "eno1"] * 8)


@pytest.mark.parametrize("name", FILTERS)
def test_a_filter_on_one_layer_judges_every_packet(stack, name):
    hook = name.split("-")[1]
    stack.build(flows=2).open_flows()
    ends = [flow.client if hook == "ingress" else flow.server for flow in stack.flows]

    def long_ones():
        stack.send([end.frame(bytes(LONG)) for end in ends])

    def both():
        stack.exchange()
        long_ones()

    for layer in LAYERS:
        stack.play_until(stack.way())
        assert len(stack.play(long_ones).arrived) == 2
        remove = FILTERS[name](stack.gateway, layer, hook)
        assert not stack.play(long_ones).arrived, layer
        kernel = stack.check({"sent_direct": 4, "sent_general": 0} if hook == "ingress" else
                             {"sent_direct": 2, "sent_general": 4}, both)
        assert len(kernel.inward) == len(kernel.outward) == 2
        remove()


@pytest.mark.parametrize("shape", ["vlan", "bond"])
def test_a_hook_after_ours_finds_the_frame_on_its_own_device(stack, shape):
    stack.build(**SHAPES[shape], flows=2).open_flows()
    for device in CARDS[0], stack.top:
        # Of two hooks with one priority, the newer comes first.
        stack.module.set(enabled=0)
        stack.gateway.nft(f"""table netdev t {{ chain c {{
                                  type filter hook ingress device {device} priority {2**31 - 1}
                                  meta iif != {device} drop; }}; }}""")
        stack.module.set(enabled=1)
        assert len(stack.check({"received_direct": 0, "fast": 4}).outward) == 2
        stack.gateway.nft("delete table netdev t")


def test_nothing_is_passed_by_with_the_direct_tier_off(stack):
    stack.build().open_flows().warm().module.set(direct=0)
    assert len(stack.check({"received_direct": 0, "sent_general": 8}).arrived) == 8
