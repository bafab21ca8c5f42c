"""The Recall Chooser widget."""

from collections.abc import Callable
from functools import partial

from Orange.base import Learner, Model
from Orange.data import Table
from Orange.data.util import get_unique_names_duplicates
from Orange.evaluation import Results
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.errors import InputError
from ..core.threshold import check_recall
from ..learners.cuts import defaults
from ..learners.cuts.choosing import Choice, RecallLearner
from ..learners.cuts.results import model_names, scored_results
from ..learners.cuts.scored import Scored
from ..learners.cuts.threshold import Threshold
from .base import SeparationWidget, icon
from .controls.form import Form
from .controls.name_box import NameBox
from .tasks.cut import Chosen, run_choice
from .views.cut import CutView, figures

_DIRECTIONS = {"Find out": None, "High scores": False, "Low scores": True}


class OWRecallChooser(SeparationWidget):
    name = "Recall Chooser"
    description = "Choose the cut that keeps a given share of the signal."
    icon = icon("recall-chooser")
    priority = 50
    keywords = "recall chooser, select recall, find threshold, cut, efficiency, gammaness, roc"
    settings_version = 1
    opening_size = (1000, 480)

    class Inputs:
        data = Input("Data", Table)
        learner = Input("Learner", Learner)
        model = Input("Model", Model)
        results = Input("Evaluation Results", Results, default=True)

    class Outputs:
        threshold = Output("Threshold", Threshold, default=True)
        learner = Output("Learner", Learner, dynamic=False)
        model = Output("Model", Model, dynamic=False)

    class Information(SeparationWidget.Information):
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
        self.view = CutView(Form(self, "Result"), self.mainArea)
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply", commit=self.commit)
        self.handleNewSignals()

    def _add_controls(self) -> None:
        changed, rescore = self._settings_changed, self._scores_changed
        form = Form(self, "Cut", changed)
        self.signal_box = form.add("Signal class", NameBox(self, "signal_class", changed))
        form.number("Keep at least", "recall_percent", 0.1, 100, decimals=1, suffix=" %")
        self.bin_box = NameBox(self, "bin_column", changed, "(one cut for all)")
        form.add("One cut per", self.bin_box)
        self.weight_box = NameBox(self, "weight_column", changed, "(as in the data)")
        form.add("Weights", self.weight_box)
        form = Form(self, "Scores", changed)
        form.number("Folds", "folds", 2, 20, callback=rescore)
        self.model_box = form.add("Evaluated model", NameBox(self, "evaluated_model", rescore))
        self.score_box = form.add("Score column", NameBox(self, "score_column", changed, "(none)"))
        form.choice("Signal has", "direction", _DIRECTIONS)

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
        if scoring is not None:
            scoring = scoring if known is None else lambda progress: known
            self.run(partial(run_choice, scoring, signal, weights, recall, by))

    def on_partial_result(self, scored: Scored) -> None:
        """Keep the scores, so that another recall or signal class takes no new fit."""
        self._scored = scored

    def clear_outputs(self) -> None:
        self.Outputs.threshold.send(None)
        self.Outputs.model.send(None)
        self.Outputs.learner.send(self.learner)

    def clear_view(self) -> None:
        self.choice = None
        self.view.clear()

    def on_done(self, chosen: Chosen) -> None:
        self.choice = chosen.choice
        self.view.show_cut(chosen)
        self.show_notes(chosen.choice.notes)
        self.Information.no_model(shown=self.results is not None and chosen.model is None)
        self.Outputs.threshold.send(chosen.choice.threshold)
        self.Outputs.model.send(chosen.model)

    def _facts(self) -> list[tuple[str, str]]:
        choice = self.choice
        return [] if choice is None else [*figures(str(choice.threshold), choice.kept).items()]

    def result_text(self) -> str:
        """The cut and what it keeps, for ``orange-separation run``."""
        lines = [f"{name}: {text}" for name, text in self._facts()]
        return "\n".join([*lines, self.view.bins.text()]).strip()

    def send_report(self) -> None:
        if self.choice is None:
            return
        self.report_facts([("Recall asked for", f"{self.recall_percent:g} %"), *self._facts()])
        if self.choice.bins:
            self.report_raw(self.view.bins.html())
        self.report_plot(self.view.roc_plot.getPlotItem())
        self.report_plot(self.view.score_plot.getPlotItem())
