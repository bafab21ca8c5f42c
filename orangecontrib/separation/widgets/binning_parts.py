"""What the widgets for bins share."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel, QWidget
from Orange.data import Variable
from Orange.widgets import gui
from orangewidget.utils.signals import PartialSummary, summarize

from ..core.errors import InputError
from ..learners.binning.discretization import Discretization
from .base import Job, SeparationWidget

KEEP_FEATURE = "Keep a binned feature as a feature"
_MOST_CHARACTERS = 400


def described(discretization: Discretization) -> str:
    """The columns and their edges, a line each, cut short where they are many."""
    text = "\n".join(map(str, discretization.parts))
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}…"


@summarize.register
def _summarize(discretization: Discretization) -> PartialSummary:
    details = escape(described(discretization)).replace("\n", "<br/>")
    count = discretization.n_edges
    return PartialSummary(f"{count:,} edge{'s' * (count != 1)}", details)


def text_label(parent: QWidget) -> QLabel:
    """A label that shows users' text as it is."""
    label = QLabel(wordWrap=True, textFormat=Qt.PlainText, alignment=Qt.AlignTop)
    label.setTextInteractionFlags(Qt.TextSelectableByMouse)
    parent.layout().addWidget(label)
    return label


class ColumnChoice:
    """Edits a widget's setting ``column``: a name, or "" for the first of those on offer."""

    def __init__(self, parent: QWidget, widget: Any, callback: Callable[[], object]) -> None:
        self._widget, self._callback = widget, callback
        self.combo = gui.comboBox(parent, widget, None, contentsLength=14, searchable=True)
        self.combo.activated.connect(self._chosen)

    def _chosen(self, index: int) -> None:
        self._widget.column = self.combo.itemText(index)
        self._callback()

    def offer(self, variables: Sequence[Variable]) -> None:
        """List these columns. The saved name stays saved even if it is not among them."""
        self.combo.clear()
        for variable in variables:
            self.combo.addItem(gui.attributeIconDict[variable], variable.name)
        if self._widget.column:
            self.combo.setCurrentIndex(self.combo.findText(self._widget.column))

    def name(self, if_none: str) -> str:
        """The chosen column. ``if_none`` is the error for data that offers none."""
        if not self.combo.count():
            raise InputError(if_none)
        if self.combo.currentIndex() < 0:
            raise InputError(f"The data lacks '{self._widget.column}'. Choose another column.")
        return str(self.combo.currentText())


class EdgesWidget(SeparationWidget, openclass=True):  # type: ignore[call-arg]
    """A widget that converts a discretization, and lists its edges."""

    want_main_area = False
    resizing_enabled = False
    hint = ""

    def __init__(self) -> None:
        super().__init__()
        self.discretization: Discretization | None = None
        self.summary = text_label(gui.vBox(self.controlArea, "Edges"))
        self.summary.setFixedWidth(self.fontMetrics().averageCharWidth() * 52)
        self.clear_view()

    def conversion(self) -> Callable[[Job], Any] | None:
        """The task for the inputs at hand; None while one is lacking."""
        raise NotImplementedError

    def handleNewSignals(self) -> None:
        self.reset()
        self.clear_outputs()
        if task := self.conversion():
            self.run(task)

    def clear_view(self) -> None:
        self.show_edges(None)

    def show_edges(self, discretization: Discretization | None) -> None:
        """List these edges, or say what to connect."""
        self.discretization = discretization
        self.summary.setText(self.result_text() or self.hint)

    def result_text(self) -> str:
        """The columns and their edges."""
        return described(self.discretization) if self.discretization else ""

    def send_report(self) -> None:
        parts = self.discretization.parts if self.discretization else []
        report_facts(self, "Edges", [(p.column, ", ".join(map(repr, p.edges))) for p in parts])


def report_facts(widget: SeparationWidget, title: str, facts: Iterable[tuple[str, object]]) -> None:
    """Report labelled lines that may hold users' text."""
    widget.report_items(title, [(escape(label), escape(str(text))) for label, text in facts])
