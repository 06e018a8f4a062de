"""Docker, Podman and libvirt share the gateway, whichever starts first."""
import re
import shutil

import pytest

from lib.doctor import findings
from lib.network import INSIDE, PUBLIC, SERVER
from lib.traffic import probe
from lib.wait import until

from .checks import after_each, gets_out, nodes_are_served
from .programs import PUBLISHED, SERVED, Docker, Libvirt, Podman, resolves

each_program = pytest.mark.parametrize("program", [Docker, Podman, Libvirt], indirect=True)


class Site:
    """A gateway with one neighbour, and what may happen to them."""

    def __init__(self, program, bridge):
        self.program, self.bridge = program, bridge
        self.network, self.gateway = program.network, program.host

    def check(self):
        program, guest = self.program, self.program.guest
        node, outside = self.network.node, self.network.outside
        gets_out(guest, outside)
        for client, address in ((outside, PUBLIC), (node, INSIDE)) if program.publishes else ():
            until(lambda: probe(client, guest, address, PUBLISHED, listen_port=SERVED) == "accept",
                  f"the published port to serve {client}")
        if program.name_server:
            until(lambda: resolves(guest, program.name_server), "the guest's name")
        assert probe(outside, guest, guest.address, SERVED + 1) != "accept"
        nodes_are_served(self.network)

    def wait_for_zone(self):
        """The one that the program asks the bridge for."""
        zone = {Docker: "docker", Podman: "trusted", Libvirt: "libvirt"}[type(self.program)]
        until(lambda: self.gateway.json(f"explain {self.program.guest.address} {SERVER} 80/tcp",
                                        None).get("zone") == zone, f"zone {zone}")

    def reload_by_gwctl(self):
        self.gateway.gwctl("reload")

    def reload_by_firewall_cmd(self):
        self.bridge.run("--reload")


@pytest.fixture
def program(request, network):
    program = request.param(network)
    yield program
    print(*(line for line in program.log().splitlines() if "level=info" not in line), sep="\n")


@pytest.fixture
def site(program, idle_bridge):
    for zone in program.root.glob("usr/lib/firewalld/zones/*.xml"):
        shutil.copy(zone, program.host.path("tree/usr/lib/firewalld/zones"))
    shutil.rmtree(program.host.path("iptables-bin"))  # the bridge is to run the installed one
    return Site(program, idle_bridge)


@each_program
def test_the_neighbour_starts_first(site, program, node, outside):
    gateway = site.gateway
    program.start()
    gateway.start()
    said = gateway.gwctl("setup --yes --revert-after 1h").stderr
    gateway.gwctl("confirm")
    mends = re.findall(r"refuses forwarded packets.* run: (.*)", said)
    assert len(mends) == isinstance(program, Docker), said
    for command in mends:
        assert probe(node, outside, SERVER, 80) == "drop"
        program.run(command)
    site.check()
    after_each(site.check, site.reload_by_gwctl, gateway.restart, program.restart,
               site.bridge.start, site.reload_by_firewall_cmd)
    assert not findings(gateway, "error")


@each_program
def test_gwnat_and_the_bridge_start_first(site, program):
    site.gateway.start()
    site.gateway.masquerade()
    site.bridge.start()
    program.start()
    site.wait_for_zone()
    site.check()
    assert not findings(site.gateway, "error")
    after_each(site.check, site.reload_by_firewall_cmd, site.reload_by_gwctl, site.gateway.restart,
               site.bridge.restart, program.restart)
    site.wait_for_zone()
    after_each(site.check, site.bridge.stop, site.reload_by_gwctl)


@pytest.mark.parametrize("program", [Docker], indirect=True)
def test_docker_finds_the_bridge_and_forwarding_off(site, program):
    """It then asks for FORWARD's policy to be DROP, and again after each reload."""
    site.gateway.start()
    site.bridge.start()
    program.start()
    site.gateway.masquerade()
    site.check()
    site.reload_by_firewall_cmd()
    site.wait_for_zone()
    site.check()
    program.run("docker network create second")
    assert "br-" in site.bridge.cmd("--zone=docker --list-interfaces").stdout
    program.run("docker network rm second")
    assert site.bridge.cmd("--zone=docker --list-interfaces").stdout == "docker0\n"
