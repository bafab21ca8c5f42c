"""The events that Ada²Boost works on at one time."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class WorkingSet:
    """Events in the form that the base learner takes; ``rows[indices]`` selects some.

    Rows with the same number in ``groups`` stay together. The rows that ``fresh`` marks only
    estimate factors. With ``keep``, the others are candidates, of which so many are kept, in
    proportion to their boosting weights. ``weights`` already take the first ``members``
    members into account.
    """

    rows: Any
    y: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None = None
    fresh: np.ndarray | None = None
    keep: int | None = None
    members: int = 0

    def __len__(self) -> int:
        return len(self.y)

    @property
    def n_classes_present(self) -> int:
        """How many classes have some weight."""
        return int(np.count_nonzero(np.bincount(self.y, self.weights)))

    def take(self, indices: np.ndarray) -> "WorkingSet":
        """The events at these indices."""
        groups, fresh = (None if a is None else a[indices] for a in (self.groups, self.fresh))
        return WorkingSet(self.rows[indices], self.y[indices], self.weights[indices], groups, fresh)
