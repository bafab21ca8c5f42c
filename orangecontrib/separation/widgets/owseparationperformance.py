"""The Separation Performance widget."""

from functools import partial
from typing import NamedTuple

from Orange.base import Model
from Orange.data import Table
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, MultiInput, Output

from ..core.progress import part_of
from ..core.significance import Observation
from ..learners.cuts import defaults
from ..learners.cuts.comparing import Comparison, compare, scored_sets
from ..learners.cuts.performance import MEASURES, performance_table
from ..learners.cuts.scored import Scored
from .base import SeparationWidget, icon
from .controls.form import Form
from .controls.name_box import NameBox
from .controls.tick_list import TickList
from .plots.roc import Outline
from .tasks.job import Job
from .views.performance import PerformanceView

#: Setting: label, least, most, step, decimals, suffix.
_OBSERVATION = {
    "recall_percent": ("Recall", 0.1, 100, 1, 1, " %"),
    "class_ratio": ("Background per signal", 0.01, 1e9, 1, 2, ""),
    "signal_rate": ("Signal per hour", 0.01, 1e9, 1, 2, ""),
    "hours": ("Exposure", 0.01, 1e6, 1, 2, " h"),
    "alpha": ("On/off ratio α", 0.001, 1000, 0.1, 3, ""),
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
    opening_size = (1180, 600)

    class Inputs:
        results = Input("Evaluation Results", Results, default=True)
        data = Input("Data", Table)
        models = MultiInput("Models", Model, filter_none=True)

    class Outputs:
        scores = Output("Scores", Table)

    class Information(SeparationWidget.Information):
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
        self.view = PerformanceView(self.mainArea)
        self.view.tabs.setCurrentIndex(self.plot_index)
        self.view.tabs.currentChanged.connect(partial(setattr, self, "plot_index"))
        self.commit.now()

    def _add_controls(self) -> None:
        changed = self._settings_changed
        form = Form(self, "Events")
        self.signal_box = NameBox(self, "signal_class", self._scores_changed)
        self.weight_box = NameBox(self, "weight_column", changed, "(as in the data)")
        form.add("Signal class", self.signal_box)
        form.add("Weights", self.weight_box)
        self.columns_list = form.add("Score columns", TickList())
        self.columns_list.edited.connect(self._columns_ticked)
        form = Form(self, "Observation", changed)
        for setting, (label, least, most, step, decimals, suffix) in _OBSERVATION.items():
            form.number(label, setting, least, most, step, decimals=decimals, suffix=suffix)
        form = Form(self, "Per Bin", changed)
        self.bin_box = form.add("Column", NameBox(self, "bin_column", changed, "(none)"))
        form.number("Bins", "n_bins", 2, 50)
        form.choice("Measure", "bin_measure", MEASURES, self._draw_bins)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply", commit=self.commit)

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

    def _columns_ticked(self, names: list[str]) -> None:
        self.score_columns = names
        self._scores_changed()

    def _offer_columns(self, signal: str | None) -> list[str]:
        """List the data's numeric columns, and return the ticked ones."""
        names, ticked = [], self.score_columns
        if self.data is not None:
            names = defaults.numeric_columns(self.data.domain)
            if ticked is None and not self.models and self.results is None:
                ticked = defaults.likely_score_columns(self.data, signal or "")
            names = list(dict.fromkeys([*names, *(ticked or ())]))
        self.columns_list.offer(names, ticked or ())
        return self.columns_list.ticked()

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
        columns = self._offer_columns(signal)
        recall, n_bins = round(self.recall_percent / 100, 10), self.n_bins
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
        self.view.show_models(None, [])
        self._draw_bins()

    def _draw_bins(self) -> None:
        self.view.show_bins(self.comparison, self.bin_measure)

    def on_done(self, measured: _Measured) -> None:
        self.comparison = comparison = measured.comparison
        self.show_notes(comparison.notes)
        self.view.show_models(*measured)
        self._draw_bins()
        self.Outputs.scores.send(performance_table(comparison.overall))

    def result_text(self) -> str:
        """The table of measures, for ``orange-separation run``."""
        return self.view.scores.text(turned=True)

    def send_report(self) -> None:
        if self.comparison is None:
            return
        facts = [("Signal class", self.signal_box.currentText())]
        facts.append(("Weights", self.weight_box.currentText()))
        for setting, (label, *_, suffix) in _OBSERVATION.items():
            facts.append((label, f"{getattr(self, setting):g}{suffix}"))
        self.report_facts(facts)
        self.report_raw(self.view.scores.html())
        self.report_plot(self.view.tabs.currentWidget().getPlotItem())
