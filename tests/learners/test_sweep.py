import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange import modelling
from Orange.base import Learner
from Orange.classification import (
    LogisticRegressionLearner,
    MajorityLearner,
    RandomForestLearner,
    TreeLearner,
)
from Orange.data import ContinuousVariable, Table
from Orange.preprocess import Normalize
from sklearn.metrics import log_loss, roc_auc_score

import orangecontrib.separation as separation
from orangecontrib.separation import (
    Ada2BoostLearner,
    C45Learner,
    StumpLearner,
    Sweep,
    read_sweep,
    simulate_showers,
    summarize_sweep,
    sweep,
)
from orangecontrib.separation.core.errors import Cancelled, InputError, SeparationWarning
from orangecontrib.separation.events.conversion import to_arrow
from orangecontrib.separation.events.groups import mark_groups
from orangecontrib.separation.learners.experiments.fingerprints import fingerprint
from orangecontrib.separation.learners.experiments.grid import parse_values
from orangecontrib.separation.learners.experiments.parameters import with_parameters
from orangecontrib.separation.learners.stock import reweighted

LOGISTIC = [(LogisticRegressionLearner, {"C": [0.01, 1.0]})]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(scope="module")
def showers():
    return simulate_showers(600, 0)


def aucs(results):
    return results.get_column("AUC").tolist()


def texts(results, name):
    return [str(row[name]) for row in results]


class Spy(Learner):
    """Remembers the rows of each fit."""

    seen = []  # noqa: RUF012

    def __init__(self, fails=False):
        super().__init__()
        self.fails = fails

    def __call__(self, data, progress_callback=None):
        if self.fails:
            raise RuntimeError("as planned")
        self.seen.append(data)
        return MajorityLearner()(data)


@pytest.fixture
def seen():
    Spy.seen.clear()
    return Spy.seen


def test_rows_follow_the_grid_and_scores_match_scikit_learn(showers):
    data = reweighted(showers, np.random.default_rng(0).uniform(0.1, 3, len(showers)))
    plan = Sweep(data, LOGISTIC, sizes=[100, None], folds=3)
    plan.run("serial")
    results = plan.results()
    cells = [(row["C"], row["Size"], row["Fold"]) for row in results]
    assert cells == [(c, n, fold) for c in (0.01, 1) for n in (100, 400) for fold in (1, 2, 3)]
    tested = plan.data_sets[0].folds == 2
    training, test = data[~tested], data[tested]
    model = LogisticRegressionLearner()(reweighted(training, training.W / training.W.mean()))
    scores = model(test, model.Probs)[:, 1]
    assert results[-1]["AUC"] == pytest.approx(roc_auc_score(test.Y, scores, sample_weight=test.W))
    assert results[-1]["Log loss"] == pytest.approx(log_loss(test.Y, scores, sample_weight=test.W))


@given(st.integers(0, 1000), st.integers(1, 4), st.lists(st.integers(8, 150), min_size=2))
def test_sizes_are_nested_and_keep_groups_together(seed, width, sizes):
    data = simulate_showers(240, 1)
    data = data[np.argsort(data.Y)].add_column(
        ContinuousVariable("event"), np.arange(240) // width, to_metas=True
    )
    folds = Sweep(mark_groups(data, "event"), [Spy], sizes=sizes, folds=3, seed=seed).data_sets[0]
    before = set()
    for size in sorted(sizes):
        training = folds.training(None, size, 1)[1]
        events = training.get_column("event")
        assert size - width < len(training) == width * len(set(events)) <= size
        assert before <= set(training.ids)
        assert not set(events) & set(folds.test(1).get_column("event"))
        assert abs(training.Y.sum() - len(training) * data.Y.mean()) <= 3 * width
        before = set(training.ids)


def test_scores_are_the_same_wherever_they_run(showers):
    grid = [(RandomForestLearner, {"n_estimators": [3]}), *LOGISTIC]
    serial = aucs(sweep(showers, grid, folds=2, executor="serial"))
    assert aucs(sweep(showers, grid, folds=2)) == serial
    with ThreadPoolExecutor(2) as pool:
        assert aucs(sweep(showers, grid, folds=2, executor=pool)) == serial


