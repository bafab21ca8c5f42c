"""Keeps BLAS and OpenMP to one thread in a job: their sums depend on the number of threads."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@lru_cache(maxsize=1)
def _libraries(modules_loaded: int) -> ThreadpoolController:
    """Looking for the libraries takes milliseconds, and only an import can add one."""
    return ThreadpoolController()


class _ProcessLimit:
    """OpenBLAS has one limit for the whole process, which only the thread that set it can lift.

    So a thread of its own holds it, from the start of the first job to the end of the last.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs = 0

    def _hold(self, libraries: ThreadpoolController) -> None:
        held, release = threading.Event(), threading.Event()

        def hold() -> None:
            with libraries.limit(limits=1):
                held.set()
                release.wait()

        self._holder, self._release = threading.Thread(target=hold, daemon=True), release
        self._holder.start()
        held.wait()

    def __enter__(self) -> ThreadpoolController:
        with self._lock:
            libraries = _libraries(len(sys.modules))
            if not self._jobs:
                self._hold(libraries)
            self._jobs += 1
            return libraries

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._jobs -= 1
            if not self._jobs:
                self._release.set()
                self._holder.join()


_process_limit = _ProcessLimit()


@contextmanager
def one_library_thread() -> Iterator[None]:
    """Limit the libraries that count for the process, and those that count for each thread."""
    with _process_limit as libraries, libraries.limit(limits=1):
        yield
