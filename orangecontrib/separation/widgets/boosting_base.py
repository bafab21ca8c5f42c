"""What the two boosting widgets share: controls, plots and outputs."""

from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from time import monotonic
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QFormLayout, QLabel, QWidget
from Orange.base import Learner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.boosting.loop import Report, Round
from ..core.trees.options import EFFORTS, MOST_ITERATIONS
from ..learners.boosting.importances import feature_importances
from ..learners.boosting.learner import COMPILING
from ..learners.boosting.model import Ada2BoostModel
from ..learners.cuts.signal import default_signal
from .base import Job
from .learner_base import LearnerWidget
from .plots.importances import ImportancesPlot
from .plots.learning_curve import LearningCurvePlot

AUTOMATIC = "Automatic"
_SWITCH = {AUTOMATIC: None, "On": True, "Off": False}
_SECONDS_PER_REDRAW = 0.2

#: Fits a model, telling the job its progress and the watcher its rounds. With a base learner it
#: also returns rows on which to measure the importances.
Fit = Callable[[Job, Report], tuple[Ada2BoostModel, Table | None]]


@dataclass(frozen=True)
class _Result:
    model: Ada2BoostModel
    importances: dict[str, float]
    log: Table


def _run(fit: Fit, job: Job) -> _Result:
    curve: list[Round] = []
    next_redraw = 0.0

    def watch(point: Round) -> None:
        nonlocal next_redraw
        if curve and point == curve[-1]:
            return
        curve.append(point)
        if monotonic() >= next_redraw:
            next_redraw = monotonic() + _SECONDS_PER_REDRAW
            job.show(list(curve))

    model, rows = fit(job, watch)
    importances = feature_importances(model, rows, lambda _, message="": job(1, message))
    return _Result(model, importances, model.training_log())


