"""A small read-only table of figures."""

from collections.abc import Sequence

import pandas as pd
from AnyQt.QtCore import QSize, Qt
from AnyQt.QtWidgets import QHeaderView, QSizePolicy, QTableView
from Orange.widgets.utils.itemmodels import PyTableModel

_MOST_ROWS_IN_VIEW = 6


class FiguresView(QTableView):
    """Shows rows of text, and is as high as they need."""

    def __init__(self, header: Sequence[str]) -> None:
        super().__init__(editTriggers=QTableView.NoEditTriggers, wordWrap=False)
        self.header: list[str] = list(header)
        self.rows: list[list[str]] = []
        self.setModel(PyTableModel(parent=self))
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignLeft | Qt.AlignVCenter)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeToContents)
        self.horizontalHeader().setResizeContentsPrecision(50)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Fixed)
        self.show_rows([])

    def show_rows(self, rows: list[list[str]]) -> None:
        """Replace the rows."""
        self.rows = rows
        self.model().wrap(rows or [[""] * len(self.header)])
        self.model().setHorizontalHeaderLabels(self.header)
        lines = max((cell.count("\n") for row in rows[:1] for cell in row), default=0) + 1
        self.verticalHeader().setDefaultSectionSize(lines * self.fontMetrics().lineSpacing() + 8)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        rows = min(self.model().rowCount(), _MOST_ROWS_IN_VIEW)
        frame = self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth()
        height = rows * self.verticalHeader().defaultSectionSize() + frame
        return QSize(400, height + self.horizontalScrollBar().sizeHint().height())

    def _frame(self) -> pd.DataFrame:
        header, *rows = ([c.replace("\n", " ") for c in row] for row in (self.header, *self.rows))
        return pd.DataFrame(rows, columns=header)

    def text(self, turned: bool = False) -> str:
        """The table as plain text; ``turned`` makes a line of each column."""
        if not self.rows:
            return ""
        frame = self._frame()
        return frame.T.to_string(header=False) if turned else frame.to_string(index=False)

    def html(self) -> str:
        """The table for a report, with its text escaped."""
        return self._frame().to_html(index=False, border=0)
