"""What one member means for the weights and for the odds (Helf 2011, ch. 6 and 12).

A member's predictions part the events. With q(c|j) the share of class c in partition j, and ρ
the share of each class overall:

    B(c|j) = q / (1 − q)        r(y|j) = 1 / √B, or ρ / q without marginal skews
    w ← w · Σ μ_j · r(y|j)      log odds += ln(Σ μ_j √B / Σ μ_j / √B) − logit ρ

The vote μ_j is 1 for the prediction and 0 otherwise or, if fuzzy, the member's confidence.
"""

from dataclasses import dataclass
from functools import reduce
from operator import iadd

import numpy as np
from scipy.special import expit, log_expit, logit, softmax

from ..stored import Stored


@dataclass(frozen=True)
class Voting(Stored):
    """How confidences become votes. Of two classes, ``signal`` wins from ``threshold`` on."""

    fuzzy_sizes: bool = False
    fuzzy_reweighting: bool = False
    threshold: float = 0.5
    signal: int = 1

    def partitions(self, confidences: np.ndarray) -> np.ndarray:
        """The hard prediction for each event."""
        if confidences.shape[1] != 2:
            return confidences.argmax(axis=1)
        is_signal = confidences[:, self.signal] >= self.threshold
        return (is_signal if self.signal else ~is_signal).astype(np.intp)

    def contingency(
        self, confidences: np.ndarray, y: np.ndarray, weights: np.ndarray
    ) -> np.ndarray:
        """The weight of each class (rows) in each partition (columns)."""
        k = confidences.shape[1]
        if self.fuzzy_sizes:
            return np.column_stack([np.bincount(y, weights * votes, k) for votes in confidences.T])
        cells = y.astype(np.intp, copy=False) * k + self.partitions(confidences)
        return np.bincount(cells, weights, k * k).reshape(k, k)


@dataclass(frozen=True)
class Factors(Stored):
    """A member's tables, each indexed by class and partition.

    ``shares`` is its contingency table, summing to 1. ``odds`` is B and ``reweighting`` is r,
    both raised to the learning rate. ``offset`` is logit ρ times the learning rate.
    """

    voting: Voting
    shares: np.ndarray
    odds: np.ndarray
    reweighting: np.ndarray
    offset: np.ndarray

    @classmethod
    def estimate(
        cls,
        contingency: np.ndarray,
        voting: Voting,
        *,
        smoothing: float = 0,
        learning_rate: float = 1,
        allow_marginal_skews: bool = True,
    ) -> "Factors":
        """The factors of a contingency table, which counts in the units of ``smoothing``."""
        shares = contingency / contingency.sum()
        classes = shares.sum(axis=1, keepdims=True)
        used = contingency.any(axis=0)
        # A partition without events is taken to be like the whole, and so changes nothing.
        cells = np.where(used, contingency + smoothing * (classes > 0), classes)
        others = (cells[None] * ~np.eye(len(cells), dtype=bool)[..., None]).sum(axis=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            odds = cells / others
            ratio = odds**-0.5 if allow_marginal_skews else classes * (cells + others) / cells
        # An event that contradicts a certain verdict can't be helped: it gets no weight.
        reweighting = np.where(used, np.nan_to_num(ratio, posinf=0), 1)
        offset = learning_rate * logit(classes[:, 0] / classes.sum())
        return cls(voting, shares, odds**learning_rate, reweighting**learning_rate, offset)

    def weight_factors(self, confidences: np.ndarray, y: np.ndarray) -> np.ndarray:
        """What each event's weight is multiplied by."""
        if self.voting.fuzzy_reweighting:
            partitions = zip(confidences.T, self.reweighting.T, strict=True)
            return reduce(iadd, (votes * column.take(y) for votes, column in partitions))
        cells = y.astype(np.intp, copy=False) * len(self.odds) + self.voting.partitions(confidences)
        return self.reweighting.take(cells)

    def evidence(self, confidences: np.ndarray) -> np.ndarray:
        """What the member adds to each event's log odds, with a row per class that has them."""
        odds, offset = _with_own_odds(self.odds), _with_own_odds(self.offset)[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            if not self.voting.fuzzy_reweighting:
                table = _zero_if_undefined(np.log(odds) - offset)
                return table.take(self.voting.partitions(confidences), axis=1)
            roots = np.sqrt(odds)
            ratio = _voted(confidences, roots) / _voted(confidences, 1 / roots)
            return _zero_if_undefined(np.log(ratio) - offset)


def _with_own_odds(by_class: np.ndarray) -> np.ndarray:
    """Of two classes only the second, since the first one's odds are their inverse."""
    return by_class[1:] if len(by_class) == 2 else by_class


def _voted(confidences: np.ndarray, table: np.ndarray) -> np.ndarray:
    """Σ_j μ_j · table[c, j], in which a vote of 0 cancels an infinite entry."""
    infinite = np.isinf(table)
    partitions = zip(confidences.T, np.where(infinite, 0, table).T, strict=True)
    sums = reduce(iadd, (column[:, None] * votes for votes, column in partitions))
    if infinite.any():
        sums[infinite @ (confidences.T > 0)] = np.inf
    return sums


def _zero_if_undefined(evidence: np.ndarray) -> np.ndarray:
    evidence[np.isnan(evidence)] = 0
    return evidence


class LogOdds:
    """The log odds of each class for some events, as the members add their evidence."""

    def __init__(self, prior: np.ndarray, n_events: int) -> None:
        self._values = np.tile(logit(_with_own_odds(prior))[:, None], n_events)

    def add(self, evidence: np.ndarray) -> None:
        """Add one member's evidence. Of contradicting certain verdicts, the earliest wins."""
        if not np.isinf(evidence).any():
            self._values += evidence
            return
        values = self._values + np.where(np.isinf(self._values), 0, evidence)
        settled = np.isposinf(self._values).any(axis=0)
        if len(values) > 1:
            settled |= np.isneginf(values).all(axis=0)
        self._values = np.where(settled, self._values, values)

    def probabilities(self) -> np.ndarray:
        """The classes' own probabilities, scaled to sum to 1."""
        if len(self._values) == 1:
            return np.column_stack([expit(-self._values[0]), expit(self._values[0])])
        return softmax(log_expit(self._values), axis=0).T
