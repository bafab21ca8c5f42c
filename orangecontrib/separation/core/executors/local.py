"""All local cores: a freshly started process for each, kept warm between sessions."""

import os
import threading
import time
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from typing import Any

from ..progress import Progress
from ..threads import thread_count
from .calls import Job, NeedsShared, Shared, call, forget, packed, receive
from .pools import Pool

_IDLE_SECONDS = 300
# Seconds of remaining work from which a new, or a warm, process pays for itself.
_WORTH_STARTING, _WORTH_WAKING = 1.5, 0.1
_ENVIRONMENT = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA", "NUMEXPR")},
    "VECLIB_MAXIMUM_THREADS": "1",
    # loky would take the shared data for a leak, and replace the process.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}

_idle: dict[int, list[Any]] = {}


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
    """With ``start_here`` this process is one of the workers, so a short run starts no other."""

    def __init__(self, shared: Shared, start_here: bool = False) -> None:
        super().__init__(shared)
        self.cores = thread_count()
        self.threads = 1
        self.opened, self.submitted = time.monotonic(), 0
        #: The last thing that each worker was given. None stands for this process.
        self.latest: dict[Any, Future | None] = {None: None} if start_here else {}

    def _free(self) -> list[Any]:
        return [worker for worker, last in self.latest.items() if last is None or last.done()]

    def _worth_a_process(self, waiting: int) -> bool:
        if None not in self.latest:
            return True
        remaining = waiting * (time.monotonic() - self.opened) / max(1, self.submitted)
        return remaining > (_WORTH_WAKING if _idle_processes() else _WORTH_STARTING)

    def room(self, running: int, waiting: int) -> int:
        wanted = min(self.cores, running + waiting)
        self.threads = self.cores // max(1, wanted)
        if len(self.latest) < wanted and self._worth_a_process(waiting):
            while len(self.latest) < wanted:
                self._add_process()
        # A job that has ended counts until the caller has its result, which keeps them in order.
        return min(len(self._free()), len(self.latest) - running)

    def _add_process(self) -> None:
        payload = self.shared.payload
        try:
            process = _idle_processes().pop()
            self.latest[process] = process.submit(receive, self.shared.token, payload)
        except (IndexError, BrokenExecutor):
            process = _new_process()
            self.latest[process] = process.submit(receive, self.shared.token, payload)

    def submit(self, job: Job, item: Any, progress: Progress, needs: NeedsShared | None) -> Future:
        worker = self._free()[0]
        self.submitted += 1
        arguments = self.shared.token, job, item, self.threads
        if worker is None:
            future = _on_a_thread(*arguments, self.stop_check())
        else:
            packed_call = packed(call, *arguments)
            try:
                future = self.submit_to(worker, packed_call, needs is not None)
            except BrokenExecutor:
                del self.latest[worker]
                worker = _new_process()
                future = self.submit_to(worker, packed_call, True)
        self.latest[worker] = future
        return future

    def abandon(self, futures: list[Any]) -> None:
        super().abandon([])
        for worker, last in list(self.latest.items()):
            if worker is not None and last in futures:
                del self.latest[worker]
                worker.shutdown(wait=False, kill_workers=True)

    def close(self) -> None:
        for process in filter(None, self.latest):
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
