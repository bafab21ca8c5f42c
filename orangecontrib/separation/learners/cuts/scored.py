"""Labelled events with their scores: what a cut is chosen on, and what measures judge."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Table

from ...core.errors import InputError
from ...core.labelled import check_weights
from ...core.measures import RocCurve
from ...core.progress import Progress, silent
from ...core.roc import auc
from ...events.groups import group_numbers
from ..stock import trained_ids
from ..tables import weights_of, with_known_target
from .folds import cross_fit
from .scoring import class_probabilities, class_variable, numbers_in
from .signal import default_signal, signal_index

_ROWS_FOR_DIRECTION = 50_000


@dataclass(frozen=True, eq=False)
class Scored:
    """The rows of ``data``, whose classes are known, with one model's or one column's scores.

    ``values`` holds a column's scores, or a probability for each of ``classes``.
    ``model`` gives new events such scores.
    ``leak`` says why the scores flatter, if they do. ``factors`` multiply the weights, and
    rows that are equal in ``repeats`` are one event.
    """

    name: str
    data: Table
    values: np.ndarray
    signal: str
    classes: tuple[str, ...] = ()
    model: Model | None = None
    low_is_signal: bool = False
    weight_column: str | None = None
    factors: np.ndarray | None = None
    repeats: np.ndarray | None = None
    out_of_fold: bool = False
    leak: str | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def from_learner(
        cls,
        learner: Learner,
        data: Table,
        signal: str | None = None,
        *,
        folds: int = 5,
        seed: int = 0,
        progress: Progress = silent,
    ) -> "Scored":
        """Out-of-fold scores. The rows of a group stay in one fold."""
        known, notes = with_known_target(data)
        signal = checked_signal(known, signal)
        classes = known.domain.class_var.values
        index = classes.index(signal)
        model, probabilities, factors = cross_fit(learner, known, index, folds, seed, progress)
        scored = cls(learner.name, known, probabilities, signal, classes, model, factors=factors)
        return replace(scored, out_of_fold=True, notes=(*notes, *model.notes))

    @classmethod
    def from_model(
        cls, model: Model, data: Table, signal: str | None = None, *, progress: Progress = silent
    ) -> "Scored":
        """A fitted model's scores for test data."""
        known, notes = with_known_target(data)
        signal = checked_signal(known, signal)
        classes = class_variable(model).values
        probabilities = class_probabilities(model, known, progress)
        leak = training_rows_in(known.ids, model)
        return cls(
            model.name, known, probabilities, signal, classes, model, leak=leak, notes=(*notes,)
        )

    @classmethod
    def from_column(
        cls,
        data: Table,
        column: str,
        signal: str | None = None,
        *,
        low_is_signal: bool | None = None,
    ) -> "Scored":
        """The scores in a column. By default the data shows at which end the signal lies."""
        known, notes = with_known_target(data)
        values = numbers_in(known, column, "scores")
        if np.isinf(values).any():
            raise InputError(f"There are infinite values in '{column}'. Remove those rows.")
        missing = np.isnan(values)
        if missing.all():
            raise InputError(f"No labelled row has a value in '{column}'.")
        if missing.any():
            notes.append(f"{missing.sum():,} rows without a value in '{column}' were left out.")
            known, values = known[~missing], values[~missing]
        signal = checked_signal(known, signal)
        scored = cls(column, known, values, signal, notes=(*notes,))
        if low_is_signal is None:
            low_is_signal = _lies_low(values, scored.is_signal, column)
        return replace(scored, low_is_signal=low_is_signal)

    def retold(self, signal: str | None = None, weight_column: str | None = None) -> "Scored":
        """The same scores, for another signal class or with the weights in a column."""
        signal = checked_signal(self.data, signal or self.signal)
        return replace(self, signal=signal, weight_column=weight_column)

    @cached_property
    def is_signal(self) -> np.ndarray:
        """A mask over the signal events."""
        return signal_index(self.data.domain.class_var, self.signal) == self.data.Y

    @property
    def column(self) -> str:
        """Where a table would hold such scores. For a model, Predictions names the column."""
        if self.values.ndim == 1:
            return self.name
        return f"{self.name} ({self.signal})"

    @property
    def sign(self) -> int:
        """The factor between ``scores`` and the scores as the user knows them."""
        return -1 if self.low_is_signal else 1

    @cached_property
    def scores(self) -> np.ndarray:
        """The scores, turned so that high means signal."""
        if self.values.ndim == 1:
            return self.sign * self.values
        if self.signal not in self.classes:
            raise InputError(f"The model '{self.name}' knows no class '{self.signal}'.")
        return np.ascontiguousarray(self.values[:, self.classes.index(self.signal)])

    @cached_property
    def weights(self) -> np.ndarray | None:
        """The weights in ``weight_column``, or else the table's own."""
        if self.weight_column:
            weights = numbers_in(self.data, self.weight_column, "weights")
            check_weights(weights)
        elif (own := weights_of(self.data)) is not None:
            weights = own
        else:
            return self.factors
        return weights if self.factors is None else weights * self.factors

    @cached_property
    def groups(self) -> np.ndarray | None:
        """A number per row that is equal for rows that are not independent."""
        groups = group_numbers(self.data)
        return self.repeats if groups is None else groups

    def arrays(
        self, rows: np.ndarray | slice = slice(None)
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, np.ndarray | None]:
        """The scores, the signal mask, the weights and the groups of some rows."""
        weights, groups = (a if a is None else a[rows] for a in (self.weights, self.groups))
        return self.scores[rows], self.is_signal[rows], weights, groups

    @cached_property
    def curve(self) -> RocCurve:
        """The ROC curve of all events."""
        return RocCurve(*self.arrays())


def checked_signal(data: Table, signal: str | None) -> str:
    """The name of the signal class, of which the data must have events. None guesses it."""
    target = data.domain.class_var
    signal = default_signal(target) if signal is None else signal
    if not (signal_index(target, signal) == data.Y).any():
        raise InputError(
            f"There are no signal events: no row has the class '{signal}'. "
            "Check the data, and which class is the signal."
        )
    return signal


def training_rows_in(ids: np.ndarray, model: Model) -> str | None:
    """A sentence that counts the rows that, by their ids, trained the model; None if none did."""
    trained = trained_ids(model)
    count = 0 if trained is None else np.count_nonzero(np.isin(ids, trained))
    if not count:
        return None
    return (
        f"{count:,} of {len(ids):,} rows trained the model '{model.name}', so their scores are "
        "too good. Use rows that it has not seen, or out-of-fold scores."
    )


def _lies_low(values: np.ndarray, is_signal: np.ndarray, name: str) -> bool:
    """Whether the signal has the lower scores. Without background, only the name can tell."""
    if is_signal.all():
        return "hadron" in name.lower()
    signal, background = (
        rows[:: 1 + len(rows) // _ROWS_FOR_DIRECTION]
        for rows in (np.flatnonzero(is_signal), np.flatnonzero(~is_signal))
    )
    rows = np.concatenate([signal, background])
    return auc(values[rows], is_signal[rows]) < 0.5
