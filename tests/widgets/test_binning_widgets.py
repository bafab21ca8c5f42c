from threading import Event

import numpy as np
import pytest
from Orange.classification import NaiveBayesLearner
from Orange.data import ContinuousVariable, Domain, Table, table_to_frame
from Orange.preprocess import Discretize
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.tests.utils import simulate
from Orange.widgets.unsupervised.owkmeans import OWKMeans

import orangecontrib.separation as sep
from orangecontrib.separation import Discretization
from orangecontrib.separation.widgets.owcombinedmodelonclusters import OWCombinedModelOnClusters
from orangecontrib.separation.widgets.owdiscretizationtoexampleset import (
    OWDiscretizationToExampleSet,
)
from orangecontrib.separation.widgets.owdiscretizebybinning import OWDiscretizeByBinning
from orangecontrib.separation.widgets.owexamplesettodiscretization import (
    OWExampleSetToDiscretization,
)
from orangecontrib.separation.widgets.owoptimizeselection import OWOptimizeSelection

pytestmark = pytest.mark.filterwarnings(
    "ignore::orangecontrib.separation.core.errors.SeparationWarning"
)

SHOWERS, IRIS = sep.simulate_showers(1500, 0), Table("iris")
BINS, BAYES = Discretization("zenith", [20, 35]), NaiveBayesLearner()
PATIENCE = 300_000


class BinningWidgetTest(WidgetTest):
    __test__ = False

    def setUp(self):
        self.widget = self.create_widget(self.widget_class)

    def wait(self):
        self.process_events(lambda: self.widget.task is None, timeout=PATIENCE)

    def give(self, **inputs):
        for name, value in inputs.items():
            self.send_signal(getattr(self.widget.Inputs, name), value, widget=self.widget)

    def output(self, name):
        self.wait()
        return self.get_output(getattr(self.widget.Outputs, name), widget=self.widget)

    def problem(self):
        self.wait()
        return str(self.widget.Error.problem) if self.widget.Error.problem.is_shown() else ""

    def report(self):
        self.wait()
        self.widget.create_report_html()
        return self.widget.report_html

    def reopen(self):
        settings = self.widget.settingsHandler.pack_data(self.widget)
        self.widget = self.create_widget(self.widget_class, stored_settings=settings)


class TestDiscretizeByBinning(BinningWidgetTest):
    __test__, widget_class = True, OWDiscretizeByBinning

    def test_bins_the_zenith_angle_by_itself(self):
        self.give(data=SHOWERS)
        assert self.output("discretization") == Discretization.equal_width(SHOWERS, "zenith", 4)
        assert self.output("data").domain.metas[-1].name == "zenith bin"
        gammas = SHOWERS.get_column("zenith")[SHOWERS.Y == 0]
        histogram = self.widget.histogram
        assert histogram.counts[0].tolist() == np.histogram(gammas, histogram.bounds)[0].tolist()
        self.give(data=None)
        assert self.output("data") is self.output("discretization") is None

    def test_the_column_is_remembered_and_never_replaced_silently(self):
        self.give(data=SHOWERS)
        simulate.combobox_activate_item(self.widget.choice.combo, "alpha")
        self.give(data=IRIS)
        assert "lacks 'alpha'" in self.problem()
        assert self.output("data") is None
        self.reopen()
        self.give(data=SHOWERS)
        assert SHOWERS.domain["alpha"] in self.output("data").domain.metas

    def test_typed_edges(self):
        self.widget.method = "Typed edges"
        for text, message in ("", "Type the inner edges"), ("20, x", "'x' is not a number"):
            self.widget.typed_edges = text
            self.give(data=SHOWERS)
            assert message in self.problem()
        self.widget.typed_edges = "35, 20, 20, 99"
        self.give(data=SHOWERS)
        assert self.output("discretization").edges == [20, 35, 99]
        assert "1 of 4 bins are empty" in str(self.widget.Warning.notes)
        self.give(data=SHOWERS[[0, 0]])
        assert "constant" in self.problem()

    def test_names_stay_text_in_the_report(self):
        self.give(data=Table.from_numpy(Domain([ContinuousVariable("<i>x")]), [[0], [1]]))
        assert "&lt;i&gt;x" in self.report()


class TestToExampleSet(BinningWidgetTest):
    __test__, widget_class = True, OWDiscretizationToExampleSet

    def test_takes_a_discretization_or_the_stock_widget_s_data(self):
        self.give(discretization=BINS)
        assert self.output("data").X.tolist() == [[20, 35]]
        assert "20.0, 35.0" in self.report()
        self.give(data=Discretize()(IRIS), discretization=None)
        assert Discretization.from_table(self.output("data")).columns == [
            variable.name for variable in IRIS.domain.attributes
        ]
        self.give(data=IRIS)
        assert "no discretized column" in self.problem()
        assert self.output("data") is None


