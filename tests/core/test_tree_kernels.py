"""Each kernel of the built-in trees against a naive twin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import log_loss, roc_auc_score

from orangecontrib.separation.core.labelled import Labelled
from orangecontrib.separation.core.trees.columns import learn_columns
from orangecontrib.separation.core.trees.design import designs
from orangecontrib.separation.core.trees.forest import Tree, TreeSequence
from orangecontrib.separation.core.trees.grower import grow
from orangecontrib.separation.core.trees.leaves import leaf_values, side_sums
from orangecontrib.separation.core.trees.options import TreeOptions
from orangecontrib.separation.core.trees.passes import UNIT, advance, judge
from orangecontrib.separation.core.trees.recipe import EFFORTS
from orangecontrib.separation.core.trees.selection import Selection
from orangecontrib.separation.core.trees.working_set import draw, gather, to_codes

seeds = st.integers(0, 10_000)


def by_rows(blocks):
    return blocks.transpose(0, 2, 1).reshape(-1, blocks.shape[1])


def random_splits(random, size, n_columns):
    parents = (random.random(size) * np.arange(size)).astype(int)
    columns, thresholds = random.integers(0, n_columns, size), random.integers(0, 256, size)
    return np.column_stack([columns, thresholds, parents]).astype(np.int32)


def naive_leaves(rows, splits):
    leaves = np.zeros(len(rows), int)
    for new, (column, threshold, parent) in list(enumerate(splits))[1:]:
        leaves[(leaves == parent) & (rows[:, column] > threshold)] = new
    return leaves


def learnt(X, rows):
    events = Labelled(X, (rows % 2).astype(np.int8), 2, (0,))
    return learn_columns(events, rows, rows, EFFORTS["fast"])


def encoded(encoder, X):
    codes = encoder.empty_codes(len(X))
    encoder.encode(X, codes)
    return by_rows(codes)[: len(X)]


@given(seeds, st.sampled_from([1, 2, 17, 256]))
def test_scores_are_the_sum_of_the_leaves_reached(seed, size):
    random = np.random.default_rng(seed)
    codes = random.integers(0, 256, (2, 5, 256), np.uint8)
    values = random.random((4, size), np.float32)
    trees = [Tree(random_splits(random, size, 5), row, row) for row in values]
    reached = np.array([t.values[naive_leaves(by_rows(codes), t.splits)] for t in trees])
    scores = TreeSequence.of(np.float32([1, 2]), trees).scores(codes)
    assert np.allclose(by_rows(scores), (reached[:2] + reached[2:]).T + np.array([1, 2]))


@given(seeds, st.sampled_from([4, 8, 12]))
def test_each_split_is_the_best_of_all_leaves_columns_and_bins(seed, width):
    random = np.random.default_rng(seed)
    bins = random.integers(0, 16, (300, width), np.uint8)
    g, h = random.integers(-1000, 1000, 300), random.integers(100, 1000, 300)
    splits, histograms = np.empty((6, 3), np.int32), np.empty((6, -(-width // 8), 16, 8), np.int64)
    luck, gains = np.ones(99, np.float32), np.zeros(6)
    assert grow(bins, (g << 32) + h, 50.0, 0.0, luck, histograms, splits, gains) == 6

    def gain(inside, column, cut):
        sides = inside & (bins[:, column] <= cut), inside & (bins[:, column] > cut), inside
        left, right, whole = (g[side].sum() ** 2 / (h[side].sum() + 50) for side in sides)
        return left + right - whole

    for new in range(1, 6):
        leaves = naive_leaves(bins, splits[:new])
        best = max(
            gain(leaves == leaf, *cut) for leaf in range(new) for cut in np.ndindex(width, 15)
        )
        assert gain(leaves == splits[new, 2], *splits[new, :2]) == pytest.approx(best, rel=1e-4)
        assert gains[new] == pytest.approx(best, rel=1e-3)


@given(seeds, st.sampled_from([16, 64]))
def test_a_split_on_bins_is_the_same_split_on_codes(seed, n_bins):
    random = np.random.default_rng(seed)
    levels = np.array([2, 40, 64, 65, 256])
    codes = (random.random((3, 5, 256)) * levels[:, None]).astype(np.uint8)
    rows, columns = np.flatnonzero(random.random(768) < 0.5).astype(np.int32), np.arange(1, 5)
    bins, coarse = np.empty((len(rows), 4), np.uint8), np.empty((4, 256), np.uint8)
    gather(codes, rows, columns, levels, random.random(4, np.float32), n_bins, coarse, bins)
    splits = random_splits(random, 20, 4)
    splits[:, 1] %= n_bins - 1
    expected = naive_leaves(bins, splits)
    to_codes(splits, columns, coarse)
    assert bins.max() < n_bins
    assert np.array_equal(naive_leaves(by_rows(codes)[rows], splits), expected)


def test_a_working_set_estimates_the_pools_sums():
    random = np.random.default_rng(0)
    residuals = (random.random((400, 1, 256), np.float32) ** 3) * 0.9
    weights = random.random((400, 256), np.float32)
    uniform, offsets = random.random(1 << 16, np.float32), random.integers(0, 60_000, 400, np.int32)
    rows, packed = np.empty(weights.size, np.int32), np.empty(weights.size, np.int64)
    kept, *_ = draw(residuals, 0, weights, 1.0, 0.1, uniform, offsets, rows, packed)
    r, w = residuals.ravel(), weights.ravel()
    assert kept == pytest.approx((w * (r + 0.1)).sum(), rel=0.03)
    ratio = (packed[:kept] >> 32).sum() / (packed[:kept] & 0xFFFFFFFF).sum()
    assert ratio == pytest.approx((w * r).sum() / (w * r * (1 - r)).sum(), rel=0.02)


@given(seeds, st.sampled_from([1, 3]))
def test_a_pass_gives_the_gradients_of_the_log_loss(seed, outputs):
    random = np.random.default_rng(seed)
    codes = random.integers(0, 256, (2, 4, 256), np.uint8)
    labels = random.integers(0, max(outputs, 2), (2, 256), np.uint8)
    weights, scores = random.random((2, 256), np.float32), random.random((2, outputs, 256), "f") * 4
    splits = np.array([random_splits(random, 256, 4) for _ in range(outputs)])
    leaves, values = np.zeros(scores.shape, np.uint8), np.full((outputs, 256), -2, np.float32)
    residuals, sizes = np.empty_like(scores), np.full(outputs, 9)
    sums = advance(codes, labels, weights, scores, residuals, leaves, values, splits, sizes, 0, 2)

    y, w = labels.ravel(), weights.ravel()
    p = softmax(np.pad(by_rows(scores), ((0, 0), (int(outputs == 1), 0))).astype(float), axis=1)
    areas = []
    for output, label in enumerate(range(p.shape[1] - outputs, p.shape[1])):
        leaf, share = naive_leaves(by_rows(codes), splits[output, :9]), p[:, label]
        for part, term in enumerate([(y == label) - share, share * (1 - share)]):
            expected = np.bincount(leaf, w * term, 9)
            assert np.allclose(sums[output, :9, part] / UNIT, expected, atol=1e-2)
        areas.append(roc_auc_score(y == label, share, sample_weight=w))
    expected = log_loss(y, p, sample_weight=w), np.mean(areas)
    assert judge(scores, labels, weights) == pytest.approx(expected, abs=2e-3)


def test_leaves_take_newton_steps_that_the_ridge_draws_to_their_parent():
    splits, sums = np.zeros((2, 3), np.int32), np.array([[3.0, 2], [-1, 6]])
    values, gains = np.empty((2, 2), np.float32)
    sides = side_sums(splits, sums)
    leaf_values(splits, sides, np.full(2, 0.5), 1e-9, values, gains)
    assert values == pytest.approx([0.75, -1 / 12])
    assert gains[1] == pytest.approx(9 / 2 + 1 / 6 - 4 / 8)
    leaf_values(splits, sides, np.ones(2), 2.0, values, gains)
    assert values == pytest.approx([(3 + 0.4) / 4, (-1 + 0.4) / 8])
    leaf_values(splits, sides, np.array([1.0, 0]), 2.0, values, gains)
    assert values == pytest.approx([0.2, 0.2])


@given(st.lists(st.floats(allow_infinity=False), min_size=1, max_size=200))
def test_few_values_keep_their_order_and_stay_apart(values):
    X, rows = np.array(values)[:, None], np.arange(len(values))
    encoder = learnt(X, rows)
    ranks = np.unique(np.nan_to_num(X[:, 0], nan=-np.inf), return_inverse=True)[1]
    assert np.array_equal(encoded(encoder, X)[:, 0], ranks)


def test_many_values_are_coded_by_their_edges_and_missing_ones_at_both_ends():
    X = 1.7e9 + np.random.default_rng(0).exponential(size=(5000, 1))
    X[::9], rows = np.nan, np.arange(5000)
    encoder = learnt(X, rows)
    codes, known = encoded(encoder, X), ~np.isnan(X[:, 0])
    assert np.array_equal(codes[known, 0], np.searchsorted(encoder.edges[0], X[known, 0]))
    assert len(np.unique(codes[:, 0])) > 240
    assert codes[~known, 0].max() < codes[known, 0].min()
    assert codes[~known, 1].min() > codes[known, 1].max()


def test_oblique_columns_are_their_projections():
    random = np.random.default_rng(0)
    y = random.integers(0, 2, 1000).astype(np.int8)
    X = random.normal(size=(1000, 5)) + random.normal(size=(1000, 1)) * y[:, None] * 2
    rows = Selection(np.arange(1000), np.ones(1000, np.float32))
    encoder = designs(Labelled(X, y, 2, (0,) * 5), rows, rows, TreeOptions())[1][0].encoder
    codes, plan = encoded(encoder, X), encoder.projections.astype(float)
    linear = encoder.normal[np.arange(5), codes[:, :5]] @ plan[:, :5].T + plan[:, 5]
    (bent,) = np.flatnonzero(plan[:, 7])
    ratio = linear[:, bent] + linear**2 @ plan[:, 6]
    linear[:, bent] = 128 * ratio / (np.abs(ratio) + plan[bent, 7])
    assert np.abs(codes[:, 5:] - np.clip(linear + 128, 0, 255)).max() < 1.01
    area = roc_auc_score(y, ratio)
    assert max(area, 1 - area) > 0.75


@given(seeds, st.sampled_from([2, 12, 200]))
def test_an_encoder_for_scoring_sends_all_events_to_the_same_leaves(seed, size):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(1400, 4)), random.integers(0, 2, 700).astype(np.int8)
    X[:, 1], X[::7, :2], X[700::5, 2] = X[:, 1].round(), np.nan, np.nan
    rows = Selection(np.arange(700), np.ones(700, np.float32))
    encoder = designs(Labelled(X[:700], y, 2, (0,) * 4), rows, rows, TreeOptions())[1][0].encoder
    splits = random_splits(random, size, random.choice([6, encoder.n_columns]))
    splits[:, 1] %= encoder.levels[splits[:, 0]] - 1
    cuts = np.zeros((encoder.n_columns, 256), bool)
    cuts[splits[1:, 0], splits[1:, 1]] = True
    found, expected = (encoded(which, X) for which in (encoder.for_scoring(cuts), encoder))
    assert np.array_equal(*(codes[:, splits[1:, 0]] > splits[1:, 1] for codes in (found, expected)))
