"""Labelled events as arrays, and the checks that every learner makes on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .errors import InputError, quoted
from .threads import parallel_ranges

_VALUES_PER_CHECK = 1 << 17


@dataclass(frozen=True)
class Labelled:
    """Events of known class.

    ``X`` has NaN for a missing value, and the index of the value for a categorical feature.
    ``y`` is the index of the class, below ``n_classes``; not every class has to occur.
    ``categories`` is the number of values of each feature, and 0 for a numeric one.
    Rows with the same number in ``groups`` stay together in every split.
    """

    X: np.ndarray
    y: np.ndarray
    n_classes: int
    categories: tuple[int, ...]
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> "Labelled":
        """The events at the given indices or mask."""
        weights, groups = (None if a is None else a[rows] for a in (self.weights, self.groups))
        return Labelled(
            self.X[rows], self.y[rows], self.n_classes, self.categories, weights, groups
        )

    def class_weights(self) -> np.ndarray:
        """The total weight of each class."""
        if self.weights is None and self.n_classes == 2:
            second = np.count_nonzero(self.y)
            return np.array([len(self) - second, second], float)
        return np.bincount(self.y, self.weights, self.n_classes).astype(float)


def label_type(n_classes: int) -> type:
    """The type of ``Labelled.y``."""
    return np.int8 if n_classes < 128 else np.int32


def check_weights(weights: np.ndarray) -> None:
    """Refuse weights that are missing, infinite, negative or all zero."""
    if not np.isfinite(weights).all():
        count = np.count_nonzero(~np.isfinite(weights))
        raise InputError(f"{count:,} rows have a missing or infinite weight. Remove those rows.")
    if (weights < 0).any():
        count = np.count_nonzero(weights < 0)
        raise InputError(
            f"{count:,} rows have a negative weight. Remove those rows or the weights."
        )
    if len(weights) and not weights.any():
        raise InputError("All weights are zero. At least one row needs a positive weight.")


def check_no_infinity(X: np.ndarray, names: Sequence[str]) -> None:
    """Refuse infinite values, naming the features that hold them."""
    step = max(1, _VALUES_PER_CHECK // max(1, X.shape[1]))

    def any_infinite(start: int, stop: int) -> bool:
        return any(np.isinf(X[at : min(at + step, stop)]).any() for at in range(start, stop, step))

    if any(parallel_ranges(any_infinite, len(X), least=4 * step)):
        columns = [name for name, column in zip(names, X.T, strict=True) if np.isinf(column).any()]
        raise InputError(
            f"There are infinite values in {quoted(columns)}. "
            "Remove those rows, or replace the values with missing ones."
        )
