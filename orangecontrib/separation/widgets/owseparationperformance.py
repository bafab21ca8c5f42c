"""The Separation Performance widget."""

from functools import partial
from html import escape
from itertools import starmap
from typing import Any, NamedTuple

from AnyQt.QtCore import QSignalBlocker, QSize, Qt
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QFormLayout, QListWidget, QTabWidget
from Orange.base import Model
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.colorpalettes import LimitedDiscretePalette
from Orange.widgets.widget import Input, Msg, MultiInput, Output, OWWidget

from ..core.measures import Estimate
from ..core.progress import part_of
from ..core.significance import Observation
from ..learners.cuts import defaults
from ..learners.cuts.comparing import Comparison, compare, scored_sets
from ..learners.cuts.performance import ACCEPTANCES, MEASURES, performance_table
from ..learners.cuts.scored import Scored
from .base import Job, SeparationWidget, icon
from .figures_view import FiguresView
from .name_box import NameBox
from .plots.per_bin import PerBinPlot
from .plots.roc import Outline, QPlot, RocPlot

_HEADER = (
    *("Model", "AUC"),
    *(f"Efficiency\nat {acceptance}" for acceptance in ACCEPTANCES),
    *("Background\nkept", "Best Q", "Precision", "Significance"),
)
_DIGITS = {"AUC": 4, "Background kept": 4, "Best Q": 2, "Precision": 5, "Significance": 2}
#: Setting: label, least, most, decimals, suffix.
_OBSERVATION = {
    "recall_percent": ("Recall:", 0.1, 100, 1, " %"),
    "class_ratio": ("Background per signal:", 0.01, 1e9, 2, ""),
    "signal_rate": ("Signal per hour:", 0.01, 1e9, 2, ""),
    "hours": ("Exposure:", 0.01, 1e6, 2, " h"),
    "alpha": ("On/off ratio α:", 0.001, 1000, 3, ""),
}


class _Measured(NamedTuple):
    comparison: Comparison
    outlines: list[Outline]


