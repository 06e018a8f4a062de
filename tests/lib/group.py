"""
Gateways that stand by for each other, with Debian's keepalived and conntrackd.

    node1 ─┐           ┌─ eno2  head1  eno1 ─┐
    node2 ─┴─ inside ──┤          eno3       ├── uplink ─── outside
                       │          sync       │
                       └─ eno2  head2  eno1 ─┘

Share N has the nodes 10.141.N.0/24, the inside address 10.141.255.N and the public 198.51.100.10N.
In IPv6, those are fd00:141::N:0/112, fd00:141::ff:N and 2001:db8:1::10N.
"""
import contextlib
import json
import os
import re
import subprocess
from pathlib import Path

from .daemons import unpacked
from .gateway import Gateway
from .host import Host
from .namespace import MS_BIND, MS_REC, mount
from .network import ROUTER, ROUTER6, SERVER, SERVER6, Switch, plug
from .wait import IN_VM, PATIENCE, until

CABLES = {"eno1": "uplink", "eno2": "inside", "eno3": "sync"}
IN_STEP = 170  # the lowest priority of a member that has every copy

CONFIGURATION = """\
[zone external]
interface = eno1
masquerade = yes

[zone {inside_zone}]
interface = eno2

[ha]
inside = eno2
outside = eno1
sync = eno3
refresh = {refresh}
"""


def inside_address(share):
    return f"10.141.255.{share}"


def public_address(share):
    return f"198.51.100.{100 + share}"


def inside_address6(share):
    return f"fd00:141::ff:{share}"


def public_address6(share):
    return f"2001:db8:1::{100 + share}"


class Member(Gateway):
    def __init__(self, number):
        super().__init__(f"head{number}", f"10.141.254.{number}")
        self.sync_address, self.helpers = f"192.168.255.{number}", {}
        self.prefixes = {"eno1": f"198.51.100.{10 + number}/24", "eno2": f"{self.address}/16",
                         "eno3": f"{self.sync_address}/24"}
        self.prefixes6 = {"eno1": f"2001:db8:1::{10 + number}/64",
                          "eno2": f"fd00:141::fe:{number}/64"}
        self.files = {name: self.path(f"{name}.conf") for name in ("keepalived", "conntrackd")}
        root = unpacked("ha")
        self._environment = dict(
            os.environ, PATH=f"{root}/usr/sbin:{os.environ['PATH']}",
            LD_LIBRARY_PATH=f"{root}/usr/lib/{os.uname().machine}-linux-gnu")
        self._take_own_run_folder()

    def _take_own_run_folder(self):
        """For the two daemons' locks and sockets."""
        own = Path("/run/own")
        with self.namespace.entered():
            own.mkdir(exist_ok=True)
            mount("tmpfs", own, "tmpfs", options="mode=755")
            for folder in Path("/run").iterdir():
                if folder.is_dir() and folder != own:
                    (own / folder.name).mkdir()
                    mount(folder, own / folder.name, flags=MS_BIND | MS_REC)
            mount(own, "/run", flags=MS_BIND | MS_REC)

    def ha(self, words, status=0, **variables):
        files = "".join(f" --{name} {path}" for name, path in self.files.items())
        return self.gwctl(f"ha {words}{files}", status, env=dict(self._environment, **variables))

    def start_helper(self, name):
        options = {"keepalived": "--dont-fork --log-console --no-syslog --vrrp -f",
                   "conntrackd": "-C"}[name]
        with self.path(f"{name}.log").open("a") as log:
            self.helpers[name] = self.spawn(f"{name} {options} {self.files[name]}", stdout=log,
                                            stderr=subprocess.STDOUT, env=self._environment)
        self.defer(self.stop_helper, name)

    def stop_helper(self, name):
        if process := self.helpers.pop(name, None):
            process.terminate()
            process.wait(PATIENCE)

    def join(self):
        self.start()
        self.ha("write")
        for name in "conntrackd", "keepalived":
            self.start_helper(name)

    def holds(self, share):
        return f"-- {public_address(share)}\n" in self.read("/proc/net/fib_trie")

    def unfitness(self):
        return json.loads(self.ha("check --json", None).stdout).get("reason", "")

    def wait_until_fit(self):
        """Asking costs a process, so it watches keepalived's priority first."""
        until(lambda: self.priority() >= IN_STEP and not self.unfitness(),
              f"{self.name} to be in step", 2 * PATIENCE)

    def priority(self):
        """The last that keepalived has logged."""
        changes = re.findall(r"effective priority from \d+ to (\d+)",
                             self.path("keepalived.log").read_text())
        return int(changes[-1]) if changes else 0

    def copies(self):
        """The other members' connections, as conntrackd lists them."""
        return self.run(f"conntrackd -C {self.files['conntrackd']} -e ct", status=None,
                        env=self._environment).stdout

    def wait_for_copies(self, share, count):
        until(lambda: self.copies().count(f" src=10.141.{share}.") >= count,
              f"{self.name} to have {count} copies")


