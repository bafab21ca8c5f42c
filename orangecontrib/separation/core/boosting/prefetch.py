"""A provider of working sets that fetches the next one while the current one is in use."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from typing import TypeVar

WorkingSet = TypeVar("WorkingSet")


@contextmanager
def prefetched(draw: Callable[[int], WorkingSet]) -> Iterator[Callable[[], WorkingSet]]:
    """Provide ``draw(0)``, ``draw(1)``, ..., each computed ahead on one background thread."""
    numbers = count()
    with ThreadPoolExecutor(1, thread_name_prefix="separation-prefetch") as thread:
        ahead = thread.submit(draw, next(numbers))

        def provide() -> WorkingSet:
            nonlocal ahead
            ready = ahead.result()
            ahead = thread.submit(draw, next(numbers))
            return ready

        yield provide
