"""Features sorted once, so that no later step sorts or reads the table again.

An *entry* is one int64 per event and feature: the rank of the value in the upper half, and the
event's index in the lower. A category is its own rank, and a missing value ranks last.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from ..compiled import kernel
from ..threads import parallel_ranges

Result = TypeVar("Result")

RANK_SHIFT = 32
INDEX_MASK = (1 << RANK_SHIFT) - 1
MISSING_RANK = (1 << 31) - 1
_VALUES_PER_THREAD = 20_000


class Sample(NamedTuple):
    """Weighted events, with one row of ascending entries per feature."""

    entries: np.ndarray
    y: np.ndarray
    weights: np.ndarray


def for_each_feature(job: Callable[[int], Result], X: np.ndarray) -> list[Result]:
    """``job(feature)`` for all features, on as many threads as the table is worth."""
    parts = parallel_ranges(
        lambda start, stop: [job(feature) for feature in range(start, stop)],
        X.shape[1],
        least=1 + _VALUES_PER_THREAD // len(X),
    )
    return [result for part in parts for result in part]


def sort_feature(column: np.ndarray, categorical: bool, entries: np.ndarray) -> np.ndarray:
    """Fill in a feature's entries. For a numeric one, return the value of each rank."""
    column = np.array(column, float)
    # NumPy's vectorised argsort gives way to a far slower one if it meets NaN.
    column[np.isnan(column)] = np.inf
    values = np.empty(len(column))
    return values[: _rank(column, np.argsort(column), categorical, entries, values)]


def known_entries(entries: np.ndarray) -> np.ndarray:
    """A feature's entries without those of missing values."""
    return entries[: np.searchsorted(entries, MISSING_RANK << RANK_SHIFT)]


def midpoints(lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """Thresholds halfway, and below ``upper`` even where no number lies in between."""
    middle = lower / 2 + upper / 2
    return np.where(middle < upper, middle, lower)


def edges_below(values: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Edges halfway below the ``ranks``, rounded up, since an edge opens the bin above it."""
    return 0.0 - midpoints(-values[ranks], -values[ranks - 1])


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
