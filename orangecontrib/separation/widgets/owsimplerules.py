"""The Simple Rules widget."""

from collections.abc import Callable
from html import escape

from Orange.base import Learner
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..learners.classic.rules import OneRLearner, PrismLearner, RulesModel
from .base import icon
from .learner_base import LearnerWidget
from .tasks.job import Job
from .views.rules import RulesView

ONE_R, PRISM = range(2)
METHODS = ("1R", "PRISM")
#: How many rules a report or the command line lists.
_LISTED = 50


class OWSimpleRules(LearnerWidget):
    name = "Simple Rules"
    description = "Readable classification rules: 1R on the best feature, or PRISM."
    keywords = "1r, oner, w-oner, prism, w-prism, single rule induction, rule induction, covering"
    icon = icon("simple-rules")
    priority = 40

    class Outputs(LearnerWidget.Outputs):
        rules = Output("Rules", Table, dynamic=False, explicit=True)

    settings_version = 1
    method = Setting(ONE_R)
    min_bucket = Setting(6)
    bins = Setting(8)
    max_rules = Setting(100)

    def add_controls(self) -> None:
        methods = gui.radioButtons(
            self.controlArea, self, "method", box="Method", callback=self.settings_changed
        )
        self.options = []
        for method, spins in (
            ("1R: rules on the best feature", [("min_bucket", "Minimum bucket:", 1, 1_000_000)]),
            (
                "PRISM: rules that cover each class",
                [("bins", "Bins per feature:", 2, 100), ("max_rules", "Rules per class:", 1, 5000)],
            ),
        ):
            gui.appendRadioButton(methods, method)
            self.options.append(gui.indentedBox(methods))
            for setting, label, least, most in spins:
                gui.spin(
                    self.options[-1], self, setting, least, most, label=label,
                    callback=self.settings_changed, keyboardTracking=False, controlWidth=90,
                )  # fmt: skip
        self._enable_controls()
        self.view = RulesView()
        gui.vBox(self.mainArea, "Rules (the first that holds decides)").layout().addWidget(
            self.view
        )

    def _enable_controls(self) -> None:
        for method, box in enumerate(self.options):
            box.setEnabled(method == self.method)

    def settings_changed(self) -> None:
        self._enable_controls()
        super().settings_changed()

    def create_learner(self) -> Learner:
        if self.method == ONE_R:
            return OneRLearner(self.min_bucket)
        return PrismLearner(self.bins, self.max_rules)

    def default_learner_name(self) -> str:
        return METHODS[self.method]

    def fit_task(self) -> Callable[[Job], tuple[RulesModel, Table]] | None:
        fit = super().fit_task()
        if fit is None:
            return None

        def fit_and_list(job: Job) -> tuple[RulesModel, Table]:
            model = fit(job)
            return model, model.to_table()

        return fit_and_list

    def on_done(self, result: tuple[RulesModel, Table]) -> None:
        model, rules = result
        super().on_done(model)
        self.view.set_rules(rules)
        self.Outputs.rules.send(rules)

    def clear_view(self) -> None:
        self.view.set_rules(None)

    def result_text(self) -> str:
        return "" if self.model is None else self.model.text(_LISTED)

    def send_report(self) -> None:
        options = [("Minimum bucket", self.min_bucket)]
        if self.method == PRISM:
            options = [("Bins per feature", self.bins), ("Rules per class", self.max_rules)]
        self.report_items([("Method", METHODS[self.method]), *options])
        if self.model is not None:
            self.report_data("Data", self.data)
            self.report_raw("Rules", escape(self.result_text()).replace("\n", "<br/>"))
