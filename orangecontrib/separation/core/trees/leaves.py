"""The values of a tree's leaves: Newton steps, shrunk where the evidence is weak."""

import numpy as np

from ..compiled import kernel


@kernel
def leaf_values(
    splits: np.ndarray,
    sums: np.ndarray,
    rate: float,
    penalty: float,
    doubt: float,
    longest: float,
    values: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Fill ``values`` and each split's gain from ``sums[leaf, (gradient, hessian)]``.

    Each child steps away from its parent's value, by its Newton step with the ridge
    ``penalty``, times gain / (gain + doubt). So a split that only the working set's noise
    supports changes little, and large trees are safe on noisy tables.
    """
    size = len(splits)
    sides = np.empty((size, 2, 2))
    for split in range(size - 1, 0, -1):
        parent = splits[split, 2]
        for part in range(2):
            sides[split, 0, part], sides[split, 1, part] = sums[parent, part], sums[split, part]
            sums[parent, part] += sums[split, part]
    intercept = sums[0, 0] / (sums[0, 1] + penalty)
    values[0] = gains[0] = 0
    for split in range(1, size):
        left_g, left_h = sides[split, 0, 0], sides[split, 0, 1] + penalty
        right_g, right_h = sides[split, 1, 0], sides[split, 1, 1] + penalty
        left, right = left_g / left_h, right_g / right_h
        whole = (left_g + right_g) / (left_h + right_h - penalty)
        gain = gains[split] = (left - right) ** 2 * left_h * right_h / (left_h + right_h)
        trust = gain / (gain + doubt + 1e-30)
        parent = splits[split, 2]
        values[split] = values[parent] + trust * (right - whole)
        values[parent] += trust * (left - whole)
    for leaf in range(size):
        values[leaf] = min(max(intercept, -1), 1) + rate * min(max(values[leaf], -longest), longest)
