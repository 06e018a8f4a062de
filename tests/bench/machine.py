"""
Runs functions of the benchmarks in the VM. The host keeps a Machine; the guest runs this file, and
serves calls that come as lines of JSON on its second serial port.
"""
import argparse
import contextlib
import importlib
import json
import os
import socket
import subprocess
import sys
import time
import tty
from pathlib import Path

TIME_LIMIT = 86400


def option_parser(target, description):
    """For `make TARGET`, which passes the build and the kernel."""
    parser = argparse.ArgumentParser(prog=f"make {target} ARGS=", description=description)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--kernel", required=True, help=argparse.SUPPRESS)
    return parser


def check_names(parser, what, given, known):
    for name in set(given) - set(known):
        parser.error(f"no {what} {name!r}; there are: {', '.join(known)}")


class Machine(contextlib.ExitStack):
    def __init__(self, build, kernel, *vm_options, qemu=(), pass_fds=()):
        super().__init__()
        ours, theirs = socket.socketpair()
        qemu = ["-chardev", f"socket,id=calls,fd={theirs.fileno()}",
                "-device", "isa-serial,chardev=calls,index=1", *qemu]
        command = ["scripts/vm", "-b", build, "-k", kernel, "-t", TIME_LIMIT, *vm_options,
                   *(word for argument in qemu for word in ("-q", argument)),
                   "env", "PYTHONPATH=tests", sys.executable, "-um", __name__]
        with theirs:
            self.process = self.enter_context(subprocess.Popen(
                list(map(str, command)), pass_fds=[theirs.fileno(), *pass_fds]))
        self._port = self.enter_context(self.enter_context(ours).makefile("rw", buffering=1))
        self.callback(self._dismiss)
        self.release = self._answer()

    def _dismiss(self):
        with contextlib.suppress(OSError):
            print("null", file=self._port, flush=True)

    def _answer(self):
        line = self._port.readline()
        if not line:
            sys.exit("The VM stopped: its messages above say why.")
        return json.loads(line)

    def call(self, function, *arguments, **options):
        """`function` is MODULE.NAME, of this package."""
        print(json.dumps([function, arguments, options]), file=self._port, flush=True)
        return self._answer()


class Progress:
    def __init__(self, steps):
        self._steps, self._step, self._start = steps, 0, time.monotonic()

    def __call__(self, text):
        self._step += 1
        minutes, seconds = divmod(int(time.monotonic() - self._start), 60)
        print(f"[{self._step:2}/{self._steps} {minutes:2}:{seconds:02}] {text}\n", end="",
              file=sys.stderr, flush=True)


def serve():
    with Path("/dev/ttyS1").open("r+b", buffering=0) as port:
        tty.setraw(port)

        def answer(value):
            port.write(json.dumps(value).encode() + b"\n")

        answer(os.uname().release)
        while call := json.loads(port.readline()):
            function, arguments, options = call
            module, name = function.split(".")
            answer(getattr(importlib.import_module(f"bench.{module}"), name)(*arguments, **options))


if __name__ == "__main__":
    serve()
