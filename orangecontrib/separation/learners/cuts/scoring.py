"""Where scores come from: a model's probabilities, or a column that holds them already."""

import numpy as np
from Orange.base import Model
from Orange.data import Table, Variable

from ...core.errors import InputError
from ...core.progress import Progress, silent
from ..stock import probabilities_of, refuse_infinity

_ROWS_PER_STEP = 1 << 18


def class_variable(model: Model) -> Variable:
    """The target of a model that tells classes apart."""
    if not model.domain.has_discrete_class:
        raise InputError(
            f"The model '{model.name}' does not predict a class, so it gives no score to cut on."
        )
    return model.domain.class_var


def class_probabilities(model: Model, data: Table, progress: Progress = silent) -> np.ndarray:
    """``probabilities_of`` in steps, between which it can be cancelled."""
    class_variable(model)
    refuse_infinity(model, data)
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
