from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.separation import OneRLearner, PrismLearner

PLAY = DiscreteVariable("play", ("no", "yes"))


def contact_lenses():
    """Cendrowska's table, from the optician's rules that generate it."""
    features = {
        "age": ("young", "pre-presbyopic", "presbyopic"),
        "prescription": ("myope", "hypermetrope"),
        "astigmatism": ("no", "yes"),
        "tears": ("reduced", "normal"),
    }
    X = np.array(list(product(range(3), range(2), range(2), range(2))))
    age, hypermetrope, astigmatic, tears = X.T
    suited = np.where(astigmatic, (age == 0) | (hypermetrope == 0), (age < 2) | (hypermetrope == 1))
    target = DiscreteVariable("lenses", ("none", "soft", "hard"))
    domain = Domain([DiscreteVariable(*item) for item in features.items()], target)
    return Table.from_numpy(domain, X, tears * suited * (1 + astigmatic))


def test_one_r_on_the_textbooks_temperatures():
    temperatures = [64, 65, 68, 69, 70, 71, 72, 72, 75, 75, 80, 81, 83, 85]
    domain = Domain([ContinuousVariable("temperature")], PLAY)
    data = Table.from_numpy(domain, np.c_[temperatures], [1, 0, 1, 1, 1, 0, 0, 1, 1, 1, 0, 1, 1, 0])
    assert str(OneRLearner(min_bucket=3)(data)).splitlines() == [
        "IF temperature < 77.5 THEN play = yes",
        "IF temperature ≥ 77.5 THEN play = no",
        "ELSE play = yes",
    ]


@pytest.mark.parametrize(
    ("name", "correct"), [("heart_disease", 231), ("zoo", 75), ("titanic", 1708), ("iris", 144)]
)
def test_one_r_gets_as_many_right_as_wekas(name, correct):
    data = Table(name)
    assert np.count_nonzero(OneRLearner()(data)(data) == data.Y) == correct


@pytest.mark.parametrize("learner", [OneRLearner(), PrismLearner()], ids=str)
def test_missing_is_a_value_of_its_own(learner):
    x = np.r_[np.arange(30.0), np.full(10, np.nan)]
    data = Table.from_numpy(Domain([ContinuousVariable("x")], PLAY), np.c_[x], np.isnan(x))
    model = learner(data)
    assert model.conditions() == ["x is known", "x is missing", "otherwise"]
    assert np.array_equal(model(data), data.Y)


def test_prism_finds_the_textbooks_rules_for_hard_lenses():
    rules = PrismLearner()(contact_lenses()).to_table()
    assert {frozenset(rule.split(" AND ")) for rule in rules.metas[rules.Y == 2, 0]} == {
        frozenset({"astigmatism = yes", "tears = normal", "prescription = myope"}),
        frozenset({"age = young", "astigmatism = yes", "tears = normal"}),
    }
    assert len(rules) == 9 + 1
    assert rules.get_column("Correct").sum() == 24


@given(st.integers(0, 10_000), st.integers(2, 4))
def test_prism_makes_no_error_on_a_small_table_without_contradictions(seed, n_classes):
    X = np.array(list(product([0, 1, 2, np.nan], repeat=3)))
    features = [ContinuousVariable("a"), *(DiscreteVariable(name, list("xyz")) for name in "bc")]
    domain = Domain(features, DiscreteVariable("y", list("0123")))
    data = Table.from_numpy(domain, X, np.random.default_rng(seed).integers(0, n_classes, len(X)))
    assert np.array_equal(PrismLearner()(data)(data), data.Y)


@pytest.mark.parametrize("learner", [OneRLearner(), PrismLearner()], ids=str)
def test_the_text_of_the_rules_decides_as_the_model_does(learner, magic):
    model = learner(magic)
    rules, left = model.to_table(), np.ones(len(magic), bool)
    columns = {variable.name: magic.get_column(variable) for variable in magic.domain.attributes}
    predicted = model(magic)
    for rule in rules:
        holds = left.copy()
        for condition in rule["Rule"].value.split(" AND "):
            match condition.split():
                case [low, "≤", name, "<", high]:
                    holds &= (float(low) <= columns[name]) & (columns[name] < float(high))
                case [name, sign, edge]:
                    holds &= (columns[name] < float(edge)) == (sign == "<")
        assert holds.sum() == rule["Covered"]
        assert (predicted[holds] == rule.y[0]).all()
        left &= ~holds
    assert not left.any()


def test_prism_makes_few_rules_of_noise():
    rng = np.random.default_rng(0)
    data = Table.from_numpy(None, rng.normal(size=(20_000, 5)), rng.integers(0, 2, 20_000))
    assert 20 < len(PrismLearner(max_rules=30)(data).rules) <= 2 * 30 + 1


def test_prism_generalises_on_magic(magic):
    assert np.mean(PrismLearner()(magic[::2])(magic[1::2]) == magic.Y[1::2]) > 0.83


def test_a_target_may_be_called_like_a_column_of_the_rules():
    domain = Domain([ContinuousVariable("x")], DiscreteVariable("Rule", ("a", "b")))
    rules = OneRLearner(1)(Table.from_numpy(domain, np.c_[[0, 1]], [0, 1])).to_table()
    assert rules.domain.metas[0].name == "Rule (1)"
