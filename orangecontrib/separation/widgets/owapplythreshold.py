"""The Apply Threshold widget."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import NamedTuple

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QFileDialog, QLabel
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output, OWWidget

from ..events.source import EventSource
from ..learners.cuts.applying import judge_source, judge_table
from ..learners.cuts.defaults import numeric_columns
from ..learners.cuts.threshold import Threshold, ThresholdModel
from ..learners.cuts.verdicts import Judge
from . import source_summary, threshold_summary  # noqa: F401
from .base import Job, SeparationWidget, icon
from .name_box import NameBox

_FORMATS = {"Parquet (*.parquet)": ".parquet", "CSV (*.csv)": ".csv"}


class _Done(NamedTuple):
    judge: Judge
    tables: tuple[Table | None, Table | None] | None = None
    written: Path | None = None


class OWApplyThreshold(SeparationWidget):
    name = "Apply Threshold"
    description = "Add a score and a verdict to every event, and select the signal."
    icon = icon("apply-threshold")
    priority = 60
    keywords = "apply threshold, apply model, cut, select, predict, gammaness, verdict"
    settings_version = 1
    want_main_area = False
    resizing_enabled = False

    class Inputs:
        data = Input("Data", Table)
        source = Input("Event Source", EventSource)
        threshold = Input("Threshold", Threshold)
        model = Input("Model", Model)

    class Outputs:
        data = Output("Data", Table, default=True)
        selected = Output("Selected Data", Table)

    class Information(OWWidget.Information):
        no_threshold = Msg("Connect a Threshold, or the Model from Recall Chooser.")
        source_unused = Msg("The outputs hold the Data; the Event Source can be written to a file.")

    score_column = Setting(None, schema_only=True)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.source: EventSource | None = None
        self.threshold: Threshold | None = None
        self.model: Model | None = None
        self.items: list[tuple[str, str]] = []
        self._outputs_pending = False
        self.score_box = NameBox(self, "score_column", self._settings_changed, "(automatic)")
        gui.vBox(self.controlArea, "Score Column").layout().addWidget(self.score_box)
        self.summary = QLabel(textFormat=Qt.PlainText, wordWrap=True, minimumWidth=340)
        gui.vBox(self.controlArea, "Result").layout().addWidget(self.summary)
        self.write_button = gui.button(
            self.controlArea, self, "Write Event Source to File…", self._ask_for_file
        )
        self.write_button.setAutoDefault(False)
        gui.auto_apply(self.buttonsArea, self, "auto_apply", commit=self.commit)
        self.commit.now()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.source
    def set_source(self, source: EventSource | None) -> None:
        self.source = source

    @Inputs.threshold
    def set_threshold(self, threshold: Threshold | None) -> None:
        self.threshold = threshold

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model = model

    def handleNewSignals(self) -> None:
        self.commit.now()

    def _settings_changed(self) -> None:
        self.commit.deferred()

    def _judging(self) -> Callable[[Table], Judge]:
        return partial(
            Judge.for_data, threshold=self.threshold, model=self.model, column=self.score_column
        )

    @gui.deferred
    def commit(self) -> None:
        self.reset()
        super().clear_outputs()
        data, source, judging = self.data, self.source, self._judging()
        self.score_box.offer([] if data is None else numeric_columns(data.domain))
        self.score_box.setEnabled(self.score_box.isEnabled() and self.model is None)
        has_cut = self.threshold is not None or isinstance(self.model, ThresholdModel)
        self.write_button.setEnabled(has_cut and source is not None)
        self._outputs_pending = has_cut and (data is not None or source is not None)
        if not self._outputs_pending:
            self.Information.no_threshold(shown=not has_cut and (data, source) != (None, None))
            return
        self.Information.source_unused(shown=data is not None and source is not None)
        self.run(partial(_tables, judging, data, source))

    def _ask_for_file(self) -> None:
        folder = self.workflowEnv().get("basedir", str(Path.home()))
        dialog = QFileDialog(self, "Write Events", folder, ";;".join(_FORMATS))
        dialog.setAcceptMode(QFileDialog.AcceptSave)
        dialog.setDefaultSuffix(".parquet")
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(_FORMATS[chosen]))
        if dialog.exec():
            self.write_to(Path(dialog.selectedFiles()[0]))

    def write_to(self, path: Path) -> None:
        """Stream all events of the source into a file. Only the user starts this."""
        data, source, judging = self.data, self.source, self._judging()
        pending = self._outputs_pending
        if source is None:
            return

        def write(job: Job) -> _Done:
            from ..learners.cuts.streaming import write_judged_source

            judge = judging(_first_rows(source))
            write_judged_source(judge, source, path, job)
            return _Done(
                judge, _tables(judging, data, source, job).tables if pending else None, path
            )

        self.reset()
        self.run(write)

    def clear_outputs(self) -> None:
        """They are emptied before each run, and a failed write takes nothing from them."""

    def clear_view(self) -> None:
        self.items = []
        self.summary.setText("No events are judged.")

    def on_done(self, done: _Done) -> None:
        judge = done.judge
        self.items = [("Cut", str(judge.threshold)), ("Scores", judge.origin)]
        self.items.append(("Result", str(judge.tally)))
        if done.written is not None:
            self.items.append(("Written to", done.written.name))
        self.summary.setText(self.result_text())
        self.show_notes(judge.tally.notes)
        if done.tables is not None:
            self._outputs_pending = False
            self.Outputs.data.send(done.tables[0])
            self.Outputs.selected.send(done.tables[1])

    def result_text(self) -> str:
        """The cut and how many events passed it, for ``orange-separation run``."""
        return "\n".join(f"{name}: {text}" for name, text in self.items)

    def send_report(self) -> None:
        self.report_items([(name, escape(text)) for name, text in self.items])


def _first_rows(source: EventSource) -> Table:
    return next(source.chunks(), Table.from_domain(source.domain))


def _tables(
    judging: Callable[[Table], Judge], data: Table | None, source: EventSource | None, job: Job
) -> _Done:
    if data is not None:
        judge = judging(data)
        return _Done(judge, judge_table(judge, data, job))
    assert source is not None
    judge = judging(_first_rows(source))
    return _Done(judge, judge_source(judge, source, job))
