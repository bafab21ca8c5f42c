"""The Recall Chooser widget."""

from collections.abc import Callable
from functools import partial
from html import escape
from math import isnan
from typing import NamedTuple

from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QFormLayout, QLabel
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.data.util import get_unique_names_duplicates
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output, OWWidget

from ..core.errors import InputError
from ..core.measures import OperatingPoint
from ..core.threshold import check_recall
from ..learners.cuts import defaults
from ..learners.cuts.choosing import BinCut, Choice, RecallLearner, choose_cut
from ..learners.cuts.results import model_names, scored_results
from ..learners.cuts.scored import Scored
from ..learners.cuts.signal import signal_index
from ..learners.cuts.threshold import Threshold
from . import threshold_summary  # noqa: F401
from .base import Job, SeparationWidget, icon
from .figures_view import FiguresView
from .name_box import NameBox
from .plots.base import class_colour
from .plots.roc import Outline, RocPlot
from .plots.scores import Histograms, ScorePlot

_DIRECTIONS = {"Find out": None, "High scores": False, "Low scores": True}
_FIGURES = ("Cut", "Recall", "Background kept", "Q factor")


class _Chosen(NamedTuple):
    choice: Choice
    model: Model | None
    histograms: Histograms
    outline: Outline | None


class OWRecallChooser(SeparationWidget):
    name = "Recall Chooser"
    description = "Choose the cut that keeps a given share of the signal."
    icon = icon("recall-chooser")
    priority = 50
    keywords = "recall chooser, select recall, find threshold, cut, efficiency, gammaness, roc"
    settings_version = 1

    class Inputs:
        data = Input("Data", Table)
        learner = Input("Learner", Learner)
        model = Input("Model", Model)
        results = Input("Evaluation Results", Results)

    class Outputs:
        threshold = Output("Threshold", Threshold)
        learner = Output("Learner", Learner, dynamic=False)
        model = Output("Model", Model, dynamic=False)

    class Information(OWWidget.Information):
        no_scores = Msg("Connect a Learner or a Model, or choose the column with the scores.")
        no_model = Msg(
            "These results hold no model. For one, connect the Learner and Data instead."
        )
        unused = Msg("The scores come from the {}, not from the other inputs.")

    recall_percent = Setting(70.0)
    folds = Setting(5)
    signal_class = Setting(None, schema_only=True)
    bin_column = Setting(None, schema_only=True)
    weight_column = Setting(None, schema_only=True)
    score_column = Setting(None, schema_only=True)
    evaluated_model = Setting(None, schema_only=True)
    direction = Setting(0, schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.base_learner: Learner | None = None
        self.base_model: Model | None = None
        self.results: Results | None = None
        self.learner: RecallLearner | None = None
        self.choice: Choice | None = None
        self._scored: Scored | None = None
        self._add_controls()
        plots = gui.hBox(self.mainArea)
        self.roc_plot, self.score_plot = RocPlot(), ScorePlot()
        self.bins_view = FiguresView(("Bin", "Signal events", *_FIGURES))
        for plot in (self.roc_plot, self.score_plot):
            plot.setMinimumWidth(230)
            plots.layout().addWidget(plot)
        self.mainArea.layout().addWidget(self.bins_view)
        self.resize(self.sizeHint())  # Qt alone would stop at two thirds of the screen.
        self.handleNewSignals()

    def _add_controls(self) -> None:
        cut, scores, result = QFormLayout(), QFormLayout(), QFormLayout()
        for title, form in (("Cut", cut), ("Scores", scores), ("Result", result)):
            form.setFieldGrowthPolicy(QFormLayout.AllNonFixedFieldsGrow)
            gui.widgetBox(self.controlArea, title, orientation=form)
        changed, rescore = self._settings_changed, self._scores_changed
        self.signal_box = NameBox(self, "signal_class", changed)
        self.bin_box = NameBox(self, "bin_column", changed, "(one cut for all)")
        self.weight_box = NameBox(self, "weight_column", changed, "(as in the data)")
        self.score_box = NameBox(self, "score_column", changed, "(none)")
        self.model_box = NameBox(self, "evaluated_model", rescore)
        recall = gui.doubleSpin(None, self, "recall_percent", 0.1, 100, 1, decimals=1)
        recall.setSuffix(" %")
        folds = gui.spin(None, self, "folds", 2, 20)
        for spin, callback in ((recall, changed), (folds, rescore)):
            spin.setKeyboardTracking(False)
            spin.valueChanged.connect(callback)
        direction = gui.comboBox(None, self, "direction", items=[*_DIRECTIONS], callback=changed)
        cut.addRow("Signal class:", self.signal_box)
        cut.addRow("Keep at least:", recall)
        cut.addRow("One cut per:", self.bin_box)
        cut.addRow("Weights:", self.weight_box)
        scores.addRow("Folds:", folds)
        scores.addRow("Evaluated model:", self.model_box)
        scores.addRow("Score column:", self.score_box)
        scores.addRow("Signal has:", direction)
        self.figures = [QLabel(textFormat=Qt.PlainText) for _ in _FIGURES]
        for name, label in zip(_FIGURES, self.figures, strict=True):
            result.addRow(f"{name}:", label)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply", commit=self.commit)

    def sizeHint(self) -> QSize:
        return super().sizeHint().expandedTo(QSize(1000, 480))

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.base_learner = learner

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.base_model = model

    @Inputs.results
    def set_results(self, results: Results | None) -> None:
        self.results = results

    def handleNewSignals(self) -> None:
        self._scored = None
        self.commit.now()

    def _scores_changed(self) -> None:
        self.cancel()
        self._scored = None
        self.commit.deferred()

    def _settings_changed(self) -> None:
        self.commit.deferred()

    def _scoring(self, signal: str | None) -> Callable[..., Scored] | None:
        """What gives the scores, from the first of the four inputs that can."""
        data, results, learner, model = self.data, self.results, self.base_learner, self.base_model
        given = {"Evaluation Results": results, "Learner": learner, "Model": model}
        connected = [name for name, value in given.items() if value is not None]
        if len(connected) > 1:
            self.Information.unused(connected[0])
        names = [] if results is None else get_unique_names_duplicates(model_names(results))
        evaluated = self.model_box.offer(names, names[0] if names else None)
        columns, likely = [], []
        if data is not None and not connected:
            columns = defaults.numeric_columns(data.domain)
            likely = defaults.likely_score_columns(data, signal or "")
        column = self.score_box.offer(columns, likely[0] if likely else None)
        for control in (self.score_box, self.controls.direction):
            control.setEnabled(bool(columns))
        self.controls.folds.setEnabled(connected[:1] == ["Learner"])
        if results is not None:
            index = names.index(evaluated) if evaluated in names else 0
            return lambda progress: scored_results(results, index, signal)
        if data is None:
            return None
        if learner is not None:
            return partial(Scored.from_learner, learner, data, signal, folds=self.folds)
        if model is not None:
            return partial(Scored.from_model, model, data, signal)
        self._scored = None
        if column is None:
            self.Information.no_scores()
            return None
        low = [*_DIRECTIONS.values()][self.direction]
        return lambda progress: Scored.from_column(data, column, signal, low_is_signal=low)

    @gui.deferred
    def commit(self) -> None:
        self.reset()
        domain = defaults.first_domain(self.results, self.data)
        signal, recall = self.signal_box.offer_classes(domain), round(self.recall_percent / 100, 10)
        by = self.bin_box.offer(defaults.categorical_columns(domain), defaults.bin_column(domain))
        weights = self.weight_box.offer(defaults.numeric_columns(domain))
        scoring, known = self._scoring(signal), self._scored
        self.learner = None
        try:
            check_recall(recall)
            if self.base_learner is not None:
                self.learner = RecallLearner(
                    self.base_learner, signal, recall, by, folds=self.folds, weight_column=weights
                )
        except InputError as error:
            return self.fail(error)
        self.clear_outputs()
        if scoring is None:
            return

        def choose(job: Job) -> _Chosen:
            scored = known or scoring(progress=job)
            job.show(scored)
            scored = scored.retold(signal, weights)
            choice = choose_cut(scored, recall, by)
            outline = None if isnan(choice.kept.background.value) else Outline.of(scored)
            return _Chosen(choice, choice.model(), Histograms.of(scored), outline)

        self.run(choose)

    def on_partial_result(self, scored: Scored) -> None:
        """Keep the scores, so that another recall or signal class takes no new fit."""
        self._scored = scored

    def clear_outputs(self) -> None:
        self.Outputs.threshold.send(None)
        self.Outputs.model.send(None)
        self.Outputs.learner.send(self.learner)

    def clear_view(self) -> None:
        self.choice = None
        self.roc_plot.show_curves([])
        self.score_plot.clear()
        self.bins_view.show_rows([])
        self.bins_view.hide()
        for label in self.figures:
            label.setText("–")

    def on_done(self, chosen: _Chosen) -> None:
        self.choice = choice = chosen.choice
        threshold, target = choice.threshold, choice.threshold.target
        self.show_notes(choice.notes)
        self.Information.no_model(shown=self.results is not None and chosen.model is None)
        self.score_plot.show_scores(chosen.histograms, threshold)
        if chosen.outline is not None:
            colour = class_colour(target, signal_index(target, threshold.signal))
            self.roc_plot.show_curves([(chosen.outline, colour)])
            self.roc_plot.mark(choice.kept)
        for label, text in zip(self.figures, _figures(threshold.rule, choice.kept), strict=True):
            label.setText(text)
        self.bins_view.show_rows([_bin_row(one) for one in choice.bins])
        self.bins_view.setVisible(bool(choice.bins))
        self.Outputs.threshold.send(threshold)
        self.Outputs.model.send(chosen.model)

    def _items(self) -> list[tuple[str, str]]:
        if self.choice is None:
            return []
        texts = _figures(str(self.choice.threshold), self.choice.kept)
        return list(zip(_FIGURES, texts, strict=True))

    def result_text(self) -> str:
        """The cut and what it keeps, for ``orange-separation run``."""
        lines = [f"{name}: {text}" for name, text in self._items()]
        return "\n".join([*lines, self.bins_view.text()] if lines else []).strip()

    def send_report(self) -> None:
        if self.choice is None:
            return
        items = [("Recall asked for", f"{self.recall_percent:g} %"), *self._items()]
        self.report_items([(name, escape(text)) for name, text in items])
        if self.choice.bins:
            self.report_raw(self.bins_view.html())
        self.report_plot(self.roc_plot.getPlotItem())
        self.report_plot(self.score_plot.getPlotItem())


def _figures(cut: str, kept: OperatingPoint) -> list[str]:
    return [cut, f"{kept.recall:.1%}", f"{kept.background:.2%}", f"{kept.q:.2f}"]


def _bin_row(one: BinCut) -> list[str]:
    cut = f"{one.cut:.4g}" if one.is_own else f"{one.cut:.4g} (of all bins)"
    return [one.label, f"{one.n_signal:,}", *_figures(cut, one.kept)]
