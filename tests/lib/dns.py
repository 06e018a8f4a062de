"""DNS for tests: a resolver that says what it is told to, the real dnsmasq, and a client."""
import os
import select
import socket
import struct
import subprocess
import threading

from .daemons import unpacked
from .host import family_of
from .wait import until

A, CNAME, AAAA = 1, 5, 28
ANSWERED = 0x8180


def encoded(name):
    return b"".join(bytes([len(label)]) + label.encode() for label in name.split(".")) + b"\0"


def question(name, kind=A):
    return struct.pack("!6H", 7, 0x0100, 1, 0, 0, 0) + encoded(name) + struct.pack("!HH", kind, 1)


def record(name, value, ttl=300):
    try:
        data = socket.inet_pton(family_of(value), value)
        kind = A if len(data) == 4 else AAAA
    except OSError:
        data, kind = encoded(value), CNAME
    return encoded(name) + struct.pack("!HHIH", kind, 1, ttl, len(data)) + data


def answer(asked, *records, flags=ANSWERED):
    """Each record is a name, an address or another name, and perhaps a TTL."""
    return (asked[:2] + struct.pack("!5H", flags, 1, len(records), 0, 0) + asked[12:] +
            b"".join(record(*each) for each in records))


def framed(message):
    return struct.pack("!H", len(message)) + message


class Resolver:
    """Answers by UDP. `records` has a list of them for each name that may be asked for."""

    def __init__(self, host, address, records):
        self.records, self._socket = records, host.listen("udp", address, 53)
        self._stopping = threading.Event()
        thread = threading.Thread(target=self._serve, daemon=True)
        thread.start()
        host.defer(thread.join)
        host.defer(self._stopping.set)

    def _serve(self):
        while not self._stopping.is_set():
            if select.select([self._socket], [], [], 0.05)[0]:
                asked, client = self._socket.recvfrom(512)
                known = {encoded(name): records for name, records in self.records.items()}
                self._socket.sendto(answer(asked, *known.get(asked[12:-4].lower(), [])), client)


def start_dnsmasq(host, address, *options):
    root = unpacked("dnsmasq")
    libraries = [f"{root}/{lib}/{os.uname().machine}-linux-gnu" for lib in ("lib", "usr/lib")]
    host.spawn([root / "usr/sbin/dnsmasq", "--no-daemon", "--conf-file=/dev/null", "--no-resolv",
                "--no-hosts", "--bind-interfaces", f"--listen-address={address}",
                "--log-facility=/dev/null", *options],
               stderr=subprocess.DEVNULL, env=dict(os.environ, LD_LIBRARY_PATH=":".join(libraries)))
    until(lambda: ":0035 " in host.read("/proc/net/tcp"), "dnsmasq to listen")


def ask(client, resolver, name, protocol="udp", kind=A):
    """Returns the answer's bytes."""
    with client.socket(protocol, "::" if ":" in resolver else "0.0.0.0") as sock:
        sock.connect((resolver, 53))
        if protocol == "udp":
            sock.send(question(name, kind))
            return sock.recv(65535)
        sock.sendall(framed(question(name, kind)))
        with sock.makefile("rb") as stream:
            return stream.read(*struct.unpack("!H", stream.read(2)))
