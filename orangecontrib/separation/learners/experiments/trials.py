"""One row of a sweep's results, and the job that fills it."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from Orange.base import Learner

from ...core.executors import job_progress
from ..stock import fit_any
from .data_sets import DataSet, Size
from .grid import Setting
from .scores import FIT_TIME, scores_of

WAITING, RUNNING, DONE, FAILED = STATES = ("waiting", "running", "done", "failed")
TRAINING_ROWS = "Training rows"


@dataclass(slots=True)
class Trial:
    """One setting on one fold of one data set, at one training size."""

    data: int
    setting: int
    size: Size
    fold: int
    state: str = WAITING
    scores: dict[str, float] = field(default_factory=dict)
    error: str = ""


class Fit(NamedTuple):
    """A job: one fit of ``learner``, scored whole or after each number of ``iterations``."""

    learner: Learner
    iterations: Sequence[int | None]
    data: int
    size: Size
    fold: int

    @classmethod
    def serving(cls, trials: Sequence[Trial], settings: Sequence[Setting]) -> "Fit":
        """The fit that answers trials which differ only in their iterations."""
        learners, first = [settings[trial.setting].learner for trial in trials], trials[0]
        counts: list[Any] = [None] if len(trials) == 1 else [own.iterations for own in learners]
        longest = learners[counts.index(max(counts))]
        return cls(longest, counts, first.data, first.size, first.fold)


def run_fit(data_sets: Sequence[DataSet], fit: Fit) -> tuple[list[dict[str, float]], list[str]]:
    """The scores for each of the fit's trials, and the model's notes."""
    data, progress = data_sets[fit.data], job_progress()
    learner, training, rows = data.training(fit.learner, fit.size, fit.fold)
    start = time.perf_counter()
    model = fit_any(learner, training, data.seed + fit.fold, progress, keep_ids=False)
    seconds = time.perf_counter() - start
    test, results = data.test(fit.fold), []
    for count in fit.iterations:
        progress(1)
        share = count / fit.learner.iterations if count else 1
        # Training rows of one class give a constant model, which has no members.
        shorter = share < 1 and hasattr(model, "truncated")
        scores = scores_of(model.truncated(count) if shorter else model, test, data.signal)
        results.append(scores | {FIT_TIME: seconds * share, TRAINING_ROWS: rows})
    return results, list(getattr(model, "notes", ()))
