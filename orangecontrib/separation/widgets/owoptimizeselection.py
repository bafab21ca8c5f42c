"""The Optimize Selection widget."""

from threading import Event

from Orange.base import Learner
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.errors import InputError
from ..core.search_scores import SCORES
from ..learners.binning.discretization import Discretization
from ..learners.binning.selection import METHODS, SelectionLearner
from ..learners.binning.selection_result import Selection
from .base import SeparationWidget, icon
from .controls.executor_box import DEFAULT_WHERE, ExecutorBox
from .controls.form import AUTOMATIC, LARGEST_SEED, Form
from .plots.search_trace import TracePlot
from .tasks.job import Job
from .views.text import text_label

_METHODS = {AUTOMATIC: None, **{method.capitalize(): method for method in METHODS}}
_SCORES = {AUTOMATIC: None, **{score.name: key for key, score in SCORES.items()}}


class OWOptimizeSelection(SeparationWidget):
    name = "Optimize Selection"
    description = "Search for the features, or the edges of bins, with which a learner scores best."
    icon = icon("optimize-selection")
    priority = 140
    keywords = (
        "optimize selection, forward selection, backward elimination, evolutionary, "
        "feature selection, wrapper, edges"
    )

    class Inputs:
        data = Input("Data", Table, default=True)
        base_learner = Input("Learner", Learner)
        candidates = Input("Candidates", Table)

    class Outputs:
        data = Output("Data", Table, explicit=True)
        selected = Output("Selected Candidates", Table, explicit=True)
        learner = Output("Learner", Learner, dynamic=False)
        trace = Output("Trace", Table, explicit=True)

    graph_name = "plot.plotItem"
    settings_version = 1

    method = Setting(AUTOMATIC, schema_only=True)
    score = Setting(AUTOMATIC, schema_only=True)
    speculative_rounds = Setting(1)
    population = Setting(5)
    generations = Setting(30)
    folds = Setting(5)
    unseen_percent = Setting(20)
    random_state = Setting(0)
    where = Setting(DEFAULT_WHERE, schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.candidates: Table | None = None
        self.base_learner: Learner | None = None
        self.learner: SelectionLearner | None = None
        self.selection: Selection | None = None
        self._stop = Event()

        form = Form(self, "Search", self.settings_changed)
        form.choice("Method", "method", _METHODS)
        form.number("Speculative rounds", "speculative_rounds", 0, 1000)
        form.number("Population", "population", 2, 1000)
        form.number("Generations", "generations", 1, 10_000)
        form = Form(self, "Scoring", self.settings_changed)
        form.choice("Score", "score", _SCORES)
        form.number("Folds", "folds", 2, 100)
        form.number("Unseen rows", "unseen_percent", 0, 90, 5, suffix=" %")
        form.number("Random seed", "random_state", 0, LARGEST_SEED)
        self.executor_box = ExecutorBox(self, lambda: self.commit.now())
        gui.rubber(self.controlArea)
        self.stop_button = gui.button(self.controlArea, self, "Stop", self.stop, autoDefault=False)
        self.stop_button.setToolTip("End the search, and keep the best so far")
        gui.auto_apply(self.buttonsArea, self, "auto_apply", commit=self.commit)
        self.plot = TracePlot()
        self.mainArea.layout().addWidget(self.plot, 1)
        self.summary = text_label(self.mainArea)
        self._enable_controls()
        self.clear_view()

    def _enable_controls(self) -> None:
        evolves = _METHODS[self.method] == "evolutionary"
        self.controls.speculative_rounds.setEnabled(not evolves)
        self.controls.population.setEnabled(evolves)
        self.controls.generations.setEnabled(evolves)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.base_learner
    def set_base_learner(self, learner: Learner | None) -> None:
        self.base_learner = learner

    @Inputs.candidates
    def set_candidates(self, candidates: Table | None) -> None:
        self.candidates = candidates

    def handleNewSignals(self) -> None:
        self.commit.now()

    def settings_changed(self) -> None:
        self._enable_controls()
        self.commit.deferred()

    def stop(self) -> None:
        """End the search, and keep the best so far."""
        self._stop.set()
        self.stop_button.setEnabled(False)

    def _create_learner(self, base_learner: Learner) -> SelectionLearner:
        learner = SelectionLearner(
            base_learner,
            None if self.candidates is None else Discretization.from_table(self.candidates),
            _METHODS[self.method],
            score=_SCORES[self.score],
            folds=self.folds,
            speculative_rounds=self.speculative_rounds,
            population=self.population,
            generations=self.generations,
            executor=self.executor_box.executor(),
            random_state=self.random_state,
        )
        searched = "selected features" if self.candidates is None else "searched bins"
        learner.name = f"{base_learner.name}, {searched}"
        return learner

    @gui.deferred
    def commit(self) -> None:
        self.reset()
        self.learner = None
        try:
            if self.base_learner is not None:
                self.learner = self._create_learner(self.base_learner)
        except InputError as error:
            self.fail(error)
        self.clear_outputs()
        learner, data, test_fraction = self.learner, self.data, self.unseen_percent / 100
        if learner is None or data is None:
            return
        stop = self._stop = Event()

        def task(job: Job) -> tuple[Selection, Table]:
            selection = learner.select(data, test_fraction, job, job.show, stop.is_set)
            return selection, selection(data)

        self.run(task)
        self.stop_button.setEnabled(True)
        self.summary.setText("Searching…")

    def clear_outputs(self) -> None:
        for output in (self.Outputs.data, self.Outputs.selected, self.Outputs.trace):
            output.send(None)
        self.Outputs.learner.send(self.learner)

    def clear_view(self) -> None:
        self.selection = None
        self.stop_button.setEnabled(False)
        self.plot.show_trace(None)
        self.summary.setText("Connect data and a learner; to select edges, candidates too.")

    def on_exception(self, ex: Exception) -> None:
        self.clear_view()
        super().on_exception(ex)

    def on_partial_result(self, trace: Table) -> None:
        self.plot.show_trace(trace)

    def on_done(self, result: tuple[Selection, Table]) -> None:
        selection, reduced = result
        self.selection = selection
        self.stop_button.setEnabled(False)
        self.plot.show_trace(selection.trace)
        self.summary.setText(self.result_text())
        self.show_notes(selection.notes)
        self.Outputs.data.send(reduced)
        if isinstance(selection.selected, Discretization):
            self.Outputs.selected.send(selection.selected.to_table())
        self.Outputs.trace.send(selection.trace)

    def result_text(self) -> str:
        """What was selected, and how it scores."""
        return "" if self.selection is None else str(self.selection)

    def send_report(self) -> None:
        facts = [
            ("Learner", self.base_learner or "none"),
            ("Method", self.learner.chosen_method if self.learner else self.method),
            ("Folds", self.folds),
            ("Unseen rows", f"{self.unseen_percent} %"),
            ("Run on", self.executor_box.description()),
        ]
        self.report_facts(facts, "Settings")
        if self.selection is not None:
            self.report_facts(self.selection.facts(), "Result")
            self.report_plot()
