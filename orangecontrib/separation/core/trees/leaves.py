"""The values of a tree's leaves."""

import numpy as np

from ..compiled import kernel

_LONGEST_STEP = 4.0


@kernel
def side_sums(splits: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """From ``sums[leaf, (gradient, hessian)]``, those of each ``[split, side]``.

    The root, as split 0, has all events on its first side.
    """
    node, sides = sums[: len(splits)].copy(), np.zeros((len(splits), 2, 2))
    for part in range(2):
        for split in range(len(splits) - 1, 0, -1):
            parent = splits[split, 2]
            sides[split, 0, part], sides[split, 1, part] = node[parent, part], node[split, part]
            node[parent, part] += node[split, part]
        sides[0, 0, part] = node[0, part]
    return sides


@kernel
def leaf_values(
    splits: np.ndarray,
    sides: np.ndarray,
    rates: np.ndarray,
    ridge: float,
    values: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Fill ``values`` and each split's gain.

    Each node takes a Newton step, which ``ridge`` draws towards its parent's step. A split adds
    its rate times the difference. So a split with little evidence changes little.
    """
    steps = np.empty(len(splits))
    steps[0], gains[0] = sides[0, 0, 0] / (sides[0, 0, 1] + ridge), 0
    values[0], longest = rates[0] * steps[0], _LONGEST_STEP * rates[0]
    for split in range(1, len(splits)):
        parent = splits[split, 2]
        before, value = steps[parent], values[parent]
        left_h, right_h = sides[split, 0, 1] + ridge, sides[split, 1, 1] + ridge
        left = steps[parent] = (sides[split, 0, 0] + ridge * before) / left_h
        right = steps[split] = (sides[split, 1, 0] + ridge * before) / right_h
        gains[split] = (left - right) ** 2 * left_h * right_h / (left_h + right_h)
        values[parent] = value + rates[split] * (left - before)
        values[split] = value + rates[split] * (right - before)
    for leaf in range(len(splits)):
        values[leaf] = min(max(values[leaf], -longest), longest)
