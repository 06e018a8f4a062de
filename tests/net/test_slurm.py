"""The shipped prolog and epilog, under the real Slurm, set up as the manual says."""
import datetime
import time

from lib.network import SERVER
from lib.page import Page
from lib.slurm import Slurm
from lib.traffic import probe
from lib.wait import until

PAGE = Page("tasks/let-jobs-out")
# It reports by its output whether it got out.
JOB = f"#!/bin/bash\n(echo >/dev/tcp/{SERVER}/8080) 2>/dev/null && echo out || echo refused\n"


def test_only_a_job_that_asks_gets_out_and_never_for_ever(network, node, outside):
    head = network.gateway
    head.replace_file("/etc/hosts", f"127.0.0.1 localhost\n{node.address} cn001\n")
    head.start_masquerading()
    head.gwctl("zone add internal --service cluster-head")
    head.run(["sh", "-ec", PAGE.commands("Close the way, except for a set")])
    [(_, lines)] = [block for block in PAGE.blocks("Connect Slurm") if block[0] == "ini"]
    slurm = Slurm(head, node, lines, "LONGEST=4\n")
    outside.listen("tcp", port=8080)
    (slurm.folder / "job.sh").write_text(JOB)

    asking = PAGE.line("Connect Slurm", "sbatch").replace("sbatch", "sbatch --time=10")
    for command in asking, "sbatch job.sh":
        slurm.run(command)
    outputs = [slurm.folder / f"slurm-{job}.out" for job in (1, 2)]
    until(lambda: all(file.exists() and file.read_text() for file in outputs), "the jobs", 60)
    assert [file.read_text() for file in outputs] == ["out\n", "refused\n"]

    slurm.run("sbatch --licenses=internet:1 --time=1-02:03:00 --wrap 'sleep 20'")
    [grant] = until(lambda: head.json("grants")["grants"], "the third job's grant")
    left = datetime.datetime.fromisoformat(grant["expires"]).timestamp() - time.time()
    assert grant["label"] == "3" and abs(left - (86400 + 7380 + 300)) < 30
    slurm.run("scancel 3")
    until(lambda: not head.ask("grants")["grants"], "the epilog")

    slurm.run("sbatch --licenses=internet --wrap 'sleep 2'")
    until(lambda: head.ask("grants")["grants"], "the fourth job's grant")
    slurm.controller.kill()
    assert probe(node, outside, SERVER, 80) == "accept"
    until(lambda: probe(node, outside, SERVER, 80) == "reject", "the timeout")


def test_a_grant_by_hand(network, node, outside):
    head = network.gateway
    head.replace_file("/etc/hosts", "".join(f"10.141.0.{n} cn00{n}\n" for n in range(1, 9)))
    head.start_masquerading()
    head.run(["sh", "-ec", PAGE.commands("Close the way, except for a set")])
    for command, verdict in zip(PAGE.commands("Grant by hand").splitlines(),
                                ["accept", "accept", "reject"], strict=True):
        head.run(["sh", "-ec", command])
        assert probe(node, outside, SERVER, 80) == verdict
