import pickle
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from Orange.classification import (
    KNNLearner,
    LogisticRegressionLearner,
    RandomForestLearner,
    SklTreeLearner,
    TreeLearner,
)
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.evaluation import CrossValidation, ShuffleSplit
from Orange.evaluation import TestOnTrainingData as OnTrainingData
from sklearn.metrics import roc_auc_score

import orangecontrib.separation as sep
from orangecontrib.separation.core.errors import InputError, SeparationWarning
from orangecontrib.separation.events.groups import mark_groups
from orangecontrib.separation.learners.stock import reweighted

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.separation.SeparationWarning")

CLASS = DiscreteVariable("class", ("gamma", "hadron"))
FEATURES = [ContinuousVariable(name) for name in "abc"]
DOMAIN = Domain(FEATURES, CLASS, [ContinuousVariable("energy"), ContinuousVariable("event")])


def toy(n, seed):
    """Gammas stand out more at high energy."""
    rng = np.random.default_rng(seed)
    y, energy = rng.integers(2, size=n), rng.random(n)
    X = rng.normal(((y == 0) * (0.3 + energy))[:, None], size=(n, 3))
    return Table.from_numpy(DOMAIN, X, y, np.column_stack([energy, np.arange(n)]))


def recall(model, data):
    return np.mean(model(data)[data.Y == 0] == 0)


def with_scores(data, name, scores):
    return data.add_column(ContinuousVariable(name), scores, to_metas=True)


TRAIN, NEW = toy(4000, 0), toy(12_000, 1)
FOREST = RandomForestLearner(n_estimators=15, min_samples_leaf=2)


@pytest.mark.parametrize(
    "base", [FOREST, SklTreeLearner(), KNNLearner(3, weights="distance")], ids=str
)
def test_recall_holds_on_new_events_with_a_base_that_overfits(base):
    model = sep.RecallLearner(base, "gamma", 0.7)(TRAIN)
    reached = recall(model, TRAIN)
    assert 0.7 <= reached < 0.701  # Training rows, too, get out-of-fold scores.
    assert recall(model, NEW) == pytest.approx(reached, abs=0.03)
    verdicts, probabilities = model(NEW, model.ValueProbs)
    assert np.array_equal(verdicts == 0, probabilities[:, 0] >= model.threshold)


@pytest.mark.slow
def test_recall_holds_for_the_built_in_trees_on_magic_also_in_a_new_process(magic, tmp_path):
    train, new = magic[::2], magic[1::2]
    model = sep.RecallLearner(sep.Ada2BoostLearner(), "gamma")(train)
    assert recall(model, new) == pytest.approx(0.7, abs=0.025)
    (tmp_path / "model.pkcls").write_bytes(pickle.dumps(model))
    new.save(str(tmp_path / "new.csv"))
    command = ["-m", "orangecontrib.separation.cli", "apply", "model.pkcls", "new.csv"]
    subprocess.run([sys.executable, *command, "-o", "out.parquet"], cwd=tmp_path, check=True)
    scores = sep.read_events(tmp_path / "out.parquet").get_column("score")
    assert scores == pytest.approx(model(new, model.Probs)[:, 0], abs=1e-12)


@pytest.mark.parametrize("asked", [0.3, 0.9])
def test_ties_of_fold_models_are_broken_by_lot(asked):
    with pytest.warns(SeparationWarning, match="lots decide"):
        model = sep.RecallLearner(KNNLearner(n_neighbors=1), "gamma", asked)(TRAIN)
    assert recall(model, NEW) == pytest.approx(asked, abs=0.03)
    assert model(NEW, model.Probs).sum(axis=1) == pytest.approx(1)


def test_ties_of_a_given_model_pass_together():
    choice = sep.choose_cut(sep.Scored.from_model(KNNLearner(n_neighbors=1)(TRAIN), NEW), 0.3)
    assert recall(choice.model(), NEW) == pytest.approx(choice.kept.recall.value)
    assert choice.kept.recall.value > 0.6
    assert "too few different scores" in choice.notes[0]


def test_recall_holds_when_few_feature_values_repeat():
    train, new = (Table.from_numpy(DOMAIN, d.X > 0.5, d.Y, d.metas) for d in (TRAIN, NEW))
    for seed in range(4):
        model = sep.RecallLearner(SklTreeLearner(), "gamma", 0.7, random_state=seed)(train)
        assert recall(model, new) > 0.66


