"""The shipped services."""
from xml.etree import ElementTree

import pytest

from lib.firewalld import STOCK
from lib.network import INSIDE
from lib.traffic import probe

pytestmark = pytest.mark.quick

OURS_ALONE = {"beegfs", "cluster-head", "flexlm", "lustre", "pxe", "slurm", "warewulf", "xcat"}


def firewalld_service(name):
    root = ElementTree.parse(STOCK / f"services/{name}.xml").getroot()

    def values(tag, form):
        return {form.format(**each.attrib) for each in root.findall(tag)}

    ports = values("port", "{port}/{protocol}")
    bare = {port for port in ports if port.startswith("/")}  # its old way to name a protocol
    return {
        "port": ports - bare,
        "source-port": values("source-port", "{port}/{protocol}"),
        "protocol": values("protocol", "{value}") | {port[1:] for port in bare},
        "include": values("include", "{service}"),
        "helper": values("helper", "{name}") - {"proto-gre"},  # that one only loads a module
        "destination": {value for each in root.findall("destination")
                        for value in each.attrib.values()},
    }


def test_shared_names_mean_what_they_do_in_firewalld(gateway):
    services = {service["name"]: service for service in gateway.json("service list")["services"]}
    assert OURS_ALONE < services.keys()
    for name in services.keys() - OURS_ALONE:
        expected = firewalld_service(name)
        assert {key: set(services[name][key]) for key in expected} == expected, name


def test_cluster_head_lets_nodes_in_and_nobody_else(nat, node, outside):
    needed = [(port, "udp") for port in (53, 67, 69, 111, 123, 514, 2049, 20048)]
    needed += [(port, "tcp") for port in (53, 80, 111, 389, 443, 514, 636, 2049, 6817, 6819, 20048,
                                          60001, 63000)]

    def verdicts(client):
        return {probe(client, nat, INSIDE, *port) for port in needed}

    assert verdicts(node) == {"reject"}
    nat.gwctl("zone add internal --service cluster-head")
    assert verdicts(node) == {"accept"}
    assert verdicts(outside) == {"reject"}
    assert probe(node, nat, INSIDE, 63001) == "reject"
