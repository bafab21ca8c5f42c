"""Which bin an event belongs to."""

import math
import re
from itertools import product
from typing import TypeAlias

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable

from ...core.edges import MAX_BINS, bin_numbers, check_varies, value_range
from ...core.errors import InputError, quoted
from ...core.stored import Stored
from ..columns import missing_columns, require_columns
from .discretization import Discretization, binned_variable

By: TypeAlias = Discretization | str | Variable


def _is_fixed_clustering(variable: DiscreteVariable) -> bool:
    """Whether this is what Louvain, Hierarchical Clustering or DBSCAN add to their input."""
    return (
        variable.compute_value is None
        and re.fullmatch(r"Cluster( \(\d+\))?", variable.name) is not None
        and all(re.fullmatch(r"C\d+|Other", value) for value in variable.values)
    )


def _categorical_variable(domain: Domain, by: object) -> DiscreteVariable:
    name = by.name if isinstance(by, Variable) else by
    if not isinstance(name, str):
        raise InputError(
            f"Give a Discretization or the name of a categorical column for the bins, not {by!r}."
        )
    if name not in domain:
        raise InputError(f"The data lacks '{name}', which the binning needs.")
    variable = domain[name]
    if variable.is_continuous:
        raise InputError(f"The column '{name}' is numeric. Bin it with Discretize by Binning.")
    if not variable.is_discrete:
        raise InputError(f"The column '{name}' is text. Make it categorical with Edit Domain.")
    if _is_fixed_clustering(variable):
        raise InputError(
            f"The clustering in '{name}' can't be applied to new data. Take the clusters "
            "straight from k-Means, or rename the column if new data will bring it along."
        )
    return variable


class Routing(Stored):
    """Sends events to the bins of a discretization, or to the values of a categorical column.

    ``data`` is the training table. With several binned columns, each combination is a bin.
    ``variables`` are the columns that new data must have or allow to compute, ``edges`` their
    edges (None for a categorical one), and ``ranges`` what training saw of the numeric ones.
    """

    def __init__(self, by: By, data: Table) -> None:
        domain = data.domain
        self.edges: list[list[float] | None]
        if isinstance(by, Discretization):
            self.variables = by.variables(domain)
            self.edges = [part.edges for part in by.parts]
            values = [variable.values for variable in by.bin_variables(domain)]
        else:
            self.variables, self.edges = [_categorical_variable(domain, by)], [None]
            values = [self.variable.values]
        names = [variable.name for variable in self.variables]
        if any((binned_variable(v) or v) in domain.class_vars for v in self.variables):
            raise InputError("The target can't choose the bin: new events don't have it.")
        self.shape = tuple(map(len, values))
        if math.prod(self.shape) > MAX_BINS:
            raise InputError(
                f"{quoted(names)} would make {math.prod(self.shape):,} bins; "
                f"the most is {MAX_BINS:,}. Use fewer columns or fewer edges."
            )
        if len(values) > 1:
            values = [[f"{n} {v}" for v in own] for n, own in zip(names, values, strict=True)]
        self.labels = [", ".join(labels) for labels in product(*values)]
        self.name = ", ".join(names)
        #: Whether the features alone decide the bin, so that its class shares are physics.
        self.from_features = not missing_columns(self.variables, Domain(domain.attributes))
        self.ranges: dict[Variable, tuple[float, float]] = {}
        if len(data):
            self._measure_ranges(data)

    def _measure_ranges(self, data: Table) -> None:
        for variable, edges in zip(self.variables, self.edges, strict=True):
            seen = value_range(data.get_column(variable))
            if edges != []:
                check_varies(*seen, variable.name)
            source = binned_variable(variable)
            if edges:
                self.ranges[variable] = seen
            elif source is not None and source in data.domain:
                self.ranges[source] = value_range(data.get_column(source))

    @property
    def variable(self) -> Variable:
        """The column that chooses the bin; the first, if there are several."""
        return self.variables[0]

    def bins_of(self, data: Table) -> np.ndarray:
        """Each row's index into ``labels``; -1 if its value is missing or was never seen."""
        require_columns(self.variables, data.domain, "the binning")
        if not len(data):
            return np.empty(0, np.intp)
        columns = [np.asarray(data.get_column(variable), float) for variable in self.variables]
        positions = [
            np.nan_to_num(column, nan=-1).astype(np.intp)
            if edges is None
            else bin_numbers(column, edges)
            for column, edges in zip(columns, self.edges, strict=True)
        ]
        if len(positions) == 1:
            return positions[0]
        bins = np.ravel_multi_index(positions, self.shape, mode="clip")
        return np.where(np.min(positions, axis=0) < 0, -1, bins)

    def range_notes(self, data: Table) -> list[str]:
        """A sentence for each column in which events lie outside the range seen in training."""
        notes = []
        for variable, (low, high) in self.ranges.items():
            if missing_columns([variable], data.domain):
                continue
            values = data.get_column(variable)
            if count := np.count_nonzero((values < low) | (values > high)):
                notes.append(
                    f"{count:,} of {len(data):,} events have a '{variable.name}' outside the range "
                    f"seen in training ({low:.6g} to {high:.6g}). They went to the outer bins."
                )
        return notes
