"""gwctl counters, without the module."""
import json
import re
import shlex
import signal

import pytest

from lib.daemons import TOP, Prometheus, promtool
from lib.gateway import Counters
from lib.gateway import Gateway
from lib.network import INSIDE, PUBLIC, SERVER
from lib.traffic import UdpFlow, probe, repeating
from lib.wait import until

MONITORING = TOP / "packaging/monitoring"


def by_name(rows):
    return {row["name"]: row for row in rows}


@pytest.mark.parametrize("refusal, verdict", [
    ("--target default", "reject"), ("--target drop", "drop"),
    ("--rule 'rule port port=99 protocol=udp drop limit value=100/s'", "drop"),
    ("--rule 'rule family=ipv4 port port=99 protocol=udp reject type=port-unreach'", "reject")])
def test_denied_packets_count_for_their_interface_and_zone(nat, outside, refusal, verdict):
    nat.gwctl(f"zone add external {refusal}")
    assert [probe(outside, nat, PUBLIC, 99, "udp") for _ in range(3)] == [verdict] * 3
    report = nat.json("counters")
    denied = {"packets": 3, "bytes": 3 * 33}
    assert by_name(report["interfaces"])["eno1"]["denied"] == denied
    assert by_name(report["zones"])["external"]["denied"] == denied
    assert not by_name(report["interfaces"])["eno2"]["denied"]["packets"]
    assert re.search(r"denied +3 +99 +B", nat.gwctl("counters").stdout)


def crash(gateway):
    gateway.kill()
    gateway.start()


@pytest.mark.parametrize("upset", [lambda gateway: gateway.gwctl("reload"),
                                   Gateway.flush_ruleset, crash, Gateway.restart],
                         ids=["reload", "flush", "crash", "restart"])
def test_counters_go_on_from_where_they_were(nat, node, outside, upset):
    flow = UdpFlow(node, outside)
    flow.exchange(5)
    probe(outside, nat, PUBLIC, 99, "udp")
    before = nat.counters()
    upset(nat)
    assert nat.counters() == before
    flow.exchange(7)
    assert nat.counters()["eno1.slow.tx_packets"] == 12
    assert nat.counters()["eno1.denied.packets"] == 1


def test_what_is_forwarded_while_the_daemon_is_stopped_counts(nat, node, outside):
    flow = UdpFlow(node, outside)
    flow.exchange(2)
    nat.stop()
    flow.exchange(3)
    nat.start()
    assert nat.counters()["eno2.slow.rx_packets"] == 5


def test_a_zone_keeps_what_its_interface_carried(nat, node, outside):
    flow = UdpFlow(node, outside)
    flow.exchange(4)
    nat.gwctl("zone add trusted --interface eno2")
    flow.exchange(1)
    zones = by_name(nat.json("counters")["zones"])
    assert [zones[name]["slow"]["rx_packets"] for name in ("internal", "trusted")] == [4, 1]


def test_watch_gives_rates(nat, node, outside):
    flow = UdpFlow(node, outside, size=972)
    flow.exchange(500)
    with repeating(flow.exchange, pause=0.02):
        line = nat.gwctl("counters --watch --count 1 --json").stdout
        text = nat.gwctl("counters --watch --count 1").stdout
    rates = Counters.from_json(json.loads(line))
    assert 0 < rates["eno1.slow.tx_packets"] <= 51
    assert rates["eno1.slow.tx_bytes"] == pytest.approx(1000 * rates["eno1.slow.tx_packets"])
    assert "kbit/s" in text and "\033" not in text


def test_metrics_pass_promtool_whatever_an_interface_is_called(nat, node, outside):
    nat.ip("link set eno1 down")
    nat.run(["ip", "link", "set", "eno1", "name", 'up"\\é', "up"])
    outside.socket("udp").sendto(b"x", (PUBLIC, 99))
    until(lambda: len(nat.json("counters")["interfaces"]) == 3, "a denial on the new name")
    metrics = nat.gwctl("counters --prometheus").stdout
    assert r'interface="up\"\\??"' in metrics
    promtool(nat, "check", "metrics", input=metrics)


def timer_command(folder):
    unit = (TOP / "packaging/systemd/gwnat-metrics.service.in").read_text()
    command = re.search(r"^ExecStart=@PREFIX@/bin/(.*)", unit, re.MULTILINE)[1]
    return shlex.split(command.replace("${GWNAT_METRICS_FILE}", f"{folder}/gwnat.prom"))


def test_prometheus_answers_the_dashboard_and_raises_alerts(nat, node, outside):
    folder = nat.path("textfiles")
    command = timer_command(folder)
    nat.run(command)
    assert (folder / "gwnat.prom").stat().st_mode & 0o777 == 0o644
    prometheus = Prometheus(nat, folder, MONITORING / "alerts.yml")
    nat.gwctl("zone add internal --node-limit 1")
    flow = UdpFlow(node, outside)

    def work():
        flow.exchange(3)
        probe(node, outside, SERVER, 80)
        probe(node, nat, INSIDE, 99)
        nat.run(command)

    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    for panel in panels:
        query = panel["targets"][0]["expr"].replace("$instance", ".*")
        query = query.replace("$__rate_interval", "1m")
        if "declined" in query:  # only the module declines
            assert prometheus.query(query) == []
        else:
            until(lambda: work() or prometheus.query(query), panel["title"])
    sent = nat.counters()["eno1.slow.tx_bytes"]
    until(lambda: prometheus.query(
        'gwnat_forwarded_bytes_total{interface="eno1",path="slow",direction="tx"}') == [sent],
        "the last figure to arrive")

    def raised():
        return {alert["labels"]["alertname"] for alert in prometheus.get("alerts")["alerts"]}
    until(lambda: raised() == {"GwnatNoFastPath", "GwnatNodeAtLimit"}, "two alerts")
    nat.expect_warning("cannot read /etc/gwnat/none")
    nat.gwctl("apply -", input=nat.config.read_text() + "[set feed]\nfile = /etc/gwnat/none\n")
    nat.run(command)
    until(lambda: "GwnatFeedFailed" in raised(), "the feed's alert")
    nat.gwctl("apply -", input="format = 1\n")
    nat.set_sysctls({"net.ipv4.ip_forward": 0})
    nat.run(command)
    nat.run(["touch", "-d", "1 hour ago", folder / "gwnat.prom"])
    until(lambda: raised() >= {"GwnatNotForwarding", "GwnatMetricsStale"}, "two more")
    rules = prometheus.get("rules")["groups"][0]["rules"]
    assert {rule["health"] for rule in rules} == {"ok"}


def test_metrics_stay_as_they_were_without_a_daemon(nat):
    command = timer_command(nat.path("."))
    nat.run(command)
    before = nat.path("gwnat.prom").read_text()
    nat.stop(signal.SIGTERM)
    nat.run(command, status=3)
    assert nat.path("gwnat.prom").read_text() == before
