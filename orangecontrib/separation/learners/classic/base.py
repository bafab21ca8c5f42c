"""What the models of the classic learners share."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse
from Orange.data import Variable

from ...core.errors import InputError
from ..base import SeparationModel


class ClassicModel(SeparationModel):
    """A tree or a set of rules, which needs only the features that it tests."""

    @property
    def used_features(self) -> np.ndarray:
        """The indices of the features that the model tests."""
        raise NotImplementedError

    def required_variables(self) -> Sequence[Variable]:
        return [self.domain.attributes[feature] for feature in self.used_features]

    def dense(self, X: np.ndarray) -> np.ndarray:
        """``X`` as an array that has the model's features."""
        if X.shape[1] != len(self.domain.attributes):
            raise InputError(
                f"The model needs {len(self.domain.attributes)} features, not {X.shape[1]}."
            )
        return X.toarray() if scipy.sparse.issparse(X) else X  # type: ignore[attr-defined]


def value_text(variable: Variable, value: float) -> str:
    """A threshold in full, but without the noise of its last bits."""
    return variable.str_val(value) if variable.is_time else f"{value:.14g}"
