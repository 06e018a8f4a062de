"""Runs the suites side by side, names each test, and ends with one total. `make test` calls it."""
import argparse
import math
import os
import re
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from lib.nics import ALL_CABLES
from lib.reference import keep, record_of
from lib.report import TAG

PYTEST = [sys.executable, "-m", "pytest"]
# A guest needs no plugin, and the search for them is slow.
GUEST_PYTEST = ["env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", *PYTEST]
# Closing a packet socket or a namespace waits for an RCU grace period.
QUICK_VM = ["scripts/vm", "-a", "rcupdate.rcu_expedited=1"]
TESTS_WORTH_A_BOOT = 40
PYTEST_FOUND_NOTHING = 5
PYTEST_TOTAL = re.compile(r"^(\d+ \w+(, )?)+ in [\d.]+s.*\n", re.MULTILINE)
CMOCKA_RESULT = re.compile(r"^\[ +(OK|FAILED|SKIPPED) +\] (\w+)$", re.MULTILINE)
CMOCKA_OUTCOMES = {"OK": "passed", "FAILED": "failed", "SKIPPED": "skipped"}
TIME_LIMIT = "3600"  # seconds for one program or one boot
DEBUG_TIME_LIMIT = "14400"
CPUS = len(os.sched_getaffinity(0))
WITH_TIME_LIMIT = ["timeout", "--foreground", TIME_LIMIT]


class Tally:
    def __init__(self):
        self.counts = Counter()
        self.failures = []
        self._lock = threading.Lock()

    def record(self, suite, outcome, name, seconds=None):
        word = "ok" if outcome == "passed" else outcome.upper()
        line = f"{word:7} {suite:8} {name}"
        with self._lock:
            self.counts[outcome] += 1
            if outcome == "failed":
                self.failures.append(line)
            print(line + (f" ({seconds} s)" if seconds else ""), flush=True)

    def close(self, suite, what, status, outcomes, output):
        """A program that fails outside any test, by a crash or a leak, counts as a failure."""
        if status and "failed" not in outcomes:
            self.record(suite, "failed", f"{what} exited with {status}")
        if status or "failed" in outcomes:
            with self._lock:
                print(f"\n{suite}: {what}\n{output}", flush=True)

    def total(self):
        skipped = f", {self.counts['skipped']} skipped" if self.counts["skipped"] else ""
        return f"{self.counts['passed']} passed, {self.counts['failed']} failed{skipped}"


def run_cmocka(tally, program, match):
    """A cmocka program is quick, so it runs whole and the pattern only picks what is counted."""
    done = subprocess.run([*WITH_TIME_LIMIT, program], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="backslashreplace")
    results = {f"{program.name}::{name}": CMOCKA_OUTCOMES[word]
               for word, name in CMOCKA_RESULT.findall(done.stdout)}
    chosen = {name: outcome for name, outcome in results.items() if match.lower() in name.lower()}
    for name, outcome in chosen.items():
        tally.record("unit", outcome, name)
    if chosen or match.lower() in program.name:
        tally.close("unit", program.name, done.returncode, chosen.values(), done.stdout)


def run_pytest(tally, suite, command):
    outcomes, output = set(), ""
    with subprocess.Popen([*command, "-q", "--tagged"], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="backslashreplace") as child:
        for line in child.stdout:
            if line.startswith(TAG):
                _, outcome, seconds, name = line.rstrip().split(maxsplit=3)
                outcomes.add(outcome)
                tally.record(suite, outcome, name, seconds)
            else:
                output += line
    status = 0 if child.returncode == PYTEST_FOUND_NOTHING else child.returncode
    tally.close(suite, "pytest", status, outcomes, PYTEST_TOTAL.sub("", output))


def unit_jobs(tally, options):
    for source in sorted(Path("tests/unit").glob("test_*.c")):
        yield partial(run_cmocka, tally, options.build / "asan/tests" / source.stem, options.match)


def selection(suite, options, *marks):
    """The arguments that make pytest pick these tests."""
    marks = [*marks, *["quick"] * options.quick]
    return [f"tests/{suite}", "-k", options.match, "-m", " and ".join(marks)]


def count_tests(chosen):
    """Collecting here saves a needless boot, and compiles the tests once, outside the emulator."""
    listing = subprocess.run([*PYTEST, *chosen, "--collect-only", "-q", "--tagged"],
                             env=dict(os.environ, PYTHONDONTWRITEBYTECODE=""),
                             capture_output=True, text=True)
    # One job is left to report a file that does not load.
    return 0 if listing.returncode == PYTEST_FOUND_NOTHING else listing.stdout.count("::") or 1