def test_a_failure_leaves_the_rest_and_is_tried_again(showers, tmp_path):
    grid, store = [(Spy, {"fails": [True, False]})], tmp_path / "store"
    with pytest.warns(SeparationWarning, match=r"2 of 4 jobs failed.*as planned"):
        results = sweep(showers, grid, folds=2, executor="serial", store=store)
    assert texts(results, "Status") == ["failed", "failed", "done", "done"]
    assert results[0]["Error"] == "RuntimeError: as planned"
    np.testing.assert_array_equal(aucs(results), [np.nan, np.nan, 0.5, 0.5])
    assert len(read_sweep(store)) == 2


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ((Ada2BoostLearner, {"iteration": [3]}), "no parameter 'iteration'"),
        ((Ada2BoostLearner, {"iterations": [3, "many"]}), "'iterations'.*whole number.*'many'"),
        ((Ada2BoostLearner, {"iterations": [2.5]}), "whole number"),
        ((Ada2BoostLearner, {"iterations": [True]}), "whole number"),
        ((Ada2BoostLearner, {"iterations": 3}), "as a list"),
        ((Ada2BoostLearner, {"iterations": []}), "no values"),
        ((Ada2BoostLearner, {"effort": ["lazy"]}), "lazy"),
        ((Ada2BoostLearner, {"base_learner.confidence": [0.1]}), "not a learner"),
        ((Ada2BoostLearner(C45Learner()), {"base_learner.depth": [1]}), "no parameter 'depth'"),
        ((TreeLearner, {"depth": [1]}), "no parameter 'depth'"),
        ((TreeLearner, {"max_depth": ["deep"]}), "must be a number"),
        ((modelling.RandomForestLearner, {"trees": [1]}), "no parameter 'trees'"),
        ((modelling.RandomForestLearner(), {"n_estimators": ["ten"]}), "whole number"),
        ((LogisticRegressionLearner, {"C": ["big"]}), "must be a number"),
        ((dict, {}), "must be a learner"),
        ((Spy, {"fails": [False] * 100_001}), "the most is"),
    ],
)
def test_bad_parameters_are_refused_before_anything_runs(showers, seen, entry, message):
    with pytest.raises(InputError, match=message):
        sweep(showers, [Spy, entry], executor="serial")
    assert not seen


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": [500]}, "more than the 480"),
        ({"sizes": [0.5]}, "whole number"),
        ({"folds": 1}, "at least two folds"),
        ({"folds": 400}, "too few events"),
        ({"signal": "muon"}, "no class 'muon'"),
    ],
)
def test_bad_evaluations_are_refused(showers, options, message):
    with pytest.raises(InputError, match=message):
        sweep(showers, LOGISTIC, **options)


def test_a_configured_learner_keeps_its_other_settings():
    forest = modelling.RandomForestLearner(preprocessors=[Normalize()], max_depth=3)
    boosting = Ada2BoostLearner(forest, iterations=4, smoothing=2.0)
    boosting.name = "mine"
    changed = with_parameters(boosting, {"base_learner__n_estimators": 7, "iterations": 9})
    assert (changed.name, changed.iterations, changed.smoothing) == ("mine", 9, 2.0)
    base = changed.base_learner
    assert (base.n_estimators, base.max_depth, len(base.preprocessors)) == (7, 3, 1)
    assert boosting.iterations == 4 and forest.get_params("classification")["n_estimators"] == 10
    tree = with_parameters(modelling.TreeLearner(binarize=True), {"max_depth": 2})
    assert (tree.binarize, tree.max_depth) == (True, 2)


