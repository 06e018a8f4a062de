"""Edits of gwnat.conf that race with a change."""
import os
import random
import socket
import time

import pytest

from lib.network import INSIDE
from lib.traffic import probe

ROUNDS = 100


def append(config, line):
    with config.open("a") as file:
        file.write(line)


def replace_as_sed_does(config, line):
    temporary = config.with_name("sedXXXXXX")
    temporary.write_text(config.read_text() + line)
    os.rename(temporary, config)


def start_change(gateway, port):
    client = socket.socket(socket.AF_UNIX)
    client.connect(str(gateway.path("/run/gwnat/gwnatd.sock")))
    client.sendall(b'{"version": 1, "command": "add", "kind": "zone", "name": "public", '
                   b'"items": {"port": ["%d/tcp"]}}\n' % port)
    return client


@pytest.mark.parametrize("edit", [append, replace_as_sed_does])
def test_an_edit_during_a_change_is_never_lost(gateway, node, edit):
    chance = random.Random(1)
    gateway.gwctl("zone add public --port 81/tcp")
    started = time.monotonic()
    with start_change(gateway, 82) as client:
        client.recv(1000)
    duration = time.monotonic() - started
    refused = []
    for port in range(2000, 2000 + ROUNDS):
        with start_change(gateway, port) as client:
            time.sleep(chance.uniform(0, duration))
            edit(gateway.config, f"# edit {port}\n")
            if b"file-edited" in client.recv(1000):
                refused.append(port)
                assert probe(node, gateway, INSIDE, port) == "reject"
        assert f"# edit {port}\n" in gateway.config.read_text()
        gateway.ask("reload")
    assert refused


def test_a_writer_that_has_the_file_open_keeps_it(gateway, node):
    gateway.gwctl("zone add public --port 81/tcp")
    with gateway.config.open("a") as file:
        assert "open for writing" in gateway.gwctl("zone add public --port 82/tcp", 1).stderr
        file.write("port = 83/tcp\n")
    assert probe(node, gateway, INSIDE, 82) == "reject"
    gateway.gwctl("reload")
    assert probe(node, gateway, INSIDE, 83) == "accept"


def test_a_refused_change_leaves_forwarding_off(gateway):
    gateway.gwctl("zone add public --port 81/tcp")
    with gateway.config.open("a"):
        gateway.gwctl("zone add external --interface eno1 --masquerade", 1)
    gateway.gwctl("nodes --no-rates")  # its walk comes after any that the change began
    assert gateway.sysctl("net.ipv4.ip_forward") == "0"
