"""Waiting for a condition, in place of sleeping."""
import os
import time

IN_VM = "GWNAT_VM" in os.environ
ON_DEBUG_KERNEL = IN_VM and os.uname().release.endswith("-debug")

# How long something that must happen may take. Only a failing test waits this long.
PATIENCE = 120 if ON_DEBUG_KERNEL else 30 if IN_VM else 10

# How long to listen before concluding that a packet was dropped. A veth delivers within the
# sender's system call, so this only has to cover a deferred softirq on a busy machine.
SILENCE = 0.5 if IN_VM else 0.2


def until(condition, what, timeout=PATIENCE):
    """Returns the first true result of condition(), or fails naming `what`."""
    deadline = time.monotonic() + timeout
    pause = 0.002
    while True:
        last_try = time.monotonic() > deadline
        if result := condition():
            return result
        if last_try:
            raise AssertionError(f"waited {timeout} s for {what}")
        time.sleep(pause)
        pause = min(2 * pause, 0.05)
