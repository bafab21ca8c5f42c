"""The built-in trees as a whole."""

import inspect
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss, roc_auc_score

from orangecontrib.separation.core.labelled import Labelled
from orangecontrib.separation.core.threads import thread_limit
from orangecontrib.separation.core.trees.categories import interacting_pairs
from orangecontrib.separation.core.trees.fit import fit_trees
from orangecontrib.separation.core.trees.options import TreeOptions
from orangecontrib.separation.core.trees.selection import Selector

SIZES = pytest.mark.parametrize("n", [3_000, 70_000])


def labelled(X, y, categories=None, **more):
    y = np.asarray(y, np.int8)
    return Labelled(X, y, int(y.max()) + 1, categories or (0,) * X.shape[1], **more)


def simulated(n, seed=0, shift=0.0, **more):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n, 6))
    return labelled(X, random.random(n) < expit(X[:, 0] + X[:, 1] * X[:, 2] + shift), **more)


def area(model, events):
    return roc_auc_score(events.y, model.probabilities(events.X)[:, 1])


@SIZES
def test_scores_are_probabilities_as_good_as_gradient_boostings(n):
    train, test = simulated(n, 0, -2.9), simulated(50_000, 1, -2.9)
    scores = fit_trees(train, TreeOptions()).probabilities(test.X)
    peer = HistGradientBoostingClassifier(random_state=0).fit(train.X, train.y)
    assert scores[:, 1].mean() == pytest.approx(train.y.mean(), abs=0.008)
    assert log_loss(test.y, scores) < log_loss(test.y, peer.predict_proba(test.X))


@SIZES
def test_threads_do_not_change_the_model(n):
    models = set()
    for threads in (1, 2, 5):
        with thread_limit(threads):
            models.add(pickle.dumps(fit_trees(simulated(n), TreeOptions(12))))
    assert len(models) == 1
    assert pickle.dumps(fit_trees(simulated(n), TreeOptions(12, seed=1))) not in models


def test_fits_run_at_once_under_numbas_fallback_threading():
    script = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from orangecontrib.separation import Ada2BoostClassifier
