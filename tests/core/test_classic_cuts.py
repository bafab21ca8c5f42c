"""The cut search and the scoring of C4.5 against naive twins."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy

from orangecontrib.separation.core.classic.c45 import fit_c45
from orangecontrib.separation.core.classic.cuts import best_cut
from orangecontrib.separation.core.classic.scoring import probabilities
from orangecontrib.separation.core.classic.sorting import sort_feature
from orangecontrib.separation.core.classic.tree import EACH_VALUE, LEAF
from orangecontrib.separation.core.labelled import Labelled
from orangecontrib.separation.core.threads import thread_limit

seeds = st.integers(0, 10_000)


def mixed_events(seed, n, missing):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=(n, 3)), rng.integers(0, 5, n)])
    y = np.digitize(X[:, 0] * X[:, 1] + X[:, 2] + X[:, 3] % 2 + rng.normal(0, 0.5, n), [0, 1])
    X[rng.random(X.shape) < missing] = np.nan
    return Labelled(X, y, 3, (0, 0, 0, 5), rng.uniform(0.2, 3, n))


@given(seeds, st.integers(2, 400), st.integers(2, 4), st.sampled_from([0, 2, 25]), st.booleans())
def test_skipping_stretches_never_loses_the_best_cut(seed, n, n_classes, least, charge):
    rng = np.random.default_rng(seed)
    y = rng.integers(0, n_classes, n).astype(np.uint32)
    x, weights = np.round(rng.normal(y * rng.random()), seed % 3), rng.lognormal(0, 1.5, n)

    def information(rows):
        return weights[rows].sum() * entropy(np.bincount(y[rows], weights[rows]))

    gains = [
        information(slice(None)) - information(x <= value) - information(x > value)
        for value in np.unique(x)[:-1]
        if min(weights[x <= value].sum(), weights[x > value].sum()) >= least
    ]
    expected = max(0, max(gains) - charge * np.log(len(gains))) if gains else 0
    entries = np.empty(n, np.int64)
    sort_feature(x, False, entries)
    totals = np.bincount(y, weights, n_classes)
    position, left, gain = best_cut(entries, y, weights, totals, float(least), charge)
    assert gain == pytest.approx(expected, abs=1e-7)
    assert left == pytest.approx(weights[np.argsort(x)[:position]].sum())


def walk(tree, index, x):
    node, children = tree.nodes[index], tree.children(index)
    if node["test"] == LEAF:
        return tree.distributions[index]
    value = x[node["feature"]]
    if np.isnan(value):
        weights = tree.class_weights[children].sum(axis=1)
        return np.average([walk(tree, child, x) for child in children], 0, weights)
    branch = int(value if node["test"] == EACH_VALUE else value > node["threshold"])
    return walk(tree, children[branch], x)


@given(seeds, st.sampled_from([0, 0.1]), st.sampled_from("CF"))
def test_scores_equal_a_recursive_walk(seed, missing, order):
    tree = fit_c45(mixed_events(seed, 300, missing), 2, 0.25, True)
    X = np.array(mixed_events(seed + 1, 140, 0.1).X, order=order)
    np.testing.assert_allclose(probabilities(tree, X), [walk(tree, 0, x) for x in X], atol=1e-3)


@given(seeds)
def test_raising_gives_one_tree_whether_or_not_events_are_sent_again(seed):
    events = mixed_events(seed, 500, 0)
    # One event without values and almost without weight forces the general way.
    X, y = np.vstack([events.X, np.full(4, np.nan)]), np.append(events.y, 0)
    general = Labelled(X, y, 3, events.categories, np.append(events.weights, 1e-12))
    trees = [fit_c45(sample, 2, 0.25, True) for sample in (events, general)]
    np.testing.assert_allclose(trees[0].class_weights, trees[1].class_weights, atol=1e-9)


def test_threads_do_not_change_the_tree():
    events, trees = mixed_events(0, 40_000, 0.05), []
    for threads in (1, 4):
        with thread_limit(threads):
            trees.append(fit_c45(events, 2, 0.25, True))
    assert np.array_equal(trees[0].nodes, trees[1].nodes)
    assert np.array_equal(trees[0].class_weights, trees[1].class_weights)
