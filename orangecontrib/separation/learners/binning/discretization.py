"""Bins of one numeric column, or of several."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names
from Orange.preprocess.discretize import Discretizer

from ...core import edges as placing
from ...core.errors import InputError, quoted
from ...core.stored import Stored
from ..columns import require_columns
from ..metas import with_metas
from .edge_table import edges_from_table, edges_to_table

Column: TypeAlias = str | Variable


def binned_variable(variable: Variable) -> Variable | None:
    """The numeric column of which ``variable`` gives the bins, if it is a bin column."""
    origin = variable.compute_value
    return origin.variable if isinstance(origin, Discretizer) else None


def numeric_variable(domain: Domain, column: Column) -> ContinuousVariable:
    """The column to bin: the domain's own of that name, or one that can be computed from it."""
    name = column if isinstance(column, str) else column.name
    if name in domain:
        variable = domain[name]
    elif isinstance(column, Variable) and column.compute_value is not None:
        variable = column
        require_columns([variable], domain, "the binning")
    else:
        raise InputError(f"The data lacks '{name}', which the binning needs.")
    if not variable.is_continuous:
        raise InputError(
            f"The column '{name}' is not numeric, so it can't be binned. "
            "Give the data as it was before any discretization, or choose another column."
        )
    return variable


def varying_values(data: Table, column: Column) -> tuple[ContinuousVariable, np.ndarray]:
    """A numeric column and its values. A constant one is refused."""
    variable = numeric_variable(data.domain, column)
    values = data.get_column(variable)
    placing.check_varies(*placing.value_range(values), variable.name)
    return variable, values


