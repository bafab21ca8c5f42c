"""The controls of the Event Source widget."""

from typing import TYPE_CHECKING

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QComboBox, QLabel, QLineEdit, QMenu
from Orange.widgets import gui

from ...core.errors import quoted
from ...events.index import PART_NAMES
from .form import LARGEST_SEED, Form

if TYPE_CHECKING:
    from ..oweventsource import OWEventSource

_MOST_EVENTS = 100_000_000


class SourceControls:
    """Fills the widget's control area, and hands what the user does to the widget."""

    def __init__(self, widget: "OWEventSource") -> None:
        self._widget = widget
        self._add_place()

        form = Form(widget, "Rows", widget.apply)
        form.text("Filter", "row_filter", "size > 100 and zenith < 30")
        form.text("Missing", "missing", "numbers such as -999")

        form = Form(widget, "Held out", widget.apply)
        form.number("Validation", "validation_percent", 0, 49, suffix=" %")
        form.number("Test", "test_percent", 0, 50, suffix=" %")
        form.number("Send at most", "held_out_limit", 100, _MOST_EVENTS, 50_000)
        self.save = gui.button(None, widget, "Save as Event Set", autoDefault=False)
        self.save.setToolTip("Keep a set held out in the store, whatever the later settings")
        menu = QMenu(self.save)
        for part in PART_NAMES[1:]:
            menu.addAction(f"{part.title()} Events…", lambda part=part: widget.ask_event_set(part))
        self.save.setMenu(menu)
        self.event_sets = QLabel(textFormat=Qt.PlainText, wordWrap=True, visible=False)
        form.add("", self.save)
        form.add("", self.event_sets)

        form = Form(widget, "Sample", widget.apply)
        form.number("Events", "sample_size", 1, _MOST_EVENTS, 1000)
        form.number("Seed", "seed", 0, LARGEST_SEED)
        form.check("Equal class shares", "equal_shares")
        gui.rubber(widget.controlArea)

    def _add_place(self) -> None:
        widget, form = self._widget, Form(self._widget, "Source")
        self._place = form.box
        self.location = QLineEdit(placeholderText="A file, or postgresql://user@host/database")
        self.location.setMinimumWidth(300)
        self.location.editingFinished.connect(lambda: widget.set_location(self.location.text()))
        buttons = gui.hBox(None)
        gui.button(buttons, widget, "Browse…", callback=widget.browse, autoDefault=False)
        gui.button(buttons, widget, "Reload", callback=widget.reload, autoDefault=False)
        self.password = QLineEdit(echoMode=QLineEdit.Password, placeholderText="from the keyring")
        self.password.editingFinished.connect(self._enter_password)
        self.tables = QComboBox(editable=True, insertPolicy=QComboBox.NoInsert)
        self.tables.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.tables.textActivated.connect(self._choose_table)
        self.tables.lineEdit().editingFinished.connect(self._choose_table)
        self._table_shown = ""
        form.add("", self.location)
        form.add("", buttons)
        form.add("Password", self.password)
        form.add("Table", self.tables)

    def _enter_password(self) -> None:
        if password := self.password.text():
            self.password.clear()
            self._widget.set_password(password)

    def _choose_table(self) -> None:
        if self.tables.currentText() != self._table_shown:
            self._widget.set_table(self.tables.currentText())

    def show_mode(self, has_input: bool, is_server: bool) -> None:
        """An input takes the place of the location. Only a server needs a password."""
        self._place.setEnabled(not has_input)
        self._place.setTitle("Source: the input" if has_input else "Source")
        self.password.setEnabled(is_server)

    def show_tables(self, tables: list[str], current: str | None) -> None:
        """Offer the tables."""
        self._table_shown = current or ""
        self.tables.clear()
        self.tables.addItems(tables)
        self.tables.setCurrentIndex(self.tables.findText(self._table_shown))
        self.tables.setEditText(self._table_shown)

    def show_event_sets(self, names: list[str] | None) -> None:
        """List a store's sets. None means that the source is no store."""
        self.save.setEnabled(names is not None)
        self.event_sets.setVisible(bool(names))
        self.event_sets.setText(f"Also held out: {quoted(names or ())}")
