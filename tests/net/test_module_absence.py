"""What `status` says of a module that is not there, on hosts made of fixture files."""
import os

import pytest

from lib.fixture_tree import KERNEL_FILES, FixtureTree

pytestmark = pytest.mark.quick

RELEASE = os.uname().release
MODULES = f"lib/modules/{RELEASE}"

LOCKDOWN = "sys/kernel/security/lockdown"
SIG_ENFORCE = "sys/module/module/parameters/sig_enforce"
SECURE_BOOT = "sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
ENROLLED = "sys/firmware/efi/mok-variables/MokListRT"
DKMS_KEY, UBUNTU_KEY = "var/lib/dkms/mok.pub", "var/lib/shim-signed/mok/MOK.der"
KEY = "0\x02\0certificate"

HEADERS = {f"{MODULES}/build/Makefile": ""}
LOCKED = {LOCKDOWN: "none [integrity] confidentiality\n"}
UNLOCKED = {LOCKDOWN: "[none] integrity confidentiality\n", SIG_ENFORCE: "N\n"}
NOT_LOADED = "the gwnat module is not loaded; run: modprobe gwnat"


def built(path="updates/dkms/gwnat.ko"):
    index = f"kernel/nf_nat.ko: kernel/nf_conntrack.ko\n{path}: kernel/nf_conntrack.ko\n"
    return {f"{MODULES}/modules.dep": index, f"{MODULES}/{path}": ""}


@pytest.fixture
def reason_with(network):
    """Adds files to a gateway that has none of them, and returns the running daemon's reason."""
    gateway = network.gateway
    tree = FixtureTree(gateway, KERNEL_FILES)
    gateway.start()

    def reason_with(files):
        tree.write(files)
        status = gateway.json("status")
        assert status["fastpath"] == "unavailable"
        return status["reason"]

    return reason_with


def test_the_reason_follows_each_cure(reason_with, network):
    reason = reason_with({**LOCKED, DKMS_KEY: KEY})
    assert f"dnf install 'kernel-devel-uname-r = {RELEASE}' " in reason
    assert f"apt-get install linux-headers-{RELEASE} " in reason_with({"etc/debian_version": ""})
    reason = reason_with(HEADERS)
    assert f"not built for Linux {RELEASE}" in reason and "dkms status" in reason
    assert "headers" not in reason and "Secure Boot" not in reason
    reason = reason_with({**built(), ENROLLED: "\0another key\0"})
    assert "Secure Boot" in reason and f"mokutil --import /{DKMS_KEY}" in reason
    assert reason in network.gateway.gwctl("status").stdout
    reason = reason_with({ENROLLED: f"\0another key\0{KEY}\0"})
    assert "modprobe gwnat" in reason and "mokutil" not in reason


@pytest.mark.parametrize("files", [
    {**built(), f"{MODULES}/modules.dep": ""},
    {f"{MODULES}/modules.dep": "updates/dkms/gwnat.ko:\n"},
    built("extra/not_gwnat.ko"),
    {name.replace(RELEASE, "0.1-other"): text for name, text in built().items()},
], ids=["not indexed", "deleted", "another module", "another kernel"])
def test_a_module_that_modprobe_would_not_find_is_not_built(reason_with, files):
    assert "not built" in reason_with(files)


@pytest.mark.parametrize("files", [
    built(),
    {**built("extra/gwnat.ko.xz"), **UNLOCKED},
    {**built(), SECURE_BOOT: "\6\0\0\0\0"},
    {**built(), **UNLOCKED, SECURE_BOOT: "\6\0\0\0\1"},
], ids=["no lockdown", "compressed", "secure boot off", "secure boot without lockdown"])
def test_a_module_that_could_load_is_merely_not_loaded(reason_with, files):
    assert reason_with({**files, DKMS_KEY: KEY}) == NOT_LOADED


@pytest.mark.parametrize("files, cure", [
    ({**UNLOCKED, SIG_ENFORCE: "Y\n", DKMS_KEY: KEY}, f"mokutil --import /{DKMS_KEY}"),
    ({SECURE_BOOT: "\6\0\0\0\1", DKMS_KEY: KEY}, f"mokutil --import /{DKMS_KEY}"),
    ({**LOCKED, DKMS_KEY: KEY, UBUNTU_KEY: KEY}, f"mokutil --import /{UBUNTU_KEY}"),
    (LOCKED, "DKMS has no key"),
], ids=["sig_enforce", "no lockdown file", "ubuntu", "no key"])
def test_a_refused_module_names_secure_boot_and_the_cure(reason_with, files, cure):
    reason = reason_with({**built(), **files})
    assert "Secure Boot" in reason and cure in reason
