"""These tests run inside scripts/vm, with the module loaded and the kernel's log watched."""
import pytest

from lib.kernel import KernelLog, Module, check_lockdep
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


@pytest.fixture
def nat(gateway):
    """The gateway, masquerading both IP versions."""
    gateway.masquerade_both_families()
    return gateway
