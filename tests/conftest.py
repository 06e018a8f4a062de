"""Each test gets a network and a daemon of its own. lib/network.py draws the network."""
import gc
import getpass
import os
from pathlib import Path

import pytest

from lib.bridge import Bridge
from lib.namespace import isolate, leave_network
from lib.network import Network
from lib.wait import IN_VM

SANITIZER_EXIT = "exitcode=99"  # the default, 1, is also gwctl's status for a refusal


def pytest_addoption(parser):
    parser.addoption("--build", type=Path, default=Path(__file__).parent.parent / "build",
                     help="the Makefile's BUILD")
    parser.addoption("--tagged", action="store_true", help="report in lines that run.py reads")
    parser.addoption("--shard", default="1/1", help="K/N runs every Nth test, from the Kth")


@pytest.hookimpl(trylast=True)  # after -k and -m, so that the shards are even
def pytest_collection_modifyitems(config, items):
    first, step = map(int, config.option.shard.split("/"))
    items[:] = items[first - 1::step]


def pytest_collection_finish():
    gc.freeze()  # or each full collection would stall a test while it walks all of pytest


def pytest_configure(config):
    if not IN_VM:
        programs = config.option.build.resolve() / "asan/bin"
        os.environ["PATH"] = f"{programs}:{os.environ['PATH']}:/usr/sbin:/sbin"
        os.environ["ASAN_OPTIONS"] = SANITIZER_EXIT
        os.environ["UBSAN_OPTIONS"] = f"{SANITIZER_EXIT}:halt_on_error=1:print_stacktrace=1"
    if config.getoption("numprocesses", None):
        os.environ["LOGNAME"] = getpass.getuser()  # or pytest would take root's temporary folder
        leave_network()  # a worker has threads, so it could not make its own user namespace
    if config.option.tagged:
        config.pluginmanager.import_plugin("lib.report")


@pytest.fixture(scope="session", autouse=True)
def isolated():
    isolate()


@pytest.fixture
def network():
    """The wired hosts, with no daemon started."""
    with Network() as network:
        yield network
        print(network.gateway.log(), end="")
        network.gateway.check_daemon()


@pytest.fixture
def gateway(network):
    """The gateway, with a daemon running on the default configuration."""
    network.gateway.start()
    return network.gateway


@pytest.fixture
def nat(gateway):
    """The gateway, masquerading the nodes."""
    gateway.masquerade()
    return gateway


@pytest.fixture
def bridge(network):
    """gwnat-firewalld and its daemon, on the gateway."""
    bridge = Bridge(network.gateway)
    network.gateway.start()
    bridge.start()
    yield bridge
    bridge.stop()


@pytest.fixture
def node(network):
    return network.node


@pytest.fixture
def node2(network):
    return network.add_node()


@pytest.fixture
def outside(network):
    return network.outside
