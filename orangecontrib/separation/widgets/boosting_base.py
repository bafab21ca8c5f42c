"""What the two boosting widgets share: settings, controls and outputs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from Orange.base import Learner
from Orange.data import Domain, Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.boosting.loop import Report, Round
from ..core.trees.options import EFFORTS, MOST_ITERATIONS
from ..learners.boosting.model import Ada2BoostModel
from .controls.form import AUTOMATIC, LARGEST_SEED, Form
from .controls.name_box import NameBox
from .learner_base import LearnerWidget
from .tasks.boosting import Boosted, Fit, run_boosting
from .tasks.job import Job
from .views.boosting import BoostingView, model_text

_SWITCH = {AUTOMATIC: None, "On": True, "Off": False}


class BoostingWidget(LearnerWidget, openclass=True):
    """A subclass implements ``create_learner``, from ``learner_options``, and ``boosting_fit``.

    A number at its least value stands for "automatic".
    """

    class Inputs(LearnerWidget.Inputs):
        base_learner = Input("Learner", Learner)

    class Outputs(LearnerWidget.Outputs):
        training_log = Output("Training Log", Table, explicit=True)

    graph_name = "view.curve_plot.plotItem"

    effort = Setting("balanced")
    iterations = Setting(0)
    learning_rate = Setting(0.0)
    smoothing = Setting(-0.5)
    rescale_label_priors = Setting(False)
    random_state = Setting(0)
    fuzzy_partition_sizes = Setting(AUTOMATIC)
    fuzzy_reweighting = Setting(AUTOMATIC)
    partition_threshold = Setting(0.5)
    signal = Setting("", schema_only=True)
    use_subset_for_training = Setting(0.0)
    allow_marginal_skews = Setting(True)

    def __init__(self) -> None:
        self.base_learner: Learner | None = None
        super().__init__()

    def add_controls(self) -> None:
        form = Form(self, "Boosting", self.settings_changed)
        form.choice("Effort", "effort", EFFORTS)
        form.number("Iterations", "iterations", 0, MOST_ITERATIONS, automatic=True)
        form.number("Learning rate", "learning_rate", 0, 1, 0.05, decimals=3, automatic=True)
        form.number("Smoothing", "smoothing", -0.5, 10_000, 0.5, decimals=3, automatic=True)
        form.number("Random seed", "random_state", 0, LARGEST_SEED)
        form.check("Rescale label priors", "rescale_label_priors")

        self.base_form = form = Form(self, "With a base learner", self.settings_changed)
        form.choice("Fuzzy partition sizes", "fuzzy_partition_sizes", _SWITCH)
        form.choice("Fuzzy reweighting", "fuzzy_reweighting", _SWITCH)
        form.number("Partition threshold", "partition_threshold", 0.01, 1, 0.05, decimals=3)
        self.signal_box = form.add(
            "Threshold is for", NameBox(self, "signal", self.settings_changed)
        )
        subset = "Subset for training", "use_subset_for_training"
        form.number(*subset, 0, 1, 0.05, decimals=3, automatic=True)
        form.check("Allow marginal skews", "allow_marginal_skews")
        self._update_controls()
        self.view = BoostingView(self.mainArea)
        self.summary = self.view.summary

    def training_domain(self) -> Domain:
        """The domain of the events; an empty one while it is not known."""
        return Domain([]) if self.data is None else self.data.domain

    def _update_controls(self) -> None:
        """Grey out what has no effect."""
        has_base, domain = self.base_learner is not None, self.training_domain()
        self.base_form.box.setEnabled(has_base)
        self.base_form.box.setToolTip(
            "" if has_base else "Connect a learner. The built-in trees take none of these."
        )
        self.controls.effort.setEnabled(not (has_base and self.iterations))
        hard = "Off" in (self.fuzzy_partition_sizes, self.fuzzy_reweighting) or (
            self.fuzzy_partition_sizes == self.fuzzy_reweighting == AUTOMATIC
        )
        binary = not domain.has_discrete_class or len(domain.class_var.values) == 2
        self.controls.partition_threshold.setEnabled(hard and binary)
        offered = self.signal_box.offer_classes(domain)
        self.signal_box.setEnabled(hard and binary and offered is not None)

    @Inputs.base_learner
    def set_base_learner(self, learner: Learner | None) -> None:
        self.base_learner = learner

    def handleNewSignals(self) -> None:
        self._update_controls()
        super().handleNewSignals()

    def settings_changed(self) -> None:
        self._update_controls()
        super().settings_changed()

    def learner_options(self) -> dict[str, Any]:
        """The learner's arguments. Those that are greyed out keep their defaults."""
        options = {
            "effort": self.effort,
            "iterations": self.iterations or None,
            "learning_rate": self.learning_rate or None,
            "smoothing": None if self.smoothing < 0 else self.smoothing,
            "rescale_label_priors": self.rescale_label_priors,
            "random_state": self.random_state,
        }
        if self.base_learner is None:
            return options
        return options | {
            "base_learner": self.base_learner,
            "fuzzy_partition_sizes": _SWITCH[self.fuzzy_partition_sizes],
            "fuzzy_reweighting": _SWITCH[self.fuzzy_reweighting],
            "partition_threshold": self.partition_threshold,
            "signal": self.signal_box.users_choice(),
            "use_subset_for_training": self.use_subset_for_training or None,
            "allow_marginal_skews": self.allow_marginal_skews,
        }

    def boosting_fit(self) -> Fit | None:
        """What fits ``self.learner``; None while there are no events."""
        learner, data = self.learner, self.data
        if data is None:
            return None

        def fit(job: Job, watch: Report) -> tuple[Ada2BoostModel, Table]:
            model = learner.fit_with(lambda rows, _: learner.fit_table(rows, job, watch), data, job)
            return model, data

        return fit

    def fit_task(self) -> Callable[[Job], Boosted] | None:
        fit = self.boosting_fit()
        if fit is None:
            return None
        self.summary.setText("Fitting…")
        return partial(run_boosting, fit)

    def clear_view(self) -> None:
        self.view.show_text("Connect events to fit a model.")

    def fail(self, error: BaseException | str) -> None:
        self.clear_view()
        super().fail(error)

    def on_partial_result(self, curve: list[Round]) -> None:
        self.view.show_rounds(curve)

    def on_done(self, result: Boosted) -> None:
        super().on_done(result.model)
        self.view.show_model(result.model, result.importances)
        self.Outputs.training_log.send(result.log)

    def result_text(self) -> str:
        """The model in a sentence."""
        return "" if self.model is None else model_text(self.model)

    def send_report(self) -> None:
        options = {"base_learner": "built-in trees", **self.learner_options()}
        facts = [
            (name.replace("_", " ").capitalize(), AUTOMATIC if value is None else value)
            for name, value in options.items()
        ]
        self.report_facts(facts, "Settings")
        if self.data is not None:
            self.report_data("Data", self.data)
        if self.model is not None:
            self.report_paragraph("Model", self.result_text())
            self.report_plot("Learning curve", self.view.curve_plot.plotItem)
            self.report_plot("Importances", self.view.importances_plot.plotItem)
