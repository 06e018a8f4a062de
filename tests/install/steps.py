"""
Each step gets a guest that is switched off, with the disk that its parent step left.
A failed check lets the step go on; a failure between checks ends it.
"""
import contextlib
import re
from collections import namedtuple

from lib.network import PUBLIC
from lib.traffic import Transfer, connect

from .guest import COMMAND
from .watch import TRANSLATED, Watch

Step = namedtuple("Step", "function parent secure_boot")
STEPS = {}

MIB = 1 << 20
FILE = "/etc/gwnat/gwnat.conf"


def step(parent=None, secure_boot=False):
    def register(function):
        STEPS[function.__name__.replace("_", "-")] = Step(function, parent, secure_boot)
        return function
    return register


def expect(pattern, text):
    assert re.search(pattern, text, re.M), f"nothing matches {pattern!r} in:\n{text}"


def open_connection(guest, public=PUBLIC):
    """Returns the outside's socket and the node's."""
    client, server = connect(guest.node, guest.outside)
    assert server.getpeername()[0] == public
    for sock in client, server:
        sock.settimeout(COMMAND)
    return server, client


def fast_bytes(guest, public=PUBLIC):
    """Downloads to the node, and returns how much of that the fast path carried."""
    ends = open_connection(guest, public)
    before = guest.counters()
    Transfer(*ends, size=8 * MIB).finish()
    return (guest.counters() - before).get("eno2.fast.tx_bytes", 0)


def assert_fast(guest, public=PUBLIC):
    status = guest.status()
    assert (status["state"], status["fastpath"]) == ("running", "on"), status
    carried = fast_bytes(guest, public)
    assert carried > 4 * MIB, f"only {carried} bytes were fast"


def assert_slow(guest, *patterns):
    assert guest.status()["fastpath"] == "unavailable"
    assert fast_bytes(guest) == 0
    text = guest.run("gwctl status", status=None)
    for pattern in patterns:
        expect(pattern, text)


@contextlib.contextmanager
def watched(guest, check, when, forwards=True):
    """Probes throughout. At the end they must be getting through, or silence would prove little."""
    with Watch(guest) as watch:
        yield
        with check(f"{when}: no private source left, and no closed port answered"):
            watch.wait_for(*([TRANSLATED] if forwards else []))
            assert not watch.faults(), watch.faults()
