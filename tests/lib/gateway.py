"""The host that runs gwnatd."""
import json
import re
import signal
import socket
import subprocess
from collections import Counter

from .host import Host, words
from .wait import IN_VM, PATIENCE, until

WARNING = re.compile(r"^<[0-4]>|^(gwnatd: )?(warning|error)\b")
SANITIZER_REPORT = re.compile(r"Sanitizer|runtime error:")

PLAIN_MASQUERADE = """
table inet plain {
    chain forward {
        type filter hook forward priority 0; policy drop
        ct state established,related accept
        ct state new iifname eno2 oifname eno1 accept
    }
    chain postrouting {
        type nat hook postrouting priority srcnat
        oifname eno1 masquerade
    }
}"""

# What masquerade_both_families() saves.
MASQUERADING = """\
format = 2

[zone external]
description = The uplink
service = ssh
masquerade = yes
forward = yes
interface = eno1
rule = rule family="ipv6" masquerade

[zone internal]
description = The cluster's own network
service = ssh
service = mdns
service = samba-client
service = dhcpv6-client
forward = yes
interface = eno2
"""


class Counters(Counter):
    """
    `gwctl counters`, flat, with keys such as "eno1.fast.tx_bytes", "declined.NAME" and
    "events.NAME". Subtract two to see what happened between them. A misspelt key is an error.
    """

    @classmethod
    def from_json(cls, report):
        flat = cls()
        for interface in report["interfaces"]:
            for path in ("fast", "slow", "denied"):
                for name, count in interface[path].items():
                    flat[f"{interface['name']}.{path}.{name}"] = count
        for group in ("declined", "events"):
            for counter in report[group]:
                flat[f"{group}.{counter['name']}"] = counter["count"]
        return flat

    def __missing__(self, key):
        raise KeyError(f"no counter {key} among {sorted(self)}")

    def __sub__(self, earlier):
        return Counters({key: count - earlier.get(key, 0) for key, count in self.items()})

    def __repr__(self):
        return repr({key: count for key, count in self.items() if count})

    def total(self, interface, name):
        return self[f"{interface}.fast.{name}"] + self[f"{interface}.slow.{name}"]

    def fast_share(self, interface, name):
        return self[f"{interface}.fast.{name}"] / self.total(interface, name)


class Gateway(Host):
    def __init__(self, *args):
        super().__init__(*args)
        self.daemon = None
        self.config = self.path("/etc/gwnat/gwnat.conf")
        self._log = self.path("gwnatd.log")
        self._log.touch()
        self._expected_warnings = []

    def start(self, *args, wait=True):
        assert not self.daemon, "the daemon is already running"
        with self._log.open("a") as log:
            self.daemon = self.spawn(["gwnatd", *args], stdout=log, stderr=subprocess.STDOUT)
        if wait and IN_VM and not args:
            # A guest's first start loads some twenty modules, while other guests boot.
            until(self._answers, "gwnatd", 4 * PATIENCE)
        elif wait:
            self.gwctl("status --wait")

    def _answers(self):
        """As `gwctl status --wait`, with one program fewer to emulate."""
        with socket.socket(socket.AF_UNIX) as sock:
            return not sock.connect_ex(str(self.path("/run/gwnat/gwnatd.sock")))

    def stop(self, how=signal.SIGTERM):
        daemon, self.daemon = self.daemon, None
        daemon.send_signal(how)
        status = daemon.wait(PATIENCE)
        assert status == (-how if how == signal.SIGKILL else 0), (
            f"gwnatd exited with {status}\n{self.log()}")

    def kill(self):
        self.stop(signal.SIGKILL)

    def restart(self):
        self.stop()
        self.start()

    def gwctl(self, command, status=0, **options):
        """Returns the CompletedProcess. It must exit with `status`, unless that is None."""
        done = self.run(["gwctl", *words(command)], status=status, **options)
        assert not SANITIZER_REPORT.search(done.stderr), done.stderr
        return done

    def json(self, command, status=0):
        return json.loads(self.gwctl([*words(command), "--json"], status).stdout)

    def ask(self, command, **keys):
        """The result of a request on the socket, which must not be refused."""
        with socket.socket(socket.AF_UNIX) as sock:
            sock.settimeout(PATIENCE)
            sock.connect(str(self.path("/run/gwnat/gwnatd.sock")))
            sock.sendall(json.dumps({"version": 1, "command": command, **keys}).encode() + b"\n")
            answer = json.load(sock.makefile())
        assert answer["status"] != "refused", answer
        return answer["result"]

    def nodes(self):
        """By address: bytes out, bytes in and connections."""
        return {node["address"]: (node["out_bytes"], node["in_bytes"], node["connections"])
                for node in self.json("nodes --no-rates")["nodes"]}

    def connections(self, options=""):
        return self.json(f"connections {options}")["connections"]

    def counters(self):
        """Starting gwctl in an emulator would take longer than most of what is counted."""
        return Counters.from_json(self.ask("counters") if IN_VM else self.json("counters"))

    def masquerade(self):
        """The two commands that make a gateway."""
        self.gwctl("zone add external --interface eno1 --masquerade")
        self.gwctl("zone add internal --interface eno2 --source 10.141.0.0/16")

    def masquerade_both_families(self):
        """The nodes are known by their interface alone."""
        self.gwctl("zone add external --interface eno1 --masquerade "
                   "--rule 'rule family=ipv6 masquerade'")
        self.gwctl("zone add internal --interface eno2")

    def start_masquerading(self):
        """As start() and masquerade_both_families(), with two programs fewer to emulate."""
        self.config.write_text(MASQUERADING)
        self.start()

    def masquerade_with_nftables(self):
        """The same without gwnat: the oracle and the benchmarks' peer."""
        self.nft(PLAIN_MASQUERADE)
        self.set_sysctls({"net.ipv4.ip_forward": 1})

    def listing(self):
        """What `nft list ruleset` prints, but for the table's flags, which older nft garbles."""
        return re.sub(r" # progname.*|\n\tflags.*\n", "", self.run("nft list ruleset").stdout)

    def flush_ruleset(self):
        """The daemon owns its table where the kernel allows, and otherwise restores it."""
        def handle():
            return re.search(r"table inet gwnat { # handle (\d+)",
                             self.run("nft -a list ruleset").stdout)
        before = handle()[1]
        self.nft("flush ruleset")
        if until(handle, "the table to return")[1] != before:
            self.expect_warning("restoring")

    def log(self):
        """All that this host's daemons have printed."""
        return self._log.read_text(errors="backslashreplace")

    def expect_warning(self, pattern):
        """Declares that the daemon must log a warning or error that matches."""
        self._expected_warnings.append(pattern)

    def check_daemon(self):
        """Stops the daemon, which must exit cleanly, with the declared warnings and no others."""
        if self.daemon:
            self.stop()
        log = self.log()
        assert not SANITIZER_REPORT.search(log), log
        check_warnings("gwnatd", list(filter(WARNING.search, log.splitlines())),
                       self._expected_warnings)


def check_warnings(source, warnings, patterns):
    surprises = [line for line in warnings if not any(re.search(p, line) for p in patterns)]
    assert not surprises, f"undeclared warnings from {source}:\n" + "\n".join(surprises)
    for pattern in patterns:
        assert any(re.search(pattern, line) for line in warnings), (
            f"{source} logged no warning that matches {pattern!r}")
