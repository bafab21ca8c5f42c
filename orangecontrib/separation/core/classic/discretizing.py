"""The intervals into which PRISM cuts a numeric feature."""

import numpy as np

from .cuts import best_cut
from .rules import FeatureBins
from .sorting import INDEX_MASK, RANK_SHIFT, edges_below, known_entries, sort_feature

_ENTROPY_LEVELS = 2


def discretize(
    column: np.ndarray, y: np.ndarray, weights: np.ndarray, n_classes: int, n_bins: int
) -> FeatureBins:
    """Bins of equal weight, cut again at up to three places where the classes change most.

    The former serve a feature that matters only together with others; the latter let a rule end
    exactly at a sharp border.
    """
    entries = np.empty(len(y), np.int64)
    values = sort_feature(column, False, entries)
    if len(values) <= n_bins:
        ranks = np.arange(1, len(values))
    else:
        entries = known_entries(entries)
        rows = entries & INDEX_MASK
        sorted_y, sorted_weights = y[rows], weights[rows]

        def entropy_cuts(start: int, stop: int, levels: int) -> list[int]:
            if not levels:
                return []
            totals = np.bincount(sorted_y[start:stop], sorted_weights[start:stop], n_classes)
            cut = start + best_cut(entries[start:stop], y, weights, totals, -np.inf, True)[0]
            if cut == start:
                return []
            return [
                cut,
                *entropy_cuts(start, cut, levels - 1),
                *entropy_cuts(cut, stop, levels - 1),
            ]

        below = np.cumsum(sorted_weights)
        quantiles = np.searchsorted(below, below[-1] * np.arange(1, n_bins) / n_bins)
        cuts = np.array(entropy_cuts(0, len(entries), _ENTROPY_LEVELS), np.intp)
        ranks = np.union1d((entries[quantiles] >> RANK_SHIFT) + 1, entries[cuts] >> RANK_SHIFT)
        ranks = np.unique(ranks.clip(max=len(values) - 1))
    return FeatureBins(edges_below(values, ranks))
