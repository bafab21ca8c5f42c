"""What the models share that hold other models, whether ours or Orange's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Table, Variable

from ..core.errors import warn
from ..core.progress import silent
from .base import SeparationModel
from .columns import require_columns


def variables_needed(model: Model) -> Sequence[Variable]:
    """The variables without which any model can't score."""
    ours = isinstance(model, SeparationModel)
    return model.required_variables() if ours else model.domain.attributes


def model_notes(model: Model, data: Table) -> list[str]:
    """What any model has to say about scoring these rows, such as that some are out of range."""
    return model.notes_on(data) if isinstance(model, WrappingModel) else []


def quiet_call(model: Model, data: Any, ret: int = Model.Value) -> Any:
    """Any model's predictions, without the warnings that repeat its ``notes_on``."""
    call = Model.__call__ if isinstance(model, WrappingModel) else type(model).__call__
    return call(model, data, ret)


class WrappingModel(SeparationModel):
    """Hands the whole table to the models in it, which may need any column."""

    def data_to_model_domain(self, data: Table, progress_callback: Any = silent) -> Table:
        require_columns(self.required_variables(), data.domain)
        return data

    def notes_on(self, data: Table) -> list[str]:
        """What the user should know about scoring these rows."""
        raise NotImplementedError

    def predict(self, X: np.ndarray) -> Any:
        return self.predict_storage(Table.from_numpy(Domain(self.domain.attributes), X))

    def __call__(self, data: Any, ret: int = Model.Value) -> Any:
        result = quiet_call(self, data, ret)
        if isinstance(data, Table):
            warn(self.notes_on(data))
        return result
