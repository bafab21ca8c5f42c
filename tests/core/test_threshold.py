import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.separation import choose_threshold
from orangecontrib.separation.core.crossfit import deal_folds, lots, owners, standing_in
from orangecontrib.separation.core.errors import InputError


def naive_cut(scores, is_signal, recall, weights):
    events = [
        (s, Fraction(str(w))) for s, y, w in zip(scores, is_signal, weights, strict=True) if y
    ]
    needed = Fraction(str(recall)) * sum(w for _, w in events)
    kept = max(cut for cut in scores if sum(w for s, w in events if s >= cut) >= needed)
    lower = [score for score in scores if score < kept]
    return (kept + max(lower)) / 2 if lower else kept


@given(
    st.lists(st.tuples(st.integers(-5, 9), st.booleans(), st.sampled_from([0, 0.1, 0.3, 2]))),
    st.integers(1, 20),
    st.booleans(),
)
def test_cut_equals_the_definition_in_exact_arithmetic(events, twentieths, weighted):
    scores, is_signal, weights = zip(*events, (3, True, 0.1), strict=True)
    recall = twentieths / 20
    expected = naive_cut(scores, is_signal, recall, weights if weighted else [1] * len(scores))
    assert choose_threshold(scores, is_signal, recall, weights if weighted else None) == expected


@pytest.mark.parametrize("weights", [None, [0.1] * 10])
def test_seven_of_ten_meets_the_recall(weights):
    assert choose_threshold(range(10), [True] * 10, 0.7, weights) == 2.5


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_neighbouring_floats_are_parted(kind):
    scores = np.array([1, np.nextafter(kind(1), kind(2))], kind)
    assert list(scores >= choose_threshold(scores, [False, True], 1)) == [False, True]


def test_rapidminers_inputs(reference):
    cases = json.loads((reference / "rapidminer" / "recall_chooser.json").read_text())
    cases = [case for case in cases if 0 < case["min_recall"] <= 1 and 1 in case["y"]]
    assert cases
    for case in cases:
        scores, y, recall = case["confidence_c1"], case["y"], case["min_recall"]
        expected = naive_cut(scores, y, recall, case["weights"] or [1] * len(y))
        assert choose_threshold(scores, y, recall, case["weights"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 2], [0, 1], 0), "recall"),
        (([1, 2], [0, 1], 70), "recall"),
        (([1, 2], [0, 1], np.nan), "recall"),
        (([1, 2], [0, 0], 0.7), "no signal"),
        (([], [], 0.7), "no signal"),
        (([1, 2], [0, 1], 0.7, [1, 0]), "no signal"),
        (([1, 2], [0, 1], 0.7, [-1, 1]), "negative"),
        (([1, 2], [0, 1], 0.7, [1]), "1 weights"),
        (([1, np.nan], [0, 1], 0.7), "missing score"),
        (([1, 2], ["g", "h"], 0.7), "true or false"),
        (([1, 2], [1], 0.7), "one label per event"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        choose_threshold(*arguments)


def test_lots_are_even_and_the_same_in_any_precision_and_order():
    X = np.random.default_rng(0).integers(0, 30, (20_000, 4)) / 10
    X[::7, 0] = np.nan
    drawn = lots(X, 0)
    assert np.bincount(owners(drawn, np.array([1, 1, 2]))) / len(X) == pytest.approx(
        [0.25, 0.25, 0.5], abs=0.015
    )
    assert np.array_equal(lots(X[::-1].astype(np.float32), 0), drawn[::-1])
    assert lots(np.array([[-0.0, -np.nan]]), 0) == lots(np.array([[0.0, np.nan]]), 0)
    assert abs(np.corrcoef(drawn, lots(X, 1))[0, 1]) < 0.03


def test_lots_stay_what_saved_models_rely_on():
    assert lots(np.array([[1.5, 2.0], [3.0, np.nan]]), 0) == pytest.approx(
        [0.5742502972, 0.8481866977], abs=1e-9
    )


def test_groups_stay_in_one_fold():
    rng = np.random.default_rng(0)
    groups = np.arange(400) // 4
    folds = deal_folds(rng.random(400), groups % 2, groups, 5, 0)
    assert (np.ptp(folds.reshape(-1, 4), axis=1) == 0).all()


def test_frequent_features_reach_every_fold_and_count_only_in_their_own():
    drawn, y = np.repeat([0.1, 0.9], 200), np.arange(400) % 2
    folds = deal_folds(drawn, y, None, 5, 0)
    weights = standing_in(drawn, folds, np.ones(5))
    assert set(folds[:200]) == set(range(5))
    assert np.array_equal(weights > 0, folds == np.repeat([0, 4], 200))
    assert weights[:200].sum() == pytest.approx(200)
