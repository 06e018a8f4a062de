"""
Shows that the module's tests bite. Each mutant lacks one guard, and the tests named beside it must
fail on it. One build holds them all, and a module parameter picks one. `make test-mutants` calls
this.
"""
import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from vm.mutations import MUTATIONS, REPEATED

TESTS_FAILED, GUEST_DIED = 1, 125
UNDER_WAY = "under way"
NUMBERS = {name: number for number, name in enumerate(MUTATIONS, 1)}


def mutate(kmod):
    originals = {file: (kmod / file).read_text() for file, *_ in MUTATIONS.values()}
    for name, (file, old, new, _) in MUTATIONS.items():
        count = originals[file].count(old)
        assert count == 1 or name in REPEATED, f"{name}: {file} has {count} of {old!r}"
        text = (kmod / file).read_text()
        (kmod / file).write_text(
            text.replace(old, f"(gwnat_mutant == {NUMBERS[name]} ? ({new}) : ({old}))"))
    for file, line in (("compat/config.h", "extern int gwnat_mutant;"),
                       ("main.c", "int gwnat_mutant; module_param(gwnat_mutant, int, 0);")):
        with (kmod / file).open("a") as source:
            print(line, file=source)


def build(folder):
    shutil.rmtree(folder, ignore_errors=True)
    for part in "kmod", "scripts":
        shutil.copytree(part, folder / part, copy_function=shutil.copy)
    for file in "Kbuild", "dkms.conf":
        shutil.copy(file, folder)
    mutate(folder / "kmod")
    headers = subprocess.check_output(["scripts/kernel"], text=True).strip() + "/headers"
    built = subprocess.check_output(
        [folder / "scripts/build-module", headers, folder / "out", "KCFLAGS=-w"], text=True)
    shutil.copy(built.strip(), folder)


def run_tests(folder, number, tests):
    subprocess.run(["rmmod", "gwnat"], stderr=subprocess.DEVNULL)
    subprocess.run(["insmod", folder / "gwnat.ko", f"gwnat_mutant={number}"], check=True)
    child = os.fork()
    if not child:
        file, pattern = tests.split(": ")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        os._exit(pytest.main(["-x", "--tb=no", f"tests/vm/test_{file}.py", "-k", pattern]))
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def judge(names, folder, verdicts):
    """That each test passes without its mutant is for `make test` to show. We try just one."""
    assert not run_tests(folder, 0, "guards_buffers: earlier_layers"), "the control failed"
    for name in names:
        (verdicts / name).write_text(UNDER_WAY)
        status = run_tests(folder, NUMBERS[name], MUTATIONS[name][-1])
        report(verdicts, name, "caught" if status == TESTS_FAILED else "SURVIVED")


def report(verdicts, name, verdict):
    print(f"{verdict:9}{name}", flush=True)
    (verdicts / name).write_text(verdict)


def judge_all(options, folder):
    """A mutant that kills the guest is caught too, and the rest get a new one."""
    verdicts = folder / "verdicts"
    while names := [name for name in options.names if not (verdicts / name).exists()]:
        status = subprocess.call(["scripts/vm", "-b", options.build, "-o", verdicts, "-t", "3600",
                                  "-a", "loglevel=0", sys.executable, sys.argv[0], options.build,
                                  *names])
        fatal = [file.name for file in verdicts.iterdir() if file.read_text() == UNDER_WAY]
        assert (status, len(fatal)) in ((0, 0), (GUEST_DIED, 1)), f"the guest exited with {status}"
        for name in fatal:
            report(verdicts, name, "crashed")
    survivors = sum(file.read_text() == "SURVIVED" for file in verdicts.iterdir())
    print(f"{len(options.names) - survivors} passed, {survivors} failed")
    return bool(survivors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("names", nargs="*", default=list(MUTATIONS))
    options = parser.parse_args()
    folder = options.build.resolve() / "mutants"
    if "GWNAT_VM" not in os.environ:
        build(folder)
        return judge_all(options, folder)
    return judge(options.names, folder, Path(os.environ["OUT"]))


if __name__ == "__main__":
    sys.exit(main())
