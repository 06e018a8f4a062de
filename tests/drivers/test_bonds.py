"""A VLAN on a bond of real cards, cabled to a peer that is built the same way."""
import pytest

from lib.frames import Tap
from lib.genl import ModuleSocket
from lib.network import PUBLIC, PUBLIC6, SERVERS
from lib.nics import BOND_CABLES, BondedUplink
from lib.packet import Packet
from lib.rtnetlink import RouteSocket
from lib.traffic import LARGE_BUFFERS, Transfer, UdpFlow, chat, connect
from lib.wait import PATIENCE, until

MODES = {"active-backup": "primary card0", "802.3ad": "lacp_rate fast xmit_hash_policy layer3+4"}
VLAN, BOND, MEMBERS = "eno1", "bond0", BondedUplink.MEMBERS
FLOWS, SIZE, LONG = 8, 300, 1000


class Rig(BondedUplink):
    def __init__(self, network, driver, mode):
        super().__init__(network, driver, f"mode {mode} {MODES[mode]}")
        self.node, self.mode = network.node, mode
        self.gateway.masquerade_with_nftables()
        self.gateway.set_sysctls({"net.ipv6.conf.all.forwarding": 1})
        self.module, self.routes = ModuleSocket(self.gateway), RouteSocket(self.gateway)
        self.module.set(enabled=1)
        self.flows = [UdpFlow(self.node, self.outside, SERVERS[n % 2], 5000 + n, size=SIZE,
                              source_port=20000 + 29 * n * n) for n in range(FLOWS)]
        self.settle_on(*MEMBERS)

    def exchange(self):
        for flow in self.flows:
            flow.exchange()

    def counted(self, action):
        before = self.module.stats()
        action()
        return self.module.stats() - before

    def expect(self, action=None, general=0):
        """Repeats an exchange() until it is all fast, and so many take the general tier."""
        def counts_so():
            change = self.counted(action or self.exchange)
            print(change)
            return (change["received_direct"], change["sent_general"], change["fast"]) == (
                FLOWS, general, 2 * FLOWS)
        until(counts_so, f"the answers to skip a round, and {general} packets to be general")

    def carriers(self, action):
        """Calls the action, and returns the member by which each flow reached the outside."""
        taps = [Tap(self.outside, member, outgoing=False) for member in MEMBERS]
        action()
        frames = [frame for tap in taps for frame in tap.drain() if frame.is_ip]
        for tap in taps:
            tap.close()
        packets = [(frame, Packet.parse(frame.data)) for frame in frames]
        return {packet.dport: (frame.device, frame.tags) for frame, packet in packets
                if packet.protocol == "udp"}

    def settle_on(self, *members):
        """Waits until the flows use all that the mode would of these members, as the kernel's."""
        wanted = set(members if self.mode == "802.3ad" else members[:1])

        def is_settled():
            return all(
                (host.read(f"/sys/class/net/{member}/bonding_slave/state") == "active\n") and
                (self.mode != "802.3ad" or host.read(
                    f"/sys/class/net/{member}/bonding_slave/ad_partner_oper_port_state") == "63\n")
                for host in (self.gateway, self.outside) for member in wanted)
        until(is_settled, f"both bonds to use {wanted}")

        rounds = []
        self.expect(lambda: rounds.append(self.carriers(self.exchange)))
        self.module.set(enabled=0)
        assert rounds[-1] == self.carriers(self.exchange)
        self.module.set(enabled=1)
        assert {member for member, _ in rounds[-1].values()} == wanted


@pytest.fixture(params=BOND_CABLES)
def driver(request):
    return request.param


@pytest.fixture(params=MODES)
def rig(request, network, driver, kernel_log):
    kernel_log.allow_warning("No 802.3ad response|speed changed to 0")  # while links come up
    rig = Rig(network, driver, request.param)
    yield rig
    rig.mend()


def test_transfers_survive_pulled_cables(rig):
    transfers = [Transfer(*connect(rig.node, rig.outside, server)[::way], rate=1 << 18)
                 for server, way in zip(SERVERS, (1, -1))]

    def advance():
        for transfer in transfers:
            transfer.advance(1 << 14)

    for pulled in MEMBERS:
        for up in False, True:
            assert until(lambda: rig.counted(advance)["sent_direct"], "the transfers to be direct")
            rig.set_carrier(pulled, up)
    assert all(transfer.finish() for transfer in transfers)


