"""Makes unpacked packages look installed to one host, and keeps what they start in a cgroup."""
import os
import subprocess
from pathlib import Path

from lib.daemons import unpacked
from lib.namespace import MS_BIND, mount
from lib.wait import PATIENCE, until

CGROUPS = Path("/sys/fs/cgroup")


class Installation:
    """Make it before the host's bridge, which covers /usr/lib."""

    def __init__(self, host, name):
        self.host, self.root = host, unpacked(name, os.environ.get("DEBIAN", ""))
        self.environment = {"PATH": "/usr/sbin:/usr/bin", "HOME": str(host.path("")),
                            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={host.path('bus')}"}
        self._log, upper, work = (host.path(part) for part in (f"{name}.log", "upper", "work"))
        self._log.touch()
        upper.mkdir(), work.mkdir()
        with host.namespace.entered():
            mount("overlay", "/usr", "overlay",
                  options=f"lowerdir={self.root}/usr:/usr,upperdir={upper},workdir={work}")
            for program in "iptables", "ip6tables":
                Path("/usr/sbin", program).unlink(missing_ok=True)
                Path("/usr/sbin", program).symlink_to(f"{program}-nft")
        host.make_private("/var/log", "/var/cache", "/var/tmp", "/dev/shm")
        self._make_cgroup()

    def _make_cgroup(self):
        """Below our own, and all that the host sees of the hierarchy."""
        whole = self.host.path("cgroups")
        whole.mkdir()
        with self.host.namespace.entered():
            mount("cgroup2", whole, "cgroup2")
            own = Path("/proc/self/cgroup").read_text().split("0::/")[1].strip()
            group = whole / own / self.host.path("").name
            (group / "daemons").mkdir(parents=True)
            mount(group, CGROUPS, flags=MS_BIND)
        self.host.defer(self._remove_cgroup, group)

    def _remove_cgroup(self, group):
        with self.host.namespace.entered():
            (group / "cgroup.kill").write_text("1")
            until(lambda: "populated 0" in (group / "cgroup.events").read_text(), "its end")
            for folder, _, _ in os.walk(group, topdown=False):
                os.rmdir(folder)

    def _command(self, line):
        return ["sh", "-c", f"echo 0 >{CGROUPS}/daemons/cgroup.procs && exec {line}"]

    def spawn(self, line):
        with self._log.open("a") as log:
            return self.host.spawn(self._command(line), env=self.environment, stdout=log,
                                   stderr=subprocess.STDOUT)

    def run(self, line, status=0):
        return self.host.run(self._command(line), status=status, env=self.environment,
                             timeout=6 * PATIENCE).stdout.strip()

    def log(self):
        return self._log.read_text()
