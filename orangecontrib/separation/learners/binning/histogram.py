"""How the classes are spread over a binned column."""

from dataclasses import dataclass

import numpy as np
from Orange.data import DiscreteVariable, Table

from ...core.edges import value_range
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
    bounds = np.linspace(*span, _BARS + 1)
    # Sorted values are counted by looking up the few bounds in them. Missing values come last.
    classes = range(len(target.values)) if target else ()
    parts = [np.sort(values.compress(index == data.Y)) for index in classes]
    rest = np.sort(values.compress(np.isnan(data.Y)) if target else values)
    bars = [*bounds[:-1], np.nextafter(bounds[-1], np.inf)]
    counts = np.diff([np.searchsorted(part, bars) for part in parts or [rest]])
    bins = [-np.inf, *discretization.edges, np.nan]
    per_bin = np.diff([np.searchsorted(part, bins) for part in (*parts, rest)]).sum(axis=0)
    missing = len(values) - int(per_bin.sum())
    return ClassHistogram(discretization, target, bounds, counts, per_bin, missing)
