"""The packets of one poll share a doorbell, and none is reordered or left behind for it."""
import pytest

from lib import packet
from lib.hardware import Rig
from lib.network import PUBLIC
from lib.scripted import CLIENT, SERVER
from lib.wait import until

SIZE = "/sys/module/gwnat/parameters/batch"
LANES = 32


class Poll(Rig):
    def __init__(self, network, qdisc):
        super().__init__(network)
        self.gateway.tc(f"qdisc add dev eno1 root {qdisc}")
        self.out = self.flow()

    def numbered(self, count, first=0, **fields):
        return [self.out.client.build(bytes([n]), **fields) for n in range(first, first + count)]

    def deliver(self, packets, state=None):
        """They reach the gateway in one poll. `change` then tells how they went."""
        self.act("gather")
        for data in packets:
            self.out.client.injector.send(data)
        until(lambda: self._parameter("gathered") == str(len(packets)), "the packets to gather")
        if state:
            self.act(state)
        self._before = self.out.module.stats()
        self.act("release")

    def expect_in_order(self, count):
        """Returns the doorbells that the driver was asked for."""
        arrived = [self.out.server.capture.next(src=PUBLIC).payload[0] for _ in range(count)]
        assert arrived == list(range(count))
        self.change = self.out.module.stats() - self._before
        return self._parameter("doorbells")

    def _parameter(self, name):
        return self.gateway.read(f"/sys/module/strict_driver/parameters/{name}").strip()


def opening(number):
    """A numbered packet of a new connection."""
    return packet.udp((CLIENT, number), (SERVER, 443), bytes([number]))


@pytest.fixture
def poll(request, network, nat):
    return Poll(network, getattr(request, "param", "fq_codel"))


def test_a_poll_s_first_packet_leaves_at_once_and_the_rest_together(poll):
    for count, doorbells in (1, "!"), (2, "!!"), (5, "!...!"), (19, "!" + "." * 15 + "!.!"):
        poll.out.warm()
        queued = poll.gateway.qdiscs("eno1").popitem()[1]
        poll.deliver(poll.numbered(count))
        assert poll.expect_in_order(count) == doorbells
        assert poll.change["sent_direct"] == count
        assert poll.gateway.qdiscs("eno1").popitem()[1]["packets"] >= queued["packets"] + count


def test_batches_can_be_turned_off(poll):
    poll.gateway.defer(poll.gateway.write, SIZE, poll.gateway.read(SIZE))
    poll.gateway.write(SIZE, "1")
    poll.deliver(poll.numbered(4))
    assert poll.expect_in_order(4) == "!!!!" and poll.change["sent_direct"] == 4


def test_no_packet_that_the_stack_sends_overtakes_a_batch(poll):
    poll.deliver(poll.numbered(4) + poll.numbered(1, first=4, options=b"\1\1\1\1"))
    assert poll.expect_in_order(5) == "!..!!" and poll.change["sent_direct"] == 4


def test_a_slow_packet_joins_the_batch_once_it_has_met_the_rules(poll):
    for slow in poll.numbered(1, first=4, tos=0x20), [opening(4)]:
        poll.out.warm()
        poll.deliver(poll.numbered(4) + slow)
        assert poll.expect_in_order(5) == "!...!"
        assert (poll.change["fast"], poll.change["slow_sent_direct"]) == (4, 1)


def test_a_slow_packet_that_the_driver_refuses_counts_for_no_tier(poll):
    poll.deliver(poll.numbered(2) + [opening(2), opening(3)], "refuse_third")
    assert "x" in poll.expect_in_order(4)
    assert (poll.change["fast"], poll.change["slow_sent_direct"]) == (2, 0)


def test_no_packet_of_the_general_tier_overtakes_a_batch(poll):
    poll.deliver(poll.numbered(5), "encapsulate_last")
    assert poll.expect_in_order(5) == "!..!!" and poll.change["sent_general"] == 1


@pytest.mark.parametrize("apart, doorbells", [(1, "!...!"), (LANES, "!.!.!")],
                         ids=["own_lane", "same_lane"])
def test_each_packet_of_a_poll_leaves_by_its_own_device(poll, apart, doorbells):
    gateway, other = poll.gateway, packet.udp((CLIENT, 7), ("192.0.2.9", 443))
    index = int(gateway.read("/sys/class/net/eno1/ifindex")) + (1 << 20) + apart
    gateway.ip(f"link add eno3 index {index} arp on up type dummy",
               "addr add 192.0.2.1/24 dev eno3",
               "neigh add 192.0.2.9 lladdr 02:00:00:00:00:09 dev eno3")
    gateway.tc("qdisc add dev eno3 root fq_codel")
    gateway.gwctl("zone add external --interface eno3")
    poll.out.warm()
    until(lambda: poll.out.client.inject(other, 0) or poll.out.client.was_fast, "a lease")
    poll.deliver(poll.numbered(3) + [other, other] + poll.numbered(2, first=3))
    assert poll.expect_in_order(5) == doorbells and poll.change["sent_direct"] == 7


@pytest.mark.parametrize("poll", ["fq_codel", "pfifo_fast"], indirect=True)
def test_what_the_driver_refuses_of_a_batch_is_queued(poll):
    poll.deliver(poll.numbered(6), "refuse_third")
    assert poll.expect_in_order(6).endswith("!")
    assert poll.change["fast"] == 6 and poll.change["sent_general"] >= 4
    assert not poll.change["slow_sent_direct"]


def test_a_driver_at_its_byte_limit_gets_to_check_it_for_each_packet(poll):
    poll.deliver(poll.numbered(4), "reach_byte_limit")
    assert poll.expect_in_order(4) == "!!!!" and poll.change["sent_direct"] == 4
