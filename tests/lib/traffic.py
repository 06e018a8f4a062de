"""Traffic from real sockets. An address of either family picks that family."""
import contextlib
import errno
import random
import select
import socket
import struct
import threading

from .wait import PATIENCE, SILENCE, until

REFUSALS = {errno.ECONNREFUSED, errno.EHOSTUNREACH, errno.ENETUNREACH, errno.EACCES}
IP_RECVERR, IPV6_RECVERR, SO_MAX_PACING_RATE, UDP_SEGMENT = 11, 25, 47, 103

# Options of the IP layer, by their numbers in IPv4 and in IPv6.
TTL, MTU_DISCOVER, RECVERR = (2, 16), (10, 23), (IP_RECVERR, IPV6_RECVERR)
# Values of MTU_DISCOVER. Both ignore what the host has learnt of the path.
NEVER_FRAGMENT, MAY_FRAGMENT = 3, 5

# Sysctls for a sender. On a slow machine, its TCP would otherwise put two segments in a buffer.
LARGE_BUFFERS = {"net.ipv4.tcp_min_tso_segs": 16}


def set_ip_option(sock, option, value):
    six = sock.family == socket.AF_INET6
    sock.setsockopt(socket.IPPROTO_IPV6 if six else socket.IPPROTO_IP, option[six], value)


def provoke_icmp(sock, target, size=8):
    """Sends a datagram that must draw an ICMP error, and returns its type and the MTU it names."""
    set_ip_option(sock, MTU_DISCOVER, NEVER_FRAGMENT)
    set_ip_option(sock, RECVERR, 1)
    sock.sendto(bytes(size), target)
    _, [(_, _, error)], _, _ = sock.recvmsg(1, 256, socket.MSG_ERRQUEUE)
    return struct.unpack_from("5xB2xI", error)


@contextlib.contextmanager
def repeating(action, pause=0.005):
    """Calls action() again and again in the background."""
    done = threading.Event()

    def repeat():
        while not done.wait(pause):
            action()
    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _any_address(like):
    return "::" if ":" in like else "0.0.0.0"


def _sockets(protocol, client, server, address, port, source, source_port, listen_port):
    """Returns the client's socket, the server's, and where the client must connect."""
    # A UDP answer must come from the address that was asked, which a wildcard does not promise.
    own = address in (server.address, server.address6)
    listener = server.listen(protocol, address if own else _any_address(address),
                             listen_port or port)
    sock = client.socket(protocol, source or _any_address(address), source_port)
    return sock, listener, (address, port or listener.getsockname()[1])


class Verdict(str):
    """Equals "accept", "reject" or "drop". After an accept, `seen` is the source that arrived."""
    seen = seen_port = None


def probe(client, server, address, port, protocol="tcp", *, source=None, source_port=0,
          listen_port=None):
    """Listens on `server`, sends to address:port from `client`, and says what came of it."""
    sock, listener, target = _sockets(protocol, client, server, address, port, source, source_port,
                                      listen_port)
    with sock, listener:
        sock.setblocking(False)
        if ":" in address:
            sock.setsockopt(socket.IPPROTO_IPV6, IPV6_RECVERR, 1)
        else:
            sock.setsockopt(socket.IPPROTO_IP, IP_RECVERR, 1)
        error = sock.connect_ex(target)
        if error not in (0, errno.EINPROGRESS):
            raise OSError(error, f"{client.name} cannot send to {target}")
        if protocol == "udp":
            sock.send(b"probe")
        ready, _, _ = select.select([sock, listener], [], [], SILENCE)
        if listener not in ready:
            # Older kernels wake nobody for a refusal that comes during connect().
            error = sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
            if not ready and not error:
                return Verdict("drop")
            assert error in REFUSALS, f"the probe failed with {errno.errorcode.get(error)}"
            return Verdict("reject")
        if protocol == "udp":
            _, peer = listener.recvfrom(64)
        else:
            accepted, peer = listener.accept()
            accepted.close()
        verdict = Verdict("accept")
        verdict.seen, verdict.seen_port = peer[:2]
        return verdict


def connect(client, server, address=None, port=0, *, source=None, source_port=0, listen_port=None):
    """Opens a TCP connection, and returns the client's socket and the server's."""
    sock, listener, target = _sockets("tcp", client, server, address or server.address, port,
                                      source, source_port, listen_port)
    with listener:
        sock.connect(target)
        accepted, _ = listener.accept()
    server.defer(accepted.close)
    accepted.settimeout(PATIENCE)
    return sock, accepted


def chat(client, server, rounds=4, size=1000):
    """Round trips on a TCP connection."""
    for _ in range(rounds):
        for sender, receiver in (client, server), (server, client):
            message, arrived = random.randbytes(size), b""
            sender.sendall(message)
            while len(arrived) < size:
                part = receiver.recv(size)
                assert part, "the connection closed"
                arrived += part
            assert arrived == message


def is_cut(client, server):
    """Whether a TCP connection carries nothing, either way."""
    for sender, receiver in (client, server), (server, client):
        try:
            sender.send(b"x")
            receiver.settimeout(SILENCE)
            if receiver.recv(1):
                return False
        except OSError:
            pass
    return True


