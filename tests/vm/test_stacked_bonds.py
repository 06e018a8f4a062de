"""A bond's choice of member is the kernel's, also while its members come and go."""
import contextlib

import pytest

from lib.kernel import LINUX, load_test_module
from lib.stacked import BALANCED, BOND, CARDS, SHAPES, UPLINK, VLAN
from lib.traffic import repeating
from lib.wait import until

POLICIES = "layer2", "layer2+3", "layer3+4", "encap2+3", "encap3+4"
ARP, LACP_AGREED = 0x0806, 0x3f


def choices(outcome):
    return {port: device for device, port in outcome.arrived if device in CARDS}


def wait_for_state(stack, card, name, state):
    path = f"/sys/class/net/{card}/bonding_slave/{name}"
    until(lambda: stack.gateway.read(path).strip() == state, f"{card}'s {name} to be {state}")


@pytest.mark.by_kernel
@pytest.mark.parametrize("shape", ["bond", "vlan_on_bond"])
def test_each_hash_policy_picks_the_kernel_s_member(stack, shape):
    stack.build(BALANCED, **SHAPES[shape], flows=12, cards=3).open_flows().enter_by(*CARDS)
    seen = []
    for policy in POLICIES:
        stack.warm().gateway.write(f"/sys/class/net/{BOND}/bonding/xmit_hash_policy", policy)
        seen.append(choices(stack.check(stack.way())))
        assert len(set(seen[-1].values())) > 1, policy
    assert seen[0] != seen[1] != seen[2]

    # This policy alone takes a card's hash, if there is one.
    stack.warm()
    load_test_module(stack.gateway, "odd_buffers", f"device={UPLINK}", "oddity=steered",
                     "lasting=1")
    assert choices(stack.check(stack.way())) != seen[-1]

    if LINUX > (5, 10):
        stack.warm().gateway.write(f"/sys/class/net/{BOND}/bonding/xmit_hash_policy", "vlan+srcmac")
        assert len(stack.check(stack.way()).members) == 1


def test_flows_move_as_members_leave_and_return(stack):
    stack.build(BALANCED, flows=12, cards=3).open_flows()
    first, second, third = CARDS

    def members_after(host, command, *states):
        stack.warm()
        host.ip(command)
        for state in states:
            wait_for_state(stack, *state)
        # The bond renews its list of usable members a moment after it shows their state.
        stack.gateway.ip(f"link show {BOND}")
        return stack.check(stack.way()).members

    assert members_after(stack.far, f"link set {second} down",
                         (second, "mii_status", "down")) == {first, third}
    assert members_after(stack.far, f"link set {second} up",
                         (second, "mii_status", "up")) == {first, second, third}
    assert members_after(stack.gateway, f"link set {third} nomaster") == {first, second}
    assert members_after(stack.gateway, f"link set {third} master {BOND}",
                         (third, "mii_status", "up")) == {first, second, third}
    stack.enter_by(third)
    assert members_after(stack.gateway, f"link set {first} down",
                         (first, "mii_status", "down")) == {second, third}


@pytest.mark.parametrize("shape", ["bond", "vlan_on_bond"])
def test_active_backup_fails_over_by_miimon_and_by_order(stack, shape):
    stack.build(**SHAPES[shape]).open_flows()
    first, second = stack.cards
    assert stack.check(stack.way()).members == {first}

    stack.warm().far.ip(f"link set {first} down")
    wait_for_state(stack, second, "state", "active")
    stack.enter_by(second)
    assert stack.check(stack.way()).members == {second}

    stack.far.ip(f"link set {first} up")
    wait_for_state(stack, first, "mii_status", "up")
    stack.warm().gateway.write(f"/sys/class/net/{BOND}/bonding/active_slave", first)
    stack.enter_by(first)
    assert stack.check(stack.way()).members == {first}

    stack.warm().far.ip(f"link set {first} down", f"link set {second} down")
    until(lambda: not stack.bonding("active_slave"), "the bond to have no active member")
    servers = [flow.server.frame() for flow in stack.flows[:2]]
    assert not stack.check({"sent_direct": 0}, lambda: stack.send(servers)).inward