class Discretization(Stored):
    """Bins of a numeric column: [low, high), with the outer two open-ended.

    ``edges`` are the inner edges, in any order. Calling it on a table adds the bin column.
    ``Discretization.joined`` bins several columns at once; ``parts`` takes them apart again.
    """

    def __init__(self, column: Column, edges: Iterable[float]) -> None:
        if not isinstance(column, str | Variable):
            raise InputError(f"Give the column to bin by its name, not as {column!r}.")
        name = column if isinstance(column, str) else column.name
        self._columns: dict[str, Column] = {name: column}
        self._edges = {name: placing.ordered_edges(edges)}

    @classmethod
    def joined(cls, parts: Iterable["Discretization"]) -> "Discretization":
        """The bins of several columns. Edges of the same column are merged."""
        first, *others = (single for part in parts for single in part.parts)
        for other in others:
            name = other.column
            first._columns.setdefault(name, other._columns[name])
            first._edges[name] = placing.ordered_edges([*first._edges.get(name, ()), *other.edges])
        return first

    @classmethod
    def equal_width(
        cls, data: Table, column: Column, n_bins: int, *, angle: str | None = None
    ) -> "Discretization":
        """Bins of one width over the column's range.

        With ``angle`` ("degrees" or "radians") the widths are equal in 1/cos² of the column.
        The edges are in the column's own unit either way.
        """
        placing.check_bin_count(n_bins)
        variable, values = varying_values(data, column)
        low, high = placing.value_range(values)
        if angle is None:
            return cls(variable, placing.equal_width_edges(low, high, n_bins))
        return cls(variable, placing.secant_edges(low, high, n_bins, angle))

    @classmethod
    def equal_frequency(cls, data: Table, column: Column, n_bins: int) -> "Discretization":
        """Bins with equally many rows. Tied values can make them fewer."""
        placing.check_bin_count(n_bins)
        variable, values = varying_values(data, column)
        return cls(variable, placing.equal_frequency_edges(values, n_bins))

    @classmethod
    def from_discretized(cls, data: Table) -> "Discretization":
        """The exact edges behind the columns that Orange's Discretize, or this class, made."""
        parts = [
            cls(source, variable.compute_value.points)
            for variable in data.domain
            if (source := binned_variable(variable)) is not None
        ]
        if not parts:
            raise InputError(
                "The data has no discretized column whose edges are known. "
                "Take it straight from Discretize or Discretize by Binning."
            )
        return cls.joined(parts)

    @classmethod
    def from_table(cls, table: Table) -> "Discretization":
        """The inverse of ``to_table``. Where a column was removed, two bins merge."""
        return cls.joined(cls(*part) for part in edges_from_table(table).items())

    def to_table(self) -> Table:
        """One row with a column per inner edge, named like ``zenith edge 1``."""
        return edges_to_table(self._edges)

    @property
    def columns(self) -> list[str]:
        """The names of the binned columns."""
        return list(self._edges)

    @property
    def column(self) -> str:
        """The name of the one binned column."""
        if len(self._edges) > 1:
            raise InputError(
                f"This discretization bins several columns ({quoted(self._edges)}). "
                "Take one of its parts."
            )
        return self.columns[0]

    @property
    def edges(self) -> list[float]:
        """The ascending inner edges of the one binned column."""
        return list(self._edges[self.column])

    @property
    def parts(self) -> list["Discretization"]:
        """A discretization for each column."""
        return [type(self)(self._columns[name], edges) for name, edges in self._edges.items()]

    @property
    def n_edges(self) -> int:
        """The number of inner edges, over all columns."""
        return sum(map(len, self._edges.values()))

    def keeping(self, positions: Iterable[int]) -> "Discretization":
        """The discretization with only these edges, counted through all columns from 0."""
        edges = [(name, edge) for name, own in self._edges.items() for edge in own]
        kept = [edges[position] for position in positions]
        parts = [
            type(self)(column, [edge for owner, edge in kept if owner == name])
            for name, column in self._columns.items()
        ]
        return self.joined([part for part in parts if part.edges] or parts[:1])

    def variables(self, domain: Domain) -> list[ContinuousVariable]:
        """The binned columns, as ``domain`` has or can compute them."""
        return [numeric_variable(domain, column) for column in self._columns.values()]

    def bin_variables(self, domain: Domain) -> list[DiscreteVariable]:
        """The bin columns for tables of ``domain``. They apply themselves to new data."""
        sources = self.variables(domain)
        columns = (*domain.variables, *domain.metas)
        taken = [other.name for other in columns if not _is_bin_column(other, sources)]
        return [
            DiscreteVariable(
                get_unique_names(taken, f"{source.name} bin"),
                placing.bin_labels(edges, source.str_val if source.is_time else None),
                compute_value=Discretizer(source, list(edges)),
            )
            for source, edges in zip(sources, self._edges.values(), strict=True)
        ]

    def __call__(self, data: Table, *, keep_feature: bool = False) -> Table:
        """The table with the bin column as a meta, in place of an earlier one of that column.

        A binned feature moves to the metas too, unless ``keep_feature`` is set.
        """
        domain = data.domain
        sources = self.variables(domain)
        moved = [] if keep_feature else [v for v in sources if v in domain.attributes]
        features = [v for v in domain.attributes if v not in moved]
        features, metas = (
            [v for v in role if not _is_bin_column(v, sources)] for role in (features, domain.metas)
        )
        rest = data
        if len(features) < len(domain.attributes) or len(metas) < len(domain.metas):
            rest = data.transform(Domain(features, domain.class_vars, metas + moved))
        # Orange would compute the new columns in thousands of small pieces.
        columns = []
        for source, edges in zip(sources, self._edges.values(), strict=True):
            numbers = placing.bin_numbers(data.get_column(source), edges)
            codes = np.append(np.arange(len(edges) + 1.0), np.nan)
            columns.append(codes.astype(np.result_type(rest.metas.dtype, float))[numbers])
        return with_metas(rest, zip(self.bin_variables(domain), columns, strict=True))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Discretization) and self._edges == other._edges

    def __hash__(self) -> int:
        return hash(frozenset(self._edges.items()))

    def __repr__(self) -> str:
        if len(self._edges) > 1:
            return f"Discretization.joined({self.parts!r})"
        return f"Discretization({self.column!r}, {self.edges!r})"

    def __str__(self) -> str:
        return "; ".join(
            f"{name}: {', '.join(placing.edge_texts(edges)) or 'no edges'}"
            for name, edges in self._edges.items()
        )


def _is_bin_column(variable: Variable, sources: list[ContinuousVariable]) -> bool:
    source = binned_variable(variable)
    return source is not None and source in sources
