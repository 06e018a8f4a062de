"""Debian's slurmctld on the gateway, and its slurmd on one node."""
import os
import subprocess

from .daemons import TOP, unpacked
from .wait import until

CONFIGURATION = """
ClusterName=test
SlurmctldHost={controller}({head.address})
SlurmUser=root
AuthType=auth/none
CredType=cred/none
PluginDir={plugins}
MailProg=/bin/true
ProctrackType=proctrack/pgid
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
NodeName=cn001 NodeAddr={node.address} CPUs=1 State=UNKNOWN
PartitionName=all Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""


class Slurm:
    def __init__(self, head, node, more_configuration, settings=""):
        root, self.head, self.folder = unpacked("slurm"), head, head.path("slurm")
        libraries = root / f"usr/lib/{os.uname().machine}-linux-gnu"
        self.folder.mkdir()
        for name in "slurmctld", "slurmd", "slurmstepd":  # each goes by its name
            (self.folder / name).symlink_to(root / f"usr/sbin/{name}-wlm")
        own = dict(SLURM_CONF=f"{self.folder}/slurm.conf",
                   LD_LIBRARY_PATH=f"{libraries}:{libraries}/slurm-wlm",
                   PATH=f"{root}/usr/bin:{self.folder}:{os.environ['PATH']}")
        self._environment = dict(os.environ, **own)
        (self.folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (self.folder / "slurm.conf").write_text(CONFIGURATION.format(
            controller=os.uname().nodename.split(".")[0], head=head, node=node, folder=self.folder,
            plugins=libraries / "slurm-wlm") + more_configuration.replace(
                "/usr/libexec/gwnat", f"{TOP}/packaging/slurm"))
        head.path("/etc/gwnat/slurm.conf").write_text(
            "".join(f"export {name}={value}\n" for name, value in own.items()) + settings)
        self.controller = self._start(head, "slurmctld -D -i")
        self._start(node, f"slurmd -D -N cn001 -d {self.folder}/slurmstepd")
        until(lambda: self.run("sinfo -h -o %t", status=None).stdout == "idle\n", "an idle node")

    def _start(self, host, command):
        return host.spawn(command, env=self._environment, stderr=subprocess.STDOUT)

    def run(self, command, **options):
        return self.head.run(command, env=self._environment, cwd=self.folder, **options)
