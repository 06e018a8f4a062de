"""Calls into the VM from several threads, each with a VM of its own."""
import threading
from collections import defaultdict


class Pool:
    """`boot` makes a Machine. Instruction counts do not depend on what else the host is doing."""

    def __init__(self, boot):
        self.results, self.release = {}, None
        self._boot, self._machines, self._locks = boot, {}, defaultdict(threading.Lock)

    def _machine(self):
        thread = threading.get_ident()
        if thread not in self._machines:
            self._machines[thread] = self._boot()
            self.release = self._machines[thread].release
        return self._machines[thread]

    def call(self, function, *arguments, **options):
        """As Machine's, but a call that was made before is not made again."""
        key = " ".join([function, *map(str, arguments), *(f"{k}={v}" for k, v in options.items())])
        with self._locks[key]:
            if key not in self.results:
                self.results[key] = self._machine().call(function, *arguments, **options)
        return self.results[key]

    def power_off(self):
        """This thread's next call finds a VM that has just booted."""
        if machine := self._machines.pop(threading.get_ident(), None):
            machine.close()

    def close(self):
        while self._machines:
            self._machines.popitem()[1].close()