def net_jobs(tally, options):
    chosen = selection("net", options)
    # These tests mostly wait, so several share a CPU.
    if workers := min(count_tests(chosen), CPUS * (2 if "vm" in options.suites else 3)):
        yield partial(run_pytest, tally, "net",
                      [*WITH_TIME_LIMIT, *PYTEST, *chosen, f"--build={options.build}",
                       f"--numprocesses={workers}"])


def guest_jobs(tally, options, suite, kernel, launcher, *marks, most=1):
    """Spreads the tests that have these marks over no more than `most` guests."""
    chosen = selection(suite, options, *marks, *["not reference"] * options.references_hold)
    guests = min(most, math.ceil(count_tests(chosen) / TESTS_WORTH_A_BOOT))
    limit = DEBUG_TIME_LIMIT if kernel == "debug" else TIME_LIMIT
    for guest in range(1, guests + 1):
        yield partial(run_pytest, tally, f"{suite}-{Path(kernel).name}",
                      [*launcher, "-k", kernel, "-b", options.build, "-t", limit,
                       *GUEST_PYTEST, *chosen, f"--shard={guest}/{guests}"])


def vm_jobs(tally, options):
    """setup.cfg explains the marks, and scripts/vm the flags."""
    for kernel in options.older_kernels:
        yield from guest_jobs(tally, options, "vm", kernel, [*QUICK_VM, "-s"], "by_kernel")
    for kernel in options.kernels:
        jobs = partial(guest_jobs, tally, options, "vm", kernel)
        if kernel == "debug":
            yield from jobs(["scripts/vm"], "not timed", most=CPUS)
            yield from jobs(["scripts/vm", "-S"], "timed")
        else:
            yield from jobs([*QUICK_VM, "-s"], "not timed", "not races", most=CPUS)
            yield from jobs([*QUICK_VM, "-S"], "timed")
            yield from jobs(QUICK_VM, "not timed", "races")


def debug_jobs(tally, options):
    for kernel in options.kernels:
        yield from guest_jobs(tally, options, "debug", kernel, ["scripts/vm", "-a", "kmemleak=on"])


def driver_jobs(tally, options):
    for kernel in options.kernels:
        yield from guest_jobs(tally, options, "drivers", kernel,
                              ["scripts/vm-nics", *ALL_CABLES, "--"])


# In the order in which they start.
SUITES = {"net": net_jobs, "vm": vm_jobs, "drivers": driver_jobs, "debug": debug_jobs,
          "unit": unit_jobs}


def jobs_at_once(options):
    """A job sleeps for much of its time. But a guest with parallel CPUs needs real ones."""
    parallel = "debug" in options.kernels or {"drivers", "debug"} & set(options.suites)
    return CPUS if parallel else CPUS + 3


def references_record(options):
    """Only a whole run on the usual kernels has one."""
    if options.match or options.quick or not options.older_kernels or "vm" not in options.suites:
        return None
    kernels = [subprocess.check_output(["scripts/kernel", kernel], text=True).strip()
               for kernel in options.kernels + options.older_kernels]
    return record_of("references", *(Path(kernel, "release") for kernel in kernels),
                     *sorted(Path("tests/vm").glob("*.py")))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--suites", nargs="+", choices=SUITES, required=True)
    parser.add_argument("--kernels", nargs="+", required=True)
    parser.add_argument("--older-kernels", nargs="*", default=[],
                        help="these run only the vm tests that are marked by_kernel")
    parser.add_argument("--match", default="")
    parser.add_argument("--quick", action="store_true",
                        help="only the unit tests, and the tests that are marked quick")
    options = parser.parse_args()

    record = references_record(options)
    options.references_hold = bool(record and record.exists())
    tally = Tally()
    jobs = (job for name, suite in SUITES.items() if name in options.suites
            for job in suite(tally, options))
    with ThreadPoolExecutor(jobs_at_once(options)) as pool:
        for future in [pool.submit(job) for job in jobs]:
            future.result()

    if record and not tally.failures:
        keep(record, "passed")
    if not tally.counts:
        print(f"No test's name matches {options.match!r}")
    print("", *tally.failures, tally.total(), sep="\n")
    return bool(tally.failures) or not tally.counts["passed"]


if __name__ == "__main__":
    sys.exit(main())
