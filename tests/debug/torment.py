"""What the torture test does to a busy gateway. Each step returns how long to rest, at most."""
import contextlib
import itertools
import struct
from collections import Counter
from pathlib import Path

from lib import genl
from lib.genl import ModuleSocket, Refusal, attribute
from lib.host import Host
from lib.network import ROUTER, ROUTER6, SERVER, SERVER6
from lib.open_tools import open_ip, open_nft

# The UDP streams go to these, and the last two get their routes from a tormentor.
STEADY, BY_DEVICE, BY_NAMESPACE = "203.0.113.127", "203.0.113.128", "203.0.113.129"

MODULE_AREA = {"require-start": "0xffffffffa0000000", "require-end": "0xffffffffff000000"}
QDISCS = ["fq_codel", "pfifo_fast", "fq", "tbf rate 100mbit burst 1m limit 1m"]
MASQUERADE = """table inet nat {
    chain c { type nat hook postrouting priority srcnat; masquerade; }
    chain f { type filter hook forward priority 0; ct state invalid drop; }
    chain i { type filter hook input priority 0; ct state invalid drop; }; }"""
MARKING = """table inet marks { chain c { type filter hook forward priority 1
    ct mark set 5 meta mark set 3; }; }"""

PLAIN_LINKS = ["link set cable name in", "link add out up type dummy"]
STACKED_LINKS = ["link add in type bond mode active-backup", "link set cable master in",
                 "link add both up type bond mode balance-xor xmit_hash_policy layer3+4",
                 *(f"link add m{n} master both type dummy" for n in (1, 2)),
                 "link add out link both up type vlan id 7"]
# What the module's guard looks for. kmod/uapi/gwnat.h has the numbers.
SENTINEL = """table inet sentinel { chain c { type filter hook output priority 0x67776e61
    meta mark 0x9d3a51c6 meta mark set 0x62c5ae39; }; }"""
STACK_CHANGES = ["link set cable nomaster", "link del in", "link del m1", "link set m2 nomaster",
                 "link del both"]


def set_faults(settings):
    for name, value in settings.items():
        Path("/sys/kernel/debug/failslab", name).write_text(f"{value}\n")


def ask(host, action):
    with contextlib.suppress(Refusal):  # the module may be away, or out of memory
        module = ModuleSocket(host)
        with module.socket:
            return action(module)


class Torment:
    """`seen` sums the module's counters over all its lives."""

    def __init__(self, gateway, module, random):
        self.gateway, self.module, self.random = gateway, module, random
        self.seen, self.numbers = Counter(), itertools.count()
        self.steps = [self.lives, self.settings, self.namespaces, self.devices, self.rules,
                      self.requests]
        self.ip = {user: open_ip(gateway) for user in ("namespaces", "devices", "rules")}
        self.nft = open_nft(gateway)
        self.nft(SENTINEL)

    def tally(self, host):
        with contextlib.suppress(KeyError):  # not attached
            self.seen.update(ask(host, ModuleSocket.stats))

    def lives(self):
        """Allocations do not fail meanwhile: the kernel itself warns if a slab cache does."""
        self.tally(self.gateway)
        set_faults({"probability": 0})
        if self.random.random() < 0.7:
            self.module.unload()
            self.module.load()
        else:
            ask(self.gateway, lambda module: module.call(genl.DETACH))
        self.settings()
        set_faults({"probability": self.random.choice([0, 0, 10, 40])})
        return 20

    def settings(self):
        settings = {"enabled": self.random.random() < 0.9, "direct": self.random.random() < 0.7,
                    "max_connections": self.random.choice([0, 0, 4])}
        ask(self.gateway, lambda module: module.set(**settings))
        return 6

    def namespaces(self):
        """A second gateway takes over one stream, and dies with its leases held."""
        name = f"ns{next(self.numbers)}"
        with contextlib.closing(Host(name)) as host:
            host.set_sysctls({"net.ipv4.ip_forward": 1})
            open_nft(host)(MASQUERADE)
            ask(host, lambda module: module.set(enabled=1))
            self.ip["namespaces"](
                f"link add {name} up type veth peer name cable netns {host.namespace.path}",
                f"route replace {BY_NAMESPACE} via 192.0.2.1 dev {name} onlink")
            stacked = self.random.random() < 0.5
            host.ip(*(STACKED_LINKS if stacked else PLAIN_LINKS), "link set in up",
                    "addr add 192.0.2.1/32 dev in", "addr add 192.0.2.2/32 dev out",
                    "route add default dev in", f"route add {BY_NAMESPACE} dev out")
            host.tc(f"qdisc add dev {'m1' if stacked else 'out'} root {self.random.choice(QDISCS)}")
            self.tally(host)
            if stacked:
                host.ip(*self.random.sample(STACK_CHANGES, 2))
        return 2

    def devices(self):
        """A stream's route moves to a device that then changes, and dies."""
        name, ip = f"d{next(self.numbers)}", self.ip["devices"]
        ip(f"link add {name} up type dummy", f"addr add 192.0.2.9/32 dev {name}",
           f"route add {BY_DEVICE} dev {name}")
        self.gateway.tc(*(f"qdisc replace dev {device} root {self.random.choice(QDISCS)}"
                          for device in (name, "eno1")))
        ip(*self.random.choice([
            [f"link set {name} down", f"link set {name} up"],
            [f"link add b{name} type bridge", f"link set {name} master b{name}",
             f"link del b{name}"],
            [f"link set {name} mtu 1280"], []]), f"link del {name}")
        return 4

    def rules(self):
        ip = self.ip["rules"]
        self.random.choice([
            lambda: self.nft(MARKING + "\ndelete table inet marks"),
            lambda: self.nft(MARKING),
            lambda: (self.nft("delete table inet sentinel"), self.nft(SENTINEL)),
            lambda: self.gateway.run("conntrack -D -p udp", status=None),
            lambda: self.gateway.run("ip neigh flush all", status=None),
            lambda: ip(f"route add {SERVER} via {ROUTER}", f"route del {SERVER}",
                       f"route add {SERVER6} via {ROUTER6}", f"route del {SERVER6}"),
        ])()
        ask(self.gateway, self.vouch)
        return 6

    def vouch(self, module):
        module.call(genl.GUARD, attribute(genl.SCOPES, b""))
        module.approve(valid_ms=self.random.choice([0, 0, 5000]))

    def requests(self):
        def garbage(module):
            for _ in range(10):
                payload = b"".join(
                    attribute(self.random.choice([0, 1, 2, 3, 4, 11, 21, 22, 0x800b, 999]),
                              self.random.randbytes(self.random.choice([0, 1, 3, 9, 300])))
                    for _ in range(self.random.randrange(4)))
                payload += self.random.choice([b"", b"\1", struct.pack("HH", 999, 2)])
                with contextlib.suppress(Refusal):
                    module.call(self.random.choice([0, genl.SET, genl.GET, genl.GET_PORTS,
                                                    genl.GET_CONNS, genl.APPROVE, genl.GUARD, 99]),
                                payload, self.random.choice([genl.ACK, genl.DUMP]))
        ask(self.gateway, garbage)
        return 6
