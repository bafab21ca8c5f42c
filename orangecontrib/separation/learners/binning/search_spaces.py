"""What a subset means: some of the features, or some of the candidate edges."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table, Variable

from ...core.edges import MAX_BINS, edge_texts
from ...core.errors import InputError
from ...core.progress import Progress
from ...core.search import Subset
from ...core.search_scores import Score
from ..base import SeparationModel
from ..wrapping import WrappingModel, model_notes, variables_needed
from .bin_models import MIN_BIN_SIZE, BinFitter, class_totals, has_cut, predictions_of, verdicts_of
from .combined import CombinedLearner
from .discretization import Discretization
from .jobs import Run
from .routing import Routing
from .subset_scoring import EdgeScoring, Folds, Scoring, fit_features, with_features

MAX_EXACT_EDGES = 500
_MOST_BYTES = 8e9


class ReducedModel(WrappingModel):
    """A model of the ``selected`` features. New data needs no others."""

    def __init__(self, domain: Domain, model: Model) -> None:
        super().__init__(domain)
        self.model = model
        self.notes = getattr(model, "notes", ())

    def required_variables(self) -> Sequence[Variable]:
        return variables_needed(self.model)

    def notes_on(self, data: Table) -> list[str]:
        return model_notes(self.model, data)

    def predict_storage(self, data: Table) -> Any:
        result = predictions_of(self.model, data)
        return (verdicts_of(self.model, data), result) if has_cut(self.model) else result


class FeatureSpace:
    """The subsets of a table's features."""

    def __init__(self, learner: Learner, domain: Domain, seed: int) -> None:
        self.learner, self.seed = learner, seed
        self.names = [variable.name for variable in domain.attributes]
        #: What one has without a search.
        self.baseline: Subset = tuple(range(len(self.names)))

    def check_size(self, data: Table, method: str, score: Score) -> None:
        """Refuse a search that can't be done."""
        if method == "exact":
            raise InputError(
                "The exact search is for edges only. "
                "Select features forward, backward or evolutionary."
            )

    def selected(self, subset: Subset) -> Any:
        """The subset as users know it."""
        return [self.names[position] for position in subset]

    def folds(self, data: Table, numbers: np.ndarray) -> Folds:
        """What the workers need."""
        return Folds(data, numbers, BinFitter(self.learner, MIN_BIN_SIZE, None, self.seed))

    def scoring(self, folds: Folds, score: Score, run: Run, progress: Progress) -> Scoring:
        """What scores the subsets."""
        return Scoring(folds, score, run, progress)

    def fit(self, data: Table, subset: Subset, progress: Progress) -> SeparationModel:
        """The model of a subset."""
        reduced = with_features(data, subset)
        return ReducedModel(
            reduced.domain, fit_features(self.learner, reduced, self.seed, progress)
        )


class EdgeSpace:
    """The subsets of a discretization's edges. Its methods are those of ``FeatureSpace``."""

    baseline: Subset = ()

    def __init__(
        self, learner: Learner, domain: Domain, seed: int, candidates: Discretization
    ) -> None:
        self.candidates, self.seed = candidates, seed
        self.learner, self.options = learner, {}
        # The thesis's workflow optimises a Combined Model. The search replaces its bins.
        if isinstance(learner, CombinedLearner) and (
            learner.columns(domain) == candidates.variables(domain)
        ):
            self.learner = learner.base_learner
            self.options = {n: getattr(learner, n) for n in ("min_bin_size", "equalize_shares")}
        parts = candidates.parts
        self.sizes = [part.n_edges for part in parts]
        self.names = [
            f"{part.column} {text}" if len(parts) > 1 else text
            for part in parts
            for text in edge_texts(part.edges)
        ]

    def check_size(self, data: Table, method: str, score: Score) -> None:
        count = sum(self.sizes)
        if method != "forward" and math.prod(size + 1 for size in self.sizes) > MAX_BINS:
            raise InputError(
                f"All candidates together make more than {MAX_BINS:,} bins. "
                "Search forward, or give fewer columns."
            )
        if method != "exact":
            return
        if len(self.sizes) > 1:
            raise InputError(
                "The exact search takes the edges of one column. "
                "Search several forward, backward or evolutionary."
            )
        if count > MAX_EXACT_EDGES:
            raise InputError(
                f"The exact search takes up to {MAX_EXACT_EDGES} candidate edges, not {count:,}. "
                "Give fewer, or search forward."
            )
        # Each row is in a sixth of q² bins, and the AUC needs its score in each.
        size = len(data) * (count + 2) * (count + 3) / 6 * (13 if data.has_weights() else 5)
        if not score.additive and size > _MOST_BYTES:
            raise InputError(
                f"An exact search of {count} edges on {len(data):,} rows by AUC would need "
                f"{size / 1e9:.0f} GB. Give fewer candidates, score by log loss, or search forward."
            )

    def selected(self, subset: Subset) -> Any:
        return self.candidates.keeping(subset)

    def _combined(self, by: Discretization) -> CombinedLearner:
        return CombinedLearner(self.learner, by, random_state=self.seed, **self.options)

    def folds(self, data: Table, numbers: np.ndarray) -> Folds:
        routings = [Routing(part, data) for part in self.candidates.parts]
        fitter = self._combined(self.candidates).bin_fitter(
            all(routing.from_features for routing in routings), class_totals(data)[1]
        )
        positions = [routing.bins_of(data).astype(np.int16) for routing in routings]
        return Folds(data, numbers, fitter, positions)

    def scoring(self, folds: Folds, score: Score, run: Run, progress: Progress) -> Scoring:
        return EdgeScoring(folds, score, run, progress, self.sizes)

    def fit(self, data: Table, subset: Subset, progress: Progress) -> SeparationModel:
        return self._combined(self.selected(subset)).fit_table(data, progress)
