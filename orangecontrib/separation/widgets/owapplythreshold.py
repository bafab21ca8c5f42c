"""The Apply Threshold widget."""

from functools import partial
from pathlib import Path

from AnyQt.QtWidgets import QFileDialog
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..events.source import EventSource
from ..learners.cuts.defaults import numeric_columns
from ..learners.cuts.threshold import Threshold, ThresholdModel
from ..learners.cuts.verdicts import Judge
from .base import SeparationWidget, icon
from .controls.name_box import NameBox
from .tasks.applying import Applying, Done
from .views.text import text_label
from .workflow_paths import resolved_path

_FORMATS = {"Parquet (*.parquet)": ".parquet", "CSV (*.csv)": ".csv"}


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
        source = Input("Event Source", EventSource, default=True)
        threshold = Input("Threshold", Threshold)
        model = Input("Model", Model)

    class Outputs:
        data = Output("Data", Table, default=True)
        selected = Output("Selected Data", Table)

    class Information(SeparationWidget.Information):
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
        self.summary = text_label(gui.vBox(self.controlArea, "Result"))
        self.summary.setMinimumWidth(340)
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

    def _applying(self) -> Applying:
        judge_for = partial(
            Judge.for_data, threshold=self.threshold, model=self.model, column=self.score_column
        )
        return Applying(judge_for, self.data, self.source)

    @gui.deferred
    def commit(self) -> None:
        self.reset()
        super().clear_outputs()
        data, source = self.data, self.source
        self.score_box.offer([] if data is None else numeric_columns(data.domain))
        self.score_box.setEnabled(self.score_box.isEnabled() and self.model is None)
        has_cut = self.threshold is not None or isinstance(self.model, ThresholdModel)
        self.write_button.setEnabled(has_cut and source is not None)
        self._outputs_pending = has_cut and (data is not None or source is not None)
        if not self._outputs_pending:
            self.Information.no_threshold(shown=not has_cut and (data, source) != (None, None))
            return
        self.Information.source_unused(shown=data is not None and source is not None)
        self.run(self._applying().tables)

    def _ask_for_file(self) -> None:
        folder = str(resolved_path(self, ""))
        dialog = QFileDialog(self, "Write Events", folder, ";;".join(_FORMATS))
        dialog.setAcceptMode(QFileDialog.AcceptSave)
        dialog.setDefaultSuffix(".parquet")
        dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(_FORMATS[chosen]))
        if dialog.exec():
            self.write_to(Path(dialog.selectedFiles()[0]))

    def write_to(self, path: Path) -> None:
        """Stream all events of the source into a file. Only the user starts this."""
        self.reset()
        self.run(partial(self._applying().write, path, self._outputs_pending))

    def clear_outputs(self) -> None:
        """They are emptied before each run, and a failed write takes nothing from them."""

    def clear_view(self) -> None:
        self.items = []
        self.summary.setText("No events are judged.")

    def on_done(self, done: Done) -> None:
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
        self.report_facts(self.items)
