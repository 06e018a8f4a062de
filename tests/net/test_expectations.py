"""gwctl check, and /etc/gwnat/expect."""
import json
import signal

from lib.doctor import findings
from lib.gateway import MASQUERADING
from lib.network import INSIDE, PUBLIC, SERVER, SERVER6
from lib.traffic import probe
from lib.wait import until

LICENCE = f"10.141.0.1 {SERVER} 27000/tcp accept\n"
CLOSED = "[policy out]\nfrom = internal\nto = external\nservice = https\n"
CLOSE = "policy add out --from internal --to external --service https"
SITE = f"""format = 2
[zone external]
interface = eno1
masquerade = yes
rule = rule family=ipv6 masquerade
forward-port = 2222/tcp:10.141.0.2:22
[zone internal]
interface = eno2
source = 10.141.0.0/16, fd00:141::/64
service = nfs
[zone bmc]
interface = eno3
source = 10.148.0.0/16
[set repos]
name = pypi.org
[set bad]
file = /nowhere/bad.txt
[zone drop]
source = set:bad
target = drop
[policy out]
from = internal
to = external
source = cn[001-002]
destination = {SERVER}, {SERVER6}, set:repos
port = 27000/tcp
"""


def check(host, lines, status, options=""):
    """On a host with no daemon, and none of the gateway's interfaces, routes or names."""
    host.path("site.conf").write_text(SITE)
    host.path("hosts").write_text("10.141.0.1 cn001\nfd00:141::1 cn001\n10.141.0.2 cn002\n")
    return json.loads(host.run(f"gwctl check site.conf --expect - --json {options}", lines, status,
                               cwd=host.path("")).stdout)


def test_check_agrees_with_packets_on_the_gateway(network, node, node2, outside):
    gateway = network.gateway
    cases = [("cn001", SERVER, 27000, node, outside), ("cn001", SERVER6, 27000, node, outside),
             ("cn001", SERVER, 80, node, outside), ("cn001", INSIDE, 2049, node, gateway),
             (SERVER, "10.141.0.1", 22, outside, node), (SERVER, PUBLIC, 2222, outside, node2),
             ("cn001", f"{PUBLIC}%host", 2222, node, node2)]
    gateway.config.write_text(SITE.replace("cn[001-002]", f"{node.address}, {node.address6}")
                              .replace("file = /nowhere/bad.txt", "")
                              .replace("name = pypi.org", ""))
    gateway.start()
    lines = "".join(
        f"{source} {to} {port}/tcp " + probe(client, server, to.split("%")[0], port,
                                             listen_port=22 if port == 2222 else None) + "\n"
        for source, to, port, client, server in cases)
    assert [line.split()[3] for line in lines.splitlines()].count("accept") == 5
    node.path("bad.txt").write_text("192.0.2.0/24\n")
    more = f"cn[001-002] pypi.org 27000/tcp accept\n192.0.2.9 {PUBLIC} icmp drop"
    answer = check(node, lines + more, 0, "--hosts hosts")
    places = {(place["host"], *place["interfaces"]): place["assumed"] for place in answer["places"]}
    assert places.items() >= {("cn001", "eno2"): False, (SERVER, "eno1"): True,
                              (INSIDE,): True}.items()
    gateway.path("/etc/gwnat/expect").write_text(lines.replace("cn001 2001", "fd00:141::1 2001")
                                                 .replace("cn001", node.address))
    assert not [id for id in findings(gateway) if id.startswith("expect")]


def test_check_asks_rather_than_guesses(node):
    answer = check(node, "10.9.0.1 10.141.0.1 22/tcp reject\n10.141.0.1 10.9.0.1 22/tcp reject\n"
                   "10.9.0.1 10.141.255.254%host 2049/tcp reject\ncn003 10.148.0.1 22/tcp reject\n"
                   "10.9.0.1%ENO2 10.141.255.254 2049/tcp reject\n", 1, "--hosts hosts")
    assert [line["result"] for line in answer["expectations"]] == [
        "holds", "holds", "undecided", "undecided", "broken"]
    assert "10.9.0.1%" in answer["expectations"][2]["message"]
    assert "counts as empty" in answer["warnings"][0]
    assert "-:2: " in node.run("gwctl check -", "[zone a]\nport = 0\n", 1).stderr


def test_no_route_of_a_change_gets_past_an_expectation(network, node, outside):
    gateway = network.gateway
    gateway.config.write_text(MASQUERADING + CLOSED)
    gateway.start()
    gateway.ask("delete", kind="policy", name="out")
    feed = gateway.path("/etc/gwnat/bad.txt")
    feed.write_text("192.0.2.1\n")
    gateway.ask("add", kind="set", name="bad", items={"file": "/etc/gwnat/bad.txt"})
    gateway.ask("add", kind="zone", name="drop", items={"source": "set:bad"})
    gateway.path("/etc/gwnat/expect").write_text(f"# licences\r\n{LICENCE}")

    def refuses(command, **options):
        assert "/etc/gwnat/expect:2: " in gateway.gwctl(command, 1, **options).stderr, command
    for command in CLOSE, f"{CLOSE} --check", f"{CLOSE} --permanent", "rollback 1", (
            f"route add {SERVER} dev lo"):
        refuses(command)
    refuses("apply -", input=MASQUERADING + CLOSED)
    feed.write_text(f"{SERVER}\n")
    refuses("set refresh bad")
    gateway.config.write_text(MASQUERADING + CLOSED)
    refuses("reload")
    for warning in "expect:2: ", "nothing was changed", "reload changed nothing", "loses its way":
        gateway.expect_warning(warning)
    gateway.daemon.send_signal(signal.SIGHUP)
    until(lambda: "the reload changed nothing" in gateway.log(), "the refusal")
    assert probe(node, outside, SERVER, 27000) == "accept"

    gateway.restart()
    assert probe(node, outside, SERVER, 27000) == "reject"
    assert "expect:2: " in findings(gateway, "error")["expectation-broken"]["message"]


def test_expectations_lock_nothing_out(network, node, outside):
    gateway, expect = network.gateway, network.gateway.path("/etc/gwnat/expect")
    gateway.start_masquerading()
    expect.write_text(f"{LICENCE}a faulty line\n{SERVER} {PUBLIC} 99/tcp accept\n")
    gateway.ask("block", what=SERVER, addresses=[SERVER])
    warnings = gateway.gwctl("zone add internal --port 1/tcp").stderr
    assert "expect:2: " in warnings and "expect:3 is broken" in warnings
    assert "expect:1: " in gateway.gwctl(CLOSE, 1).stderr
    assert findings(gateway, "error", "warning", "info").keys() >= {
        "expect-faulty", "expectation-broken", "expectation-blocked"}
    gateway.ask("unblock", what=SERVER)

    gateway.ask("add", kind="zone", name="external", items={"port": "99/tcp"}, revert_after=60)
    gateway.ask("revert")
    gateway.ask("add", kind="zone", name="external", items={"port": "99/tcp"}, timeout=1)
    until(lambda: not gateway.ask("status")["timeouts"], "the timeout")
    assert probe(outside, gateway, PUBLIC, 99) == "reject"


def test_the_bridge_is_refused_too(bridge):
    bridge.host.path("/etc/gwnat/expect").write_text(f"{SERVER} {PUBLIC} 22/tcp accept\n")
    done = bridge.cmd("--remove-service=ssh", status=None)
    assert done.returncode and "expect:1: " in done.stderr
