"""Where the fits of bins and of searches run."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import Any

from ...core.executors import workers
from ...core.progress import Progress
from ...core.threads import thread_count

#: On so few rows, Orange's own code takes longer on threads, which wait for the GIL.
FEW_ROWS = 2000

#: Calls ``job(shared, item)`` for each item, and yields (index, result) as they end.
Run = Callable[[Callable[[Any, Any], Any], Iterable[Any], Progress], Iterator[tuple[int, Any]]]


@contextmanager
def fitting_jobs(executor: Any, shared: Any) -> Iterator[Run]:
    """A session of jobs, in which the first error ends the round.

    Without an executor they run on threads, which share the table and take any learner.
    """
    with ExitStack() as stack:
        if executor is None and thread_count() == 1:
            executor = "serial"
        elif executor is None:
            executor = ThreadPoolExecutor(thread_count(), "separation-fit")
            stack.callback(executor.shutdown, wait=False)
        session = stack.enter_context(workers(executor, shared))

        def run(job: Any, items: Iterable[Any], progress: Progress) -> Iterator[tuple[int, Any]]:
            outcomes: Any = session.run(job, items, progress)
            with closing(outcomes):
                for index, outcome in outcomes:
                    if isinstance(outcome, Exception):
                        raise outcome
                    yield index, outcome

        yield run
