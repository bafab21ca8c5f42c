"""Import Events: files per class into an event store."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QFileDialog, QLineEdit, QSizePolicy
from Orange.misc.environ import cache_dir
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg, Output

from ..events.source import EventSource
from ..events.store import StoreSummary
from ..events.store.cache import CachedImport
from . import file_formats  # noqa: F401  (importing them registers them)
from .base import SeparationWidget, icon
from .controls.class_files_box import ClassFilesBox
from .tasks.importing import FileClass, Result, run_import
from .views.figures import FiguresView
from .workflow_paths import resolved_path, saved_path


class OWImportEvents(SeparationWidget):
    name = "Import Events"
    description = "Import ROOT, HDF5, Parquet or CSV files, listed per class, into an event store."
    keywords = "import events, melibea2sql, Write Database, root, hdf5, parquet, csv, duckdb, store"
    icon = icon("import-events")
    priority = 80

    class Outputs:
        source = Output("Event Source", EventSource)

    class Warning(SeparationWidget.Warning):
        waiting = Msg("{} of the listed files {} not in the store. Press Import.")

    class Information(SeparationWidget.Information):
        one_class = Msg("Add the files of a second class, or press Import to use just one.")
        columns = Msg("{} skipped or not used as features; see the list.")

    opening_size = (980, 0)
    settings_version = 1
    classes = Setting(
        [{"name": name, "paths": [], "table": ""} for name in ("gamma", "hadron")], schema_only=True
    )
    store = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.store_path = resolved_path(self, self.store) if self.store else None
        self.stored: StoreSummary | None = None
        self.boxes: list[ClassFilesBox] = []
        self._cached = CachedImport(Path(cache_dir(), "separation", "stores"))
        self._add_controls()
        self._add_views()
        for saved in self.classes:
            paths = [resolved_path(self, path) for path in saved["paths"]]
            self.add_class(FileClass(saved["name"], paths, saved.get("table", "")))
        self.settingsAboutToBePacked.connect(self._save_settings)
        self.refresh()

    def _add_controls(self) -> None:
        self._class_area = gui.vBox(self.controlArea)
        box = gui.vBox(self.controlArea, "Store")
        self.store_edit = QLineEdit(readOnly=True, placeholderText="Temporary, in the cache folder")
        box.layout().addWidget(self.store_edit)
        row = gui.hBox(box)
        gui.button(row, self, "Choose…", self._browse_store, autoDefault=False)
        self._temporary = gui.button(
            row, self, "Use Temporary", lambda: self.set_store(None), autoDefault=False
        )
        self._show_store()
        for text, callback in (("Add Class", self._add_new_class), ("Import", self.import_files)):
            gui.button(self.buttonsArea, self, text, callback, autoDefault=False)

    def _add_views(self) -> None:
        self.class_view = FiguresView(["Class", "Events", "Files", "Table"])
        gui.vBox(self.mainArea, "In the Store").layout().addWidget(self.class_view)
        self.column_view = FiguresView(["Column", "Status", "Because it"])
        self.column_view.setMinimumWidth(430)
        self.column_view.horizontalHeader().setMaximumSectionSize(
            30 * self.fontMetrics().averageCharWidth()
        )
        self.column_view.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        gui.vBox(self.mainArea, "Skipped and Lacking Columns").layout().addWidget(self.column_view)

    def add_class(self, listed: FileClass) -> ClassFilesBox:
        """Add the controls for a class."""
        box = ClassFilesBox(listed)
        box.changed.connect(self.refresh)
        box.removed.connect(lambda: self.remove_class(box))
        self.boxes.append(box)
        self._class_area.layout().addWidget(box)
        return box

    def _add_new_class(self) -> None:
        self.add_class(FileClass(f"class {len(self.boxes) + 1}")).name_edit.selectAll()
        self.boxes[-1].name_edit.setFocus(Qt.OtherFocusReason)

    def remove_class(self, box: ClassFilesBox) -> None:
        self.boxes.remove(box)
        box.hide()
        box.deleteLater()
        self.refresh()

    def _browse_store(self) -> None:
        chosen, _ = QFileDialog.getSaveFileName(
            self,
            "Choose a New or an Existing Store",
            str(self.store_path or resolved_path(self, "events.duckdb")),
            "Event stores (*.duckdb);;All files (*)",
            options=QFileDialog.DontConfirmOverwrite,
        )
        if chosen:
            self.set_store(Path(chosen))

    def set_store(self, path: Path | None) -> None:
        """Choose the store. None is a temporary one."""
        self.store_path = path
        self._show_store()
        self.refresh()

    def _show_store(self) -> None:
        self.store_edit.setText(str(self.store_path or ""))
        self._temporary.setEnabled(self.store_path is not None)

    def _save_settings(self) -> None:
        self.store = saved_path(self, self.store_path) if self.store_path else ""
        self.classes = [
            {"name": c.name, "paths": [saved_path(self, p) for p in c.paths], "table": c.table}
            for c in (box.listed for box in self.boxes)
        ]

    def refresh(self) -> None:
        """A temporary store follows the lists. A chosen one changes only when Import is pressed."""
        filled = sum(bool(box.listed.paths) for box in self.boxes)
        self._start(may_write=self.store_path is None and filled >= min(2, len(self.boxes)))

    def import_files(self) -> None:
        self._start(may_write=True)

    def _start(self, may_write: bool) -> None:
        self.reset()
        self.clear_outputs()
        classes, store = deepcopy([box.listed for box in self.boxes]), self.store_path
        if store or any(listed.paths for listed in classes):
            target = store or self._cached
            self.run(lambda job: run_import(classes, target, may_write, job))

    def clear_view(self) -> None:
        self.stored = None
        self.class_view.show_rows([])
        self.column_view.show_rows([])

    def on_partial_result(self, result: Any) -> None:
        if isinstance(result, StoreSummary):
            self._show_summary(result)
        else:
            for box, choices in zip(self.boxes, result, strict=False):
                box.offer_tables(choices)

    def on_done(self, result: Result) -> None:
        if result.waiting and self.store_path:
            self.Warning.waiting(f"{result.waiting:,}", "is" if result.waiting == 1 else "are")
        elif result.waiting:
            self.Information.one_class()
        if result.summary:
            self.show_notes([*result.summary.remarks, *result.warnings])
        self.Outputs.source.send(result.source)

    def _show_summary(self, summary: StoreSummary) -> None:
        self.stored = summary
        rows = []
        for label, count in summary.class_counts.items():
            tables = [table for table in summary.tables if table.label == label]
            names = list(dict.fromkeys(table.table for table in tables))
            shown = names[0] + f" and {len(names) - 1} more" * (len(names) > 1)
            rows.append([label, f"{count:,}", f"{summary.file_count(label):,}", shown])
        self.class_view.show_rows(rows)
        left_out = {"skipped": summary.skipped, "not a feature": summary.unusable}
        self.column_view.show_rows(
            [
                [name, status, reason]
                for status, reasons in (left_out | {"partly missing": summary.incomplete}).items()
                for name, reason in reasons.items()
            ]
        )
        if count := sum(map(len, left_out.values())):
            self.Information.columns("1 column is" if count == 1 else f"{count:,} columns are")

    def result_text(self) -> str:
        return str(self.stored or "")

    def send_report(self) -> None:
        self.report_facts([("Store", self.store_path or "temporary")])
        for view in (self.class_view, self.column_view):
            if view.rows:
                self.report_raw(view.html())