X = np.random.default_rng(0).normal(size=(60_000, 5))
fit = lambda _: Ada2BoostClassifier(10).fit(X, X[:, 0] > X[:, 1]).predict_proba(X).tobytes()
print(len(set(ThreadPoolExecutor(4).map(fit, range(4)))))
"""
    environment = {**os.environ, "NUMBA_THREADING_LAYER": "workqueue"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).strip() == b"1"


@SIZES
def test_the_first_members_are_a_shorter_fit(n):
    events = simulated(n)
    short, long = (fit_trees(events, TreeOptions(k, learning_rate=0.1)) for k in (5, 40))
    assert long.size == 40
    assert np.array_equal(long.truncated(5).probabilities(events.X), short.probabilities(events.X))


@SIZES
def test_weights_decide_between_contrary_rows(n):
    X = np.tile(np.random.default_rng(0).normal(size=(n // 2, 2)), (2, 1))
    y = np.r_[X[: n // 2, 0] > 0, X[: n // 2, 0] <= 0]
    model = fit_trees(labelled(X, y, weights=np.repeat([400.0, 100], n // 2)), TreeOptions(60))
    assert model.probabilities(X[X[:, 0] > 0.2])[:, 1].mean() == pytest.approx(0.8, abs=0.03)


@SIZES
def test_missing_values_and_categories_tell_the_class(n):
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=n), random.integers(0, 40, n), random.normal(size=n)])
    X[random.random(n) < 0.3, 0] = np.nan
    y = np.isnan(X[:, 0]) + (X[:, 1] % 3 == 0) * 2
    model = fit_trees(labelled(X, y, (0, 40, 0)), TreeOptions(30))
    assert (model.probabilities(X).argmax(1) == y).all()
    assert model.importances[2] < 0.01


def test_a_category_per_few_events_does_not_leak_the_label():
    def with_ids(events, seed):
        ids = np.random.default_rng(seed).integers(0, 3000, len(events))
        return labelled(np.column_stack([events.X, ids]), events.y, (0,) * 6 + (3000,))

    train, test = simulated(6000), simulated(20_000, 1)
    with_noise = area(fit_trees(with_ids(train, 2), TreeOptions()), with_ids(test, 3))
    assert with_noise > area(fit_trees(train, TreeOptions()), test) - 0.006


def test_one_hot_columns_are_bundled_and_keep_their_meaning():
    category = np.random.default_rng(0).integers(0, 30, 60_000)
    events = labelled(np.eye(30)[category], category % 4 == 0)
    model = fit_trees(events, TreeOptions(10))
    assert model.encoder.n_columns == 1
    assert area(model, events) == 1


def test_a_sorted_table_keeps_all_of_its_rare_class():
    y = np.arange(400_000) < 2_000
    rows, held = Selector(labelled(np.zeros((len(y), 1)), y)).select(50_000, 1_000, 0)
    assert y[rows.rows].sum() + y[held.rows].sum() == 2_000
    assert len(rows) == pytest.approx(50_000, rel=0.02)
    assert np.average(y[rows.rows], weights=rows.weights) == pytest.approx(0.005, rel=1e-3)


def test_held_out_events_are_whole_groups():
    groups = np.arange(80_000) // 4
    rows, held = Selector(simulated(80_000, groups=groups)).select(80_000, 4_000, 0)
    assert len(held) == pytest.approx(4_000, rel=0.15)
    assert not set(groups[rows.rows]) & set(groups[held.rows])


def test_noise_is_not_learnt():
    random = np.random.default_rng(0)
    events = labelled(random.normal(size=(60_000, 5)), random.random(60_000) < 0.3)
    scores = fit_trees(events, TreeOptions()).probabilities(random.normal(size=(1000, 5)))
    assert np.abs(scores[:, 1] - 0.3).mean() < 0.015


@given(st.integers(0, 10_000), st.integers(2, 60), st.integers(1, 5), st.integers(2, 4))
def test_any_small_table_gives_probabilities(seed, n, n_features, n_classes):
    random = np.random.default_rng(seed)
    X = random.choice([0, 1, 2, np.nan, 1e300, -1e-300], (n, n_features))
    y = np.r_[0, n_classes - 1, random.integers(0, n_classes, n - 2)]
    weights = np.r_[1, 1e-6, random.choice([0, 1, 1e6], n - 2)]
    categories = tuple(random.choice([0, 3], n_features))
    events = labelled(X, y, categories, weights=weights, groups=random.integers(0, 4, n))
    scores = fit_trees(events, TreeOptions(effort="fast")).probabilities(X)
    assert np.allclose(scores.sum(1), 1)
    assert not scores[:, events.class_weights() == 0].any()


def test_two_categories_that_only_tell_together_get_a_column():
    random = np.random.default_rng(0)
    C, table = random.integers(0, (30, 40, 20), (80_000, 3)), random.normal(size=(30, 40))
    truth = table[C[:, 0], C[:, 1]]
    y, X = random.logistic(size=len(C)) < truth, np.where(random.random(C.shape) < 0.01, np.nan, C)
    events = labelled(X, y, (30, 40, 20))
    model = fit_trees(events.take(slice(20_000, None)), TreeOptions(30))
    assert [(row[2], row[4]) for row in model.encoder.categorical if row[5]] == [(0, 1)]
    best = roc_auc_score(y[:20_000], truth[:20_000])
    assert area(model, events.take(slice(20_000))) > best - 0.025
    assert model.importances[:2].sum() > 0.9


def test_categories_that_add_up_get_no_column_in_common():
    random = np.random.default_rng(0)
    C = random.integers(0, 12, (60_000, 4))
    events = labelled(C * 1.0, random.logistic(size=len(C)) < np.sin(C).sum(1) / 4, (12,) * 4)
    assert interacting_pairs(events, np.arange(len(C)), 0) == []


def test_trees_stay_large_only_while_their_last_splits_are_real():
    random = np.random.default_rng(0)
    X = random.random((200_000, 4))
    simple = random.logistic(size=len(X)) < 2 * X[:, 0] - 1
    intricate = np.sin(25 * X[:, :3]).sum(1) + np.sin(40 * X[:, 0] * X[:, 1]) > 0
    leaves = [
        fit_trees(labelled(X, y), TreeOptions(30)).leaf_counts[-1] for y in (simple, intricate)
    ]
    assert leaves[0] < 64 < 200 < leaves[1]


def test_many_members_do_not_fit_the_noise_of_a_large_table():
    train, test = simulated(150_000), simulated(100_000, 1)
    best = roc_auc_score(test.y, test.X[:, 0] + test.X[:, 1] * test.X[:, 2])
    assert area(fit_trees(train, TreeOptions(200)), test) > best - 0.004


@SIZES
def test_scores_follow_the_weights(n):
    train, test = simulated(n), simulated(20_000, 1)
    weights = np.where(train.y, 0.1, 1.0) * np.random.default_rng(0).exponential(size=n)
    model = fit_trees(labelled(train.X, train.y, weights=weights), TreeOptions(20))
    mean = np.average(model.probabilities(test.X)[:, 1], weights=np.where(test.y, 0.1, 1.0))
    assert mean == pytest.approx(np.average(train.y, weights=weights), abs=0.015)


@pytest.mark.slow
def test_compiled_code_is_cached_when_the_package_cannot_be_written(tmp_path):
    package = tmp_path / "site" / "orangecontrib"
    source = Path(inspect.getfile(Labelled)).parents[2]
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in [path for path in package.rglob("*") if path.is_dir()]:
        (folder / "__pycache__").touch()  # Root may write anywhere, but not into a file.
    script = """
import numpy as np
from orangecontrib.separation import Ada2BoostClassifier
from orangecontrib.separation.core.trees import grower
Ada2BoostClassifier(iterations=2).fit(np.arange(80.0).reshape(-1, 2), np.arange(40) % 2)
print(grower.__file__, len(grower.grow.stats.cache_misses))
"""
    places = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | places
    command = [sys.executable, "-c", script]
    for misses in ("1", "0"):
        printed = subprocess.check_output(command, cwd=package.parent, env=environment, text=True)
        assert printed.startswith(str(package)) and printed.split()[-1] == misses
