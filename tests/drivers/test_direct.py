"""The direct tier on real drivers. Each test shows by `sent_direct` that the tier ran."""
import subprocess
import time

import pytest

from lib.genl import ModuleSocket
from lib.network import ROUTER
from lib.nics import CABLES, Uplink
from lib.streams import Streams
from lib.traffic import Transfer, connect
from lib.wait import until

# One qdisc that is bypassed under its lock and one without. Neither drops what waits.
PATIENT_FQ_CODEL = "fq_codel target 100s interval 1000s"
QDISCS = {"locked": PATIENT_FQ_CODEL, "lockless": "pfifo_fast"}
# The smallest ring, and the driver's count of stops. virtio has 256 slots, and no such count.
RINGS = {"e1000e": (64, "tx_restart_queue"), "vmxnet3": (32, "ring full")}


class Rig(Uplink):
    def __init__(self, network, driver):
        super().__init__(network, driver, list(CABLES).index(driver))
        self.node, self.switch = network.node, network.switch
        # Not on the node: before Linux 6.11, UDP is segmented only for a device that sums.
        self.switch.run("ethtool -K gateway tx off sg off")
        self.gateway.masquerade_with_nftables()
        self.gateway.ip("link set eno1 txqueuelen 10000")
        if driver == "virtio_net":
            self.gateway.run("ethtool -L eno1 combined 4")
        self.module = ModuleSocket(self.gateway)
        self.module.set(enabled=1)
        self.streams = Streams(self.node, self.outside, ROUTER)
        self.streams.recover()

    def queues(self):
        return self.gateway.run("ls /sys/class/net/eno1/queues").stdout.count("tx-")

    def set_qdisc(self, qdisc):
        """Gives each transmit queue its own."""
        if self.queues() == 1:
            return self.gateway.tc(f"qdisc replace dev eno1 root {qdisc}")
        self.gateway.tc("qdisc replace dev eno1 root handle 1: mq",
                        *(f"qdisc replace dev eno1 parent 1:{queue + 1} {qdisc}"
                          for queue in range(self.queues())))

    def counted(self, action, *args):
        before = self.module.stats()
        action(*args)
        change = self.module.stats() - before
        print(change)
        return change

    def expect_direct(self):
        def mostly_direct():
            change = self.counted(self.streams.exchange)
            return change["sent_direct"] > change["sent_general"] + change["no_lease"]
        until(mostly_direct, "the direct tier to carry the streams")


@pytest.fixture(params=CABLES)
def rig(request, network):
    """The streams are direct before each test and after it."""
    rig = Rig(network, request.param)
    rig.expect_direct()
    yield rig
    rig.expect_direct()
    rig.streams.check_order()


@pytest.mark.parametrize("qdisc", QDISCS)
def test_a_full_ring_loses_and_reorders_nothing(rig, qdisc):
    size, stops = RINGS.get(rig.driver, (None, None))
    if size:
        rig.gateway.run(f"ethtool -G eno1 tx {size}")
    # Byte queue limits would stop the queue before the ring is full.
    rig.gateway.run(["sh", "-c", "for limit in /sys/class/net/eno1/queues/tx-*/byte*/limit_min; do "
                     "[ ! -e $limit ] || echo max >$limit; done"])
    rig.set_qdisc(QDISCS[qdisc])
    rig.streams.recover()
    rig.expect_direct()

    # QEMU empties the other cards' rings at once, so one burst must fill them. virtio's waits for
    # the slow cable, and a slow machine takes more bursts to outrun that.
    burst = (64, 200) if stops else (44, 1400)
    pair = Streams(rig.node, rig.outside, ROUTER, count=2)
    for bursts in 7, 14, 28, 56:
        change = rig.counted(pair.exchange, bursts, *burst)
        # If the two CPUs collide on their first packets, the whole round waits in the qdisc.
        if rig.qdiscs()[0]["requeues"] and change["sent_direct"] and change["sent_general"]:
            break
    assert rig.qdiscs()[0]["requeues"] and change["sent_direct"] and change["sent_general"]
    assert not stops or rig.statistic(stops)