class TestToDiscretization(BinningWidgetTest):
    __test__, widget_class = True, OWExampleSetToDiscretization

    def test_bins_data_if_there_is_any(self):
        self.give(edges=BINS.to_table())
        assert (self.output("discretization"), self.output("data")) == (BINS, None)
        self.give(data=SHOWERS)
        assert self.output("data").domain == BINS(SHOWERS).domain
        self.give(edges=SHOWERS)
        assert "one row" in self.problem()
        assert self.output("discretization") is self.output("data") is None


class TestCombinedModel(BinningWidgetTest):
    __test__, widget_class = True, OWCombinedModelOnClusters

    @pytest.fixture(autouse=True)
    def _folder(self, tmp_path):
        self.folder = tmp_path

    def test_finds_the_bin_column_and_gives_what_a_script_gets(self):
        self.give(data=BINS(SHOWERS), base_learner=BAYES)
        expected = sep.CombinedLearner(BAYES, BINS)(SHOWERS)
        np.testing.assert_allclose(self.output("model")(SHOWERS, 1), expected(SHOWERS, 1))
        np.testing.assert_array_equal(self.output("summary").X, expected.summary().X)
        assert "&lt; 20" in self.report()
        self.give(data=SHOWERS)
        assert "no categorical column" in self.problem()
        assert self.output("model") is self.output("summary") is self.output("learner") is None

    def test_a_discretization_gives_a_learner_without_data(self):
        self.give(discretization=BINS, base_learner=BAYES)
        assert self.output("learner").by == BINS
        self.give(data=SHOWERS, base_learner=None)
        assert self.output("learner") is self.output("model") is None

    def test_the_k_means_widget_s_clusters_apply_to_raw_data(self):
        k_means = self.create_widget(OWKMeans, stored_settings={"k": 2, "optimize_k": False})
        self.send_signal(k_means.Inputs.data, IRIS[50:], widget=k_means, wait=PATIENCE)
        clustered = self.get_output(k_means.Outputs.annotated_data, k_means, wait=PATIENCE)
        self.give(data=clustered, base_learner=BAYES)
        model = self.output("model")
        assert model.routing.from_features
        np.testing.assert_array_equal(
            model.routing.bins_of(IRIS[50:]), clustered.get_column("Cluster")
        )

    def test_a_source_that_was_not_scanned_yet(self):
        frame = table_to_frame(SHOWERS).astype({"class": str}).reset_index(drop=True)
        frame["site"] = np.where(SHOWERS.get_column("zenith") < 30, "north", "south")
        frame.to_parquet(self.folder / "events.parquet")
        source = sep.EventSource(self.folder / "events.parquet", target="class")
        self.give(base_learner=BAYES, source=source)
        assert self.output("summary").get_column("Bin").tolist() == ["north", "south"]

    def test_nothing_goes_to_a_cluster_before_submit(self):
        self.widget.where = {**self.widget.where, "place": "slurm"}
        self.reopen()
        self.give(discretization=BINS, base_learner=BAYES, data=SHOWERS)
        assert "Nothing was submitted" in self.problem()
        assert self.output("learner") is None


class Gated(NaiveBayesLearner):
    """Waits before it fits more than one feature."""

    reached, gate = Event(), Event()

    def __call__(self, data, progress_callback=None):
        if len(data.domain.attributes) > 1:
            self.reached.set()
            self.gate.wait(PATIENCE / 1000)
        return super().__call__(data)


class TestOptimizeSelection(BinningWidgetTest):
    __test__, widget_class = True, OWOptimizeSelection

    def test_selects_features_as_a_script_does(self):
        self.give(base_learner=BAYES, data=IRIS)
        expected = sep.select_features(IRIS, BAYES)
        assert [v.name for v in self.output("data").domain.attributes] == expected.selected
        np.testing.assert_array_equal(self.output("trace").X, expected.trace.X)
        assert isinstance(self.output("learner"), sep.SelectionLearner)
        assert "on unseen rows" in self.report()
        self.give(data=None)
        assert self.output("data") is self.output("trace") is None

    def test_selects_edges_from_the_one_row_table(self):
        self.give(candidates=BINS.to_table(), base_learner=BAYES, data=SHOWERS)
        selected = Discretization.from_table(self.output("selected"))
        assert selected == sep.select_edges(SHOWERS, BAYES, BINS).selected
        self.give(candidates=SHOWERS)
        assert "one row" in self.problem()
        assert self.output("selected") is self.output("learner") is None

    def start_and_hold(self):
        Gated.reached.clear()
        Gated.gate.clear()
        self.addCleanup(Gated.gate.set)
        self.give(base_learner=Gated(), data=IRIS)
        self.process_events(Gated.reached.is_set, timeout=PATIENCE)

    def test_stop_keeps_the_best_so_far(self):
        self.start_and_hold()
        self.widget.stop_button.click()
        Gated.gate.set()
        assert self.output("data").domain.attributes[0].name.startswith("petal")
        assert self.output("trace").get_column("Size").max() <= 2
        assert "stopped" in str(self.widget.Warning.notes)

    def test_removing_the_data_mid_run_leaves_no_output(self):
        self.start_and_hold()
        self.give(data=None)
        Gated.gate.set()
        assert self.output("data") is None
        assert not self.widget.stop_button.isEnabled()