@pytest.mark.timed
@pytest.mark.skipif(LINUX < (5, 14), reason="there, the monitor never sees a veth send")
def test_the_arp_monitor_hears_frames_that_skip_the_bond(stack):
    """Nobody answers its probes, so only the clients' frames can keep a member alive."""
    stack.build("mode active-backup arp_interval 100 arp_ip_target 10.141.9.9", flows=2)
    client = stack.flows[0].client
    pulse = client.frame()._replace(data=client.frame().data[:20])

    def stays_up():
        def failures():
            return stack.gateway.read(f"/sys/class/net/{card}/bonding_slave/link_failure_count")
        before, probes = failures(), []
        stack.drain()
        until(lambda: probes.extend(frame.device for frame in stack.drain()
                                    if frame.ethertype == ARP) or len(probes) >= 6, "six probes")
        return set(probes) == {card} and failures() == before

    for card in stack.cards[::-1]:
        stack.enter_by(card)
        with repeating(lambda: stack.inject([pulse._replace(device=card)]), 0.01):
            before = stack.module.stats()
            until(stays_up, f"{card} to be the active member, and stay so")
            assert (stack.module.stats() - before)["received_direct"]
            if card == stack.cards[-1]:
                stack.open_flows()
            until(lambda: stack.play_until({"sent_direct": 4})[-1].members == {card},
                  f"the flows to leave by {card}")


@pytest.mark.timed  # each second, an LACP frame spoils a comparison
def test_802_3ad_uses_the_members_that_its_peer_agrees_to(stack, kernel_log):
    kernel_log.allow_warning("No 802.3ad response|speed changed to 0")  # while links come up
    options = "mode 802.3ad lacp_rate fast xmit_hash_policy layer3+4 miimon 20"
    stack.build(options, flows=12, cards=3, lossy=True)
    first, second, stranger = CARDS

    def members_become(*cards):
        stack.enter_by(*cards)
        until(lambda: stack.play().members == set(cards), f"LACP to settle on {cards}")
        return stack.check(stack.way()).members == set(cards)

    stack.far.ip(f"link add peer type bond {options}", *(
        f"link set {card} {change}" for card in (first, second)
        for change in ("down", "master peer")), "link set peer up")
    for card in first, second:
        wait_for_state(stack, card, "ad_partner_oper_port_state", str(LACP_AGREED))
        wait_for_state(stack, card, "state", "active")
    stack.open_flows()
    assert members_become(first, second)

    stack.warm()
    strays = [flow.client.frame()._replace(device=stranger) for flow in stack.flows[:2]]
    assert not stack.check({"fast": 0}, lambda: stack.send(strays)).outward

    stack.warm().far.ip(f"link set {first} down")
    assert members_become(second)
    stack.warm().far.ip(f"link set {first} up")
    assert members_become(first, second)


@pytest.mark.parametrize("mode, copies", [("balance-rr", 1), ("broadcast", 2), ("balance-tlb", 1),
                                          ("balance-alb", 1)])
def test_other_modes_choose_for_themselves(stack, mode, copies):
    stack.build(f"mode {mode} miimon 20").open_flows()
    outcome = stack.play_until(stack.way(tier="general"))[-1]
    assert (len(outcome.inward), len(outcome.outward)) == (4 * copies, 4)
    assert mode in ("balance-tlb", "balance-alb") or outcome.members == set(stack.cards)


def test_a_member_s_queue_id_overrides_the_choice(stack):
    stack.build(vlan=None, flows=2).open_flows()
    load_test_module(stack.gateway, "odd_buffers", f"device={UPLINK}", "oddity=third_queue",
                     "lasting=1")
    assert stack.check(stack.way()).members == {CARDS[0]}
    stack.warm().gateway.write(f"/sys/class/net/{BOND}/bonding/queue_id", f"{CARDS[1]}:2")
    assert stack.check(stack.way(tier="general")).members == {CARDS[1]}


@pytest.mark.races
def test_devices_go_and_come_under_traffic(stack):
    stack.build(BALANCED, flows=2, cards=3).open_flows()
    gateway, (first, second, third) = stack.gateway, CARDS
    frames = [end.frame() for flow in stack.flows for end in flow.ends] * 4

    def flood():
        with contextlib.suppress(OSError):  # a cable may lead nowhere
            stack.inject(frames)

    def under_traffic(*commands):
        stack.play_until(stack.way())
        with repeating(flood, 0.002):
            gateway.ip(*commands)
        return stack.check(stack.way())

    vlan = f"link add {VLAN} link {BOND} up type vlan id 7"
    assert under_traffic(f"link set {second} nomaster", f"link set {third} nomaster",
                         f"link set {second} master {BOND}").members <= {first, second}
    assert under_traffic(f"link set {third} master {BOND}", f"link del {second}",
                         f"link set {third} netns {stack.far.namespace.path} name gone"
                         ).members == {first}
    assert under_traffic(f"link del {VLAN}", vlan, *stack.addresses(VLAN)).members == {first}
    stack.cards = [first]
    for bond in BALANCED, None:
        kernel = under_traffic(f"link del {BOND}", *stack.layers(bond, ""), *stack.addresses(VLAN))
        assert len(kernel.inward) == len(kernel.outward) == 2
