import pickle
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, combinations
from multiprocessing import get_context

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner, NaiveBayesLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.evaluation import AUC, CrossValidation
from Orange.regression import LinearRegressionLearner
from sklearn import metrics

import orangecontrib.separation as sep
from orangecontrib.separation import (
    CombinedLearner,
    Discretization,
    SelectionLearner,
    select_edges,
    select_features,
)
from orangecontrib.separation.core.errors import InputError
from orangecontrib.separation.core.splits import fold_numbers

pytestmark = pytest.mark.filterwarnings(
    "ignore::FutureWarning", "ignore::orangecontrib.separation.core.errors.SeparationWarning"
)

BAYES, LOGISTIC = NaiveBayesLearner(), LogisticRegressionLearner()
CANDIDATES = Discretization("z", [0.25, 0.5, 0.75])


def events(n, seed=0, flips=True, noise=1):
    """The feature x separates, with a sign that ``flips`` where the meta z passes a half."""
    rng = np.random.default_rng(seed)
    z = rng.random(n)
    y = rng.random(n) < 0.7 - 0.4 * z
    X = rng.normal(size=(n, 1 + noise))
    X[:, 0] += (2 * y - 1) * np.where(flips & (z >= 0.5), -1, 1)
    features = [ContinuousVariable(name) for name in ("x", *(f"noise {i}" for i in range(noise)))]
    domain = Domain(features, DiscreteVariable("c", ("a", "b")), [ContinuousVariable("z")])
    return Table.from_numpy(domain, X, y, z[:, None])


class Recording(NaiveBayesLearner):
    def __init__(self):
        super().__init__()
        self.fitted = []

    def __call__(self, data, progress_callback=None):
        self.fitted.append(frozenset(data.ids))
        return super().__call__(data)


@pytest.fixture(scope="module")
def brute_force():
    """Weighted rows, some without z, and the out-of-fold scores of every subset of the edges."""
    data = events(700)
    z = np.where(np.arange(700) < 15, np.nan, data.get_column("z"))
    data = Table.from_numpy(data.domain, data.X, data.Y, z[:, None], 1 + np.arange(700) % 3)
    candidates = Discretization("z", [0.02, 0.5, 0.75])  # The first bin is too small.
    folds, scores = fold_numbers(data.Y, None, 3, 0), {}
    for edges in chain.from_iterable(combinations(candidates.edges, k) for k in range(4)):
        scores[edges] = np.empty(len(data))
        for fold in range(3):
            model = CombinedLearner(LOGISTIC, Discretization("z", edges))(data[folds != fold])
            scores[edges][folds == fold] = model(data[folds == fold], model.Probs)[:, 1]
    return data, candidates, scores


@pytest.mark.parametrize(
    ("score", "measure", "best_of"),
    [
        ("log_loss", metrics.log_loss, min),
        ("brier", lambda *a, **k: 2 * metrics.brier_score_loss(*a, **k), min),
        ("accuracy", lambda y, p, **k: metrics.accuracy_score(y, p > 0.5, **k), max),
        ("auc", metrics.roc_auc_score, max),
    ],
)
def test_exact_matches_refitting_every_subset(brute_force, score, measure, best_of):
    data, candidates, scores = brute_force
    values = {edges: measure(data.Y, p, sample_weight=data.W) for edges, p in scores.items()}
    found = select_edges(data, LOGISTIC, candidates, score=score, folds=3, test_fraction=0)
    assert tuple(found.selected.edges) == best_of(values, key=values.get)
    assert found.score == pytest.approx(best_of(values.values()), abs=1e-6)
    assert found.unseen_score is None


@pytest.mark.parametrize("method", ["exact", "forward", "backward", "evolutionary"])
def test_every_method_finds_the_edge_and_fits_each_bin_once_per_fold(method):
    learner = Recording()
    data = events(1200)
    combined = CombinedLearner(learner, CANDIDATES, equalize_shares=False)
    found = select_edges(data, combined, CANDIDATES, method, folds=3, score="log_loss")
    assert 0.5 in found.selected.edges
    assert found.unseen_score < 0.7 * found.unseen_baseline
    in_search = learner.fitted[: -(found.selected.n_edges + 3)]
    assert len(in_search) == len(set(in_search)) <= 3 * 10
    assert len(frozenset().union(*learner.fitted)) in (960, 961)
    assert found.trace.get_column("Best so far")[-1] == found.score


def test_no_edge_is_returned_for_a_gain_that_chance_explains():
    found = select_edges(events(1500, flips=False, noise=8), BAYES, CANDIDATES, folds=3)
    assert found.trace.get_column("AUC").max() > found.score
    assert found.selected == Discretization("z", [])
    assert found.unseen_score == found.unseen_baseline


def test_edges_of_several_columns():
    candidates = Discretization.joined([Discretization("noise 0", [-1, 1]), CANDIDATES])
    found = select_edges(events(1000), BAYES, candidates, "forward", folds=3, score="log_loss")
    assert found.selected.columns == ["z"]
    assert 0.5 in found.selected.edges


