"""A change that is allowed, but may not do what was meant, comes with advice that works."""
import pytest

from lib.network import INSIDE, PUBLIC, SERVER
from lib.traffic import probe

pytestmark = pytest.mark.quick


def follow_advice(gateway, done):
    gateway.gwctl(done.stderr.split(": gwctl ")[1].splitlines()[0])


def reaches(node, port):
    return node.socket("tcp").connect_ex((INSIDE, port)) == 0


@pytest.mark.parametrize("binding", ["--interface eno2", "--source 10.141.0.0/16"])
def test_nodes_that_join_internal_are_refused_with_the_cure(gateway, node, binding):
    for port in 22, 2049, 12345:
        gateway.listen("tcp", port=port)
    gateway.listen("tcp", "127.0.0.1", 631)
    gateway.listen("udp", port=50000)

    done = gateway.gwctl(f"zone add internal {binding}")

    named = done.stderr.split("refuses ")[1].split(", where")[0].split(", ")
    assert sorted(named) == ["12345/tcp", "2049/tcp"] and "--service nfs" in done.stderr
    assert not reaches(node, 2049)
    follow_advice(gateway, done)
    assert reaches(node, 2049) and reaches(node, 12345)


@pytest.mark.parametrize("change", ["zone remove public --service ssh", "zone default drop",
                                    "zone add block --source 10.141.0.1"])
def test_closing_a_port_in_use_names_it(gateway, node, change):
    gateway.listen("tcp", "::", 22)
    assert "22/tcp" in gateway.gwctl(f"{change} --check").stderr
    follow_advice(gateway, gateway.gwctl(change))
    assert reaches(node, 22)


def test_the_uplink_is_not_told_to_open_ports(gateway):
    gateway.listen("tcp", port=2049)
    assert not gateway.gwctl("zone add external --interface eno1").stderr


@pytest.mark.parametrize("order", [1, -1])
def test_a_zone_of_another_name_is_told_how_to_get_out(gateway, node, outside, order):
    for zone in ["external --interface eno1", "compute --interface eno2"][::order]:
        done = gateway.gwctl(f"zone add {zone}")
    assert probe(node, outside, SERVER, 80) == "reject"
    follow_advice(gateway, done)
    assert probe(node, outside, SERVER, 80).seen == PUBLIC


@pytest.mark.parametrize("change, advice", [
    ("zone add dmz --interface eno1", "eno1 leaves zone external"),
    ("zone add external --interface eno7", "no interface eno7"),
    ("zone add work --source 10.141.4.0/24", "stays in zone internal")])
def test_a_likely_slip_is_pointed_out(nat, change, advice):
    assert advice in nat.gwctl(change).stderr


@pytest.mark.parametrize("item", ["--forward-port 22/tcp:10.141.0.1",
                                  "--rule 'rule priority=-1 service name=ssh drop'"])
def test_a_cut_that_no_opening_mends_says_so(nat, item):
    nat.listen("tcp", port=22)
    assert "keeps zone external from 22/tcp" in nat.gwctl(f"zone add external {item}").stderr


@pytest.mark.parametrize("change, advice", [
    ("zone add external --forward-port 1-9/tcp::1 --forward-port 5/tcp::2", "comes first"),
    ("zone add external --snat 198.51.100.77", "lacks that address"),
    ("policy add half --from internal", "both --from and --to"),
    ("zone remove internal --source 10.141.0.1", "covered by source 10.141.0.0/16"),
    ("zone remove internal --port 22/tcp", "covered by service ssh")])
def test_a_change_without_effect_is_pointed_out(nat, change, advice):
    assert advice in nat.gwctl(change).stderr


def test_services_that_include_each_other_many_ways_are_searched_once(gateway):
    layers = [[f"s{depth}-{n}" for n in range(6)] for depth in range(15)]
    gateway.config.write_text("[zone public]\nservice = s0-0\n" + "".join(
        f"[service {name}]\n" + "".join(f"include = {below}\n" for below in lower)
        for upper, lower in zip(layers, layers[1:] + [[]]) for name in upper))
    gateway.gwctl("reload")
    assert gateway.gwctl("zone remove public --port 81/tcp").stdout == "already so\n"
