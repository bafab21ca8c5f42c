"""What the two widgets that convert a discretization share."""

from collections.abc import Callable
from typing import Any

from Orange.widgets import gui

from ..learners.binning.discretization import Discretization
from .base import SeparationWidget
from .summaries import described
from .tasks.job import Job
from .views.text import text_label


class EdgesWidget(SeparationWidget, openclass=True):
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
        self.report_facts([(p.column, ", ".join(map(repr, p.edges))) for p in parts], "Edges")
