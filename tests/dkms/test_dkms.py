"""The real dkms, unpacked rather than installed, with all of its trees in a temporary folder."""
import os
import re
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]
VERSION = re.search(r'PACKAGE_VERSION="(.*)"', (TOP / "dkms.conf").read_text())[1]

# dkms makes a signing key there, whatever its trees are.
PRIVATE_VAR_LIB = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                   'mount -n -t tmpfs lib /var/lib && mkdir /var/lib/dkms && exec "$@"', "sh"]


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True,
                          **options).stdout.strip()


@pytest.fixture(scope="module")
def kernel():
    return Path(output(TOP / "scripts/kernel", os.environ.get("KERNEL", "")))


@pytest.fixture
def dkms(kernel, tmp_path):
    root = Path(output(TOP / "scripts/unpack", "-m", "^dkms$", "dkms", "dkms"))
    release = (kernel / "release").read_text().strip()
    for tree in "dkms", "src", f"modules/{release}":
        (tmp_path / tree).mkdir(parents=True)

    def run(*words, folder=tmp_path, **environment):
        return subprocess.run(
            [*PRIVATE_VAR_LIB, root / "usr/sbin/dkms", *words, "-k", release, "--no-depmod",
             "--kernelsourcedir", kernel / "headers",
             "--dkmstree", tmp_path / "dkms", "--sourcetree", tmp_path / "src",
             "--installtree", tmp_path / "modules"],
            cwd=folder, env={**os.environ, **environment}).returncode
    return run


@pytest.fixture(params=["checkout", "clone", "tarball"])
def source(request, tmp_path):
    if request.param == "clone":
        output("git", "clone", "-q", TOP.as_uri(), tmp_path / "clone")
        return tmp_path / "clone"
    if request.param == "tarball":
        [tarball] = request.config.option.build.resolve().glob(f"gwnat-{VERSION}.tar.*")
        output("tar", "-xf", tarball, "-C", tmp_path)
        return tmp_path / f"gwnat-{VERSION}"
    return TOP


def test_dkms_adds_builds_and_installs(dkms, source, tmp_path):
    assert dkms("add", ".", folder=source) == 0
    assert dkms("build", f"gwnat/{VERSION}") == 0
    assert dkms("install", f"gwnat/{VERSION}") == 0

    [module] = (tmp_path / "modules").glob("*/**/gwnat.ko*")
    assert output("modinfo", "-F", "version", module) == VERSION
    [log] = (tmp_path / "dkms").glob(f"gwnat/{VERSION}/*/*/log/make.log")
    assert not re.search("warning|without the direct", log.read_text())


def test_a_missing_kernel_option_is_named(dkms, tmp_path):
    (tmp_path / "lacking.h").write_text("#undef CONFIG_NETFILTER_INGRESS\n")
    assert dkms("add", ".", folder=TOP) == 0
    assert dkms("build", f"gwnat/{VERSION}", KCFLAGS=f"-include {tmp_path}/lacking.h") != 0
    log = (tmp_path / f"dkms/gwnat/{VERSION}/build/make.log").read_text()
    assert "gwnat needs a kernel with CONFIG_NETFILTER_INGRESS" in log
