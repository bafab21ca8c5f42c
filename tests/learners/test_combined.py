import pickle
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np
import pytest
from Orange.classification import (
    KNNLearner,
    LogisticRegressionLearner,
    NaiveBayesLearner,
    RandomForestLearner,
    TreeLearner,
)
from Orange.clustering import KMeans
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, table_to_frame
from Orange.evaluation import AUC, CrossValidation
from Orange.regression import LinearRegressionLearner
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import orangecontrib.separation as sep
from orangecontrib.separation import CombinedLearner, Discretization
from orangecontrib.separation.core.errors import Cancelled, InputError, SeparationWarning

pytestmark = pytest.mark.filterwarnings(
    "ignore::FutureWarning", "ignore::orangecontrib.separation.core.errors.SeparationWarning"
)

TRAIN, NEW = sep.simulate_showers(3000, 0), sep.simulate_showers(3000, 1)
BINS = Discretization("zenith", [20, 35])
FIFTHS = Discretization("z", [0.2, 0.4, 0.6, 0.8])
BAYES, LOGISTIC = NaiveBayesLearner(), LogisticRegressionLearner()


def at_one_angle():
    return Table.from_numpy(TRAIN.domain, TRAIN.X, TRAIN.Y, np.full((len(TRAIN), 1), 20.0))


def skewed(n, seed, separation=0.0):
    """The share of class b falls from 90 % to 10 % over the fifths of the meta z."""
    rng = np.random.default_rng(seed)
    z = rng.random(n)
    y = rng.random(n) < 0.9 - 0.2 * np.floor(5 * z)
    features = [ContinuousVariable(name) for name in "uvw"]
    domain = Domain(features, DiscreteVariable("c", ("a", "b")), [ContinuousVariable("z")])
    X = rng.normal(size=(n, 3)) + separation * y[:, None]
    return Table.from_numpy(domain, X, y, z[:, None])


def without(data, name):
    domain = data.domain
    parts = ([v for v in part if v.name != name] for part in (domain.attributes, domain.metas))
    return data.transform(Domain(next(parts), domain.class_vars, next(parts)))


def scores(model, data):
    return model(data, model.Probs)[:, 1]


def auc(model, data=NEW):
    return roc_auc_score(data.Y, scores(model, data))


@pytest.mark.parametrize("equalize", [None, False])
def test_scores_match_a_logistic_regression_per_bin(equalize):
    train, new = skewed(3000, 0, 0.7), skewed(300, 1, 0.7)
    model = CombinedLearner(LOGISTIC, FIFTHS, equalize_shares=equalize)(train)
    expected = np.empty(len(new))
    for number in range(5):
        rows, targets = (np.floor(5 * t.get_column("z")) == number for t in (train, new))
        odds = LogisticRegression().fit(train.X[rows], train.Y[rows]).decision_function(new.X)
        shift = logit(train.Y.mean()) - logit(train.Y[rows].mean()) if equalize is None else 0
        expected[targets] = expit(odds + shift)[targets]
    np.testing.assert_allclose(scores(model, new), expected, atol=1e-6)


@pytest.mark.parametrize(
    "learner",
    [
        LOGISTIC,
        LogisticRegressionLearner(class_weight="balanced"),
        RandomForestLearner(),
        TreeLearner(),
        KNNLearner(),
    ],
    ids=str,
)
def test_class_shares_per_bin_do_not_leak(learner):
    new = skewed(3000, 1)
    model = CombinedLearner(learner, FIFTHS)(skewed(3000, 0))
    values, bins = scores(model, new), model.routing.bins_of(new)
    assert np.ptp([values[bins == number].mean() for number in range(5)]) < 0.06
    assert roc_auc_score(new.Y, values) == pytest.approx(0.5, abs=0.05)


def test_shares_stay_when_a_feature_decides_the_bin():
    data = skewed(2000, 0)
    data = data.transform(Domain([*data.domain.attributes, *data.domain.metas], data.domain["c"]))
    for table, by in (data, FIFTHS), (FIFTHS(data, keep_feature=True), "z bin"):
        assert auc(CombinedLearner(BAYES, by)(table), data) > 0.75
    assert auc(CombinedLearner(BAYES, "z bin")(FIFTHS(data)), data) < 0.6


