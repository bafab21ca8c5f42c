"""Times a widget in a real workflow, with its window open, and watches the GUI thread."""

import time
from dataclasses import dataclass
from pathlib import Path

from AnyQt.QtCore import Qt, QTimer
from orangewidget.utils.signals import notify_input_helper

from orangecontrib.separation.cli.workflow import Workflow, process_events
from scripts.flow import Flow

from .ways import Wired

#: A widget is done when it has been idle for this long. The wait is not counted.
SETTLE = 0.1


@dataclass
class WidgetTime:
    seconds: float
    longest_stall: float


class _Heartbeat(QTimer):
    """Fires as often as the GUI thread lets it, and remembers the longest gap."""

    def __init__(self) -> None:
        super().__init__(interval=2, timerType=Qt.PreciseTimer)
        self.longest, self._last = 0.0, time.perf_counter()
        self.timeout.connect(self._beat)
        self.start()

    def _beat(self) -> None:
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now


def _deliver(widget, wired: Wired) -> None:
    inputs = {signal.name: signal for signal in widget.get_signals("inputs")}
    for key, (name, value) in enumerate(wired.inputs):
        index = [earlier for earlier, _ in wired.inputs[:key]].count(name)
        notify_input_helper(inputs[name], widget, value, key=key, index=index)
    if wired.inputs:
        widget.handleNewSignals()
    if wired.start:
        wired.start(widget)


def _idle_since(workflow: Workflow) -> float:
    """Wait until the workflow is done, and return when that was."""
    finished, was_busy = time.perf_counter(), True
    while was_busy or time.perf_counter() - finished < SETTLE:
        is_busy = bool(workflow.busy_nodes())
        if was_busy or is_busy:
            finished = time.perf_counter()
        was_busy = is_busy
        process_events(1)
    return finished


def time_widget(wired: Wired, folder: Path) -> WidgetTime:
    """How long the widget takes to finish, and the longest that it blocks the canvas."""
    flow = Flow()
    flow.add(wired.name, **wired.settings)
    with Workflow(flow.save(folder / "widget.ows")) as workflow:
        widget, start = workflow.widget(wired.name), time.perf_counter()
        widget.show()
        if wired.inputs or wired.start:
            workflow.run()
            start = time.perf_counter()
        heartbeat = _Heartbeat()
        _deliver(widget, wired)
        seconds = _idle_since(workflow) - start
        heartbeat.stop()
        if errors := workflow.run().messages():
            raise RuntimeError(errors)
        return WidgetTime(seconds, heartbeat.longest)