def test_flows_take_the_kernel_s_member_as_cables_are_pulled(rig):
    for pulled, other in MEMBERS, MEMBERS[::-1]:
        rig.expect()
        rig.set_carrier(pulled, False)
        rig.settle_on(other)
        rig.expect()
        rig.set_carrier(pulled, True)
        rig.settle_on(*MEMBERS)


def test_merged_tcp_is_direct_both_ways(rig, driver):
    size = 12000
    for host in rig.node, rig.outside:
        host.set_sysctls(LARGE_BUFFERS)
    connections = [connect(rig.node, rig.outside, server) for server in SERVERS]
    assert [ends[1].getpeername()[0] for ends in connections] == [PUBLIC, PUBLIC6]
    for ends in connections:
        for way in ends, ends[::-1]:
            change = rig.counted(lambda: Transfer(*way, size=1 << 20).finish())
            assert change["sent_direct"] and change["received_direct"]

    # What virtio's host has merged takes the general tier, where the stack checks its sizes.
    if driver == "virtio_net":
        for member in MEMBERS:
            rig.gateway.run(f"ethtool -K {member} rx-gro-hw off")

    def is_merged_and_direct(ends):
        before = rig.routes.device_counters()
        change = rig.counted(lambda: chat(*ends, rounds=1, size=size))
        buffers = (rig.routes.device_counters() - before)[VLAN, "tx_packets"]
        print(change, buffers)
        return (buffers < size // 1500 and change["sent_direct"] > buffers and
                not change["sent_general"] + change["expired"] + change["no_lease"])
    for ends in connections:
        until(lambda: is_merged_and_direct(ends), "merged buffers to be direct")


def test_counters_captures_and_filters_miss_nothing(rig):
    check_counters(rig)
    for layer in MEMBERS, [BOND], [VLAN]:
        check_captures(rig, layer)
        check_filters(rig, layer)
    rig.expect()


def check_counters(rig):
    def measure():
        def read():
            return rig.routes.device_counters() + rig.routes.qdisc_counters()
        before = read()
        rig.exchange()
        change = read() - before
        rounds.append({key: count for key, count in change.items() if key[0] != "lo"})

    def agree():
        """LACP's frames, or a card's late count, may spoil any one try."""
        rig.expect(measure)
        rig.module.set(enabled=0)
        measure()
        rig.module.set(enabled=1)
        print(*rounds[-2:], sep="\n")
        return rounds[-2] == rounds[-1] and all(
            rounds[-1].get((device, name)) == FLOWS for device in (VLAN, BOND)
            for name in ("rx_packets", "tx_packets"))

    rounds = []
    until(agree, "the counters to be the kernel's")
    assert sum(rounds[-1].get((member, "root", "packets"), 0) for member in MEMBERS) == FLOWS


def check_captures(rig, devices):
    def capture():
        rig.exchange()
        packets = [Packet.parse(frame.data) for tap in taps for frame in tap.drain() if frame.is_ip]
        assert sum(packet.protocol == "udp" for packet in packets) == 2 * FLOWS, devices

    rig.expect()
    taps = [Tap(rig.gateway, device) for device in devices]
    rig.expect(capture, general=FLOWS)
    for tap in taps:
        tap.close()


def check_filters(rig, devices):
    def long_ones_are_dropped():
        """Each is followed by a short one, and a flow fails if it gets anything else first."""
        for flow in rig.flows:
            flow.client.send(bytes(LONG))
            assert flow.send(1, PATIENCE)
            flow.server.sendto(bytes(LONG), flow.seen)
            assert flow.reply(1, PATIENCE)

    rig.expect()
    rig.gateway.tc(*(f"qdisc add dev {device} clsact" for device in devices), *(
        f"filter add dev {device} {hook} basic match meta(pkt_len gt {LONG}) action drop"
        for device in devices for hook in ("ingress", "egress")))
    long_ones_are_dropped()
    rig.expect(general=FLOWS)
    long_ones_are_dropped()
    rig.gateway.tc(*(f"qdisc del dev {device} clsact" for device in devices))
