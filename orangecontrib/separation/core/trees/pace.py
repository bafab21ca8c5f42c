"""Sets the size of the trees and the rate of each split by how much of their gain is real.

A split is chosen on a working set, but its gain is then measured on the whole pool. A split
on pure noise would keep only the share of its gain that the working set has in the pool. What
it gains beyond that is real.
"""

import math

import numpy as np

from ..compiled import kernel
from .members import Grown
from .recipe import Recipe

#: Splits are judged together in bands of their order: up to 15, 31, 63, 127 and 255.
_BANDS = 5
_FEWEST_LEAVES = 48
#: A working set with a larger share of the pool leaves too little to check it with.
_HIGHEST_OVERLAP = 0.7


@kernel
def _judge(
    sides: np.ndarray,
    by_chance: np.ndarray,
    overlap: float,
    noise: float,
    memory: np.ndarray,
    real: np.ndarray,
) -> tuple[float, float]:
    """Fill ``real`` with the share of each split's gain that is no chance.

    ``memory[band]`` has fading sums of the gains, and of those expected by chance. Returns the
    root mean square of the tree's step, and the share of its gain that is real and lies in the
    later half of its splits.
    """
    size, hidden = len(sides), 1 - overlap * overlap
    gains, total, late = np.empty(size), 1e-30, 0.0
    for band in range(_BANDS):
        first, stop = 1 if band == 0 else 8 << band, min(size, 16 << band)
        seen, expected = 0.7 * memory[band, 0] + 1e-30, 0.7 * memory[band, 1]
        for split in range(first, stop):
            left_h, right_h = sides[split, 0, 1] + noise, sides[split, 1, 1] + noise
            gap = sides[split, 0, 0] / left_h - sides[split, 1, 0] / right_h
            gain = gains[split] = gap * gap * left_h * right_h / (left_h + right_h) + 1e-30
            seen += min(gain, 8 * by_chance[split])
            expected += by_chance[split]
            total += gain
            late += (gain - by_chance[split]) * (2 * split >= size)
        memory[band, 0], memory[band, 1] = seen, expected
        for split in range(first, stop):
            real[split] = max(
                (1 - expected / seen) / hidden, 1 - 5 * by_chance[split] / gains[split]
            )
    real[0] = 1
    return math.sqrt(total / (sides[0, 0, 1] + noise)), max(late, 0.0) / total / hidden


class Pace:
    """The pace of one output's trees."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe, self._memory = recipe, np.zeros((_BANDS, 2))
        self._leaves = float(recipe.leaves)

    @property
    def leaves(self) -> int:
        """How many leaves the next tree may have."""
        return round(self._leaves)

    def rates(self, tree: Grown, sides: np.ndarray, rate: float, noise: float) -> np.ndarray:
        """The learning rate of each split, around the recipe's ``rate``.

        Long steps leave stairs in a smooth function that later trees can't find again. So they
        are held to the recipe's stride, unless even the largest trees leave much unexplained.
        """
        recipe, rates = self._recipe, np.full(len(sides), rate)
        if not recipe.stride or tree.overlap > _HIGHEST_OVERLAP:
            return rates
        step, late = _judge(sides, tree.by_chance, tree.overlap, noise, self._memory, rates)
        fullness = len(sides) / recipe.leaves
        highest = max(recipe.stride / step, rate / 4) + rate * (late * fullness / 0.3) ** 2
        growth = 1.25 if late > 0.18 else 0.85 if late < 0.1 else 1
        self._leaves = min(max(self._leaves * growth, _FEWEST_LEAVES), recipe.leaves)
        return np.minimum(np.maximum(rates, 0.02), min(highest, recipe.rate_cap(rate)))
