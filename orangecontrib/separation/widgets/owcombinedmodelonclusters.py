"""The Combined Model on Clusters widget."""

from collections.abc import Callable
from html import escape
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QTableView
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.itemmodels import PyTableModel
from Orange.widgets.widget import Input, Msg, Output

from ..events.source import EventSource
from ..learners.binning.bin_models import MIN_BIN_SIZE
from ..learners.binning.combined import CombinedLearner
from ..learners.binning.discretization import Discretization
from ..learners.binning.guesses import categorical_columns
from .base import icon
from .controls.column_choice import ColumnChoice
from .controls.executor_box import DEFAULT_WHERE, ExecutorBox
from .controls.form import Form
from .learner_base import LearnerWidget
from .tasks.job import Job
from .views.text import text_label

SHARES = {"Unless features decide the bin": None, "Always": True, "Never": False}
_NO_COLUMN = (
    "The data has no categorical column to route by. "
    "Connect a Discretization, or take the data from Discretize by Binning or k-Means."
)


class OWCombinedModelOnClusters(LearnerWidget):
    name = "Combined Model on Clusters"
    description = "Fit a learner once per bin or cluster, and send each event to its bin's model."
    icon = icon("combined-model-on-clusters")
    priority = 130
    keywords = "create combined model on clusters, model per bin, binning, zenith, k-means"

    class Inputs(LearnerWidget.Inputs):
        source = Input("Event Source", EventSource, default=True)
        base_learner = Input("Learner", Learner)
        discretization = Input("Discretization", Discretization)

    class Outputs(LearnerWidget.Outputs):
        summary = Output("Cluster Summary", Table, explicit=True)

    class Information(LearnerWidget.Information):
        data_ignored = Msg("Data is ignored while an Event Source is connected.")

    settings_version = 1

    column = Setting("", schema_only=True)
    min_bin_size = Setting(MIN_BIN_SIZE)
    equalize_shares = Setting(next(iter(SHARES)))
    where = Setting(DEFAULT_WHERE, schema_only=True)

    def __init__(self) -> None:
        self.source: EventSource | None = None
        self.base_learner: Learner | None = None
        self.discretization: Discretization | None = None
        super().__init__()

    def add_controls(self) -> None:
        changed = self.settings_changed
        self.choice = ColumnChoice(
            gui.vBox(self.controlArea, "One model per value of"), self, changed
        )
        Form(self, "Bins", changed).number("Least events", "min_bin_size", 1, 10**9)
        shift = Form(self, "Shift scores to the overall class ratio", changed)
        shift.choice("", "equalize_shares", SHARES)
        self.executor_box = ExecutorBox(self, lambda: self.commit.now())
        self.summary = text_label(self.mainArea)
        self.rows = PyTableModel(parent=self)
        self.view = QTableView(showGrid=False, alternatingRowColors=True, wordWrap=False)
        self.view.setModel(self.rows)
        self.view.setMinimumWidth(self.fontMetrics().averageCharWidth() * 72)
        self.view.verticalHeader().hide()
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.horizontalHeader().setResizeContentsPrecision(30)
        self.view.horizontalHeader().setDefaultAlignment(Qt.AlignLeft)
        self.mainArea.layout().addWidget(self.view)

    @Inputs.source
    def set_source(self, source: EventSource | None) -> None:
        self.source = source

    @Inputs.base_learner
    def set_base_learner(self, learner: Learner | None) -> None:
        self.base_learner = learner

    @Inputs.discretization
    def set_discretization(self, discretization: Discretization | None) -> None:
        self.discretization = discretization

    @property
    def events(self) -> Any:
        """What to fit on."""
        return self.data if self.source is None else self.source

    def _route_by(self) -> Discretization | str | None:
        self.choice.combo.setEnabled(self.discretization is None)
        self.choice.offer([])
        if self.discretization is not None:
            self.choice.combo.addItem(f"Bins of {', '.join(self.discretization.columns)}")
            return self.discretization
        if self.events is None:
            return self.column or None
        scanned = self.data if self.source is None else self.source.last_opened
        if scanned is None:
            source = self.events
            self.run(lambda job: job.show(source.prepare(job)))
            return None
        self.choice.offer(categorical_columns(scanned.domain))
        return self.choice.name(_NO_COLUMN)

    def create_learner(self) -> Learner | None:
        self.Information.data_ignored(shown=self.source is not None and self.data is not None)
        by = self._route_by()
        if by is None or self.base_learner is None:
            return None
        return CombinedLearner(
            self.base_learner,
            by,
            min_bin_size=self.min_bin_size,
            equalize_shares=SHARES[self.equalize_shares],
            executor=self.executor_box.executor(),
        )

    def fit_task(self) -> Callable[[Job], Model] | None:
        learner, source = self.learner, self.source
        if self.events is not None:
            self.summary.clear()
        if source is None:
            return super().fit_task()
        return lambda job: learner.fit_source(source, job)

    def on_partial_result(self, source: EventSource) -> None:
        """The source has been scanned, so its columns are known. The fit replaces that task."""
        self.commit.now()

    def clear_view(self) -> None:
        self.rows.wrap([])
        self.summary.setText("Connect a learner, and events with a bin column or a Discretization.")

    def on_done(self, model: Model) -> None:
        super().on_done(model)
        summary = self.model.summary()
        self.rows.wrap(
            [
                [label, *(f"{count:,.0f}" for count in counts), f"overall: {why}" if why else "own"]
                for counts, (label, _, why) in zip(summary.X, summary.metas, strict=True)
            ]
        )
        counted = [variable.name.removeprefix("Events: ") for variable in summary.domain.attributes]
        self.rows.setHorizontalHeaderLabels([self.model.routing.name, *counted, "Model"])
        self.view.resizeColumnsToContents()
        self.summary.setText(self.result_text())
        self.Outputs.summary.send(summary)

    def result_text(self) -> str:
        """The model in a sentence or two."""
        if self.model is None:
            return ""
        own = sum(member is not None for member in self.model.members)
        shifted = any(shift is not None for shift in self.model.shifts)
        return (
            f"{own:,} of {len(self.model.members):,} bins have a model of their own."
            + " Scores are shifted to the overall class ratio." * shifted
        )

    def send_report(self) -> None:
        facts = [
            ("Learner", self.base_learner or "none"),
            ("Bins", self.discretization or self.choice.combo.currentText()),
            ("Least events per bin", self.min_bin_size),
            ("Shift to the overall class ratio", self.equalize_shares),
            ("Run on", self.executor_box.description()),
        ]
        self.report_facts(facts, "Settings")
        if self.model is not None:
            self.report_paragraph(escape(self.result_text()))
            lines = [(label, f"{n} events, {used}") for label, n, *_, used in self.rows]
            self.report_facts(lines, "Models")
