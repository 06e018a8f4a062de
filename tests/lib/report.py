"""A pytest plugin: one line for each test, teardown included, for run.py to count."""
from collections import defaultdict

TAG = "@result"

_phases = defaultdict(list)


def pytest_report_teststatus(report):
    """Silences the dots, and keeps failures for pytest's own summary."""
    return ("error" if report.failed and report.when != "call" else report.outcome), "", ""


def pytest_runtest_logreport(report):
    """A test ends with its teardown, or with a report that its worker died."""
    _phases[report.nodeid].append(report)
    if report.when in ("setup", "call"):
        return
    phases = _phases.pop(report.nodeid)
    outcomes = {phase.outcome for phase in phases}
    outcome = next(worst for worst in ("failed", "skipped", "passed") if worst in outcomes)
    seconds = sum(phase.duration for phase in phases)
    print(TAG, outcome, f"{seconds:.1f}", report.nodeid.split("/", 2)[-1], flush=True)
