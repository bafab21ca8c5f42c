"""Dask workers that Slurm or PBS starts, through dask-jobqueue."""

import shlex
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

from distributed import Client

from ..errors import InputError
from .calls import Shared
from .cluster import SYSTEMS, Cluster
from .scheduler import DaskPool

# The import would replace the handler of Ctrl-C, and for that reason fail off the main thread.
with patch("signal.signal"):
    from dask_jobqueue import PBSCluster, SLURMCluster

_KINDS = {"slurm": SLURMCluster, "pbs": PBSCluster}
_LOOPBACK = "127.0.0.1"
_QUEUE_POLL_SECONDS = 10


def job_options(cluster: Cluster) -> dict[str, Any]:
    """dask-jobqueue's options for a job script. It quotes nothing, so paths are quoted here."""
    logs = cluster.logs.as_posix()
    log = f"{logs}/separation-%j.log" if cluster.system == "slurm" else f"{logs}/"
    return {
        "job_name": "separation",
        "queue": cluster.queue or None,
        "account": cluster.account or None,
        "walltime": cluster.wall_time,
        "memory": cluster.memory,
        "cores": cluster.cores,
        "processes": cluster.cores,
        "python": shlex.quote(sys.executable),
        "job_extra_directives": [f'-o "{log}"', f'-e "{log}"'],
        "worker_extra_args": [
            *("--no-dashboard", "--dashboard-address", f"{_LOOPBACK}:0"),
            *(() if cluster.interface else ("--host", _LOOPBACK)),
        ],
    }


def job_class(system: str) -> type:
    """dask-jobqueue's job, with the paths of the session's keys quoted."""

    class Job(_KINDS[system].job_cls):  # type: ignore[misc, name-defined]
        def __init__(self, *args: Any, security: Any = None, **options: Any) -> None:
            keys = security.get_tls_config_for_role("worker") if security else {}
            options["worker_extra_args"] = options["worker_extra_args"] + [
                f"--tls-{name.replace('_', '-')}={shlex.quote(path)}"
                for name, path in keys.items()
                if name != "ciphers"
            ]
            super().__init__(*args, **options)

    return Job


class BatchPool(DaskPool):
    """Submits the batch jobs, and cancels them at the end.

    Whoever reaches a Dask scheduler can run code as its owner, and clusters have many users.
    So every connection needs a TLS key that is made for the session.
    """

    def __init__(self, shared: Shared, cluster: Cluster) -> None:
        self.settings, self.name = cluster, SYSTEMS[cluster.system]
        self.polled = time.monotonic()
        kind = _KINDS[cluster.system]
        if not shutil.which(command := kind.job_cls.submit_command):
            raise InputError(
                f"{self.name}'s command '{command}' was not found. "
                "Run this on a machine that can submit jobs."
            )
        listen = {"interface": cluster.interface} if cluster.interface else {"host": _LOOPBACK}
        with ExitStack() as stack:
            try:
                cluster.logs.mkdir(parents=True, exist_ok=True)
                self.cluster = kind(
                    job_cls=job_class(cluster.system),
                    security=True,
                    shared_temp_directory=str(cluster.logs),
                    scheduler_options={
                        "dashboard": False,
                        "dashboard_address": f"{_LOOPBACK}:0",
                        **listen,
                    },
                    **job_options(cluster),
                )
                stack.callback(self.cluster.close)
                client = stack.enter_context(Client(self.cluster, set_as_default=False))
                self.cluster.sync(self._submit_jobs)
            except (OSError, RuntimeError, ValueError) as error:
                reason = " ".join(str(error).rpartition("stderr:")[2].split())
                raise InputError(f"Can't start workers with {self.name}: {reason}") from error
            super().__init__(shared, client)
            self.opened = stack.pop_all()

    async def _submit_jobs(self) -> None:
        """``scale`` alone submits in the background, where a refusal would only be logged."""
        self.cluster.scale(jobs=self.settings.jobs)
        await self.cluster

    def without_workers(self, seconds: float) -> None:
        if time.monotonic() - self.polled < _QUEUE_POLL_SECONDS:
            return
        self.polled = time.monotonic()
        if not any(self._is_queued(job.job_id) for job in list(self.cluster.workers.values())):
            hint = " For jobs on other machines, name the network interface that leads to them."
            raise InputError(
                f"The {self.name} jobs ended before the work was done. They may have reached "
                f"their wall time or memory; their logs are in {self.settings.logs}."
                + ("" if self.settings.interface else hint)
            )

    def _is_queued(self, job: str) -> bool:
        """Whether the job is waiting or running. A batch system that doesn't answer says yes."""
        command = ["squeue", "-h", "-j"] if self.settings.system == "slurm" else ["qstat"]
        answer = subprocess.run([*command, job], capture_output=True, text=True, check=False)
        if answer.returncode:
            gone = ("invalid job id", "unknown job id", "job has finished")
            return not any(words in answer.stderr.lower() for words in gone)
        return bool(answer.stdout.strip())

    def close(self) -> None:
        self.opened.close()
