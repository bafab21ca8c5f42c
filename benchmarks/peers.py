"""Other boosters and a random forest, each fitted on an Orange table and on all cores."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from Orange.base import Model
from Orange.data import Table
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from xgboost import XGBClassifier

from orangecontrib.separation import Ada2BoostLearner
from orangecontrib.separation.core.threads import thread_count

from .report import timed

#: Gives the probabilities of the classes.
Scorer = Callable[[Table], np.ndarray]
Fit = Callable[[Table], Scorer]


def _categorical(data: Table) -> list[int]:
    return [j for j, feature in enumerate(data.domain.attributes) if feature.is_discrete]


def _first(data: Table, share: float) -> tuple[np.ndarray, np.ndarray]:
    """A share of shuffled rows, without a copy."""
    rows = round(share * len(data))
    return data.X[:rows], data.Y[:rows].astype(int)


def ours(**options: Any) -> Fit:
    def fit(train: Table) -> Scorer:
        model = Ada2BoostLearner(**options)(train)
        return lambda test: model(test, Model.Probs)

    return fit


def lightgbm(share: float = 1, **options: Any) -> Fit:
    def fit(train: Table) -> Scorer:
        model = LGBMClassifier(n_jobs=thread_count(), verbose=-1, **options)
        model.fit(*_first(train, share), categorical_feature=_categorical(train))
        return lambda test: model.predict_proba(test.X)

    return fit


def xgboost(share: float = 1, **options: Any) -> Fit:
    def fit(train: Table) -> Scorer:
        kinds = ["c" if feature.is_discrete else "q" for feature in train.domain.attributes]
        model = XGBClassifier(
            n_jobs=thread_count(), feature_types=kinds, enable_categorical=True, **options
        )
        model.fit(*_first(train, share))
        return lambda test: model.predict_proba(test.X)

    return fit


def catboost(share: float = 1, **options: Any) -> Fit:
    def fit(train: Table) -> Scorer:
        categorical = _categorical(train)

        def typed(X: np.ndarray) -> Any:
            return pd.DataFrame(X).astype(dict.fromkeys(categorical, int)) if categorical else X

        X, y = _first(train, share)
        model = CatBoostClassifier(
            thread_count=thread_count(), verbose=0, allow_writing_files=False, **options
        )
        model.fit(typed(X), y, cat_features=categorical)
        return lambda test: model.predict_proba(typed(test.X), thread_count=thread_count())

    return fit


def random_forest(**options: Any) -> Fit:
    def fit(train: Table) -> Scorer:
        model = RandomForestClassifier(n_jobs=thread_count(), **options).fit(*_first(train, 1))
        return lambda test: model.predict_proba(test.X)

    return fit


def auc(y: np.ndarray, probabilities: np.ndarray) -> float:
    """With more than two classes, the mean of each against the rest."""
    if probabilities.shape[1] == 2:
        return float(roc_auc_score(y, probabilities[:, 1]))
    return float(roc_auc_score(y, probabilities, multi_class="ovr"))


def cross_validated(fit: Fit, data: Table) -> tuple[np.ndarray, float]:
    """Out-of-fold probabilities from five stratified folds, and the mean time of a fit."""
    probabilities, times = np.zeros((len(data), len(data.domain.class_var.values))), []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(data.X, data.Y):
        score, seconds = timed(partial(fit, data[train]))
        probabilities[test] = score(data[test])
        times.append(seconds)
    return probabilities, float(np.mean(times))
