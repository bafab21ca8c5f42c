"""A provider of working sets that fetches the next one while the current one is in use."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from typing import TypeVar

WorkingSet = TypeVar("WorkingSet")


@contextmanager
def prefetched(
    draw: Callable[[int], WorkingSet], most: int | None = None
) -> Iterator[Callable[[], WorkingSet]]:
    """Provide ``draw(0)``, ``draw(1)``, ..., each computed ahead on one background thread.

    A caller that will ask for ``most`` working sets at most is spared waiting for another.
    """
    numbers = count()
    with ThreadPoolExecutor(1, thread_name_prefix="separation-prefetch") as thread:
        ahead = thread.submit(draw, next(numbers))

        def provide() -> WorkingSet:
            nonlocal ahead
            ready = ahead.result()
            if (number := next(numbers)) != most:
                ahead = thread.submit(draw, number)
            return ready

        yield provide
