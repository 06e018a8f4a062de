"""The firewall-cmd of Enterprise Linux 8, of this release and of the 2.x series."""
import pytest

from lib.network import INSIDE, PUBLIC
from lib.traffic import probe

from .checks import after_each, nodes_are_served

PACKAGES = {"0.9": "firewalld-0.9", "1.3": None, "2.x": "firewalld-2"}

HEAD_NODE = """
    --permanent --new-zone=compute
    --permanent --zone=compute --add-interface=eno2
    --permanent --zone=external --change-interface=eno1
    --permanent --new-service=queue
    --permanent --service=queue --add-port=7000/tcp
    --permanent --zone=compute --add-service=queue
    --permanent --new-ipset=campus --type=hash:net
    --permanent --ipset=campus --add-entry=198.51.100.0/24
    --permanent --zone=external --add-rich-rule='rule source ipset=campus service name=http accept'
    --permanent --new-policy=out
    --permanent --policy=out --add-ingress-zone=compute
    --permanent --policy=out --add-egress-zone=external
    --permanent --policy=out --set-target=ACCEPT
    --permanent --direct --add-rule ipv4 filter INPUT 0 -p tcp --dport 7001 -j ACCEPT
    --reload
    --zone=external --add-forward-port=port=2222:proto=tcp:toport=22:toaddr=10.141.0.1
    --zone=compute --add-port=7002/tcp
    --set-default-zone=compute
    --runtime-to-permanent
"""
LISTINGS = {"--state": "running", "--get-active-zones": "interfaces: eno2",
            "--list-all": "ports: 7002/tcp", "--permanent --list-all-zones": "services: queue",
            "--list-all-policies": "ingress-zones: compute", "--info-service=queue": "7000/tcp",
            "--info-ipset=campus": "198.51.100.0/24", "--get-active-policies": "out"}

pytestmark = pytest.mark.parametrize("release", PACKAGES)


def test_it_makes_a_head_node(network, bridge, node, outside, release):
    gateway, bridge.client_package = network.gateway, PACKAGES[release]
    bridge.run(*HEAD_NODE.strip().splitlines())

    def check():
        assert [probe(node, gateway, INSIDE, port) for port in range(7000, 7004)] == [
            "accept", "accept", "accept", "reject"]
        assert probe(outside, gateway, PUBLIC, 80) == "accept"
        assert probe(outside, node, PUBLIC, 2222, listen_port=22) == "accept"
        nodes_are_served(network)

    def reload():
        bridge.run("--reload")
    check()
    after_each(check, gateway.restart, bridge.restart, reload)
    for arguments, part in LISTINGS.items():
        assert part in bridge.cmd(arguments).stdout
