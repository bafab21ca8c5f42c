import pickle
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from Orange.data import table_to_frame
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.separation import EventSource, import_events, simulate_showers
from orangecontrib.separation.widgets.oweventsource import OWEventSource


class TestEventSource(WidgetTest):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        frame = table_to_frame(simulate_showers(2000, 0), include_metas=True)
        self.frame = frame.astype({"class": str, "zenith": float}).assign(event_id=range(2000))
        self.path = self.folder / "events.parquet"
        self.frame.to_parquet(self.path, index=False)
        self.widget = self.create_widget(OWEventSource, stored_settings={"sample_size": 500})

    def output(self, name="sample", widget=None):
        widget = widget or self.widget
        self.process_events(lambda: widget.task is None, timeout=120_000)
        return self.get_output(getattr(widget.Outputs, name), widget)

    def test_a_file_works_with_the_defaults(self):
        self.widget.set_location(str(self.path))
        sample = self.output()
        assert sample.X.shape == (500, 13) and sample.domain.class_var.name == "class"
        assert list(sample.ids) == list(self.output("source").sample(500, 0).ids)
        ids = [set(self.output(name).ids) for name in ("sample", "validation", "test")]
        assert len(set.union(*ids)) == sum(map(len, ids))
        assert "'event_id' (identifiers)" in str(self.widget.Information.remarks)
        assert "gamma: " in self.widget.result_text()
        self.widget.send_report()
        self.widget.set_location("")
        assert self.output() is None and self.output("source") is None

    def test_roles_and_filter_are_restored_in_a_moved_folder(self):
        self.widget.row_filter = "size > 100"
        self.widget.set_location(str(self.path))
        self.output()
        for name, role in (("zenith", "meta"), ("event_id", "group"), ("dist", "weight")):
            self.widget.columns.assign([name], role)
        before = self.output()
        assert [meta.name for meta in before.domain.metas] == ["zenith", "event_id", "fold"]
        assert before.has_weights() and before.get_column("size").min() > 100
        with patch.object(OWEventSource, "workflowEnv", lambda _: {"basedir": str(self.folder)}):
            settings = self.widget.settingsHandler.pack_data(self.widget)
        (moved := self.folder / "moved é").mkdir()
        shutil.move(self.path, moved)
        with patch.object(OWEventSource, "workflowEnv", lambda _: {"basedir": str(moved)}):
            restored = self.create_widget(OWEventSource, stored_settings=settings)
        assert (self.output(widget=restored).X == before.X).all()

    def test_errors_withdraw_the_outputs_and_can_be_mended(self):
        self.widget.set_location(str(self.path))
        for text, message in (("size >", "ends too early"), ("class = 'gamma'", "only one class")):
            self.output()
            self.widget.row_filter = text
            self.widget.apply()
            assert self.output() is None and message in str(self.widget.Error.problem)
        self.widget.columns.assign(["class"], "ignore")
        assert self.output().domain.class_var is None
        assert not self.widget.Error.active

    def test_an_input_is_refined_and_its_sets_are_saved(self):
        for label, rows in self.frame.groupby("class"):
            rows.drop(columns="class").to_parquet(self.folder / f"{label}.parquet", index=False)
        files = {label: [self.folder / f"{label}.parquet"] for label in ("gamma", "hadron")}
        import_events(self.folder / "store.duckdb", files)
        self.widget.row_filter = "zenith < 30"
        source = EventSource(self.folder / "store.duckdb", row_filter="size > 100")
        self.send_signal(self.widget.Inputs.source, source)
        assert self.output("source").n_events == len(self.frame.query("zenith < 30 and size > 100"))
        saved = list(self.output("test").ids)
        self.widget.apply(new_set=("final", "test"))
        self.output()
        self.widget.controls.test_percent.setValue(0)
        assert list(self.output("test").ids) == saved
        assert "'final'" in self.widget.panel.event_sets.text()
        self.widget.reload()
        self.send_signal(self.widget.Inputs.source, None)
        assert self.output() is None and not self.widget.columns.roles

    def test_a_giveaway_is_pointed_out(self):
        leak = pd.factorize(self.frame["class"])[0] + self.frame["alpha"] / 100
        self.frame.assign(leak=leak).to_parquet(self.path, index=False)
        self.widget.set_location(str(self.path))
        self.output()
        assert "'leak' gives the label away" in str(self.widget.Warning.notes)

    def test_no_setting_holds_a_password(self):
        with patch.object(OWEventSource, "run"):
            self.widget.set_location("postgresql://me:s3cret@db.invalid/events")
            self.widget.set_password("s3cret too")
            settings = self.widget.settingsHandler.pack_data(self.widget)
            assert b"s3cret" not in pickle.dumps(settings)
            assert "s3cret" not in self.widget.panel.location.text()
            self.widget.set_location("postgresql://me@other.invalid/events")
            assert not self.widget._request(None, None).password