def test_a_saved_model_routes_raw_data_and_beats_one_model():
    model = pickle.loads(pickle.dumps(CombinedLearner(BAYES, "zenith bin")(BINS(TRAIN))))
    np.testing.assert_allclose(scores(model, NEW), scores(CombinedLearner(BAYES, BINS)(TRAIN), NEW))
    assert auc(model) > auc(BAYES(TRAIN)) + 0.01
    assert model(NEW[0]) == model(NEW)[0]
    assert model(NEW[:0], model.Probs).shape == (0, 2)
    assert TRAIN.X[0].tobytes() not in pickle.dumps(model)


def test_classes_in_another_order_are_mapped_once():
    model = CombinedLearner(BAYES, BINS)(TRAIN)
    flipped = DiscreteVariable("class", ("hadron", "gamma"))
    other = NEW.transform(Domain(NEW.domain.attributes, flipped, NEW.domain.metas))
    np.testing.assert_allclose(scores(model, other), 1 - scores(model, NEW))


def test_small_one_class_empty_and_unknown_bins_use_the_overall_model():
    data = skewed(400, 0, 1.0)
    z = np.r_[np.full(10, 1.5), np.full(8, np.nan), np.full(382, 0.5)]
    z[18 + np.flatnonzero(data.Y[18:])[:40]] = 2.5
    data = Table.from_numpy(data.domain, data.X, data.Y, z[:, None])
    with pytest.warns(SeparationWarning, match="3 of 4 bins|8 events have no value"):
        model = CombinedLearner(LOGISTIC, Discretization("z", [1, 2, 3]))(data)
    summary = model.summary()
    assert summary.get_column("Events").tolist() == [342, 10, 40, 0, 8]
    assert [str(row["Model"]) for row in summary] == ["own", *["overall"] * 4]
    reasons = ["", "fewer than 30 events", "one class", "no events", "no value"]
    assert summary.get_column("Reason").tolist() == reasons
    rest = data[z != 0.5]
    np.testing.assert_allclose(scores(model, rest), scores(LOGISTIC(data), rest))


def test_a_bin_that_the_learner_finds_too_small_uses_the_overall_model():
    class Demanding(NaiveBayesLearner):
        def __call__(self, data, progress_callback=None):
            if len(data) < 500:
                raise InputError("Give more events.")
            return super().__call__(data)

    learner = CombinedLearner(Demanding(), Discretization("zenith", [48]))
    assert learner(TRAIN).reasons == ["", "too small for the learner: Give more events."]
    with pytest.raises(InputError, match="Give more events"):
        learner(TRAIN[:400])


def test_events_outside_the_training_range_are_counted():
    low = TRAIN[TRAIN.get_column("zenith") < 40]
    seen, zenith = low.get_column("zenith"), NEW.get_column("zenith")
    count = np.count_nonzero((zenith < seen.min()) | (zenith > seen.max()))
    for model in CombinedLearner(BAYES, BINS)(low), CombinedLearner(BAYES, "zenith bin")(BINS(low)):
        with pytest.warns(SeparationWarning, match=f"{count:,} of 3,000 events .* outside"):
            model(NEW)
        assert model.notes_on(low) == []


def test_categories_are_matched_by_name_and_a_new_one_gets_the_overall_model():
    def with_site(data, values):
        site = (data.get_column("zenith") > 30) * values.index("south") * 1.0
        site[data.get_column("zenith") <= 30] = values.index("north")
        return data.add_column(DiscreteVariable("site", values), site, to_metas=True)

    model = CombinedLearner(BAYES, "site")(with_site(TRAIN, ("north", "south")))
    np.testing.assert_allclose(
        scores(model, with_site(NEW, ("south", "east", "north"))),
        scores(CombinedLearner(BAYES, Discretization("zenith", [30]))(TRAIN), NEW),
    )
    east = NEW.add_column(DiscreteVariable("site", ("east",)), np.zeros(len(NEW)), to_metas=True)
    np.testing.assert_allclose(scores(model, east), scores(model.overall, NEW))


