"""Bulk TCP that fills whatever it is given, and what each sender gets of it."""
import contextlib
import selectors
import socket
import threading
import time

from .traffic import connect
from .wait import until

CHUNK = bytes(1 << 16)
UNSENT = 1 << 20  # enough to last while the thread sleeps


class Load(contextlib.ExitStack):
    """Streams between a node and a server, all served by one thread."""

    def __init__(self, node, server, address, streams, direction):
        super().__init__()
        self.received, self._stopping = 0, False
        self._selector = self.enter_context(selectors.DefaultSelector())
        for _ in range(streams):
            ends = [self.enter_context(end) for end in connect(node, server, address)]
            receiver, sender = ends if direction == "download" else reversed(ends)
            # Not BBR, which would keep out of the others' way by itself.
            sender.setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, b"reno")
            sender.setsockopt(socket.IPPROTO_TCP, socket.TCP_NOTSENT_LOWAT, UNSENT // streams)
            for end, event in (receiver, selectors.EVENT_READ), (sender, selectors.EVENT_WRITE):
                end.setblocking(False)
                self._selector.register(end, event)
        thread = threading.Thread(target=self._serve, daemon=True)
        thread.start()
        self.callback(thread.join)
        self.callback(setattr, self, "_stopping", True)

    def _serve(self):
        while not self._stopping:
            for key, _ in self._selector.select():
                with contextlib.suppress(BlockingIOError):
                    if key.events == selectors.EVENT_READ:
                        self.received += len(key.fileobj.recv(1 << 20))
                    else:
                        while not self._stopping and key.fileobj.send(CHUNK) == len(CHUNK):
                            pass
            time.sleep(0.005)  # lets the data gather, so that a slow link costs little

    def advance(self, size=1 << 16):
        goal = self.received + size
        until(lambda: self.received >= goal, f"{size} more bytes to arrive")


def rates(*loads, seconds=0.5):
    """What each gets meanwhile, in Mbit/s of payload."""
    start, before = time.monotonic(), [load.received for load in loads]
    time.sleep(seconds)
    sizes = [load.received - earlier for load, earlier in zip(loads, before)]
    return [8e-6 * size / (time.monotonic() - start) for size in sizes]


def settles(condition, *loads, seconds=0.5):
    """Waits until the rates meet the condition twice in a row. A busy machine may spoil any one."""
    seen = []

    def holds():
        seen.append(rates(*loads, seconds=seconds))
        return len(seen) > 1 and all(condition(*sample) for sample in seen[-2:])
    try:
        until(holds, "the rates to settle")
    except AssertionError:
        print("Mbit/s:", seen)
        raise
