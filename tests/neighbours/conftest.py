"""In scripts/vm, these tests prove the fast path too. In namespaces, as root, all the rest."""
import pytest

from lib.bridge import Bridge
from lib.wait import IN_VM

if IN_VM:
    from vm.conftest import kernel_log, module, ownerless_buffers, session_log  # noqa: F401


@pytest.fixture
def idle_bridge(network):
    """The bridge and its bus. Neither it nor gwnatd has started."""
    bridge = Bridge(network.gateway)
    yield bridge
    if bridge.process:
        bridge.stop()