@pytest.mark.parametrize(
    ("fixed", "fits"),
    [({"base_learner": [StumpLearner]}, 2), ({"learning_rate": [0.3]}, 2), ({}, 6)],
    ids=["stumps", "fixed rate", "automatic rate"],
)
def test_iterations_are_truncated_only_where_that_is_exact(showers, monkeypatch, fixed, fits):
    def scores(*counts):
        grid = [(Ada2BoostLearner, {"iterations": counts, **fixed})]
        return aucs(sweep(showers, grid, folds=2, executor="serial"))

    direct = scores(5) + scores(12) + scores(2)
    calls, fit = [], Ada2BoostLearner.fit_table
    monkeypatch.setattr(Ada2BoostLearner, "fit_table", lambda *a: calls.append(1) or fit(*a))
    assert scores(5, 12, 2) == direct
    assert len(calls) == fits


def test_the_number_of_bins_and_the_base_learner_are_swept(showers):
    combined = separation.CombinedLearner(C45Learner(), separation.Discretization("zenith", [20]))
    grid = [(combined, {"n_bins": [1, 2], "base_learner.min_leaf_weight": [2, 30]})]
    found = aucs(sweep(showers, grid, folds=2, executor="serial"))
    plain = aucs(sweep(showers, [C45Learner(30)], folds=2, executor="serial"))
    assert found[2:4] == pytest.approx(plain)
    assert len(set(found)) == 8


def test_several_data_sets_the_summary_and_the_best_learner(showers):
    data = {"few": showers[:300], "many": showers}
    plan = Sweep(data, [MajorityLearner(), MajorityLearner(), (C45Learner, {"pruning": [True]})])
    plan.run("serial")
    results = plan.results()
    summary = summarize_sweep(results)
    assert summary["Data"].tolist() == ["few"] * 3 + ["many"] * 3
    assert summary["Learner"].nunique() == 3
    assert summary["mean"].iloc[-1] == pytest.approx(np.mean(aucs(results)[-5:]))
    assert summary["error"].iloc[-1] == pytest.approx(np.std(aucs(results)[-5:], ddof=1) / 5**0.5)
    assert plan.best_learner().name == "C4.5 (pruning=True)"
    assert isinstance(plan.best_learner("Background at 70 % recall"), C45Learner)


def test_a_sweep_resumes_only_for_the_same_data_and_settings(showers, seen, tmp_path):
    def fits(data=showers, grid=(Spy,), **options):
        seen.clear()
        sweep(data, grid, **{"folds": 3, **options}, executor="serial", store=tmp_path / "é 1")
        return len(seen)

    def stop(done, message=""):
        if done >= 0.6 and len(read_sweep(tmp_path / "é 1")) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        fits(progress=stop)
    assert fits() == 1
    assert fits(simulate_showers(600, 0)) == 0
    assert fits(sizes=[50, None]) == 3
    assert fits(folds=2) == 2
    assert fits(seed=1) == fits(signal="hadron") == fits(grid=[Spy(fails=0)]) == 3
    assert fits(reweighted(showers, np.arange(600.0))) == 3
    for part in ("X", "metas"):
        edited = showers.copy()
        with edited.unlocked():
            getattr(edited, part)[311, 0] += 1e-9
        assert fits(edited) == 3


def test_a_line_that_was_cut_off_runs_again(showers, tmp_path):
    store = tmp_path / "sweep.jsonl"
    first = sweep(showers, LOGISTIC, folds=2, executor="serial", store=tmp_path)
    store.write_bytes(store.read_bytes()[:-20])
    again = sweep(showers, LOGISTIC, folds=2, executor="serial", store=store)
    assert aucs(again) == aucs(first) == aucs(read_sweep(store))
    np.testing.assert_array_equal(again.X[:3], first.X[:3])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n", "doesn't hold the results"),
        (json.dumps({"kind": "Orange3-Separation sweep", "format_version": 99}), "newer version"),
    ],
)
def test_another_file_is_refused_and_left_alone(showers, tmp_path, content, message):
    (store := tmp_path / "file").write_text(content)
    with pytest.raises(InputError, match=message):
        sweep(showers, LOGISTIC, store=store)
    assert store.read_text() == content


