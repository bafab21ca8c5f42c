"""The Parameter Sweep widget."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from AnyQt.QtWidgets import QFileDialog
from Orange.base import Learner
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg, MultiInput, Output

from ..core.errors import InputError
from ..events.source import EventSource
from ..learners.cuts.defaults import first_domain
from ..learners.experiments.grid import parse_values, shared_grid
from ..learners.experiments.results import summarize_sweep
from ..learners.experiments.scores import AUC, MEASURES
from ..learners.experiments.sweeps import Sweep
from ..learners.experiments.trials import DONE
from .base import SeparationWidget, icon
from .controls.executor_box import DEFAULT_WHERE, ExecutorBox
from .controls.form import Form
from .controls.name_box import NameBox
from .controls.sweep_parameters import ParameterRows
from .tasks.sweep import run_sweep
from .views.sweep import SweepView
from .workflow_paths import path_from, resolved_path, saved_path


class OWParameterSweep(SeparationWidget):
    name = "Parameter Sweep"
    description = "Compare learners over parameters, sizes and folds, here or on a cluster."
    icon = icon("parameter-sweep")
    priority = 150
    keywords = "Optimize Parameters, Loop Parameters, grid search, learning curve, dask, slurm, pbs"
    graph_name = "view.plot.plotItem"
    opening_size = (960, 640)

    class Inputs:
        data = MultiInput("Data", Table, filter_none=True)
        source = MultiInput("Event Source", EventSource, filter_none=True, default=True)
        learners = MultiInput("Learners", Learner, filter_none=True)

    class Outputs:
        results = Output("Results", Table)
        best_learner = Output("Best Learner", Learner, dynamic=False)

    class Information(SeparationWidget.Information):
        resumed = Msg("{:,} of {:,} results came from the file.")
        stopped = Msg("Stopped. Resume keeps the results so far.")

    settings_version = 1
    parameters: list[list[str]] = Setting([], schema_only=True)
    sizes = Setting("", schema_only=True)
    folds = Setting(5)
    signal = Setting("", schema_only=True)
    best_by = Setting(AUC)
    store = Setting("", schema_only=True)
    where = Setting(DEFAULT_WHERE, schema_only=True)
    plot_measure = Setting(AUC)
    plot_across = Setting("", schema_only=True)
    plot_group = Setting("", schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[Table] = []
        self.sources: list[EventSource] = []
        self.learners: list[Learner] = []
        self.plan: Sweep | None = None
        self.results: Table | None = None
        # Without a file, this spares a changed sweep the jobs that it has already run.
        self._remembered: dict[str, Any] = {}
        self._add_controls()
        self.view = SweepView(self)
        self.mainArea.layout().addWidget(self.view)

    def _add_controls(self) -> None:
        self.parameter_rows = ParameterRows(self.parameters)
        self.parameter_rows.edited.connect(self._set_parameters)
        gui.vBox(self.controlArea, "Parameters").layout().addWidget(self.parameter_rows)

        changed = self.settings_changed
        form = Form(self, "Evaluation", changed)
        sizes = form.text("Training sizes", "sizes", "all events")
        sizes.setToolTip("Such as 1000, 5000, all. Each holds the smaller ones.")
        form.number("Folds or repeats", "folds", 1, 100)
        self.signal_box = form.add("Signal", NameBox(self, "signal", changed))
        form.choice("Best by", "best_by", MEASURES, self._send)

        row = gui.hBox(self.controlArea, "Store results in")
        gui.lineEdit(row, self, "store", callback=changed, placeholderText="no file")
        gui.button(row, self, "…", callback=self._browse, autoDefault=False, width=30)
        self.executor_box = ExecutorBox(self, self.commit.now)
        gui.rubber(self.controlArea)
        self.stop_button = gui.button(
            self.buttonsArea, self, "Stop", self._stop_or_resume, autoDefault=False, enabled=False
        )
        gui.auto_apply(self.buttonsArea, self, "auto_apply", commit=self.commit)

    @Inputs.data
    def set_data(self, index: int, data: Table) -> None:
        self.tables[index] = data

    @Inputs.data.insert
    def insert_data(self, index: int, data: Table) -> None:
        self.tables.insert(index, data)

    @Inputs.data.remove
    def remove_data(self, index: int) -> None:
        del self.tables[index]

    @Inputs.source
    def set_source(self, index: int, source: EventSource) -> None:
        self.sources[index] = source

    @Inputs.source.insert
    def insert_source(self, index: int, source: EventSource) -> None:
        self.sources.insert(index, source)

    @Inputs.source.remove
    def remove_source(self, index: int) -> None:
        del self.sources[index]

    @Inputs.learners
    def set_learner(self, index: int, learner: Learner) -> None:
        self.learners[index] = learner

    @Inputs.learners.insert
    def insert_learner(self, index: int, learner: Learner) -> None:
        self.learners.insert(index, learner)

    @Inputs.learners.remove
    def remove_learner(self, index: int) -> None:
        del self.learners[index]

    def handleNewSignals(self) -> None:
        self.parameter_rows.set_learners(self.learners)
        scanned = filter(None, (source.last_opened for source in self.sources))
        self.signal_box.offer_classes(first_domain(*self.tables, *scanned))
        self.commit.now()

    def settings_changed(self) -> None:
        self.commit.deferred()

    def _set_parameters(self, pairs: list[list[str]]) -> None:
        before, self.parameters = self.parameters, pairs
        if [pair for pair in before if pair[1]] != [pair for pair in pairs if pair[1]]:
            self.settings_changed()

    def _browse(self) -> None:
        chosen, _ = QFileDialog.getSaveFileName(
            self,
            "Store Results",
            str(resolved_path(self, self.store or "sweep.jsonl")),
            "Sweep results (*.jsonl)",
            options=QFileDialog.DontConfirmOverwrite,
        )
        if chosen:
            self.store = saved_path(self, Path(chosen))
            self.settings_changed()

    def workflowEnvChanged(self, key: str, value: Any, oldvalue: Any) -> None:
        """Keep to the same file when the workflow is saved in another folder."""
        if key == "basedir" and self.store:
            self.store = saved_path(self, path_from(oldvalue, self.store))

    def _plan(self) -> Callable[[], Sweep]:
        """What makes the sweep from the settings as they are now."""
        values: dict[str, list[Any]] = {}
        for name, text in self.parameters:
            if parsed := parse_values(text):
                values.setdefault(name, []).extend(parsed)
        sizes = [None if str(size).lower() == "all" else size for size in parse_values(self.sizes)]
        return partial(
            Sweep,
            [*self.tables, *self.sources],
            shared_grid(self.learners, values),
            sizes=sizes or None,
            folds=self.folds,
            signal=self.signal_box.users_choice(),
        )

    @gui.deferred
    def commit(self) -> None:
        self.reset()
        self.clear_outputs()
        if not (self.learners and (self.tables or self.sources)):
            return
        store = resolved_path(self, self.store) if self.store else self._remembered
        try:
            self.run(partial(run_sweep, self._plan(), self.executor_box.executor(), store))
        except InputError as error:
            self.fail(error)
        else:
            self._offer("Stop")

    def _offer(self, action: str | None) -> None:
        self.stop_button.setText(action or "Stop")
        self.stop_button.setEnabled(action is not None)

    def _stop_or_resume(self) -> None:
        if self.task is None:
            self.commit.now()
            return
        self.cancel()
        self.Information.stopped()
        self._offer("Resume")

    def clear_view(self) -> None:
        self.plan = self.results = None
        self.view.show_sweep(None, None)
        self._offer(None)

    def on_partial_result(self, result: tuple[Sweep, Table]) -> None:
        self.view.show_sweep(*result)

    def on_exception(self, ex: Exception) -> None:
        super().on_exception(ex)
        self._offer("Resume")

    def on_done(self, result: tuple[Sweep, Table]) -> None:
        plan, _ = self.plan, self.results = result
        self.view.show_sweep(*result)
        self._offer(None)
        self.show_notes(plan.notes)
        if self.store and plan.resumed:
            self.Information.resumed(plan.resumed, len(plan.trials))
        if not any(trial.state == DONE for trial in plan.trials):
            self.Warning.notes.clear()
            self.Error.problem(plan.notes[0])
        self.Outputs.results.send(self.results)
        self._send()

    def _best(self) -> Learner | None:
        return self.plan.best_learner(self.best_by) if self.plan else None

    def _send(self) -> None:
        best = self._best()
        self.view.show_best(best)
        self.Outputs.best_learner.send(best)

    def result_text(self) -> str:
        if self.results is None:
            return ""
        summary = summarize_sweep(self.results, self.best_by).rename(columns={"mean": self.best_by})
        table = summary.to_string(index=False, na_rep="", float_format="{:.7g}".format)
        return f"{table}\nBest: {self._best()}"

    def send_report(self) -> None:
        self.report_facts(
            [
                *((name, values) for name, values in self.parameters),
                ("Training sizes", self.sizes or "all events"),
                ("Folds or repeats", self.folds),
                ("Signal", self.signal_box.currentText()),
                ("Run on", self.executor_box.description()),
                (f"Best by {self.best_by}", self._best() or ""),
            ]
        )
        if self.results is not None:
            self.report_plot()
