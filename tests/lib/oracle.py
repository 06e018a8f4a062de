"""
A pytest plugin. A test that takes `subject` runs twice with the same assertions: on plain nftables
masquerade, which defines the right result, and on gwnat, which must also prove which path it took.
"""
import socket

import pytest

from . import fastpath
from .fastpath import DEVICES
from .network import SERVERS
from .scripted import assure
from .traffic import Transfer, UdpFlow, chat, connect
from .wait import ON_DEBUG_KERNEL

# Or the gateway's own stack would answer a stray segment with a RST.
DROP_INVALID = """
table inet plain {
    chain input { type filter hook input priority 0; ct state invalid drop; }
}"""


class Subject:
    """A gateway that masquerades both families, and traffic through it that is already fast."""

    def __init__(self, network):
        self.network, self.gateway = network, network.gateway
        self.devices = DEVICES

    def admit(self, device):
        """Makes another device the inside."""
        self.configure(gwctl=f"zone add internal --interface {device}",
                       nft=f'add rule inet plain forward iifname "{device}" oifname eno1 accept')
        self.devices = "eno1", device

    def flow(self, address=None, **options):
        """Its leases outlast a slow command, so an event meets them and not their expiry."""
        flow = UdpFlow(self.network.node, self.network.outside, address, **options)
        flow.exchange()
        assure(self.gateway, flow.client.getsockname(), flow.client.getpeername())
        flow.exchange(2)
        self.fast(flow.exchange)
        return flow

    def flows(self, **options):
        return [self.flow(address, **options) for address in SERVERS]

    def connection(self, *args, **options):
        ends = connect(self.network.node, self.network.outside, *args, **options)
        chat(*ends)
        self.fast(lambda: chat(*ends, rounds=2))
        return ends

    def upload(self, ends=None):
        """It runs until finish(), with little in flight and CPU time left for the test."""
        client, server = ends or connect(self.network.node, self.network.outside)
        client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1 << 15)
        transfer = Transfer(client, server, rate=1 << 20)
        self.goes_on_fast(transfer)
        return transfer

    def goes_on_fast(self, transfer):
        self.fast(lambda: transfer.advance(1 << 15))


class Nftables(Subject):
    def __init__(self, network):
        super().__init__(network)
        self.gateway.masquerade_with_nftables()
        self.gateway.nft(DROP_INVALID)
        self.gateway.set_sysctls({"net.ipv6.conf.all.forwarding": 1})

    def configure(self, gwctl=None, nft=None):
        if nft:
            self.gateway.nft(nft)

    def fast(self, action, devices=None):
        action()

    def slow(self, reason, action):
        action()

    declines = slow


class Gwnat(Subject):
    def __init__(self, network):
        super().__init__(network)
        self.gateway.start_masquerading()

    def configure(self, gwctl=None, nft=None):
        """One change, in the words of each subject."""
        if gwctl:
            self.gateway.gwctl(gwctl)

    def fast(self, action, devices=None):
        """The action, repeated if need be, is fast out of each device."""
        fastpath.mostly_fast(self.gateway, action, devices or self.devices)

    def slow(self, reason, action):
        """Nothing of the action is fast, for this reason."""
        fastpath.stays_slow(self.gateway, reason, action)

    def declines(self, reason, action):
        """Some of the action's packets are declined, for this reason."""
        assert fastpath.counted(self.gateway, action)[f"declined.{reason}"]


# The oracle runs none of our code, so the debug kernel has nothing to find in it.
@pytest.fixture(params=[Gwnat] if ON_DEBUG_KERNEL else
                [pytest.param(Nftables, marks=pytest.mark.reference), Gwnat],
                ids=lambda subject: subject.__name__.lower())
def subject_class(request):
    return request.param


@pytest.fixture
def subject(subject_class, network):
    return subject_class(network)
