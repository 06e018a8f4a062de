"""Puts made-up files in the place of a host's own, for hardware and kernels that it lacks."""
import os
from pathlib import Path

from .namespace import MS_BIND, MS_REC, mount

KERNEL_FILES = {"lib": ["modules"], "var/lib": ["dkms", "shim-signed"], "etc": ["debian_version"],
                "sys": ["module", "kernel", "firmware"]}


class FixtureTree:
    """`replaced` lists, for each folder, the entries that come from the tree. It starts empty."""

    def __init__(self, host, replaced):
        self._tree = host.path("tree")
        with host.namespace.entered():
            for folder, names in replaced.items():
                self._cover(folder, names, host.path("aside") / folder)

    def _cover(self, folder, names, aside):
        """With links: `names` lead into the tree, and the rest to what was there."""
        aside.mkdir(parents=True)
        mount(f"/{folder}", aside, flags=MS_BIND | MS_REC)
        mount("tmpfs", f"/{folder}", "tmpfs", options="mode=755")
        for name in {*os.listdir(aside), *names}:
            Path("/", folder, name).symlink_to((self._tree / folder if name in names else aside)
                                               / name)

    def write(self, files):
        for name, text in files.items():
            (self._tree / name).parent.mkdir(parents=True, exist_ok=True)
            (self._tree / name).write_text(text)
