"""The real journald, node_exporter and Prometheus, on a host of the test network."""
import functools
import json
import os
import re
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path

from .namespace import MS_BIND, mount
from .wait import PATIENCE, until

TOP = Path(__file__).parents[2]
UNIT = TOP / "packaging/systemd/gwnatd.service.in"
# The kernel's log is the machine's. All else is as shipped.
JOURNALD_CONFIG = "[Journal]\nReadKMsg=no\n"
PROMETHEUS_CONFIG = """
global: {{scrape_interval: 250ms, evaluation_interval: 250ms}}
rule_files: [{rules}]
scrape_configs: [{{job_name: node, static_configs: [{{targets: ["127.0.0.1:9100"]}}]}}]
"""


@functools.lru_cache(maxsize=None)
def unpacked(*name):
    return Path(subprocess.check_output([TOP / "scripts/test-daemon", *name], text=True).strip())


class Journal:
    """Make it before the daemon that is to write to it."""

    def __init__(self, host, settings=""):
        self.host, self.process, root = host, None, unpacked("journald")
        self._program = root / "lib/systemd/systemd-journald"
        libraries = root / f"usr/lib/{os.uname().machine}-linux-gnu"
        self._environment = dict(os.environ, LD_LIBRARY_PATH=f"{libraries}:{libraries}/systemd")
        self._journalctl = root / "bin/journalctl"
        Path("/etc/machine-id").unlink(missing_ok=True)  # isolate() made it a link
        Path("/etc/machine-id").write_text("0123456789abcdef0123456789abcdef\n")
        with host.namespace.entered():
            for folder in "/run/systemd", "/run/log", "/var/log", "/sys/fs", "/proc/1":
                os.makedirs(folder, exist_ok=True)
                mount("tmpfs", folder, "tmpfs")
            os.mkdir("/run/systemd/journald.conf.d")
            os.mkdir("/run/systemd/units")
            os.makedirs("/sys/fs/cgroup/systemd")
        # It insists on control groups, and takes these for the old kind.
        host.write("/proc/1/cgroup", "1:name=systemd:/\n")
        host.write("/run/systemd/journald.conf.d/test.conf", JOURNALD_CONFIG + settings)

    def start(self):
        # It would switch the machine's auditing on.
        self.process = self.host.spawn(
            ["setpriv", "--bounding-set=-audit_control,-audit_read", self._program],
            env=dict(self._environment, SYSTEMD_LOG_TARGET="console"))
        until(lambda: self.entries("_TRANSPORT=driver"), "journald to start")
        return self

    def put_in_unit(self, pid, systemd=252):
        """Shows journald what PID 1 would of gwnatd.service. It limits only a unit's entries."""
        cgroup = self.host.path("cgroup")
        cgroup.write_text("1:name=systemd:/system.slice/gwnatd.service\n")
        unit = dict(re.findall(r"^LogRateLimit(\w+)=(.*)", UNIT.read_text(), re.M))
        limits = {"interval": int(unit.get("IntervalSec", "0").rstrip("s")) * 1000000,
                  "burst": int(unit.get("Burst", "0"))}
        with self.host.namespace.entered():
            mount(cgroup, f"/proc/{pid}/cgroup", flags=MS_BIND)
            for name, value in limits.items():
                if value and systemd >= 240:
                    os.symlink(str(value),
                               f"/run/systemd/units/log-rate-limit-{name}:gwnatd.service")

    def journalctl(self, *arguments):
        return self.host.run([self._journalctl, "-q", *arguments], status=None,
                             env=self._environment, timeout=6 * PATIENCE).stdout

    def entries(self, *matches):
        return [json.loads(line) for line in self.journalctl("-o", "json", *matches).splitlines()]

    def count(self, *matches):
        return self.journalctl("-o", "cat", *matches).count("\n")


class Prometheus:
    """It scrapes a node_exporter that reads `folder`."""

    def __init__(self, host, folder, rules):
        self.host, programs = host, unpacked("prometheus") / "usr/bin"
        host.path("prometheus.yml").write_text(PROMETHEUS_CONFIG.format(rules=rules))
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        host.spawn([programs / "prometheus-node-exporter", "--web.listen-address=127.0.0.1:9100",
                    "--collector.disable-defaults", "--collector.conntrack", "--collector.textfile",
                    f"--collector.textfile.directory={folder}"], **quiet)
        host.spawn([programs / "prometheus", "--web.listen-address=127.0.0.1:9090",
                    f"--config.file={host.path('prometheus.yml')}",
                    f"--storage.tsdb.path={host.path('tsdb')}"], **quiet)
        until(self._scrapes, "Prometheus to scrape", timeout=6 * PATIENCE)

    def _scrapes(self):
        try:
            return self.query("up == 1")
        except OSError:
            return False

    def get(self, path, **parameters):
        url = f"http://127.0.0.1:9090/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with self.host.namespace.entered(), opener.open(url, timeout=PATIENCE) as answer:
            return json.load(answer)["data"]

    def query(self, expression):
        samples = self.get("query", query=expression)["result"]
        return [float(sample["value"][1]) for sample in samples]


def promtool(host, *arguments, **options):
    return host.run([unpacked("prometheus") / "usr/bin/promtool", *arguments], **options)
