"""These tests run inside scripts/vm, with the module loaded and the kernel's log watched."""
import pytest

from lib.kernel import KernelLog, Module, check_lockdep, take_owners_away
from lib.network import Network
from lib.stacked import Stack
from lib.wait import ON_DEBUG_KERNEL


@pytest.fixture(scope="session")
def session_log(isolated):
    log = KernelLog()
    yield log
    # Namespaces die in the background. Unloading waits for them, and finds what was leaked.
    if Module().loaded:
        Module().unload()
    if ON_DEBUG_KERNEL:
        check_lockdep()
    log.check()


@pytest.fixture(autouse=True)
def kernel_log(session_log):
    yield session_log
    session_log.check()


@pytest.fixture(autouse=True)
def module(kernel_log):
    """Loaded at the start of each test, which may unload it."""
    module = Module()
    if not module.loaded:
        module.load()
    return module


@pytest.fixture(autouse=True)
def ownerless_buffers():
    take_owners_away()


@pytest.fixture
def nat(network):
    """The gateway, masquerading both IP versions."""
    network.gateway.start_masquerading()
    return network.gateway


@pytest.fixture
def stack():
    """A gateway for VLANs and bonds, yet to be built."""
    with Stack() as stack:
        yield stack


@pytest.fixture(scope="module")
def shared_network(isolated):
    with Network() as network:
        network.gateway.start_masquerading()
        yield network
        network.gateway.check_daemon()


@pytest.fixture
def site(request, module):
    """
    A network with `nat` running. Making one takes longer than most tests, so those of a file that
    only send packets share it. A test that names a host gets its own.
    """
    if "network" not in request.fixturenames:
        return request.getfixturevalue("shared_network")
    request.getfixturevalue("nat")
    return request.getfixturevalue("network")
