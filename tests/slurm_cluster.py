"""A real one-node SLURM with two partitions, on loopback, with all its state in one folder."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from helpers import wait_until

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
SlurmdUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket,cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=256
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
KillWait=5
GresTypes=gpu
NodeName=n1 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=16 RealMemory=8000 Gres=gpu:1
PartitionName=cpu Nodes=n1 Default=YES State=UP
PartitionName=gpu Nodes=n1 State=UP
"""


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


@contextmanager
def running_cluster():
    path = f"{os.environ['PATH']}:/usr/sbin"
    programs = [shutil.which(name, path=path) for name in ("munged", "slurmctld", "slurmd")]
    if not all(programs) or os.geteuid():
        pytest.skip("needs SLURM, munge and root")
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder = Path(name)
        folder.chmod(0o755)
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            ports = [server.getsockname()[1] for server in (one, other)]
        host = socket.gethostname().split(".")[0]
        (folder / "slurm.conf").write_text(CONFIGURATION.format(host=host, ports=ports, folder=folder))
        (folder / "gres.conf").write_text("Name=gpu File=/dev/null\n")
        (folder / "cgroup.conf").write_text(f"CgroupPlugin=cgroup/v1\nCgroupAutomount=no\nCgroupMountpoint={folder}\n")
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "munge.key").chmod(0o600)
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed", "log")]
        daemons = []
        with (folder / "daemons.log").open("w") as log:
            try:
                for program, flags in zip(
                    programs,
                    (["-F", "-f", f"--socket={folder}/munge.socket", *files], ["-D"], ["-D", "-N", "n1"]),
                    strict=True,
                ):
                    daemons.append(subprocess.Popen([program, *flags], stdout=log, stderr=log))
                    wait_until((folder / "munge.socket").exists)
                wait_until(lambda: "idle" in slurm("sinfo", "--noheader", "--format=%T").split())
                yield
                slurm("scancel", "--user=root")
                wait_until(lambda: not slurm("squeue", "--noheader"))
            finally:
                for daemon in reversed(daemons):
                    daemon.kill()
                    daemon.wait()
