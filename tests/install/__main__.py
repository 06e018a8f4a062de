"""Runs the steps, each in a process of its own, and as many at once as there are CPUs."""
import argparse
import contextlib
import multiprocessing
import os
import queue
import shutil
import sys
import textwrap
import time
import traceback
from pathlib import Path

from . import life, companions  # noqa: F401 (they register the steps)
from .guest import Guest
from .steps import STEPS

PARENTS = {step.parent for step in STEPS.values()}


def folder_of(name):
    return options.build / "install" / name


def is_checkpoint(name):
    mark, disk = folder_of(name) / "finished", options.image / "disk.raw"
    return mark.exists() and mark.stat().st_mtime > disk.stat().st_mtime


def packages(revision, names=("gwnat", "gwnat-dkms")):
    found = [sorted((options.build / "deb").glob(f"{name}_*-{revision}_*.deb"),
                    key=os.path.getmtime) for name in names]
    assert all(found), f"packages are missing; run: make deb DEB_REVISION={revision}"
    return [debs[-1] for debs in found]


def run_step(name):
    """Returns the name, and whether each check passed."""
    step, folder, results = STEPS[name], folder_of(name), []

    def report(passed, title):
        results.append(passed)
        detail = "" if passed else textwrap.indent(
            f"{traceback.format_exc()}The logs are in {folder}\n", "    ")
        print(f"{'ok  ' if passed else 'FAIL'} {time.monotonic() - start:5.0f} s  "
              f"{name}: {title}\n{detail}", end="", flush=True)

    @contextlib.contextmanager
    def check(title):
        try:
            yield
        except Exception:
            report(False, title)
        else:
            report(True, title)

    try:
        assert not step.parent or is_checkpoint(step.parent), f"step {step.parent} did not finish"
        folder.mkdir(parents=True)
        base = folder_of(step.parent) / "disk.qcow2" if step.parent else options.image / "disk.raw"
        with Guest(options.image, base, folder, step.secure_boot) as guest:
            step.function(guest, check, packages)
            if name in PARENTS:
                guest.shut_down()
                (folder / "finished").touch()
    except Exception:
        report(False, "the step runs to its end")
    return name, results


def discard(name):
    """A new disk makes the overlays on it worthless."""
    shutil.rmtree(folder_of(name), ignore_errors=True)
    for child, step in STEPS.items():
        if step.parent == name:
            discard(child)


def plan(names):
    """The steps asked for, and those of their ancestors that left no checkpoint."""
    for name in names:
        discard(name)
    wanted = set(names)
    for name in reversed(STEPS):
        parent = STEPS[name].parent
        if name in wanted and parent and not is_checkpoint(parent):
            discard(parent)
            wanted.add(parent)
    return [name for name in STEPS if name in wanted]


def run(names):
    finished, results = queue.Queue(), []
    with multiprocessing.get_context("fork").Pool(options.jobs, maxtasksperchild=1) as pool:
        def launch(ready):
            # Parents first, since others wait for them.
            for name in sorted(ready, key=lambda name: name not in PARENTS):
                pool.apply_async(run_step, [name], callback=finished.put)

        launch(name for name in names if STEPS[name].parent not in names)
        for _ in names:
            parent, outcomes = finished.get()
            results += outcomes
            launch(name for name in names if STEPS[name].parent == parent)
    return results


parser = argparse.ArgumentParser(prog="install", description=__doc__)
parser.add_argument("--build", type=lambda path: Path(path).resolve(), required=True)
parser.add_argument("--image", type=Path, required=True)
parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
parser.add_argument("steps", nargs="*", help=" ".join(STEPS))
options = parser.parse_args()
if unknown := set(options.steps) - set(STEPS):
    parser.error(f"no step {unknown.pop()}; the steps are: {' '.join(STEPS)}")
start = time.monotonic()
results = run(plan(options.steps or list(STEPS)))
print(f"{results.count(True)} passed, {results.count(False)} failed")
sys.exit(not all(results))
