import json
from itertools import chain, combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.separation.core import search_strategies as strategies
from orangecontrib.separation.core.search import Stopped, search
from orangecontrib.separation.core.search_scores import AUC, Predicted, auc_terms


def mask(subset):
    return sum(1 << position for position in subset)


def run(strategy, fitness):
    return search(strategy, lambda subsets: ((s, fitness(s)) for s in subsets))


def all_subsets(n):
    return chain.from_iterable(combinations(range(n), size) for size in range(n + 1))


def test_greedy_searches_agree_with_rapidminer(reference):
    cases = json.loads((reference / "rapidminer" / "selection.json").read_text())
    assert len(cases) == 20
    for case in cases:
        scores, theirs = case["fitness_by_mask"], case["evaluated_masks"]
        strategy = getattr(strategies, case["direction"])(5, case["speculative_rounds"])
        found = run(strategy, lambda subset, scores=scores: scores[mask(subset)])
        # RapidMiner never scores the empty set, and its backward search never keeps the full one.
        ours = [mask(trial.subset) for trial in found.trials if trial.subset]
        common = min(len(ours), len(theirs))
        assert ours[:common] == theirs[:common], case
        expected = case["selected_mask"]
        if case["name"] in ("flat", "fewer_is_better"):
            expected = 0
        elif (case["name"], case["direction"]) == ("more_is_better", "backward"):
            expected = 31
        else:
            assert ours == theirs, case
        assert mask(found.best.subset) == expected, case


@given(st.integers(0, 6), st.integers(0, 1000))
def test_exact_matches_brute_force_for_costs_that_add(n, seed):
    costs = np.full((n + 2, n + 2), np.inf)
    rng = np.random.default_rng(seed)
    for start, stop in strategies.intervals(n):
        costs[start, stop] = (stop - start) + rng.integers(-2, 3)  # Whole numbers, for ties.

    def fitness(subset):
        return -sum(costs[span] for span in pairwise([0, *(e + 1 for e in subset), n + 1]))

    best = run(strategies.exact(n, lambda: costs, additive=True), fitness).best
    expected = max((fitness(subset), -len(subset)) for subset in all_subsets(n))
    assert (best.fitness, -len(best.subset)) == expected


@given(st.integers(0, 1000), st.integers(0, 2))
def test_exact_is_never_behind_the_greedy_searches(seed, speculative):
    rng = np.random.default_rng(seed)
    scores, costs = rng.random(64), np.triu(rng.random((8, 8)), 1)
    costs[costs == 0] = np.inf
    searches = (
        strategies.exact(6, lambda: costs, False, speculative),
        strategies.forward(6, speculative),
        strategies.backward(6, speculative),
    )
    exact, *greedy = (run(each, lambda s: scores[mask(s)]).best.fitness for each in searches)
    assert exact >= max(greedy)


def test_a_speculative_round_finds_a_pair_that_helps_only_together():
    def fitness(subset):
        return float({0, 1} <= set(subset)) - 0.01 * len(subset)

    assert run(strategies.forward(4, 0), fitness).best.subset == ()
    assert run(strategies.forward(4, 1), fitness).best.subset == (0, 1)


def test_evolution_finds_a_hidden_set_and_scores_each_subset_once():
    wanted = {1, 4, 5}
    first, second = (
        run(strategies.evolutionary(8, 5, 30, seed=0), lambda s: -len(wanted ^ set(s)))
        for _ in range(2)
    )
    assert set(first.best.subset) == wanted
    assert first == second
    assert len({trial.subset for trial in first.trials}) == len(first.trials)


def test_stopping_keeps_what_the_round_has_scored():
    def evaluate(subsets):
        for subset in subsets:
            if subset == (2,):
                raise Stopped
            yield subset, sum(subset)

    found = search(strategies.forward(5), evaluate)
    assert found.stopped
    assert found.best.subset == (1,)


@pytest.mark.parametrize("worse", [np.nan, 0.3 + 1e-16])
def test_a_missing_score_or_a_rounding_error_never_wins(worse):
    assert run(strategies.forward(2), lambda s: worse if s else 0.3).best.subset == ()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_error_of_a_gain_in_auc_matches_its_spread_over_samples(n_classes):
    rng, gains, errors = np.random.default_rng(0), [], []
    for _ in range(300):
        y, weights = rng.integers(n_classes, size=300), rng.random(300)
        first = np.eye(n_classes)[y] + rng.normal(size=(300, n_classes))
        second = first + 0.5 * rng.normal(size=first.shape)
        a, b = (Predicted(scores, y, weights).for_ranking() for scores in (first, second))
        gains.append(AUC.measure(a) - AUC.measure(b))
        errors.append(np.linalg.norm(auc_terms(a) - auc_terms(b)))
    assert np.mean(errors) == pytest.approx(np.std(gains), rel=0.12)
