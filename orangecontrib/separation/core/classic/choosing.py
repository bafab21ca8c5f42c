"""C4.5's choice of a test: the best gain ratio among those that gain at least the average."""

import numpy as np

from ..compiled import subkernel
from .cuts import best_cut, xlogx
from .sorting import INDEX_MASK, MISSING_RANK, RANK_SHIFT, Sample

#: Weka's tolerance in comparisons. Gains are in bits per event, as its tolerances assume.
SMALL = 1e-6
_BELOW_AVERAGE = 1e-3
#: A side of a threshold needs a tenth of a class's mean weight, but never more than this.
_MOST_REQUIRED = 25.0


@subkernel
def _multiway(
    entries: np.ndarray, sample: Sample, totals: np.ndarray, least: float
) -> tuple[int, float, float]:
    """How many categories weigh ``least``, the gain of parting all, and Σ w ln w over them."""
    in_category = np.zeros(len(totals))
    heavy, gain, spread, total = 0, 0.0, 0.0, 0.0
    for position in range(len(entries)):
        event = entries[position] & INDEX_MASK
        in_category[sample.y[event]] += sample.weights[event]
        last = position + 1 == len(entries)
        if last or entries[position] >> RANK_SHIFT != entries[position + 1] >> RANK_SHIFT:
            weight = 0.0
            for c in range(len(totals)):
                weight += in_category[c]
                gain += xlogx(in_category[c])
                in_category[c] = 0.0
            heavy += weight >= least
            spread += xlogx(weight)
    for c in range(len(totals)):
        total += totals[c]
        gain -= xlogx(totals[c])
    return heavy, gain + xlogx(total) - spread, spread


@subkernel
def choose_test(
    sample: Sample,
    start: int,
    stop: int,
    totals: np.ndarray,
    total: float,
    categories: np.ndarray,
    averaged: np.ndarray,
    min_leaf_weight: float,
) -> tuple[int, int]:
    """The feature to test (-1 for none) and, if it is numeric, how many entries go left.

    Only the features in ``averaged`` count towards the average gain.
    """
    n_features, n_classes = len(categories), len(totals)
    gains, ratios = np.zeros(n_features), np.zeros(n_features)
    cuts, known_totals = np.empty(n_features, np.intp), np.empty(n_classes)
    gain_sum, candidates = 0.0, 0
    for feature in range(n_features):
        for c in range(n_classes):
            known_totals[c] = totals[c]
        end, known = stop, total
        while end > start and sample.entries[feature, end - 1] >> RANK_SHIFT == MISSING_RANK:
            end -= 1
            event = sample.entries[feature, end] & INDEX_MASK
            known_totals[sample.y[event]] -= sample.weights[event]
            known -= sample.weights[event]
        entries = sample.entries[feature][start:end]
        cuts[feature] = 0
        if categories[feature]:
            heavy, gain, spread = _multiway(entries, sample, known_totals, min_leaf_weight - SMALL)
            if heavy < 2:
                continue
        else:
            least = 0.1 * known / n_classes
            least = max(min(least, _MOST_REQUIRED), min_leaf_weight) - SMALL
            if len(entries) < 2 * least:
                continue
            cuts[feature], left, gain = best_cut(
                entries, sample.y, sample.weights, known_totals, least, True
            )
            if gain <= SMALL * total * np.log(2):
                continue
            spread = xlogx(left) + xlogx(known - left)
        split_entropy = xlogx(total) - spread - xlogx(total - known)
        gains[feature] = gain / (total * np.log(2))
        ratios[feature] = gain / split_entropy if split_entropy > SMALL else 0.0
        if averaged[feature]:
            gain_sum += gains[feature]
            candidates += 1
    best, best_ratio = -1, 0.0
    if candidates:
        for feature in range(n_features):
            enough = gains[feature] >= gain_sum / candidates - _BELOW_AVERAGE
            if enough and ratios[feature] > best_ratio + SMALL:
                best, best_ratio = feature, ratios[feature]
    return best, cuts[best]
