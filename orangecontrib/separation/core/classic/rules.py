"""An ordered list of rules over binned features, which both 1R and PRISM make."""

import numpy as np

from ..stored import Stored
from .weights import class_shares

#: A condition holds in the feature's bins ``low`` to ``high``, both included.
CONDITION = np.dtype([(name, np.int32) for name in ("rule", "feature", "low", "high")])


class FeatureBins(Stored):
    """A feature's intervals [low, high), or its categories. One more bin holds missing values."""

    def __init__(self, edges: np.ndarray, categories: int = 0) -> None:
        self.edges = edges
        self.categories = categories

    @property
    def missing(self) -> int:
        """The bin of missing values, which is the last."""
        return self.categories or len(self.edges) + 1

    def __call__(self, column: np.ndarray) -> np.ndarray:
        if self.categories:
            known = (column >= 0) & (column < self.categories)
            return np.where(known, column, self.missing).astype(np.intp)
        # NaN sorts last, so an edge of NaN opens their bin.
        return np.searchsorted(np.append(self.edges, np.nan), column, "right")


class RuleList(Stored):
    """Rules of which the first that holds decides. The last has no condition.

    ``conditions`` are ordered by rule, ``bins`` has the features that they test, and
    ``class_weights`` the training events that each rule decided.
    """

    def __init__(
        self, bins: dict[int, FeatureBins], conditions: np.ndarray, class_weights: np.ndarray
    ) -> None:
        """Keep the rules that decided some event, and the last."""
        kept = class_weights.sum(axis=1) > 0
        kept[-1] = True
        self.conditions = conditions[kept[conditions["rule"]]]
        self.conditions["rule"] = (np.cumsum(kept) - 1)[self.conditions["rule"]]
        self.bins = {int(f): bins[f] for f in np.unique(self.conditions["feature"])}
        self.class_weights = class_weights[kept]
        # One event, spread over the classes, keeps a small rule from being certain.
        totals, seen = class_weights.sum(axis=0), self.class_weights.copy()
        if not seen[-1].any():
            seen[-1] = totals
        self.distributions = class_shares(seen + (totals > 0) / np.count_nonzero(totals))

    def __len__(self) -> int:
        return len(self.class_weights)
