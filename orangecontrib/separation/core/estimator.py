"""The built-in trees as a scikit-learn classifier."""

from copy import copy
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .errors import InputError
from .labelled import Labelled, check_no_infinity, check_weights, label_type
from .stored import Stored
from .threads import thread_limit
from .trees.fit import fit_trees
from .trees.options import TreeOptions

_ARRAY: dict[str, Any] = {"dtype": [np.float64, np.float32], "ensure_all_finite": False}


class Ada2BoostClassifier(Stored, ClassifierMixin, BaseEstimator):
    """Boosted histogram trees on working sets, with oblique features. NaN is a missing value.

    Args:
        iterations: The number of members. None stops when held-out events gain no more.
        effort: "fast", "balanced" or "thorough".
        rescale_label_priors: Weigh the classes equally.
        learning_rate: None chooses it from the data and the iterations.
        smoothing: The ridge on leaf values, in events. None chooses it from the data.
        categorical_features: Indices or names of the columns whose values are categories.
            A data frame's columns of type ``category`` are always taken as such.
        n_jobs: The number of threads; None or -1 is all cores. It never changes the model.
        random_state: The seed.
    """

    def __init__(
        self,
        iterations: int | None = None,
        effort: str = "balanced",
        *,
        rescale_label_priors: bool = False,
        learning_rate: float | None = None,
        smoothing: float | None = None,
        categorical_features: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.iterations = iterations
        self.effort = effort
        self.rescale_label_priors = rescale_label_priors
        self.learning_rate = learning_rate
        self.smoothing = smoothing
        self.categorical_features = categorical_features
        self.n_jobs = n_jobs
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Any:
        """Fit. Rows with equal ``groups`` stay together when events are held out."""
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        options = TreeOptions(
            self.iterations, self.effort, self.rescale_label_priors,
            self.learning_rate, self.smoothing, int(seed),
        )  # fmt: skip
        self.categories_ = self._find_categories(X)
        X, y = validate_data(self, self._coded(X), y, **_ARRAY)
        check_no_infinity(X, self._names())
        self.classes_, labels = _classes_of(y)
        sizes = tuple(len(self.categories_.get(j, ())) for j in range(X.shape[1]))
        weights = _per_row(sample_weight, len(y), "sample_weight", float)
        if weights is not None:
            check_weights(weights)
        if (groups := _per_row(groups, len(y), "groups")) is not None:
            groups = np.unique(groups, return_inverse=True)[1]
        with self._threads():
            events = Labelled(X, labels, len(self.classes_), sizes, weights, groups)
            self.ensemble_ = fit_trees(events, options)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each of ``classes_``."""
        check_is_fitted(self, "ensemble_")
        X = validate_data(self, self._coded(X), reset=False, **_ARRAY)
        with self._threads():
            return self.ensemble_.probabilities(X, self._names())

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class."""
        best = self.predict_proba(X).argmax(1)
        return self.classes_[best]

    def truncated(self, members: int) -> "Ada2BoostClassifier":
        """The classifier of the first members, or of all if there are no more."""
        check_is_fitted(self, "ensemble_")
        shorter = copy(self)
        shorter.ensemble_ = self.ensemble_.truncated(min(members, self.n_iter_))
        return shorter

    @property
    def n_iter_(self) -> int:
        """The number of members."""
        return self.ensemble_.size

    @property
    def events_used_(self) -> int:
        """How many events trained the members."""
        return self.ensemble_.events_used

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the gain of all splits."""
        return self.ensemble_.importances

    def _threads(self) -> Any:
        return thread_limit(self.n_jobs if self.n_jobs and self.n_jobs > 0 else None)

    def _names(self) -> list[str]:
        numbered = (f"column {j}" for j in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", numbered))

    def _find_categories(self, X: Any) -> dict[int, np.ndarray]:
        """The values of each categorical column, by its position."""
        names = list(getattr(X, "columns", ()))
        chosen = {j for j, kind in enumerate(X.dtypes if names else ()) if str(kind) == "category"}
        for column in () if self.categorical_features is None else self.categorical_features:
            if isinstance(column, int | np.integer) and not isinstance(column, bool):
                chosen.add(int(column))
            elif column in names:
                chosen.add(names.index(column))
            else:
                raise InputError(f"The categorical feature {column!r} is not a column of X.")
        if not chosen:
            return {}
        frame = pd.DataFrame(X)
        if outside := [j for j in chosen if not 0 <= j < frame.shape[1]]:
            raise InputError(f"The categorical feature {outside[0]} is not a column of X.")
        return {j: np.asarray(frame.iloc[:, j].factorize(sort=True)[1]) for j in sorted(chosen)}

    def _coded(self, X: Any) -> Any:
        """``X`` with each category as its number, and NaN for one that training did not see."""
        if not self.categories_:
            return X
        frame = pd.DataFrame(X).copy(deep=False)
        for j, values in self.categories_.items():
            if j < frame.shape[1]:
                numbers = pd.Index(values).get_indexer(frame.iloc[:, j])
                frame.isetitem(j, np.where(numbers < 0, np.nan, numbers))
        return frame


def _classes_of(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes and each row's index among them, by hashing rather than sorting."""
    labels, classes = pd.factorize(y, sort=True)
    if labels.min() < 0:
        raise InputError(f"{np.count_nonzero(labels < 0):,} rows have no label. Remove them.")
    check_classification_targets(classes)
    return classes.astype(y.dtype), labels.astype(label_type(len(classes)))


def _per_row(values: Any, n_rows: int, name: str, dtype: Any = None) -> np.ndarray | None:
    if values is None:
        return None
    array = np.asarray(values, dtype)
    if array.shape != (n_rows,):
        raise InputError(f"{name} has the shape {array.shape}, but X has {n_rows:,} rows.")
    return array
