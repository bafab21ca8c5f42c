"""The table of a sweep's jobs."""

from html import escape
from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QTableView

from ...learners.experiments.results import DATA, ERROR, FOLD, LEARNER, SIZE, STATUS
from ...learners.experiments.scores import AUC, FIT_TIME
from ...learners.experiments.sweeps import Sweep
from ...learners.experiments.trials import FAILED, RUNNING
from ..plots.base import ACCENT

PARAMETERS = "Parameters"
_COLOURS = {RUNNING: ACCENT, FAILED: QColor(225, 65, 65)}
_FORMATS = {SIZE: "{:,}", FOLD: "{}", AUC: "{:.4f}", FIT_TIME: "{:.3f} s"}
_ROOT = QModelIndex()


class JobModel(QAbstractTableModel):
    """Reads the trials as they are now, so a redraw is all that an update takes."""

    columns = (STATUS, DATA, LEARNER, PARAMETERS, SIZE, FOLD, AUC, FIT_TIME, ERROR)
    plan: Sweep | None = None

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:
        return len(self.plan.trials) if self.plan and not parent.isValid() else 0

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        if orientation == Qt.Horizontal and role == Qt.DisplayRole:
            return self.columns[section]
        return None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if self.plan is None:
            return None
        trial, column = self.plan.trials[index.row()], self.columns[index.column()]
        if role in (Qt.DisplayRole, Qt.ToolTipRole):
            cells = self.plan.row(trial) | {PARAMETERS: self.plan.settings[trial.setting].values}
            value = cells.get(column)
            text = "" if value is None else _FORMATS.get(column, "{}").format(value)
            return text if role == Qt.DisplayRole else f"<p>{escape(trial.error or text)}</p>"
        if role == Qt.ForegroundRole and column in (STATUS, ERROR):
            return _COLOURS.get(trial.state)
        return None


class JobTable(QTableView):
    """Each job as waiting, running, done or failed with its error."""

    def __init__(self) -> None:
        super().__init__(showGrid=False, alternatingRowColors=True, wordWrap=False)
        self.jobs = JobModel(self)
        self.setModel(self.jobs)
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignLeft)
        self.show_plan(None)

    def show_plan(self, plan: Sweep | None) -> None:
        """Show a sweep, or what has changed in the one that is shown."""
        if plan is None or plan is not self.jobs.plan:
            self.jobs.beginResetModel()
            self.jobs.plan = plan
            self.jobs.endResetModel()
        shown = {
            DATA: plan and len(plan.data_sets) > 1,
            PARAMETERS: plan and any(setting.parameters for setting in plan.settings),
            ERROR: plan and any(trial.state == FAILED for trial in plan.trials),
        }
        for name, wanted in shown.items():
            self.setColumnHidden(self.jobs.columns.index(name), not wanted)
        self.resizeColumnsToContents()
        self.viewport().update()
