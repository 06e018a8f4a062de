"""Runs firewalld's own test suite against the bridge: see docs/contributing/firewalld-suite.md."""
import argparse
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
GROUP_SECONDS = 900
GROUP = re.compile(r"^#AT_START_(\d+)\n.*?^#AT_STOP_\1\n", re.S | re.M)
CHECK = re.compile(r"^\( \$at_check_trace; (.*?)\n\) >>.*?^\$at_failed && at_fn_log_failure",
                   re.S | re.M)
# What only firewalld's own insides could answer: its ruleset, its log and the XML that it writes.
LEFT_OUT = re.compile(r"""nft\ (\$NFT_NUMERIC_ARGS\ )?\ *list\ | \$IP6?TABLES\ -w | \$IPSET\ list
                          | ebtables\ --concurrent | ^grep\ 'iifname | firewalld\.log
                          | ^(cat|ls|grep)\ [^<>]*\.xml"?\ *$ | ^grep\ '<.*\.xml$""", re.X)


def adapt_check(check):
    """A failure is noted and the group goes on, so that one run shows all of them."""
    if LEFT_OUT.search(check[1].strip()):
        return ":"
    return check[0].rsplit("\n", 1)[0] + """
if $at_failed; then echo "^^^ FAILED"; echo failed >>"$SUITE_TALLY"
else echo passed >>"$SUITE_TALLY"; fi"""


def read_suite(suite):
    """The driver, and each group for the nftables back end as its title and adapted text."""
    text = (suite / "testsuite").read_text()
    listed = re.findall(r"^(?:at_help_all=\")?(\d+);([^;]*);([^;]*);nftables\b", text, re.M)
    bodies = {int(group[1]): group[0] for group in GROUP.finditer(text)}
    return text[:GROUP.search(text).start()], {
        int(number): (f"{place} {title}", CHECK.sub(adapt_check, bodies[int(number)]))
        for number, place, title in listed}


def run_group(options, driver, number, title, body):
    while options.pause_file and options.pause_file.exists():
        time.sleep(1)
    folder = options.build / "firewalld-suite" / str(number)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "testsuite").write_text(driver + body)
    (folder / "python").symlink_to(options.suite / "python")
    (folder / "tally").touch()
    with (folder / "log").open("w") as log:
        status = subprocess.run(
            ["timeout", "-s", "KILL", str(GROUP_SECONDS), "unshare",
             *(["--map-root-user"] if os.geteuid() else []), "--net", "--mount", "--pid", "--fork",
             "--kill-child", "--mount-proc", HERE / "sandbox", options.build / "bin",
             "bash", folder / "testsuite", "--verbose", str(number)],
            cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, check=False,
            env=dict(os.environ, SUITE_TALLY=str(folder / "tally"))).returncode
    tally = (folder / "tally").read_text().split()
    skipped = re.search(rf"^{number}\. .* skipped \(", (folder / "log").read_text(errors="replace"),
                        re.M)
    result = "FAILED" if status or "failed" in tally else "skipped" if skipped else "passed"
    print(f"{number:3} {result:7} {tally.count('failed'):3} of {len(tally):3} checks failed ",
          title, flush=True)
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=lambda path: Path(path).resolve(), required=True)
    parser.add_argument("--suite", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--pause-file", type=Path, help="no group starts while this exists")
    parser.add_argument("groups", type=int, nargs="*")
    options = parser.parse_args()
    driver, groups = read_suite(options.suite)
    if not groups or set(options.groups) - set(groups):
        sys.exit(f"the groups for the nftables back end are: {' '.join(map(str, groups))}")
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda number: run_group(options, driver, number, *groups[number]),
                                options.groups or groups))
    print(f"Of {len(results)} groups, {results.count('passed')} passed, "
          f"{results.count('FAILED')} failed and {results.count('skipped')} skipped themselves. "
          f"The logs are in {options.build}/firewalld-suite.")


main()
