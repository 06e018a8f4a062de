"""These tests need the debug kernel, with kmemleak on. It doubles the time of any other."""
from pathlib import Path

import pytest

from lib.kernel import leaked_memory, take_owners_away
from vm.conftest import kernel_log, module, session_log  # noqa: F401


@pytest.fixture(scope="session", autouse=True)
def no_leaks():
    Path("/sys/kernel/debug/kmemleak").write_text("scan=off")
    take_owners_away(but_one_in=4)
    yield
    leaks = leaked_memory()
    assert not leaks, leaks
