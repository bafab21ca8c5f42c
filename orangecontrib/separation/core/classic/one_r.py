"""1R (Holte 1993): the rules on one feature that make the fewest errors."""

import numpy as np

from ..compiled import kernel
from ..labelled import Labelled
from .cuts import TIE
from .rules import CONDITION, FeatureBins, RuleList
from .sorting import (
    INDEX_MASK,
    RANK_SHIFT,
    edges_below,
    for_each_feature,
    known_entries,
    sort_feature,
)
from .weights import as_counts, weights_by_bin, with_weight


def fit_one_r(events: Labelled, min_bucket: float) -> RuleList:
    """One rule per category or interval of the best feature. Missing is a value of its own."""
    X, y, weights = with_weight(events)
    weights, n_classes = as_counts(weights), events.n_classes

    def rules_of(feature: int) -> tuple[FeatureBins, np.ndarray]:
        if events.categories[feature]:
            bins = FeatureBins(np.empty(0), events.categories[feature])
            return bins, weights_by_bin(
                bins(X[:, feature]), y, weights, bins.missing + 1, n_classes
            )
        entries = np.empty(len(y), np.int64)
        values = sort_feature(X[:, feature], False, entries)
        known, interval_of = known_entries(entries), np.empty(len(y), np.intp)
        ranks = _intervals(known, y, weights, n_classes, float(min_bucket), interval_of)
        bins = FeatureBins(edges_below(values, ranks))
        interval_of[entries[len(known) :] & INDEX_MASK] = bins.missing
        return bins, weights_by_bin(interval_of, y, weights, bins.missing + 1, n_classes)

    candidates = for_each_feature(rules_of, X)
    correct = np.array([table.max(axis=1).sum() for _, table in candidates])
    feature = int(np.argmax(correct >= correct.max() - TIE * weights.sum()))
    bins, table = candidates[feature]
    conditions = np.zeros(len(table), CONDITION)
    conditions["feature"] = feature
    conditions["rule"] = conditions["low"] = conditions["high"] = np.arange(len(table))
    return RuleList({feature: bins}, conditions, np.vstack([table, np.zeros(n_classes)]))


@kernel
def _intervals(
    entries: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    n_classes: int,
    min_bucket: float,
    interval_of: np.ndarray,
) -> np.ndarray:
    """Note each event's interval, and return the rank at which each but the first begins.

    A bucket ends once its majority weighs ``min_bucket`` and the next value's majority is another
    class. Neighbouring buckets of one class are one interval.
    """
    ranks = np.empty(len(entries), np.intp)
    bucket, of_value = np.zeros(n_classes), np.zeros(n_classes)
    intervals, previous, majority, start, position = 0, -1, 0, 0, 0
    while start < len(entries):
        end, leader = position, 0
        while end < len(entries) and entries[end] >> RANK_SHIFT == entries[position] >> RANK_SHIFT:
            of_value[y[entries[end] & INDEX_MASK]] += weights[entries[end] & INDEX_MASK]
            end += 1
        for c in range(n_classes):
            leader = c if of_value[c] > of_value[leader] else leader
        full = bucket[majority] >= min_bucket * (1 - TIE)
        if position == len(entries) or (full and of_value[leader] > of_value[majority]):
            if majority != previous:
                ranks[intervals], previous = entries[start] >> RANK_SHIFT, majority
                intervals += 1
            for member in range(start, position):
                interval_of[entries[member] & INDEX_MASK] = intervals - 1
            for c in range(n_classes):
                bucket[c] = 0.0
            start = position
        majority, position = 0, end
        for c in range(n_classes):
            bucket[c] += of_value[c]
            of_value[c] = 0.0
            majority = c if bucket[c] > bucket[majority] else majority
    return ranks[1:intervals]
