"""What every widget shares: work off the GUI thread, messages, and no stale output."""

import logging
from collections.abc import Callable, Iterable
from html import escape
from importlib.resources import files
from threading import Thread
from typing import Any, Self

from AnyQt.QtCore import QObject, QSize, Qt, Signal
from AnyQt.QtGui import QColor, QPalette
from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin
from Orange.widgets.widget import Msg, OWWidget
from orangewidget.settings import VERSION_KEY
from orangewidget.utils.signals import getsignals

from ..core.errors import InputError
from ..core.progress import compile_watchers
from ..core.stored import check_format
from . import summaries  # noqa: F401  (importing them registers them)
from .tasks.job import Job

COMPILING = "Compiling, once after installing"
#: Legible on light and dark fields. Orange's dark palettes leave placeholders black.
_PLACEHOLDER = QColor(135, 135, 135)


def icon(name: str) -> str:
    """The absolute path of ``icons/<name>.svg``."""
    return str(files("orangecontrib.separation.icons") / f"{name}.svg")


class _Compiler(QObject):
    """Brings the news from the thread that compiles to the widgets."""

    busy = Signal(bool)


_compiler = _Compiler()
compile_watchers.append(_compiler.busy.emit)


class SeparationWidget(OWWidget, ConcurrentWidgetMixin, openclass=True):  # type: ignore[call-arg]
    """A widget whose work runs in the background.

    A subclass calls ``reset`` whenever an input or a setting changes, then ``run`` with a
    function that touches no widget, and shows and sends the result in ``on_done``.
    """

    class Error(OWWidget.Error):
        problem = Msg("{}")

    class Warning(OWWidget.Warning):
        notes = Msg("{}")

    class Information(OWWidget.Information):
        compiling = Msg(f"{COMPILING}.")

    #: The window opens at least this wide and high.
    opening_size = (0, 0)
    #: The label for the result, if any. It shows an error too, which the status bar cuts short.
    summary: Any = None

    def __init_subclass__(cls, openclass: bool = False) -> None:
        """Declares to the type checker the keyword that Orange's metaclass takes."""
        super().__init_subclass__()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # After an error in migrate_settings, Orange would run with the defaults and save those.
        saved = kwargs.get("stored_settings") or {}
        check_format(f"{cls.name} widget", saved.get(VERSION_KEY, 0), cls.settings_version)
        return super().__new__(cls, *args, **kwargs)

    def __init__(self) -> None:
        OWWidget.__init__(self)
        ConcurrentWidgetMixin.__init__(self)
        palette = self.palette()
        palette.setColor(QPalette.PlaceholderText, _PLACEHOLDER)
        self.setPalette(palette)
        _compiler.busy.connect(self._show_compiling)

    def sizeHint(self) -> QSize:
        return super().sizeHint().expandedTo(QSize(*self.opening_size))

    def setVisible(self, visible: bool) -> None:
        """Open with all controls in view. Qt alone would stop at two thirds of the screen."""
        if visible and self.want_main_area and not self.testAttribute(Qt.WA_Resized):
            self.ensurePolished()
            size, screen = self.sizeHint(), self.screen().availableSize()
            self.resize(size.width(), min(size.height() + 8, screen.height() - 40))
        super().setVisible(visible)

    def reset(self) -> None:
        """Stop the running task, and clear the messages and what is shown."""
        self.cancel()
        self.clear_messages()
        self.clear_view()

    def clear_view(self) -> None:
        """Forget the last result and empty the plots and tables."""

    def clear_outputs(self) -> None:
        """Send None on the outputs that a task fills. By default those are all of them."""
        for attribute, _ in getsignals(type(self).Outputs):
            getattr(self.Outputs, attribute).send(None)

    def run(self, task: Callable[[Job], Any]) -> None:
        """Start ``task`` in the background. Its result goes to ``on_done``."""
        self.start(lambda state: task(Job(state)))

    def may_wait_for_compiler(self) -> bool:
        """Whether the user should learn from this widget that kernels are being compiled."""
        return self.task is not None

    def _show_compiling(self, compiling: bool) -> None:
        shown = compiling and self.may_wait_for_compiler()
        self.Information.compiling(shown=shown)
        if shown or self.statusMessage() == COMPILING:
            self.setStatusMessage(COMPILING if shown else "")

    def show_notes(self, notes: Iterable[str]) -> None:
        """Show what the user should know about a valid result."""
        text = "\n".join(notes)
        self.Warning.notes(text, shown=bool(text))

    def fail(self, error: BaseException | str) -> None:
        """Show why there is no result, and withdraw the last one."""
        if not isinstance(error, str | InputError):
            logging.getLogger(__name__).debug("Task failed", exc_info=error)
            error = f"{type(error).__name__}: {error}"
        self.Error.problem(str(error))
        if self.summary is not None:
            self.summary.setText(str(error))
        self.clear_outputs()

    def report_facts(self, facts: Iterable[tuple[str, object]], title: str = "") -> None:
        """Report labelled lines that may hold users' text. Empty ones are left out."""
        lines = [(escape(label), escape(str(fact))) for label, fact in facts if str(fact)]
        self.report_items(title, lines)

    def on_partial_result(self, result: Any) -> None:
        """Draw what the task handed to ``Job.show``."""

    def on_exception(self, ex: Exception) -> None:
        self.fail(ex)

    def onDeleteWidget(self) -> None:
        _compiler.busy.disconnect(self._show_compiling)
        self.cancel()
        Thread(target=self.shutdown).start()  # It waits for the task, which the canvas must not.
        super().onDeleteWidget()
