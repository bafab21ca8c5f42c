"""The Event Source widget."""

from pathlib import Path
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QFileDialog, QInputDialog, QLabel
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.errors import InputError
from ..events.column_roles import IGNORE, ROLES
from ..events.locations import clean_location, is_server
from ..events.missing import parse_numbers
from ..events.source import EventSource
from .base import SeparationWidget, icon
from .controls.column_list import ColumnList
from .controls.source import SourceControls
from .tasks.source import Found, Request, Result, open_source
from .views.event_counts import counts_table
from .workflow_paths import resolved_path, saved_path


class OWEventSource(SeparationWidget):
    name = "Event Source"
    description = "Draw seeded samples and fixed held-out sets from a file, a store or a database."
    icon = icon("event-source")
    priority = 90
    keywords = (
        "event source, read database, stream database, sql, postgresql, mysql, sample, filter"
    )

    class Inputs:
        source = Input("Event Source", EventSource)

    class Outputs:
        source = Output("Event Source", EventSource)
        sample = Output("Sample", Table, default=True)
        validation = Output("Validation Data", Table)
        test = Output("Test Data", Table)

    class Information(SeparationWidget.Information):
        remarks = Msg("{}")

    opening_size = (900, 600)
    settings_version = 1
    #: A URL without password, or a path, which is relative if it is in the workflow's folder.
    location = Setting("", schema_only=True)
    table = Setting("", schema_only=True)
    roles: dict[str, str] = Setting({}, schema_only=True)
    row_filter = Setting("", schema_only=True)
    missing = Setting("", schema_only=True)
    test_percent = Setting(10, schema_only=True)
    validation_percent = Setting(10, schema_only=True)
    held_out_limit = Setting(200_000)
    sample_size = Setting(10_000)
    seed = Setting(0)
    equal_shares = Setting(False, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.given: EventSource | None = None
        self.result: Result | None = None
        self._address = self._password = ""
        self.panel = SourceControls(self)
        self.columns = ColumnList()
        self.columns.edited.connect(self.set_roles)
        self.counts = QLabel(textFormat=Qt.RichText)
        gui.vBox(self.mainArea, "Columns").layout().addWidget(self.columns)
        gui.vBox(self.mainArea, "Events").layout().addWidget(self.counts)
        self._open(self.location)
        self.settingsAboutToBePacked.connect(self._remember_location)

    def _remember_location(self) -> None:
        is_file = self._address and not is_server(self._address)
        self.location = saved_path(self, Path(self._address)) if is_file else self._address

    def _open(self, text: str) -> None:
        """A password in a URL leaves it here, before any setting can hold it."""
        try:
            self._address, password = clean_location(text) if text else ("", None)
        except InputError as error:
            self._address, self._password, self.location = "", "", ""
            self.reset()
            self.fail(error)
            return
        if text and "://" not in text:
            self._address = str(resolved_path(self, text))
        self._password = password or ""
        self._remember_location()
        self.panel.location.setText(self._address)
        self.reload()

    def set_location(self, text: str) -> None:
        """Open another file or server. What was chosen for the last one's columns is forgotten."""
        if text != self._address:
            if self._address:
                self.table, self.roles = "", {}
            self._open(text.strip())

    def browse(self) -> None:
        """Ask for a file."""
        start = resolved_path(self, "" if is_server(self._address) else self._address)
        if path := QFileDialog.getOpenFileName(self, "Open Events", str(start))[0]:
            self.set_location(path)

    def set_password(self, password: str) -> None:
        """Try a password for this server. If it works, it goes to the keyring."""
        self._password = password
        self.reload()

    def set_table(self, table: str) -> None:
        """Open another table, or the tables that match a pattern."""
        if table != self.table:
            self.table, self.roles = table, {}
            self.reload()

    def set_roles(self, roles: dict[str, str]) -> None:
        """Use the columns in these roles."""
        self.roles = roles
        self.apply()

    @Inputs.source
    def set_source(self, source: EventSource | None) -> None:
        self.given = source

    def handleNewSignals(self) -> None:
        self.reload()

    def ask_event_set(self, part: str) -> None:
        """Ask for a name, and save the test or validation events under it."""
        name, accepted = QInputDialog.getText(self, "Save Event Set", f"Name of the {part} set:")
        if accepted:
            self.apply(new_set=(name, part))

    def reload(self) -> None:
        """Read the table anew, since it may have other columns or rows."""
        self.columns.show_columns([])
        self.panel.show_tables([], self.table)
        self.panel.show_mode(self.given is not None, is_server(self._address))
        self.result = None
        self.apply()

    def clear_view(self) -> None:
        self.counts.setText("Choose a file or a server, or connect Import Events.")
        self.panel.show_event_sets(None)

    def apply(self, new_set: tuple[str, str] | None = None) -> None:
        """Start again with the present settings."""
        self.reset()
        last, self.result = self.result, None
        if self.given is None and not self._address:
            self.clear_outputs()
            return
        self.counts.setText("")
        try:
            request = self._request(last.source if last else None, new_set)
        except InputError as error:
            self.fail(error)
        else:
            self.run(lambda job: open_source(request, job))

    def _request(self, last: EventSource | None, new_set: tuple[str, str] | None) -> Request:
        keywords: dict[str, Any] = {
            "test_fraction": self.test_percent / 100,
            "validation_fraction": self.validation_percent / 100,
        }
        source = self.given or EventSource(self._address, self.table, password=self._password)
        if self.row_filter.strip():
            inherited = source.settings.row_filter
            both = f"({inherited}) and ({self.row_filter})"
            keywords["row_filter"] = both if inherited else self.row_filter
        if self.missing.strip():
            keywords["missing"] = [*source.settings.missing, *parse_numbers(self.missing)]
        is_input = self.given is not None
        password = None if is_input else self._password
        drawn = self.sample_size, self.seed, self.equal_shares, self.held_out_limit
        return Request(
            source, is_input, dict(self.roles), keywords, password, *drawn, last, new_set
        )

    def on_partial_result(self, found: Found) -> None:
        self.panel.show_tables(found.tables, self.table or found.table)
        if found.columns:
            self.columns.show_columns(found.columns)

    def on_done(self, result: Result) -> None:
        self.result = result
        self.columns.show_columns(result.columns)
        self.counts.setText(counts_table(result.counts, result.source.domain.class_var))
        self.panel.show_event_sets(result.event_sets)
        self.show_notes(result.warnings)
        self.Information.remarks("\n".join(result.remarks), shown=bool(result.remarks))
        self.Outputs.source.send(result.source)
        self.Outputs.sample.send(result.sample)
        self.Outputs.validation.send(result.validation if len(result.validation) else None)
        self.Outputs.test.send(result.test if len(result.test) else None)

    def result_text(self) -> str:
        """The number of events in each part."""
        return "\n".join(
            "{}: {:,} training, {:,} validation, {:,} test".format(label or "events", *counts)
            for label, counts in (self.result.counts.items() if self.result else ())
        )

    def send_report(self) -> None:
        if not self.result:
            return
        settings, roles = self.result.source.settings, self.columns.roles
        items = [
            ("Location", settings.location),
            ("Table", settings.table),
            ("Filter", settings.row_filter),
            ("Missing values", self.missing),
            *(
                (role.title(), ", ".join(name for name in roles if roles[name] == role))
                for role in ROLES
                if role != IGNORE
            ),
            ("Held out", f"{self.validation_percent} % validation, {self.test_percent} % test"),
            ("Event sets", ", ".join(self.result.event_sets or ())),
            ("Sample", f"{len(self.result.sample):,} events, seed {self.seed}"),
            ("Class shares", "equal" if self.equal_shares else "natural"),
        ]
        self.report_facts((name, text) for name, text in items if text)
        self.report_raw(self.counts.text())
