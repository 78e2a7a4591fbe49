"""Run the workflow on a real one-node Slurm cluster: pytest tests/machines/slurm_check.py

It needs root, Debian's slurm-wlm and the `slurm` extra. It starts daemons of its own, with their
own key and ports, and stops them. The node's GPU is a stand-in that only Slurm sees.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from project import Project

SLURM_CONFIG = """
ClusterName=check
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}
SlurmdSpoolDir={home}
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
JobCompType=jobcomp/filetxt
JobCompLoc={home}/jobs
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000 Gres=gpu:1
PartitionName=cpu Nodes=ALL Default=YES
PartitionName=gpu Nodes=ALL
"""
# Each of the 100 steps takes a second until training is resumed. Slurm checks time limits twice a
# minute, so with a limit of one minute the first attempt is always killed.
STEP = "            bar.update()\n"
SLOW_STEP = STEP + "            __import__('time').sleep(float(not bar.initial))\n"


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def cluster(monkeypatch):
    """Start munge and Slurm, and yield the folder with their configuration and the job log."""
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        home.chmod(0o755)
        host = socket.gethostname().partition(".")[0]
        ports = [free_port(), free_port()]
        (home / "slurm.conf").write_text(SLURM_CONFIG.format(home=home, host=host, ports=ports))
        (home / "gres.conf").write_text("Name=gpu File=/dev/zero\n")
        monkeypatch.setenv("SLURM_CONF", str(home / "slurm.conf"))
        # The plugin drops SLURM_CONF inside a job, where srun would then look in /etc.
        srun = f'#!/bin/sh\nSLURM_CONF={home}/slurm.conf exec {shutil.which("srun")} "$@"\n'
        (home / "srun").write_text(srun)
        (home / "srun").chmod(0o755)
        monkeypatch.setenv("PATH", name, prepend=os.pathsep)
        subprocess.run(["mungekey", "--create", "--keyfile", home / "munge.key"], check=True)
        files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
        munge = ["munged", "--foreground", f"--socket={home}/munge.socket", *files]
        daemons = []
        try:
            for command in (munge, ["slurmctld", "-D"], ["slurmd", "-D"]):
                daemons.append(subprocess.Popen(command))
                time.sleep(2)
            assert "idle" in subprocess.check_output(["sinfo"], text=True)
            yield home
        finally:
            subprocess.run(["scancel", "--user", str(os.getuid())])
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()


def test_jobs_go_to_their_partitions_and_a_timed_out_training_resumes(
    cluster, tmp_path, tiny_encoder
):
    project = Project.toy(tmp_path / "project")
    project.edit("workflow/sentorder/models/training.py", STEP, SLOW_STEP)
    with project.params() as params:
        tiny = params["experiments"]["tiny"] | {"resources": {"threads": 1}}
        pair = {"encoder": str(tiny_encoder), "max_steps": 100, "checkpoint_steps": 5}
        one_minute = {"threads": 1, "train": {"minutes": 1}}
        params["experiments"] = {
            "tiny": tiny | {"train": {"pair": pair}, "resources": one_minute},
            "on_gpu": tiny | {"gpus": 1},
        }
    model = "data/on_gpu/models/bread/openers/sentorder.json"
    options = [
        "--workflow-profile=profiles/slurm",
        "--cores=64",
        "--slurm-init-seconds-before-status-checks=4",
        "--seconds-between-status-checks=3",
        "--slurm-status-command=squeue",  # this cluster has no job accounting
    ]
    project.run("snakemake", "all", model, *options)

    jobs = re.findall(r"JobState=(\w+) Partition=(\w+)", (cluster / "jobs").read_text())
    print(jobs)
    assert jobs.count(("COMPLETED", "gpu")) == 1
    assert jobs.count(("COMPLETED", "cpu")) >= 5
    assert [job for job in jobs if job[0] != "COMPLETED"] == [("TIMEOUT", "cpu")]
    log = project.folder / "logs/tiny/train_scorer/bread/pair.log"
    assert int(re.search(r"Resuming from the checkpoint at step (\d+)", log.read_text())[1]) >= 5
    (trained,) = json.loads(project.read("results/tiny/provenance.json"))["stages"]["train"]
    assert trained["jobs"] == 2
    assert trained["seconds"] >= 30
    assert "--workflow-profile" in trained["command"]
