"""
Shows that the module's tests bite. Each mutant lacks one guard, and the tests named beside it must
fail on it. `make test-mutants` calls this.
"""
import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from vm.mutations import MUTATIONS

TESTS_FAILED = 1


def build(name, folder, headers):
    """Builds in one tree throughout, so that only what a mutation touches is compiled again."""
    file, old, new, _ = MUTATIONS[name]
    source = folder / "tree/kmod" / file
    text = source.read_text()
    assert text.count(old) == 1, f"{name}: {file} has {text.count(old)} of {old!r}"
    source.write_text(text.replace(old, new))
    built = subprocess.run([folder / "tree/scripts/build-module", headers, folder, "KCFLAGS=-w"],
                           check=True, stdout=subprocess.PIPE, text=True)
    shutil.copy(built.stdout.strip(), folder / f"{name}.ko")
    source.write_text(text)


def is_caught(name, folder):
    subprocess.run(["rmmod", "gwnat"], stderr=subprocess.DEVNULL)
    child = os.fork()
    if not child:
        os.environ["GWNAT_MODULE"] = str(folder / f"{name}.ko")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        os._exit(pytest.main(["-x", "tests/vm", "-k", MUTATIONS[name][-1]]))
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == TESTS_FAILED


def judge(names, folder):
    survivors = 0
    for name in names:
        caught = is_caught(name, folder)
        survivors += not caught
        print("caught  " if caught else "SURVIVED", name, flush=True)
    print(f"{len(names) - survivors} passed, {survivors} failed")
    return bool(survivors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("names", nargs="*", default=list(MUTATIONS))
    options = parser.parse_args()
    folder = options.build.resolve() / "mutants"
    if "GWNAT_VM" in os.environ:
        return judge(options.names, folder)

    shutil.rmtree(folder / "tree", ignore_errors=True)
    for part in "kmod", "scripts":
        shutil.copytree(part, folder / "tree" / part, copy_function=shutil.copy)
    for file in "Kbuild", "dkms.conf":
        shutil.copy(file, folder / "tree")
    headers = subprocess.check_output(["scripts/kernel"], text=True).strip() + "/headers"
    for name in options.names:
        print("Building", name, flush=True)
        build(name, folder, headers)
    return subprocess.call(["scripts/vm", "-b", options.build, "-t", "3600", sys.executable,
                            *sys.argv])


if __name__ == "__main__":
    sys.exit(main())
