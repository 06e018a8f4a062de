"""A daemon and a module of different releases."""
import errno
import shutil

import pytest

from lib import genl
from lib.fastpath import wait_until_fast
from lib.genl import ModuleSocket, Refusal, attribute
from lib.network import PUBLIC
from lib.traffic import UdpFlow


def test_a_daemon_of_another_release_says_so_and_takes_the_slow_path(nat, node, outside):
    flow = UdpFlow(node, outside)
    wait_until_fast(nat, flow.exchange)
    version = nat.json("status")["version"]
    other = "9" + version[1:]
    program = nat.path("other-gwnatd")
    with open(shutil.which("gwnatd"), "rb") as original:
        program.write_bytes(original.read().replace(version.encode(), other.encode()))
    program.chmod(0o755)
    nat.stop()
    nat.daemon = nat.spawn([str(program)])
    status = nat.json("status --wait")
    assert status["fastpath"] == "unavailable"
    assert f"module is version {version}, but gwnatd is version {other}" in status["reason"]
    assert not ModuleSocket(nat).state(genl.ATTACHED)
    before = nat.counters()
    flow.exchange(5)
    assert flow.seen[0] == PUBLIC and (nat.counters() - before)["eno1.slow.tx_packets"] == 5


@pytest.mark.parametrize("version", [b"", attribute(genl.VERSION, b"0.0.1\0")], ids=["none", "old"])
def test_the_module_refuses_a_daemon_of_another_release(network, version):
    module = ModuleSocket(network.gateway)
    with pytest.raises(Refusal) as refusal:
        module.call(genl.SET, version + attribute(genl.ENABLED, b"\1"))
    assert refusal.value.errno == errno.EPROTO and "needs gwnatd" in refusal.value.strerror
    assert not module.state(genl.ATTACHED)
