"""The manual's `sh` blocks run as written, and do what their pages say."""
import re

import pytest

from lib.network import INSIDE, PUBLIC, SERVER
from lib.page import MANUAL, Page
from lib.traffic import connect, probe

# These need systemd and the packages, so tests/install runs them.
NEED_A_MACHINE = {"install", "tasks/move-from-firewalld"}
PAGES = sorted({str(path.relative_to(MANUAL).with_suffix("")) for path in MANUAL.rglob("*.md")
                if "```sh\n" in path.read_text()} - NEED_A_MACHINE - {"first-gateway"})


def shell(gateway, script):
    return gateway.run(["bash", "-ec", script], cwd=gateway.path("")).stdout


@pytest.fixture
def follow(network):
    """Runs a section of a page, on the gateway that the manual's examples continue from."""
    gateway = network.gateway
    gateway.replace_file("/etc/hosts", "".join(f"10.141.0.{n} cn{n:03}\n" for n in range(1, 255)))
    gateway.path("/etc/gwnat/drop.txt").write_text("192.0.2.0/24\n")
    shell(gateway, Page("first-gateway").commands("Write the configuration"))
    gateway.start()
    return lambda page, heading=None: shell(gateway, Page(page).commands(heading))


@pytest.mark.quick
def test_the_first_gateway(network, node, outside):
    gateway, page, output = network.gateway, Page("first-gateway"), ""
    for part in re.split(r"^(systemctl .*)\n", page.commands(), flags=re.M):
        if part == "systemctl start gwnatd":
            gateway.start(wait=False)
        elif part != "systemctl enable gwnatd":
            output += shell(gateway, part)

    [shown] = (text for language, text in page.blocks() if language == "text")
    assert shown in output
    assert probe(node, outside, SERVER, 443).seen == PUBLIC
    assert probe(node, gateway, INSIDE, 2049) == "accept"
    assert probe(outside, gateway, PUBLIC, 22) == "accept"
    assert probe(outside, gateway, PUBLIC, 2049) == "reject"


@pytest.mark.parametrize("page", PAGES)
def test_every_command_succeeds(follow, page):
    follow(page)


def test_forwarding_a_port(follow, node, node2, outside):
    follow("tasks/forward-a-port", "Forward a port to a node")
    assert probe(outside, node, PUBLIC, 2222, listen_port=22) == "accept"
    assert probe(node2, node, PUBLIC, 2222, listen_port=22) == "accept"
    follow("tasks/forward-a-port", "Stop forwarding")
    assert probe(outside, node, PUBLIC, 2222, listen_port=22) == "reject"


def test_restricting_the_nodes(follow, node, outside):
    def allowed_after(heading):
        follow("tasks/restrict-outbound", heading)
        return [port for port in (25, 80, 443) if probe(node, outside, SERVER, port) == "accept"]

    assert allowed_after("Restrict what the nodes may reach") == [443]
    assert allowed_after("Allow more") == [80, 443]
    assert allowed_after("Lift the restriction") == [25, 80, 443]
    assert allowed_after("Forbid only a few things") == [80, 443]


def test_testing_a_change(follow, network):
    [(_, shown)] = (block for block in Page("tasks/test-a-change").blocks() if block[0] == "text")
    assert shown in follow("tasks/test-a-change")
    network.gateway.gwctl("policy delete cluster-out", status=1)


def test_undoing_a_change(follow, network, outside):
    def ssh_after(heading):
        follow("tasks/undo-a-change", heading)
        return probe(outside, network.gateway, PUBLIC, 22)

    assert ssh_after("See who changed what, and undo it") == "accept"
    assert ssh_after("Go back") == "reject"


def test_a_ban_stops_only_new_connections(follow, network, node, outside):
    client, server = connect(node, outside)
    follow("tasks/block-an-address", "Ban senders in the configuration")
    assert probe(outside, network.gateway, PUBLIC, 22, source=SERVER) == "drop"
    server.send(b"?")
    assert client.recv(1) == b"?"
