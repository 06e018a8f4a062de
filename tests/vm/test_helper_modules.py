"""A service with a helper gets the helper's NAT module, with no modprobe by hand."""
import shutil
from pathlib import Path

import pytest

from lib.network import PUBLIC, SERVER
from lib.traffic import connect
from lib.wait import until

ALIASES = Path(__file__).parents[2] / "packaging/modprobe.conf"


@pytest.fixture(autouse=True, params=["as in its unit", "by hand"])
def daemon(request, nat):
    """Run by hand, it has every capability, and may lack the installed aliases."""
    if request.param == "by hand":
        yield
        return
    nat.stop()
    nat.daemon = nat.spawn("setpriv --bounding-set=-sys_module gwnatd")
    nat.gwctl("status --wait")
    installed = Path("/run/modprobe.d/gwnat.conf")
    installed.parent.mkdir(exist_ok=True)
    shutil.copy(ALIASES, installed)
    yield
    installed.unlink()


def unload(gateway, name):
    until(lambda: not gateway.run(f"modprobe -r nf_nat_{name}", status=None).returncode
          or not Path(f"/sys/module/nf_nat_{name}/initstate").exists(), "the module to go")
    assert not Path(f"/sys/module/nf_nat_{name}/initstate").exists()


def test_ftp_and_tftp_are_translated(nat, node, outside):
    unload(nat, "ftp")
    unload(nat, "tftp")
    # The kernel then has no cause to ask for this helper.
    nat.run("modprobe nf_conntrack_tftp")
    nat.gwctl("policy add out --from internal --to external --service ftp --service tftp")

    client, server = connect(node, outside, port=21)
    client.send(b"NOOP\r\n")
    server.recv(99)
    client.send(f"PORT {node.address.replace('.', ',')},200,1\r\n".encode())
    assert server.recv(99) == f"PORT {PUBLIC.replace('.', ',')},200,1\r\n".encode()

    client, server = node.socket("udp"), outside.listen("udp", SERVER, 69)
    client.sendto(b"\0\1image\0octet\0", (SERVER, 69))
    outside.socket("udp", SERVER).sendto(b"\0\3\0\1", server.recvfrom(99)[1])
    assert client.recv(99) == b"\0\3\0\1"
