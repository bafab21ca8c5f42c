import pickle

import numpy as np
import pytest
from Orange import classification, modelling
from Orange.base import Learner
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib.separation import InputError
from orangecontrib.separation.learners.stock import (
    fit_any,
    probabilities_of,
    reweighted,
    trained_ids,
    without_rows,
)


class Spy(Learner):
    def fit_storage(self, data):
        self.seen = data
        return classification.MajorityLearner()(data)


@pytest.fixture(scope="module")
def iris():
    return Table("iris")


@pytest.fixture(scope="module")
def weighted(iris):
    return reweighted(iris, np.random.default_rng(0).uniform(0, 1e-3, len(iris)))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "learner",
    [
        modelling.SVMLearner(probability=True),
        modelling.SGDLearner(max_iter=50),
        modelling.NNLearner(max_iter=100),
        modelling.RandomForestLearner(),
        modelling.TreeLearner(),
        classification.CN2Learner(),
    ],
    ids=str,
)
def test_any_learner_fits_weighted_rows_repeatably(learner, weighted):
    first, second = (probabilities_of(fit_any(learner, weighted, 3), weighted) for _ in range(2))
    assert np.array_equal(first, second)
    assert np.mean(first.argmax(axis=1) == weighted.Y) > 0.7


def test_weights_have_mean_one(weighted):
    spy = Spy()
    spy.supports_weights = True
    fit_any(spy, weighted)
    assert np.allclose(spy.seen.W, weighted.W / weighted.W.mean())


def test_a_learner_without_weights_gets_each_row_as_often_as_its_weight_asks(weighted):
    spy = Spy()
    fit_any(spy, weighted)
    counts = (spy.seen.ids[:, None] == weighted.ids).sum(axis=0)
    assert not spy.seen.has_weights()
    assert np.abs(counts - weighted.W / weighted.W.mean()).max() < 1


def test_one_class_gives_a_constant_model(iris):
    model = fit_any(classification.LogisticRegressionLearner(), iris[50:100])
    assert (probabilities_of(model, iris) == [0, 1, 0]).all()


def test_a_stock_tree_keeps_no_rows_and_its_ids_are_not_saved(iris):
    model = fit_any(modelling.TreeLearner(), iris)
    assert np.array_equal(trained_ids(model), iris.ids)
    assert np.array_equal(trained_ids(modelling.TreeLearner()(iris)), iris.ids)
    saved = pickle.dumps(model)
    assert iris.X[:3].tobytes() not in saved
    assert trained_ids(pickle.loads(saved)) is None


def test_a_lacking_column_is_refused(iris):
    model = fit_any(classification.NaiveBayesLearner(), iris)
    with pytest.raises(InputError, match="sepal length"):
        probabilities_of(model, iris[:, 1:])


def test_columns_follow_the_model_whatever_the_data_calls_its_classes(iris):
    model = fit_any(modelling.TreeLearner(), iris)
    for name in ("iris", "other"):
        target = DiscreteVariable(name, iris.domain.class_var.values[::-1])
        data = Table.from_numpy(Domain(iris.domain.attributes, target), iris.X, 2 - iris.Y)
        assert np.array_equal(probabilities_of(model, data), probabilities_of(model, iris))


def test_categories_are_matched_by_name_not_by_position():
    target = DiscreteVariable("class", ("no", "yes"))
    column = np.arange(20.0) % 2
    train, test = (
        Table.from_numpy(Domain([DiscreteVariable("a", values)], target), column[:, None], column)
        for values in (("x", "y"), ("y", "x"))
    )
    model = fit_any(modelling.TreeLearner(), train)
    assert np.array_equal(probabilities_of(model, test)[:, 1], 1 - column)


def test_a_copy_without_rows_leaves_the_original_alone(iris):
    model = modelling.TreeLearner()(iris)
    copy = without_rows(model)
    assert copy.instances is None
    assert len(model.instances) == len(model.root.subset) == len(iris)
    assert np.array_equal(trained_ids(copy), iris.ids)
    assert np.array_equal(copy(iris), model(iris))
