"""Runs independent jobs on local cores, an executor, a Dask scheduler or a batch system.

Dask and loky are imported only when they are used.
"""

from .calls import WorkerLost, job_progress
from .cluster import Cluster, allow_cluster_submission, cluster_submission_allowed
from .dispatch import Workers, workers

__all__ = [
    "Cluster",
    "WorkerLost",
    "Workers",
    "allow_cluster_submission",
    "cluster_submission_allowed",
    "job_progress",
    "workers",
]
