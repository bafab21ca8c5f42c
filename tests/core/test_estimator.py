import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import check_estimator

from orangecontrib.separation import Ada2BoostClassifier, InputError


def test_passes_scikit_learns_checks():
    sampled = dict.fromkeys(
        ["check_sample_weight_equivalence_on_dense_data"], "working sets are drawn at random"
    )
    results = check_estimator(Ada2BoostClassifier(), expected_failed_checks=sampled, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_a_frames_categories_are_matched_by_value():
    random = np.random.default_rng(0)
    site = random.choice(list("abcdef"), 600)
    frame = pd.DataFrame({"site": pd.Categorical(site), "noise": random.normal(size=600)})
    y = np.where(np.isin(site, list("ace")), "gamma", "hadron")
    model = pickle.loads(pickle.dumps(Ada2BoostClassifier(20).fit(frame, y)))
    reordered = frame.assign(site=pd.Categorical(site, categories=list("fedcba")))
    assert (model.predict(reordered) == y).all()
    assert model.feature_importances_[0] > 0.95


def test_an_arrays_categories_may_be_any_numbers():
    random = np.random.default_rng(0)
    X = random.choice([-7.5, 3, 12, 1e9], (400, 1))
    y = np.isin(X[:, 0], [-7.5, 12])
    model = Ada2BoostClassifier(5, categorical_features=[0]).fit(X, y)
    assert roc_auc_score(y, model.predict_proba(X)[:, 1]) == 1


def test_truncation_equals_a_shorter_fit():
    X = np.random.default_rng(0).normal(size=(500, 4))
    y = X[:, 0] * X[:, 1] > 0
    short, long = (Ada2BoostClassifier(n, learning_rate=0.05).fit(X, y) for n in (7, 30))
    assert np.array_equal(long.truncated(7).predict_proba(X), short.predict_proba(X))


@pytest.mark.parametrize(
    ("settings", "arguments", "cause"),
    [
        ({"effort": "most"}, {}, "effort"),
        ({"iterations": 0}, {}, "iterations"),
        ({"categorical_features": [5]}, {}, "not a column"),
        ({}, {"X": [[np.inf], [0], [1]]}, "infinite values in 'column 0'"),
        ({}, {"y": [1, 1, 1]}, "1 class"),
        ({}, {"sample_weight": [1, -1, 1]}, "negative weight"),
    ],
)
def test_bad_input_names_its_cause(settings, arguments, cause):
    with pytest.raises(InputError, match=cause):
        Ada2BoostClassifier(**settings).fit(**{"X": [[0], [1], [2]], "y": [0, 1, 0], **arguments})
