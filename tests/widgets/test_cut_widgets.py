from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from AnyQt.QtCore import Qt
from Orange.classification import LogisticRegressionLearner, NaiveBayesLearner
from Orange.data import ContinuousVariable, Domain, table_to_frame
from Orange.evaluation import CrossValidation
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.tests.utils import simulate
from sklearn.metrics import roc_auc_score

import orangecontrib.separation as sep
from orangecontrib.separation.learners.cuts import applying
from orangecontrib.separation.widgets.owapplythreshold import OWApplyThreshold
from orangecontrib.separation.widgets.owrecallchooser import OWRecallChooser
from orangecontrib.separation.widgets.owseparationperformance import OWSeparationPerformance

TRAIN, NEW = sep.simulate_showers(1500, 0), sep.simulate_showers(1500, 1)
LEARNER = LogisticRegressionLearner()
MODEL = LEARNER(TRAIN)
SCORES = MODEL(NEW, MODEL.Probs)[:, 0]
WITH_HADRONNESS = NEW.add_column(ContinuousVariable("<b>hadronness"), 1 - SCORES, to_metas=True)


def results():
    validation = CrossValidation(k=3, store_data=True, store_models=True)
    return validation(TRAIN, [NaiveBayesLearner(), LEARNER])


class CutWidgetTest(WidgetTest):
    __test__ = False

    def setUp(self):
        self.widget = self.create_widget(self.widget_class)

    def give(self, **inputs):
        signals = [(getattr(self.widget.Inputs, name), value) for name, value in inputs.items()]
        self.send_signals(signals, widget=self.widget)
        self.wait_until_finished(self.widget, timeout=300_000)

    def output(self, name):
        self.wait_until_finished(self.widget, timeout=300_000)
        return self.get_output(getattr(self.widget.Outputs, name), widget=self.widget)

    def problem(self):
        return str(self.widget.Error.problem) if self.widget.Error.problem.is_shown() else ""

    def report(self):
        self.widget.create_report_html()
        return self.widget.report_html


class TestRecallChooser(CutWidgetTest):
    __test__, widget_class = True, OWRecallChooser

    def test_learner_with_data_gives_what_a_script_gets(self):
        self.give(learner=LEARNER)
        assert self.output("learner").min_recall == 0.7
        self.give(data=TRAIN)
        expected = sep.RecallLearner(LEARNER, "gamma")(TRAIN)
        assert self.output("threshold").value == expected.threshold
        assert np.array_equal(self.output("model")(NEW), expected(NEW))
        assert "Recall: 70.0 % ± 1." in self.widget.result_text().replace("70.1", "70.0")
        with patch.object(sep.Scored, "from_learner", side_effect=AssertionError("refitted")):
            self.widget.controls.recall_percent.setValue(90)
            assert self.output("threshold").value < expected.threshold
            simulate.combobox_activate_item(self.widget.signal_box, "hadron")
            assert self.output("threshold").signal == self.output("learner").signal == "hadron"
        self.give(data=None)
        assert self.output("threshold") is self.output("model") is None
        assert self.widget.signal_class == "hadron"

    def test_model_with_test_data_but_not_with_its_training_data(self):
        self.give(data=NEW, model=MODEL)
        assert self.output("threshold").value == sep.choose_threshold(SCORES, NEW.Y == 0, 0.7)
        self.give(data=NEW[NEW.Y == 0])
        assert "Background kept: –" in self.widget.result_text()
        self.give(data=TRAIN)
        assert "trained the model" in self.problem()
        assert self.output("threshold") is self.output("model") is None

    def test_score_column_is_found_and_bins_get_their_cuts(self):
        self.give(data=NEW)
        assert self.widget.Information.no_scores.is_shown()
        self.give(data=sep.Discretization("zenith", [20, 35])(WITH_HADRONNESS))
        threshold = self.output("threshold")
        assert threshold.low_is_signal
        assert len(threshold.value) == len(self.widget.view.bins.rows) == 3
        assert "&lt; 20" in self.report()
        simulate.combobox_activate_index(self.widget.bin_box, 0)
        assert isinstance(self.output("threshold").value, float)

    def test_scores_that_crowd_near_zero_are_drawn_by_their_logarithm(self):
        for scores, drawn in ((SCORES, lambda cut: cut), (SCORES**20, np.log10)):
            self.give(data=NEW.add_column(ContinuousVariable("score"), scores, to_metas=True))
            *bars, line = self.widget.view.score_plot.listDataItems()
            assert line.xData[0] == pytest.approx(drawn(self.output("threshold").value))
            assert all(one.yData.sum() == pytest.approx(1) for one in bars)

    def test_evaluation_results_and_saved_names(self):
        saved = {"evaluated_model": LEARNER.name, "signal_class": "hadron"}
        self.widget = self.create_widget(OWRecallChooser, stored_settings=saved)
        given = results()
        self.give(results=given)
        expected = sep.choose_threshold(given.probabilities[1][:, 1], given.actual == 1, 0.7)
        assert self.output("threshold").value == self.output("model").threshold == expected

    def test_a_saved_column_that_the_data_lacks_is_an_error(self):
        self.widget = self.create_widget(OWRecallChooser, stored_settings={"bin_column": "site"})
        self.give(data=NEW, model=MODEL)
        assert "lacks 'site'" in self.problem()

    def test_inputs_that_change_mid_run_leave_nothing_stale(self):
        inputs = self.widget.Inputs
        self.send_signals([(inputs.data, TRAIN), (inputs.learner, LEARNER)])
        self.send_signal(inputs.data, NEW)
        assert self.output("threshold").value == sep.RecallLearner(LEARNER, "gamma")(NEW).threshold
        self.send_signal(inputs.data, TRAIN)
        self.give(learner=None)
        assert self.output("threshold") is self.output("model") is self.output("learner") is None

    def test_bad_data(self):
        self.give(learner=LEARNER)
        for data, cause in (
            (NEW[:0], "no rows"),
            (NEW.transform(Domain(NEW.domain[:2])), "target"),
        ):
            self.give(data=data)
            assert cause in self.problem()
        self.give(learner=None, data=NEW[:0])
        assert not self.problem()


