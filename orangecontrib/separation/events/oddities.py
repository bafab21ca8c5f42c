"""Values that can be read, but that the user should hear of."""

from collections import Counter
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from Orange.data import Domain, Table

from ..core.errors import quoted
from .conversion import Columns, decoded
from .names import match_columns


def _spelling(value: str) -> str:
    return normalize("NFKC", value).casefold().strip(" .")


def spelling_notes(domain: Domain) -> list[str]:
    """Points out categories that are nearly spelt alike. They may well be meant to."""
    notes = []
    for variable in (*domain.variables, *domain.metas):
        values = variable.values if variable.is_discrete else ()
        uses = Counter(map(_spelling, values))
        if alike := [value for value in values if uses[_spelling(value)] > 1]:
            notes.append(
                f"The values {quoted(alike)} of '{variable.name}' differ only in letter case, "
                "letter form or a full stop. If they mean the same, spell them alike or merge "
                "them with Edit Domain."
            )
    return notes


def infinite_columns(columns: Columns) -> list[str]:
    """The names of the columns that hold an infinite number."""
    return [
        name
        for name, column in zip(columns.schema.names, columns.columns, strict=True)
        if pa.types.is_floating(column.type) and pc.any(pc.is_inf(column)).as_py()
    ]


def infinity_notes(columns: Columns) -> list[str]:
    """Says which columns hold an infinite number, if any do."""
    names = quoted(infinite_columns(columns))
    return [f"The infinite values in {names} are read as missing."] if names else []


def unknown_categories(columns: Columns, data: Table) -> dict[str, int]:
    """For ``to_table``'s result, how many values of each column were none of its categories."""
    variables = [variable for variable in data.domain if variable.is_discrete]
    names = match_columns([variable.name for variable in variables], columns.schema.names)
    counts = {}
    for variable in variables:
        column = decoded(columns.column(names[variable.name]))
        lost = column.filter(np.isnan(data.get_column(variable)))
        absent = pc.is_in(lost.cast(pa.string()), pa.array([None, "", "nan"]))
        counts[variable.name] = len(lost) - (pc.sum(absent).as_py() or 0)
    return counts
