"""What a place that runs jobs has to do, and the two simplest places."""

import pickle
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from threading import Event
from typing import Any

from ..errors import Cancelled
from ..progress import Progress
from ..threads import thread_count
from .calls import Job, NeedsShared, Shared, call, packed, receive_and_call


class Pool:
    """Runs jobs. It is only given as many as it has room for, so each starts at once."""

    def __init__(self, shared: Shared) -> None:
        self.shared = shared
        self.abandoned = Event()

    def check(self) -> str:
        """Say what the jobs wait for, if anything, or raise if they can never run."""
        return ""

    def room(self, running: int, waiting: int) -> int:
        """How many more jobs can start now. Asked many times a second."""
        raise NotImplementedError

    def submit(self, job: Job, item: Any, progress: Progress, needs: NeedsShared | None) -> Any:
        """Start a job and return its future. With ``needs``, send the shared value along."""
        raise NotImplementedError

    def outcome(self, future: Any) -> Any:
        """What a finished ``calls.call`` returned. Raises ``BrokenExecutor`` for a dead worker."""
        return future.result()

    def abandon(self, futures: list[Any]) -> None:
        """Stop jobs whose results are no longer wanted."""
        self.abandoned.set()
        self.abandoned = Event()
        for future in futures:
            future.cancel()

    def close(self) -> None:
        """Release the workers."""

    def stop_check(self) -> Progress:
        """A progress callback for a job on another thread, which raises after ``abandon``."""
        abandoned = self.abandoned

        def check(done: float, message: str = "", /) -> None:
            if abandoned.is_set():
                raise Cancelled

        return check

    def submit_to(self, executor: Executor, packed_call: bytes, send_shared: bool) -> Future:
        """Make a call in another process."""
        if send_shared:
            shared = self.shared
            return executor.submit(receive_and_call, shared.token, shared.payload, packed_call)
        return executor.submit(pickle.loads, packed_call)


class SerialPool(Pool):
    """One job after the other, on the caller's thread."""

    def room(self, running: int, waiting: int) -> int:
        return 1 - running

    def submit(self, job: Job, item: Any, progress: Progress, needs: NeedsShared | None) -> Future:
        future: Future = Future()
        future.set_result(call(self.shared.token, job, item, 1, progress))
        return future


class ExecutorPool(Pool):
    """The user's ``concurrent.futures.Executor``, which stays open."""

    def __init__(self, shared: Shared, executor: Executor) -> None:
        super().__init__(shared)
        self.executor = executor

    def room(self, running: int, waiting: int) -> int:
        # The standard library's and loky's executors tell their size only in this way.
        return getattr(self.executor, "_max_workers", 4 * thread_count()) - running

    def submit(self, job: Job, item: Any, progress: Progress, needs: NeedsShared | None) -> Future:
        token = self.shared.token
        if isinstance(self.executor, ThreadPoolExecutor):
            return self.executor.submit(call, token, job, item, 1, self.stop_check())
        return self.submit_to(self.executor, packed(call, token, job, item), needs is not None)
