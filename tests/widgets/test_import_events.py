import os
import shutil
import time
from pathlib import Path
from unittest.mock import patch

import h5py
import numpy as np
import pandas as pd
import pytest
import uproot
from AnyQt.QtCore import QMimeData, QPointF, Qt, QUrl
from AnyQt.QtGui import QDropEvent
from Orange.data import Table
from Orange.data.io import CSVReader, FileFormat
from Orange.widgets.data.owfile import OWFile
from Orange.widgets.tests import base
from orangewidget.utils.filedialogs import RecentPath

from orangecontrib.separation import EventSource, InputError, import_events
from orangecontrib.separation.widgets import owimportevents
from orangecontrib.separation.widgets.owimportevents import OWImportEvents

WAIT = 300_000


def events(n, seed, **more):
    random = np.random.default_rng(seed)
    return pd.DataFrame({"width": random.normal(size=n), "length": random.normal(size=n), **more})


class FolderTest(base.WidgetTest):
    __test__ = False

    @pytest.fixture(autouse=True)
    def _folders(self, tmp_path, monkeypatch):
        self.folder, self.cache = tmp_path / "my nuit é", tmp_path / "cache"
        monkeypatch.setattr(owimportevents, "cache_dir", lambda: str(self.cache))
        (self.folder / "gammas").mkdir(parents=True)
        for seed in (1, 2):
            events(50, seed, energy=1.0).to_parquet(self.folder / "gammas" / f"{seed}.parquet")
        events(70, 3).to_csv(self.folder / "hadrons.csv", index=False)


