"""Runs jobs that release the GIL on all cores, without oversubscribing them."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import TypeVar

from joblib import cpu_count

Item = TypeVar("Item")
Result = TypeVar("Result")

_local = threading.local()


@cache
def _cores() -> int:
    """The usable cores, or what a batch system or an executor allows this process."""
    for name in ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS"):
        allowed = os.environ.get(name, "")
        if allowed.isdigit():
            return max(1, int(allowed))
    return int(cpu_count())


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool per process: a child that the user's script forks inherits no threads."""
    return ThreadPoolExecutor(max(_cores(), 4), thread_name_prefix="separation")


def thread_count() -> int:
    """How many threads the calling thread may keep busy."""
    return getattr(_local, "limit", None) or _cores()


@contextmanager
def thread_limit(limit: int | None) -> Iterator[None]:
    """Let the calling thread keep ``limit`` threads busy. None changes nothing."""
    before = getattr(_local, "limit", None)
    _local.limit = limit or before
    try:
        yield
    finally:
        _local.limit = before


def parallel_map(job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return ``[job(item) for item in items]``, computed on several threads.

    The caller works too, so nested calls can't deadlock. Jobs share the caller's threads.
    After a job raises, no further job starts and the error is raised here.
    """
    waiting = list(enumerate(items))
    workers = min(thread_count(), len(waiting))
    if workers <= 1:
        return [job(item) for _, item in waiting]
    share, queue = thread_count() // workers, iter(waiting)
    results: dict[int, Result] = {}
    errors: list[BaseException] = []

    def work() -> None:
        with thread_limit(share):
            try:
                for position, item in queue:
                    if errors:
                        break
                    results[position] = job(item)
            except BaseException as error:
                errors.append(error)

    helpers = [_pool(os.getpid()).submit(work) for _ in range(workers - 1)]
    work()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    if errors:
        raise errors[0]
    return [results[position] for position, _ in waiting]


def parallel_ranges(job: Callable[[int, int], Result], size: int, least: int = 1) -> list[Result]:
    """Call ``job(start, stop)`` on a range per thread, each at least ``least`` long."""
    parts = max(1, min(thread_count(), size // least))
    bounds = [size * part // parts for part in range(parts + 1)]
    return parallel_map(lambda bound: job(*bound), pairwise(bounds))