class TestApplyThreshold(CutWidgetTest):
    __test__, widget_class = True, OWApplyThreshold
    cut = sep.choose_cut(sep.Scored.from_model(MODEL, NEW)).threshold

    @pytest.fixture(autouse=True)
    def folder(self, tmp_path):
        self.folder = tmp_path

    def test_unlabelled_data_keeps_its_columns_and_ids(self):
        data = NEW.transform(Domain(NEW.domain.attributes, None, NEW.domain.metas))
        self.give(data=data, threshold=self.cut, model=MODEL)
        judged = self.output("data")
        assert not self.widget.Warning.active
        assert np.array_equal(judged.X, data.X)
        assert [meta.name for meta in judged.domain.metas] == ["zenith", "score", "verdict"]
        assert np.array_equal(self.output("selected").ids, NEW.ids[self.cut.value <= SCORES])
        self.give(data=data.transform(Domain(data.domain[1:5])))
        assert "lacks" in self.problem()
        assert self.widget.summary.text() == self.problem()
        assert self.output("data") is self.output("selected") is None

    def test_scores_in_a_column(self):
        threshold = sep.choose_cut(
            sep.Scored.from_column(WITH_HADRONNESS, "<b>hadronness")
        ).threshold
        self.give(data=WITH_HADRONNESS, threshold=threshold)
        assert np.array_equal(self.output("selected").ids, NEW.ids[self.cut.value <= SCORES])
        assert "&lt;b&gt;hadronness" in self.report()
        self.give(data=NEW)
        assert "the column with the scores" in self.problem()
        self.give(threshold=None)
        assert self.widget.Information.no_threshold.is_shown()

    def test_event_source(self):
        path = self.folder / "night.parquet"
        table_to_frame(NEW, include_metas=True).astype({"zenith": float}).to_parquet(path)
        passed = self.cut.value <= SCORES
        self.give(source=sep.EventSource(path), threshold=self.cut, model=MODEL)
        assert self.output("data").get_column("score") == pytest.approx(SCORES)
        self.widget.write_to(self.folder / "out.csv")
        assert len(self.output("selected")) == passed.sum()
        assert np.array_equal(pd.read_csv(self.folder / "out.csv")["verdict"] == "gamma", passed)
        self.widget.write_to(path)
        self.wait_until_finished(self.widget, timeout=300_000)
        assert "also an input" in self.problem()
        with patch.object(applying, "MOST_VALUES", 1200 * 13):
            self.give(model=None)
        assert self.output("data") is None
        assert len(self.output("selected")) == passed.sum()
        assert "Write them to a file" in str(self.widget.Warning.notes)


class TestSeparationPerformance(CutWidgetTest):
    __test__, widget_class = True, OWSeparationPerformance

    def test_evaluation_results(self):
        given = results()
        self.give(results=given)
        expected = [roc_auc_score(given.actual, p[:, 1]) for p in given.probabilities]
        assert self.output("scores").get_column("AUC") == pytest.approx(expected)
        assert [len(rows) for rows in self.widget.comparison.per_bin] == [5, 5]
        assert "naive bayes" in self.report()
        self.give(results=None)
        assert self.output("scores") is None
        assert not self.widget.result_text()

    def test_columns_models_and_weights(self):
        self.give(data=WITH_HADRONNESS)
        assert self.output("scores").X[0, 0] == pytest.approx(roc_auc_score(NEW.Y == 0, SCORES))
        assert "<b>hadronness" not in self.report()
        self.send_signal(self.widget.Inputs.models, MODEL, 1)
        assert list(self.output("scores").metas[:, 0]) == [MODEL.name]
        self.widget.columns_list.item(1).setCheckState(Qt.Checked)
        simulate.combobox_activate_item(self.widget.weight_box, "zenith")
        expected = roc_auc_score(NEW.Y == 0, SCORES, sample_weight=NEW.get_column("zenith"))
        assert self.output("scores").get_column("AUC") == pytest.approx([expected] * 2)

    def test_training_rows_and_one_class_are_pointed_out(self):
        self.send_signal(self.widget.Inputs.models, MODEL, 1)
        self.give(data=TRAIN)
        assert "trained the model" in str(self.widget.Warning.notes)
        self.give(data=NEW[NEW.Y == 0])
        assert "no background" in self.problem()
        assert self.output("scores") is None
