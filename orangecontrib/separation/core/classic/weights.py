"""How the classic learners count weighted events."""

import numpy as np

from ..labelled import Labelled


def with_weight(events: Labelled) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """X, y and the weights of the events that weigh anything, in the types that kernels take."""
    if events.weights is None:
        return events.X, events.y.astype(np.uint32), np.ones(len(events))
    rows = slice(None) if events.weights.all() else events.weights > 0
    return events.X[rows], events.y[rows].astype(np.uint32), events.weights[rows].astype(float)


def as_counts(weights: np.ndarray) -> np.ndarray:
    """Weights to hold against a least number of events.

    A weight of 2 is two events. Weights that are all below 1 are shares or rates rather than
    counts, and would leave nothing to learn from, so they are scaled to a mean of 1.
    """
    return weights / weights.mean() if weights.max() < 1 else weights


def weights_by_bin(
    bins: np.ndarray, y: np.ndarray, weights: np.ndarray, n_bins: int, n_classes: int
) -> np.ndarray:
    """The weight of each class (columns) in each bin (rows)."""
    cells = bins.astype(np.intp, copy=False) * n_classes + y
    return np.bincount(cells, weights, n_bins * n_classes).reshape(n_bins, n_classes)


def class_shares(class_weights: np.ndarray) -> np.ndarray:
    """Rows that sum to 1. Classes that only rounding tells apart are tied, so the first wins."""
    most = class_weights.max(axis=1, keepdims=True)
    tied = np.where(class_weights > most * (1 - 1e-10), most, class_weights)
    return tied / tied.sum(axis=1, keepdims=True)
