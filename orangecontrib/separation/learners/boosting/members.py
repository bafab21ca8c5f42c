"""The fitter of members for any Orange learner."""

from dataclasses import dataclass

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Table

from ...core.boosting.ada2 import Task
from ...core.boosting.working_set import WorkingSet
from ...core.errors import InputError
from ...core.labelled import Labelled
from ...core.progress import Progress
from ..stock import fit_any, probabilities_of, reweighted


def confidences_of(member: Model, rows: Table) -> np.ndarray:
    """A member's probabilities. Where it has none, as when they underflow, it abstains."""
    confidences = probabilities_of(member, rows)
    if np.isfinite(confidences.sum()):
        return confidences
    known = np.isfinite(confidences).all(axis=1, keepdims=True)
    return np.where(known, confidences, 1 / confidences.shape[1])


def working_set_of(rows: Table, events: Labelled) -> WorkingSet:
    """A table with its checked arrays."""
    weights = np.ones(len(rows)) if events.weights is None else events.weights
    return WorkingSet(rows, events.y.astype(np.intp), weights, events.groups)


@dataclass
class OrangeBase:
    """Fits members with ``learner``. ``heartbeat`` is called often, and may cancel."""

    learner: Learner
    heartbeat: Progress
    _round: int = 0

    def fit(self, task: Task) -> Model:
        self._round = task.number
        rows = reweighted(task.rows, task.weights)
        try:
            return fit_any(self.learner, rows, task.seed, self.heartbeat, keep_ids=False)
        except Exception as error:
            raise self._failure(error) from error

    def confidences(self, member: Model, rows: Table) -> np.ndarray:
        self.heartbeat(0)
        try:
            return confidences_of(member, rows)
        except Exception as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> InputError:
        return InputError(
            f"The base learner '{self.learner.name}' failed in round {self._round}: "
            f"{str(error) or type(error).__name__}"
        )
