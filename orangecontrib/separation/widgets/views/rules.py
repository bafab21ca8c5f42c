"""The table in which rules are shown."""

from typing import Any

import numpy as np
from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QHeaderView, QTableView
from Orange.data import Table

_HEADER = ("Class", "Covered", "Accuracy", "If")
_CLASS, _COVERED, _ACCURACY, _IF = range(4)
_PADDING = 8


class _Rules(QAbstractTableModel):
    """Formats only the rows in sight: 1R makes tens of thousands of rules of a large table."""

    rules: Table | None = None

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if self.rules is None else len(self.rules)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(_HEADER)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        if orientation == Qt.Horizontal and role == Qt.DisplayRole:
            return _HEADER[section]
        return super().headerData(section, orientation, role)

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if self.rules is None:
            return None
        row, column, target = index.row(), index.column(), self.rules.domain.class_var
        if role == Qt.DisplayRole:
            covered, _, accuracy = self.rules.X[row]
            return (
                target.str_val(self.rules.Y[row]),
                f"{covered:,.1f}".removesuffix(".0"),
                "" if np.isnan(accuracy) else f"{100 * accuracy:.1f} %",
                self.rules.metas[row, 0],
            )[column]
        if role == Qt.DecorationRole and column == _CLASS:
            return QColor(*map(int, target.colors[int(self.rules.Y[row])]))
        if role == Qt.TextAlignmentRole and column in (_COVERED, _ACCURACY):
            return Qt.AlignRight | Qt.AlignVCenter
        return None


class RulesView(QTableView):
    """Shows the table that ``RulesModel.to_table`` returns."""

    def __init__(self) -> None:
        super().__init__(alternatingRowColors=True, showGrid=False)
        self._rules = _Rules(self)
        self.setModel(self._rules)
        self.setMinimumWidth(520)
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setTextElideMode(Qt.ElideNone)
        header = self.horizontalHeader()
        header.setResizeContentsPrecision(50)
        header.setSectionResizeMode(QHeaderView.Fixed)
        header.setStretchLastSection(True)
        header.setDefaultAlignment(Qt.AlignLeft | Qt.AlignVCenter)
        self.verticalScrollBar().valueChanged.connect(self._fit_rows)
        header.sectionResized.connect(self._fit_rows)

    def set_rules(self, rules: Table | None) -> None:
        self._rules.beginResetModel()
        self._rules.rules = rules
        self._rules.endResetModel()
        for column in range(_IF):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, self.columnWidth(column) + _PADDING)
        self._fit_rows()

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Give the rows in sight the height that their wrapped conditions need."""
        first = max(0, self.rowAt(0))
        in_sight = self.height() // self.fontMetrics().height() + 1
        for row in range(first, min(first + in_sight, self._rules.rowCount())):
            self.setRowHeight(row, self.sizeHintForRow(row) + _PADDING)
