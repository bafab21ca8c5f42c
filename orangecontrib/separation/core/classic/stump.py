"""The decision stump: the one test that leaves the least entropy, as in Weka's DecisionStump."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from ..labelled import Labelled
from ..threads import parallel_ranges
from .cuts import TIE, best_cut
from .sorting import (
    INDEX_MASK,
    MISSING_RANK,
    RANK_SHIFT,
    features_per_thread,
    midpoints,
    sort_feature,
    with_weight,
)
from .tree import NODE, ONE_VALUE, THRESHOLD, DecisionTree


class _Test(NamedTuple):
    gain: float
    threshold: float


def _entropy(class_weights: np.ndarray) -> np.ndarray:
    total = class_weights.sum(axis=-1)
    return xlogy(total, total) - xlogy(class_weights, class_weights).sum(axis=-1)


def _class_weights(
    bins: np.ndarray, y: np.ndarray, weights: np.ndarray, shape: tuple
) -> np.ndarray:
    return np.bincount(bins * shape[1] + y, weights, shape[0] * shape[1]).reshape(shape)


def _categorical_test(
    column: np.ndarray, categories: int, y: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> _Test:
    bins = np.nan_to_num(column, nan=categories).astype(np.intp)
    table = _class_weights(bins, y, weights, (categories + 1, len(totals)))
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
    if entries[-1] >> RANK_SHIFT == MISSING_RANK:
        entries = entries[: np.searchsorted(entries, MISSING_RANK << RANK_SHIFT)]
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

    def test_features(start: int, stop: int) -> list[_Test]:
        return [
            _categorical_test(X[:, f], events.categories[f], y, weights, totals)
            if events.categories[f]
            else _numeric_test(X[:, f], y, weights, totals)
            for f in range(start, stop)
        ]

    parts = parallel_ranges(test_features, X.shape[1], features_per_thread(len(y)))
    tests = [test for part in parts for test in part]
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
    leaves = _class_weights(branches, y, weights, (3, len(totals)))
    return DecisionTree(nodes, np.vstack([totals, leaves]))
