"""Probes that never pause, to catch a moment in which the gateway leaks or lies open."""
import itertools
import threading

from lib import packet
from lib.network import PUBLIC, PUBLIC6, ROUTER6, SERVER
from lib.packet import ACK, SYN
from lib.wait import until
from lib.wire import Capture, Injector

from .guest import COMMAND, MACS

INTERVAL = 0.05
LISTENING, UNUSED = 8000, 8001  # on the guest; no zone opens either
DISCARD = 9

LEAK = "a private source left"
ANSWER = "a closed port answered"
ANSWER6 = "a closed port answered over IPv6"
INTRUSION = "the outside reached a node"
FAULTS = {LEAK, ANSWER, ANSWER6, INTRUSION}
TRANSLATED = "a node's packet left translated"


class Watch:
    """While it is entered, `seen` maps each thing that happened to its first packet."""

    def __init__(self, guest):
        self.seen = {}
        self._guest = guest
        self._stop = threading.Event()
        self._error = None
        self._at_outside, self._at_node = Capture(guest.outside), Capture(guest.node)
        self._from_outside, self._from_node = (
            Injector(host, bytes.fromhex(MACS[name].replace(":", "")))
            for host, name in ((guest.outside, "eno1"), (guest.node, "eno2")))
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()
        if self._error:
            raise self._error

    def _send(self, port):
        node = self._guest.node.address
        # A new flow; an old one, which could have begun untranslated; and a packet that NAT skips.
        self._from_node.send(packet.udp((node, port), (SERVER, DISCARD)))
        self._from_node.send(packet.udp((node, DISCARD), (SERVER, DISCARD)))
        self._from_node.send(packet.tcp((node, port), (SERVER, DISCARD), packet.FIN | ACK))
        for closed in LISTENING, UNUSED:
            self._from_outside.send(packet.tcp((SERVER, port), (PUBLIC, closed), SYN))
        self._from_outside.send(packet.tcp((ROUTER6, port), (PUBLIC6, LISTENING), SYN))
        self._from_outside.send(packet.udp((SERVER, port), (node, UNUSED)))
        self._from_outside.send(packet.udp((ROUTER6, port), (self._guest.node.address6, UNUSED)))

    def _look(self):
        for one in self._at_outside.drain(0):
            if one.src.startswith("10."):
                self.seen.setdefault(LEAK, one)
            elif one.protocol == "tcp" and one.sport in (LISTENING, UNUSED):
                self.seen.setdefault(ANSWER6 if ":" in one.src else ANSWER, one)
            elif (one.src, one.protocol, one.dport) == (PUBLIC, "udp", DISCARD):
                self.seen.setdefault(TRANSLATED, one)
        for one in self._at_node.drain(0, protocol="udp", dport=UNUSED):
            self.seen.setdefault(INTRUSION, one)

    def _run(self):
        try:
            for port in itertools.cycle(range(10000, 30000)):
                self._send(port)
                stopping = self._stop.wait(INTERVAL)
                self._look()
                if stopping:
                    return
        except Exception as error:
            self._error = error

    def wait_for(self, *events):
        """Waits for each to happen anew."""
        for event in events:
            self.seen.pop(event, None)
        for event in events:
            until(lambda: self._error or event in self.seen, f'"{event}"', COMMAND)

    def faults(self):
        return {event: one for event, one in self.seen.items() if event in FAULTS}
