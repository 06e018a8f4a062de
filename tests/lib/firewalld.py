"""The real firewalld, on one host and a bus of its own. scripts/with-tools provides its files."""
import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from .daemons import TOP, unpacked
from .host import words
from .wait import PATIENCE, until

ROOT = Path(os.environ.get("FIREWALLD_ROOT", "/"))
STOCK = ROOT / "usr/lib/firewalld"
LIBRARIES = ROOT / f"usr/lib/{os.uname().machine}-linux-gnu"
CLIENT = ROOT / "usr/bin/firewall-cmd"
FOLDERS = {"zone": "zones", "policy": "policies", "ipset": "ipsets", "service": "services"}

# What ties the stock bus to the machine. Its policy and limits stay.
BUS_PLUMBING = {"user", "fork", "pidfile", "syslog", "listen", "servicehelper", "include",
                "includedir", "standard_system_servicedirs"}
ASK_STATE = """dbus-send --system --print-reply=literal --reply-timeout={milliseconds}
    --dest=org.fedoraproject.FirewallD1 /org/fedoraproject/FirewallD1
    org.freedesktop.DBus.Properties.Get string:org.fedoraproject.FirewallD1 string:state"""


def element(tag, attributes=(), *children, text=None):
    made = ElementTree.Element(tag, {key: str(value) for key, value in dict(attributes).items()})
    made.extend(children)
    made.text = text
    return made


def write_bus_config(path, address, policies):
    stock = ElementTree.parse(ROOT / "usr/share/dbus-1/system.conf").getroot()
    ElementTree.ElementTree(element(
        "busconfig", (), element("listen", text=address),
        *(part for part in stock if part.tag not in BUS_PLUMBING),
        element("includedir", text=str(ROOT / "usr/share/dbus-1/system.d")),
        element("includedir", text=str(TOP / "packaging/dbus")),
        element("includedir", text=str(policies)))).write(path)


class Bus:
    """A system bus for one host, and firewalld's client on it."""

    def __init__(self, host):
        self.host, bus = host, host.path("bus")
        self.client_package = None  # another release's firewall-cmd, if set before the first cmd()
        self.environment = dict(
            os.environ, DBUS_SYSTEM_BUS_ADDRESS=f"unix:path={bus}", LC_ALL="C.UTF-8",
            PATH=f"{ROOT}/usr/bin:{os.environ['PATH']}",
            PYTHONPATH=f"{ROOT}/usr/lib/python3/dist-packages", PYTHONDONTWRITEBYTECODE="",
            LD_LIBRARY_PATH=str(LIBRARIES), GI_TYPELIB_PATH=f"{LIBRARIES}/girepository-1.0")
        host.path("bus.d").mkdir()
        write_bus_config(host.path("bus.conf"), f"unix:path={bus}", host.path("bus.d"))
        with host.path("bus.log").open("w") as log:
            host.spawn(["dbus-daemon", "--nofork", f"--config-file={host.path('bus.conf')}"],
                       env=self.environment, stderr=log)
        until(bus.exists, "the bus")

    def install_policy(self, path):
        """As another package would."""
        shutil.copy(path, self.host.path("bus.d"))
        self.host.run("dbus-send --system --print-reply --dest=org.freedesktop.DBus / "
                      "org.freedesktop.DBus.ReloadConfig", env=self.environment)

    def environment_for(self, package):
        """For a client of the bus that scripts/test-daemon unpacks."""
        root = unpacked(package)
        added = {"PATH": "usr/bin", "PYTHONPATH": "usr/lib/python3/dist-packages",
                 "LD_LIBRARY_PATH": f"usr/lib/{os.uname().machine}-linux-gnu"}
        return dict(self.environment, HOME=str(self.host.path("")), **{
            name: f"{root}/{folder}:{self.environment[name]}" for name, folder in added.items()})

    def state(self, timeout=PATIENCE):
        return self.host.run(ASK_STATE.format(milliseconds=int(timeout * 1000)), status=None,
                             timeout=None, env=self.environment).stdout

    def whole_cmd(self, arguments, **options):
        """firewall-cmd from its start, for those who time it."""
        return self.host.run([sys.executable, CLIENT, *words(arguments)], env=self.environment,
                             **options)

    @functools.cached_property
    def _client(self):
        client, environment = CLIENT, self.environment
        if self.client_package:
            client = unpacked(self.client_package) / "usr/bin/firewall-cmd"
            environment = self.environment_for(self.client_package)
        return self.host.spawn([sys.executable, TOP / "tests/firewall_cmd.py", client], text=True,
                               env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def cmd(self, arguments, status=0):
        """Runs firewall-cmd, as Host.run() would."""
        print(json.dumps(words(arguments)), file=self._client.stdin, flush=True)
        done = subprocess.CompletedProcess(arguments, *json.loads(self._client.stdout.readline()))
        assert status in (None, done.returncode), done
        return done


class Firewalld(Bus):
    def __init__(self, host):
        super().__init__(host)
        self.daemon = None
        self._config, self._log = host.path("firewalld"), host.path("firewalld.log")
        self._config.mkdir()
        shutil.copy(ROOT / "etc/firewalld/firewalld.conf", self._config)
        (self._config / "lockdown-whitelist.xml").write_text("<whitelist/>")

    def write(self, name, root):
        """Stores a zone, policy, ipset or service."""
        folder = self._config / FOLDERS[root.tag]
        folder.mkdir(exist_ok=True)
        ElementTree.ElementTree(root).write(folder / f"{name}.xml", encoding="utf-8")

    def start(self, timeout=60):
        with self._log.open("w") as log:
            self.daemon = self.host.spawn(
                [sys.executable, ROOT / "usr/sbin/firewalld", "--nofork", "--nopid",
                 "--log-target=console", f"--system-config={self._config}",
                 f"--default-config={STOCK}"],
                env=self.environment, stdout=log, stderr=subprocess.STDOUT)
        until(lambda: self._is_running(timeout), "firewalld", timeout)
        assert "ERROR" not in self.log(), self.log()

    def _is_running(self, timeout):
        state = self.state(timeout)
        assert self.daemon.poll() is None and "FAILED" not in state, self.log()
        return "RUNNING" in state

    def log(self):
        return self._log.read_text()
