"""What the add-on tells its users when something is wrong."""

import warnings
from collections.abc import Iterable


class InputError(ValueError):
    """A problem that the user can fix. The message names the cause and the cure."""


class SeparationWarning(UserWarning):
    """Something to know about a result that is nevertheless valid."""


class Cancelled(BaseException):
    """Raised by a progress callback to stop the work. No ``except Exception`` swallows it."""


def warn(notes: Iterable[str]) -> None:
    """Tell a script what a widget shows as its messages."""
    for note in notes:
        warnings.warn(note, SeparationWarning, stacklevel=3)


def quoted(names: Iterable[str], most: int = 5) -> str:
    """List names for a message: ``'a', 'b' and 3 more``."""
    shown = [f"'{name}'" for name in names]
    more = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more
