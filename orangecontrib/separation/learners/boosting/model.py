"""The model of both boosting learners."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
from Orange.data import Domain, Table, Variable

from ...core.boosting.ensemble import Ada2Ensemble
from ...core.boosting.loop import Round
from ...core.errors import check_count
from ...core.progress import silent
from ..base import SeparationModel
from ..columns import require_columns, same_coding
from ..tables import dense_features, features_of
from .log import training_log
from .members import confidences_of

_ROWS_AT_ONCE = 100_000  # Bounds what a stock member allocates, and keeps the odds in the cache.


class Ada2BoostModel(SeparationModel):
    """Boosted built-in trees, or boosted members of a base learner."""

    #: The filter of the event source that trained the model, if any.
    row_filter: str | None = None
    #: False if training events had to stand in for the validation events.
    validated = True

    def __init__(self, domain: Domain, ensemble: Any) -> None:
        self.ensemble = ensemble
        #: How many different events the fit used.
        self.events_used: int = ensemble.events_used
        # A member may need a meta, such as the column that bins the events.
        super().__init__(domain if self.has_base else Domain(domain.attributes, domain.class_vars))

    @property
    def has_base(self) -> bool:
        """Whether the members are those of a base learner, and not the built-in trees."""
        return isinstance(self.ensemble, Ada2Ensemble)

    @property
    def size(self) -> int:
        """The number of members."""
        return self.ensemble.size

    @property
    def curve(self) -> list[Round]:
        """The learning curve. Where the fit stopped by itself, it goes on beyond ``size``."""
        curve = self.ensemble.curve
        return curve if self.validated else [replace(point, held_out=False) for point in curve]

    @property
    def importances(self) -> dict[str, float] | None:
        """Each feature's share in the built-in trees' gain. See also ``feature_importances``."""
        if self.has_base:
            return None
        names = [variable.name for variable in self.domain.attributes]
        return dict(zip(names, map(float, self.ensemble.importances), strict=True))

    def training_log(self) -> Table:
        """One row per member."""
        return training_log(self.ensemble, self.curve, self.domain.class_var)

    def truncated(self, size: int) -> "Ada2BoostModel":
        """The model of the first ``size`` members, or of all if there are no more."""
        check_count("The number of members", size)
        model = copy(self)
        model.trained_ids = self.trained_ids
        model.ensemble = self.ensemble.truncated(min(size, self.size))
        return model

    def required_variables(self) -> Sequence[Variable]:
        if not self.has_base:
            return list(compress(self.domain.attributes, self.ensemble.used_features))
        needs = (
            member.required_variables()
            if isinstance(member, SeparationModel)
            else self.domain.attributes
            for member in self.ensemble.members
        )
        return list({id(variable): variable for need in needs for variable in need}.values())

    def data_to_model_domain(self, data: Table, progress_callback: Any = silent) -> Table:
        ours = self.domain
        if data.domain is ours or (
            not self.has_base and same_coding(data.domain.attributes, ours.attributes)
        ):
            return data
        require_columns(self.required_variables(), data.domain)
        return data.transform(ours)

    def predict_storage(self, data: Table) -> np.ndarray:
        if not self.has_base:
            names = [variable.name for variable in data.domain.attributes]
            return self.ensemble.probabilities(dense_features(data), names)
        features_of(data)
        if len(data) <= _ROWS_AT_ONCE:
            return self.ensemble.probabilities(data, confidences_of)
        parts = (data[at : at + _ROWS_AT_ONCE] for at in range(0, len(data), _ROWS_AT_ONCE))
        return np.vstack([self.ensemble.probabilities(part, confidences_of) for part in parts])
