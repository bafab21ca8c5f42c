"""Dask workers that Slurm or PBS starts, through dask-jobqueue."""

import logging
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import dask
from distributed import Client, Scheduler, Security, SpecCluster

from ..errors import InputError
from .calls import Shared
from .cluster import SYSTEMS, Cluster
from .scheduler import DaskPool

# The import would replace the handler of Ctrl-C, and for that reason fail off the main thread.
with patch("signal.signal"):
    from dask_jobqueue.pbs import PBSJob
    from dask_jobqueue.slurm import SLURMJob

_JOBS: dict[str, Any] = {"slurm": SLURMJob, "pbs": PBSJob}
_LOOPBACK = "127.0.0.1"
_QUEUE_POLL_SECONDS = 10
_KEYS = ("ca_file", "cert", "key")


def batch_job(cluster: Cluster, scheduler: str, number: int, keys: Path) -> Any:
    """One job. dask-jobqueue quotes nothing in its script, so the paths are quoted here."""
    logs = cluster.logs.as_posix()
    log = f"{logs}/separation-%j.log" if cluster.system == "slurm" else f"{logs}/"
    return _JOBS[cluster.system](
        scheduler,
        name=f"separation-{number}",
        job_name="separation",
        queue=cluster.queue or None,
        account=cluster.account or None,
        walltime=cluster.wall_time,
        memory=cluster.memory,
        cores=cluster.cores,
        processes=cluster.cores,
        protocol="tls",
        python=shlex.quote(sys.executable),
        job_extra_directives=[f'-o "{log}"', f'-e "{log}"'],
        worker_extra_args=[
            *("--no-dashboard", "--dashboard-address", f"{_LOOPBACK}:0"),
            *(() if cluster.interface else ("--host", _LOOPBACK)),
            *(f"--tls-{name.replace('_', '-')}={shlex.quote(str(keys / name))}" for name in _KEYS),
        ],
    )


def _scheduler(interface: str, security: Security) -> SpecCluster:
    """A scheduler on a thread of this process. Its web server can't be left out, but is empty."""
    options = {
        **({"interface": interface} if interface else {"host": _LOOPBACK}),
        "protocol": "tls",
        "security": security,
        "dashboard": False,
        "dashboard_address": f"{_LOOPBACK}:0",
    }
    with dask.config.set({"distributed.scheduler.http.routes": []}):
        spec = {"cls": Scheduler, "options": options}
        return SpecCluster(scheduler=spec, security=security, silence_logs=logging.ERROR)


class BatchPool(DaskPool):
    """Submits the batch jobs, and cancels them at the end.

    Whoever reaches a Dask scheduler can run code as its owner, and clusters have many users.
    So every connection needs a TLS key that is made for the session.
    """

    def __init__(self, shared: Shared, cluster: Cluster) -> None:
        self.cluster, self.name = cluster, SYSTEMS[cluster.system]
        self.polled = time.monotonic()
        self.jobs: list[Any] = []
        if not shutil.which(command := _JOBS[cluster.system].submit_command):
            raise InputError(
                f"{self.name}'s command '{command}' was not found. "
                "Run this on a machine that can submit jobs."
            )
        with ExitStack() as stack:
            try:
                super().__init__(shared, self._start(stack))
            except (OSError, RuntimeError, ValueError) as error:
                reason = " ".join(str(error).rpartition("stderr:")[2].split())
                raise InputError(f"Can't start workers with {self.name}: {reason}") from error
            self.opened = stack.pop_all()

    def _start(self, stack: ExitStack) -> Client:
        cluster, security = self.cluster, Security.temporary()
        cluster.logs.mkdir(parents=True, exist_ok=True)
        keys = Path(stack.enter_context(TemporaryDirectory(prefix="keys-", dir=cluster.logs)))
        for name in _KEYS:
            (keys / name).write_text(security.get_tls_config_for_role("worker")[name])
        scheduler = stack.enter_context(_scheduler(cluster.interface, security))
        # One by one: a cluster that scales submits in the background and only logs a refusal.
        for number in range(cluster.jobs):
            job = batch_job(cluster, scheduler.scheduler_address, number, keys)
            scheduler.sync(job.start)
            stack.callback(scheduler.sync, job.close)
            self.jobs.append(job)
        client = Client(scheduler, set_as_default=False)
        stack.callback(client.close)
        return client

    def without_workers(self, seconds: float) -> None:
        if time.monotonic() - self.polled < _QUEUE_POLL_SECONDS:
            return
        self.polled = time.monotonic()
        if not any(self._is_queued(job.job_id) for job in self.jobs):
            hint = " For jobs on other machines, name the network interface that leads to them."
            raise InputError(
                f"The {self.name} jobs ended before the work was done. They may have reached "
                f"their wall time or memory; their logs are in {self.cluster.logs}."
                + ("" if self.cluster.interface else hint)
            )

    def _is_queued(self, job: str) -> bool:
        """Whether the job is waiting or running. A batch system that doesn't answer says yes."""
        command = ["squeue", "-h", "-j"] if self.cluster.system == "slurm" else ["qstat"]
        answer = subprocess.run([*command, job], capture_output=True, text=True, check=False)
        if answer.returncode:
            gone = ("invalid job id", "unknown job id", "job has finished")
            return not any(words in answer.stderr.lower() for words in gone)
        return bool(answer.stdout.strip())

    def close(self) -> None:
        self.opened.close()
