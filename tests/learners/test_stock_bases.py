import pytest

from benchmarks.any_base import WIDGETS, alone_and_boosted, stock_learners

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore")]


@pytest.fixture(scope="module")
def learners():
    return stock_learners()


@pytest.mark.parametrize("name", WIDGETS)
def test_boosting_never_costs_a_widgets_learner_much(learners, name):
    alone, boosted, _ = alone_and_boosted(learners[name])
    assert boosted >= alone - 0.015
