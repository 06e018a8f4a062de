"""The head node of docs/manual/reference/configuration.md does what its comments say."""
import pytest

from lib.network import INSIDE, PUBLIC, SERVER
from lib.page import Page
from lib.traffic import probe

pytestmark = pytest.mark.quick


def test_the_documented_head_node(gateway, node, outside):
    [(_, config)] = Page("reference/configuration").blocks("A head node")
    gateway.config.write_text(config)
    gateway.gwctl("reload")

    assert probe(node, outside, SERVER, 27003).seen == PUBLIC
    assert probe(node, outside, SERVER, 80) == "reject"
    assert probe(node, gateway, INSIDE, 2049) == "accept"
    assert probe(outside, gateway, PUBLIC, 22) == "reject"
    assert probe(outside, node, PUBLIC, 2222, listen_port=22) == "accept"
    assert "mtu 9000" in gateway.ip("route show proto 71")
