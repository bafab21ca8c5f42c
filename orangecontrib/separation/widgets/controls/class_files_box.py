"""The controls for one class in Import Events: its name, its files and their table."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from AnyQt.QtCore import QSize, Qt, Signal
from AnyQt.QtGui import QDragEnterEvent, QDropEvent, QKeySequence, QPainter, QPaintEvent
from AnyQt.QtWidgets import (
    QAction,
    QComboBox,
    QFileDialog,
    QFormLayout,
    QGroupBox,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QToolButton,
)

from ...events.file_types import EXTENSIONS
from ..tasks.importing import FileClass

_PATTERNS = " ".join(f"*{ending}" for endings in EXTENSIONS.values() for ending in endings)
_FILTERS = f"Event files ({_PATTERNS});;All files (*)"


class _PathList(QListWidget):
    def sizeHint(self) -> QSize:
        return QSize(280, 4 * self.fontMetrics().lineSpacing())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            painter = QPainter(self.viewport())
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(self.viewport().rect(), Qt.AlignCenter, "Drop files or folders here")


class ClassFilesBox(QGroupBox):
    """Edits ``listed`` in place, and takes files and folders that are dropped on it."""

    changed = Signal()
    removed = Signal()

    def __init__(self, listed: FileClass) -> None:
        super().__init__(acceptDrops=True)
        self.listed = listed
        self.name_edit = QLineEdit(listed.name, editingFinished=self._edited)
        remove_class = QToolButton(text="×", toolTip="Remove this class", clicked=self.removed)
        self.view = _PathList(
            selectionMode=QListWidget.ExtendedSelection,
            textElideMode=Qt.ElideMiddle,
            horizontalScrollBarPolicy=Qt.ScrollBarAlwaysOff,
            uniformItemSizes=True,
        )
        delete = QAction(self.view, shortcut=QKeySequence.Delete, triggered=self.remove_selected)
        delete.setShortcutContext(Qt.WidgetShortcut)
        self.view.addAction(delete)
        self.table_combo = QComboBox(
            editable=True,
            insertPolicy=QComboBox.NoInsert,
            sizeAdjustPolicy=QComboBox.AdjustToMinimumContentsLengthWithIcon,
            minimumContentsLength=20,
            toolTip="The table in ROOT and HDF5 files. A pattern like tel_* stacks several.",
        )
        self.table_combo.setEditText(listed.table)
        self.table_combo.activated.connect(self._edited)
        self.table_combo.lineEdit().editingFinished.connect(self._edited)
        self.table_combo.lineEdit().setPlaceholderText("Automatic")

        heading, buttons = QHBoxLayout(), QHBoxLayout()
        heading.addWidget(self.name_edit)
        heading.addWidget(remove_class)
        for text, slot in (
            ("Add Files…", self._browse_files),
            ("Add Folder…", self._browse_folder),
            ("Remove", self.remove_selected),
        ):
            buttons.addWidget(QPushButton(text, autoDefault=False, clicked=slot))
        form = QFormLayout(self, fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        form.addRow("Class:", heading)
        form.addRow(self.view)
        form.addRow(buttons)
        form.addRow("Table:", self.table_combo)
        self._show_paths()

    def add_paths(self, paths: Iterable[str | Path]) -> None:
        """Add files and folders that are not listed yet."""
        self._set_paths([*self.listed.paths, *(Path(path).absolute() for path in paths)])

    def remove_selected(self) -> None:
        selected = {index.row() for index in self.view.selectedIndexes()}
        self._set_paths([path for at, path in enumerate(self.listed.paths) if at not in selected])

    def offer_tables(self, choices: list[str]) -> None:
        """Fill the table list, keeping what was chosen or is being typed."""
        text = self.table_combo.currentText()
        self.table_combo.clear()
        self.table_combo.addItems(choices)
        self.table_combo.setCurrentIndex(self.table_combo.findText(text))
        self.table_combo.setEditText(text)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.CopyAction)  # After a move, the sender would delete the files.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.CopyAction)
        event.accept()
        self.add_paths(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())

    def _set_paths(self, paths: list[Path]) -> None:
        paths = list(dict.fromkeys(paths))
        if paths != self.listed.paths:
            self.listed.paths = paths
            self._show_paths()
            self.changed.emit()

    def _show_paths(self) -> None:
        self.view.clear()
        for path in self.listed.paths:
            item = QListWidgetItem(path.name or str(path), self.view)
            item.setToolTip(f"<p style='white-space: pre'>{escape(str(path))}</p>")

    def _edited(self) -> None:
        edited = self.name_edit.text().strip(), self.table_combo.currentText().strip()
        if edited != (self.listed.name, self.listed.table):
            self.listed.name, self.listed.table = edited
            self.changed.emit()

    def _start_folder(self) -> str:
        return str(self.listed.paths[-1].parent) if self.listed.paths else ""

    def _browse_files(self) -> None:
        self.add_paths(
            QFileDialog.getOpenFileNames(self, "Add Files", self._start_folder(), _FILTERS)[0]
        )

    def _browse_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Add Folder", self._start_folder()):
            self.add_paths([folder])
