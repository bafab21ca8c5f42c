"""A searchable list of a table's columns, in which the user gives each a role."""

from collections.abc import Iterable, Sequence
from typing import Any

from AnyQt.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QSize,
    QSortFilterProxyModel,
    Qt,
    pyqtSignal,
)
from AnyQt.QtGui import QPalette
from AnyQt.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPushButton,
    QStyledItemDelegate,
    QTreeView,
    QVBoxLayout,
    QWidget,
)

from ...events.column_roles import IGNORE, ROLES, TARGET, WEIGHT
from ..tasks.source import Column

_HEADER = ("Column", "Type", "Role", "Left out as")
_ROLE = _HEADER.index("Role")
_ROOT = QModelIndex()


class _ColumnModel(QAbstractTableModel):
    columns: Sequence[Column] = ()

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:
        return len(_HEADER)

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        return _HEADER[section] if role == Qt.DisplayRole else None

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        column = self.columns[index.row()]
        if role == Qt.DisplayRole:
            return (column.name, column.kind, f"{column.role} ▾", column.remark)[index.column()]
        if role == Qt.ForegroundRole and column.role == IGNORE:
            faint = QApplication.palette().color(QPalette.Text)
            faint.setAlpha(140)
            return faint
        return None


class _Roomy(QStyledItemDelegate):
    def sizeHint(self, option: Any, index: QModelIndex) -> QSize:
        return super().sizeHint(option, index) + QSize(12, 4)


class ColumnList(QWidget):
    """``edited`` carries the roles of all columns, or none when the user asks for the defaults."""

    edited = pyqtSignal(dict)

    def __init__(self) -> None:
        super().__init__()
        self._model = _ColumnModel(self)
        self._shown = QSortFilterProxyModel(self, filterCaseSensitivity=Qt.CaseInsensitive)
        self._shown.setSourceModel(self._model)
        self.search = QLineEdit(placeholderText="Search columns", clearButtonEnabled=True)
        self.search.textChanged.connect(self._shown.setFilterFixedString)
        self.view = QTreeView(rootIsDecorated=False, uniformRowHeights=True)
        self.view.setModel(self._shown)
        self.view.setMinimumWidth(500)
        self.view.setItemDelegate(_Roomy(self.view))
        self.view.setSelectionMode(QTreeView.ExtendedSelection)
        self.view.header().setStretchLastSection(False)
        self.view.header().setSectionResizeMode(QHeaderView.ResizeToContents)
        self.view.header().setSectionResizeMode(0, QHeaderView.Stretch)
        self.view.header().setResizeContentsPrecision(100)
        self.view.clicked.connect(self._offer_roles)

        self.menu = QMenu(self)
        for role in ROLES:
            self.menu.addAction(role, lambda role=role: self.assign(self._selected(), role))
        choose = QPushButton("Set Role", autoDefault=False, toolTip="For all selected columns")
        choose.setMenu(self.menu)
        self.defaults = QPushButton("Default Roles", autoDefault=False)
        self.defaults.clicked.connect(lambda: self.edited.emit({}))

        top, layout = QHBoxLayout(), QVBoxLayout(self)
        for widget in (self.search, choose, self.defaults):
            top.addWidget(widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(top)
        layout.addWidget(self.view)

    @property
    def roles(self) -> dict[str, str]:
        """What is on view."""
        return {column.name: column.role for column in self._model.columns}

    def show_columns(self, columns: Sequence[Column]) -> None:
        """Replace the list. If the names are the same, the selection and the scrolling stay."""
        model = self._model
        if columns and [column.name for column in columns] == list(self.roles):
            model.columns = columns
            model.dataChanged.emit(model.index(0, 0), model.index(len(columns) - 1, _ROLE + 1))
        else:
            model.beginResetModel()
            model.columns = columns
            model.endResetModel()

    def assign(self, names: Iterable[str], role: str) -> None:
        """Give columns a role. A new target or weight displaces the old one."""
        single = role in (TARGET, WEIGHT)
        chosen = set([*names][:1] if single else names)
        if not chosen:
            return
        for column in self._model.columns:
            if column.name in chosen:
                column.role = role
            elif single and column.role == role:
                column.role = IGNORE
        self.show_columns(self._model.columns)
        self.edited.emit(self.roles)

    def _selected(self) -> list[str]:
        return [index.data() for index in self.view.selectionModel().selectedRows()]

    def _offer_roles(self, index: QModelIndex) -> None:
        if index.column() == _ROLE and not QApplication.keyboardModifiers():
            corner = self.view.visualRect(index).bottomLeft()
            self.menu.popup(self.view.viewport().mapToGlobal(corner))
