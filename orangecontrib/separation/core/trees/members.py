"""The fitter of members for the built-in trees: draws, gathers and grows, several at once."""

import threading
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..threads import parallel_map
from .grower import grow
from .histograms import LANES, STRIDE
from .lanes import aligned_zeros
from .pool import Pool
from .recipe import Recipe
from .routing import BLOCK
from .working_set import draw, gather, to_codes

_RANDOM_NUMBERS = 1 << 14
#: Below this many codes in a working set, handing trees to threads costs more than it saves.
_WORTH_THREADS = 30_000


@dataclass(frozen=True)
class TreeTask:
    """Grow ``members`` trees for each output on these residuals.

    ``pull`` is each output's sum of weight · |residual|, and ``weight`` the sum of the weights.
    ``chances`` weighs the columns in each output's draw, and ``leaves`` limits its trees.
    """

    pool: Pool
    residuals: np.ndarray
    pull: np.ndarray
    weight: float
    chances: np.ndarray
    leaves: list[int]
    members: int


class Grown(NamedTuple):
    """A tree's splits, and the columns that were on offer.

    ``by_chance`` is what each split would gain on the pool if it were noise. ``overlap`` is the
    share of the pool's information that the working set had.
    """

    splits: np.ndarray
    offered: np.ndarray
    by_chance: np.ndarray
    overlap: float


class TreeFitter:
    """Grows the structure of trees. Their leaf values are left to the update rule.

    All random numbers are drawn on the calling thread, so threads don't change the result.
    """

    def __init__(self, recipe: Recipe, levels: np.ndarray, random: np.random.Generator) -> None:
        self._recipe, self._levels, self._random = recipe, levels, random
        self._uniform = random.random(_RANDOM_NUMBERS + BLOCK, np.float32)
        self._luck = np.exp(recipe.luck * random.standard_normal(_RANDOM_NUMBERS, np.float32))
        self._width = -(-min(recipe.columns, len(levels)) // STRIDE) * STRIDE
        self._scratch = threading.local()

    def __call__(self, task: TreeTask) -> list[Grown]:
        """A tree for each member and output in turn."""
        jobs = [
            (output, self._columns(chances), *self._numbers(len(task.pool.codes)))
            for _ in range(task.members)
            for output, chances in enumerate(task.chances)
        ]
        if min(self._recipe.working_set, task.pool.size) * self._width < _WORTH_THREADS:
            return [self._grow(task, *job) for job in jobs]
        return parallel_map(lambda job: self._grow(task, *job), jobs)

    def _columns(self, chances: np.ndarray) -> np.ndarray:
        """Draw columns by their chances. Spare room repeats the best ones, with other bins."""
        keys = self._random.standard_exponential(len(chances)) / chances
        return np.argsort(keys)[np.arange(self._width) % min(len(chances), self._recipe.columns)]

    def _numbers(self, n_blocks: int) -> tuple[np.ndarray, np.ndarray]:
        """The shift of each column's bins, and where each block's random numbers start."""
        numbers = self._random.random(self._width + n_blocks, np.float32)
        return numbers[: self._width], (numbers[self._width :] * _RANDOM_NUMBERS).astype(np.int32)

    def _buffers(self) -> tuple[np.ndarray, ...]:
        """This thread's rows, packed gradients, bins, bin tables and histograms."""
        if not hasattr(self._scratch, "buffers"):
            recipe, width = self._recipe, self._width
            room = int(recipe.working_set + 8 * recipe.working_set**0.5) + BLOCK
            self._scratch.buffers = (
                np.empty(room, np.int32),
                np.empty(room, np.int64),
                np.empty((room, width), np.uint8),
                np.empty((width, 256), np.uint8),
                aligned_zeros((recipe.leaves, -(-width // LANES), recipe.bins, LANES), np.int64),
            )
        return self._scratch.buffers

    def _grow(
        self,
        task: TreeTask,
        output: int,
        columns: np.ndarray,
        shifts: np.ndarray,
        offsets: np.ndarray,
    ) -> Grown:
        recipe, pool = self._recipe, task.pool
        rows, packed, bins, coarse, histograms = self._buffers()
        mean_residual = max(task.pull[output] / task.weight, 1e-6)
        floor = recipe.floor * mean_residual
        rate = recipe.working_set / (task.weight * (mean_residual + floor))
        kept, noise, overlap, scale = draw(
            task.residuals, output, pool.weights, rate, floor, self._uniform, offsets, rows, packed
        )
        gather(pool.codes, rows[:kept], columns, self._levels, shifts, recipe.bins, coarse, bins)
        splits = np.empty((task.leaves[output], 3), np.int32)
        gains = np.zeros(len(splits))
        size = grow(
            bins[:kept],
            packed,
            noise * scale + 1,
            recipe.least_gain * noise * scale,
            self._luck[offsets[0] // 2 :],
            histograms,
            splits,
            gains,
        )
        to_codes(splits[:size], columns, coarse)
        by_chance = overlap * (noise * (1 - overlap) + gains[:size] * (overlap / scale))
        return Grown(splits[:size], columns, by_chance, overlap)
