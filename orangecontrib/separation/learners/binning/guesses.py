"""The column that a user most likely wants to bin or to route by."""

import re

from Orange.data import Domain, Variable

from ...events.groups import group_variables

_ZENITH = re.compile(r"zenit|(?<![a-z])f?(zd|zen)(?![a-z])", re.IGNORECASE)


def _choices(domain: Domain) -> list[Variable]:
    groups = group_variables(domain)
    return [v for v in (*domain.metas, *domain.attributes) if v not in groups]


def numeric_columns(domain: Domain) -> list[Variable]:
    """The columns that can be binned: zenith angles first, then metas, then features."""
    numeric = [variable for variable in _choices(domain) if variable.is_continuous]
    return sorted(numeric, key=lambda variable: not _ZENITH.search(variable.name))


def categorical_columns(domain: Domain) -> list[Variable]:
    """The columns that can route: bins and clusters, the latest first, then metas and features."""
    categorical = [variable for variable in _choices(domain) if variable.is_discrete]
    made = [
        variable
        for variable in reversed(categorical)
        if variable in domain.metas and re.search(r"(^Cluster| bin)( \(\d+\))?$", variable.name)
    ]
    return made + [variable for variable in categorical if variable not in made]
