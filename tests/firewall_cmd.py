"""
Runs the real firewall-cmd for each line of standard input, in a fresh child. Most of its time goes
into loading Python's modules, which this program does once. Lines and answers are JSON.
"""
import collections.abc
import json
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

PROGRAM = sys.argv[1]
CODE = compile(Path(PROGRAM).read_text(), PROGRAM, "exec")

collections.Callable = collections.abc.Callable  # for version 0.9, which had an older Python
for name in ("argparse", "gi.repository.GObject", "firewall.client", "firewall.command",
             "firewall.core.fw_nm"):
    import_module(name)

for line in sys.stdin:
    streams = tempfile.TemporaryFile(), tempfile.TemporaryFile()
    if not os.fork():
        for number, stream in enumerate(streams, 1):
            os.dup2(stream.fileno(), number)
        sys.argv = [PROGRAM, *json.loads(line)]
        exec(CODE, {"__name__": "__main__"})
        sys.exit()
    answer = [os.waitstatus_to_exitcode(os.wait()[1])]
    for stream in streams:
        stream.seek(0)
        answer.append(stream.read().decode(errors="backslashreplace"))
    print(json.dumps(answer), flush=True)
