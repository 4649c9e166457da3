"""A real SLURM with a daemon for each of several nodes, on loopback, with all its state in one folder."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from helpers import wait_until

CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
SlurmdUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket,cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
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
FirstJobId={first_job}
TmpFS={folder}/tmp-%n
GresTypes=gpu
{nodes}
PartitionName=cpu Nodes=n1 Default=YES State=UP
PartitionName=gpu Nodes=n1 State=UP
PartitionName=hidden Nodes=n1 Hidden=YES State=UP
PartitionName=pair Nodes=n1,n2 State=UP
PartitionName=threads Nodes=threads State=UP
PartitionName=cores Nodes=cores State=UP
"""
NODES = {
    "n1": "CPUs=16 Gres=gpu:2",
    "n2": "CPUs=16",
    "threads": "CPUs=16 Sockets=1 CoresPerSocket=8 ThreadsPerCore=2",  # a site that counts hardware threads
    "cores": "CPUs=8 Sockets=1 CoresPerSocket=8 ThreadsPerCore=2",  # and one that counts cores
}


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


def drain():
    wait_until(lambda: not slurm("squeue", "--noheader", "--all"), seconds=120, interval=0.1)


def _configure(folder):
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(1 + len(NODES))]
        ports = [server.getsockname()[1] for server in servers]
    host = socket.gethostname().split(".")[0]
    nodes = "\n".join(
        f"NodeName={name} NodeHostname={host} NodeAddr=127.0.0.1 Port={port} RealMemory=8000 {shape}"
        for (name, shape), port in zip(NODES.items(), ports[1:], strict=True)
    )
    first_job = 1 + secrets.randbelow(10**7)  # MPICH names its shared memory by the job, and a killed rank's stays
    settings = CONFIGURATION.format(host=host, ports=ports, folder=folder, nodes=nodes, first_job=first_job)
    (folder / "slurm.conf").write_text(settings)
    for node in NODES:
        (folder / f"tmp-{node}").mkdir()
    (folder / "gres.conf").write_text("NodeName=n1 Name=gpu File=/dev/null\nNodeName=n1 Name=gpu File=/dev/zero\n")
    (folder / "cgroup.conf").write_text(f"CgroupPlugin=cgroup/v1\nCgroupAutomount=no\nCgroupMountpoint={folder}\n")
    (folder / "munge.key").write_bytes(os.urandom(128))
    (folder / "munge.key").chmod(0o600)


@contextmanager
def running_cluster():
    path = f"{os.environ['PATH']}:/usr/sbin"
    munged, slurmctld, slurmd = (shutil.which(name, path=path) for name in ("munged", "slurmctld", "slurmd"))
    if not (munged and slurmctld and slurmd) or os.geteuid():
        pytest.skip("needs SLURM, munge and root")
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        folder = Path(name)
        folder.chmod(0o755)
        _configure(folder)
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        files = [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed", "log")]
        commands = [[munged, "-F", "-f", f"--socket={folder}/munge.socket", *files], [slurmctld, "-D"]]
        commands += [[slurmd, "-D", "-N", node] for node in NODES]
        daemons = []
        with (folder / "daemons.log").open("w") as log:
            try:
                for command in commands:
                    daemons.append(subprocess.Popen(command, stdout=log, stderr=log))
                    wait_until((folder / "munge.socket").exists)
                wait_until(lambda: set(slurm("sinfo", "--noheader", "--format=%T").split()) == {"idle"})
                yield
                slurm("scancel", "--user=root")
                drain()
            finally:
                for daemon in reversed(daemons):
                    daemon.kill()
                    daemon.wait()
