import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from orangecontrib.separation.core.roc import auc, log_loss, mean_auc


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([0.1, 0.8]), st.sampled_from([0, 6]))
def test_auc_matches_scikit_learn(seed, weighted, share, digits):
    rng = np.random.default_rng(seed)
    is_signal = rng.permutation(200) < 200 * share
    scores = np.round(rng.normal(is_signal), digits)
    weights = rng.exponential(size=200) * (rng.random(200) > 0.1) if weighted else None
    expected = metrics.roc_auc_score(is_signal, scores, sample_weight=weights)
    assert auc(scores, is_signal, weights) == pytest.approx(expected, abs=1e-12)


def test_auc_is_undefined_for_one_class_or_a_missing_score():
    assert np.isnan(auc([0.1, 0.2], [True, True]))
    assert np.isnan(auc([0.1, 0.2], [True, False], [1, 0]))
    assert np.isnan(auc([0.1, np.nan], [True, False]))


@pytest.mark.parametrize("n_classes", [2, 4])
def test_any_number_of_classes(n_classes):
    rng = np.random.default_rng(0)
    p, y = rng.dirichlet(np.ones(n_classes), 300), rng.integers(n_classes, size=300)
    w = rng.exponential(size=300)
    scores = p[:, 1] if n_classes == 2 else p
    expected = metrics.roc_auc_score(y, scores, sample_weight=w, multi_class="ovr")
    assert mean_auc(p, y.astype(float), w) == pytest.approx(expected)
    assert log_loss(p, y.astype(float), w) == pytest.approx(metrics.log_loss(y, p, sample_weight=w))
