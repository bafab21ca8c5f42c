"""The mark that makes metas a table's group: the rows of one stereo event.

The mark is the variable's attribute ``group``, so it travels through the stock widgets and
Orange's own files, and Edit Domain can set it. A table without a mark is grouped by the ids that
CTA's software gives to a stereo event, if it has them.
"""

from collections.abc import Container, Iterable

import numpy as np
import pandas as pd
from Orange.data import Domain, Table, Variable

from ..core.errors import InputError, quoted

GROUP = "group"
_STEREO_EVENTS = (("obs_id", "event_id"), ("run_id", "array_event_id"))


def stereo_ids(columns: Container[str]) -> tuple[str, ...]:
    """The columns that by their names identify a stereo event; none if one of them is lacking."""
    return next((ids for ids in _STEREO_EVENTS if all(name in columns for name in ids)), ())


def group_variables(domain: Domain) -> list[Variable]:
    """The metas that are marked as the group, or else the ids of a stereo event."""
    marked = [meta for meta in domain.metas if str(meta.attributes.get(GROUP)).lower() == "true"]
    return marked or [domain[name] for name in stereo_ids(domain)]


def mark_groups(data: Table, columns: str | Iterable[str]) -> Table:
    """Return ``data`` with these columns as metas that together identify a group of rows."""
    names = [columns] if isinstance(columns, str) else list(columns)
    domain = data.domain
    if missing := [name for name in names if name not in domain]:
        raise InputError(f"The data has no column {quoted(missing)} to group by.")
    marked = [domain[name].copy() for name in names if domain[name] not in domain.class_vars]
    for variable in marked:
        variable.attributes[GROUP] = True
    features, metas = (
        [variable for variable in part if variable.name not in names]
        for part in (domain.attributes, domain.metas)
    )
    return data.transform(Domain(features, domain.class_vars, metas + marked))


def group_numbers(data: Table) -> np.ndarray | None:
    """A number per row that is equal within a group, or None if the table has no groups.

    A row whose group is unknown is a group by itself.
    """
    variables = group_variables(data.domain)
    if not variables:
        return None
    keys = pd.DataFrame({i: data.get_column(variable) for i, variable in enumerate(variables)})
    numbers = keys.mask(keys.eq("")).groupby(list(keys), sort=False).ngroup().to_numpy(float)
    unknown = np.isnan(numbers)
    numbers[unknown] = len(data) + np.arange(np.count_nonzero(unknown))
    return numbers.astype(np.int64)
