"""Many slow streams in one thread, with every byte checked and the longest silence noted."""
import random
import select
import socket
import threading
import time

from .traffic import UdpFlow, connect
from .wait import until

PERIOD = 10007
PATTERN = random.Random(0).randbytes(PERIOD) * 2


class Stream:
    """One direction of a TCP connection."""
    SIZE = 1000

    def __init__(self, sender, receiver):
        self.sender, self.receiver = sender, receiver
        self.sent = self.received = self.gap = 0
        self.heard, self.fault = time.monotonic(), None

    def send(self):
        start = self.sent % PERIOD
        self.sent += self.sender.send(PATTERN[start:start + self.SIZE])

    def take(self):
        data = self.receiver.recv(PERIOD)
        if not data or not PATTERN.startswith(data, self.received % PERIOD):
            raise OSError("wrong data" if data else "closed")
        self.received += len(data)

    def is_complete(self):
        return self.received == self.sent


class Datagrams(Stream):
    """One direction of a UDP flow, which may lose some but must keep its port."""

    def send(self):
        self.sent += self.sender.send(PATTERN[:self.SIZE])

    def take(self):
        if self.receiver.recv(PERIOD) != PATTERN[:self.SIZE]:
            raise OSError("wrong data")
        self.received += self.SIZE

    def is_complete(self):
        return True


class Pulse:
    """Half of the connections send out, and half in. The UDP flow goes both ways."""

    def __init__(self, node, outside, connections, interval=0.1):
        ends = [connect(node, outside) for _ in range(connections)]
        self.tcp = [Stream(*pair[::1 if n % 2 else -1]) for n, pair in enumerate(ends)]
        flow = UdpFlow(node, outside)
        flow.exchange(2)
        flow.server.connect(flow.seen)
        self.udp = [Datagrams(flow.client, flow.server), Datagrams(flow.server, flow.client)]
        self.seen = {flow.seen[0], *(server.getpeername()[0] for _, server in ends)}
        self.streams, self._interval, self._sending = self.tcp + self.udp, interval, True
        self._running = True
        for stream in self.streams:
            for sock in stream.sender, stream.receiver:
                sock.setblocking(False)
            stream.heard = time.monotonic()
        for stream in self.tcp:
            stream.sender.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        outside.defer(self._stop)

    def _try(self, stream, action):
        try:
            action()
        except BlockingIOError:
            pass
        except OSError as error:
            stream.fault = stream.fault or error

    def _run(self):
        by_number = {stream.receiver.fileno(): stream for stream in self.streams}
        with select.epoll() as ready:
            for number in by_number:
                ready.register(number, select.EPOLLIN)
            due = 0
            while self._running:
                if time.monotonic() >= due:
                    due = time.monotonic() + self._interval
                    for stream in self.streams if self._sending else []:
                        self._try(stream, stream.send)
                for number, _ in ready.poll(max(0, due - time.monotonic())):
                    stream, now = by_number[number], time.monotonic()
                    self._try(stream, stream.take)
                    stream.gap, stream.heard = max(stream.gap, now - stream.heard), now
                    if stream.fault:
                        ready.unregister(number)

    def _stop(self):
        self._running = False
        self._thread.join()

    def _alive(self):
        return [stream for stream in self.streams if not stream.fault]

    def advance(self):
        """Waits until each stream that has not broken delivers what is sent from now on."""
        goals = {stream: stream.sent if stream in self.tcp else stream.received
                 for stream in self.streams}
        until(lambda: all(stream.received > goals[stream] for stream in self._alive()),
              "every stream to move")

    def take_gap(self):
        """The longest that any stream has been silent since the last call."""
        longest = max(stream.gap for stream in self.streams)
        for stream in self.streams:
            stream.gap = 0
        return longest

    def finish(self):
        """Returns how many TCP connections delivered all that they were given."""
        self._sending = False
        try:
            until(lambda: all(stream.is_complete() for stream in self._alive()), "the last bytes")
        except AssertionError:
            pass
        self._stop()
        return sum(not stream.fault and stream.is_complete() for stream in self.tcp)

    def check(self):
        self.advance()
        assert not [stream.fault for stream in self.streams if stream.fault]
