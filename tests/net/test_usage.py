"""gwctl's command line: what is bad usage, and what is an option's value."""
import json
import re
import socket
import threading

import pytest

CHANGE_ONLY = "--check", "--timeout 5m", "--revert-after 5m"
NOT_TAKEN = [
    *((line, option) for option in (*CHANGE_ONLY, "--new")
      for line in ("settings", "zone default", "zone list", "ha show", "export")),
    *((line, option) for option in ("--runtime", "--permanent", "--timeout 5m")
      for line in ("save", "confirm", "revert")),
    ("confirm", "--revert-after 5m"), ("revert", "--revert-after 5m"),
    ("zone remove work --service ssh", "--new"), ("direct remove --chain x", "--new"),
    ("connections kill --node 10.141.0.1", "--names"), ("connections", "--check"),
    ("top", "--no-rates"), ("ha status", "--check"), ("zone add", "-x"), ("apply", "-x"),
    ("zone of", "-x"), ("route add 10.9.0.0/16", "-x"), ("", "--check"),
]


def test_an_option_that_a_command_does_not_take_is_bad_usage(gateway):
    for line, option in NOT_TAKEN:
        done = gateway.gwctl(f"{line} {option}", status=2)
        assert option.split()[0] in done.stderr and not done.stdout, line


def test_the_daemon_takes_each_option_of_a_change_that_help_shows(gateway):
    for line, rest in {
        "zone add": "work", "zone remove": "work --service ssh", "zone has": "work --forward",
        "zone delete": "work", "zone list": "", "zone show": "work", "zone default": "work",
        "zone of": "eno1", "route list": "", "direct list": "", "fastpath": "on", "reload": "",
        "export": "", "save": "", "confirm": "", "revert": "",
    }.items():
        shown = gateway.gwctl(f"{line} --help").stdout
        for option in *CHANGE_ONLY, "--runtime", "--permanent", "--new":
            listed = re.search(rf"^  {option.split()[0]} ", shown, re.MULTILINE)
            done = gateway.gwctl(f"{line} {rest} {option}", status=None)
            assert (done.returncode != 2) == bool(listed), (line, option)
            assert "takes no" not in done.stderr


def test_a_value_is_never_taken_for_an_option(gateway):
    for value in "-h", "--help", "--version", "--json", "--socket", "--check", "--":
        assert gateway.gwctl(["zone", "add", "dmz", "--description", value]).stdout == "done\n"
        assert gateway.json("zone show dmz")["description"] == value


def test_an_option_in_place_of_a_name_is_not_obeyed_or_bound(gateway):
    for option in "--check", "--help", "--json":
        done = gateway.gwctl(f"zone add dmz --interface {option}", status=2)
        assert "--interface needs a value" in done.stderr
    assert not gateway.json("zone show dmz")["interface"]


def test_options_may_stand_anywhere_after_the_command(gateway):
    gateway.gwctl("zone --runtime add --port 81/tcp work")
    gateway.gwctl("zone has work --port 81/tcp")
    gateway.gwctl("zone has work --port 81/tcp --permanent", status=1)
    assert "would end" in gateway.gwctl("connections --check --node 10.141.0.1 kill").stdout
    assert "cannot read -h" in gateway.gwctl("apply -- -h", status=1).stderr


def test_a_complaint_shows_the_bytes_that_were_typed(gateway):
    for line, status in {
        "zone add z --interface ü0": 1, "ü0": 2, "zone ü0": 2, "status ü0": 2, "status --ü0": 2,
        "import firewalld ü0": 1, "apply ü0": 1,
    }.items():
        complaint = gateway.gwctl(line, status=status).stderr
        assert r"\xc3\xbc0" in complaint and complaint.isascii(), line
    assert "only ASCII" in gateway.gwctl("zone add z --interface ü0", status=1).stderr
    assert "\033" not in gateway.gwctl(["status", "\033[2J"], status=2).stderr


@pytest.mark.parametrize("key", ["write_error", "kernel_error"])
def test_status_prints_the_daemons_trouble(network, key):
    def answer():
        with listener.accept()[0] as client:
            client.makefile().readline()
            client.sendall(json.dumps({"status": "done", "result": {key: "It failed."}}).encode()
                           + b"\n")

    network.gateway.path("/run/gwnat").mkdir(exist_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(network.gateway.path("/run/gwnat/gwnatd.sock")))
        listener.listen()
        threading.Thread(target=answer, daemon=True).start()
        assert "warning       It failed.\n" in network.gateway.gwctl("status").stdout
