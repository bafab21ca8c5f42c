"""Orders categories by class rate, and finds pairs of features that tell more together."""

from itertools import combinations

import numpy as np

from ..labelled import Labelled
from ..threads import parallel_map
from .edges import MOST_EDGES, edges_of
from .encoder import FOLDS

_MOST_FEATURES, _MOST_PAIRS, _MOST_CELLS = 16, 8, 5_000
_ROWS_PER_CELL = 12
#: In standard deviations of what chance gives.
_SIGNIFICANT = 6


def category_of(values: np.ndarray, size: int) -> np.ndarray:
    """The index of each value, and ``size`` for a missing one."""
    return np.where((values >= 0) & (values < size), values, size).astype(np.int32)


def category_codes(
    category: np.ndarray, size: int, is_class: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Codes that order categories by their smoothed class rate: for new rows, then per fold.

    Where categories are many and small, a row's own label would show in its category's code,
    so each fold of the training rows gets the order that the other folds imply.
    """
    cell = (rows % FOLDS) * (size + 1) + category
    totals = np.bincount(cell, minlength=FOLDS * (size + 1)).reshape(FOLDS, -1)
    hits = np.bincount(cell[is_class], minlength=totals.size).reshape(FOLDS, -1)
    rate = (hits.sum() + 1) / (len(rows) + 2)
    prior = 3 / min(rate, 1 - rate)
    leaks = size > 24 and len(rows) / size < 25 * prior
    totals, hits = (
        np.vstack([counts.sum(0), counts.sum(0) - counts * leaks]) for counts in (totals, hits)
    )
    rates = (hits + prior * rate) / (totals + prior)
    if not leaks:
        rates += np.arange(size + 1) * 1e-12  # equal rates must not merge categories
    order = np.argsort(rates[0])
    repeats = np.ceil(totals[0, order] * min(1, 20_000 / len(rows))).astype(int)
    edges = edges_of(np.repeat(rates[0, order], repeats), 31 if leaks else MOST_EDGES)
    return np.searchsorted(edges, rates).astype(np.uint8)


def _interaction(cells: np.ndarray, shape: tuple[int, int], residuals: np.ndarray) -> float:
    """How far a χ² of the cells, less the effects of their rows and columns, is above chance."""
    counts, sums = (np.bincount(cells, w, np.prod(shape)).reshape(shape) for w in (None, residuals))
    for axis in (0, 1) * 4:
        sums -= counts * sums.sum(axis, keepdims=True) / counts.sum(axis, keepdims=True).clip(1)
    free = np.count_nonzero(counts) - sum(np.count_nonzero(counts.sum(axis)) for axis in (0, 1)) + 1
    return ((sums**2 / counts.clip(1)).sum() - free) / (2 * free) ** 0.5 if free > 0 else 0.0


def interacting_pairs(events: Labelled, rows: np.ndarray, label: int) -> list[tuple[int, int]]:
    """The pairs that tell ``label`` from the other classes in these rows, the strongest first."""
    sizes = {feature: size + 1 for feature, size in enumerate(events.categories) if size > 1}
    most_cells = min(_MOST_CELLS, len(rows) // _ROWS_PER_CELL)
    features = sorted(sizes, key=lambda feature: (sizes[feature] < 4, sizes[feature]))
    pairs = [
        (a, b)
        for a, b in combinations(features[:_MOST_FEATURES], 2)
        if 16 <= sizes[a] * sizes[b] <= most_cells
    ]
    is_class = events.y[rows] == label
    if not pairs or not is_class.std():
        return []
    residuals = (is_class - is_class.mean()) / is_class.std()
    category = {f: category_of(events.X[rows, f], sizes[f] - 1) for f in set().union(*pairs)}

    def strength(pair: tuple[int, int]) -> float:
        a, b = pair
        return _interaction(category[a] * sizes[b] + category[b], (sizes[a], sizes[b]), residuals)

    ranked = sorted(zip(parallel_map(strength, pairs), pairs, strict=True), reverse=True)
    return [pair for found, pair in ranked[:_MOST_PAIRS] if found > _SIGNIFICANT]