def test_groups_stay_together():
    rows = np.arange(1500).repeat(3)
    noise = np.random.default_rng(0).normal(0, 0.01, (len(rows), 3))
    stereo = Table.from_numpy(DOMAIN, TRAIN.X[rows] + noise, TRAIN.Y[rows], TRAIN.metas[rows])
    learner = sep.RecallLearner(FOREST, "gamma")
    assert recall(learner(stereo), NEW) < 0.6
    grouped = mark_groups(stereo, "event")
    assert recall(learner(grouped), NEW) == pytest.approx(0.7, abs=0.045)
    results = CrossValidation(k=3, store_data=True)(grouped, [LogisticRegressionLearner()])
    with pytest.raises(InputError, match="part the rows of a group"):
        sep.choose_cut(sep.scored_results(results))


def test_weights_count():
    def weights(data):
        return np.exp(-3 * data.get_column("energy"))

    model = sep.RecallLearner(LogisticRegressionLearner(), "gamma")(
        reweighted(TRAIN, weights(TRAIN))
    )
    gammas = NEW[NEW.Y == 0]
    assert np.average(model(gammas) == 0, weights=weights(gammas)) == pytest.approx(0.7, abs=0.035)
    assert recall(model, NEW) > 0.75


@pytest.mark.parametrize("as_column", [False, True])
def test_one_cut_per_bin_applies_to_raw_unlabelled_data(as_column):
    bins = sep.Discretization("energy", [0.33, 0.66, 0.9995])
    train, by = (bins(TRAIN), "energy bin") if as_column else (TRAIN, bins)
    with pytest.warns(SeparationWarning, match="fewer than 10 signal events"):
        model = sep.RecallLearner(LogisticRegressionLearner(), "gamma", by=by)(train)
    model = pickle.loads(pickle.dumps(model))
    assert (np.diff(model.threshold[:3]) > 0).all()
    assert model.threshold[3] == model.cut.overall
    raw = NEW.transform(Domain(FEATURES[::-1], None, [DOMAIN["energy"]]))
    passed, third = model(raw) == 0, np.digitize(NEW.get_column("energy"), [0.33, 0.66])
    for number in range(3):
        assert passed[(third == number) & (NEW.Y == 0)].mean() == pytest.approx(0.7, abs=0.055)
    with pytest.raises(InputError, match="lacks 'energy'"):
        model(NEW.transform(Domain(FEATURES)))
    unknown = Table.from_numpy(raw.domain, raw.X[:50], metas=np.full((50, 1), np.nan))
    with pytest.warns(SeparationWarning, match="50 of 50 events have a missing or new value"):
        data, selected = sep.apply_threshold(unknown, model=model)
    assert len(selected) == np.sum(data.get_column("score") >= model.cut.overall)


def test_a_saved_model_holds_no_training_rows():
    base = TreeLearner(max_depth=3)(TRAIN)
    fitted = sep.RecallLearner(TreeLearner(max_depth=3), "gamma")(TRAIN)
    for model in (fitted, sep.choose_cut(sep.Scored.from_model(base, NEW)).model()):
        saved = pickle.dumps(model)
        assert len(saved) < 25_000
        assert np.array_equal(pickle.loads(saved)(NEW), model(NEW))
    assert base.instances is not None


def test_rows_that_trained_the_model_are_refused():
    base = LogisticRegressionLearner()
    mixed = Table.concatenate([TRAIN[:7], NEW])
    for model in (base(TRAIN), sep.RecallLearner(base, "gamma")(TRAIN)):
        with pytest.raises(InputError, match="7 of 12,007 rows trained"):
            sep.choose_cut(sep.Scored.from_model(model, mixed))
    results = OnTrainingData(store_data=True, store_models=True)(TRAIN, [base])
    with pytest.raises(InputError, match="rows trained"):
        sep.choose_cut(sep.scored_results(results))


@pytest.mark.parametrize(
    "kind", [partial(CrossValidation, k=3), partial(ShuffleSplit, n_resamples=3, test_size=0.5)]
)
def test_evaluation_results_give_a_model_that_keeps_the_recall(kind):
    results = kind(store_data=True, store_models=True)(TRAIN, [KNNLearner(), FOREST])
    choice = sep.choose_cut(sep.scored_results(results, 1))
    assert recall(choice.model(), NEW) == pytest.approx(0.7, abs=3 * choice.kept.recall.error)
    with pytest.warns(SeparationWarning, match="another model's scores"):
        sep.apply_threshold(NEW, choice.threshold, FOREST(TRAIN))


