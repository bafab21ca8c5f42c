"""Edges as a table of one row, in which choosing edges is choosing columns.

The names and the values say everything, so that the table survives any file format.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table, Variable

from ...core.errors import InputError, quoted

_EDGE = re.compile(r"(.+?)[ _]edge[ _]?\d+(?: \(\d+\))?", re.IGNORECASE | re.DOTALL)
_NO_EDGES = " has no edges"
_COLUMN = "binned column"
_EXACT = "exact"


def _exact_variable(name: str, value: float) -> ContinuousVariable:
    """A variable that Save Data writes with every digit of ``value``."""
    decimals = next(n for n in count(1) if float(f"{value:.{n}f}") == value)
    variable = ContinuousVariable(name, number_of_decimals=decimals)
    variable.format_str = f"%.{decimals}f"
    # A table from File is saved again with six digits. The attribute is saved in full.
    variable.attributes[_EXACT] = value
    return variable


def edges_to_table(edges: Mapping[str, Sequence[float]]) -> Table:
    """A feature per edge. A column without edges leaves a meta, since a file needs a column."""
    features = [
        _exact_variable(f"{column} edge {number}", edge)
        for column, own in edges.items()
        for number, edge in enumerate(own, 1)
    ]
    metas = [ContinuousVariable(column + _NO_EDGES) for column, own in edges.items() if not own]
    table = Table.from_numpy(
        Domain(features, None, metas),
        np.array([[edge for own in edges.values() for edge in own]], float),
        metas=np.ones((1, len(metas))),
        attributes={_COLUMN: next(iter(edges))},
    )
    table.name = "edges"
    return table


def _number(table: Table, variable: Variable) -> float:
    value = table.get_column(variable)[0]
    if variable.is_primitive() and np.isnan(value):
        raise InputError(f"The edge '{variable.name}' has no value. Remove that column.")
    if variable.is_continuous:
        exact = variable.attributes.get(_EXACT)
        return exact if isinstance(exact, float) and float(f"{exact:g}") == value else float(value)
    text = variable.str_val(value)
    # File takes a column that holds only 0, 1 or 2 for a categorical one.
    if variable.is_discrete and re.fullmatch(r"-?\d+(\.\d*)?", text):
        return float(text)
    raise InputError(
        f"The edge table's column '{variable.name}' holds text ('{text}'). "
        "Edges are numbers: remove or correct that column."
    )


def edges_from_table(table: Table) -> dict[str, list[float]]:
    """The edges of each binned column."""
    if len(table) != 1:
        raise InputError(
            f"An edge table has one row, but this one has {len(table):,} rows. "
            "Make it with Discretization to Example Set."
        )
    edges: dict[str, list[float]] = {}
    unnamed = []
    for variable in table.domain:
        edge = _number(table, variable)
        if match := _EDGE.fullmatch(variable.name):
            edges.setdefault(match[1], []).append(edge)
        elif variable.name.endswith(_NO_EDGES):
            edges.setdefault(variable.name.removesuffix(_NO_EDGES), [])
        else:
            unnamed.append(variable.name)
    if unnamed:
        raise InputError(
            f"The edge table's {quoted(unnamed)} doesn't say which column it bins. "
            "Name its columns like 'zenith edge 1', 'zenith edge 2'."
        )
    if not edges and _COLUMN not in table.attributes:
        raise InputError("The edge table has no columns.")
    return edges or {table.attributes[_COLUMN]: []}
