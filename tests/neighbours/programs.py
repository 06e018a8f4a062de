"""Docker, Podman and libvirt, each with one guest on its default network."""
import os
import shutil
import socket
import tarfile
from pathlib import Path

from lib.host import Host
from lib.network import link
from lib.wait import PATIENCE, until

from .installation import Installation

PUBLISHED, SERVED = 8080, 80
STARTING = 8 * PATIENCE

# A query for the address of "guest".
QUERY = b"id\1\0\0\1\0\0\0\0\0\0\5guest\0\0\1\0\1"


class Container(Host):
    """Lets the test open sockets in a container's network."""

    def __init__(self, pid, address):
        super().__init__("container", address)
        self.namespace.join_network(f"/proc/{pid}/ns/net")


def resolves(guest, server):
    with guest.socket("udp") as sock:
        sock.settimeout(2)
        sock.sendto(QUERY, (server, 53))
        try:
            return sock.recv(512).endswith(socket.inet_aton(guest.address))
        except socket.timeout:
            return False


class Program(Installation):
    publishes = True
    name_server = None  # the gateway's address, if the program answers its guests' queries there

    def __init__(self, network):
        super().__init__(network.gateway, type(self).__name__.lower())
        self.network, self.daemon, self.guest = network, None, None

    def restart(self):
        self.daemon.terminate()
        self.daemon.wait(STARTING)
        self.start()

    def _wait_for(self, command):
        def answers():
            assert self.daemon.poll() is None, self.log()
            return self.run(command, None)
        until(answers, command, STARTING)

    def _enter(self, engine, address):
        pid, address = self.run(f"{engine} inspect -f '{{{{.State.Pid}}}} {address}' guest").split()
        self.guest = Container(pid, address)
        self.host.defer(self.guest.close)


class Docker(Program):
    def __init__(self, network):
        super().__init__(network)
        self.host.make_private("/etc/docker", "/var/lib/docker", "/run/docker", "/run/containerd",
                               "/opt")
        self.environment["DOCKER_HOST"] = "unix:///run/docker/docker.sock"

    def start(self):
        ready = self.log().count("API listen on")
        self.daemon = self.spawn("dockerd --host $DOCKER_HOST --pidfile /run/docker/pid --group 0 "
                                 "--storage-driver vfs --shutdown-timeout 1")
        until(lambda: self.log().count("API listen on") > ready or self.daemon.poll() is not None,
              "dockerd", STARTING)
        assert self.daemon.poll() is None, self.log()
        if self.guest:
            self.run("docker start guest")
        else:
            with tarfile.open(self.host.path("image.tar"), "w") as image:
                image.add(os.path.realpath("/bin/busybox"), "sleep")
            self.run(f"docker import {self.host.path('image.tar')} local")
            self.run(f"docker run --detach --pull never --name guest --stop-signal KILL "
                     f"--ulimit nofile=1024 --publish {PUBLISHED}:{SERVED} local /sleep 1d")
        self._enter("docker", "{{.NetworkSettings.Networks.bridge.IPAddress}}")


class Podman(Program):
    """It has no daemon, so a restart is that of its container. The network is one with names."""
    name_server = "10.89.0.1"
    CONFIG = """
        [containers]
        default_ulimits = []
        [network]
        network_backend = "netavark"
        [engine]
        cgroup_manager = "cgroupfs"
        events_logger = "none"
        lock_type = "file"
    """

    def __init__(self, network):
        super().__init__(network)
        self.host.make_private("/etc/containers", "/var/lib/containers", "/run/containers",
                               "/run/libpod", "/run/netns", "/run/crun", "/run/lock")
        self.host.write("/etc/containers/containers.conf", self.CONFIG)
        self.environment["STORAGE_DRIVER"] = "vfs"

    def start(self):
        self.host.path("image").mkdir()
        shutil.copy("/bin/busybox", self.host.path("image/sleep"))
        self.run("podman network create named")
        self.run(f"podman run --detach --name guest --cgroups disabled --network named "
                 f"--stop-signal KILL --publish {PUBLISHED}:{SERVED} "
                 f"--rootfs {self.host.path('image')} /sleep 1d")
        self._enter("podman", "{{.NetworkSettings.Networks.named.IPAddress}}")

    def restart(self):
        self.run("podman stop guest")
        self.run("podman start guest")
        self._enter("podman", "{{.NetworkSettings.Networks.named.IPAddress}}")


class Libvirt(Program):
    """The guest is a host on libvirt's bridge, in place of a virtual machine."""
    publishes = False
    name_server = "192.168.122.1"
    LEASE = """#!/bin/sh
        [ "$1" = bound ] || exit 0
        ip addr replace $ip/$mask dev eth0 && ip route replace default via $router && echo $ip
    """

    def __init__(self, network):
        super().__init__(network)
        self.host.make_private("/etc/libvirt", "/var/lib/libvirt", "/run/libvirt")
        self.host.write("/etc/libvirt/libvirtd.conf", 'auth_unix_rw = "none"\n')
        with self.host.namespace.entered():
            for driver in Path("/usr/lib").glob("*/libvirt/connection-driver/*.so"):
                if "network" not in driver.name:
                    driver.unlink()
        self.environment["LIBVIRT_DEFAULT_URI"] = "network:///system"

    def start(self):
        self.daemon = self.spawn("libvirtd --pid-file /run/libvirt/pid")
        self._wait_for("virsh uri")
        if not self.guest:
            self.run("virsh 'net-define /usr/share/libvirt/networks/default.xml; "
                     "net-start default'")
            self._plug_guest()
        self.lease()

    def _plug_guest(self):
        self.guest = self.network.add_host("guest")
        link(self.host, "vnet0", [], self.guest, "eth0", [])
        self.host.ip("link set virbr0 type bridge stp_state 0", "link set vnet0 master virbr0")
        self.guest.path("lease").write_text(self.LEASE)
        self.guest.path("lease").chmod(0o755)

    def lease(self):
        self.guest.address = self.guest.run(
            f"busybox udhcpc -qnf -t 10 -T 1 -i eth0 -x hostname:guest "
            f"-s {self.guest.path('lease')}", timeout=2 * PATIENCE).stdout.split()[-1]
