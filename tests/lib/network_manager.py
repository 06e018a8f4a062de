"""Debian's NetworkManager, in charge of the gateway's eno2."""
import subprocess

from .daemons import unpacked
from .network import INSIDE
from .wait import PATIENCE, until

CONFIG = """
[main]
plugins = keyfile
dns = none
rc-manager = unmanaged
auth-polkit = false
no-auto-default = *
hostname-mode = none
[keyfile]
unmanaged-devices = *,except:interface-name:eno2
[device]
managed = true
"""


class NetworkManager:
    def __init__(self, bus):
        self.host, self.process, self._root = bus.host, None, unpacked("network-manager")
        self._environment = bus.environment_for("network-manager")
        self._config, self._log = self.host.path("manager.conf"), self.host.path("manager.log")
        self._config.write_text(CONFIG)
        bus.install_policy(self._root
                           / "usr/share/dbus-1/system.d/org.freedesktop.NetworkManager.conf")
        self.host.make_private("/etc/NetworkManager", "/var/lib/NetworkManager",
                               "/run/NetworkManager")
        self.host.run("mount -o remount,bind,ro /sys")  # it then does not wait for udev

    def start(self):
        with self._log.open("a") as log:
            self.process = self.host.spawn(
                [self._root / "usr/sbin/NetworkManager", "--debug", f"--config={self._config}"],
                env=self._environment, stdout=log, stderr=subprocess.STDOUT)
        until(lambda: "eno2" in self.nmcli("device", None), "NetworkManager", 3 * PATIENCE)

    def restart(self):
        self.process.terminate()
        self.process.wait(PATIENCE)
        self.start()

    def add_profile(self, settings=""):
        """It is named `inside`, and is not up."""
        self.nmcli("connection add type ethernet ifname eno2 con-name inside autoconnect no "
                   f"ipv4.method manual ipv4.addresses {INSIDE}/16 ipv6.method ignore {settings}")

    def nmcli(self, arguments, status=0):
        return self.host.run(f"nmcli {arguments}", status=status, env=self._environment).stdout

    def log(self):
        return self._log.read_text()
