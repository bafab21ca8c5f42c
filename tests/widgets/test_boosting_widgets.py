import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet
from Orange.base import Model
from Orange.data import Domain, Table
from Orange.preprocess import Normalize
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.tests.utils import simulate

from orangecontrib.separation import (
    Ada2BoostLearner,
    EventSource,
    StumpLearner,
    simulate_showers,
)
from orangecontrib.separation.events.conversion import to_arrow
from orangecontrib.separation.widgets.owbayesianboostingsql import OWBayesianBoostingSQL
from orangecontrib.separation.widgets.owfuzzybayesianboosting import OWFuzzyBayesianBoosting

WAIT = 300_000


class Shared:
    def setUp(self):
        self.widget = self.create_widget(self.widget_class, stored_settings={"iterations": 6})
        self.data = Table("heart_disease")

    def send(self, name, value):
        self.send_signal(getattr(self.widget.Inputs, name), value, widget=self.widget)

    def output(self, name):
        self.wait_until_finished(self.widget, timeout=WAIT)
        return self.get_output(getattr(self.widget.Outputs, name), self.widget)

    def bars(self):
        return self.widget.view.importances_plot.bars.opts["width"]

    def test_a_fit_is_sent_drawn_and_reported(self):
        self.send("data", self.data)
        stump = StumpLearner()
        stump.name = "<i>stump</i>"
        for base in (None, stump):
            self.send("base_learner", base)
            assert self.output("model").size == len(self.output("training_log")) == 6
            assert self.widget.view.curve_plot.curve.getData()[0][-1] == 6
            assert 90 < sum(self.bars()) < 100.001
            assert f"{self.output('model').events_used} events" in self.widget.view.summary.text()
        self.widget.create_report_html()
        assert "&lt;i&gt;stump" in self.widget.report_html

    def test_the_curve_is_drawn_during_the_fit(self):
        drawn = []
        self.widget.view.curve_plot.show_curve = lambda curve, kept=None: drawn.append(
            (len(curve), kept)
        )
        self.send("base_learner", StumpLearner())
        self.send("data", self.data)
        self.output("model")
        assert (1, None) in drawn

    def test_options_of_a_base_are_greyed_out_and_ignored_without_one(self):
        control = self.widget.controls.allow_marginal_skews
        self.send("base_learner", StumpLearner())
        control.click()
        assert not self.output("learner").allow_marginal_skews
        self.send("base_learner", None)
        assert not control.isEnabled()
        assert self.output("learner").allow_marginal_skews

    def test_the_thresholds_class_is_chosen_by_name(self):
        self.send("base_learner", StumpLearner())
        self.send("data", self.data)
        assert self.widget.signal_box.currentText() == "1"
        simulate.combobox_activate_item(self.widget.signal_box, "0")
        assert self.output("model").ensemble.factors[0].voting.signal == 0
        self.send("data", Table("titanic"))
        assert self.output("model") is not None
        assert self.widget.signal == "0"

    def test_no_output_outlives_its_data(self):
        self.send("base_learner", StumpLearner())
        for lacking in (self.data.transform(Domain(self.data.domain.attributes)), None):
            self.send("data", self.data)
            assert self.output("model") is not None
            self.send("data", lacking)
            assert self.output("model") is self.output("training_log") is None
            assert self.output("learner") is not None
            assert self.widget.Error.problem.is_shown() == (lacking is not None)
            assert not len(self.bars())

    def test_removing_the_data_stops_the_fit(self):
        self.widget.controls.iterations.setValue(100_000)
        self.send("base_learner", StumpLearner())
        self.send("data", self.data)
        self.send("data", None)
        assert self.output("model") is None


class TestFuzzyBayesianBoosting(Shared, WidgetTest):
    widget_class = OWFuzzyBayesianBoosting

    def test_the_defaults_are_those_of_a_script(self):
        self.widget = self.create_widget(self.widget_class)
        for base in (None, StumpLearner()):
            self.send("base_learner", base)
            assert (
                self.output("learner").checked_options() == Ada2BoostLearner(base).checked_options()
            )

    def test_a_preprocessor_applies_to_new_data(self):
        self.send("preprocessor", Normalize())
        self.send("data", self.data)
        expected = Ada2BoostLearner(iterations=6, preprocessors=Normalize())(self.data)
        model = self.output("model")
        assert model.domain.attributes[0].compute_value is not None
        assert np.array_equal(model(self.data, Model.Probs), expected(self.data, Model.Probs))


class TestBayesianBoostingSQL(Shared, WidgetTest):
    widget_class = OWBayesianBoostingSQL

    def source(self):
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), "showers.parquet")
        pyarrow.parquet.write_table(to_arrow(simulate_showers(5000, 0)), path)
        return EventSource(path, target="class", metas=["zenith"])

    def test_a_source_alone_and_with_its_changed_sample(self):
        source = self.source()
        self.send("source", source)
        assert self.output("model").domain.attributes == source.domain.attributes
        changed = Normalize()(source.sample(200, 0))
        self.send("data", changed)
        assert self.output("model").domain.attributes == changed.domain.attributes
        assert self.output("model").events_used > 1000
        assert not self.widget.Warning.rows_selected.is_shown()
        self.send("source", None)
        assert self.output("model").events_used <= 200

    def test_a_row_selection_is_pointed_out_and_foreign_data_refused(self):
        source = self.source()
        self.send("base_learner", StumpLearner())
        self.send("source", source)
        self.send("data", source.sample(200, 0)[:50])
        assert self.output("model") is not None
        assert "50 of the Sample's 200" in str(self.widget.Warning.rows_selected)
        self.send("data", self.data)
        assert self.output("model") is None
        assert "can't be computed" in str(self.widget.Error.problem)
