"""The decision stump: the one test that leaves the least entropy, as in Weka's DecisionStump."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from ..labelled import Labelled
from .cuts import TIE, best_cut
from .sorting import (
    INDEX_MASK,
    RANK_SHIFT,
    for_each_feature,
    known_entries,
    midpoints,
    sort_feature,
)
from .tree import NODE, ONE_VALUE, THRESHOLD, DecisionTree
from .weights import weights_by_bin, with_weight


class _Test(NamedTuple):
    gain: float
    threshold: float


def _entropy(class_weights: np.ndarray) -> np.ndarray:
    total = class_weights.sum(axis=-1)
    return xlogy(total, total) - xlogy(class_weights, class_weights).sum(axis=-1)


def _categorical_test(
    column: np.ndarray, categories: int, y: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> _Test:
    bins = np.nan_to_num(column, nan=categories).astype(np.intp)
    table = weights_by_bin(bins, y, weights, categories + 1, len(totals))
    known, missing = table[:-1], table[-1]
    left = _entropy(known) + _entropy(known.sum(axis=0) - known)
    value = int(np.argmax(left <= left.min() + TIE * totals.sum()))
    return _Test(float(_entropy(totals) - left[value] - _entropy(missing)), value)


def _numeric_test(
    column: np.ndarray, y: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> _Test:
    entries = np.empty(len(y), np.int64)
    values = sort_feature(column, False, entries)
    if not len(values):
        return _Test(0.0, 0.0)
    known, gain = totals, 0.0
    entries = known_entries(entries)
    if len(entries) < len(y):
        rows = entries & INDEX_MASK
        known = np.bincount(y[rows], weights[rows], len(totals))
        gain = float(_entropy(totals) - _entropy(known) - _entropy((totals - known).clip(0)))
    position, _, cut_gain = best_cut(entries, y, weights, known, -np.inf, False)
    if not position:
        return _Test(gain, np.inf)
    rank = entries[position] >> RANK_SHIFT
    return _Test(gain + cut_gain, float(midpoints(values[rank - 1], values[rank])))


def fit_stump(events: Labelled) -> DecisionTree:
    """Split by a threshold, or one category from the rest. Missing values get their own branch."""
    X, y, weights = with_weight(events)
    totals = np.bincount(y, weights, events.n_classes)

    def best_test(feature: int) -> _Test:
        if events.categories[feature]:
            return _categorical_test(X[:, feature], events.categories[feature], y, weights, totals)
        return _numeric_test(X[:, feature], y, weights, totals)

    tests = for_each_feature(best_test, X)
    tie = TIE * totals.sum()
    most = max(test.gain for test in tests)
    if most <= tie:
        return DecisionTree(np.zeros(1, NODE), totals[None])
    feature = next(f for f, test in enumerate(tests) if test.gain >= most - tie)
    column, threshold = X[:, feature], tests[feature].threshold
    categorical = events.categories[feature] > 0
    branches = (column != threshold if categorical else column > threshold).astype(np.intp)
    branches[np.isnan(column)] = 2
    nodes = np.zeros(4, NODE)
    nodes[0] = (ONE_VALUE if categorical else THRESHOLD, feature, 1, 3, threshold, 0)
    nodes["share"][3] = 1
    leaves = weights_by_bin(branches, y, weights, 3, len(totals))
    return DecisionTree(nodes, np.vstack([totals, leaves]))