def test_regression_finds_the_kink():
    x = np.linspace(-1, 1, 400)
    domain = Domain([ContinuousVariable("x")], ContinuousVariable("y"))
    y = np.abs(x) + np.random.default_rng(0).normal(0, 0.05, 400)
    data = Table.from_numpy(domain, x[:, None], y)
    candidates = Discretization("x", [-0.5, 0, 0.5])
    found = select_edges(data, LinearRegressionLearner(), candidates, folds=3)
    assert 0 in found.selected.edges
    assert (found.score_name, found.score) == ("MSE", pytest.approx(0.0025, rel=0.2))


@pytest.mark.parametrize("method", ["forward", "backward", "evolutionary"])
def test_features_that_add_nothing_are_dropped(method):
    data = events(400, flips=False, noise=2)
    data = Table.from_numpy(data.domain, data.X * [1, 0, np.nan], data.Y, data.metas)
    found = select_features(data, LOGISTIC, method, folds=3)
    assert found.selected == ["x"]
    assert found.unseen_score > 0.85
    reduced = found(data)
    assert reduced.domain == Domain([data.domain["x"]], data.domain["c"], data.domain.metas)
    np.testing.assert_array_equal(reduced.ids, data.ids)


def test_groups_stay_together():
    data = events(300, flips=False)
    data = data.add_column(ContinuousVariable("event"), np.arange(300) // 3, to_metas=True)
    learner = Recording()
    select_features(sep.mark_groups(data, "event"), learner, folds=3)
    assert learner.fitted
    for ids in learner.fitted:
        assert set(np.isin(data.ids, list(ids)).reshape(-1, 3).sum(axis=1)) == {0, 3}


def test_the_learner_repeats_the_search_so_that_noise_scores_as_noise():
    data = events(90, noise=14)[:, 1:16]
    learner = SelectionLearner(BAYES, folds=3, speculative_rounds=0)
    optimistic = learner.select(data, test_fraction=0).score
    results = CrossValidation(k=3, store_models=True)(data, [learner], suppresses_exceptions=False)
    assert AUC(results)[0] < 0.6 < optimistic
    assert len({tuple(model.selected) for model in results.models[:, 0]}) > 1


def test_saved_models_need_only_what_was_selected():
    data, new = events(600, flips=False), events(200, 1, flips=False)
    data = Table.from_numpy(data.domain, data.X * [1, 0], data.Y, data.metas)
    model = pickle.loads(pickle.dumps(SelectionLearner(BAYES, folds=2)(data)))
    assert np.mean(model(new[:, 0]) == new.Y) > 0.75
    with pytest.raises(InputError, match="lacks 'x'"):
        model(new[:, 1])
    model = pickle.loads(pickle.dumps(SelectionLearner(BAYES, CANDIDATES, folds=2)(events(600))))
    assert 0.5 in model.selected.edges
    assert np.mean(model(events(200, 1)) == new.Y) > 0.7


def test_a_selecting_learner_keeps_its_base_learner_s_cut():
    data, cutting = events(600, flips=False, noise=0), sep.RecallLearner(LOGISTIC, "b", 0.97)
    model = SelectionLearner(cutting, folds=2)(data)
    assert np.mean(model(data)[data.Y == 1]) > 0.95


def test_stopping_keeps_the_best_so_far():
    traces = []
    found = select_edges(
        events(600), BAYES, CANDIDATES, report=traces.append, should_stop=lambda: len(traces) > 1
    )
    assert found.stopped
    assert found.selected.edges == [0.5]
    assert found.unseen_score > 0.8


@pytest.mark.slow
def test_other_processes_give_the_same_search():
    data = events(600)
    with ProcessPoolExecutor(2, get_context("spawn")) as processes:
        there, here = (select_edges(data, BAYES, CANDIDATES, executor=e) for e in (processes, None))
        model = CombinedLearner(BAYES, here.selected, executor=processes)(data)
    np.testing.assert_array_equal(there.trace.X, here.trace.X)
    np.testing.assert_array_equal(model(data), CombinedLearner(BAYES, here.selected)(data)(data))


DATA = events(100)
TWO_COLUMNS = Discretization.joined([CANDIDATES, Discretization("x", [0])])


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: select_features(DATA, BAYES, "exact"), "for edges only"),
        (lambda: select_features(DATA, BAYES, "sideways"), "no method 'sideways'"),
        (lambda: select_features(DATA, BAYES, score="mse"), "no score for a categorical"),
        (lambda: select_features(DATA, BAYES, folds=1), "number of folds"),
        (lambda: select_features(DATA, BAYES, test_fraction=1), "test fraction"),
        (lambda: select_features(DATA[DATA.Y == 0], BAYES), "only one class"),
        (lambda: select_edges(DATA, BAYES, [0.5]), "as a Discretization"),
        (lambda: select_edges(DATA, BAYES, Discretization("zenith", [1])), "lacks 'zenith'"),
        (lambda: select_edges(DATA, BAYES, TWO_COLUMNS), "edges of one column"),
        (lambda: select_edges(DATA, BAYES, Discretization("z", range(501))), "up to 500"),
    ],
)
def test_bad_input_names_its_cause(action, message):
    with pytest.raises(InputError, match=message):
        action()
