"""The model of one bin, as Combined Model and the search for edges both fit it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table

from ...core.errors import InputError
from ...core.priors import Shift, shift_to_overall, shifted
from ...core.progress import Progress
from ...core.search_scores import Predicted
from ...core.splits import fold_numbers
from ...events.groups import group_numbers
from ..columns import require_columns
from ..stock import fit_any, probabilities_of, resolved
from ..wrapping import quiet_call

MIN_BIN_SIZE = 30
MIN_CLASS_SIZE = 5
#: The most events that a learner which takes no event source gets from one.
SAMPLE_SIZE = 100_000
_SURELY_ENOUGH = 1000
_CHECKED_ROWS = 10_000
_CALIBRATION_FOLDS = 3


def predictions_of(model: Model, data: Table, shift: Shift | None = None) -> np.ndarray:
    """The class probabilities, shifted if need be, or the values of a numeric target."""
    if model.domain.has_discrete_class:
        probabilities = probabilities_of(model, data)
        return probabilities if shift is None else shifted(probabilities, shift)
    require_columns(model.domain.attributes, data.domain)
    return quiet_call(model, data) if len(data) else np.empty(0)


def has_cut(model: Model) -> bool:
    """Whether the model's verdicts come from a chosen cut, and not from the likeliest class."""
    return hasattr(model, "threshold")


def verdicts_of(model: Model, data: Table) -> np.ndarray:
    """The model's own verdicts, as indices into its own classes."""
    unlabelled = data.transform(Domain(data.domain.attributes, None, data.domain.metas))
    return quiet_call(model, unlabelled)


def predicted(model: Model, data: Table, shift: Shift | None = None) -> Predicted:
    """The model's predictions beside the truth."""
    weights = data.W if data.has_weights() else None
    return Predicted(predictions_of(model, data, shift), data.Y, weights)


def class_totals(data: Table) -> tuple[np.ndarray, np.ndarray]:
    """The number of rows with weight in each class, and their weight. Regression has one class."""
    target = data.domain.class_var
    y = data.Y.astype(np.intp) if target.is_discrete else np.zeros(len(data), np.intp)
    n_classes = len(target.values) if target.is_discrete else 1
    if not data.has_weights():
        counts = np.bincount(y, minlength=n_classes)
        return counts, counts.astype(float)
    return np.bincount(y[data.W > 0], minlength=n_classes), np.bincount(y, data.W, n_classes)


def sample_of(source: Any, seed: int) -> Table:
    """All training events of a source, or ``SAMPLE_SIZE`` of them."""
    return source.sample(min(SAMPLE_SIZE, int(source.class_counts.sum())), seed)


def _equalises_classes(learner: Learner, domain: Domain) -> bool:
    worker = resolved(learner, domain)
    balanced = getattr(worker, "params", {}).get("class_weight") == "balanced"
    options = ("rescale_label_priors", "equal_classes")
    return balanced or any(getattr(worker, option, False) for option in options)


@dataclass(frozen=True)
class FittedBin:
    """A bin's own model and its shift, or the reason why it uses the overall model."""

    model: Model | None = None
    shift: Shift | None = None
    reason: str = ""


@dataclass(frozen=True)
class BinFitter:
    """Fits bins. With ``overall_weights`` of the classes, their scores go to that class ratio."""

    learner: Learner
    min_bin_size: int
    overall_weights: np.ndarray | None
    seed: int

    @property
    def takes_sources(self) -> bool:
        """Whether the learner draws from an event source by itself."""
        return bool(getattr(self.learner, "accepts_sources", False))

    def _objection(self, counts: np.ndarray) -> str:
        if not counts.sum():
            return "no events"
        if counts.sum() < self.min_bin_size:
            return f"fewer than {self.min_bin_size:,} events"
        if len(counts) == 1:
            return ""
        if np.count_nonzero(counts) < 2:
            return "one class"
        # A class that the bin lacks can't be shifted back in.
        needed = 2 if self.overall_weights is None else np.count_nonzero(self.overall_weights)
        least = min(MIN_CLASS_SIZE, self.min_bin_size)
        if np.count_nonzero(counts >= least) < needed:
            return f"fewer than {least} events of a class"
        return ""

    def _completed(
        self,
        model: Model,
        weights: np.ndarray,
        seen: Callable[[], Predicted],
        unseen: Callable[[], Predicted],
    ) -> FittedBin:
        if self.overall_weights is None:
            return FittedBin(model)
        shares, overall = (w / w.sum() for w in (weights, self.overall_weights))
        equal = _equalises_classes(self.learner, model.domain)
        return FittedBin(model, shift_to_overall(shares, overall, seen, unseen, equal))

    def _if_large_enough(self, counts: np.ndarray, fit: Callable[[], FittedBin]) -> FittedBin:
        if reason := self._objection(counts):
            return FittedBin(reason=reason)
        try:
            return fit()
        except InputError as error:
            # Any other cause than the bin's size stops the overall model as well.
            if counts.sum() >= _SURELY_ENOUGH:
                raise
            return FittedBin(reason=f"too small for the learner: {error}")

    def fit_table(self, data: Table, progress: Progress) -> FittedBin:
        """Fit a bin on its rows."""
        counts, weights = class_totals(data)
        return self._if_large_enough(counts, lambda: self._fit_rows(data, weights, progress))

    def _fit_rows(self, data: Table, weights: np.ndarray, progress: Progress) -> FittedBin:
        model = fit_any(self.learner, data, self.seed, progress, keep_ids=False)

        def seen() -> Predicted:
            if len(data) <= _CHECKED_ROWS:
                return predicted(model, data)
            rows = np.random.default_rng(self.seed).permutation(len(data))[:_CHECKED_ROWS]
            return predicted(model, data[np.sort(rows)])

        return self._completed(model, weights, seen, lambda: self._unseen(data, model, progress))

    def _unseen(self, data: Table, model: Model, progress: Progress) -> Predicted:
        """Predictions of rows that did not train the model: from one fold, if that is plenty."""
        if data.has_weights():
            data = data[data.W > 0]
        groups = group_numbers(data)
        units = len(data) if groups is None else len(np.unique(groups))
        if units < _CALIBRATION_FOLDS:
            return predicted(model, data)
        folds = fold_numbers(data.Y, groups, _CALIBRATION_FOLDS, self.seed)
        parts: list[Predicted] = []
        for fold in range(_CALIBRATION_FOLDS):
            twin = fit_any(self.learner, data[folds != fold], self.seed, progress, keep_ids=False)
            parts.append(predicted(twin, data[folds == fold]))
            if np.unique(parts[-1].y, return_counts=True)[1].min() >= _CHECKED_ROWS / 10:
                break
        return Predicted.pooled(parts)

    def fit_on_source(self, source: Any, progress: Progress) -> Model:
        """The learner's model of an event source, or of a sample if it takes only tables."""
        events = source if self.takes_sources else sample_of(source, self.seed)
        return fit_any(self.learner, events, self.seed, progress)

    def fit_source(self, source: Any, progress: Progress) -> FittedBin:
        """Fit a bin on the source that is restricted to it."""
        return self._if_large_enough(source.class_counts, lambda: self._fit_draws(source, progress))

    def _fit_draws(self, source: Any, progress: Progress) -> FittedBin:
        if not self.takes_sources:
            return self.fit_table(sample_of(source, self.seed), progress)
        model = self.fit_on_source(source, progress)
        held_out = cache(lambda: predicted(model, source.validation_set(_CHECKED_ROWS)))
        return self._completed(model, source.class_weights, held_out, held_out)
