import pickle

import numpy as np
import pytest
from Orange import classification, modelling
from Orange.base import Learner, Model
from Orange.data import DiscreteVariable, Domain, Table
from Orange.evaluation import CrossValidation
from Orange.preprocess import Normalize
from sklearn.metrics import roc_auc_score

from orangecontrib.separation import (
    Ada2BoostLearner,
    C45Learner,
    InputError,
    ResamplingBoostLearner,
    SeparationWarning,
    StumpLearner,
    feature_importances,
    simulate_showers,
)
from orangecontrib.separation.core.errors import Cancelled
from orangecontrib.separation.events.groups import mark_groups
from orangecontrib.separation.learners.stock import reweighted

both_kinds = pytest.mark.parametrize("base", [None, C45Learner()], ids=["trees", "base"])
both_learners = pytest.mark.parametrize("boosting", [Ada2BoostLearner, ResamplingBoostLearner])


def auc(model, data):
    return roc_auc_score(data.Y, model(data, Model.Probs)[:, 1])


def changed(data, **arrays):
    data = data.copy()
    with data.unlocked():
        for name, (where, value) in arrays.items():
            getattr(data, name)[where] = value
    return data


@pytest.fixture(scope="module")
def train(magic):
    return magic[::20]


@pytest.fixture(scope="module")
def test(magic):
    return magic[1::10]


def test_25_boosted_c45_trees_match_weka(magic):
    held = np.arange(len(magic)) % 3 == 2
    assert auc(Ada2BoostLearner(C45Learner(), 25)(magic[~held]), magic[held]) >= 0.9205


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "base",
    [
        classification.SklTreeLearner(random_state=0),
        classification.NaiveBayesLearner(),
        modelling.KNNLearner(n_neighbors=1),
    ],
    ids=str,
)
def test_boosting_costs_a_base_nothing_even_if_it_memorises(base, train, test):
    model = Ada2BoostLearner(base)(train)
    assert auc(model, test) > auc(base(train), test) - 0.015
    scores = model(test, Model.Probs)
    assert 0 < scores.min() <= scores.max() < 1


def test_stumps_get_hard_votes_and_trees_fuzzy_ones(train):
    stumps, trees = (Ada2BoostLearner(base, 2)(train) for base in (StumpLearner(), C45Learner()))
    assert not stumps.ensemble.factors[-1].voting.fuzzy_reweighting
    assert trees.ensemble.factors[-1].voting.fuzzy_reweighting


class Spy(Learner):
    supports_weights = True

    def __init__(self, fails_at=None):
        super().__init__()
        self.seen, self.fails_at = [], fails_at

    def fit_storage(self, data):
        self.seen.append(data)
        if len(self.seen) == self.fails_at:
            raise ZeroDivisionError("its own message")
        return StumpLearner()(data)


