import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.separation.core.boosting.draws import thinned
from orangecontrib.separation.core.boosting.loop import boost
from orangecontrib.separation.core.boosting.prefetch import prefetched


class Scripted:
    """A rule whose held-out losses are given."""

    def __init__(self, losses):
        self.losses, self.size, self.adopted_at = losses, 0, []

    def adopt(self, working_set):
        self.adopted_at.append(self.size)

    def task(self, most):
        return "task" if self.size < len(self.losses) else None

    def update(self, task, fitted):
        self.size += 1

    def validation(self):
        return self.losses[self.size - 1], 0.5


def run(losses, **options):
    rule = Scripted(losses)
    return rule, boost(list, str, rule, **options)


def test_a_new_working_set_comes_every_interval():
    rule, curve = run([1] * 10, members=7, interval=3)
    assert rule.adopted_at == [0, 3, 6]
    assert [point.members for point in curve] == [1, 2, 3, 4, 5, 6, 7]


def test_patience_ends_with_gains_below_the_tolerance():
    losses = [1, 0.5, 0.499, 0.498, 0.497, 0.496, 0.495, 0.494]
    assert run(losses, members=20, patience=2)[0].size == len(losses)
    assert run(losses, members=20, patience=2, tolerance=0.01)[0].size == 5


def test_nothing_is_fetched_beyond_the_last_working_set():
    asked = []
    with prefetched(lambda number: asked.append(number) or number, most=3) as provide:
        assert [provide() for _ in range(3)] == [0, 1, 2]
    assert asked == [0, 1, 2]


@given(st.integers(0, 10**6), st.integers(1, 60), st.floats(0, 6))
def test_thinning_keeps_the_size_and_the_total_weight(seed, size, spread):
    random = np.random.default_rng(seed)
    weights = random.lognormal(0, spread, 50) * (random.random(50) < 0.9)
    kept, raised = thinned(weights, size, random)
    assert len(set(kept)) == min(size, np.count_nonzero(weights))
    assert raised.sum() == pytest.approx(weights.sum())


def test_thinning_leaves_each_expected_weight_as_it_is():
    random, weights = np.random.default_rng(0), np.array([20, 3, 2, 1, 1, 0.5, 0])
    totals = np.zeros(len(weights))
    for _ in range(3000):
        kept, raised = thinned(weights, 3, random)
        totals[kept] += raised
    assert totals / 3000 == pytest.approx(weights, abs=0.1)
