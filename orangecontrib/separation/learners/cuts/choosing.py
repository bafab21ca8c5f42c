"""Chooses the cut for a recall, overall or per bin, and says what it keeps."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ...core.crossfit import NUDGE
from ...core.errors import InputError, check_count, quoted
from ...core.measures import OperatingPoint, operating_point
from ...core.progress import Progress
from ...core.threshold import check_recall, choose_threshold
from ..base import SeparationLearner
from ..binning.discretization import Discretization
from ..binning.routing import Routing
from ..stock import without_rows
from .scored import Scored
from .threshold import Threshold, ThresholdModel, name_at, uncut

#: A bin needs this many signal events for a cut of its own.
LEAST_SIGNAL = 10
_NOTABLE_EXCESS = 0.02
_NOTABLE_TIE = 0.2


class BinCut(NamedTuple):
    """One bin's cut, and what it keeps of that bin."""

    label: str
    cut: float
    is_own: bool
    n_signal: int
    kept: OperatingPoint


@dataclass(frozen=True)
class Choice:
    """A cut, with what it keeps of the events that it was chosen on."""

    threshold: Threshold
    kept: OperatingPoint
    bins: list[BinCut]
    notes: list[str]

    def model(self) -> ThresholdModel | None:
        """The model that applies the cut to its own scores; None if they came from a column."""
        if self.threshold.model is None:
            return None
        model = ThresholdModel(self.threshold.model, self.threshold)
        model.notes = self.notes
        return model


def rows_by_bin(routing: Routing, data: Table) -> list[np.ndarray]:
    """The indices of each bin's rows."""
    bins = routing.bins_of(data) + 1
    order = np.argsort(bins.astype(np.min_scalar_type(len(routing.labels))), kind="stable")
    return np.split(order, np.cumsum(np.bincount(bins, minlength=len(routing.labels) + 1)))[1:-1]


def _cut(scored: Scored, min_recall: float, rows: np.ndarray | slice = slice(None)) -> float:
    scores, is_signal, weights, _ = scored.arrays(rows)
    return scored.sign * choose_threshold(scores, is_signal, min_recall, weights)


def _bin_cut(scored: Scored, overall: Threshold, label: str, rows: np.ndarray) -> BinCut:
    scores, is_signal, weights, _ = arrays = scored.arrays(rows)
    count = int(np.count_nonzero(is_signal if weights is None else weights[is_signal]))
    is_own = count >= LEAST_SIGNAL
    cut = _cut(scored, overall.min_recall, rows) if is_own else overall.overall
    kept = operating_point(scores >= scored.sign * cut, *arrays[1:])
    return BinCut(label, cut, is_own, count, kept)


def _tie_notes(scored: Scored, threshold: Threshold, kept: OperatingPoint) -> list[str]:
    reached, asked = kept.recall, threshold.min_recall
    if reached.value > asked + max(_NOTABLE_EXCESS, reached.error):
        return [
            f"The cut keeps {100 * reached.value:.1f} % of the signal, not {100 * asked:g} %: "
            f"'{scored.name}' has too few different scores for a cut that comes closer."
        ]
    if getattr(scored.model, "untied", None) is None:
        return []
    tied = np.mean(abs(scored.scores[scored.is_signal] - threshold.overall) <= NUDGE)
    if tied < _NOTABLE_TIE:
        return []
    return [
        f"{100 * tied:.0f} % of the signal has the same score at the cut, so lots decide which "
        "of those events pass. A model with finer scores would keep less background."
    ]


def choose_cut(
    scored: Scored, min_recall: float = 0.7, by: Discretization | str | None = None
) -> Choice:
    """The cut that keeps ``min_recall`` of the signal, or of the signal in each bin of ``by``.

    Scores of rows that trained the model are refused.
    """
    check_recall(min_recall)
    if scored.leak:
        raise InputError(scored.leak)
    threshold = Threshold(
        signal=scored.signal,
        target=scored.data.domain.class_var,
        min_recall=min_recall,
        overall=_cut(scored, min_recall),
        low_is_signal=scored.low_is_signal,
        column=scored.column,
        out_of_fold=scored.out_of_fold,
        model=None if scored.model is None else without_rows(uncut(scored.model)),
    )
    notes, bins = list(scored.notes), []
    if by is not None:
        routing = Routing(by, scored.data)
        parts = zip(routing.labels, rows_by_bin(routing, scored.data), strict=True)
        bins = [_bin_cut(scored, threshold, label, rows) for label, rows in parts]
        threshold.routing, threshold.per_bin = routing, np.array([one.cut for one in bins])
        if small := [one.label for one in bins if not one.is_own]:
            notes.append(
                f"With fewer than {LEAST_SIGNAL} signal events, these bins of '{routing.name}' "
                f"use the cut of all bins together: {quoted(small)}."
            )
        notes += threshold.notes_on(scored.data)
    passed = threshold.passes(scored.sign * scored.scores, scored.data)
    kept = operating_point(passed, scored.is_signal, scored.weights, scored.groups)
    return Choice(threshold, kept, bins, notes + _tie_notes(scored, threshold, kept))


class RecallLearner(SeparationLearner):
    """Fits a base learner, and chooses on out-of-fold scores the cut for ``min_recall``.

    ``signal`` is the name of the signal class; None guesses it. ``by`` is a discretization or
    the name of a categorical column, and gives each bin its own cut. ``weight_column`` weighs
    the events for the cut in place of the table's weights.

    The model scores each event with one of the ``folds`` fold models, not with a refitted one.
    That is why the cut keeps its recall on new events even if the base overfits.
    """

    def __init__(
        self,
        base_learner: Learner,
        signal: str | None,
        min_recall: float = 0.7,
        by: Discretization | str | None = None,
        *,
        folds: int = 5,
        weight_column: str | None = None,
        random_state: int = 0,
    ) -> None:
        super().__init__()
        if not isinstance(base_learner, Learner):
            raise InputError(f"The base must be an Orange learner, not {base_learner!r}.")
        check_recall(min_recall)
        check_count("The number of folds", folds, 2)
        self.base_learner, self.signal, self.min_recall = base_learner, signal, min_recall
        self.by, self.folds, self.weight_column = by, folds, weight_column
        self.random_state = random_state
        self.name = name_at(base_learner.name, min_recall)

    def fit_table(self, data: Table, progress: Progress) -> ThresholdModel:
        if self.by is not None:
            Routing(self.by, data)  # A bad column is refused before the fits, not after them.
        scored = Scored.from_learner(
            self.base_learner,
            data,
            self.signal,
            folds=self.folds,
            seed=self.random_state,
            progress=progress,
        )
        choice = choose_cut(
            scored.retold(weight_column=self.weight_column), self.min_recall, self.by
        )
        return cast(ThresholdModel, choice.model())
