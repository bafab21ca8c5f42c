"""Column names: telling repeated ones apart, finding them in another file, listing them."""

import re
from collections.abc import Callable, Iterable

from ..core.errors import quoted

_NUMBERED = re.compile(r"(.*) \((?:\d+|in file)\)", re.DOTALL)


def unique_names(
    names: Iterable[str], taken: Iterable[str] = (), fold: Callable[[str], str] = str
) -> list[str]:
    """Append `` (2)``, `` (3)``, ... to the names that, after ``fold``, occur earlier."""
    used, unique = set(map(fold, taken)), []
    for name in names:
        candidate, number = name, 1
        while fold(candidate) in used:
            number += 1
            candidate = f"{name} ({number})"
        used.add(fold(candidate))
        unique.append(candidate)
    return unique


def match_columns(wanted: Iterable[str], available: Iterable[str]) -> dict[str, str]:
    """The available column for each wanted name that has one. No column serves two names.

    A name matches itself; else the name that it had before a store renamed it; else the only
    name that differs from it just in letter case.
    """
    waiting, free = list(dict.fromkeys(wanted)), dict.fromkeys(available)
    matched: dict[str, str] = {}
    for name in sorted(waiting, key=lambda name: name not in free):
        renamed = _NUMBERED.fullmatch(name)
        for candidate in (name, renamed and renamed[1]):
            if name not in matched and candidate is not None and candidate in free:
                matched[name] = candidate
                del free[candidate]
    waiting = [name for name in waiting if name not in matched]
    for name in waiting:
        alike = [other for other in (*free, *waiting) if other.lower() == name.lower()]
        if len(alike) == 2 and alike[0] in free:
            matched[name] = alike[0]
    return matched


def column_notes(heading: str, reasons: dict[str, str]) -> list[str]:
    """A sentence per reason. A reason continues a column's name: ``"is a vector"``."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        by_reason.setdefault(reason, []).append(name)
    return [
        f"{heading}: {quoted(names, most=40)} ({'each' if len(names) > 1 else 'it'} {reason})."
        for reason, names in by_reason.items()
    ]
