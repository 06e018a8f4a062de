"""Network and mount namespaces, entered by the test process itself."""
import contextlib
import ctypes
import functools
import os
from pathlib import Path

from .wait import IN_VM

CLONE_FS, CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWNET = 0x200, 0x20000, 0x10000000, 0x40000000
MS_BIND, MS_REC, MS_PRIVATE = 0x1000, 0x4000, 0x40000

STATE_FOLDERS = ("/etc/gwnat", "/run/gwnat", "/var/lib/gwnat")
SCRATCH = Path("/run/hosts")

_libc = ctypes.CDLL(None, use_errno=True)


def _call(function, *args):
    if getattr(_libc, function)(*args) < 0:
        error = ctypes.get_errno()
        raise OSError(error, f"{function}{args}: {os.strerror(error)}")


def mount(source, target, kind="none", flags=0, options=""):
    _call("mount", os.fsencode(source), os.fsencode(target), kind.encode(),
          ctypes.c_ulong(flags), options.encode())


def _become_root():
    uid, gid = os.geteuid(), os.getegid()
    _call("unshare", CLONE_NEWUSER)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"0 {uid} 1")
    Path("/proc/self/gid_map").write_text(f"0 {gid} 1")


def has_other_users():
    """Not in the user namespace that a run without root makes."""
    return not os.geteuid() and Path("/proc/self/uid_map").read_text().split()[-1] != "1"


def _shadow(folder):
    """Covers a folder with links to its entries, so that we can add ours without a trace."""
    names = set(os.listdir(folder)) - {"gwnat"}
    mount("tmpfs", folder, "tmpfs", options="mode=755")
    for name in names:
        os.symlink(f"/run/machine{folder}/{name}", f"{folder}/{name}")


def leave_network():
    """Gives this process a network namespace of its own. Call before any thread."""
    if os.geteuid():
        _become_root()
    _call("unshare", CLONE_NEWNET)


@functools.lru_cache(maxsize=None)
def isolate():
    """Cuts this process off from the machine's network and gwnat state. Call before any thread."""
    leave_network()
    _call("unshare", CLONE_NEWNS)
    mount("none", "/", flags=MS_REC | MS_PRIVATE)
    if not IN_VM:
        mount("tmpfs", "/run", "tmpfs", options="mode=755")
        os.mkdir("/run/machine")
        mount("/", "/run/machine", flags=MS_BIND | MS_REC)
        _shadow("/etc")
        _shadow("/var/lib")
    for folder in (*STATE_FOLDERS, SCRATCH):
        os.makedirs(folder, exist_ok=True)


def _open_current():
    return [os.open(f"/proc/thread-self/ns/{kind}", os.O_RDONLY) for kind in ("net", "mnt")]


def _enter(descriptors):
    folder = os.getcwd()
    _call("unshare", CLONE_FS)  # threads that share a working folder cannot change mounts
    for descriptor in descriptors:
        _call("setns", descriptor, 0)
    os.chdir(folder)


@contextlib.contextmanager
def _excursion():
    home = _open_current()
    try:
        yield
    finally:
        _enter(home)
        for descriptor in home:
            os.close(descriptor)


class Namespace:
    """A network namespace with its own /sys, and its own state folders, kept under `root`."""

    def __init__(self, root):
        with _excursion():
            _call("unshare", CLONE_NEWNS | CLONE_NEWNET)
            self._descriptors = _open_current()
            mount("sysfs", "/sys", "sysfs")
            for folder in STATE_FOLDERS:
                os.makedirs(f"{root}{folder}")
                mount(f"{root}{folder}", folder, flags=MS_BIND)

    def join_network(self, path):
        """Takes another program's network namespace in place of its own."""
        os.close(self._descriptors[0])
        self._descriptors[0] = os.open(path, os.O_RDONLY)

    @property
    def descriptor(self):
        """Of the network namespace."""
        return self._descriptors[0]

    @property
    def path(self):
        """What `ip` takes after the word netns."""
        return f"/proc/{os.getpid()}/fd/{self.descriptor}"

    @contextlib.contextmanager
    def entered(self):
        """Sockets, files and processes that the calling thread opens meanwhile stay inside."""
        with _excursion():
            _enter(self._descriptors)
            yield

    def close(self):
        while self._descriptors:
            os.close(self._descriptors.pop())
