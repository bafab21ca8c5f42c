import multiprocessing
import os
import shlex
import socket
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from orangecontrib.separation.core.errors import Cancelled, InputError
from orangecontrib.separation.core.executors import (
    Cluster,
    WorkerLost,
    job_progress,
    workers,
)
from orangecontrib.separation.core.threads import thread_count, thread_limit
from tests.dask_cluster import dask_client  # noqa: F401


def run_jobs(job, shared, items, executor=None):
    with workers(executor, shared) as session:
        yield from session.run(job, items)


def in_order(outcomes):
    return [outcome for _, outcome in sorted(outcomes, key=lambda pair: pair[0])]


SLOW = [pytest.param(name, marks=pytest.mark.slow) for name in ("pool", "client", "address")]


@pytest.fixture(params=["serial", "threads", "local", *SLOW])
def executor(request):
    if request.param == "threads":
        with ThreadPoolExecutor(2) as pool:
            yield pool
    elif request.param == "pool":
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            yield pool
    elif request.param in ("client", "address"):
        client = request.getfixturevalue("dask_client")
        yield client if request.param == "client" else client.scheduler.address
    else:
        yield None if request.param == "local" else "serial"


def test_a_failed_job_leaves_the_others(executor):
    outcomes = in_order(run_jobs(lambda shared, item: shared // item, 12, [1, 0, 3], executor))
    assert outcomes[0::2] == [12, 4]
    assert isinstance(outcomes[1], ZeroDivisionError)


def test_shared_value_reaches_each_worker_once(executor, tmp_path):
    def arrive():
        with (tmp_path / str(os.getpid())).open("a") as log:
            log.write("x")
        return 5

    class Counted:
        def __reduce__(self):
            return arrive, ()

    with workers(executor, Counted()) as session:
        for _ in range(3):
            assert in_order(session.run(lambda _, item: item, range(20))) == list(range(20))
    assert all(log.read_text() == "x" for log in tmp_path.iterdir())


def test_jobs_run_on_one_thread_and_limits_come_back(executor):
    def threads(shared, item):
        np.ones((2, 2)) @ np.ones((2, 2))
        own = thread_count() if item == 0 else 1  # The last job may get a core that has come free.
        return max(own, *(library["num_threads"] for library in threadpool_info()))

    before = threadpool_info()
    with thread_limit(2):
        for _ in range(8):
            assert in_order(run_jobs(threads, None, range(2), executor)) == [1, 1]
    assert threadpool_info()[: len(before)] == before


@pytest.mark.parametrize("executor", ["local", *SLOW], indirect=True)
def test_a_killed_worker_is_survived(executor, tmp_path):
    def die_once(flag, item):
        if item == 2 and not flag.exists():
            flag.touch()
            os._exit(1)
        return item

    assert in_order(run_jobs(die_once, tmp_path / "died", range(6), executor)) == list(range(6))
    assert (tmp_path / "died").exists()


def test_a_job_that_always_kills_its_worker_fails_alone():
    outcomes = in_order(run_jobs(lambda _, item: item or os._exit(1), None, [1, 0, 2]))
    assert outcomes[0::2] == [1, 2]
    assert isinstance(outcomes[1], WorkerLost)


def test_an_error_that_cannot_be_pickled_keeps_its_message():
    def fail(shared, item):
        raise ValueError("no good", threading.Lock())

    [outcome] = in_order(run_jobs(fail, None, [0]))
    assert "ValueError" in str(outcome) and "no good" in str(outcome)


def test_a_single_job_that_starts_here_needs_no_process():
    with workers(None, threading.Lock(), threads_here=1) as session:
        assert in_order(session.run(lambda *_: os.getpid(), [0])) == [os.getpid()]


@pytest.mark.slow
def test_processes_take_over_from_threads_that_leave_the_cores_idle():
    def nap(shared, item):
        time.sleep(0.05)
        return os.getpid()

    with thread_limit(2), workers(None, None, threads_here=2) as session:
        pids = (pid for _, pid in session.run(nap, range(10_000)))
        assert next(pids) == os.getpid()
        assert any(pid != os.getpid() for pid in pids)


def test_jobs_that_ignore_cancelling_do_not_pile_up():
    release = threading.Event()
    with thread_limit(2), workers(None, None, threads_here=2) as session:
        next(session.run(lambda _, item: item and release.wait(300), [1, 0]))
    try:
        with workers(None, None, threads_here=2) as session:
            assert in_order(session.run(lambda *_: os.getpid(), [0])) != [os.getpid()]
    finally:
        release.set()


def test_cancelling_stops_a_job_in_this_process():
    began, ended = threading.Event(), threading.Event()

    def endless(shared, item):
        began.set()
        try:
            while True:
                job_progress()(0)
                time.sleep(0.01)
        finally:
            ended.set()

    def cancel(done, message=""):
        if began.is_set():
            raise Cancelled

    with pytest.raises(Cancelled), workers(None, None, threads_here=1) as session:
        list(session.run(endless, [0], cancel))
    assert ended.wait(120)


@pytest.mark.parametrize("listens", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_an_unreachable_scheduler_is_named(listens):
    pytest.importorskip("distributed")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        if listens:
            unused.listen()
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match=address):
            list(run_jobs(max, 1, [2], address))


@pytest.mark.slow
def test_a_worker_without_the_add_on_is_named(dask_client):  # noqa: F811
    client = dask_client
    client.wait_for_workers(2)
    worker = min(client.nthreads())
    module = "orangecontrib.separation.core.executors.calls"
    hide = f"import sys; sys.hidden = sys.modules.get({module!r}); sys.modules[{module!r}] = None"
    client.run(exec, hide, {}, workers=[worker])
    try:
        with pytest.raises(InputError, match=f"not installed on the worker '{worker}'"):
            list(run_jobs(max, 1, [2], client))
    finally:
        client.restart_workers([worker])


def test_an_unknown_executor_is_refused():
    with pytest.raises(InputError, match="can't run on 4"):
        list(run_jobs(max, 1, [2], 4))


@pytest.mark.parametrize(
    "setting",
    [
        {"queue": "short\necho no"},
        {"account": "a --wrap=x"},
        {"wall_time": "an hour"},
        {"memory": "4"},
        {"memory": "0 GB"},
        {"log_folder": "logs\necho no"},
        {"interface": "eth0; echo no"},
        {"cores": 0},
        {"system": "condor"},
    ],
)
def test_cluster_settings_are_checked(setting):
    with pytest.raises(InputError, match=next(iter(setting)).replace("_", " ")):
        Cluster(**setting)


@pytest.mark.parametrize(
    ("system", "lines"),
    [
        ("slurm", ["-p short", "-t 00:10:00", "--cpus-per-task=2", "--mem=2G"]),
        ("pbs", ["-q short", "-l walltime=00:10:00", "-l select=1:ncpus=2:mem=2048MB"]),
    ],
)
def test_job_script_keeps_settings_and_paths_as_text(system, lines, tmp_path):
    pytest.importorskip("distributed")
    from orangecontrib.separation.core.executors.batch import batch_job

    logs = tmp_path / "café's $(logs)"
    cluster = Cluster(system, "short", "00:10:00", "2 GiB", 2, log_folder=logs)
    script = batch_job(cluster, "tls://127.0.0.1:1", 0, logs)
    *header, command = script.job_script().strip().splitlines()
    assert all(line.startswith("#") for line in header if line)
    assert {line.partition(" ")[2] for line in header} >= set(lines)
    assert any(f'-o "{logs.as_posix()}/' in line for line in header)
    assert f"--tls-key={logs / 'key'}" in shlex.split(command)
    assert "--host 127.0.0.1" in command
