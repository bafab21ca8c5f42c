"""A background task's link to its widget."""

from typing import Any

from Orange.widgets.utils.concurrent import TaskState

from ...core.errors import Cancelled


class Job:
    """Calling it reports progress, or raises if the task is no longer wanted."""

    def __init__(self, state: TaskState) -> None:
        self._state = state
        self._message = ""

    def __call__(self, done: float, message: str = "", /) -> None:
        self._end_if_cancelled()
        self._state.set_progress_value(100 * done)
        if message != self._message:
            self._message = message
            self._state.set_status(message)

    def show(self, partial_result: Any) -> None:
        """Hand something to the widget's ``on_partial_result``."""
        self._end_if_cancelled()
        self._state.set_partial_result(partial_result)

    def _end_if_cancelled(self) -> None:
        if self._state.is_interruption_requested():
            raise Cancelled
