"""How a sweep scales over cores, and what a job costs beyond its work."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from Orange.classification import MajorityLearner, RandomForestLearner

from orangecontrib.separation import simulate_showers, sweep
from orangecontrib.separation.core.threads import thread_limit

from . import report

LONG_JOBS, TINY_JOBS = 8, 1000


@contextmanager
def two_dask_workers() -> Iterator[Any]:
    from distributed import Client, LocalCluster

    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=quiet
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def main() -> None:
    warnings.simplefilter("ignore")
    forests = [(RandomForestLearner, {"n_estimators": [90]})]
    long_jobs = partial(sweep, simulate_showers(8000, 0), forests, folds=LONG_JOBS)
    constant = [MajorityLearner] * (TINY_JOBS // 5)
    tiny_jobs = partial(sweep, simulate_showers(200, 0), constant, folds=5)
    tiny_jobs(executor="serial", folds=2)
    serial, one_core = report.timed(partial(long_jobs, executor="serial"))

    def row(name: str, executor: Any, tiny: bool = True) -> list[str]:
        results, seconds = report.timed(partial(long_jobs, executor=executor))
        same = (results.get_column("AUC") == serial.get_column("AUC")).all()
        speed_up = f"{one_core / seconds:.2f}×"
        each = per_job(executor) if tiny else ""
        return [name, f"{seconds:.1f} s", speed_up, "yes" if same else "no", each]

    def per_job(executor: Any) -> str:
        return f"{report.timed(partial(tiny_jobs, executor=executor))[1] / TINY_JOBS * 1e3:.1f} ms"

    rows = [["Serial", f"{one_core:.1f} s", "", "", per_job("serial")]]
    with thread_limit(2):
        rows.append(row("Two local cores, first sweep of the process", None, tiny=False))
        rows.append(row("Two local cores, later sweeps", None))
    with two_dask_workers() as client:
        tiny_jobs(executor=client, folds=2)
        rows.append(row("Dask, two running worker processes", client))
    header = [
        "Where",
        f"{LONG_JOBS} forests",
        "Speed-up",
        "Same scores as serial",
        f"Each of {TINY_JOBS:,} tiny jobs, with its fit and scores",
    ]
    report.publish("sweeps", report.table(header, rows))


if __name__ == "__main__":
    main()
