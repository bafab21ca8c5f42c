"""A boosting fit that shows its learning curve as it grows."""

from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from Orange.data import Table

from ...core.boosting.loop import Report, Round
from ...learners.boosting.importances import feature_importances
from ...learners.boosting.model import Ada2BoostModel
from .job import Job

_SECONDS_PER_REDRAW = 0.2

#: Fits a model, telling the job its progress and the watcher its rounds. With a base learner it
#: also returns rows on which to measure the importances.
Fit = Callable[[Job, Report], tuple[Ada2BoostModel, Table | None]]


@dataclass(frozen=True)
class Boosted:
    """The model, with what the widget draws and sends of it."""

    model: Ada2BoostModel
    importances: dict[str, float]
    log: Table


def run_boosting(fit: Fit, job: Job) -> Boosted:
    """Fit, and show the rounds so far now and then."""
    curve: list[Round] = []
    next_redraw = 0.0

    def watch(point: Round) -> None:
        nonlocal next_redraw
        if curve and point == curve[-1]:
            return
        curve.append(point)
        if monotonic() >= next_redraw:
            next_redraw = monotonic() + _SECONDS_PER_REDRAW
            job.show(list(curve))

    model, rows = fit(job, watch)
    importances = feature_importances(model, rows, lambda _, message="": job(1, message))
    return Boosted(model, importances, model.training_log())
