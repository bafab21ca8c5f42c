"""From Orange's tables to checked arrays."""

import numpy as np
import scipy.sparse
from Orange.data import Domain, Table

from ..core.errors import InputError
from ..core.labelled import Labelled, check_no_infinity, check_weights, label_type
from ..events.groups import group_numbers


def target_problem(domain: Domain, *, regression: bool = False) -> str | None:
    """Why no classifier (with ``regression``, no model) can learn this domain's target."""
    if not domain.class_vars:
        return "The data has no target. Choose one in the File or Select Columns widget."
    if len(domain.class_vars) > 1:
        return "The data has several targets. Keep one, with Select Columns."
    if not (domain.class_var.is_discrete or regression):
        return (
            f"The target '{domain.class_var.name}' is numeric. "
            "Choose a categorical target, or convert it with Edit Domain."
        )
    return None


def weights_of(data: Table) -> np.ndarray | None:
    """The checked weights of the rows, or None if the table has none."""
    if not data.has_weights():
        return None
    weights = np.asarray(data.W, float).ravel()
    check_weights(weights)
    return weights


def with_known_target(data: Table, *, regression: bool = False) -> tuple[Table, list[str]]:
    """The rows whose target is known, and a note that counts the others."""
    if not isinstance(data, Table):
        raise InputError(f"Give an Orange table, not a {type(data).__name__}.")
    if problem := target_problem(data.domain, regression=regression):
        raise InputError(problem)
    if not len(data):
        raise InputError("The data has no rows.")
    unknown = np.isnan(data.Y)
    count = np.count_nonzero(unknown)
    if count == len(data):
        raise InputError(f"No row has a known value of the target '{data.domain.class_var.name}'.")
    if not count:
        return data, []
    return data[~unknown], [f"{count:,} rows with an unknown label were left out."]


def dense_features(data: Table) -> np.ndarray:
    """The features as a dense array. A dense table is not copied."""
    return data.X.toarray() if scipy.sparse.issparse(data.X) else data.X


def features_of(data: Table) -> np.ndarray:
    """The dense features, checked for infinite values."""
    X = dense_features(data)
    check_no_infinity(X, [variable.name for variable in data.domain.attributes])
    return X


def labelled_of(data: Table) -> Labelled:
    """The arrays of a table whose classes are all known."""
    domain = data.domain
    n_classes = len(domain.class_var.values)
    return Labelled(
        X=features_of(data),
        y=data.Y.astype(label_type(n_classes)),
        n_classes=n_classes,
        categories=tuple(len(v.values) if v.is_discrete else 0 for v in domain.attributes),
        weights=weights_of(data),
        groups=group_numbers(data),
    )


def training_events(data: Table) -> Labelled:
    """Like ``labelled_of``, but refuses a table from which no separation can be learnt."""
    if not data.domain.attributes:
        raise InputError("The data has no features. Choose some with Select Columns.")
    events = labelled_of(data)
    present = np.flatnonzero(events.class_weights())
    if len(present) < 2:
        raise InputError(
            f"The data has only one class, '{data.domain.class_var.values[present[0]]}'"
            f"{'' if events.weights is None else ', with a positive weight'}. "
            "Separation needs events of at least two classes."
        )
    return events
