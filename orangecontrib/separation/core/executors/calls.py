"""What happens inside a worker: it keeps what the jobs share, and runs each on one thread."""

import pickle
import threading
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from typing import Any

import cloudpickle

from ..errors import InputError
from ..progress import Progress, silent
from ..threads import thread_limit
from .library_threads import one_library_thread

Job = Callable[[Any, Any], Any]

# A client that is killed can't tell its workers to forget, so they keep only the latest.
_MOST_KEPT = 4

_own: dict[str, Any] = {}
_received: dict[str, Any] = {}
_receiving = threading.Lock()
_local = threading.local()


class WorkerLost(RuntimeError):
    """The process that ran a job died."""

    def __str__(self) -> str:
        return "The worker died each time it ran this job. It may have run out of memory."


@dataclass(frozen=True)
class NeedsShared:
    """The answer of a worker that doesn't have what the jobs share yet."""

    worker: str | None = None


class Shared:
    """What all jobs of a session need. Jobs in this process get it as it is."""

    def __init__(self, value: Any) -> None:
        self.token = uuid.uuid4().hex
        _own[self.token] = value

    @cached_property
    def payload(self) -> bytes:
        """The value as it travels to another process."""
        try:
            return bytes(cloudpickle.dumps(_own[self.token]))
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"The data or a learner can't be sent to a worker: {error}. Run the jobs serially."
            ) from error

    def close(self) -> None:
        _own.pop(self.token, None)


class _Call:
    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.call = function, arguments

    def __reduce__(self) -> Any:
        return self.call


def packed(function: Callable[..., Any], *arguments: Any) -> bytes:
    """A call that ``pickle.loads`` makes.

    Bytes pass through any executor and through a scheduler that lacks the add-on, and a
    worker that lacks it answers with an ordinary ``ImportError``.
    """
    return bytes(cloudpickle.dumps(_Call(function, arguments)))


def add_on_version() -> str:
    """The version of the add-on in this process."""
    return version("Orange3-Separation")


def receive(token: str, payload: bytes) -> None:
    """Keep what a session's jobs share, or the reason why it can't be read here."""
    with _receiving:
        if token in _received or token in _own:
            return
        try:
            _received[token] = pickle.loads(payload)
        except Exception as error:
            _received[token] = InputError(f"The worker can't read the data or a learner: {error}")
        for old in list(_received)[:-_MOST_KEPT]:
            _received.pop(old, None)


def receive_and_call(token: str, payload: bytes, packed_call: bytes) -> Any:
    """Make a call again that was answered with ``NeedsShared``."""
    receive(token, payload)
    return pickle.loads(packed_call)


def forget(token: str) -> None:
    """Free what a session's jobs shared."""
    _received.pop(token, None)


def job_progress() -> Progress:
    """For a job to pass to long steps: it raises once the job's result is no longer wanted."""
    return getattr(_local, "progress", silent)


def call(token: str, job: Job, item: Any, threads: int = 1, progress: Progress = silent) -> Any:
    """The job's result, the exception that it raised, or ``NeedsShared``."""
    shared = _own.get(token, _received.get(token, NeedsShared))
    if shared is NeedsShared:
        return NeedsShared()
    if isinstance(shared, InputError):
        return shared
    before, _local.progress = job_progress(), progress
    try:
        with thread_limit(threads), one_library_thread():
            return job(shared, item)
    except (Exception, SystemExit) as error:
        return _portable(error)
    finally:
        _local.progress = before


def _portable(error: BaseException) -> Exception:
    """The error itself if it survives pickling, or else its name and message."""
    try:
        if isinstance(error, Exception) and str(pickle.loads(pickle.dumps(error))) == str(error):
            return error
    except Exception:
        pass
    return RuntimeError(f"{type(error).__name__}: {error}")
