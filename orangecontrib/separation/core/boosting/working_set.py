"""The events that Ada²Boost works on at one time."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class WorkingSet:
    """Events in the form that the base learner takes; ``rows[indices]`` selects some.

    Rows with the same number in ``groups`` stay together. The rows that ``fresh`` marks only
    estimate factors. With ``keep``, the others are candidates, of which so many are kept, in
    proportion to their boosting weights.
    """

    rows: Any
    y: np.ndarray
    weights: np.ndarray
    groups: np.ndarray | None = None
    fresh: np.ndarray | None = None
    keep: int | None = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, indices: np.ndarray) -> "WorkingSet":
        """The events at these indices."""
        groups, fresh = (None if a is None else a[indices] for a in (self.groups, self.fresh))
        return WorkingSet(self.rows[indices], self.y[indices], self.weights[indices], groups, fresh)
