"""The rows in which the user lists the parameters to sweep and their values."""

from collections.abc import Sequence
from typing import Any

from AnyQt.QtCore import pyqtSignal
from AnyQt.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget
from Orange.base import Learner

from ...learners.experiments.parameters import parameters_of

_TYPEABLE = (bool, int, float, str, tuple, type(None))
_NOT_OFFERED = {"preprocessors", "executor", "base_learner", "verbose", "n_jobs"}
_TIP = "Values such as 10, 30, 100 or 1..5 or True, False. None is the automatic choice."


class _Row(QWidget):
    def __init__(self, name: str, values: str) -> None:
        super().__init__()
        self.parameter = QComboBox(minimumContentsLength=11)
        self.parameter.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.parameter.addItem(name)
        self.values = QLineEdit(values, toolTip=_TIP)
        self.remove = QPushButton("×", autoDefault=False, maximumWidth=24, toolTip="Remove")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for control in (self.parameter, self.values, self.remove):
            layout.addWidget(control)

    def offer(self, current: dict[str, Any]) -> None:
        """List the parameters, and keep the chosen one even if no learner has it now."""
        chosen = self.parameter.currentText()
        self.parameter.clear()
        self.parameter.addItems(list(dict.fromkeys([*current, chosen])))
        self.parameter.setCurrentText(chosen)
        self.parameter.setToolTip(chosen if chosen in current else "")
        view = self.parameter.view()
        view.setMinimumWidth(view.sizeHintForColumn(0) + 30)
        self.values.setPlaceholderText(f"now {current[chosen]}" if chosen in current else "")


class ParameterRows(QWidget):
    """Emits ``edited`` with a [name, values as text] pair for each row."""

    edited = pyqtSignal(list)

    def __init__(self, pairs: Sequence[Sequence[str]]) -> None:
        super().__init__()
        self.rows: list[_Row] = []
        self._current: dict[str, Any] = {}
        self.add_button = QPushButton("Add Parameter", autoDefault=False, enabled=False)
        self.add_button.clicked.connect(self._add_unused)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addWidget(self.add_button)
        for name, values in pairs:
            self._add(name, values)

    def set_learners(self, learners: Sequence[Learner]) -> None:
        """Offer the parameters of these learners that can be typed."""
        self._current = {}
        for learner in learners:
            for name, value in parameters_of(learner).items():
                if isinstance(value, _TYPEABLE) and name.rpartition(".")[2] not in _NOT_OFFERED:
                    self._current.setdefault(name, value)
        self._refresh()

    def _unused(self) -> list[str]:
        used = {row.parameter.currentText() for row in self.rows}
        return [name for name in self._current if name not in used]

    def _refresh(self) -> None:
        for row in self.rows:
            row.offer(self._current)
        self.add_button.setEnabled(bool(self._unused()))

    def _add(self, name: str, values: str) -> None:
        row = _Row(name, values)
        row.parameter.activated.connect(self._emit)
        row.values.editingFinished.connect(self._emit)
        row.remove.clicked.connect(lambda: self._remove(row))
        self._layout.insertWidget(len(self.rows), row)
        self.rows.append(row)

    def _add_unused(self) -> None:
        self._add(self._unused()[0], "")
        self.rows[-1].values.setFocus()
        self._emit()

    def _remove(self, row: _Row) -> None:
        self.rows.remove(row)
        row.hide()
        row.deleteLater()
        self._emit()

    def _emit(self) -> None:
        self._refresh()
        self.edited.emit([[row.parameter.currentText(), row.values.text()] for row in self.rows])
