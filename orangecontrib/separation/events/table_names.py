"""Chooses among the tables of a file, by name or by pattern."""

import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase

from ..core.errors import InputError, quoted

_USUAL = (
    "events",
    "telescope_events",  # aict-tools
    "dl1/event/telescope/parameters/*",  # ctapipe, lstchain
    "dl2/event/telescope/parameters/*",
)


def matching_tables(tables: Sequence[str], choice: str) -> list[str]:
    """The table of this name, or those that match a pattern or lie in a group of this name."""
    name = choice.strip("/") or "/"
    if name in tables:
        return [name]
    for fold in (str, str.lower):
        for pattern in (name, f"{name}/*"):
            if found := [table for table in tables if fnmatchcase(fold(table), fold(pattern))]:
                return found
    return []


def usual_table(tables: Sequence[str]) -> str | None:
    """Where the events are if nobody says: the only table, or one that the field names so."""
    if len(tables) == 1:
        return tables[0]
    for choice in _USUAL:
        found = matching_tables(tables, choice)
        if len(found) == 1:
            return found[0]
        if found and choice.endswith("*"):
            return choice
    return None


def table_choices(tables: Sequence[str]) -> list[str]:
    """What to offer: the usual table, a pattern for each numbered series, and every table."""
    series = Counter(re.sub(r"\d+$", "*", table) for table in tables)
    patterns = [pattern for pattern, count in series.items() if count > 1]
    usual = usual_table(tables)
    if usual:
        same = matching_tables(tables, usual)
        patterns = [pattern for pattern in patterns if matching_tables(tables, pattern) != same]
    return list(dict.fromkeys([*filter(None, [usual]), *patterns, *tables]))


def chosen_tables(file: str, tables: Sequence[str], choice: str | None) -> list[str]:
    """The tables to read. Without a choice that fits, the error lists those that there are."""
    if not tables:
        raise InputError(f"'{file}' holds no table.")
    offer = quoted(table_choices(tables), most=12)
    choice = choice or usual_table(tables)
    if not choice:
        raise InputError(f"'{file}' has several tables. Choose one of {offer}.")
    if not (found := matching_tables(tables, choice)):
        raise InputError(f"'{file}' has no table '{choice}'. It has {offer}.")
    return found
