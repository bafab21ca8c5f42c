"""Progress reports, in the form that Orange's learners take."""

from collections.abc import Callable
from typing import Protocol

#: Each is told True whenever a kernel starts to compile, and False when none is left.
compile_watchers: list[Callable[[bool], object]] = []


class Progress(Protocol):
    """Hears the share of the work that is done, and raises to cancel the rest."""

    def __call__(self, done: float, message: str = "", /) -> object: ...


def silent(done: float, message: str = "", /) -> None:
    """The progress callback that nobody listens to."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Report a step that spans ``start`` to ``end`` of the whole."""

    def report(done: float, message: str = "", /) -> object:
        return progress(start + done * (end - start), message)

    return report
