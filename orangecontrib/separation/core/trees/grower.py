"""Grows one tree on a working set, always splitting the leaf that gains most."""

import numpy as np

from ..compiled import kernel, subkernel
from .histograms import LANES, count, search, subtract
from .lanes import at, store

# What is known of each leaf: its rows, its histogram, its sums and its best split.
_START, _STOP, _SLOT, _TOTAL, _COLUMN, _CUT = range(6)


@subkernel
def _partition(
    bins: np.ndarray, rows: np.ndarray, start: int, stop: int, column: int, cut: int
) -> int:
    """Put the rows up to ``cut`` first, keeping their order. The upper half of ``rows`` is free."""
    width, spare = bins.shape[1], len(rows) // 2
    left, right = start, spare
    for position in range(start, stop):
        row = at(rows, position)
        goes_right = at(bins, row * width + column) > cut
        store(rows, left, row)
        store(rows, right, row)
        left += 1 - goes_right
        right += goes_right
    for moved in range(right - spare):
        store(rows, left + moved, at(rows, spare + moved))
    return left


@kernel
def grow(
    bins: np.ndarray,
    packed: np.ndarray,
    noise: float,
    least_gain: float,
    luck: np.ndarray,
    histograms: np.ndarray,
    splits: np.ndarray,
    split_gains: np.ndarray,
) -> int:
    """Fill ``splits`` with (working set's column, last bin on the left, parent); count the leaves.

    ``split_gains`` gets the gain of each split.
    Only the smaller child is counted; the larger is its parent's histogram less that.
    Each leaf weighs its columns' gains by the next few numbers of ``luck``.
    """
    n_rows, width = bins.shape
    most = len(splits)
    rows = np.empty(2 * n_rows + 2, np.int32)
    leaves, leaf_gains = np.empty((most, 6), np.int64), np.empty(most, np.float32)
    gains, cuts = np.empty(width + LANES, np.float32), np.empty(width + LANES, np.int32)
    total = 0
    for row in range(n_rows):
        rows[row] = row
        total += packed[row]
    leaves[0, _START], leaves[0, _STOP], leaves[0, _TOTAL] = 0, n_rows, total
    small = large = 0
    for new in range(1, most):
        slot = leaves[small, _SLOT] = new - 1
        count(bins, packed, rows, leaves[small, _START], leaves[small, _STOP], histograms, slot)
        if large != small:
            subtract(histograms, leaves[large, _SLOT], slot)
        for side in range(1 + (large != small)):
            leaf = large if side else small
            search(
                histograms, leaves[leaf, _SLOT], leaves[leaf, _TOTAL],
                np.float32(noise), gains, cuts,
            )  # fmt: skip
            column, top, drawn = 0, -1.0, (2 * new + side) * width % (len(luck) - width)
            for other in range(width):
                if gains[other] * luck[drawn + other] > top:
                    column, top = other, gains[other] * luck[drawn + other]
            leaf_gains[leaf] = gains[column]
            leaves[leaf, _COLUMN], leaves[leaf, _CUT] = column, cuts[column]

        parent, top_gain = 0, leaf_gains[0]
        for leaf in range(1, new):
            if at(leaf_gains, leaf) > top_gain:
                parent, top_gain = leaf, at(leaf_gains, leaf)
        if top_gain <= least_gain:
            return new
        slot, column, cut = leaves[parent, _SLOT], leaves[parent, _COLUMN], leaves[parent, _CUT]
        group, lane, left, gap = column // LANES, column % LANES, 0, 0
        for bin_ in range(cut + 1):
            left += histograms[slot, group, bin_, lane]
        while cut + gap + 2 < histograms.shape[2]:
            if histograms[slot, group, cut + gap + 1, lane]:
                break
            gap += 1
        splits[new, 0], splits[new, 1], splits[new, 2] = column, cut + (gap + new % 2) // 2, parent
        split_gains[new] = top_gain
        if new == most - 1:
            break

        start, stop = leaves[parent, _START], leaves[parent, _STOP]
        middle = _partition(bins, rows, start, stop, column, cut)
        leaves[new, _START], leaves[new, _STOP], leaves[parent, _STOP] = middle, stop, middle
        leaves[new, _TOTAL], leaves[parent, _TOTAL] = leaves[parent, _TOTAL] - left, left
        small, large = (parent, new) if middle - start < stop - middle else (new, parent)
        leaves[large, _SLOT] = slot
    return most
