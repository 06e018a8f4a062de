"""Which policies take the place of cluster-out, and what a change says of that."""
import pytest

from lib.network import INSIDE, PUBLIC, SERVER
from lib.traffic import probe
from lib.wait import until

PAIR = "--from internal --to external"
GATEWAY = """
[zone external]
interface = eno1
masquerade = yes

[zone internal]
interface = eno2
"""


def verdicts(node, outside):
    return [probe(node, outside, SERVER, port) for port in (443, 80, 25)]


@pytest.mark.parametrize("policy, mail", [
    ("--from ANY --to ANY --rule 'rule tcp-mss-clamp value=1300'", "accept"),
    ("--from ANY --to ANY --port 443/tcp", "accept"),
    (f"{PAIR} --rule 'rule service name=smtp drop'", "drop"),
    (f"{PAIR} --rule 'rule service name=smtp log' --icmp-block echo-request", "accept"),
    (f"--from internal --to ANY --forward-port 8080/tcp:{SERVER}:80", "accept"),
    (f"{PAIR} --port 443/tcp --allow-list no", "accept")])
def test_a_policy_that_is_no_allow_list_leaves_the_rest_as_it_was(nat, node, outside, policy, mail):
    assert "warning" not in nat.gwctl(f"policy add p {policy}").stderr
    nat.restart()
    assert verdicts(node, outside) == ["accept", "accept", mail]


@pytest.mark.parametrize("policy", [
    f"{PAIR} --service https", f"{PAIR} --rule 'rule port port=443 protocol=tcp accept'",
    "--from ANY --to ANY --service https --allow-list yes",
    "--from ANY --to external --service https --target reject"])
def test_an_allow_list_takes_the_way_out_and_says_so(nat, node, outside, policy):
    for option, web in (" --check", "accept"), ("", "reject"):
        said = nat.gwctl(f"policy add p {policy}{option}").stderr
        assert "zone internal loses its way out through zone external, except" in said
        assert verdicts(node, outside) == ["accept", web, web]
    for option in " --check", "":
        assert "zone internal gains a way out" in nat.gwctl(f"policy delete p{option}").stderr
    assert verdicts(node, outside) == ["accept"] * 3


@pytest.mark.parametrize("change", [
    "zone remove external --masquerade", "zone delete internal", "policy delete cluster-out",
    "policy add p --from ANY --to ANY --target drop"])
def test_any_change_that_takes_the_way_out_says_so(nat, change):
    assert "zone internal loses its way out" in nat.gwctl(f"{change} --check").stderr


def test_so_does_a_rule_for_every_packet(nat, node, outside):
    rule = "--rule 'rule priority=100 reject'"
    said = nat.gwctl(f"policy add p --from ANY --to ANY --service https {rule}").stderr
    assert "zone internal loses its way out" in said and "still lets" not in said
    assert verdicts(node, outside) == ["accept", "reject", "reject"]
    assert "zone internal gains a way out" in nat.gwctl(f"policy remove p {rule}").stderr


def test_a_way_out_that_shows_private_addresses_says_so(gateway, node2, outside):
    gateway.gwctl(f"zone add uplink --interface eno1 --snat 10.141.128.0/17={PUBLIC}")
    assert "own addresses" not in gateway.gwctl("zone add internal --interface eno2").stderr
    policy = "policy add p --from internal --to uplink --service http"
    assert "does not translate all of 10.141.0.0/16" in gateway.gwctl(policy).stderr
    assert probe(node2, outside, SERVER, 80).seen == node2.address
    assert not gateway.gwctl("policy add p --service https").stderr
    gateway.gwctl("policy delete p")
    gateway.gwctl(f"zone add uplink --snat 10.141.0.0/17={PUBLIC}")
    assert "own addresses" not in gateway.gwctl(policy).stderr