def test_k_means_clusters_apply_to_new_data_and_others_are_refused():
    clustering = KMeans(3, n_init=1, random_state=0).get_model(TRAIN[:, :3])
    cluster = DiscreteVariable("Cluster", ("C1", "C2", "C3"), compute_value=clustering)
    data = TRAIN.transform(Domain(TRAIN.domain.attributes[1:], TRAIN.domain.class_var, [cluster]))
    model = CombinedLearner(BAYES, "Cluster")(data)
    np.testing.assert_array_equal(model.routing.bins_of(NEW), clustering(NEW))
    assert auc(model) > 0.7
    with pytest.raises(InputError, match="lacks 'size'"):
        model(without(NEW, "size"))
    fixed = TRAIN.add_column(cluster.copy(compute_value=None), clustering(TRAIN), to_metas=True)
    with pytest.raises(InputError, match="can't be applied to new data"):
        CombinedLearner(BAYES, "Cluster")(fixed)


def test_a_cut_around_it_still_counts_the_events_out_of_range():
    low = TRAIN[TRAIN.get_column("zenith") < 40]
    model = sep.RecallLearner(CombinedLearner(BAYES, BINS), "gamma", folds=2)(low)
    with pytest.warns(SeparationWarning, match="outside the range") as caught:
        model(NEW)
    assert len(caught) == 1


def test_one_class_and_infinite_values_are_refused():
    learner, infinite = CombinedLearner(BAYES, BINS), NEW.copy()
    with infinite.unlocked():
        infinite.X[0, 0] = np.inf
    with pytest.raises(InputError, match="only one class"):
        learner(TRAIN[TRAIN.Y == 0])
    for takes_data in (learner, learner(TRAIN)):
        with pytest.raises(InputError, match="infinite values in 'size'"):
            takes_data(infinite)


def test_regression_fits_a_line_per_bin():
    x = np.linspace(-1, 1, 200)
    domain = Domain([ContinuousVariable("x")], ContinuousVariable("y"))
    data = Table.from_numpy(domain, x[:, None], np.abs(x))
    model = CombinedLearner(LinearRegressionLearner(), Discretization("x", [0]))(data)
    np.testing.assert_allclose(model(data), np.abs(x), atol=1e-9)
    np.testing.assert_allclose(model(data.X), np.abs(x), atol=1e-9)


def test_weights_count_like_repeated_rows():
    data = skewed(600, 0, 1.0)
    weights = 1 + 2 * (np.arange(600) % 2) * data.Y
    weighted = Table.from_numpy(data.domain, data.X, data.Y, data.metas, weights)
    learner = CombinedLearner(
        LogisticRegressionLearner(C=1e6, tol=1e-8), Discretization("z", [0.5])
    )
    repeated = data[np.repeat(np.arange(600), weights.astype(int))]
    np.testing.assert_allclose(*(scores(learner(t), data) for t in (weighted, repeated)), atol=1e-3)


def test_the_number_of_bins_is_a_parameter():
    expected = Discretization.equal_frequency(TRAIN, "zenith", 4).edges
    for by in (BINS, "zenith", "zenith bin"):
        assert CombinedLearner(BAYES, by, n_bins=4)(BINS(TRAIN)).routing.edges == [expected]


def test_it_works_under_cross_validation_and_on_any_executor():
    with ThreadPoolExecutor(2) as threads:
        learners = [CombinedLearner(BAYES, BINS, executor=e) for e in (None, "serial", threads)]
        copies = deepcopy(learners)
        assert copies[2].executor is threads
        results = CrossValidation(k=3)(TRAIN, [*copies, BAYES], suppresses_exceptions=False)
    *binned, single = AUC(results)
    assert len(set(binned)) == 1
    assert binned[0] > single


def test_it_works_inside_and_around_a_booster():
    stump = sep.StumpLearner()
    inside = sep.Ada2BoostLearner(CombinedLearner(stump, BINS), iterations=8)(TRAIN)
    around = CombinedLearner(sep.Ada2BoostLearner(stump, iterations=8), BINS)(TRAIN)
    for model in inside, around:
        assert auc(pickle.loads(pickle.dumps(model))) > 0.72
        with pytest.raises(InputError, match="lacks 'zenith'"):
            model(without(NEW, "zenith"))


