"""Ada²Boost against RapidMiner's recorded runs, and against examples worked out by hand."""

import json
from math import sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.base import Learner, Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.separation import Ada2BoostLearner

RUNS = [
    "balanced",
    "imbalanced",
    "three_class",
    "edge_constant_and_inverted",
    "edge_perfect",
    "edge_pure_partition",
]
PLAIN = {"fuzzy_partition_sizes": False, "fuzzy_reweighting": False}


class Replayed(Model):
    def __init__(self, confidences):
        super().__init__()
        self.confidences = confidences

    def predict(self, X):
        return self.confidences[X[:, 0].astype(int)]


class Replay(Learner):
    """Its member of round t looks up each row's confidences by the row's number."""

    def __init__(self, rounds, supports_weights=True):
        super().__init__()
        self.rounds, self.supports_weights, self.weights = iter(rounds), supports_weights, []

    def fit(self, X, Y, W=None):
        self.weights.append(W)
        return Replayed(np.asarray(next(self.rounds), float))


def numbered(y, n_classes=2, weights=None):
    target = DiscreteVariable("class", [str(c) for c in range(n_classes)])
    domain = Domain([ContinuousVariable("row")], target)
    W = None if weights is None else np.array(weights, float)
    return Table.from_numpy(domain, np.arange(len(y))[:, None], np.array(y), W=W)


def binary(*rounds):
    return [np.column_stack([1 - np.array(positive), positive]) for positive in rounds]


@pytest.mark.filterwarnings("ignore::orangecontrib.separation.SeparationWarning")
@pytest.mark.parametrize("takes_weights", [True, False])
@pytest.mark.parametrize("name", RUNS)
def test_rapidminer_is_reproduced(reference, name, takes_weights):
    recorded = json.loads((reference / "rapidminer" / f"boost_{name}.json").read_text())
    k, n = recorded["n_classes"], len(recorded["y_train"])
    for run in recorded["runs"]:
        rounds, weights = run["rounds"], run["input_weights"]
        base = Replay((np.eye(k)[r["pred_train"] + r["pred_test"]] for r in rounds), takes_weights)
        model = Ada2BoostLearner(
            base,
            run["iterations"],
            # RapidMiner ignores this option on weighted data.
            rescale_label_priors=run["rescale_label_priors"] and weights is None,
            allow_marginal_skews=run["allow_marginal_skews"],
            smoothing=0,
        )(numbered(recorded["y_train"], k, weights))
        assert model.size == len(rounds)
        expected = run["train"]["confidence"] + run["test"]["confidence"]
        scores = model(numbered(np.zeros(len(expected)), k), Model.Probs)
        assert np.abs(scores - expected).max() < 1e-9
        for given_weights, factors, r in zip(
            base.weights, model.ensemble.factors, rounds, strict=True
        ):
            assert np.abs(factors.shares - r["contingency"]).max() < 1e-9
            if takes_weights:
                theirs = np.array(r["weights_in"]) * n / sum(r["weights_in"])
                assert np.abs(given_weights - theirs).max() < 1e-9


Y = [1, 1, 1, 0, 0, 0, 0]
POSITIVE = [0.9, 0.6, 0.2, 0.7, 0.4, 0.1, 0.3]


@pytest.mark.parametrize("fuzzy_sizes", [False, True])
@pytest.mark.parametrize("fuzzy_reweighting", [False, True])
def test_the_thesis_equations_for_two_classes(fuzzy_sizes, fuzzy_reweighting):
    # TP / FP and FN / TN, counted by hand.
    plus, minus = (1.7 / 1.5, 1.3 / 2.5) if fuzzy_sizes else (2 / 1, 1 / 3)
    votes = POSITIVE if fuzzy_reweighting else [1, 1, 0, 1, 0, 0, 0]
    up = np.array([mu * sqrt(plus) + (1 - mu) * sqrt(minus) for mu in votes])
    down = np.array([mu / sqrt(plus) + (1 - mu) / sqrt(minus) for mu in votes])
    weights = np.where(Y, down, up)

    base, data = Replay(binary(POSITIVE, POSITIVE)), numbered(Y)
    model = Ada2BoostLearner(base, 2, "balanced", fuzzy_sizes, fuzzy_reweighting, smoothing=0)(data)
    assert base.weights[1] == pytest.approx(weights / weights.mean())
    assert model.truncated(1)(data, Model.Probs)[:, 1] == pytest.approx(up / (up + down))


def first_member(**options):
    data = numbered(Y)
    options = {"smoothing": 0, "use_subset_for_training": 1, **PLAIN, **options}
    model = Ada2BoostLearner(Replay(binary(POSITIVE)), 1, **options)(data)
    scores = model(data, Model.Probs)
    return scores[:, 1] / scores[:, 0]


def test_the_threshold_moves_the_partition_and_belongs_to_the_signal():
    high, low = 2 / 2, 1 / 2
    assert first_member(partition_threshold=0.4) == pytest.approx(
        [high, high, low, high, high, low, low]
    )
    high, low = 1, 2 / 3
    assert first_member(partition_threshold=0.35, signal="0") == pytest.approx(
        [high, low, low, high, low, low, low]
    )


def test_smoothing_adds_to_each_cell():
    assert first_member(smoothing=1)[[0, 2]] == pytest.approx([3 / 2, 2 / 4])


def test_the_learning_rate_shrinks_the_evidence_but_not_the_prior():
    prior = 3 / 4
    expected = [prior * sqrt(factor / prior) for factor in (2, 1 / 3)]
    assert first_member(learning_rate=0.5)[[0, 2]] == pytest.approx(expected)


def test_rescaling_evens_out_weighted_classes():
    base = Replay(binary(POSITIVE))
    data = numbered(Y, weights=[1, 2, 3, 4, 5, 6, 7])
    Ada2BoostLearner(base, 1, rescale_label_priors=True, smoothing=0)(data)
    assert base.weights[0][:3].sum() == pytest.approx(base.weights[0][3:].sum())


@given(st.integers(0, 10**6), st.integers(2, 4), st.sampled_from([0, 0.5]), st.booleans())
def test_fuzzy_rules_are_the_plain_ones_for_hard_predictions(seed, k, smoothing, skews):
    random = np.random.default_rng(seed)
    data = numbered(np.r_[0, 1, random.integers(k, size=10)], k)
    rounds = np.eye(k)[random.integers(k, size=(4, 20))]
    plain, fuzzy = (
        Ada2BoostLearner(Replay(rounds), 4, "balanced", flag, flag, False, skews, 1, 1, smoothing)(
            data
        )(numbered(np.zeros(20), k), Model.Probs)
        for flag in (False, True)
    )
    assert plain.sum(axis=1) == pytest.approx(1)
    assert fuzzy == pytest.approx(plain)
