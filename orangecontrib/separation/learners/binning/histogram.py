"""How the classes are spread over a binned column."""

from dataclasses import dataclass

import numpy as np
from Orange.data import DiscreteVariable, Table

from ...core.edges import bin_numbers, value_range
from .discretization import Discretization, varying_values

_BARS = 60


@dataclass(frozen=True)
class ClassHistogram:
    """``counts`` has a row per class of ``target``, or one row, and a column per bar."""

    discretization: Discretization
    target: DiscreteVariable | None
    bounds: np.ndarray
    counts: np.ndarray
    events_per_bin: np.ndarray
    missing: int


def class_histogram(data: Table, discretization: Discretization) -> ClassHistogram:
    """Count the rows over the one column of a discretization. A constant column is refused."""
    _, values = varying_values(data, discretization.variables(data.domain)[0])
    labelled = data.domain.has_discrete_class and not np.isnan(data.Y).all()
    target = data.domain.class_var if labelled else None
    span = value_range(values)
    parts = [values[index == data.Y] for index in range(len(target.values))] if target else [values]
    counts = np.array([np.histogram(part, _BARS, span)[0] for part in parts])
    edges = discretization.edges
    per_bin = np.bincount(bin_numbers(values, edges) + 1, minlength=len(edges) + 2)
    bounds = np.linspace(*span, _BARS + 1)
    return ClassHistogram(discretization, target, bounds, counts, per_bin[1:], int(per_bin[0]))
