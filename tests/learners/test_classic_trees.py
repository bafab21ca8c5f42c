import pickle

import numpy as np
import pytest
from Orange.data import Domain, Table
from sklearn.metrics import roc_auc_score

from benchmarks.base_learners import agreement_with_weka
from orangecontrib.separation import C45Learner, OneRLearner, PrismLearner, StumpLearner
from orangecontrib.separation.core.errors import Cancelled, InputError
from orangecontrib.separation.learners.classic.viewing import ViewableTree

every_learner = pytest.mark.parametrize(
    "learner", [C45Learner(), StumpLearner(), OneRLearner(), PrismLearner()], ids=str
)


def with_holes(data, share, weighted=False):
    rng, X = np.random.default_rng(0), data.X.copy()
    X[rng.random(X.shape) < share] = np.nan
    weights = rng.uniform(0.2, 3, len(X)).round(3) if weighted else None
    domain = Domain(data.domain.attributes, data.domain.class_var)
    return Table.from_numpy(domain, X, data.Y, W=weights)


def weighted(data, weights):
    return Table.from_numpy(data.domain, data.X, data.Y, data.metas, np.asarray(weights, float))


# What Weka 3.6.14 gives on the training rows: how many it gets right, and the mean probability
# of the true class. The learners are J48, J48 -U and DecisionStump.
@pytest.mark.parametrize(
    ("name", "holes", "weights", "weka"),
    [
        ("heart_disease", 0, False, [(282, 0.8832), (291, 0.9387), (231, 0.6389)]),
        ("heart_disease", 0.15, True, [(268, 0.7712), (277, 0.8304), (215, 0.6093)]),
        ("zoo", 0, False, [(100, 0.9835), (100, 0.9835), (61, 0.5336)]),
        ("zoo", 0.2, False, [(87, 0.7063), (88, 0.7432), (57, 0.4817)]),
        ("titanic", 0, False, [(1740, 0.691), (1740, 0.691), (1708, 0.6534)]),
        ("iris", 0, False, [(147, 0.9649), (147, 0.9649), (100, 0.6667)]),
    ],
)
def test_categories_missing_values_and_weights_as_in_weka(name, holes, weights, weka):
    data = with_holes(Table(name), holes, weights)
    learners = C45Learner(), C45Learner(pruning=False), StumpLearner()
    for learner, (correct, mean) in zip(learners, weka, strict=True):
        model = learner(data)
        values, probabilities = model(data, model.ValueProbs)
        assert np.count_nonzero(values == data.Y) == correct
        of_truth = probabilities[np.arange(len(data)), data.Y.astype(int)]
        assert of_truth.mean() == pytest.approx(mean, abs=5e-4)


def test_every_recorded_round_of_weka(reference):
    shares = agreement_with_weka(reference)
    assert min(shares["C4.5"]) == min(shares["Stump"]) == 1


def test_auc_of_j48_on_magic(magic):
    tested = np.arange(len(magic)) % 3 == 2
    scores = C45Learner()(magic[~tested]).predict(magic.X[tested])[:, 1]
    assert roc_auc_score(magic.Y[tested], scores) == pytest.approx(0.8635, abs=1e-4)


@every_learner
def test_a_weight_counts_as_that_many_rows(learner):
    data = Table("heart_disease")
    counts = np.random.default_rng(0).integers(0, 4, len(data))
    repeated = learner(data[np.repeat(np.arange(len(data)), counts)])
    expected = repeated.predict(data.X)
    np.testing.assert_allclose(learner(weighted(data, counts)).predict(data.X), expected, atol=2e-3)


@every_learner
def test_tiny_weights_and_tiny_units_change_nothing(learner):
    data = Table("iris")
    tiny = Table.from_numpy(data.domain, data.X * 2.0**-50, data.Y, W=np.full(150, 2.0**-30))
    np.testing.assert_allclose(learner(tiny).predict(tiny.X), learner(data).predict(data.X))


@every_learner
def test_neighbouring_numbers_are_told_apart(learner):
    y = np.repeat([0, 1], 20)
    for low in (1.0, np.nextafter(1, 2)):
        data = Table.from_numpy(None, np.where(y, np.nextafter(low, 2), low)[:, None], y)
        assert np.array_equal(learner(data)(data), y)


@every_learner
def test_useless_features_give_the_class_shares(learner):
    X = np.column_stack([np.ones(400), np.full(400, np.nan)])
    data = Table.from_numpy(None, X, np.repeat([0, 1], [100, 300]))
    scores = learner(data).predict(np.array([[1, 1], [np.nan, np.nan]]))
    np.testing.assert_allclose(scores, [[0.25, 0.75]] * 2, atol=1e-3)


@every_learner
def test_a_saved_model_scores_the_same_and_holds_no_rows(learner):
    data = Table("heart_disease")
    model = learner(data)
    saved = pickle.dumps(model)
    assert b"classic" not in saved
    assert b"Table" not in saved
    np.testing.assert_array_equal(pickle.loads(saved).predict(data.X), model.predict(data.X))


@every_learner
def test_sparse_and_empty_tables(learner):
    data = Table("iris")
    model = learner(data.to_sparse())
    np.testing.assert_array_equal(model(data.to_sparse()), learner(data)(data))
    assert model(data[:0], model.Probs).shape == (0, 3)


@every_learner
def test_a_lacking_feature_is_refused(learner):
    data = Table("iris")
    model = learner(data)
    with pytest.raises(InputError, match="lacks 'petal"):
        model(data.transform(Domain(data.domain.attributes[:2])))
    with pytest.raises(InputError, match="4 features, not 2"):
        model(data.X[:, :2])


@pytest.mark.parametrize("learner", [C45Learner(), PrismLearner()], ids=str)
def test_a_fit_stops_midway_when_cancelled(learner, magic):
    def progress(done, message=""):
        if 0 < done < 0.8:
            raise Cancelled

    with pytest.raises(Cancelled):
        learner(magic, progress)


@pytest.mark.parametrize(
    ("learner", "option", "value"),
    [
        (C45Learner, "min_leaf_weight", 0),
        (C45Learner, "confidence", 0.6),
        (OneRLearner, "min_bucket", -1),
        (PrismLearner, "bins", 1),
        (PrismLearner, "max_rules", 2.5),
    ],
)
def test_bad_options_are_named(learner, option, value):
    with pytest.raises(InputError, match=option):
        learner(**{option: value})


def test_a_tree_deeper_than_pythons_stack():
    rows = np.arange(45_000)
    data = Table.from_numpy(None, rows[:, None].astype(float), rows // 40 % 2)
    model = pickle.loads(pickle.dumps(C45Learner()(data)))
    assert model.tree.depth > 1000
    viewable = ViewableTree(model, data)
    assert viewable.depth() == 100
    assert viewable.node_count() + viewable.hidden_nodes == len(model.tree.nodes)
    assert np.array_equal(viewable(data), data.Y)
