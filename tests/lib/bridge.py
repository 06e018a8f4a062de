"""gwnat-firewalld, on one host and a bus of its own."""
import shutil
import subprocess

from .firewalld import STOCK, Bus
from .fixture_tree import FixtureTree
from .gateway import SANITIZER_REPORT
from .wait import PATIENCE, until


class Bridge(Bus):
    """Make it before gwnatd starts, so that both find firewalld's stock files installed."""

    def __init__(self, host):
        super().__init__(host)
        self.process, self._log = None, host.path("bridge.log")
        self.packages = FixtureTree(host, {"usr/lib": ["firewalld"]})
        for folder in "zones", "services":
            shutil.copytree(STOCK / folder, host.path("tree/usr/lib/firewalld") / folder)

    def start(self):
        with self._log.open("a") as log:
            # The machine may have Docker.
            self.process = self.host.spawn("gwnat-firewalld --beside-docker", env=self.environment,
                                           stdout=log, stderr=subprocess.STDOUT)
        until(lambda: "RUNNING" in self.state(), "the bridge")

    def stop(self):
        self.process.terminate()
        status = self.process.wait(PATIENCE)
        print(self.log(), end="")
        assert status == 0 and not SANITIZER_REPORT.search(self.log())

    def run(self, *commands):
        """firewall-cmd's arguments, each of which must succeed."""
        for command in commands:
            assert self.cmd(command).stdout.endswith("success\n")

    def log(self):
        return self._log.read_text()
