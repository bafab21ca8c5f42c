import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from orangecontrib.separation import Observation, RocCurve, li_ma_significance
from orangecontrib.separation.core.errors import InputError


def events(seed, n=600, weighted=True, digits=6):
    rng = np.random.default_rng(seed)
    is_signal = np.arange(n) % 2 == 0
    scores = np.round(rng.normal(1.5 * is_signal), digits)
    return scores, is_signal, rng.exponential(size=n) if weighted else None


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([0, 1, 6]))
def test_measures_match_scikit_learn(seed, weighted, digits):
    scores, is_signal, weights = events(seed, weighted=weighted, digits=digits)
    curve = RocCurve(scores, is_signal, weights)
    fpr, tpr, cuts = metrics.roc_curve(
        is_signal, scores, sample_weight=weights, drop_intermediate=False
    )
    assert curve.auc.value == pytest.approx(metrics.auc(fpr, tpr))
    for acceptance in (0.01, 0.05, 0.2):
        assert curve.efficiency_at(acceptance).value == pytest.approx(tpr[fpr <= acceptance].max())
    at = np.argmax(tpr >= 0.7)
    kept = curve.at_recall(0.7)
    assert (kept.recall.value, kept.background.value) == pytest.approx((tpr[at], fpr[at]))
    w = np.ones(len(scores)) if weights is None else weights
    observation = Observation(class_ratio=w[~is_signal].sum() / w[is_signal].sum())
    precision = metrics.precision_score(is_signal, scores >= cuts[at], sample_weight=weights)
    assert kept.derived(observation.precision).value == pytest.approx(precision)
    enough = np.array([(scores[~is_signal] >= cut).sum() >= 10 for cut in cuts])
    best = (tpr[enough] / np.sqrt(fpr[enough])).max()
    assert curve.at(curve.best_q_cut).q.value == pytest.approx(best)


@pytest.mark.parametrize("weighted", [False, True])
def test_errors_match_the_scatter_between_samples(weighted):
    def figures(seed):
        curve = RocCurve(*events(seed, 2000, weighted))
        kept = curve.at_recall(0.7)
        significance = kept.derived(Observation().significance)
        return curve.auc, curve.efficiency_at(0.1), kept.background, significance, curve.at(1).q

    values, errors = np.array([figures(seed) for seed in range(200)]).T
    assert errors.mean(axis=1) == pytest.approx(values.std(axis=1), rel=0.2)


def test_copies_in_a_group_do_not_shrink_the_errors():
    scores, is_signal, _ = events(0)
    single = RocCurve(scores, is_signal)
    copied = RocCurve(scores.repeat(4), is_signal.repeat(4), groups=np.arange(600).repeat(4))
    assert copied.auc == pytest.approx(single.auc)
    assert copied.at(1).recall == pytest.approx(single.at(1).recall)


def test_li_ma():
    assert li_ma_significance(916, 1363, 0.2) == pytest.approx(26.6156, abs=5e-5)
    assert li_ma_significance(0, 0, 0.2) == li_ma_significance(20, 100, 0.2) == 0
    assert li_ma_significance(10, 0, 1) == pytest.approx(np.sqrt(20 * np.log(2)))
    assert li_ma_significance([0, 10], [10, 0], 1) == pytest.approx([-3.7233, 3.7233], abs=1e-4)
    for bad in ((-1, 1, 1), (1, np.nan, 1), (1, 1, 0)):
        with pytest.raises(InputError):
            li_ma_significance(*bad)
