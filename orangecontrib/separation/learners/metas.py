"""Adds columns to a table without copying its features."""

from collections.abc import Iterable

import numpy as np
import scipy.sparse
from Orange.data import Domain, Table, Variable


def with_metas(data: Table, added: Iterable[tuple[Variable, np.ndarray]]) -> Table:
    """The table with more numeric or categorical metas. Weights and row ids stay."""
    variables, columns = zip(*added, strict=True)
    domain = data.domain
    old = data.metas.toarray() if scipy.sparse.issparse(data.metas) else data.metas
    table = type(data).from_table_rows(data, slice(None))
    with table.unlocked_reference():
        table.domain = Domain(domain.attributes, domain.class_vars, domain.metas + variables)
        table.metas = np.column_stack([old, *columns])
    return table