class Group(contextlib.ExitStack):
    def __init__(self, members=2, shares=1, inside_zone="internal", refresh=1, settings="",
                 ipv6=False):
        super().__init__()
        self.ipv6 = ipv6
        self.switches = {device: self._own(Switch(name)) for device, name in CABLES.items()}
        self.members = [self._own(Member(number + 1)) for number in range(members)]
        self.outside = self._own(Host("outside", SERVER, SERVER6))
        self._plug(self.outside, "eth0", f"{ROUTER}/24", f"{ROUTER6}/64", "eno1")
        self.outside.ip("link set lo up", f"addr add {SERVER} dev lo",
                        f"addr add {SERVER6} dev lo nodad")
        self.nodes = [self.add_node(f"10.141.{n}.1", n) for n in range(1, shares + 1)]

        self.text = CONFIGURATION.format(inside_zone=inside_zone, refresh=refresh) + settings
        for member in self.members:
            self.text += f"member = {member.name} {member.sync_address}\n"
        for n in range(1, shares + 1):
            nodes = f" 10.141.{n}.0/24" if shares > 1 else ""
            if ipv6:
                nodes = (f" {inside_address6(n)}/64 {public_address6(n)}/64{nodes}"
                         + (f" fd00:141::{n}:0/112" if shares > 1 else ""))
                self.outside.ip(f"route add fd00:141::{n}:0/112 via {public_address6(n)}")
            self.text += f"share = head{n} {inside_address(n)}/16 {public_address(n)}/24{nodes}\n"
        if ipv6:
            self.text += "[settings]\nforward-ipv6 = on\n"
        for member in self.members:
            for device, prefix in member.prefixes.items():
                self._plug(member, device, prefix, member.prefixes6.get(device), device)
            member.ip("link set lo up", f"route add default via {ROUTER}")
            if ipv6:
                member.ip(f"route add default via {ROUTER6}")
            member.config.write_text(self.text)

    def _own(self, host):
        self.callback(host.close)
        return host

    def _plug(self, host, device, prefix, prefix6, cable):
        prefixes = [prefix, prefix6] if self.ipv6 and prefix6 else [prefix]
        plug(host, device, prefixes, self.switches[cable])
        self.switches[cable].wait_for_port(host.name)

    def add_node(self, address, share):
        number = address.split(".", 2)[2]
        node = self._own(Host(f"node{number}", address, f"fd00:141::{number.replace('.', ':')}"))
        self._plug(node, "eth0", f"{address}/16", f"{node.address6}/64", "eno2")
        node.ip("link set lo up", f"route add default via {inside_address(share)}")
        if self.ipv6:
            node.ip(f"route add default via {inside_address6(share)}")
        return node

    def start(self, *members):
        """Of all by default. Each ends up with its own share."""
        for member in members or self.members:
            member.join()
        for share, member in enumerate(self.members[:len(self.nodes)], 1):
            if not members or member in members:
                self.wait_for_holder(share, member)
        return self

    def wait_for_holder(self, share, holder):
        until(lambda: [m for m in self.members if m.holds(share)] == [holder],
              f"{holder.name} alone to hold share {share}", (3 if IN_VM else 2) * PATIENCE)

    def cut(self, member, devices=CABLES):
        for device in devices:
            self.switches[device].ip(f"link set {member.name} down")

    def mend(self, member, devices=CABLES):
        for device in devices:
            self.switches[device].ip(f"link set {member.name} up")

    def print_logs(self):
        for member in self.members:
            for log in sorted(member.path("").glob("*.log")):
                print(f"== {member.name}: {log.name}\n{log.read_text()}")

    def check_daemons(self):
        for member in self.members:
            member.check_daemon()
