"""Numbered UDP from every CPU at once, in bursts that reach the gateway within one softirq."""
import contextlib
import os
import select
import socket
import struct
import threading
from concurrent.futures import ThreadPoolExecutor

from .wait import PATIENCE, until
from .wire import SO_RCVBUFFORCE

UDP_SEGMENT, SO_SNDBUFFORCE = 103, 32
BRIEFLY = 0.1  # only paces a sender whose packets may be lost


class Stream:
    """It keeps to one CPU, since a sender that moves reorders its own packets."""

    def __init__(self, sender, receiver, address, cpu):
        self.sent, self.arrived, self._cpu = 0, [], cpu
        self._receiver = receiver.listen("udp", address)
        self._receiver.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 1 << 26)
        self._sender = sender.socket("udp")
        self._sender.setsockopt(socket.SOL_SOCKET, SO_SNDBUFFORCE, 1 << 26)
        self.port = self._receiver.getsockname()[1]

    def datagram(self, number, size):
        return struct.pack("!HI", self.port, number).ljust(size, b"\xa5")

    def send(self, count, size):
        """A device on the way must have no offloads, so that it cuts the burst into packets."""
        os.sched_setaffinity(0, {self._cpu})
        self._sender.setsockopt(socket.SOL_UDP, UDP_SEGMENT, size)
        burst = b"".join(self.datagram(self.sent + n, size) for n in range(count))
        self._sender.sendto(burst, self._receiver.getsockname())
        self.sent += count

    def collect(self, timeout):
        """Whether the last one that was sent has arrived."""
        while self.arrived[-1:] != [self.sent - 1]:
            if not select.select([self._receiver], [], [], timeout)[0]:
                return False
            data = self._receiver.recv(2048)
            self.arrived.append(int.from_bytes(data[2:6], "big"))
            assert data == self.datagram(self.arrived[-1], len(data)), "a datagram is corrupt"
        return True

    def exchange(self, bursts, count, size):
        """Nothing follows the last burst, so a packet that is left in a queue stays there."""
        first, known = self.sent, len(self.arrived)
        for _ in range(bursts):
            self.send(count, size)
        assert self.collect(PATIENCE), f"stalled after {self.arrived[-1:]} of {self.sent}"
        assert self.arrived[known:] == list(range(first, self.sent)), "lost or reordered"

    def flow(self, stop, lossy):
        while not stop.is_set():
            if lossy:
                self.send(4, 64)
                self.collect(BRIEFLY)
            else:
                self.exchange(1, 4, 64)

    def recover(self):
        until(lambda: self.send(1, 64) or self.collect(BRIEFLY * 10), "traffic to flow again")


class Streams(list):
    def __init__(self, sender, receiver, address, count=4):
        cpus = sorted(os.sched_getaffinity(0))
        super().__init__(Stream(sender, receiver, address, cpus[n % len(cpus)])
                         for n in range(count))

    @contextlib.contextmanager
    def _each(self, method, *args):
        with ThreadPoolExecutor(len(self)) as pool:
            futures = [pool.submit(method, stream, *args) for stream in self]
            yield futures
        for future in futures:
            future.result()

    def exchange(self, bursts=1, count=8, size=64):
        """All must arrive, in order. Returns how many that is."""
        with self._each(Stream.exchange, bursts, count, size):
            return len(self) * bursts * count

    def recover(self):
        with self._each(Stream.recover):
            pass

    @contextlib.contextmanager
    def flowing(self, lossy):
        """Traffic flows from before the block until after it."""
        def advance():
            marks = [stream.sent for stream in self]
            until(lambda: all(stream.sent > mark or future.done()
                              for stream, mark, future in zip(self, marks, futures)), "traffic")

        stop = threading.Event()
        with self._each(Stream.flow, stop, lossy) as futures:
            try:
                advance()
                yield
                advance()
            finally:
                stop.set()
        if lossy:
            self.recover()

    def check_order(self):
        for stream in self:
            late = [pair for pair in zip(stream.arrived, stream.arrived[1:]) if pair[0] >= pair[1]]
            assert not late, f"reordered or repeated: {late}"
