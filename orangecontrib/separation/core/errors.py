"""What the add-on tells its users when something is wrong."""

import warnings
from collections.abc import Iterable
from numbers import Integral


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


def check_count(what: str, value: object, least: int = 1, most: int | None = None) -> None:
    """Refuse what is not a whole number within the bounds."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}.")
    if most is not None and int(value) > most:
        raise InputError(f"{what} can be at most {most:,}, not {value!r}.")


def quoted(names: Iterable[str], most: int = 5) -> str:
    """List names for a message: ``'a', 'b' and 3 more``."""
    shown = [f"'{name}'" for name in names]
    more = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more