def test_a_subset_keeps_groups_together(train):
    domain = Domain(
        train.domain.attributes,
        train.domain.class_var,
        [DiscreteVariable("event", map(str, range(500)))],
    )
    data = Table.from_numpy(domain, train.X[:950], train.Y[:950], np.arange(950)[:, None] // 2)
    spy = Spy()
    Ada2BoostLearner(spy, 3, use_subset_for_training=0.5)(mark_groups(data, "event"))
    for rows in spy.seen:
        assert len(rows) == pytest.approx(475, abs=4)
        assert set(np.unique(rows.metas[:, 0], return_counts=True)[1]) == {2}


def test_a_failing_member_is_reported_with_its_round(train):
    with pytest.raises(InputError, match="'spy' failed in round 3: its own message"):
        Ada2BoostLearner(Spy(fails_at=3), 5)(train)


@both_learners
@both_kinds
def test_truncating_equals_fitting_fewer(boosting, base, train, test):
    long, short = (boosting(base, k, learning_rate=0.3) for k in (9, 4))
    model = long(train)
    assert long.truncates_exactly
    assert np.allclose(model.truncated(4)(test, Model.Probs), short(train)(test, Model.Probs))
    assert (model.size, len(model.truncated(4).training_log())) == (9, 4)
    assert np.array_equal(model.truncated(4).trained_ids, model.trained_ids)


@both_kinds
def test_a_saved_model_predicts_the_same_and_holds_no_rows(base, train, test):
    model = Ada2BoostLearner(base, 5)(train)
    saved = pickle.dumps(model)
    assert np.array_equal(pickle.loads(saved)(test, Model.Probs), model(test, Model.Probs))
    assert train.X[5].tobytes() not in saved
    assert train.ids[:4].tobytes() not in saved
    assert b"separation.core" not in saved
    assert b"separation.learners" not in saved


@both_learners
@both_kinds
def test_three_classes_and_one_that_never_occurs(boosting, base):
    iris = Table("iris")
    target = DiscreteVariable("iris", ("unseen", *iris.domain.class_var.values))
    data = iris.transform(Domain(iris.domain.attributes[:2], target))
    scores = boosting(base, 30)(data)(data, Model.Probs)
    assert scores.sum(axis=1) == pytest.approx(1)
    assert scores[:, 0].max() < 0.01
    assert np.mean(scores.argmax(axis=1) == data.Y) > 0.75


@both_learners
@both_kinds
def test_it_cross_validates_with_categories_and_missing_values(boosting, base):
    data = Table("heart_disease")
    results = CrossValidation(k=3)(
        data, [boosting(base, 20, preprocessors=Normalize())], suppresses_exceptions=False
    )
    assert roc_auc_score(results.actual, results.probabilities[0][:, 1]) > 0.85


@both_learners
@both_kinds
def test_weights_set_the_class_ratio(boosting, base):
    data, fresh = simulate_showers(6000, 0), simulate_showers(6000, 1)
    weighted = reweighted(data, np.where(data.Y == 0, 0.1, 1))
    scores = boosting(base, base and 20)(weighted)(fresh, Model.Probs)[:, 0]
    share = np.average(data.Y == 0, weights=weighted.W)
    assert np.average(scores, weights=np.where(fresh.Y == 0, 0.1, 1)) == pytest.approx(
        share, abs=0.04
    )


@both_learners
@both_kinds
def test_a_handful_of_rows_is_enough(boosting, base, magic):
    for rows in ([0, -1], [0, 1, 2, 3, 4, 5, -1]):
        assert np.isfinite(boosting(base)(magic[rows])(magic[:5], Model.Probs)).all()


@both_kinds
def test_importances_find_the_feature_that_matters(base, train):
    importances = feature_importances(Ada2BoostLearner(base, 20)(train), train)
    assert sum(importances.values()) == pytest.approx(1)
    assert importances["fAlpha"] > 2 * importances["fAsym"]


def test_the_log_has_the_contingency_table_and_the_factors(train):
    log = Ada2BoostLearner(StumpLearner(), 3, smoothing=0)(train).training_log()
    gamma, predicted = train.Y == 0, StumpLearner()(train)(train) == 0
    hits, false_alarms = np.mean(gamma & predicted), np.mean(~gamma & predicted)
    assert log[0]["Weight: gamma | predicted gamma"] == pytest.approx(hits)
    assert log[0]["Factor: gamma | predicted gamma"] == pytest.approx(hits / false_alarms)
    assert list(log.get_column("Member")) == [1, 2, 3]


@both_learners
@both_kinds
def test_bad_data_is_refused_by_its_cause(boosting, base, train):
    features, target = train.domain.attributes, train.domain.class_var
    for message, data in {
        "no target": train.transform(Domain(features)),
        "is numeric": train.transform(Domain(features[1:], features[0])),
        "one class": train[:50],
        "no rows": train[:0],
        "no features": train.transform(Domain([], target)),
        "infinite values in 'fWidth'": changed(train, X=((3, 1), np.inf)),
        "negative weight": reweighted(train, np.r_[-1, np.ones(len(train) - 1)]),
    }.items():
        with pytest.raises(InputError, match=message):
            boosting(base, 2)(data)


@both_learners
@both_kinds
def test_new_data_needs_the_features_but_no_labels(boosting, base, train):
    model, features = boosting(base, 5)(train), train.domain.attributes
    unlabelled = train.transform(Domain(features[::-1]))
    assert np.array_equal(model(unlabelled, Model.Probs), model(train, Model.Probs))
    with pytest.raises(InputError, match="fAlpha"):
        model(train.transform(Domain([v for v in features if v.name != "fAlpha"])))


@both_kinds
def test_categories_are_matched_by_name(base):
    data = Table("titanic")
    turned = [DiscreteVariable(v.name, v.values[::-1]) for v in data.domain.attributes]
    other = data.transform(Domain(turned, data.domain.class_var))
    model = Ada2BoostLearner(base, 5)(data)
    assert np.array_equal(model(other, Model.Probs), model(data, Model.Probs))


@both_learners
@both_kinds
def test_unknown_labels_and_a_giveaway_are_pointed_out(boosting, base, train):
    data = changed(train, X=((slice(None), 0), np.arange(len(train))), Y=(slice(7), np.nan))
    with pytest.warns(SeparationWarning):
        unknown, giveaway = boosting(base, 2)(data).notes
    assert unknown.startswith("7 rows")
    assert "'fLength' gives the label away" in giveaway


@pytest.mark.parametrize(
    "option",
    [
        {"fuzzy_partition_sizes": True},
        {"fuzzy_reweighting": False},
        {"allow_marginal_skews": False},
        {"use_subset_for_training": 0.5},
        {"partition_threshold": 0.3},
        {"fresh_estimates": False},
        {"weighted_draws": False},
    ],
    ids=str,
)
def test_the_trees_refuse_what_needs_a_base(option):
    with pytest.raises(InputError, match=next(iter(option))):
        ResamplingBoostLearner(**option)


@pytest.mark.parametrize(
    "option",
    [
        {"iterations": 0},
        {"effort": "most"},
        {"smoothing": -1},
        {"use_subset_for_training": 0},
        {"working_set_size": 10**9},
        {"new_sample_interval": 1.5},
    ],
    ids=str,
)
def test_wrong_values_are_refused_at_once(option):
    with pytest.raises(InputError, match=next(iter(option))):
        ResamplingBoostLearner(StumpLearner(), **option)


@both_learners
@both_kinds
def test_a_fit_can_be_cancelled(boosting, base, train):
    def progress(done, message=""):
        if done > 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        boosting(base, 50)(train, progress)
