"""The values of a tree's leaves."""

import numpy as np

from ..compiled import kernel

_LONGEST_STEP = 4.0


@kernel
def leaf_values(
    splits: np.ndarray,
    sums: np.ndarray,
    rate: float,
    ridge: float,
    values: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Fill ``values`` and each split's gain from ``sums[leaf, (gradient, hessian)]``.

    Each node takes a Newton step, which ``ridge`` draws towards its parent's step. So a split
    with little evidence changes little, and large trees are safe on noisy tables.
    """
    size = len(splits)
    node, sides, steps = sums[:size].copy(), np.empty((size, 2, 2)), np.empty(size)
    for split in range(size - 1, 0, -1):
        parent = splits[split, 2]
        for part in range(2):
            sides[split, 0, part], sides[split, 1, part] = node[parent, part], node[split, part]
            node[parent, part] += node[split, part]
    steps[0], gains[0] = node[0, 0] / (node[0, 1] + ridge), 0
    for split in range(1, size):
        parent = splits[split, 2]
        pull = ridge * steps[parent]
        left_h, right_h = sides[split, 0, 1] + ridge, sides[split, 1, 1] + ridge
        left = steps[parent] = (sides[split, 0, 0] + pull) / left_h
        right = steps[split] = (sides[split, 1, 0] + pull) / right_h
        gains[split] = (left - right) ** 2 * left_h * right_h / (left_h + right_h)
    for leaf in range(size):
        values[leaf] = rate * min(max(steps[leaf], -_LONGEST_STEP), _LONGEST_STEP)