@pytest.mark.slow
def test_the_built_in_trees_do_not_leak_and_draw_from_each_bin_of_a_source(source):
    new = skewed(3000, 1)
    for options in {}, {"rescale_label_priors": True}:
        model = CombinedLearner(sep.Ada2BoostLearner(**options), FIFTHS)(skewed(3000, 0))
        values, bins = scores(model, new), model.routing.bins_of(new)
        assert np.ptp(np.bincount(bins, values) / np.bincount(bins)) < 0.04
    assert auc(CombinedLearner(sep.ResamplingBoostLearner(iterations=40), BINS)(source)) > 0.8


def test_members_keep_their_own_cuts():
    model = CombinedLearner(sep.RecallLearner(BAYES, "gamma", 0.95), BINS)(TRAIN)
    assert np.mean(model(NEW)[NEW.Y == 0] == 0) == pytest.approx(0.95, abs=0.025)


def test_cancelling_stops_the_fit():
    def progress(done, message=""):
        if done > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        CombinedLearner(BAYES, BINS)(TRAIN, progress)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda: CombinedLearner(BAYES, BINS)(TRAIN)(without(NEW, "zenith")), "lacks 'zenith'"),
        (lambda: CombinedLearner(BAYES, BINS)(TRAIN)(NEW.X), "lacks 'zenith'"),
        (lambda: CombinedLearner(BAYES, BINS)(TRAIN)(without(NEW, "alpha")), "lacks 'alpha'"),
        (lambda: CombinedLearner(BAYES, "zenith bin")(BINS(TRAIN))(NEW[:, :12]), "lacks 'zenith'"),
        (lambda: CombinedLearner(BAYES, "site")(TRAIN), "lacks 'site'"),
        (lambda: CombinedLearner(BAYES, "zenith")(TRAIN), "is numeric"),
        (lambda: CombinedLearner(BAYES, "class")(TRAIN), "target can't choose"),
        (lambda: CombinedLearner(BAYES, BINS)(at_one_angle()), "'zenith' is constant"),
        (lambda: CombinedLearner(LinearRegressionLearner(), BINS)(TRAIN), "can't use this data"),
        (lambda: CombinedLearner(NaiveBayesLearner, BINS), "Give an Orange learner"),
    ],
)
def test_bad_input_names_its_cause(action, message):
    with pytest.raises(InputError, match=message):
        action()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    frame = table_to_frame(sep.simulate_showers(6000, 2), include_metas=True)
    frame = frame.astype({"class": str, "zenith": float}).reset_index(drop=True)
    frame["site"] = np.where(frame["zenith"] < 30, "north", "south")
    frame.loc[:19, "zenith"] = np.nan
    path = tmp_path_factory.mktemp("events") / "showers.parquet"
    frame.to_parquet(path)
    return sep.EventSource(path, target="class", metas=["zenith", "site"])


def test_each_bin_of_a_source_gets_all_of_its_training_events(source):
    bins = Discretization("zenith", [20, 35, 80])
    model = CombinedLearner(BAYES, bins)(source)
    everything = source.sample(int(source.class_counts.sum()), 0)
    twin = CombinedLearner(BAYES, bins)(everything)
    np.testing.assert_array_equal(model.counts, twin.counts)
    assert model.reasons == ["", "", "", "no events"]
    np.testing.assert_allclose(scores(model, NEW), scores(twin, NEW))
    assert not np.isin(source.test_set().ids, model.trained_ids).any()
    assert model.routing.ranges[model.routing.variable] == pytest.approx((5, 50), abs=0.1)


def test_a_resampling_booster_draws_from_each_bin_of_a_source(source):
    base = sep.ResamplingBoostLearner(sep.StumpLearner(), iterations=10, working_set_size=500)
    model = pickle.loads(pickle.dumps(CombinedLearner(base, BINS)(source)))
    assert all("zenith" in member.row_filter for member in model.members)
    assert model.row_filter is None
    assert auc(model) > 0.72


def test_a_source_is_routed_by_a_categorical_column(source):
    model = CombinedLearner(BAYES, "site")(source)
    assert model.routing.labels == ["north", "south"]
    assert auc(model, source.test_set()) > 0.72
