"""A sweep's results as a table, and their means over the folds."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ...core.errors import InputError, quoted
from .grid import shown
from .scores import AUC, MEASURES
from .trials import STATES, TRAINING_ROWS

DATA, LEARNER, SIZE, FOLD, STATUS, ERROR = "Data", "Learner", "Size", "Fold", "Status", "Error"
_TRAILING = (SIZE, FOLD, *MEASURES, TRAINING_ROWS, STATUS, ERROR)


def cell(value: Any) -> float | str:
    """A parameter's value as a number, or else as text."""
    return float(value) if isinstance(value, Real) and not isinstance(value, bool) else shown(value)


def _column(name: str, cells: list[Any]) -> tuple[Any, np.ndarray]:
    """Numbers make a numeric column. With any text, it has the values in the grid's order."""
    if name != STATUS and not any(isinstance(value, str) for value in cells):
        return ContinuousVariable(name), np.array(cells, float)
    texts = [f"{value:.12g}" if isinstance(value, float) else value for value in cells]
    values = STATES if name == STATUS else [t for t in dict.fromkeys(texts) if t is not None]
    return DiscreteVariable(name, values), pd.Index(values).get_indexer(texts)


def results_table(rows: Sequence[dict[str, Any]]) -> Table:
    """A parameter that a row's learner wasn't swept over is missing there."""
    leading = dict.fromkeys([DATA, LEARNER, *(name for row in rows for name in row)])
    names = [*(name for name in leading if name not in _TRAILING), *_TRAILING[:-1]]
    variables, columns = zip(
        *(_column(name, [row.get(name) for row in rows]) for name in names), strict=True
    )
    X = np.column_stack([np.where(c < 0, np.nan, c) if c.dtype != float else c for c in columns])
    errors = np.array([row.get(ERROR, "") for row in rows], object).reshape(-1, 1)
    table = Table.from_numpy(Domain(variables, None, [StringVariable(ERROR)]), X, metas=errors)
    table.name = "Sweep"
    return table


def factors_of(results: Table) -> list[str]:
    """The columns that vary between the settings: parameters first, then size, learner, data."""
    names = [v.name for v in results.domain.attributes if v.name not in (DATA, LEARNER, *_TRAILING)]
    return [
        name
        for name in (*names, SIZE, LEARNER, DATA)
        if pd.Series(results.get_column(name)).nunique() > 1
    ]


def summarize_sweep(
    results: Table, measure: str = AUC, by: str | Sequence[str] | None = None
) -> pd.DataFrame:
    """The ``mean`` of a measure over the ``folds``, and its standard ``error``.

    There is a row for each combination of the columns ``by``; by default, of all that vary.
    Settings that ``by`` doesn't tell apart are averaged within each fold first.
    """
    if by is None:
        by = list(dict.fromkeys([LEARNER, *factors_of(results)]))
    by = [by] if isinstance(by, str) else list(by)
    if unknown := [name for name in (*by, measure) if name not in results.domain]:
        raise InputError(f"The results have no column {quoted(unknown)}.")
    frame = pd.DataFrame({name: results.get_column(name) for name in {*by, FOLD, measure}})
    folds = frame.groupby([*by, FOLD], sort=False, dropna=False)[measure].mean().reset_index()
    groups = folds.groupby(by, sort=False, dropna=False)[measure]
    summary = groups.agg(mean="mean", error="sem", folds="count").reset_index()
    for name in by:
        if (variable := results.domain[name]).is_discrete:
            codes = summary[name].fillna(-1).astype(int)
            summary[name] = pd.Categorical.from_codes(codes, variable.values)
    return summary
