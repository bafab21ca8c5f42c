"""Sweeps on real worker processes, some of which are killed."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pyarrow.parquet
import pytest
from Orange.classification import (
    LogisticRegressionLearner,
    RandomForestLearner,
    SVMLearner,
)

from orangecontrib.separation import (
    Ada2BoostLearner,
    C45Learner,
    Cluster,
    EventSource,
    read_sweep,
    simulate_showers,
    sweep,
)
from orangecontrib.separation.core.errors import InputError
from orangecontrib.separation.events.conversion import to_arrow
from tests.dask_cluster import dask_client  # noqa: F401

pytestmark = pytest.mark.slow
GRID = [
    (Ada2BoostLearner, {"iterations": [3, 10], "base_learner": [C45Learner]}),
    (Ada2BoostLearner, {"iterations": [10]}),
    (RandomForestLearner, {"n_estimators": [5]}),
    (SVMLearner, {"probability": [True]}),
    LogisticRegressionLearner,
]


def aucs(data, grid=GRID, **options):
    results = sweep(data, grid, **{"sizes": [300, 900], "folds": 3, **options})
    assert not any(results.get_column("Error"))
    return results.get_column("AUC").tolist()


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    path = tmp_path_factory.mktemp("events") / "events.parquet"
    pyarrow.parquet.write_table(to_arrow(simulate_showers(3000, 1)), path)
    return [simulate_showers(1500, 0), EventSource(path, target="class", metas=["zenith"])]


@pytest.fixture(scope="module")
def serial(data):
    return aucs(data, executor="serial")


@pytest.fixture(params=["local", "dask"])
def executor(request):
    return None if request.param == "local" else request.getfixturevalue("dask_client")


def test_scores_equal_the_serial_ones_even_if_a_worker_is_killed(data, serial, executor, tmp_path):
    class Dying(C45Learner):
        def fit_table(self, data, progress):
            if not (flag := tmp_path / "killed").exists():
                flag.touch()
                psutil.Process().kill()
            return super().fit_table(data, progress)

    assert aucs(data, executor=executor) == serial
    assert aucs(data, [Dying], executor=executor) == aucs(data, [C45Learner], executor="serial")
    assert (tmp_path / "killed").exists()


CLIENT = """
import pathlib, sys, time
from orangecontrib.separation import C45Learner, simulate_showers, sweep

class Logged(C45Learner):
    def fit_table(self, data, progress):
        with open("fits", "a") as log:
            print(self.min_leaf_weight, file=log)
        while self.min_leaf_weight == 3 and pathlib.Path("hold").exists():
            time.sleep(0.05)
        return super().fit_table(data, progress)

grid = [(Logged, {"min_leaf_weight": [1, 2, 3]})]
sweep(simulate_showers(300, 0), grid, folds=2, store="store")
"""


def wait_until(condition):
    deadline = time.monotonic() + 400
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_killed_client_leaves_no_worker_and_repeats_no_finished_job(tmp_path):
    store, command = tmp_path / "store", [sys.executable, "-c", CLIENT]
    (tmp_path / "hold").touch()
    with subprocess.Popen(command, cwd=tmp_path) as client:
        try:
            wait_until(lambda: store.exists() and len(read_sweep(store)) == 4)
            children = psutil.Process(client.pid).children()
        finally:
            client.kill()

    def alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_until(lambda: not any(map(alive, children)))
    for name in ("hold", "fits"):
        (tmp_path / name).unlink()
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (tmp_path / "fits").read_text().split() == ["3", "3"]
    assert len(read_sweep(store)) == 6


needs_slurm = pytest.mark.skipif(
    not (os.environ.get("SEPARATION_SLURM_QUEUE") and shutil.which("sbatch")),
    reason="SEPARATION_SLURM_QUEUE names no queue of a one-machine Slurm",
)


def slurm(tmp_path, **settings):
    queue, logs = os.environ["SEPARATION_SLURM_QUEUE"], tmp_path / "café's $logs"
    usual = {"queue": queue, "wall_time": "00:10:00", "memory": "3 GB", "jobs": 1, "cores": 2}
    return Cluster("slurm", log_folder=logs, **usual | settings)


def queued():
    return subprocess.check_output(["squeue", "-h", "-n", "separation", "-o", "%i"], text=True)


@needs_slurm
def test_slurm_gives_the_serial_scores_and_listens_on_loopback(data, serial, tmp_path):
    cluster, addresses = slurm(tmp_path), set()

    def look(done, message=""):
        if done > 0.5 and not addresses:
            workers = [
                process
                for process in psutil.process_iter(["cmdline"])
                if any(str(cluster.logs) in word for word in process.info["cmdline"] or ())
            ]
            assert workers
            for process in (psutil.Process(), *workers, *workers[0].children()):
                sockets = process.net_connections()
                addresses.update(s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN)

    assert aucs(data, executor=cluster, progress=look) == serial
    assert addresses == {"127.0.0.1"}
    wait_until(lambda: not queued())
    assert {path.suffix for path in cluster.logs.iterdir()} == {".log"}


@needs_slurm
def test_slurm_works_from_a_thread_with_several_jobs_on_a_named_interface(data, serial, tmp_path):
    cluster = slurm(tmp_path, jobs=2, cores=1, interface="lo")
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(aucs, data, executor=cluster).result() == serial


@needs_slurm
def test_slurm_refusals_and_jobs_that_end_early_are_reported(data, tmp_path):
    def cancel_jobs(done, message=""):
        if jobs := queued().split():
            subprocess.run(["scancel", *jobs], check=True)

    with pytest.raises(InputError, match=r"(?i)invalid partition"):
        aucs(data, executor=slurm(tmp_path, queue="no-such-queue"))
    with pytest.raises(InputError, match="jobs ended before the work was done"):
        aucs(data, executor=slurm(tmp_path), progress=cancel_jobs)
