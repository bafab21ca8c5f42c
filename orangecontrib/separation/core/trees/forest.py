"""Trees as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..stored import Stored
from .routing import BLOCK, add_trees


class Tree(NamedTuple):
    """Per leaf: the split that made it, its value, and the gain of that split."""

    splits: np.ndarray
    values: np.ndarray
    gains: np.ndarray


@dataclass
class TreeSequence(Stored):
    """Trees end to end, as ``routing`` describes. A member has a tree for each output."""

    base: np.ndarray
    splits: np.ndarray
    values: np.ndarray
    gains: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, base: np.ndarray, trees: Sequence[Tree]) -> "TreeSequence":
        """Join trees that add to the scores ``base``."""
        none = Tree(np.zeros((0, 3), np.int32), np.zeros(0, np.float32), np.zeros(0, np.float32))
        splits, values, gains = (np.concatenate(part) for part in zip(none, *trees, strict=True))
        return cls(base, splits, values, gains, np.cumsum([0, *(len(t.values) for t in trees)]))

    @property
    def size(self) -> int:
        """The number of members."""
        return (len(self.starts) - 1) // len(self.base)

    def first(self, members: int) -> "TreeSequence":
        starts = self.starts[: members * len(self.base) + 1].copy()
        parts = (self.splits, self.values, self.gains)
        splits, values, gains = (part[: starts[-1]].copy() for part in parts)
        return TreeSequence(self.base, splits, values, gains, starts)

    def scores(self, codes: np.ndarray) -> np.ndarray:
        """The summed values, as ``[block, output, row]``."""
        scores = np.empty((len(codes), len(self.base), BLOCK), np.float32)
        scores[:] = self.base[:, None]
        if self.size:
            add_trees(codes, self.splits, self.values, self.starts, scores)
        return scores

    def column_gains(self, n_columns: int) -> np.ndarray:
        """The total gain of the splits on each column."""
        return np.bincount(self.splits[:, 0], self.gains, n_columns)
