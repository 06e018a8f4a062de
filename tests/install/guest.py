"""A Debian machine in QEMU, in the gateway's place in the test network."""
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

from lib.gateway import Counters
from lib.network import INSIDE, PUBLIC, PUBLIC6, Network
from lib.wait import until

FIRMWARE = Path("/usr/share/OVMF")
MACS = {"eno1": "52:54:00:00:00:01", "eno2": "52:54:00:00:00:02"}

# Seconds that only a failing test waits. Emulation on a busy machine is slow.
BOOT, COMMAND, BUILD = 600, 180, 2400

# /vmlinuz is Debian's link to the kernel that was installed last.
GRUB = """
search --label root --set
linux /vmlinuz root=LABEL=root rw console=ttyS0 quiet mitigations=off cryptomgr.notests \
    fsck.mode=skip no_timer_check systemd.default_timeout_start_sec=600 \
    systemd.mask=systemd-binfmt.service systemd.mask=proc-sys-fs-binfmt_misc.automount
initrd /initrd.img
boot
"""


def has_kvm():
    flags = set(Path("/proc/cpuinfo").read_text().split())
    return os.access("/dev/kvm", os.R_OK | os.W_OK) and flags & {"vmx", "svm"}


class Guest(Network):
    """Its disk, in `folder`, is an overlay on `base`. Commands come by SSH from the outside."""

    def __init__(self, image, base, folder, secure_boot=False):
        super().__init__()
        self._image, self.folder, self._secure_boot = image, folder, secure_boot
        self._qemu, self._read_to = None, 0
        self._log = self.enter_context((folder / "commands.log").open("w", buffering=1))
        self._console = self.enter_context((folder / "console.log").open("w"))
        subprocess.run(["qemu-img", "create", "-qf", "qcow2", "-F", base.suffix[1:], "-b", base,
                        folder / "disk.qcow2"], check=True)
        shutil.copy(FIRMWARE / f"OVMF_VARS_4M{'.ms' * secure_boot}.fd", folder / "vars.fd")
        shutil.copytree(image / "efi", folder / "efi")
        (folder / "efi/EFI/debian").mkdir()
        (folder / "efi/EFI/debian/grub.cfg").write_text(GRUB)
        self._plug_in()

    def _plug_in(self):
        """Leaves the gateway host as two cables, each ending in a tap."""
        self.gateway.set_sysctls({"net.ipv6.conf.all.disable_ipv6": 1})
        for name in MACS:
            self.gateway.run(f"ip tuntap add tap-{name} mode tap")
            self.gateway.ip(f"addr flush dev {name}",
                            f"link add br-{name} up type bridge mcast_snooping 0",
                            f"link set {name} master br-{name}",
                            f"link set tap-{name} master br-{name} up")
        # Probes must reach the guest from the first moment, without waiting for ARP.
        for host, address, name in ((self.outside, PUBLIC, "eno1"), (self.outside, PUBLIC6, "eno1"),
                                    (self.node, INSIDE, "eno2")):
            host.ip(f"neigh replace {address} lladdr {MACS[name]} dev eth0 nud permanent")

    def _qemu_command(self):
        # One emulated CPU: see -p in scripts/vm.
        command = ["qemu-system-x86_64", "-nodefaults", "-no-reboot", "-display", "none",
                   "-serial", "stdio"]
        command += "-accel kvm -cpu host -smp 2".split() if has_kvm() else [
            "-accel", "tcg", "-cpu", "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdrand,-svm"]
        if self._secure_boot:
            command += ["-global", "driver=cfi.pflash01,property=secure,value=on"]
        code = FIRMWARE / f"OVMF_CODE_4M{'.ms' * self._secure_boot}.fd"
        command += ["-m", "1536", "-machine", f"q35,smm={'on' if self._secure_boot else 'off'}",
                    "-drive", f"if=pflash,format=raw,readonly=on,file={code}",
                    "-drive", "if=pflash,format=raw,file=vars.fd",
                    "-drive", "if=none,id=efi,format=raw,readonly=on,file=fat:efi",
                    "-device", "virtio-blk-pci,drive=efi,bootindex=0",
                    "-drive", "if=none,id=disk,format=qcow2,cache=unsafe,file=disk.qcow2",
                    "-device", "virtio-blk-pci,drive=disk,bootindex=1"]
        for name, mac in MACS.items():
            command += ["-netdev", f"tap,id={name},ifname=tap-{name},script=no,downscript=no",
                        "-device", f"virtio-net-pci,netdev={name},mac={mac},romfile="]
        return command

    def _power_on(self):
        self._read_to = len(self._console_text())
        self._qemu = self.gateway.spawn(self._qemu_command(), cwd=self.folder, bufsize=0,
                                        stdin=subprocess.PIPE, stdout=self._console,
                                        stderr=subprocess.STDOUT)

    def boot(self):
        def answers():
            assert self._qemu.poll() is None, f"QEMU ended:\n{self._console_text()[-2000:]}"
            time.sleep(1)
            return self._ssh("true").returncode == 0
        self._power_on()
        until(answers, "the guest to answer SSH", BOOT)
        self.run("systemctl is-system-running --wait", status=None, timeout=BOOT)

    def shut_down(self):
        self.run("systemctl reboot", status=None)
        self._qemu.wait(BOOT)

    def reboot(self, at_console=None):
        """In a new QEMU: after a reset, an emulated guest ran for minutes without coming up."""
        self.shut_down()
        if at_console:
            self._power_on()
            at_console(self)
            self._qemu.wait(BOOT)
        self.boot()

    def _console_text(self):
        return Path(self._console.name).read_text(errors="replace")

    def answer(self, prompt, *keys):
        """Waits for the console to show `prompt`, then types."""
        until(lambda: prompt in self._console_text()[self._read_to:], repr(prompt), BOOT)
        self._read_to = self._console_text().index(prompt, self._read_to) + len(prompt)
        for key in keys:
            time.sleep(0.5)
            self._qemu.stdin.write(key.encode())

    def _ssh(self, script, timeout=COMMAND, data=b""):
        options = ("BatchMode=yes", "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null",
                   "LogLevel=error", "ConnectTimeout=30", "ServerAliveInterval=20")
        with self.outside.namespace.entered():
            done = subprocess.run(
                ["ssh", "-F", "none", "-i", self._image / "key", *(f"-o{o}" for o in options),
                 f"root@{PUBLIC}", f"set -e\n{script}"],
                input=data, timeout=timeout, capture_output=True)
        done.stdout, done.stderr = (s.decode(errors="replace") for s in (done.stdout, done.stderr))
        return done

    def run(self, script, status=0, **options):
        """Runs shell commands as root, up to the first that fails. Returns all they printed."""
        print(f"{time.strftime('%T')} # {script.strip()}", file=self._log)
        done = self._ssh(f"exec 2>&1\n{script}", **options)
        output = done.stdout + done.stderr
        print(f"{output}{time.strftime('%T')} exit {done.returncode}\n", file=self._log)
        assert status in (None, done.returncode), (
            f"exit status {done.returncode}, not {status}, from:\n{script}\n{output[-3000:]}")
        return output

    def put(self, folder, files):
        archive = subprocess.check_output(["tar", "-cC", files[0].parent, *(f.name for f in files)])
        self.run(f"mkdir -p {folder}; tar -xC {folder}", data=archive)

    def json(self, command, **options):
        return json.loads(self.run(f"gwctl {command} --json", **options))

    def status(self):
        return self.json("status", status=None)

    def counters(self):
        return Counters.from_json(self.json("counters"))