LEARNERS = """[
    s.Ada2BoostLearner(m.RandomForestLearner(n_estimators=3), 2),
    s.Ada2BoostLearner(m.RandomForestLearner(n_estimators=4), 2),
    m.SVMLearner(), m.SVMLearner(preprocessors=[p.Normalize()]),
    m.SVMLearner(preprocessors=[p.Normalize(center=False)]),
    s.CombinedLearner(s.C45Learner(), s.Discretization.equal_width(data, "zenith", 2)),
    s.CombinedLearner(s.C45Learner(), s.Discretization.equal_width(data, "zenith", 3)),
    c.CN2Learner(), c.TreeLearner(), c.TreeLearner(max_depth=2), {"a", "b", "c"},
    lambda x: x + 1, lambda x: x + 2, data, s.Discretization("zenith", [20])(data),
]"""
PRELUDE = """
from Orange import classification as c, modelling as m, preprocess as p
import orangecontrib.separation as s
data = s.simulate_showers(300, 0)
"""


@pytest.mark.slow
def test_fingerprints_tell_settings_apart_and_hold_across_fits_and_processes():
    names = {"__name__": "__main__"}
    exec(PRELUDE, names)
    things = eval(LEARNERS, names)
    prints = [fingerprint(thing) for thing in things]
    assert len(set(prints)) == len(things)
    for learner in things[:7]:
        learner(names["data"])
    assert [fingerprint(thing) for thing in things] == prints
    module = fingerprint.__module__
    script = f"{PRELUDE}from {module} import fingerprint\nprint(*map(fingerprint, {LEARNERS}))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == prints


def test_a_source_is_sampled_in_nested_sizes_and_scored_on_its_test_set(seen, tmp_path):
    def source(seed):
        pyarrow.parquet.write_table(to_arrow(simulate_showers(3000, seed)), tmp_path / "e.parquet")
        return separation.EventSource(tmp_path / "e.parquet", target="class", metas=["zenith"])

    options = {"sizes": [100, 300], "folds": 2, "executor": "serial", "store": tmp_path}
    events = source(0)
    results = sweep(events, [Spy, C45Learner], **options)
    small, other, large, _ = (set(table.ids) for table in seen)
    test = events.test_set()
    assert small < large and small != other and not large & set(test.ids)
    model = C45Learner()(seen[3])
    assert results[-1]["AUC"] == pytest.approx(roc_auc_score(test.Y, model(test, 1)[:, 1]))
    sweep(events, [Spy], **options)
    assert len(seen) == 4
    sweep(source(1), [Spy], **options)
    assert len(seen) == 8


def test_only_local_workers_are_told_a_password(tmp_path):
    pyarrow.parquet.write_table(to_arrow(simulate_showers(300, 0)), tmp_path / "e.parquet")
    source = separation.EventSource(tmp_path / "e.parquet", target="class", password="sesame")
    [events] = Sweep(source, [Spy]).data_sets
    events.test(0)
    assert b"sesame" not in pickle.dumps(events) and b"Table" not in pickle.dumps(events)
    assert pickle.loads(pickle.dumps(events.for_local_workers())).source._password == "sesame"


def test_three_classes_are_scored():
    results = sweep(Table("iris"), [C45Learner], executor="serial")
    assert min(aucs(results)) > 0.85


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("10, 30 100;1e-2", [10, 30, 100, 0.01]),
        ("1 .. 3, 10,20", [1, 2, 3, 10, 20]),
        ("true, False, NONE, fast, 'a b'", [True, False, None, "fast", "a b"]),
        ("(8, 8), (4,)", [(8, 8), (4,)]),
        ("  ", []),
    ],
)
def test_typed_values(text, values):
    assert parse_values(text) == values


@pytest.mark.parametrize("text", ["1,000", "0,1; 0,2", "1..99999999999999999999", "5..1"])
def test_ambiguous_values_are_refused(text):
    with pytest.raises(InputError):
        parse_values(text)
