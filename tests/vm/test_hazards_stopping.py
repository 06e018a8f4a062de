"""Ways in which fast paths have failed to stop: on a block, when switched off, or in a teardown."""
import contextlib

import pytest

from lib.network import PUBLIC, SERVER, Network
from lib.traffic import UdpFlow, chat, repeating
from lib.wait import until
from lib.wire import Capture

pytest_plugins = ["lib.oracle"]


def test_ignored_block_of_a_node(subject, node):
    flow = subject.flow()
    subject.configure(gwctl=f"zone add drop --source {node.address}",
                      nft=f"insert rule inet plain forward ip saddr {node.address} "
                          "ct state new drop")

    subject.gateway.run(f"conntrack -D -s {node.address}", status=None)  # gwnatd may be first

    assert (flow.send(4), flow.reply(4)) == (0, 0)


def test_ignored_block_by_deleting_an_entry_whose_port_another_node_takes(subject, node, node2):
    old, capture = subject.flow(source_port=40000), Capture(node)
    heir = node2.socket("udp", port=40000)

    subject.gateway.run(f"conntrack -D -s {node.address}")

    def ask_and_answer():
        heir.sendto(b"question", (SERVER, old.port))
        assert old.server.recvfrom(99) == (b"question", old.seen)
        old.server.sendto(b"answer", old.seen)
        assert heir.recv(99) == b"answer"
    ask_and_answer()  # before the reaper finds the old connection
    subject.fast(ask_and_answer)
    assert not capture.drain(0, protocol="udp")


@pytest.mark.by_kernel
def test_ignored_block_in_another_table(subject, outside):
    flows, (client, server), capture = subject.flows(), subject.connection(), Capture(outside)

    subject.gateway.nft("table inet t { chain c { type filter hook forward priority 10; drop; }; }")

    client.send(b"blocked")
    assert [(flow.send(4, 0), flow.reply(4, 0)) for flow in flows] == [(0, 0), (0, 0)]
    assert not [p for p in capture.drain() if p.protocol == "udp" or p.payload == b"blocked"]
    subject.gateway.nft("delete table inet t")
    assert server.recv(16) == b"blocked"
    subject.fast(lambda: chat(client, server))


@pytest.mark.races
def test_hand_back(subject, outside):
    gateway, capture, transfer = subject.gateway, Capture(outside), subject.upload()

    subject.configure(gwctl="fastpath off")

    before = gateway.daemon and gateway.counters()
    transfer.advance(1 << 18)
    if gateway.daemon:
        assert gateway.json("status")["fastpath"] == "off"
        change = gateway.counters() - before
        assert change.fast_share("eno1", "tx_bytes") == change.fast_share("eno2", "tx_bytes") == 0
    subject.configure(gwctl="fastpath on")
    subject.goes_on_fast(transfer)
    transfer.finish()
    assert {p.src for p in capture.drain(0, protocol="tcp")} == {PUBLIC}


@contextlib.contextmanager
def under_load(subject):
    """Fast traffic both ways, which goes on whatever becomes of the gateway."""
    flows = subject.flows()

    def send():
        for flow in flows * 4:
            with contextlib.suppress(OSError):
                flow.server.sendto(b"load", flow.seen)
                flow.client.send(b"load")
    with repeating(send):
        subject.fast(send)
        yield send


@pytest.mark.races
@pytest.mark.parametrize("what", ["devices", "namespace"])
def test_teardown(subject_class, module, what):
    with Network() as network, under_load(subject_class(network)):
        if what == "devices":
            network.gateway.ip("link del eno1", "link del eno2")
        else:
            network.gateway.close()

        # A cable's far end goes with it. Unloading then waits for the namespace to be freed,
        # and the kernel's log tells of anything that is left in the module's caches.
        until(lambda: "eth0" not in network.outside.read("/proc/net/dev"), "the uplink to go")
        module.unload()


@pytest.mark.races
def test_teardown_of_the_module(subject, module, node, outside):
    transfer = subject.upload()
    with under_load(subject) as send:
        for _ in range(2):
            module.unload()
            transfer.advance(1 << 15)
            module.load()
            subject.fast(send)
    transfer.finish()
    subject.fast(UdpFlow(node, outside).exchange)