class TestImportEvents(FolderTest):
    __test__ = True

    def setUp(self):
        self.widget = self.create_widget(OWImportEvents)

    def opened(self, store="", folder=None, hadrons="hadrons.csv"):
        classes = [
            {"name": "gamma", "paths": ["gammas"], "table": ""},
            {"name": "hadron", "paths": [hadrons], "table": ""},
        ]
        return self.create_widget(
            OWImportEvents,
            stored_settings={"classes": classes, "store": store},
            env={"basedir": str(folder or self.folder)},
        )

    def source(self, widget):
        self.wait_until_finished(widget, WAIT)
        return self.get_output(widget.Outputs.source, widget, WAIT)

    def stores(self):
        return list(self.cache.rglob("*.duckdb"))

    def drop(self, box, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        event = QDropEvent(QPointF(5, 5), Qt.MoveAction, data, Qt.LeftButton, Qt.NoModifier)
        box.dropEvent(event)

    def test_an_error_after_the_import_is_shown(self):
        with patch.object(EventSource, "opened", side_effect=InputError("Unreadable.")):
            widget = self.opened()
            assert self.source(widget) is None
        assert str(widget.Error.problem) == "Unreadable."

    def test_dropped_files_become_a_source(self):
        widget = self.widget
        self.drop(widget.boxes[0], self.folder / "gammas")
        assert self.source(widget) is None
        assert widget.Information.one_class.is_shown()
        self.drop(widget.boxes[1], self.folder / "hadrons.csv")
        source = self.source(widget)
        assert source.n_events == 170
        assert [variable.name for variable in source.domain.attributes] == ["width", "length"]
        assert [row[:3] for row in widget.class_view.rows] == [
            ["gamma", "100", "2"],
            ["hadron", "70", "1"],
        ]
        assert widget.column_view.rows == [
            ["energy", "not a feature", "is lacking in class 'hadron'"]
        ]
        widget.send_report()
        assert "energy" in widget.report_html
        assert "100 events" in widget.result_text()

    def test_a_workflow_imports_into_the_cache_and_writes_nothing_beside_itself(self):
        before = sorted(self.folder.rglob("*"))
        assert self.source(self.opened()).n_events == 170
        (store,) = self.stores()
        written = store.stat().st_mtime_ns
        assert self.source(self.opened()).n_events == 170
        assert store.stat().st_mtime_ns == written
        assert sorted(self.folder.rglob("*")) == before

    def test_a_named_store_is_written_only_when_import_is_pressed(self):
        widget = self.opened("store.duckdb")
        assert self.source(widget) is None
        assert widget.Warning.waiting.is_shown()
        assert not (self.folder / "store.duckdb").exists()
        widget.import_files()
        assert self.source(widget).n_events == 170
        assert not widget.Warning.waiting.is_shown()

    def test_opening_leaves_an_existing_store_as_it_is(self):
        store = self.folder / "store.duckdb"
        import_events(store, {"gamma": self.folder / "gammas" / "1.parquet"})
        with pytest.warns(UserWarning, match="energy"):
            import_events(store, {"hadron": self.folder / "hadrons.csv"})
        before = store.read_bytes()
        widget = self.opened("store.duckdb")
        assert self.source(widget).n_events == 120
        assert "1 of the listed files is" in str(widget.Warning.waiting)
        assert store.read_bytes() == before

    def test_the_temporary_store_follows_the_lists_and_old_ones_go(self):
        forgotten = self.cache / "separation" / "stores" / "forgotten"
        forgotten.mkdir(parents=True)
        os.utime(forgotten, (time.time() - 100 * 86_400,) * 2)
        widget = self.opened()
        self.source(widget)
        widget.boxes[1].name_edit.setText("proton")
        widget.boxes[1].name_edit.editingFinished.emit()
        assert self.source(widget).domain.class_var.values == ("gamma", "proton")
        assert len(self.stores()) == 1
        assert not forgotten.exists()
        for box in widget.boxes:
            box.view.selectAll()
            box.remove_selected()
        assert self.source(widget) is None
        assert not widget.class_view.rows

    def test_a_moved_folder_still_works(self):
        widget = self.opened()
        self.source(widget)
        settings = widget.settingsHandler.pack_data(widget)
        assert settings["classes"][0]["paths"] == ["gammas"]
        moved = shutil.move(self.folder, self.folder.with_name("moved"))
        assert self.source(self.opened(folder=moved)).n_events == 170

    def test_a_bad_file_is_named_and_nothing_is_sent(self):
        (self.folder / "bad.root").write_text("no ROOT file")
        widget = self.opened(hadrons="bad.root")
        assert self.source(widget) is None
        assert "bad.root" in str(widget.Error.problem)

    def test_a_tree_per_class(self):
        with uproot.recreate(self.folder / "both.root") as file:
            file["TreeS"], file["TreeB"] = events(30, 1), events(40, 2)
        widget = self.widget
        for box in widget.boxes:
            box.add_paths([self.folder / "both.root"])
        assert self.source(widget) is None
        assert "TreeS" in str(widget.Error.problem)
        for box, tree in zip(widget.boxes, ("TreeS", "TreeB"), strict=True):
            box.table_combo.setCurrentIndex(box.table_combo.findText(tree))
            box.table_combo.activated.emit(box.table_combo.currentIndex())
        assert self.source(widget).n_events == 70


class TestFileWidget(FolderTest):
    __test__ = True

    def opened(self, path):
        settings = {"recent_paths": [RecentPath(str(path), None, None)]}
        widget = self.create_widget(OWFile, stored_settings=settings)
        widget.load_data()
        return widget

    def test_tables_are_sheets(self):
        with h5py.File(self.folder / "a.h5", "w") as file:
            file["config/x"], file["events/x"] = np.arange(2.0), np.arange(5.0)
        widget = self.opened(self.folder / "a.h5")
        assert len(self.get_output(widget.Outputs.data, widget)) == 5
        widget.sheet_combo.setCurrentIndex(widget.sheet_combo.findText("config"))
        widget.select_sheet()
        assert len(self.get_output(widget.Outputs.data, widget)) == 2

    def test_the_cause_of_an_error_is_shown(self):
        Path(self.folder, "a.parquet").write_text("something else")
        assert "truncated" in str(self.opened(self.folder / "a.parquet").Error.unknown)

    def test_scripts_read_parquet_and_orange_keeps_csv(self):
        assert len(Table(str(self.folder / "gammas" / "1.parquet"))) == 50
        assert FileFormat.readers[".csv"] is CSVReader
