import pickle

import numpy as np
import pytest
from Orange.base import Learner, Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, table_to_frame
from Orange.preprocess import Normalize
from Orange.preprocess.transformation import Identity
from sklearn.metrics import roc_auc_score

from orangecontrib.separation import (
    Ada2BoostLearner,
    C45Learner,
    EventSource,
    InputError,
    ResamplingBoostLearner,
    SeparationWarning,
    StumpLearner,
    simulate_showers,
)

both_kinds = pytest.mark.parametrize("base", [None, C45Learner()], ids=["trees", "base"])


def auc(model, data):
    return roc_auc_score(data.Y, model(data, Model.Probs)[:, 1])


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    """Showers of which a tenth are gammas."""
    frame = table_to_frame(simulate_showers(40_000, 0), include_metas=True)
    frame = frame.astype({"class": str, "zenith": float}).reset_index(drop=True)
    hadrons = frame["class"] == "hadron"
    kept = hadrons | ((~hadrons).cumsum() <= hadrons.sum() // 9)
    path = tmp_path_factory.mktemp("events") / "showers.parquet"
    frame[kept].to_parquet(path)
    return path


@pytest.fixture(scope="module")
def source(path):
    return EventSource(path, target="class", metas=["zenith"])


class Spy(Learner):
    """Fits stumps, and records what they learn from and what they are applied to."""

    supports_weights = True

    def __init__(self):
        super().__init__()
        self.learnt, self.applied = [], []

    def fit_storage(self, data):
        self.learnt.append(data)
        model = StumpLearner()(data)
        predict, applied = model.predict_storage, []
        model.predict_storage = lambda rows: applied.append(rows) or predict(rows)
        self.applied.append(applied)
        return model


@pytest.mark.parametrize("weighted", [True, False])
def test_working_sets_have_their_size_and_interval_and_no_held_out_event(source, weighted):
    spy = Spy()
    ResamplingBoostLearner(spy, 5, 300, 2, weighted_draws=weighted)(source)
    ids = [set(rows.ids) for rows in spy.learnt]
    assert [len(rows) for rows in spy.learnt] == [300] * 5
    assert ids[0] == ids[1] != ids[2] == ids[3] != ids[4]
    assert set().union(*ids).isdisjoint([*source.test_set().ids, *source.validation_set().ids])


@pytest.mark.parametrize("from_table", [True, False])
def test_fresh_estimates_share_no_event_with_the_fit(source, from_table):
    spy = Spy()
    ResamplingBoostLearner(spy, 1, 500)(source.sample(1000, 0) if from_table else source)
    fresh = spy.applied[0][0].ids[500:]
    assert len(fresh) == 500
    assert set(fresh).isdisjoint(spy.learnt[0].ids)


def test_a_new_working_set_has_the_weights_that_earlier_members_imply(source):
    spy = Spy()
    model = ResamplingBoostLearner(spy, 4, 400, 3, False, False, smoothing=0)(source)
    rows = spy.learnt[3]
    scores = model.truncated(3)(rows, Model.Probs)
    own = scores[np.arange(400), rows.Y.astype(int)]
    ratios = rows.W / np.sqrt((1 - own) / own)
    for label in (0, 1):
        assert ratios[label == rows.Y] == pytest.approx(ratios[label == rows.Y][0])


@both_kinds
def test_the_prior_is_the_sources_unless_classes_are_to_be_equal(source, base):
    test = source.test_set()
    natural, equal = (
        ResamplingBoostLearner(base, base and 30, 1000 if base else None, equal_classes=flag)(
            source
        )(test, Model.Probs)[:, 0]
        for flag in (False, True)
    )
    assert natural.mean() == pytest.approx(0.1, abs=0.025)
    assert np.mean([equal[label == test.Y].mean() for label in (0, 1)]) == pytest.approx(
        0.5, abs=0.1
    )


@both_kinds
def test_a_model_from_a_source_knows_its_filter_and_events_but_not_its_source(path, base):
    source = EventSource(path, target="class", metas=["zenith"], row_filter="zenith < 30")
    learner = ResamplingBoostLearner(base, 20)
    model, test = learner(source), source.test_set()
    assert model.row_filter == "zenith < 30"
    assert 0 < model.events_used <= source.class_counts.sum()
    assert np.isin(source.sample(200, 0).ids, model.trained_ids).any()
    assert not np.isin(test.ids, model.trained_ids).any()
    assert auc(model, test) > 0.8
    saved = pickle.dumps(model)
    assert path.name.encode() not in saved
    assert np.array_equal(
        pickle.loads(saved)(test, Model.Probs), learner(source)(test, Model.Probs)
    )


def test_every_working_set_goes_through_the_samples_steps(source):
    sample = source.sample(500, 0)
    first, second = sample.domain.attributes[:2]
    copy = ContinuousVariable("copy", compute_value=Identity(second))
    steps = Normalize()(
        sample.transform(Domain([first, copy], sample.domain.class_var, sample.domain.metas))
    )
    spy = Spy()
    model = ResamplingBoostLearner(spy, 3, 1000, 1, derived_domain=steps.domain)(source)
    for rows in spy.learnt:
        assert rows.domain.attributes == steps.domain.attributes
        assert np.abs(rows.X.mean(axis=0)).max() < 1
    test = source.test_set()
    assert np.array_equal(
        model(test, Model.Probs), model(test.transform(steps.domain), Model.Probs)
    )


@both_kinds
def test_a_derived_target_and_preprocessors_apply_to_draws(source, base):
    target = source.domain.class_var
    renamed = DiscreteVariable("particle", target.values, compute_value=Identity(target))
    domain = Domain(source.domain.attributes, renamed)
    model = ResamplingBoostLearner(base, 10, derived_domain=domain, preprocessors=Normalize())(
        source
    )
    assert model.domain.attributes[0].compute_value is not None
    assert auc(model, source.test_set().transform(domain)) > 0.8


@both_kinds
def test_what_cannot_be_trained_on_is_refused(path, source, base, magic):
    for message, learner, events in (
        ("no target", {}, EventSource(path, target=None)),
        ("one class", {}, source.with_settings(row_filter="\"class\" = 'gamma'")),
        ("'fLength'.* can't be computed", {"derived_domain": magic.domain}, source),
    ):
        with pytest.raises(InputError, match=message):
            ResamplingBoostLearner(base, **learner)(events)


@both_kinds
def test_without_validation_events_the_curve_says_so(source, base):
    with pytest.warns(SeparationWarning, match="Too few events are held out"):
        model = ResamplingBoostLearner(base, None, 200)(source.with_settings(validation_fraction=0))
    assert "Training AUC" in model.training_log().domain


@pytest.mark.slow
def test_there_is_no_resampling_shock_unless_the_cure_is_off():
    events, test = simulate_showers(210_000, 0), simulate_showers(20_000, 1)

    def curve(**options):
        model = ResamplingBoostLearner(C45Learner(), 150, 2000, 3, **options)(events)
        aucs = np.array([auc(model.truncated(k), test) for k in range(3, 151, 3)])
        return aucs[-1], (np.maximum.accumulate(aucs) - aucs).max()

    final, fall = curve()
    assert fall <= 0.003
    assert final > auc(Ada2BoostLearner(C45Learner(), 25)(events[:10_000]), test)
    assert curve(fresh_estimates=False, weighted_draws=False)[1] > 0.03


def test_a_learner_for_tables_says_what_to_do_with_a_source(tmp_path):
    with pytest.raises(InputError, match="ResamplingBoostLearner"):
        C45Learner()(EventSource(tmp_path / "events.parquet"))
    with pytest.raises(InputError, match="Orange table, not a ndarray"):
        C45Learner()(np.ones((3, 2)))


def test_a_model_does_not_depend_on_the_name_of_the_file(tmp_path):
    showers, scores = simulate_showers(1500, 0), []
    learner = ResamplingBoostLearner(C45Learner(), 3, 300, use_subset_for_training=0.7)
    for name in ("a.parquet", "b.parquet"):
        table_to_frame(showers).to_parquet(tmp_path / name, index=False)
        scores.append(learner(EventSource(tmp_path / name, target="class"))(showers, Model.Probs))
    np.testing.assert_array_equal(*scores)
