"""What --check says, held against what the change then does."""
import pytest

from lib.network import PUBLIC, PUBLIC6, ROUTER, SERVER, SERVER6
from lib.traffic import connect, probe


@pytest.fixture
def site(network):
    network.gateway.start_masquerading()
    return network.gateway


def effects(gateway, change):
    return [effect["message"] for effect in gateway.json(f"{change} --check")["plan"]["effects"]]


def test_it_says_what_would_change_and_what_that_means(site, node, outside):
    change = "policy add out --from internal --to external --service https"
    shown = site.gwctl(f"{change} --check").stdout
    assert "\n  + policy out: service https\n" in shown and shown.endswith("nothing was changed\n")
    for network in "10.141.0.0/16", "fd00:141::/64":
        assert f"{network} in zone internal loses its way out for all traffic but 443/tcp" in shown
    assert probe(node, outside, SERVER, 80) == "accept"

    opening = f"zone add external --port 8080/tcp --forward-port 2222/tcp:{node.address}:22"
    assert effects(site, opening) == effects(site, f"{opening} --permanent") == [
        f"opens to the outside at {PUBLIC}: 2222/tcp (to {node.address}:22), 8080/tcp",
        f"opens to the outside at {PUBLIC6}: 8080/tcp"]
    assert effects(site, f"block {node.address}")[0] == (
        f"{node.address} in zone internal loses its way out for all traffic")

    route = f"10.150.0.0/16 via {node.address}"
    site.gwctl(f"route add {route}")
    assert effects(site, f"route delete {route}")[0] == (
        "10.150.0.0/16 in zone internal loses its way out for all traffic")


def test_a_huge_change_has_a_short_plan(site):
    entries = "".join(f"entry = 11.0.{n // 250}.{n % 250}\n" for n in range(3000))
    text = site.config.read_text() + f"[set bad]\n{entries}[zone drop]\nsource = set:bad\n"
    plan = site.ask("apply", text=text, check=True)["plan"]
    assert plan["difference_count"] > 3000 and len(plan["differences"]) < 110 and plan["partial"]


def test_it_counts_the_connections_that_the_change_then_ends(site, node, outside):
    def entries():
        return len(site.conntrack(dport=5000))

    for number, (change, ended) in enumerate([
            (f"route add {SERVER} via {node.address}", 1),
            ("zone add internal --port 1/tcp", 0),
            ("policy add out --from internal --to external --port 1/tcp", 3),
            (f"block {SERVER}", 2)]):
        site.run("conntrack -F")
        for server in SERVER, ROUTER, SERVER6:
            node.socket("udp", "::" if ":" in server else "0.0.0.0").sendto(b"?", (server, 5000))
        sockets = connect(node, outside, SERVER, 5000)
        assert entries() == 4
        answer = site.json(f"{change} --check")
        assert (answer["changed"], answer["plan"]["connections"], entries()) == (True, ended, 4)
        site.gwctl(change if "block" in change else f"{change} --runtime")
        # This is answered only after a walk that has seen the change.
        site.ask("block", what=f"192.0.2.{number}", addresses=[f"192.0.2.{number}"])
        assert entries() == 4 - ended, change
        site.ask("reload")
        for sock in sockets:
            sock.close()
