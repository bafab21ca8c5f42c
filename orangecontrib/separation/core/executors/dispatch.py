"""The loop that hands jobs to workers, and again to others when a worker dies."""

import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from importlib.util import find_spec
from queue import Empty, SimpleQueue
from typing import Any

from ..errors import InputError
from ..progress import Progress, part_of, silent
from .calls import Job, NeedsShared, Shared, WorkerLost
from .cluster import Cluster
from .local import LocalPool
from .pools import ExecutorPool, Pool, SerialPool

_ATTEMPTS = 3
_POLL_SECONDS = 0.05


class Workers:
    """Workers that hold the shared value, for any number of rounds of jobs."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._running: dict[Any, int] = {}

    def run(
        self,
        job: Job,
        items: Iterable[Any],
        progress: Progress = silent,
        started: Callable[[int], object] | None = None,
    ) -> Iterator[tuple[int, Any]]:
        """Yield ``(index, job(shared, item))`` as the jobs end, or ``(index, exception)``.

        ``started`` hears the index of each job that begins. When ``progress`` raises, or the
        iterator is closed, the jobs that are running are stopped.
        """
        items = list(items)
        waiting: deque[tuple[int, NeedsShared | None]] = deque((i, None) for i in range(len(items)))
        self._abandon()
        running = self._running = {}
        finished: SimpleQueue[Any] = SimpleQueue()
        deaths: Counter[int] = Counter()
        done = 0
        try:
            while done < len(items):
                share = done / len(items)
                progress(share, self._pool.check())
                while waiting and self._pool.room(len(running), len(waiting)) > 0:
                    index, needs = waiting[0]
                    if started and not needs:
                        started(index)
                    step = part_of(progress, share, share + 1 / len(items))
                    try:
                        future = self._pool.submit(job, items[index], step, needs)
                    except BrokenProcessPool:
                        # The user's pool of processes can't replace a dead worker. Ours can.
                        self._pool = LocalPool(self._pool.shared)
                        continue
                    waiting.popleft()
                    running[future] = index
                    future.add_done_callback(finished.put)
                try:
                    future = finished.get(timeout=_POLL_SECONDS)
                except Empty:
                    continue
                index = running.pop(future)
                outcome = self._outcome(future)
                if isinstance(outcome, NeedsShared):
                    waiting.appendleft((index, outcome))
                elif outcome is WorkerLost and deaths[index] + 1 < _ATTEMPTS:
                    deaths[index] += 1
                    waiting.appendleft((index, None))
                else:
                    done += 1
                    yield index, WorkerLost() if outcome is WorkerLost else outcome
        finally:
            if running:
                self._abandon()
        progress(1)

    def _abandon(self) -> None:
        if self._running:
            self._pool.abandon(list(self._running))
            self._running.clear()

    def _outcome(self, future: Any) -> Any:
        try:
            return self._pool.outcome(future)
        except BrokenExecutor:
            return WorkerLost
        except InputError:
            raise
        except Exception as error:
            return error

    def close(self) -> None:
        self._abandon()
        self._pool.close()


def _pool_for(executor: Any, shared: Shared, threads_here: int) -> Pool:
    if executor is None:
        return LocalPool(shared, threads_here)
    if executor == "serial":
        return SerialPool(shared)
    if isinstance(executor, Cluster):
        _require("distributed", "dask_jobqueue", "cryptography")
        from .batch import BatchPool

        return BatchPool(shared, executor)
    if isinstance(executor, str) or "distributed" in sys.modules:
        _require("distributed")
        from .scheduler import dask_pool

        if pool := dask_pool(shared, executor):
            return pool
    if isinstance(executor, Executor):
        return ExecutorPool(shared, executor)
    raise InputError(
        f"Jobs can't run on {executor!r}. Give None for the local cores, 'serial', an Executor, "
        "a Dask Client, a scheduler's address or a Cluster."
    )


def _require(*modules: str) -> None:
    if not all(find_spec(module) for module in modules):
        raise InputError(
            "Running on a cluster needs Dask. Install the add-on with its extra 'cluster': "
            "Orange3-Separation[cluster]."
        )


@contextmanager
def workers(executor: Any, shared: Any, *, threads_here: int = 0) -> Iterator[Workers]:
    """Open a session in which ``shared`` goes to each worker once.

    ``executor`` is None for the local cores, "serial", a ``concurrent.futures.Executor``, a Dask
    ``Client``, a scheduler's address or a ``Cluster``. Up to ``threads_here`` local jobs may
    run in this process at once: a short run then waits for no other to start, but such a job
    can't be killed, and takes the caller along if it crashes.
    """
    parcel = Shared(shared)
    try:
        session = Workers(_pool_for(executor, parcel, threads_here))
        try:
            yield session
        finally:
            session.close()
    finally:
        parcel.close()