def test_hadronness_is_recognised_and_missing_scores_get_no_verdict():
    hadronness = -NEW.X.sum(axis=1)
    hadronness[:5] = np.nan
    data = with_scores(NEW, "hadronness", hadronness)
    choice = sep.choose_cut(sep.Scored.from_column(data, "hadronness"), 0.8)
    assert choice.threshold.low_is_signal
    assert choice.notes == ["5 rows without a value in 'hadronness' were left out."]
    with pytest.warns(SeparationWarning, match="5 of 12,000 events have no score"):
        judged, selected = sep.apply_threshold(data, choice.threshold)
    assert np.array_equal(selected.ids, data.ids[hadronness <= choice.threshold.value])
    assert np.sum(selected.Y == 0) / np.sum(NEW.Y[5:] == 0) == pytest.approx(0.8, abs=1e-3)
    assert np.isnan(judged.get_column("verdict")[:5]).all()
    assert np.array_equal(judged.ids, data.ids)
    assert judged.domain.metas[:-1] == data.domain.metas


def test_classes_are_matched_by_name():
    model = sep.RecallLearner(LogisticRegressionLearner(), "gamma")(TRAIN)
    turned = Domain(FEATURES, DiscreteVariable("class", ("hadron", "gamma")))
    assert np.array_equal(model(Table.from_numpy(turned, NEW.X, 1 - NEW.Y)), 1 - model(NEW))
    scored = sep.Scored.from_model(model, Table.from_numpy(turned, NEW.X, 1 - NEW.Y))
    assert scored.curve.auc.value > 0.75


def test_more_classes_and_few_rows():
    iris = Table("iris")
    model = sep.RecallLearner(LogisticRegressionLearner(), "Iris-versicolor", 0.5)(iris)
    assert list(np.bincount(model(iris).astype(int))[1:2]) == [25]
    data, _ = sep.apply_threshold(iris, model=model)
    assert data.domain["verdict"].values == ("Iris-versicolor", "not Iris-versicolor")
    assert 0 <= sep.RecallLearner(TreeLearner(), "gamma")(TRAIN[:8]).threshold <= 1


def changed(**parts):
    arrays = {"X": TRAIN.X[:100], "Y": TRAIN.Y[:100], "W": None} | parts
    data = Table.from_numpy(
        Domain(FEATURES, CLASS), TRAIN.X[:100].copy(), arrays["Y"], W=arrays["W"]
    )
    with data.unlocked(data.X):
        data.X[:] = arrays["X"]
    return data


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (TRAIN.transform(Domain(FEATURES)), "no target"),
        (TRAIN.transform(Domain(FEATURES[1:], FEATURES[0])), "numeric"),
        (changed(Y=np.zeros(100)), "one class"),
        (changed(Y=np.ones(100)), "no signal events"),
        (TRAIN[:0], "no rows"),
        (TRAIN.transform(Domain([], CLASS)), "no features"),
        (changed(X=np.inf), "infinite"),
        (changed(W=-np.ones(100)), "negative weight"),
    ],
)
def test_bad_data_names_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        sep.RecallLearner(LogisticRegressionLearner(), "gamma")(data)


def test_bad_settings_and_new_data_name_their_cause():
    base = LogisticRegressionLearner()
    with pytest.raises(InputError, match="recall"):
        sep.RecallLearner(base, "gamma", 1.5)
    with pytest.raises(InputError, match="no class 'muon'"):
        sep.RecallLearner(base, "muon")(TRAIN)
    with pytest.warns(SeparationWarning, match="10 rows with an unknown label"):
        model = sep.RecallLearner(base, "gamma")(changed(Y=np.r_[[np.nan] * 10, TRAIN.Y[10:100]]))
    for judged in (model, base(TRAIN)):
        with pytest.raises(InputError, match="lacks 'a'"):
            sep.apply_threshold(NEW.transform(Domain(FEATURES[1:])), model.cut, judged)
        with pytest.raises(InputError, match="infinite"):
            sep.apply_threshold(changed(X=np.inf), model.cut, judged)


def test_performance_honours_weights_overall_and_per_bin():
    scores, energy = NEW.X.sum(axis=1), NEW.get_column("energy")
    scored = sep.Scored.from_column(with_scores(NEW, "sum", scores), "sum").retold(None, "energy")
    table = sep.separation_performance(scored)
    assert table[0]["AUC"].value == pytest.approx(
        roc_auc_score(NEW.Y == 0, scores, sample_weight=energy)
    )
    background = table[0]["Background kept"].value * 1000 * 3000
    expected = sep.li_ma_significance(0.7 * 3000 + background, background / 0.2, 0.2)
    assert table[0]["Significance"].value == pytest.approx(expected, rel=1e-3)
    bins = sep.separation_performance(scored, by=sep.Discretization("energy", [0.5, 2]))
    low = energy < 0.5
    expected = roc_auc_score(NEW.Y[low] == 0, scores[low], sample_weight=energy[low])
    assert bins[0]["AUC"].value == pytest.approx(expected)
    assert np.isnan(bins.X[2]).all()
