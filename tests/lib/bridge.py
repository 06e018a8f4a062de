"""gwnat-firewalld, on one host and a bus of its own."""
import os
import shutil
import subprocess
from pathlib import Path

from . import iptables
from .firewalld import STOCK, Bus
from .fixture_tree import FixtureTree
from .gateway import SANITIZER_REPORT
from .namespace import MS_BIND, mount
from .wait import PATIENCE, until


class Bridge(Bus):
    """Make it before gwnatd starts, so that both find firewalld's stock files installed."""

    def __init__(self, host):
        super().__init__(host)
        self.process, self._log = None, host.path("bridge.log")
        self.packages = FixtureTree(host, {"usr/lib": ["firewalld"]})
        for folder in "zones", "services":
            shutil.copytree(STOCK / folder, host.path("tree/usr/lib/firewalld") / folder)
        self.site = host.path("site")
        self.site.mkdir()
        with host.namespace.entered():
            if Path("/etc/firewalld").is_symlink():  # isolate() made it so
                Path("/etc/firewalld").unlink()
            os.makedirs("/etc/firewalld", exist_ok=True)
            mount(self.site, "/etc/firewalld", flags=MS_BIND)
        self.environment["PATH"] = f"{iptables.commands(host)}:{self.environment['PATH']}"

    def write(self, files):
        """Below /etc/firewalld. None deletes a file."""
        for name, text in files.items():
            (self.site / name).parent.mkdir(parents=True, exist_ok=True)
            if text is None:
                (self.site / name).unlink()
            else:
                (self.site / name).write_text(text)

    def start(self, *options):
        with self._log.open("a") as log:
            self.process = self.host.spawn(["gwnat-firewalld", *options], env=self.environment,
                                           stdout=log, stderr=subprocess.STDOUT)
        until(lambda: "RUNNING" in self.state(), "the bridge")

    def stop(self):
        process, self.process = self.process, None
        process.terminate()
        status = process.wait(PATIENCE)
        print(self.log(), end="")
        assert status == 0 and not SANITIZER_REPORT.search(self.log())

    def restart(self):
        self.stop()
        self.start()

    def run(self, *commands):
        """firewall-cmd's arguments, each of which must succeed."""
        for command in commands:
            assert self.cmd(command).stdout.endswith("success\n")

    def log(self):
        return self._log.read_text()
