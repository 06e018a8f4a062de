"""Changes that end by themselves: --timeout and --revert-after."""
import pytest

from lib.boot import reboot
from lib.network import INSIDE
from lib.traffic import probe
from lib.wait import until

ONLY_81 = "[zone public]\nport = 81/tcp\n"


@pytest.fixture
def open_ports(gateway, node):
    return lambda: {port for port in (22, 81, 82, 83)
                    if probe(node, gateway, INSIDE, port) == "accept"}


def test_timeouts_overlap_and_end_one_by_one(gateway, open_ports):
    gateway.gwctl("zone add public --port 82/tcp --timeout 1h30m")
    gateway.gwctl("zone add public --port 81/tcp --timeout 2s")
    gateway.gwctl("zone remove public --service ssh --timeout=2")
    gateway.gwctl("zone add public --port 83/tcp")
    assert open_ports() == {81, 82, 83}
    until(lambda: open_ports() == {22, 82, 83}, "the short timeouts to end")
    [left] = gateway.json("status")["timeouts"]
    assert left["value"] == "82/tcp" and 5300 < left["seconds"] <= 5400
    assert "+ zone public: port 82/tcp, for another 1h29m" in gateway.gwctl("status").stdout
    gateway.gwctl("save")
    assert "83/tcp" in gateway.config.read_text() and "82/tcp" not in gateway.config.read_text()


def test_repeating_a_change_renews_or_ends_its_timeout(gateway, open_ports):
    gateway.gwctl("zone add public --port 81/tcp --port 82/tcp --port 83/tcp --timeout 2s")
    gateway.gwctl("zone add public --port 81/tcp --timeout 1h")
    gateway.gwctl("zone add public --port 82/tcp --runtime")
    assert "stays so" in gateway.gwctl("zone add public --service ssh --timeout 1s").stderr
    until(lambda: open_ports() == {22, 81, 82}, "only port 83 to close")
    assert gateway.json("status")["timeout_count"] == 1


def test_a_timed_zone_gives_its_interface_back(gateway, open_ports):
    gateway.gwctl("zone add internal --interface eno2")
    gateway.gwctl("zone add lab --interface eno2 --port 81/tcp --timeout 1s")
    assert open_ports() == {81}
    until(lambda: open_ports() == {22}, "the zone to end")
    assert gateway.gwctl("zone of eno2").stdout == "internal\n"
    gateway.gwctl("zone show lab", 1)


def test_nothing_outlasts_what_it_refers_to(gateway, open_ports):
    gateway.gwctl("service add brief --port 81/tcp --timeout 2s")
    assert "timeouts" in gateway.gwctl("zone add public --service brief --runtime", 1).stderr
    gateway.gwctl("zone add public --service brief --timeout 1h")
    assert open_ports() == {22, 81}
    until(lambda: open_ports() == {22}, "the service to end")
    assert not gateway.json("status")["unsaved_changes"]


def test_deadlines_outlive_the_daemon(gateway, open_ports):
    gateway.gwctl("zone add public --port 81/tcp --timeout 3s")
    gateway.gwctl("zone add public --port 82/tcp --timeout 1h")
    gateway.gwctl("zone add public --port 83/tcp --revert-after 3s")
    gateway.kill()
    gateway.start()
    assert open_ports() == {22, 81, 82, 83}
    until(lambda: open_ports() == {22, 82}, "the deadlines")


def lock_out(gateway, how, options):
    if how == "remove":
        gateway.gwctl(f"zone remove public --service ssh {options}")
    elif how == "apply":
        gateway.gwctl(f"apply - {options}", input=ONLY_81)
    else:
        gateway.config.write_text(ONLY_81)
        gateway.gwctl(f"reload {options}")


@pytest.mark.parametrize("option", ["--revert-after", "--timeout"])
@pytest.mark.parametrize("how", ["remove", "apply", "reload"])
def test_a_lock_out_ends_by_itself(gateway, open_ports, how, option):
    lock_out(gateway, how, f"{option} 1s")
    assert 22 not in open_ports()
    until(lambda: open_ports() == {22}, "SSH to return")
    gateway.gwctl("zone has public --service ssh --permanent")
    assert "reverted" in gateway.gwctl("confirm", 1).stderr


@pytest.mark.parametrize("how", ["remove", "apply", "reload"])
def test_a_confirmed_change_stays(gateway, open_ports, how):
    lock_out(gateway, how, "--revert-after 10m")
    gateway.restart()
    status = gateway.json("status")
    assert status["state"] == "running" and 500 < status["revert_in"] <= 600
    gateway.gwctl("confirm")
    reboot(gateway)
    assert 22 not in open_ports() and "revert_in" not in gateway.json("status")


@pytest.mark.parametrize("how", ["remove", "apply", "reload"])
def test_an_unconfirmed_change_does_not_survive_a_reboot(gateway, open_ports, how):
    gateway.gwctl("zone add public --port 82/tcp")
    lock_out(gateway, how, "--revert-after 10m")
    reboot(gateway)
    assert open_ports() == {22, 82}
    if how == "reload":
        gateway.expect_warning("never confirmed|last configuration")
        assert gateway.config.read_text() == ONLY_81


def test_a_revert_spares_changes_that_asked_for_none(gateway, open_ports):
    gateway.gwctl("zone add public --port 81/tcp --revert-after 10m")
    gateway.gwctl("service add tried --port 83/tcp --revert-after 10m")
    gateway.gwctl("zone add public --port 82/tcp")
    assert "gwctl confirm" in gateway.gwctl("zone add public --service tried", 1).stderr
    assert "+ zone public: port 81/tcp" in gateway.gwctl("diff").stdout
    gateway.gwctl("revert")
    assert open_ports() == {22, 82}
    reboot(gateway)
    assert open_ports() == {22, 82}


def test_a_bad_time_changes_nothing(gateway, open_ports):
    for options in "0", "-1", "10x", "1m1h", "5m3", "366d", "9" * 30 + "s", "":
        assert "such as" in gateway.gwctl(f"zone add public --port 81/tcp --timeout {options}",
                                          2).stderr
    gateway.gwctl("zone add public --port 81/tcp --timeout 1m --permanent", 1)
    gateway.gwctl("zone add public --port 81/tcp --revert-after 1m --check")
    assert open_ports() == {22} and "revert_in" not in gateway.json("status")
