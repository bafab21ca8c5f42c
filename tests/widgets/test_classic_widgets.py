import pickle

import numpy as np
from Orange.data import Domain, Table
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.visualize.owtreeviewer import OWTreeGraph

from orangecontrib.separation import C45Learner, DecisionTreeModel, PrismLearner, StumpLearner
from orangecontrib.separation.widgets.owc45tree import OWC45Tree
from orangecontrib.separation.widgets.owsimplerules import OWSimpleRules

WAIT = 300_000


class Shared:
    def setUp(self):
        self.widget = self.create_widget(self.widget_class)
        self.data = Table("heart_disease")

    def output(self, name):
        self.wait_until_finished(self.widget, timeout=WAIT)
        return self.get_output(getattr(self.widget.Outputs, name), self.widget)

    def fit(self, data):
        self.send_signal(self.widget.Inputs.data, data, widget=self.widget)
        return self.output("model")

    def test_no_output_outlives_its_data(self):
        for lacking in (self.data.transform(Domain(self.data.domain.attributes)), None):
            self.fit(self.data)
            assert self.output(self.third_output) is not None
            assert self.fit(lacking) is None
            assert self.output(self.third_output) is None
            assert self.output("learner") is not None
            assert self.widget.Error.problem.is_shown() == (lacking is not None)
            assert self.widget.result_text() == ""


class TestC45Tree(Shared, WidgetTest):
    widget_class, third_output = OWC45Tree, "tree"

    def viewer(self):
        viewer = self.create_widget(OWTreeGraph)
        self.send_signal(viewer.Inputs.tree, self.output("tree"), widget=viewer)
        return viewer

    def select(self, viewer, item):
        viewer.scene.clearSelection()
        item.setSelected(True)
        return self.get_output(viewer.Outputs.selected_data, viewer)

    def test_settings_reach_the_learner(self):
        self.widget.controls.min_leaf_weight.setValue(20)
        model = self.fit(self.data)
        assert np.array_equal(model.tree.nodes, C45Learner(20)(self.data).tree.nodes)
        self.widget.controls.method.buttons[1].click()
        assert isinstance(self.output("learner"), StumpLearner)
        assert self.output("model").tree.depth == 1
        assert not self.widget.options.isEnabled()

    def test_selecting_a_leaf_in_tree_viewer_gives_its_rows(self):
        data = Table("zoo")
        model = self.fit(data)
        viewer, selected = self.viewer(), []
        for item in viewer.scene.nodes():
            if not item.node_inst.children:
                rows = self.select(viewer, item)
                assert np.array_equal(
                    np.bincount(rows.Y.astype(int), None, 7), item.node_inst.value
                )
                assert (model(rows) == item.node_inst.value.argmax()).all()
                assert "Selection" in viewer.node_tooltip(item)
                selected += list(rows.ids)
        assert sorted(selected) == sorted(data.ids)

    def test_the_stump_shows_its_branch_for_missing_values(self):
        self.widget.controls.method.buttons[1].click()
        self.fit(self.data)
        viewer = self.viewer()
        rows = {
            viewer.model.rule(item.node_inst)[0]: len(self.select(viewer, item))
            for item in viewer.root_node.branches
        }
        assert rows == {"thal = normal": 166, "thal ≠ normal": 135, "thal is missing": 2}

    def test_tree_viewer_takes_missing_values_and_any_target_class(self):
        self.fit(self.data)
        viewer = self.viewer()
        viewer.color_changed(2)
        assert len(self.select(viewer, viewer.root_node)) == len(self.data)

    def test_neither_output_is_saved_with_rows(self):
        model = self.fit(self.data)
        assert getattr(model, "instances", None) is None
        saved = pickle.dumps(self.output("tree"))
        assert b"Table" not in saved
        assert type(pickle.loads(saved)) is DecisionTreeModel
        assert np.array_equal(pickle.loads(saved)(self.data), model(self.data))

    def test_report(self):
        self.fit(self.data)
        self.widget.create_report_html()
        assert "Nodes: 55" in self.widget.report_html


class TestSimpleRules(Shared, WidgetTest):
    widget_class, third_output = OWSimpleRules, "rules"

    def test_rules_are_shown_and_sent(self):
        self.fit(self.data)
        shown = self.widget.view.model()
        row = [shown.data(shown.index(0, column)) for column in range(4)]
        assert row == ["0", "166", "77.7 %", "thal = normal"]
        self.widget.controls.method.buttons[1].click()
        expected = PrismLearner()(self.data).conditions()
        assert list(self.output("rules").metas[:, 0]) == expected
        assert shown.rowCount() == len(expected)

    def test_the_report_keeps_text_as_text(self):
        self.fit(Table("iris"))
        self.widget.create_report_html()
        assert "IF petal width &lt; 0.8 THEN" in self.widget.report_html
