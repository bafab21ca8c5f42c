"""What all of the add-on's learners and models share."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table, Variable

from ..core.errors import InputError, warn
from ..core.progress import Progress, silent
from ..core.stored import Stored
from .columns import require_columns, same_coding
from .tables import target_problem, with_known_target


class SeparationModel(Stored, Model):
    """A model that refuses data without its columns, and holds no training rows."""

    transient: ClassVar[tuple[str, ...]] = ("trained_ids", "instances", "original_data")

    #: The ids of the rows that trained the model; None once it has been saved and loaded.
    trained_ids: np.ndarray | None = None
    #: What the user should know about the fit, as sentences.
    notes: Sequence[str] = ()

    def required_variables(self) -> Sequence[Variable]:
        """The variables without which new data can't be scored."""
        return self.domain.attributes

    def data_to_model_domain(self, data: Table, progress_callback: Any = silent) -> Table:
        require_columns(self.required_variables(), data.domain)
        theirs, ours = data.domain, self.domain
        if theirs is ours or all(
            same_coding(getattr(theirs, part), getattr(ours, part))
            for part in ("attributes", "class_vars", "metas")
        ):
            return data
        return data.transform(ours)

    def get_backmappers(self, data: Table) -> tuple[Any, list[int]]:
        # Orange would copy and renormalise the scores for any target but the very same object.
        if same_coding(data.domain.class_vars, self.domain.class_vars):
            return None, []
        return super().get_backmappers(data)


class SeparationLearner(Learner):
    """A learner that checks its data, reports its progress and can be cancelled.

    Subclasses implement ``fit_table``.
    """

    supports_weights = True
    supports_regression: ClassVar[bool] = False

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return target_problem(domain, regression=self.supports_regression)

    def fit_table(self, data: Table, progress: Progress) -> SeparationModel:
        """Fit on preprocessed rows whose target is known."""
        raise NotImplementedError

    def fit_source(self, source: Any, progress: Progress) -> SeparationModel:
        """Fit on an event source, if the learner ``accepts_sources``."""
        raise InputError(
            f"{self.name} learns from a table. Give it the source's sample, or use "
            "ResamplingBoostLearner, which draws from the source."
        )

    def __call__(self, data: Any, progress_callback: Progress | None = None) -> Any:
        progress = progress_callback or silent
        if hasattr(data, "draw"):
            model = self.fit_source(data, progress)
        else:
            model = self.fit_with(self.fit_table, data, progress)
        warn(model.notes)
        return model

    def fit_with(
        self, fit: Callable[[Table, Progress], SeparationModel], data: Table, progress: Progress
    ) -> Any:
        """Check and preprocess the data, call ``fit``, and complete its model for Orange."""
        progress(0)
        known, notes = with_known_target(data, regression=self.supports_regression)
        prepared = self.preprocess(known)
        model = fit(prepared, progress)
        if getattr(model, "domain", None) is None:
            model.domain = prepared.domain
        model.original_domain = data.domain
        model.name = self.name
        model.notes = [*notes, *model.notes]
        if model.trained_ids is None:
            model.trained_ids = known.ids
        progress(1)
        return model
