"""A pytest plugin: one line for each test, teardown included, for run.py to count."""
TAG = "@result"

_phases = []


def pytest_report_teststatus(report):
    """Silences the dots, and keeps failures for pytest's own summary."""
    return ("error" if report.failed and report.when != "call" else report.outcome), "", ""


def pytest_runtest_logreport(report):
    _phases.append(report)


def pytest_runtest_logfinish(nodeid):
    outcomes = {phase.outcome for phase in _phases}
    outcome = next(worst for worst in ("failed", "skipped", "passed") if worst in outcomes)
    seconds = sum(phase.duration for phase in _phases)
    _phases.clear()
    print(TAG, outcome, f"{seconds:.1f}", nodeid.split("/", 2)[-1], flush=True)
