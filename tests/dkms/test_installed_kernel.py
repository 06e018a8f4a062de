"""KERNEL=RELEASE, with a kernel of the cache that looks installed in a private mount namespace."""
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]

# The machine may have no /usr/lib/modules to mount on.
INSTALL = """
    kernel=$1 layer=$2 release=$3
    shift 3
    mkdir -p "$layer/modules/$release"
    mount -n -t overlay -o "lowerdir=$layer:/usr/lib" lib /usr/lib
    mount -n --bind "$kernel/lib/modules/$release" "/usr/lib/modules/$release"
    mount -n --bind "$kernel/boot" /boot
"""


@pytest.fixture(scope="module")
def kernel():
    return Path(subprocess.check_output([TOP / "scripts/kernel"], text=True).strip())


@pytest.fixture
def release(kernel):
    return (kernel / "release").read_text().strip()


@pytest.fixture
def in_vm(kernel, release, tmp_path):
    def run(command, first=":"):
        return subprocess.run(
            ["unshare", "--map-root-user", "--mount", "sh", "-ec", f'{INSTALL}{first}; exec "$@"',
             "sh", kernel, tmp_path, release,
             TOP / "scripts/vm", "-s", "-k", release, "sh", "-ec", command],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return run


def test_it_boots_with_its_modules(in_vm, release):
    done = in_vm("modprobe veth; uname -r")
    assert (done.returncode, done.stdout.split()[-1]) == (0, release), done.stdout


@pytest.mark.parametrize("hidden, message", [
    ("/boot", "has no image that you can read"), ("$kernel/headers/", "has no headers; install")])
def test_a_missing_part_is_named(in_vm, hidden, message):
    done = in_vm("true", first=f'mount -n -t tmpfs empty "{hidden}"')
    assert done.returncode == 1 and message in done.stdout