def test_link_flaps(rig):
    with rig.streams.flowing(lossy=True):
        rig.gateway.ip("link set eno1 down")
        rig.bring_up()
    rig.expect_direct()
    with rig.streams.flowing(lossy=True):
        rig.set_carrier(False)
        rig.set_carrier(True)


@pytest.mark.parametrize("rig", ["virtio_net"], indirect=True)
def test_a_changed_queue_count(rig):
    """e1000e has one queue, and vmxnet3 fixes their number when it probes."""
    for count in 1, 3, 2, 4:
        with rig.streams.flowing(lossy=True):
            rig.gateway.run(f"ethtool -L eno1 combined {count}")
        # A flow that moves leaves packets in its old ring, as it does without the module.
        for stream in rig.streams:
            stream.arrived.clear()
        rig.set_qdisc("pfifo_fast")
        rig.expect_direct()
        used = [qdisc["packets"] > 0 for qdisc in rig.qdiscs() if qdisc["kind"] != "mq"]
        assert rig.queues() == count and sum(used) >= min(count, 2)


@pytest.mark.parametrize("rig", RINGS, indirect=True)
def test_a_resized_ring(rig):
    """These drivers free their rings to do it. QEMU's virtio cannot resize."""
    for size in 128, 512:
        with rig.streams.flowing(lossy=True):
            rig.gateway.run(f"ethtool -G eno1 tx {size}")
        rig.expect_direct()


def test_a_replaced_qdisc(rig):
    for qdisc in "pfifo_fast", "fq", PATIENT_FQ_CODEL, "noqueue", "pfifo":
        with rig.streams.flowing(lossy=True):
            rig.gateway.tc(f"qdisc replace dev eno1 root {qdisc}")
        if qdisc == "fq":
            change = rig.counted(rig.streams.exchange)
            assert change["sent_general"] and not change["sent_direct"]
        elif qdisc != "noqueue":
            rig.expect_direct()
            before = rig.qdiscs()[0]["packets"]
            assert rig.streams.exchange() <= rig.qdiscs()[0]["packets"] - before


def test_shaping_holds(rig):
    rate, bucket, size = 40000, 3000, 1000  # bytes, and well below the slowest cable's
    with rig.streams.flowing(lossy=True):
        rig.gateway.tc(f"qdisc replace dev eno1 root tbf rate {rate}bps burst {bucket} limit 1m")
    rig.streams.exchange()
    start = time.monotonic()
    change = rig.counted(rig.streams.exchange, 1, 16, size)
    # A slow machine only makes this more true.
    assert time.monotonic() - start >= (len(rig.streams) * 16 * size - bucket) / rate
    assert change["sent_general"] and not change["sent_direct"]
    assert rig.qdiscs()[0]["overlimits"]
    with rig.streams.flowing(lossy=True):
        rig.gateway.tc("qdisc del dev eno1 root")


def test_tcpdump_starting_in_mid_flow_sees_every_packet(rig, tmp_path):
    file = tmp_path / "capture"
    with rig.streams.flowing(lossy=False):
        tcpdump = rig.gateway.spawn(f"tcpdump -i eno1 -p -U -Z root -s 128 -w {file} udp",
                                    stderr=subprocess.PIPE, text=True)
        assert any("listening on" in line for line in tcpdump.stderr)
    change = rig.counted(rig.streams.exchange, 1, 32)
    assert change["sent_general"] and not change["sent_direct"]
    wanted = [stream.datagram(number, 64) for stream in rig.streams
              for number in stream.arrived[-32:]]
    until(lambda: all(map(file.read_bytes().__contains__, wanted)), "tcpdump to save them all")
    with rig.streams.flowing(lossy=False):
        tcpdump.terminate()
        tcpdump.wait()


def test_tcp_both_ways_with_the_card_s_offloads(rig):
    rig.switch.run("ethtool -K gateway tx on sg on tso on")
    client, server = connect(rig.node, rig.outside)
    download = rig.counted(lambda: Transfer(server, client, size=2 << 20).finish())
    upload = rig.counted(lambda: Transfer(client, server, size=128 << 10).finish())
    assert download["sent_direct"] and upload["sent_direct"]
    rig.switch.run("ethtool -K gateway tx off sg off")
