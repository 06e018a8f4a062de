"""From a VLAN or a bond straight to a card's driver: the tag, the queue and every counter."""
import os

import pytest

from lib.frames import Tag
from lib.kernel import LINUX, load_test_module
from lib.stacked import BALANCED, BOND, CARDS, SHAPES, TAG, UPLINK, VLAN
from lib.wait import ON_DEBUG_KERNEL

# compat/direct.h bypasses none of 5.10's lockless qdiscs.
QDISCS = ["fq_codel", "noqueue"] + ["pfifo_fast"] * (LINUX != (5, 10))


def queues_used(outcome):
    return {(card, parent) for card, parent, _ in outcome.qdiscs
            if card in CARDS and parent != "root"}


@pytest.mark.quick
@pytest.mark.by_kernel
@pytest.mark.parametrize("shape", SHAPES)
def test_each_layer_counts_what_passes_it_by(stack, shape):
    stack.build(**SHAPES[shape]).open_flows()
    for qdisc in QDISCS:
        stack.gateway.tc(f"qdisc replace dev {CARDS[0]} root {qdisc}")
        kernel = stack.check(stack.way())
        assert [frame.tags for frame in kernel.inward] == [stack.flows[0].client.tags] * 4
        assert kernel.qdiscs[CARDS[0], "root", "packets"] == 4 * (qdisc != "noqueue")
        for device in CARDS[0], stack.top:
            assert kernel.devices[device, "rx_packets"] == kernel.devices[device, "tx_packets"] == 4

    def without_leases():
        stack.module.set()
        stack.exchange()
    assert len(stack.check({"fast": 0}, without_leases).inward) == 4
    assert stack.play(without_leases).way["slow_sent_direct"] > 4


@pytest.mark.parametrize("shape", ["vlan", "vlan_on_bond"])
def test_the_tag_has_the_egress_priority_with_and_without_offload(stack, shape):
    # Priorities 10 and 26 share a bucket of the kernel's map.
    stack.build(**SHAPES[shape], vlan="egress-qos-map 0:1 10:6 26:3", flows=6).open_flows()
    load_test_module(stack.gateway, "strict_driver", f"device={CARDS[0]}", "offloading=1")
    stack.gateway.nft("""table inet t { chain c { type filter hook forward priority 0
                             th sport { 1000, 1001 } meta priority set 0:a
                             th sport { 1002, 1003 } meta priority set 0:1a ; }; }""")

    def priorities():
        return [frame.tags for frame in stack.check(stack.way()).inward]

    def tagged(*priorities):
        return [(Tag(7, priority),) for priority in priorities for _family in range(2)]

    assert priorities() == tagged(6, 3, 1)
    stack.warm().gateway.ip(f"link set {VLAN} type vlan egress-qos-map 10:2 0:0")
    assert priorities() == tagged(2, 3, 0)
    stack.warm().gateway.run(f"ethtool -K {CARDS[0]} txvlan off")
    assert priorities() == tagged(2, 3, 0)
    # A qdisc gets the frame before the tag is in it.
    stack.gateway.tc(f"qdisc replace dev {CARDS[0]} root fq")
    assert stack.check(stack.way(tier="general")).qdiscs[CARDS[0], "root", "packets"] == 6


def test_an_unusual_vlan_is_not_passed_by(stack):
    stack.build(bond=None).open_flows().warm()
    stack.gateway.ip(f"link set {VLAN} type vlan reorder_hdr off")
    kernel = stack.check(stack.way(skipping=False, tier="general"))
    assert [frame.tags for frame in kernel.inward] == [(TAG,)] * 4 and len(kernel.outward) == 4

    stack.gateway.ip(f"link del {VLAN}",
                     f"link add {VLAN} link {CARDS[0]} numtxqueues 4 up type vlan id 7",
                     *stack.addresses(VLAN))
    assert len(stack.check(stack.way(tier="general")).inward) == 4


def test_a_qdisc_on_any_layer_gets_every_packet(stack):
    stack.build().open_flows()
    for layer, qdisc in (VLAN, "fq_codel"), (BOND, "fq_codel"), (BOND, "mq"), (CARDS[0], "fq"):
        stack.play_until(stack.way())
        stack.gateway.tc(f"qdisc replace dev {layer} root {qdisc}")
        assert stack.play().qdiscs[layer, "root", "packets"] >= 4
        stack.check(stack.way(tier="general"))
        stack.gateway.tc(f"qdisc del dev {layer} root")


@pytest.mark.parametrize("shape", [*SHAPES, "plain"])
def test_the_transmit_queue_is_the_kernel_s_choice(stack, shape):
    layers = {"bond": BALANCED, **SHAPES.get(shape, {"bond": None, "vlan": None})}
    stack.build(**layers, flows=12, queues=4).open_flows()
    gateway, way = stack.gateway, stack.way(skipping=shape != "plain")
    assert len(queues_used(stack.check(way))) > 1

    # A card's receive queue and hash, in place of a hash of the translated packet.
    stack.warm()
    load_test_module(gateway, "odd_buffers", f"device={UPLINK}", "oddity=steered", "lasting=1")
    assert len(queues_used(stack.check(way))) > 1

    stack.warm()
    cpus = sorted(os.sched_getaffinity(0))[:2]
    for card in stack.cards:
        for cpu, queue in zip(cpus, (3, 1)):
            gateway.write(f"/sys/class/net/{card}/queues/tx-{queue}/xps_cpus", f"{1 << cpu:x}")
    for stack.cpu, parent in zip(cpus, ("1:4", "1:2")):
        first = stack.play()
        assert queues_used(first) == queues_used(stack.check(way))
        assert {used for _, used in queues_used(first)} == {parent}
        stack.warm()

    if not ON_DEBUG_KERNEL:  # it has no mqprio
        gateway.tc(*(f"qdisc replace dev {card} root handle 2: mqprio num_tc 2 map 1 "
                     "queues 2@0 2@2 hw 0" for card in stack.cards))
        used = queues_used(stack.check({"fast": 24, "received_direct": way["received_direct"]}))
        assert {parent for _, parent in used} == {"2:3", "2:4"}


def test_alternating_members_and_queues_share_doorbells(stack):
    stack.build(bond=BALANCED, flows=8, queues=2).open_flows()
    gateway, rounds = stack.gateway, 4
    load_test_module(gateway, "strict_driver", f"device={CARDS[0]}", f"input={UPLINK}")

    def parameter(name):
        return f"/sys/module/strict_driver/parameters/{name}"

    # The driver gathers only IPv4.
    servers = [flow.server for flow in stack.flows if not flow.six]

    def one_poll():
        gateway.write(parameter("act"), "gather")
        stack.send([end.frame(ident=number) for number in range(rounds) for end in servers])
        with stack.settling():
            gateway.write(parameter("act"), "release")
        polls.append([gateway.read(parameter(name)).strip() for name in ("queues", "doorbells")])

    polls = []
    kernel = stack.warm().check({"sent_direct": rounds * len(servers)}, one_poll)
    assert kernel.members == set(stack.cards)
    queues, doorbells = polls[-2]
    for queue in set(queues):
        own = "".join(bell for used, bell in zip(queues, doorbells) if used == queue)
        assert own[1:] == "." * (len(own) - 2) + "!", (queues, doorbells)
