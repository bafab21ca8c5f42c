"""C4.5 and the decision stump as Orange learners. numba loads with the first fit or score."""

from typing import Any

import numpy as np
from Orange.data import Domain, Table

from ...core.classic.tree import DecisionTree
from ...core.errors import InputError
from ...core.progress import Progress
from ...core.stored import Stored
from ..base import SeparationLearner
from ..tables import training_events
from .base import ClassicModel


class DecisionTreeModel(ClassicModel):
    """A C4.5 tree or a stump. ``tree`` holds its arrays."""

    def __init__(self, domain: Domain, tree: DecisionTree) -> None:
        super().__init__(domain)
        self.tree = tree

    @property
    def used_features(self) -> np.ndarray:
        return self.tree.used_features

    def predict(self, X: np.ndarray) -> np.ndarray:
        from ...core.classic.scoring import probabilities

        return probabilities(self.tree, self.dense(X))


class C45Learner(Stored, SeparationLearner):
    """Quinlan's C4.5 with the defaults of Weka's J48.

    A split needs two branches of ``min_leaf_weight`` (J48's -M). A lower ``confidence`` (-C)
    prunes more. ``pruning=False`` is -U, and ``subtree_raising=False`` is -S.
    """

    name = "C4.5"

    def __init__(
        self,
        min_leaf_weight: float = 2,
        confidence: float = 0.25,
        pruning: bool = True,
        subtree_raising: bool = True,
        preprocessors: Any = None,
    ) -> None:
        super().__init__(preprocessors)
        if not min_leaf_weight > 0:
            raise InputError(f"min_leaf_weight must be above 0, not {min_leaf_weight}.")
        if not 0 < confidence <= 0.5:
            raise InputError(f"confidence must be above 0 and at most 0.5, not {confidence}.")
        self.min_leaf_weight = min_leaf_weight
        self.confidence = confidence
        self.pruning = pruning
        self.subtree_raising = subtree_raising

    def fit_table(self, data: Table, progress: Progress) -> DecisionTreeModel:
        from ...core.classic.c45 import fit_c45

        confidence = self.confidence if self.pruning else None
        tree = fit_c45(
            training_events(data), self.min_leaf_weight, confidence, self.subtree_raising, progress
        )
        return DecisionTreeModel(data.domain, tree)


class StumpLearner(Stored, SeparationLearner):
    """A tree of one test, with a branch for missing values, as Weka's DecisionStump."""

    name = "Stump"

    def fit_table(self, data: Table, progress: Progress) -> DecisionTreeModel:
        from ...core.classic.stump import fit_stump

        return DecisionTreeModel(data.domain, fit_stump(training_events(data)))
