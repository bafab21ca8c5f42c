"""Where scores come from: a model's probabilities, or a column that holds them already."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse
from Orange.base import Model
from Orange.data import Domain, Table, Variable

from ...core.errors import InputError
from ...core.labelled import check_no_infinity
from ...core.progress import Progress, silent
from ..base import SeparationModel
from ..columns import missing_variables
from ..stock import probabilities_of

_ROWS_PER_STEP = 1 << 18


def class_variable(model: Model) -> Variable:
    """The target of a model that tells classes apart."""
    if not model.domain.has_discrete_class:
        raise InputError(
            f"The model '{model.name}' does not predict a class, so it gives no score to cut on."
        )
    return model.domain.class_var


def variables_needed(model: Model) -> Sequence[Variable]:
    """The variables without which any model, ours or Orange's, can't score."""
    ours = isinstance(model, SeparationModel)
    return model.required_variables() if ours else model.domain.attributes


def model_notes(model: Model, data: Table) -> list[str]:
    """What a model has to say about scoring these rows, such as that some are out of range."""
    return model.notes_on(data) if hasattr(model, "notes_on") else []


def raw_variables(variables: Sequence[Variable]) -> list[Variable]:
    """The columns from which these variables are computed."""
    return missing_variables(variables, Domain([]))


def _refuse_infinity(model: Model, data: Table) -> None:
    """Orange's models would crash on an infinite value, or score it without a word."""
    if not scipy.sparse.issparse(data.X) and np.isinf(data.X).any():
        needed = raw_variables(model.domain.attributes)
        used = [i for i, feature in enumerate(data.domain.attributes) if feature in needed]
        check_no_infinity(data.X[:, used], [data.domain[i].name for i in used])


def class_probabilities(model: Model, data: Table, progress: Progress = silent) -> np.ndarray:
    """``probabilities_of`` in steps, between which it can be cancelled."""
    class_variable(model)
    if not isinstance(model, SeparationModel):
        _refuse_infinity(model, data)
    if len(data) <= _ROWS_PER_STEP:
        return probabilities_of(model, data)
    parts = []
    for start in range(0, len(data), _ROWS_PER_STEP):
        progress(start / len(data))
        parts.append(probabilities_of(model, data[start : start + _ROWS_PER_STEP]))
    return np.concatenate(parts)


def numbers_in(data: Table, name: str, what: str) -> np.ndarray:
    """The numeric column that holds ``what``."""
    if name not in data.domain:
        raise InputError(f"The data lacks '{name}', the column with the {what}.")
    if not data.domain[name].is_continuous:
        raise InputError(f"The column '{name}' is not numeric, so it can't hold the {what}.")
    return np.asarray(data.get_column(name), float)
