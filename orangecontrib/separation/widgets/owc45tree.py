"""The C4.5 Tree widget."""

from collections.abc import Callable

from Orange.base import Learner
from Orange.tree import TreeModel
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg, Output

from ..learners.classic.trees import C45Learner, StumpLearner
from ..learners.classic.viewing import ViewableTree
from .base import icon
from .learner_base import LearnerWidget
from .tasks.job import Job
from .views.text import text_label

C45, STUMP = range(2)
METHODS = ("C4.5", "Decision stump")


class OWC45Tree(LearnerWidget):
    name = "C4.5 Tree"
    description = "A C4.5 decision tree with pessimistic pruning, or a decision stump."
    keywords = "c45, j48, w-j48, decision tree, decision stump, w-decisionstump, gain ratio"
    icon = icon("c45-tree")
    priority = 30
    want_main_area = False
    resizing_enabled = False

    class Outputs(LearnerWidget.Outputs):
        tree = Output("Tree", TreeModel, dynamic=False, explicit=True)

    class Information(LearnerWidget.Information):
        large_tree = Msg(
            "The Tree output leaves out the {:,} lightest nodes, but predicts with them."
        )

    settings_version = 1
    method = Setting(C45)
    min_leaf_weight = Setting(2)
    pruning = Setting(True)
    confidence = Setting(0.25)
    subtree_raising = Setting(True)

    def add_controls(self) -> None:
        changed = self.settings_changed
        gui.radioButtons(self.controlArea, self, "method", METHODS, box="Method", callback=changed)
        box = self.options = gui.vBox(self.controlArea, "C4.5")
        gui.spin(
            box, self, "min_leaf_weight", 1, 100_000, label="Least events in a leaf:",
            callback=changed, keyboardTracking=False, controlWidth=90,
        )  # fmt: skip
        gui.checkBox(box, self, "pruning", "Prune", callback=changed)
        self.pruning_options = gui.indentedBox(box)
        gui.doubleSpin(
            self.pruning_options, self, "confidence", 0.001, 0.5, 0.05, decimals=3,
            label="Confidence:", tooltip="A lower confidence prunes more.",
            callback=changed, keyboardTracking=False, controlWidth=90,
        )  # fmt: skip
        gui.checkBox(
            self.pruning_options, self, "subtree_raising", "Raise subtrees", callback=changed
        )
        self.summary = text_label(gui.vBox(self.controlArea, "Tree"))
        self._enable_controls()

    def _enable_controls(self) -> None:
        self.options.setEnabled(self.method == C45)
        self.pruning_options.setEnabled(self.pruning)

    def settings_changed(self) -> None:
        self._enable_controls()
        super().settings_changed()

    def create_learner(self) -> Learner:
        if self.method == STUMP:
            return StumpLearner()
        return C45Learner(self.min_leaf_weight, self.confidence, self.pruning, self.subtree_raising)

    def default_learner_name(self) -> str:
        return "Decision Stump" if self.method == STUMP else self.name

    def fit_task(self) -> Callable[[Job], ViewableTree] | None:
        fit, data = super().fit_task(), self.data
        return None if fit is None else lambda job: ViewableTree(fit(job), data)

    def on_done(self, tree: ViewableTree) -> None:
        super().on_done(tree.model)
        self.summary.setText(self.result_text())
        self.Information.large_tree(tree.hidden_nodes, shown=tree.hidden_nodes > 0)
        self.Outputs.tree.send(tree)

    def clear_view(self) -> None:
        self.summary.setText("No tree yet.")

    def result_text(self) -> str:
        if self.model is None:
            return ""
        tree = self.model.tree
        return f"Nodes: {len(tree.nodes):,}, leaves: {tree.leaf_count:,}, depth: {tree.depth:,}"

    def send_report(self) -> None:
        items: list[tuple[str, object]] = [("Method", METHODS[self.method])]
        if self.method == C45:
            raising = "with" if self.subtree_raising else "without"
            pruning = f"confidence {self.confidence:g}, {raising} subtree raising"
            items.append(("Least events in a leaf", self.min_leaf_weight))
            items.append(("Pruning", pruning if self.pruning else "none"))
        self.report_items([*items, ("Tree", self.result_text())])
        if self.data is not None:
            self.report_data("Data", self.data)
