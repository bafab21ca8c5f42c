"""The layout of a C4.5 tree or a stump: plain arrays, with the root at index 0."""

import numpy as np

from ..stored import Stored
from .weights import class_shares

#: What a node tests. ``THRESHOLD`` has the branches ≤ and >, ``EACH_VALUE`` one per category,
#: and ``ONE_VALUE`` the branches = and ≠, with the category in ``threshold``.
LEAF, THRESHOLD, EACH_VALUE, ONE_VALUE = range(4)

#: A node's children are ``first`` to ``first + branches``. An event that lacks the parent's
#: feature gives each child its ``share``. A stump has a third branch, whose share is 1.
NODE = np.dtype(
    [
        ("test", np.int32),
        ("feature", np.int32),
        ("first", np.int32),
        ("branches", np.int32),
        ("threshold", np.float64),
        ("share", np.float64),
    ],
    align=True,
)


class DecisionTree(Stored):
    """A tree's nodes in breadth-first order, and the weight of each class in each of them."""

    def __init__(self, nodes: np.ndarray, class_weights: np.ndarray) -> None:
        """Keep the nodes that the root still leads to."""
        levels = [np.zeros(1, np.intp)]
        while (branches := nodes["branches"][levels[-1]]).any():
            starts = nodes["first"][levels[-1]] - (np.cumsum(branches) - branches)
            levels.append(np.repeat(starts, branches) + np.arange(branches.sum()))
        kept = np.concatenate(levels)
        self.depth = len(levels) - 1
        self.nodes = nodes[kept]
        self.class_weights = class_weights[kept]
        branches = self.nodes["branches"]
        self.nodes["first"] = 1 + np.cumsum(branches) - branches
        # A branch that no event took predicts what its parent would.
        parents = np.repeat(np.arange(len(kept)), branches)
        known = self.class_weights.copy()
        empty = np.flatnonzero(~known.any(axis=1))
        for node in empty:
            known[node] = known[parents[node - 1]]
        self.distributions = class_shares(known)

    @property
    def leaf_count(self) -> int:
        return int(np.count_nonzero(self.nodes["test"] == LEAF))

    @property
    def used_features(self) -> np.ndarray:
        """The indices of the features that some node tests."""
        return np.unique(self.nodes["feature"][self.nodes["test"] != LEAF])

    def children(self, node: int) -> range:
        first = self.nodes["first"][node]
        return range(first, first + self.nodes["branches"][node])
