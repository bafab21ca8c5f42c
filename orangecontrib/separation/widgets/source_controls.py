"""The controls of the Event Source widget."""

from html import escape
from typing import TYPE_CHECKING

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QComboBox, QFormLayout, QLabel, QLineEdit, QMenu, QWidget
from Orange.data import DiscreteVariable
from Orange.widgets import gui

from ..core.errors import quoted
from ..events.index import PART_NAMES

if TYPE_CHECKING:
    from .oweventsource import OWEventSource

_MOST_EVENTS = 100_000_000
_MOST_CLASSES_SHOWN = 8


class SourceControls:
    """Fills the widget's control area, and hands what the user does to the widget."""

    def __init__(self, widget: "OWEventSource") -> None:
        self._widget = widget
        self._add_place()

        form = self._form("Rows")
        for label, name, example in (
            ("Filter:", "row_filter", "size > 100 and zenith < 30"),
            ("Missing:", "missing", "numbers such as -999"),
        ):
            edit = gui.lineEdit(None, widget, name, callback=self._apply, placeholderText=example)
            form.addRow(label, edit)

        form = self._form("Held out")
        form.addRow("Validation:", self._spin("validation_percent", 0, 49, suffix=" %"))
        form.addRow("Test:", self._spin("test_percent", 0, 50, suffix=" %"))
        form.addRow("Send at most:", self._spin("held_out_limit", 100, _MOST_EVENTS, 50_000))
        self.save = gui.button(None, widget, "Save as Event Set", autoDefault=False)
        self.save.setToolTip("Keep a set held out in the store, whatever the later settings")
        menu = QMenu(self.save)
        for part in PART_NAMES[1:]:
            menu.addAction(
                f"{part.title()} Events...", lambda part=part: widget.ask_event_set(part)
            )
        self.save.setMenu(menu)
        self.event_sets = QLabel(textFormat=Qt.PlainText, wordWrap=True, visible=False)
        form.addRow(self.save)
        form.addRow(self.event_sets)

        form = self._form("Sample")
        form.addRow("Events:", self._spin("sample_size", 1, _MOST_EVENTS, 1000))
        form.addRow("Seed:", self._spin("seed", 0, 2**31 - 1))
        form.addRow(
            gui.checkBox(None, widget, "equal_shares", "Equal class shares", callback=self._apply)
        )
        gui.rubber(widget.controlArea)

    def _add_place(self) -> None:
        widget, form = self._widget, self._form("Source")
        self._place = form.parentWidget()
        self.location = QLineEdit(placeholderText="A file, or postgresql://user@host/database")
        self.location.setMinimumWidth(300)
        self.location.editingFinished.connect(lambda: widget.set_location(self.location.text()))
        buttons = gui.hBox(None)
        gui.button(buttons, widget, "Browse...", callback=widget.browse, autoDefault=False)
        gui.button(buttons, widget, "Reload", callback=widget.reload, autoDefault=False)
        self.password = QLineEdit(echoMode=QLineEdit.Password, placeholderText="from the keyring")
        self.password.editingFinished.connect(self._enter_password)
        self.tables = QComboBox(editable=True, insertPolicy=QComboBox.NoInsert)
        self.tables.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.tables.textActivated.connect(self._choose_table)
        self.tables.lineEdit().editingFinished.connect(self._choose_table)
        self._table_shown = ""
        form.addRow(self.location)
        form.addRow(buttons)
        form.addRow("Password:", self.password)
        form.addRow("Table:", self.tables)

    def _form(self, title: str) -> QFormLayout:
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(self._widget.controlArea, title, orientation=form)
        return form

    def _spin(self, name: str, least: int, most: int, step: int = 1, suffix: str = "") -> QWidget:
        spin = gui.spin(None, self._widget, name, least, most, step, callback=self._apply)
        spin.setSuffix(suffix)
        spin.setAlignment(Qt.AlignRight)
        spin.setKeyboardTracking(False)
        return spin

    def _apply(self) -> None:
        self._widget.apply()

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


def counts_table(counts: dict[str, list[int]], target: DiscreteVariable | None) -> str:
    """HTML for the number of events per class and part."""
    rows = []
    for position, (label, numbers) in enumerate([*counts.items()][:_MOST_CLASSES_SHOWN]):
        dot = (
            "<font color='#{:02x}{:02x}{:02x}'>●</font> ".format(*target.colors[position])
            if target
            else ""
        )
        rows.append((dot + escape(label or "no target"), numbers))
    if len(counts) > 1:
        total = [sum(part) for part in zip(*counts.values(), strict=True)]
        rows.append(("all classes", total))
    head = "".join(f"<th align='right'>{part.title()}</th>" for part in PART_NAMES)
    body = "".join(
        f"<tr><td>{name}</td>{''.join(f'<td align=right>{n:,}</td>' for n in numbers)}</tr>"
        for name, numbers in rows
    )
    return f"<table width='100%' cellpadding='2'><tr><th></th>{head}</tr>{body}</table>"
