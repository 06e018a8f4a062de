"""The tarball and the packages, inspected without installing them. `make test-packages` runs it."""
import os
import re
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).resolve().parents[2]
VERSION = re.search(r'^PACKAGE_VERSION="(.*)"', (TOP / "dkms.conf").read_text(), re.MULTILINE)[1]
MAKE_VARIABLES = {"MAKEFLAGS", "MAKELEVEL", "BUILD", "PREFIX", "DESTDIR"}


def run(*command, **options):
    environment = {name: os.environ[name] for name in os.environ.keys() - MAKE_VARIABLES}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def built(pytestconfig):
    """The newest file in BUILD that matches a pattern."""
    build = pytestconfig.option.build.resolve()
    return lambda pattern: max(build.glob(pattern), key=os.path.getmtime)


@pytest.fixture(scope="module")
def prefix(built, tmp_path_factory):
    """Where `make install` put the tarball's programs and units."""
    folder = tmp_path_factory.mktemp("dist")
    run("tar", "-xf", built(f"gwnat-{VERSION}.tar.gz"), "-C", folder)
    run("make", f"-j{os.cpu_count()}", "install", "CFLAGS=-O0", f"PREFIX={folder}/prefix",
        cwd=folder / f"gwnat-{VERSION}")
    return folder / "prefix"


def test_the_tarball_builds_and_installs(prefix):
    assert run(prefix / "sbin/gwnatd", "--version") == f"gwnatd {VERSION}\n"


def test_the_debs_pass_lintian(built):
    # These judge the name and address of whoever builds.
    personal = "bogus-mail-host,bogus-mail-host-in-debian-changelog,root-in-contact"
    run("lintian", "--allow-root", "--fail-on", "error,warning", "--suppress-tags", personal,
        built("deb/*.changes"))


def test_the_rpms_pass_rpmlint(built):
    packages = map(built, [f"rpm/gwnat-{VERSION}-*.src.rpm", "rpm/gwnat-dkms-*.rpm",
                           "rpm/gwnat-firewalld-*.rpm", "rpm/gwnat-selinux-*.rpm",
                           f"rpm/gwnat-{VERSION}-*.{os.uname().machine}.rpm"])
    run("rpmlint", "--strict", "--config", TOP / "packaging/rpm/rpmlint.toml", *packages)


@pytest.mark.parametrize("package", ["gwnat", "gwnat-dkms", "gwnat-firewalld"])
def test_both_formats_hold_the_same_files(built, package):
    def essentials(paths):
        return {re.sub(r"^(/usr)?/lib/", "/usr/lib/", path) for path in paths
                if not re.match(r"/usr/(share/(doc|licenses|lintian)|lib/\.build-id)/", path)}

    deb = run("dpkg-deb", "--contents", built(f"deb/{package}_*.deb"))
    rpm = run("rpm", "--query", "--list", "--verbose", "--package",
              built(f"rpm/{package}-{VERSION}-*.[!s]*[!c].rpm"))
    in_deb, in_rpm = (essentials(re.findall(r"^-.* \.?(/\S+)$", listing, re.MULTILINE))
                      for listing in (deb, rpm))
    assert in_deb and in_deb == in_rpm


def test_both_formats_hold_the_manual_and_the_changelog(built):
    wanted = [page.relative_to(TOP / "docs") for page in (TOP / "docs/manual").rglob("*.md")]
    deb = run("dpkg-deb", "--contents", built("deb/gwnat_*.deb"))
    rpm = run("rpm", "--query", "--list", "--package",
              built(f"rpm/gwnat-{VERSION}-*.[!s]*[!c].rpm"))
    for listing, changelog in (deb, "changelog.gz"), (rpm, "CHANGELOG.md"):
        assert not [name for name in (*wanted, changelog)
                    if f"/usr/share/doc/gwnat/{name}\n" not in listing]


def test_the_packages_name_whoever_built_them(built):
    deb = run("dpkg-deb", "--field", built("deb/gwnat_*.deb"), "Maintainer")
    rpm = run("rpm", "--query", "--queryformat", "%{PACKAGER}\n", "--package",
              built("rpm/gwnat-dkms-*.rpm"))
    assert [deb, rpm] == [run(TOP / "packaging/maintainer", kind) for kind in ("deb", "rpm")]


def test_the_units_are_valid(prefix):
    units = sorted(prefix.glob("lib/systemd/system/gwnat*"))
    assert "gwnat" not in run("systemd-analyze", "verify", "--man=no", *units)


def test_the_daemon_is_confined(prefix):
    unit = prefix / "lib/systemd/system/gwnatd.service"
    report = run("systemd-analyze", "security", "--offline=true", "--threshold=33", "--json=short",
                 unit)
    # systemd lists CAP_NET_RAW among others.
    assert set(re.findall(r'"set":false,"name":"CapabilityBoundingSet=~([^"]*)"', report)) == {
        "CAP_NET_ADMIN", "CAP_NET_(BIND_SERVICE|BROADCAST|RAW)"}
