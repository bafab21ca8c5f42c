"""How well a score separates signal from background, with standard errors.

The errors are those of the finite test sample. They count weights, and take the rows of a
group as one draw.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError
from .roc import Ranked, ranked_classes
from .threshold import ROUNDING, check_recall, checked_events, lowest_kept

#: Q grows without bound on the last few background events, so its best cut keeps this many.
LEAST_BACKGROUND = 10


class Estimate(NamedTuple):
    """A value and its standard error."""

    value: float
    error: float

    def __format__(self, spec: str) -> str:
        if not np.isfinite(self.value):
            return "–"
        return f"{self.value:{spec}} ± {self.error:{spec}}".replace("%", " %")


UNKNOWN = Estimate(np.nan, np.nan)


def mean_of(
    values: np.ndarray, weights: np.ndarray | None = None, groups: np.ndarray | None = None
) -> Estimate:
    """The weighted mean. Its error is at least that of half an event."""
    total = len(values) if weights is None else weights.sum()
    if not total:
        return UNKNOWN
    mean = np.average(values, weights=weights)
    residuals = values - mean if weights is None else (values - mean) * weights
    if groups is not None:
        residuals = np.bincount(groups, residuals)
    event = 1 if weights is None else np.square(weights).sum() / total
    return Estimate(float(mean), float(max(np.square(residuals).sum() ** 0.5, event / 2) / total))


def q_factor(recall: float, background: float) -> float:
    """By how much a cut raises the significance: ε_signal / √ε_background."""
    return recall / background**0.5 if background else np.nan


class OperatingPoint(NamedTuple):
    """The shares of the signal and of the background that a cut keeps."""

    recall: Estimate
    background: Estimate

    def derived(self, measure: Callable[[float, float], float]) -> Estimate:
        """``measure(recall, background)``, with the errors of both carried through."""
        (recall, recall_error), (background, background_error) = self
        if np.isnan(recall + background):
            return UNKNOWN
        value = measure(recall, background)
        shifts = (
            measure(recall + recall_error, background) - value,
            measure(recall, background + background_error) - value,
        )
        return Estimate(value, float(np.hypot(*shifts)))

    @property
    def q(self) -> Estimate:
        """The Q factor; unknown if no background passes."""
        return self.derived(q_factor)


def operating_point(
    passed: np.ndarray,
    is_signal: np.ndarray,
    weights: np.ndarray | None = None,
    groups: np.ndarray | None = None,
) -> OperatingPoint:
    """What a selection keeps, whatever cuts made it."""
    recall, background = (
        mean_of(passed[rows], *(a if a is None else a[rows] for a in (weights, groups)))
        for rows in (np.flatnonzero(is_signal), np.flatnonzero(~is_signal))
    )
    return OperatingPoint(recall, background)


def _kept(events: Ranked, cut: float) -> Estimate:
    if events.weights is None and events.groups is None:
        share = float(events.share_kept(cut))
        return Estimate(share, max((share * (1 - share) * events.total) ** 0.5, 0.5) / events.total)
    return mean_of(events.scores >= cut, events.weights, events.groups)


class RocCurve:
    """All cuts on one score. Only cuts that exist count: nothing is interpolated."""

    def __init__(
        self,
        scores: ArrayLike,
        is_signal: ArrayLike,
        weights: ArrayLike | None = None,
        groups: np.ndarray | None = None,
    ) -> None:
        events = checked_events(scores, is_signal, weights)
        self.signal, self.background = ranked_classes(*events, groups)
        if not self.background.total:
            raise InputError("There are no background events to tell the signal from.")

    def at(self, cut: float) -> OperatingPoint:
        """What ``score >= cut`` keeps."""
        return OperatingPoint(_kept(self.signal, cut), _kept(self.background, cut))

    @cached_property
    def auc(self) -> Estimate:
        """The area under the curve, with the error of DeLong et al. (1988)."""
        by_background, by_signal = (
            mean_of(other.share_above(events.scores), events.weights, events.groups)
            for events, other in ((self.background, self.signal), (self.signal, self.background))
        )
        return Estimate(by_background.value, float(np.hypot(by_background.error, by_signal.error)))

    def _cut_for_acceptance(self, acceptance: float) -> float:
        events = self.background
        shares = events.weight_from(np.arange(len(events.scores))) / events.total
        dropped = np.count_nonzero(shares > acceptance * (1 + ROUNDING))
        return np.nextafter(events.scores[dropped - 1], np.inf) if dropped else -np.inf

    def efficiency_at(self, acceptance: float) -> Estimate:
        """The most signal that a cut keeps with at most this share of the background.

        The error includes that of placing the cut.
        """
        recall, background = self.at(self._cut_for_acceptance(acceptance))
        low, high = (
            self.signal.share_kept(self._cut_for_acceptance(acceptance + shift))
            for shift in (-background.error, background.error)
        )
        return Estimate(recall.value, float(np.hypot(recall.error, (high - low) / 2)))

    def at_recall(self, min_recall: float) -> OperatingPoint:
        """What the cut for this recall keeps. Placing it adds to the background's error."""
        check_recall(min_recall)
        recall, background = self.at(lowest_kept(self.signal, min_recall))
        low, high = (
            self.background.share_kept(lowest_kept(self.signal, min(min_recall + shift, 1)))
            for shift in (-recall.error, recall.error)
        )
        error = float(np.hypot(background.error, (high - low) / 2))
        return OperatingPoint(Estimate(recall.value, 0.0), Estimate(background.value, error))

    @cached_property
    def tightest_measured_cut(self) -> float:
        """The tightest cut that keeps ``LEAST_BACKGROUND`` background events."""
        scores = self.background.scores
        return scores[-LEAST_BACKGROUND] if len(scores) >= LEAST_BACKGROUND else scores[0]

    @cached_property
    def best_q_cut(self) -> float:
        """The cut with the highest Q factor among those that keep enough background to tell."""
        scores, tightest = self.signal.scores, self.tightest_measured_cut
        cuts = np.append(scores[: np.searchsorted(scores, tightest)], tightest)
        return cuts[np.argmax(self.signal.share_kept(cuts) ** 2 / self.background.share_kept(cuts))]

    def outline(self, points: int = 150) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Cuts that trace the curve, also on a logarithmic axis, and the two shares they keep."""
        marks = []
        for scores in (self.signal.scores, self.background.scores):
            for spaced in (np.linspace, np.geomspace):
                marks.append(scores[-spaced(1, len(scores), points).round().astype(int)])
        cuts = np.unique(np.concatenate(marks))
        return cuts, self.signal.share_kept(cuts), self.background.share_kept(cuts)