class OWSeparationPerformance(SeparationWidget):
    name = "Separation Performance"
    description = "Judge models by efficiency, Q factor and significance, with uncertainties."
    icon = icon("separation-performance")
    priority = 70
    keywords = "separation performance, performance, roc, auc, q factor, li ma, significance"
    settings_version = 1

    class Inputs:
        results = Input("Evaluation Results", Results)
        data = Input("Data", Table)
        models = MultiInput("Models", Model, filter_none=True)

    class Outputs:
        scores = Output("Scores", Table)

    class Information(OWWidget.Information):
        no_scores = Msg("Connect a Model, or tick the columns with the scores.")
        no_data = Msg("Connect test Data for the Models.")

    signal_class = Setting(None, schema_only=True)
    weight_column = Setting(None, schema_only=True)
    score_columns = Setting(None, schema_only=True)
    bin_column = Setting(None, schema_only=True)
    n_bins = Setting(5)
    bin_measure = Setting("AUC")
    recall_percent = Setting(70.0)
    class_ratio = Setting(Observation.class_ratio)
    signal_rate = Setting(Observation.signal_rate)
    hours = Setting(Observation.hours)
    alpha = Setting(Observation.alpha)
    plot_index = Setting(0)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.results: Results | None = None
        self.data: Table | None = None
        self.models: list[Model] = []
        self.comparison: Comparison | None = None
        self._scored: list[Scored] | None = None
        self._add_controls()
        self.scores_view = FiguresView(_HEADER)
        self.roc_plot, self.q_plot, self.bin_plot = RocPlot(), QPlot(), PerBinPlot()
        self.tabs = QTabWidget(minimumWidth=400)
        self.tabs.addTab(self.roc_plot, "ROC Curve")
        self.tabs.addTab(self.q_plot, "Q Factor")
        self.tabs.addTab(self.bin_plot, "Per Bin")
        self.tabs.setCurrentIndex(self.plot_index)
        self.tabs.currentChanged.connect(partial(setattr, self, "plot_index"))
        self.mainArea.layout().addWidget(self.scores_view)
        self.mainArea.layout().addWidget(self.tabs)
        self.resize(self.sizeHint())  # Qt alone would stop at two thirds of the screen.
        self.commit.now()

    def _add_controls(self) -> None:
        events, observation, bins = QFormLayout(), QFormLayout(), QFormLayout()
        for title, form in (("Events", events), ("Observation", observation), ("Per Bin", bins)):
            form.setFieldGrowthPolicy(QFormLayout.AllNonFixedFieldsGrow)
            gui.widgetBox(self.controlArea, title, orientation=form)
        changed = self._settings_changed
        self.signal_box = NameBox(self, "signal_class", self._scores_changed)
        self.weight_box = NameBox(self, "weight_column", changed, "(as in the data)")
        self.columns_list = QListWidget(maximumHeight=80, maximumWidth=180)
        self.columns_list.itemChanged.connect(self._columns_ticked)
        events.addRow("Signal class:", self.signal_box)
        events.addRow("Weights:", self.weight_box)
        events.addRow("Score columns:", self.columns_list)
        for setting, (label, least, most, decimals, suffix) in _OBSERVATION.items():
            spin = gui.doubleSpin(
                None,
                self,
                setting,
                least,
                most,
                0.1 if setting == "alpha" else 1,
                decimals=decimals,
            )
            spin.setSuffix(suffix)
            spin.setKeyboardTracking(False)
            spin.valueChanged.connect(changed)
            observation.addRow(label, spin)
        self.bin_box = NameBox(self, "bin_column", changed, "(none)")
        bins.addRow("Column:", self.bin_box)
        bins.addRow("Bins:", gui.spin(None, self, "n_bins", 2, 50, callback=changed))
        measure = gui.comboBox(
            None,
            self,
            "bin_measure",
            items=MEASURES,
            sendSelectedValue=True,
            callback=self._draw_bins,
        )
        bins.addRow("Measure:", measure)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply", commit=self.commit)

    def sizeHint(self) -> QSize:
        return super().sizeHint().expandedTo(QSize(1180, 600))

    @Inputs.results
    def set_results(self, results: Results | None) -> None:
        self.results = results

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.models
    def set_model(self, index: int, model: Model) -> None:
        self.models[index] = model

    @Inputs.models.insert
    def insert_model(self, index: int, model: Model) -> None:
        self.models.insert(index, model)

    @Inputs.models.remove
    def remove_model(self, index: int) -> None:
        del self.models[index]

    def handleNewSignals(self) -> None:
        self._scored = None
        self.commit.now()

    def _settings_changed(self) -> None:
        self.commit.deferred()

    def _scores_changed(self) -> None:
        self.cancel()
        self._scored = None
        self.commit.deferred()

    def _columns_ticked(self) -> None:
        items = map(self.columns_list.item, range(self.columns_list.count()))
        self.score_columns = [item.text() for item in items if item.checkState() == Qt.Checked]
        self._scores_changed()

    def _offer_columns(self, signal: str | None) -> list[str]:
        """List the data's numeric columns, and return the ticked ones."""
        names, ticked = [], self.score_columns
        if self.data is not None:
            names = defaults.numeric_columns(self.data.domain)
            if ticked is None and not self.models and self.results is None:
                ticked = defaults.likely_score_columns(self.data, signal or "")
            names = list(dict.fromkeys([*names, *(ticked or ())]))
        ticked, view = [name for name in names if name in (ticked or ())], self.columns_list
        with QSignalBlocker(view):
            if names != [view.item(row).text() for row in range(view.count())]:
                view.clear()
                view.addItems(names)
            for row, name in enumerate(names):
                view.item(row).setCheckState(Qt.Checked if name in ticked else Qt.Unchecked)
        view.setEnabled(bool(names))
        return ticked

    @gui.deferred
    def commit(self) -> None:
        self.reset()
        self.clear_outputs()
        results, data, models, known = self.results, self.data, list(self.models), self._scored
        domain = defaults.first_domain(results, data)
        signal = self.signal_box.offer_classes(domain)
        numeric = defaults.numeric_columns(domain)
        weights = self.weight_box.offer(numeric)
        axes = [*defaults.categorical_columns(domain), *numeric]
        by = self.bin_box.offer(axes, defaults.likely_axis(domain))
        self.controls.n_bins.setEnabled(by in numeric)
        columns, recall, n_bins = (
            self._offer_columns(signal),
            self.recall_percent / 100,
            self.n_bins,
        )
        self.Information.no_data(shown=bool(models) and data is None)
        if results is None and (data is None or not (models or columns)):
            self.Information.no_scores(shown=data is not None)
            return
        observation = self.class_ratio, self.signal_rate, self.hours, self.alpha

        def measure(job: Job) -> _Measured:
            sets = known or scored_sets(
                results, data, models, columns, signal, part_of(job, 0, 0.7)
            )
            job.show(sets)
            sets = [scored.retold(signal, weights) for scored in sets]
            progress = part_of(job, 0.7, 1)
            comparison = compare(sets, recall, Observation(*observation), by, n_bins, progress)
            return _Measured(comparison, [Outline.of(scored) for scored in sets])

        self.run(measure)

    def on_partial_result(self, sets: list[Scored]) -> None:
        """Keep the scores, so that other settings take no new predictions."""
        self._scored = sets

    def clear_view(self) -> None:
        self.comparison = None
        self.scores_view.show_rows([])
        self.roc_plot.show_curves([])
        self.q_plot.show_curves([])
        self._draw_bins()

    def _draw_bins(self) -> None:
        column, per_bin = ("", []) if self.comparison is None else self.comparison[1:3]
        self.bin_plot.show_measure(self.bin_measure, column, _coloured(per_bin))

    def on_done(self, measured: _Measured) -> None:
        self.comparison = comparison = measured.comparison
        self.show_notes(comparison.notes)
        self.scores_view.show_rows(
            [[row.model, *starmap(_cell, row.measures.items())] for row in comparison.overall]
        )
        self.roc_plot.show_curves(_coloured(measured.outlines))
        self.q_plot.show_curves(_coloured(measured.outlines))
        self._draw_bins()
        self.Outputs.scores.send(performance_table(comparison.overall))

    def result_text(self) -> str:
        """The table of measures, for ``orange-separation run``."""
        return self.scores_view.text(turned=True)

    def send_report(self) -> None:
        if self.comparison is None:
            return
        items = [("Signal class", escape(self.signal_box.currentText()))]
        items.append(("Weights", escape(self.weight_box.currentText())))
        for setting, (label, *_, suffix) in _OBSERVATION.items():
            items.append((label.rstrip(":"), f"{getattr(self, setting):g}{suffix}"))
        self.report_items(items)
        self.report_raw(self.scores_view.html())
        self.report_plot(self.tabs.currentWidget().getPlotItem())


def _cell(measure: str, estimate: Estimate) -> str:
    return f"{estimate:.{_DIGITS.get(measure, 3)}f}".replace(" ± ", "\n± ")


def _coloured(things: list[Any]) -> list[tuple[Any, QColor]]:
    palette = LimitedDiscretePalette(max(len(things), 1))
    return [(thing, palette[number]) for number, thing in enumerate(things)]
