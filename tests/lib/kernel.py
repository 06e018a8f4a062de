"""The test VM's kernel: its log, and our module."""
import contextlib
import os
import re
import subprocess
import time
from collections import Counter
from pathlib import Path

from .gateway import check_warnings
from .wait import IN_VM, PATIENCE, until

LINUX = tuple(map(int, re.findall(r"\d+", os.uname().release)[:2]))
LOG_WARNING = 4
SETTLED_KIB = 64

# A busy host makes an emulated timer late, which says nothing about the guest.
LATE_TIMERS = "^(hrtimer: interrupt took|clocksource:|sched: DL replenish lagged|htb: too many)"
# Enterprise Linux says this of iptables and ipset.
UNMAINTAINED = "^Warning: (Unmaintained|Deprecated) [dD]river is detected"


class KernelLog:
    def __init__(self):
        self._device = os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK)
        os.lseek(self._device, 0, os.SEEK_END)
        self._expected, self._allowed = [], []

    def expect_warning(self, pattern):
        """Declares that the kernel must log a warning that matches."""
        self._expected.append(pattern)

    def allow_warning(self, pattern):
        """The same for one that the kernel rate-limits, and so may not log."""
        self._allowed.append(pattern)

    def _warnings(self):
        with contextlib.suppress(BlockingIOError):
            while True:
                prefix, _, text = os.read(self._device, 8192).decode().partition(";")
                if int(prefix.split(",")[0]) & 7 <= LOG_WARNING:
                    yield text.splitlines()[0]

    def check(self):
        """Since the last check, there must have been the declared warnings and no others."""
        expected, allowed = self._expected, [LATE_TIMERS, UNMAINTAINED, *self._allowed]
        self._expected, self._allowed = [], []
        warnings = [line for line in self._warnings()
                    if not any(re.search(pattern, line) for pattern in allowed)]
        check_warnings("the kernel", warnings, expected)


class Module:
    """gwnat.ko, which `scripts/vm -b` loads at boot."""

    def __init__(self):
        assert IN_VM, "modules are loaded only in the test VM"

    @property
    def loaded(self):
        return os.path.exists("/sys/module/gwnat")

    def load(self):
        subprocess.run(["insmod", os.environ["GWNAT_MODULE"]], check=True, timeout=PATIENCE)

    def unload(self):
        """A netlink dump that is under way holds the module."""
        until(lambda: not subprocess.run(["rmmod", "gwnat"], timeout=PATIENCE).returncode,
              "rmmod to succeed")


def _shrunk_memory():
    Path("/proc/sys/vm/drop_caches").write_text("2")
    for cache in Path("/sys/kernel/slab").glob("*/shrink"):
        cache.write_text("1")
    sizes = re.findall(r"^(?:SUnreclaim|Percpu|VmallocUsed): +(\d+)",
                       Path("/proc/meminfo").read_text(), re.MULTILINE)
    rows = map(str.split, Path("/proc/slabinfo").read_text().splitlines()[2:])
    caches = Counter({row[0]: int(row[2]) * int(row[3]) >> 10 for row in rows})
    # The object debugger's records grow without our module too. A record of something that we
    # leaked would come with that thing, which counts.
    return sum(map(int, sizes)) - caches.pop("debug_objects_cache"), caches


def kernel_memory():
    """KiB that the kernel holds once dying namespaces are gone: the total, and by slab cache."""
    samples = []
    while len(samples) < 4 or samples[-1][0] < samples[-4][0] - SETTLED_KIB:
        time.sleep(3)
        samples.append(_shrunk_memory())
    return min(samples, key=lambda sample: sample[0])


def check_lockdep():
    """It turns itself off after one report, which may have come before we watched the log."""
    assert re.search(r"debug_locks: +1", Path("/proc/lockdep_stats").read_text())


def leaked_memory():
    """Kmemleak's report. It names an object once that is five seconds old, and was seen twice."""
    report = Path("/sys/kernel/debug/kmemleak")
    for _ in range(2):
        time.sleep(3)
        report.write_text("scan")
    return report.read_text()


def load_test_module(host, name, *parameters):
    """Loads a module of tests/kmod from the host's namespace, until the host closes."""
    host.run(["insmod", f"{os.environ['GWNAT_TEST_MODULES']}/{name}.ko", *parameters])
    host.defer(host.run, ["rmmod", name])


def take_owners_away(but_one_in=0):
    """Makes buffers arrive as a NIC's do: see tests/kmod/ownerless.c."""
    if not Path("/sys/module/ownerless").exists():
        subprocess.run(["insmod", f"{os.environ['GWNAT_TEST_MODULES']}/ownerless.ko"], check=True)
    Path("/sys/module/ownerless/parameters/spared").write_text(str(but_one_in))
