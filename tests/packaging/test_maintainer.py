"""Whom the packages name as their maintainer."""
import os
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "packaging/maintainer"
GIT = {".gitconfig": "[user]\nname = Git\nemail = git@site.test\n"}
RPM = {**GIT, ".rpmmacros": "%packager Rpm <rpm@site.test>\n"}
DEB = {"DEBFULLNAME": "Deb", "DEBEMAIL": "deb@site.test"}


@pytest.mark.parametrize("kind, files, variables, expected", [
    ("rpm", RPM, DEB, "Rpm <rpm@site.test>"),
    ("deb", RPM, DEB, "Deb <deb@site.test>"),
    ("rpm", GIT, DEB, "Deb <deb@site.test>"),
    ("deb", GIT, {"DEBEMAIL": "A & B <ab@site.test>"}, "A & B <ab@site.test>"),
    ("deb", GIT, {}, "Git <git@site.test>"),
    ("rpm", {}, {}, "{0} <{0}@{1}>"),
], ids=["packager", "deb", "deb-for-rpm", "name-in-address", "git", "account"])
def test_the_first_name_found_is_taken(tmp_path, kind, files, variables, expected):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    environment = {"PATH": os.environ["PATH"], "HOME": tmp_path, "GIT_DIR": tmp_path / "none",
                   "GIT_CONFIG_NOSYSTEM": "1", **variables}
    said = subprocess.check_output([SCRIPT, kind], env=environment, text=True)
    account = subprocess.check_output(["id", "-un"], text=True).strip()
    assert said.strip() == expected.format(account, os.uname().nodename)