class BoostingWidget(LearnerWidget, openclass=True):
    """A subclass implements ``create_learner``, from ``learner_options``, and ``boosting_fit``.

    A number at its least value stands for "automatic".
    """

    class Inputs(LearnerWidget.Inputs):
        base_learner = Input("Learner", Learner)

    class Outputs(LearnerWidget.Outputs):
        training_log = Output("Training Log", Table)

    graph_name = "curve_plot.plotItem"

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
        self.importances: dict[str, float] = {}
        super().__init__()

    def add_controls(self) -> None:
        form = self.add_form("Boosting")
        self.add_choice(form, "Effort", "effort", EFFORTS)
        self.add_number(form, "Iterations", "iterations", 0, MOST_ITERATIONS, 1)
        self.add_number(form, "Learning rate", "learning_rate", 0, 1, 0.05)
        self.add_number(form, "Smoothing", "smoothing", -0.5, 10_000, 0.5)
        self.add_number(form, "Random seed", "random_state", 0, 2**31 - 1, 1, automatic=False)
        self.add_check(form, "Rescale label priors", "rescale_label_priors")

        self.base_form = form = self.add_form("With a base learner")
        self.add_choice(form, "Fuzzy partition sizes", "fuzzy_partition_sizes", tuple(_SWITCH))
        self.add_choice(form, "Fuzzy reweighting", "fuzzy_reweighting", tuple(_SWITCH))
        self.add_number(form, "Partition threshold", "partition_threshold", 0.01, 1, 0.05, False)
        self.signal_choice = gui.comboBox(None, self, None, contentsLength=8)
        self.signal_choice.textActivated.connect(self._signal_chosen)
        form.addRow("Threshold is for", self.signal_choice)
        self.add_number(form, "Subset for training", "use_subset_for_training", 0, 1, 0.05)
        self.add_check(form, "Allow marginal skews", "allow_marginal_skews")
        self._update_controls()

        self.summary = QLabel(wordWrap=True, textFormat=Qt.PlainText)
        self.curve_plot, self.importances_plot = LearningCurvePlot(), ImportancesPlot()
        self.curve_plot.setMinimumWidth(420)
        for part in (self.summary, self.curve_plot, self.importances_plot):
            self.mainArea.layout().addWidget(part)

    def add_form(self, title: str) -> QFormLayout:
        """A box of labelled controls."""
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(self.controlArea, title, orientation=form)
        return form

    def add_choice(self, form: QFormLayout, label: str, name: str, items: tuple[str, ...]) -> None:
        control = gui.comboBox(
            None, self, name, items=items, sendSelectedValue=True, callback=self.settings_changed
        )
        form.addRow(label, control)

    def add_number(
        self,
        form: QFormLayout,
        label: str,
        name: str,
        least: float,
        most: float,
        step: float,
        automatic: bool = True,
    ) -> None:
        control = gui.spin(
            None,
            self,
            name,
            least,
            most,
            step,
            spinType=type(step),
            decimals=3 if isinstance(step, float) else None,
            alignment=Qt.AlignRight,
            keyboardTracking=False,
            callback=self.settings_changed,
        )
        control.setSpecialValueText(AUTOMATIC if automatic else "")
        form.addRow(label, control)

    def add_check(self, form: QFormLayout, label: str, name: str) -> None:
        form.addRow(gui.checkBox(None, self, name, label, callback=self.settings_changed))

    def training_domain(self) -> Domain | None:
        """The domain of the events, if it is known."""
        return None if self.data is None else self.data.domain

    def _target(self) -> DiscreteVariable | None:
        domain = self.training_domain()
        return domain.class_var if domain is not None and domain.has_discrete_class else None

    def _signal(self) -> str | None:
        """The chosen class, unless the data at hand lacks it."""
        target = self._target()
        return (self.signal or None) if target is None or self.signal in target.values else None

    def _signal_chosen(self, name: str) -> None:
        self.signal = name
        self.settings_changed()

    def _update_controls(self) -> None:
        """Grey out what has no effect."""
        has_base, target = self.base_learner is not None, self._target()
        box: QWidget = self.base_form.parentWidget()
        box.setEnabled(has_base)
        box.setToolTip(
            "" if has_base else "Connect a learner. The built-in trees take none of these."
        )
        self.controls.effort.setEnabled(not (has_base and self.iterations))
        hard = "Off" in (self.fuzzy_partition_sizes, self.fuzzy_reweighting) or (
            self.fuzzy_partition_sizes == self.fuzzy_reweighting == AUTOMATIC
        )
        binary = target is None or len(target.values) == 2
        self.controls.partition_threshold.setEnabled(hard and binary)
        self.signal_choice.setEnabled(hard and binary and target is not None)
        self.signal_choice.clear()
        if target is not None and target.values:
            self.signal_choice.addItems(target.values)
            self.signal_choice.setCurrentText(self._signal() or default_signal(target))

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
            "signal": self._signal(),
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

    def fit_task(self) -> Callable[[Job], Any] | None:
        fit = self.boosting_fit()
        if fit is None:
            return None
        self.summary.setText("Fitting…")
        return lambda job: _run(fit, job)

    def setStatusMessage(self, text: str) -> None:
        super().setStatusMessage(text)
        if text == COMPILING:
            self.summary.setText(f"{COMPILING}…")

    def clear_view(self) -> None:
        self.importances = {}
        self.summary.setText("Connect events to fit a model.")
        self.curve_plot.show_curve([])
        self.importances_plot.show_importances({})

    def fail(self, error: BaseException | str) -> None:
        self.clear_view()
        self.summary.setText("No model.")
        super().fail(error)

    def on_partial_result(self, curve: list[Round]) -> None:
        self.curve_plot.show_curve(curve)
        point = curve[-1]
        self.summary.setText("Fitting…" if point.auc is None else f"Fitting: {_auc_text(point)}.")

    def on_done(self, result: Any) -> None:
        self.importances = result.importances
        super().on_done(result.model)
        self.Outputs.training_log.send(result.log)

    def show_model(self) -> None:
        self.summary.setText(self.result_text())
        self.curve_plot.show_curve(self.model.curve, self.model.size)
        self.importances_plot.show_importances(self.importances)

    def result_text(self) -> str:
        """The model in a sentence."""
        model = self.model
        if model is None:
            return ""
        members = f"{model.size:,} {'member' if model.has_base else 'tree'}{'s' * (model.size > 1)}"
        points = [p for p in model.curve if p.auc is not None and p.members <= model.size]
        quality = f"; {_auc_text(points[-1])}" if points else ""
        return f"{members} from {model.events_used:,} events{quality}."

    def send_report(self) -> None:
        options = {"base_learner": "built-in trees", **self.learner_options()}
        items = [
            (
                name.replace("_", " ").capitalize(),
                AUTOMATIC if value is None else escape(str(value)),
            )
            for name, value in options.items()
        ]
        self.report_items("Settings", items)
        if self.data is not None:
            self.report_data("Data", self.data)
        if self.model is not None:
            self.report_paragraph("Model", self.result_text())
            self.report_plot("Learning curve", self.curve_plot.plotItem)
            self.report_plot("Importances", self.importances_plot.plotItem)


def _auc_text(point: Round) -> str:
    return f"{'held-out' if point.held_out else 'training'} AUC {point.auc:.4f}"
