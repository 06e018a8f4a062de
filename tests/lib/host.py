"""One machine of the test network."""
import contextlib
import json
import shlex
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from . import conntrack
from .namespace import MS_BIND, SCRATCH, Namespace, isolate, mount
from .wait import PATIENCE

SOCKET_TYPES = {"tcp": socket.SOCK_STREAM, "udp": socket.SOCK_DGRAM}

SYSCTLS = {
    # A new namespace inherits these from the machine.
    "net.ipv4.ip_forward": 0,
    "net.ipv4.conf.all.rp_filter": 0,
    "net.ipv4.conf.default.rp_filter": 0,
    # Addresses work at once, and every ICMP error is sent.
    "net.ipv6.conf.default.accept_dad": 0,
    "net.ipv4.icmp_ratemask": 0,
    "net.ipv6.icmp.ratelimit": 0,
}
if Path("/proc/sys/net/ipv6/icmp/ratemask").exists():  # Enterprise Linux 8 has none
    SYSCTLS["net.ipv6.icmp.ratemask"] = ""


def family_of(address):
    return socket.AF_INET6 if ":" in address else socket.AF_INET


def words(command):
    """Commands are lists, or strings that split as in a shell."""
    return shlex.split(command) if isinstance(command, str) else [str(word) for word in command]


class Host:
    def __init__(self, name, address=None, address6=None):
        isolate()
        self.name, self.address, self.address6 = name, address, address6
        self._cleanup = contextlib.ExitStack()
        self._root = Path(tempfile.mkdtemp(prefix=f"{name}.", dir=SCRATCH))
        self._root.chmod(0o755)
        self.defer(shutil.rmtree, self._root)
        self.namespace = Namespace(self._root)
        self.defer(self.namespace.close)
        self.set_sysctls(SYSCTLS)

    def __repr__(self):
        return f"<{self.name}>"

    def defer(self, function, *args):
        """Calls the function when the host closes, last in first out."""
        self._cleanup.callback(function, *args)

    def close(self):
        self._cleanup.close()

    def path(self, name):
        """Where the test finds a file of this host's /etc/gwnat, /run/gwnat or /var/lib/gwnat."""
        return self._root / name.lstrip("/")

    def read(self, name):
        """Any file as this host sees it, such as one in /proc/net or /sys."""
        with self.namespace.entered():
            return Path(name.replace("/proc/net/", "/proc/thread-self/net/")).read_text()

    def write(self, name, text):
        with self.namespace.entered():
            Path(name.replace("/proc/net/", "/proc/thread-self/net/")).write_text(text)

    def make_private(self, *folders):
        """Gives this host empty folders in place of the machine's."""
        with self.namespace.entered():
            for folder in folders:
                if Path(folder).is_symlink():  # isolate() made it so
                    Path(folder).unlink()
                Path(folder).mkdir(parents=True, exist_ok=True)
                mount("tmpfs", folder, "tmpfs", options="mode=755")

    def replace_file(self, name, text):
        """Gives this host its own copy of a file such as /etc/hosts. It can be done again."""
        own = self.path(Path(name).name)
        is_new = not own.exists()
        own.write_text(text)
        if is_new:
            with self.namespace.entered():
                mount(own, name, flags=MS_BIND)

    def sysctl(self, name):
        return self.read("/proc/sys/" + name.replace(".", "/")).strip()

    def set_sysctls(self, values):
        with self.namespace.entered():
            for name, value in values.items():
                Path("/proc/sys", name.replace(".", "/")).write_text(f"{value}\n")

    def spawn(self, command, **options):
        """Starts a process, which is killed when the host closes."""
        options.setdefault("stdin", subprocess.DEVNULL)
        with self.namespace.entered():
            process = subprocess.Popen(words(command), **options)
        self.defer(process.wait)
        self.defer(process.kill)
        return process

    def run(self, command, input="", status=0, timeout=PATIENCE, **options):
        """Returns the CompletedProcess. It must exit with `status`, unless that is None."""
        with self.namespace.entered():
            done = subprocess.run(words(command), input=input, capture_output=True, text=True,
                                  errors="backslashreplace", timeout=timeout, **options)
        assert status in (None, done.returncode), (
            f"{self.name}: `{shlex.join(done.args)}` exited with {done.returncode}, not {status}\n"
            f"{input}\n{done.stdout}{done.stderr}")
        return done

    def ip(self, *commands):
        """Runs `ip` commands, one to an argument or a line, in one process."""
        return self.run("ip -batch -", "\n".join(commands) + "\n").stdout

    def tc(self, *commands):
        return self.run("tc -batch -", "\n".join(commands) + "\n").stdout

    def nft(self, script):
        return self.run("nft -f -", script + "\n").stdout

    def nft_counter(self, table, name):
        """A named counter of an inet table: a dict with "packets" and "bytes"."""
        listing = self.run(f"nft -j list counter inet {table} {name}").stdout
        return json.loads(listing)["nftables"][-1]["counter"]

    def qdiscs(self, device):
        """Each qdisc's statistics, by its handle."""
        listing = self.run(f"tc -s -j qdisc show dev {device}").stdout
        return {qdisc["handle"]: qdisc for qdisc in json.loads(listing)}

    def conntrack(self, **wanted):
        """The entries whose fields are as wanted, such as protocol="udp", dport=53."""
        entries = map(conntrack.parse, self.run("conntrack -L").stdout.splitlines())
        return [entry for entry in entries if wanted.items() <= vars(entry).items()]

    def open_socket(self, family, kind, protocol=0):
        with self.namespace.entered():
            sock = socket.socket(family, kind, protocol)
        self.defer(sock.close)
        sock.settimeout(PATIENCE)
        return sock

    def socket(self, protocol, address="0.0.0.0", port=0):
        """A bound "tcp" or "udp" socket."""
        sock = self.open_socket(family_of(address), SOCKET_TYPES[protocol])
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind((address, port))
        return sock

    def listen(self, protocol, address="0.0.0.0", port=0):
        sock = self.socket(protocol, address, port)
        if protocol == "tcp":
            sock.listen(128)
        return sock