@pytest.mark.parametrize("rest", ["", "--rule 'rule service name=smtp reject'"])
def test_an_allow_list_without_its_last_allowance_allows_nothing(nat, node, outside, rest):
    nat.gwctl(f"policy add p {PAIR} --service https {rest}")
    assert "allows nothing now" in nat.gwctl("policy remove p --service https").stderr
    nat.gwctl("policy add p --rule 'rule service name=ldap log'")
    nat.restart()
    assert verdicts(node, outside) == ["reject"] * 3


def test_nor_does_the_end_of_a_timed_allowance_open_everything(nat, node, outside):
    nat.gwctl(f"policy add p {PAIR} --service https --icmp-block echo-request")
    nat.gwctl("policy add p --service http --timeout 1s")
    nat.gwctl("policy remove p --service https")
    until(lambda: not nat.json("status")["timeout_count"], "the allowance to end")
    assert verdicts(node, outside) == ["reject"] * 3


def test_nor_does_an_edit_of_the_file(nat, node, outside):
    nat.gwctl(f"policy add p {PAIR} --service https --icmp-block echo-request")
    nat.config.write_text(nat.config.read_text().replace("service = https\n", ""))
    assert "allow-list = yes" in nat.gwctl("reload", status=1).stderr
    nat.expect_warning("last allowance|last configuration")
    nat.restart()
    assert probe(node, outside, SERVER, 80) == "reject"
    nat.config.write_text(nat.config.read_text().replace("icmp-block = echo-request\n", ""))
    nat.gwctl("reload")
    assert verdicts(node, outside) == ["reject"] * 3


@pytest.mark.parametrize("preamble, policy, https", [
    ("format = 1", "from = internal\nto = external\nrule = rule service name=smtp reject",
     "reject"),
    ("# no format", "from = ANY\nto = ANY\nservice = https", "accept")])
def test_a_file_of_format_1_lets_no_more_out_than_it_did(network, node, outside, preamble, policy,
                                                         https):
    gateway = network.gateway
    gateway.config.write_text(f"{preamble}\n{GATEWAY}\n[policy p]\n# mine\n{policy}\n")
    gateway.start()
    assert verdicts(node, outside) == [https, "reject", "reject"]
    gateway.gwctl("zone add internal --port 81/tcp")
    text = gateway.config.read_text()
    assert text.count("format =") == 1
    assert all(line in text for line in ("format = 2", "# mine", "allow-list = yes"))
    gateway.restart()
    assert verdicts(node, outside) == [https, "reject", "reject"]
    gateway.gwctl("policy remove p --allow-list yes")
    gateway.restart()
    assert probe(node, outside, SERVER, 80) == "accept"


def test_a_new_policy_in_a_file_of_format_1_keeps_its_meaning(network, node, outside):
    gateway = network.gateway
    gateway.config.write_text(f"format = 1\n{GATEWAY}")
    gateway.start()
    gateway.gwctl("policy add mss --from ANY --to ANY --rule 'rule tcp-mss-clamp value=1300'")
    gateway.restart()
    assert probe(node, outside, SERVER, 80) == "accept"


def test_a_policy_that_names_the_default_zone_reaches_unbound_interfaces(gateway, node, outside):
    gateway.gwctl("zone add public --masquerade")
    gateway.gwctl("zone add internal --interface eno2")
    for target in "accept", "reject":
        gateway.gwctl(f"policy add p --from internal --to public --target {target}")
        assert probe(node, outside, SERVER, 80) == target
    gateway.gwctl("policy add in --from public --to HOST --port 81/tcp")
    assert probe(outside, gateway, PUBLIC, 81) == "accept"
    assert probe(node, gateway, INSIDE, 81) == "reject"


def test_but_not_a_source_that_another_zone_binds(gateway, node, outside):
    gateway.gwctl("zone add external --interface eno1 --masquerade")
    gateway.gwctl("zone add internal --source 10.141.0.0/16")
    gateway.gwctl("policy add shut --from public --to HOST --target drop")
    gateway.gwctl("policy add open --from external --to public --target accept")
    assert probe(node, gateway, INSIDE, 22) == "accept"
    assert probe(outside, node, node.address, 22) == "reject"
