"""What Parameter Sweep does in the background."""

from collections.abc import Callable
from time import monotonic
from typing import Any

from Orange.data import Table

from ...learners.experiments.sweeps import Sweep
from .job import Job

_REDRAW_SECONDS = 0.3


def run_sweep(
    plan_of: Callable[[], Sweep], executor: Any, store: Any, job: Job
) -> tuple[Sweep, Table]:
    """Run the sweep, and show its results now and then, at a small share of the time."""
    plan, due = plan_of(), 0.0

    def progress(done: float, message: str = "", /) -> None:
        nonlocal due
        job(done, message)
        if (start := monotonic()) >= due:
            job.show((plan, plan.results()))
            due = start + max(_REDRAW_SECONDS, 20 * (monotonic() - start))

    progress(0)
    plan.run(executor, store, progress)
    return plan, plan.results()
