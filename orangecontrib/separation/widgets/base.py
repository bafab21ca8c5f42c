"""What every widget shares: work off the GUI thread, messages, and no stale output."""

import logging
from collections.abc import Callable, Iterable
from importlib.resources import files
from typing import Any, Self

from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin, TaskState
from Orange.widgets.widget import Msg, OWWidget
from orangewidget.settings import VERSION_KEY
from orangewidget.utils.signals import getsignals

from ..core.errors import Cancelled, InputError
from ..core.stored import check_format


def icon(name: str) -> str:
    """The absolute path of ``icons/<name>.svg``."""
    return str(files("orangecontrib.separation.icons") / f"{name}.svg")


class Job:
    """A background task's link to its widget. Calling it reports progress, or cancels."""

    def __init__(self, state: TaskState) -> None:
        self._state = state
        self._message = ""

    def __call__(self, done: float, message: str = "", /) -> None:
        if self._state.is_interruption_requested():
            raise Cancelled
        self._state.set_progress_value(100 * done)
        if message != self._message:
            self._message = message
            self._state.set_status(message)

    def show(self, partial_result: Any) -> None:
        """Hand something to the widget's ``on_partial_result``."""
        self._state.set_partial_result(partial_result)


class SeparationWidget(OWWidget, ConcurrentWidgetMixin, openclass=True):
    """A widget whose work runs in the background.

    A subclass calls ``reset`` whenever an input or a setting changes, then ``run`` with a
    function that touches no widget, and shows and sends the result in ``on_done``.
    """

    class Error(OWWidget.Error):
        problem = Msg("{}")

    class Warning(OWWidget.Warning):
        notes = Msg("{}")

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        # After an error in migrate_settings, Orange would run with the defaults and save those.
        saved = kwargs.get("stored_settings") or {}
        check_format(f"{cls.name} widget", saved.get(VERSION_KEY, 0), cls.settings_version)
        return super().__new__(cls, *args, **kwargs)

    def __init__(self) -> None:
        OWWidget.__init__(self)
        ConcurrentWidgetMixin.__init__(self)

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
        self.clear_outputs()

    def on_partial_result(self, result: Any) -> None:
        """Draw what the task handed to ``Job.show``."""

    def on_exception(self, ex: Exception) -> None:
        self.fail(ex)

    def onDeleteWidget(self) -> None:
        self.shutdown()
        super().onDeleteWidget()
