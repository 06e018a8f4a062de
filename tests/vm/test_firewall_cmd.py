"""A gateway that was set up with firewall-cmd alone is fast."""
import os
from pathlib import Path

from lib.fastpath import converse, mostly_fast
from lib.network import PUBLIC, SERVER

CLASSIC = """
firewall-cmd --permanent --zone=external --change-interface=eno1
firewall-cmd --permanent --zone=internal --change-interface=eno2
"""


def test_the_classic_recipe_puts_a_node_on_the_fast_path(bridge, node, outside):
    """
    RECIPE names a file of other lines to type. Some may fail, as they do with firewalld. CLIENT
    names another firewall-cmd, as scripts/test-daemon does.
    """
    bridge.client_package = os.environ.get("CLIENT")
    recipe = Path(os.environ["RECIPE"]).read_text() if "RECIPE" in os.environ else CLASSIC
    for line in recipe.splitlines():
        if line.startswith("firewall-cmd "):
            print(line, bridge.cmd(line.split(" ", 1)[1], status=None).returncode)
    bridge.run("--reload")
    assert converse(lambda action: mostly_fast(bridge.host, action), node, outside,
                    SERVER) == PUBLIC
