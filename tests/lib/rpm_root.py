"""A scratch root that holds the RPMs, and a shell in it: in namespaces, or booted in a VM."""
import contextlib
import re
import shlex
import shutil
import socket
import subprocess
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
HELPERS = TOP / "tests/packaging"
VERSION = re.search(r'^PACKAGE_VERSION="(.*)"', (TOP / "dkms.conf").read_text(), re.MULTILINE)[1]
PATIENCE = 600

# Runs each line that it reads, and marks the end of the output.
SHELL = r"""
echo @@ 0
while read -r line; do
    eval "bash -euo pipefail -c $line" </dev/null >/tmp/output 2>&1
    status=$?
    cat /tmp/output
    printf '\n@@ %s\n' $status
done
"""

# The administrator is unconfined, as root is after a login.
SHELL_UNIT = """
[Service]
ExecStartPre=/bin/stty -F /dev/ttyS1 raw -echo
ExecStart=/bin/bash -c 'exec runcon unconfined_u:unconfined_r:unconfined_t:s0-s0:c0.c1023 \\
    bash /usr/local/bin/test-shell <>/dev/ttyS1 >&0'
Environment=HOME=/root
"""

KERNEL_ARGUMENTS = (
    "console=ttyS0 quiet panic=-1 mitigations=off tsc=reliable cryptomgr.notests security=selinux "
    # With no auditd, denials go to the kernel's log, which must lose none.
    "audit=1 audit_backlog_limit=8192 log_buf_len=4M sysctl.kernel.printk_ratelimit=0 "
    "systemd.mask=systemd-journald-audit.socket systemd.mask=getty.target "
    "systemd.mask=systemd-logind.service systemd.mask=systemd-udev-trigger.service "
    "systemd.default_timeout_start_sec=300 systemd.wants=test-shell.service")


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


class Shell:
    def __init__(self, connection):
        connection.settimeout(PATIENCE)
        self._stream = connection.makefile("rw", errors="replace")
        self._answer()

    def _answer(self):
        text = ""
        for line in self._stream:
            if line.startswith("@@ "):
                return int(line[3:]), text.strip()
            text += line
        raise EOFError(f"the shell has ended, after: {text}")

    def run(self, script, status=0):
        """Returns the output. A status of None accepts any."""
        self._stream.write(shlex.quote(script).replace("\n", "'$'\\n''") + "\n")
        self._stream.flush()
        actual, text = self._answer()
        assert status in (None, actual), f"{script}\nexited with {actual}:\n{text}"
        return text


class Root:
    """Release N of package NAME is /root/N/NAME.rpm in it."""

    def __init__(self, folder, build):
        self.folder, self.path = folder, folder / "root"
        self.kernel = Path(output(TOP / "scripts/kernel"))
        self.release = (self.kernel / "release").read_text().strip()
        self.modules = self.path / "usr/lib/modules" / self.release
        output("cp", "-a", "--reflink=auto", output(HELPERS / "make-root"), self.path)
        self.write("usr/local/bin/test-shell", SHELL)
        # Debian's rpm would keep its database in the home folder.
        self.write("etc/rpm/macros", "%_dbpath /var/lib/rpm\n")
        for release in "1", "2":
            (self.path / "root" / release).mkdir()
            for name in "gwnat", "gwnat-dkms", "gwnat-firewalld", "gwnat-selinux":
                [package] = (path for path in build.glob(f"rpm/{name}-{VERSION}-{release}.*rpm")
                             if not path.name.endswith(".src.rpm"))
                shutil.copy(package, self.path / "root" / release / f"{name}.rpm")
        self._stand_in_for_el()

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)

    def remove(self):
        shutil.rmtree(self.folder)

    def _stand_in_for_el(self):
        shutil.copy(HELPERS / "el-base.spec", self.path / "root")
        with self.entered() as shell:
            shell.run(r"""
                cd /root
                libraries=$(rpm -qp --requires 1/*.rpm | grep '^lib.*\.so' | sort -u | xargs)
                rpmbuild -bb --define "libraries $libraries" el-base.spec
                rpm -i rpmbuild/RPMS/noarch/el-base-*.rpm""")

    @contextlib.contextmanager
    def _running(self, command):
        """The command gets a socket as its standard input and output."""
        ours, theirs = socket.socketpair()
        with ours, subprocess.Popen(command, stdin=theirs, stdout=theirs) as process:
            theirs.close()
            try:
                yield Shell(ours)
            finally:
                process.kill()

    def entered(self):
        return self._running([HELPERS / "enter-root", self.path, "bash",
                              "/usr/local/bin/test-shell"])

    def booted(self, *arguments):
        self.write("etc/systemd/system/test-shell.service", SHELL_UNIT)
        (self.path / "tmp/output").unlink()  # it would have no label
        output(HELPERS / "make-disk", self.path, self.folder)
        has_kvm = not subprocess.run(TOP / "scripts/has-kvm").returncode
        return self._running([
            TOP / "scripts/qemu", "-accel", "kvm" if has_kvm else "tcg", "-m", "1024",
            "-cpu", "qemu64,+rdrand,-svm", "-nodefaults", "-nic", "none", "-display", "none",
            "-no-reboot", "-serial", f"file:{self.folder}/console", "-serial", "stdio",
            "-drive", f"file={self.folder}/disk.raw,format=raw,if=virtio,cache=unsafe",
            "-kernel", self.kernel / "vmlinuz", "-initrd", self.folder / "initramfs.cpio",
            "-append", " ".join([KERNEL_ARGUMENTS, *arguments])])
