"""A saved workflow that runs without the canvas.

Orange's own ``python -m Orange.canvas.run`` shows no results and exits with 0 when a widget fails.
"""

import sys
import time
import traceback
from pathlib import Path
from types import TracebackType
from typing import Any, Self
from xml.etree.ElementTree import ParseError

from AnyQt.QtCore import QEvent, QEventLoop, QTimer
from AnyQt.QtWidgets import QApplication
from orangecanvas import config
from orangecanvas.application.utils.trustedworkflows import TrustedWorkflowsManager
from orangecanvas.scheme import SchemeNode, readwrite
from orangecanvas.scheme.signalmanager import LazyValue

from ..core.errors import InputError, quoted
from .discovery import widgets_for

FILE_WIDGET = "Orange.widgets.data.owfile.OWFile"
TICK_MS = 10
#: Widgets start some of their work from timers, so a workflow is done after this many idle ticks.
IDLE_TICKS = 25


def process_events(milliseconds: int = TICK_MS) -> None:
    """Let Qt work for a while."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def _widget_names(path: Path) -> set[str]:
    try:
        with path.open("rb") as stream:
            return {node.qualified_name for node in readwrite.parse_ows_stream(stream).nodes}
    except (ParseError, SyntaxError, ValueError, TypeError) as error:
        raise InputError(f"'{path}' is not a workflow that Orange can open: {error}") from error


def _canvas_trusts(path: Path) -> bool:
    """Whether the user has saved or approved exactly this content in the canvas."""
    manager = TrustedWorkflowsManager()
    with path.open("rb") as stream:
        return manager.workflow_file_hash(stream) in manager.trusted_hashes()


def _load_problem(error: Exception) -> str:
    if isinstance(error, readwrite.UnknownWidgetDefinition):
        return f"it uses the widget '{error}', which is not installed. Install its add-on."
    if isinstance(error, readwrite.UnsafeUnpicklingError):
        return (
            f"the settings of '{error.node.title}' are pickled, and loading them can run any "
            "code. If you trust the workflow's author, run it with --trusted."
        )
    return f"{type(error).__name__}: {error}"


class Workflow:
    """A loaded workflow, to be used in a ``with`` statement.

    ``trusted`` allows pickled settings where the canvas would ask about them.
    """

    def __init__(self, path: str | Path, trusted: bool = False) -> None:
        path = Path(path)
        self.registry = widgets_for(_widget_names(path))
        self.scheme = config.workflow_constructor()
        self.scheme.set_runtime_env("basedir", str(path.absolute().parent))
        self._signals = self.scheme.signal_manager
        self._signals.pause()
        self._sent: dict[tuple[Any, str], Any] = {}
        self._send, self._signals.send = self._signals.send, self._record
        # Orange hands what a widget raises to this hook and carries on.
        self._crashes: list[BaseException] = []
        self._hook, sys.excepthook = sys.excepthook, self._note_crash
        try:
            self._load(path, trusted or _canvas_trusts(path))
        except BaseException:
            self.close()
            raise

    def _load(self, path: Path, trusted: bool) -> None:
        policy = readwrite.PickleFallback
        try:
            self.scheme.load_from(
                str(path),
                registry=self.registry,
                pickle_fallback=policy.UNRESTRICTED if trusted else policy.RESTRICTED,
            )
        except Exception as error:
            raise InputError(f"'{path}' can't be run: {_load_problem(error)}") from error
        for node in self.scheme.nodes:
            widget = self.widget(node)
            # A closing widget would save its settings as the defaults of the next workflow.
            widget.saveSettings = lambda: None
            is_file = node.description.qualified_name == FILE_WIDGET
            if is_file and widget.Warning.file_too_big.is_shown():
                QTimer.singleShot(0, widget.load_data)

    def _record(self, widget: Any, channel: str, value: Any, *args: Any, **kwargs: Any) -> None:
        self._sent[widget, channel] = value
        self._send(widget, channel, value, *args, **kwargs)

    def _note_crash(self, _: type, error: BaseException, __: TracebackType | None) -> None:
        self._crashes.append(error)

    def busy_nodes(self) -> set[SchemeNode]:
        """The nodes that work or have input waiting."""
        signals = self._signals
        return {
            *signals.pending_nodes(),
            *signals.active_nodes(),
            *signals.blocking_nodes(),
            *signals.invalidated_nodes(),
        }

    def run(self, timeout: float | None = None) -> Self:
        """Work until no widget has anything left to do."""
        self._signals.resume()
        start, idle = time.monotonic(), 0
        while idle < IDLE_TICKS and not self._crashes:
            process_events()
            busy = self.busy_nodes()
            idle = 0 if busy else idle + 1
            if busy and timeout is not None and time.monotonic() - start > timeout:
                titles = quoted(sorted(node.title for node in busy))
                raise TimeoutError(f"{titles} had not finished after {timeout:g} s.")
        for crash in self._crashes:
            if not isinstance(crash, Exception):
                raise crash
            traceback.print_exception(crash)
            raise InputError(f"A widget crashed with {type(crash).__name__}: {crash}") from crash
        return self

    def node(self, title: str | SchemeNode) -> SchemeNode:
        """The one node with this title."""
        found = [node for node in self.scheme.nodes if title in (node, node.title)]
        if len(found) != 1:
            raise KeyError(f"{len(found)} widgets are titled {title!r}.")
        return found[0]

    def widget(self, title: str | SchemeNode) -> Any:
        """The widget with this title."""
        return self.scheme.widget_for_node(self.node(title))

    def output(self, title: str | SchemeNode, channel: str) -> Any:
        """The last value that a widget sent on an output, linked or not."""
        node = self.node(title)
        value: Any = self._sent.get((self.widget(node), node.output_channel(channel).name))
        return value.get_value() if LazyValue.is_lazy(value) else value

    def messages(self, group: str = "Error") -> list[tuple[str, str]]:
        """The title and text of each "Error", "Warning" or "Information" that is shown."""
        return [
            (node.title, str(message))
            for node in self.scheme.nodes
            for message in getattr(self.widget(node), group).active
        ]

    def close(self) -> None:
        """Stop and delete the widgets."""
        try:
            self._signals.stop()
            self.scheme.clear()
            QApplication.sendEvent(self.scheme, QEvent(QEvent.Close))
            process_events()
        finally:
            self._sent.clear()
            sys.excepthook = self._hook

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