def reset(sock):
    """Closes a TCP connection with a RST."""
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    sock.close()


class Transfer:
    """
    Bulk TCP in the background, with every byte checked. It runs for `size` bytes, or else until
    finish(), at no more than `rate` bytes a second. The connection stays open afterwards.
    """
    CHUNK = 1 << 18
    PERIOD = 1000003  # a prime, so that no slip by whole segments goes unseen
    _pattern = random.Random(0).randbytes(PERIOD) * 2

    def __init__(self, sender, receiver, size=None, rate=None):
        self.sent = self.received = 0
        self._size, self._stopping, self._error = size, False, None
        self._sender, self._receiver = sender, receiver
        if rate:
            sender.setsockopt(socket.SOL_SOCKET, SO_MAX_PACING_RATE, rate)
        self._sending = self._background(self._send)
        self._receiving = self._background(self._receive)

    def _background(self, work):
        def guarded():
            try:
                work()
            except (OSError, ValueError, AssertionError) as error:
                self._error = self._error or error
        thread = threading.Thread(target=guarded, daemon=True)
        thread.start()
        return thread

    def _send(self):
        pattern = memoryview(self._pattern)
        while not self._stopping and self.sent != self._size:
            length = min(self.CHUNK, self._size - self.sent) if self._size else self.CHUNK
            start = self.sent % self.PERIOD
            self.sent += self._sender.send(pattern[start:start + length])

    def _receive(self):
        buffer = memoryview(bytearray(self.CHUNK))
        while not self._error and (self._sending.is_alive() or self.received < self.sent):
            if not select.select([self._receiver], [], [], 0.05)[0]:
                continue
            length = self._receiver.recv_into(buffer)
            assert length, f"the connection closed after {self.received} bytes"
            assert self._pattern.startswith(buffer[:length], self.received % self.PERIOD), (
                f"wrong data after {self.received} bytes")
            self.received += length

    def _check(self):
        if self._error:
            raise AssertionError(f"the transfer broke: {self._error!r}") from self._error

    def advance(self, size=1 << 20):
        """Waits until `size` bytes have arrived that the sender has not been given yet."""
        goal = self.sent + size
        until(lambda: self._check() or self.received >= goal, f"{size} more bytes to arrive")

    def finish(self):
        """Waits until all that was sent has arrived intact, and returns its size."""
        self._stopping = self._size is None
        while self._receiving.is_alive():
            before = self.received
            self._receiving.join(PATIENCE)
            assert self.received > before or not self._receiving.is_alive(), (
                f"the transfer stalled at {before} of {self.sent} bytes")
        self._check()
        assert self.received == self.sent
        return self.received


class UdpFlow:
    """Numbered datagrams between two sockets. `seen` is the client's (address, port) outside."""
    BURST = 32  # fits any socket buffer

    def __init__(self, client, server, address=None, port=0, *, source=None, source_port=0,
                 listen_port=None, size=64):
        self.client, self.server, target = _sockets(
            "udp", client, server, address or server.address, port, source, source_port,
            listen_port)
        self.client.connect(target)
        self.port, self.source_port = target[1], self.client.getsockname()[1]
        self.size, self.seen = size, None
        self._next = 0
        self._tag = random.randbytes(4)
        self._segmenting = False

    def use_gso(self):
        """From now on, each burst leaves its socket as one buffer."""
        self._segmenting = True
        for sock in self.client, self.server:
            sock.setsockopt(socket.IPPROTO_UDP, UDP_SEGMENT, self.size)

    def _datagram(self, number):
        return (self._tag + number.to_bytes(4, "big")).ljust(self.size, b"\xa5")

    def _collect(self, receiver, numbers, timeout):
        arrived = []
        while len(arrived) < len(numbers) and select.select([receiver], [], [], timeout)[0]:
            data, peer = receiver.recvfrom(65536)
            number = int.from_bytes(data[4:8], "big")
            assert data == self._datagram(number), "a datagram is corrupt or another flow's"
            assert number in numbers and [number] > arrived[-1:], f"{number} is out of order"
            arrived.append(number)
            if receiver is self.server:
                self.seen = peer[:2]
        return len(arrived)

    def _move(self, send, receiver, count, timeout):
        arrived, end = 0, self._next + count
        while self._next < end:
            numbers = range(self._next, min(self._next + self.BURST, end))
            self._next = numbers.stop
            datagrams = [self._datagram(number) for number in numbers]
            for data in [b"".join(datagrams)] if self._segmenting else datagrams:
                send(data)
            arrived += self._collect(receiver, numbers, timeout)
        return arrived

    def send(self, count=1, timeout=SILENCE):
        """Sends to the server, and returns how many arrived. They must be whole and in order."""
        return self._move(self.client.send, self.server, count, timeout)

    def reply(self, count=1, timeout=SILENCE):
        """The same towards the client."""
        return self._move(lambda data: self.server.sendto(data, self.seen), self.client, count,
                          timeout)

    def exchange(self, count=1):
        """Round trips, all of which must succeed."""
        for _ in range(count):
            assert self.send(1, PATIENCE), "a datagram did not reach the server"
            assert self.reply(1, PATIENCE), "a datagram did not reach the client"
