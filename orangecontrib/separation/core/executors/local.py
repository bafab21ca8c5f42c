"""All local cores: threads, or started (never forked) processes that are kept warm."""

import os
import threading
import time
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from typing import Any

from ..progress import Progress
from ..threads import thread_count
from .calls import Job, NeedsShared, Shared, call, forget, packed, receive
from .pools import Pool

_IDLE_SECONDS = 300
# Seconds of remaining work from which a new, or a warm, process pays for itself.
_WORTH_STARTING, _WORTH_WAKING = 1.5, 0.1
_GRACE_SECONDS = 0.5
_WINDOW_SECONDS, _BUSY_SHARE = 1, 0.85
_ENVIRONMENT = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")},
    "VECLIB_MAXIMUM_THREADS": "1",
    # loky would take the shared data for a leak, and replace the process.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}

_idle: dict[int, list[Any]] = {}
_abandoned: set[Future] = set()


def _die_with_parent() -> None:
    """Leave no worker behind when the client is killed."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _idle_processes() -> list[Any]:
    """Kept by process id: a child that the user's script forks can't use its parent's."""
    return _idle.setdefault(os.getpid(), [])


def _new_process() -> Any:
    """An executor for each process, so that a worker that dies takes no other job along."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        1, timeout=_IDLE_SECONDS, initializer=_die_with_parent, env=_ENVIRONMENT
    )


class LocalPool(Pool):
    """Processes, or with ``threads_here`` that many threads of this process to begin with.

    Threads start at once and share the data. Processes take over when enough work is left that
    the threads can't keep the cores busy with, because they are too few or wait for the GIL.
    """

    def __init__(self, shared: Shared, threads_here: int = 0) -> None:
        super().__init__(shared)
        self.cores = thread_count()
        # A job that doesn't heed its progress callback runs on. More of them must not pile up.
        if threads_here and wait(set(_abandoned), _GRACE_SECONDS).not_done:
            threads_here = 0
        self.threads_here = min(threads_here, self.cores)
        self.threads_per_job = 1
        self.opened, self.submitted = time.monotonic(), 0
        self.window, self.slack_windows = (self.opened, time.process_time()), 0
        self.on_threads: list[Future] = []
        #: The last thing that each process was given.
        self.latest: dict[Any, Future] = {}

    def _threads_are_slack(self) -> bool:
        now, (start, used) = (time.monotonic(), time.process_time()), self.window
        if now[0] - start >= _WINDOW_SECONDS:
            busy = (now[1] - used) / (now[0] - start) >= _BUSY_SHARE * self.cores
            self.window, self.slack_windows = now, 0 if busy else self.slack_windows + 1
        # One slack second is usual: the first job loads libraries.
        return self.threads_here < self.cores or self.slack_windows >= 2

    def _needs_processes(self, waiting: int) -> bool:
        if not self.threads_here:
            return True
        remaining = waiting * (time.monotonic() - self.opened) / max(1, self.submitted)
        worth = _WORTH_WAKING if _idle_processes() else _WORTH_STARTING
        return self._threads_are_slack() and remaining > worth

    def _free_processes(self) -> list[Any]:
        return [process for process, last in self.latest.items() if last.done()]

    def room(self, running: int, waiting: int) -> int:
        wanted = min(self.cores, running + waiting)
        self.threads_per_job = self.cores // max(1, wanted)
        if self._needs_processes(waiting):
            self.threads_here = min(self.threads_here, 1)
            while self.threads_here + len(self.latest) < wanted:
                self._add_process()
        self.on_threads = [future for future in self.on_threads if not future.done()]
        free = max(0, self.threads_here - len(self.on_threads)) + len(self._free_processes())
        # A job that has ended counts until the caller has its result.
        return min(free, self.threads_here + len(self.latest) - running)

    def _add_process(self) -> None:
        payload = self.shared.payload
        try:
            process = _idle_processes().pop()
            self.latest[process] = process.submit(receive, self.shared.token, payload)
        except (IndexError, BrokenExecutor):
            process = _new_process()
            self.latest[process] = process.submit(receive, self.shared.token, payload)

    def submit(self, job: Job, item: Any, progress: Progress, needs: NeedsShared | None) -> Future:
        self.submitted += 1
        arguments = self.shared.token, job, item, self.threads_per_job
        if len(self.on_threads) < self.threads_here:
            self.on_threads.append(_on_a_thread(*arguments, self.stop_check()))
            return self.on_threads[-1]
        process, packed_call = self._free_processes()[0], packed(call, *arguments)
        try:
            self.latest[process] = self.submit_to(process, packed_call, needs is not None)
        except BrokenExecutor:
            del self.latest[process]
            process = _new_process()
            self.latest[process] = self.submit_to(process, packed_call, True)
        return self.latest[process]

    def abandon(self, futures: list[Any]) -> None:
        super().abandon([])
        for future in self.on_threads:
            _abandoned.add(future)
            future.add_done_callback(_abandoned.discard)
        for process, last in list(self.latest.items()):
            if last in futures:
                del self.latest[process]
                process.shutdown(wait=False, kill_workers=True)

    def close(self) -> None:
        for process in self.latest:
            with suppress(RuntimeError):  # The process has died, or Python is exiting.
                process.submit(forget, self.shared.token)
                _idle_processes().append(process)
        self.latest.clear()


def _on_a_thread(*arguments: Any) -> Future:
    """Unlike an executor's thread, this one doesn't keep Python from exiting."""
    future: Future = Future()

    def run() -> None:
        try:
            future.set_result(call(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
