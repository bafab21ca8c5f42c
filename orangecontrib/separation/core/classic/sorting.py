"""Features sorted once, so that no later step sorts or reads the table again.

An *entry* is one int64 per event and feature: the rank of the value in the upper half, and the
event's index in the lower. A category is its own rank, and a missing value ranks last.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from ..labelled import Labelled
from ..threads import parallel_ranges

RANK_SHIFT = 32
INDEX_MASK = (1 << RANK_SHIFT) - 1
MISSING_RANK = (1 << 31) - 1
_VALUES_PER_THREAD = 20_000


class Sample(NamedTuple):
    """Weighted events, with one row of ascending entries per feature."""

    entries: np.ndarray
    y: np.ndarray
    weights: np.ndarray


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


def features_per_thread(n_events: int) -> int:
    """The fewest features whose sorting is worth a thread."""
    return 1 + _VALUES_PER_THREAD // n_events


def sort_feature(column: np.ndarray, categorical: bool, entries: np.ndarray) -> np.ndarray:
    """Fill in a feature's entries. For a numeric one, return the value of each rank."""
    column = np.array(column, float)
    # NumPy's vectorised argsort gives way to a far slower one if it meets NaN.
    column[np.isnan(column)] = np.inf
    values = np.empty(len(column))
    return values[: _rank(column, np.argsort(column), categorical, entries, values)]


def sort_features(X: np.ndarray, categories: tuple[int, ...]) -> tuple[np.ndarray, list]:
    """The entries of all features, and the values of their ranks."""
    entries = np.empty(X.shape[::-1], np.int64)

    def sort(start: int, stop: int) -> list[np.ndarray]:
        return [sort_feature(X[:, f], categories[f] > 0, entries[f]) for f in range(start, stop)]

    parts = parallel_ranges(sort, X.shape[1], features_per_thread(len(X)))
    return entries, [values for part in parts for values in part]


def midpoints(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Thresholds halfway, and below ``upper`` even where no number lies in between."""
    middle = lower / 2 + upper / 2
    return np.where(middle < upper, middle, lower)


@kernel
def _rank(
    column: np.ndarray,
    order: np.ndarray,
    categorical: bool,
    entries: np.ndarray,
    values: np.ndarray,
) -> int:
    distinct, previous = 0, -np.inf
    for position in range(len(order)):
        value, rank = column[order[position]], MISSING_RANK
        if value < np.inf:
            distinct += value > previous
            values[distinct - 1] = previous = value
            rank = int(value) if categorical else distinct - 1
        entries[position] = rank << RANK_SHIFT | order[position]
    return distinct
