"""The models of a cross-validation as one model. ``core.crossfit`` says why."""

from collections.abc import Sequence

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table, Variable

from ...core.crossfit import deal_folds, lots, owners, standing_in, untie
from ...core.errors import check_count
from ...core.executors.library_threads import one_library_thread
from ...core.progress import Progress
from ...core.threads import parallel_map
from ..stock import fit_any, probabilities_of
from ..tables import features_of, training_events
from ..wrapping import WrappingModel, model_notes, variables_needed
from .scoring import class_probabilities


class FoldModels(WrappingModel):
    """Scores each event with one of its members, which the event's features pick.

    ``sizes`` are the members' shares of the events, in any unit. Ties in the probability of
    the class with the index ``untied`` are broken by lot.
    """

    def __init__(
        self,
        domain: Domain,
        members: Sequence[Model],
        sizes: np.ndarray,
        seed: int = 0,
        untied: int | None = None,
    ) -> None:
        super().__init__(Domain(domain.attributes, members[0].domain.class_var), domain)
        self.name = members[0].name
        self.members, self.sizes, self.seed = list(members), sizes, seed
        self.untied = untied
        self.row_filter = getattr(members[0], "row_filter", None)

    def required_variables(self) -> Sequence[Variable]:
        needed = [variable for member in self.members for variable in variables_needed(member)]
        return [*self.domain.attributes, *needed]

    def notes_on(self, data: Table) -> list[str]:
        return model_notes(self.members[0], data)

    def lots_of(self, data: Table) -> np.ndarray:
        """The number by which each row is dealt to a member."""
        return lots(features_of(data.transform(Domain(self.domain.attributes))), self.seed)

    def predict_storage(self, data: Table) -> np.ndarray:
        drawn = self.lots_of(data)
        owner = owners(drawn, self.sizes)
        probabilities = np.empty((len(data), len(self.domain.class_var.values)))

        def score(fold: int) -> None:
            rows = np.flatnonzero(owner == fold)
            probabilities[rows] = probabilities_of(self.members[fold], data[rows])

        parallel_map(score, np.flatnonzero(np.bincount(owner)))
        if self.untied is not None:
            untie(probabilities, drawn, self.untied)
        return probabilities


def cross_fit(
    learner: Learner, data: Table, signal: int, folds: int, seed: int, progress: Progress
) -> tuple[FoldModels, np.ndarray, np.ndarray | None]:
    """Fit a model per fold, side by side, on rows whose class is known.

    Returns the models, the out-of-fold probabilities, and the weights of ``standing_in``.
    """
    check_count("The number of folds", folds, 2)
    events = training_events(data)
    drawn = lots(events.X, seed)
    fold_of = deal_folds(drawn, events.y, events.groups, folds, seed)
    probabilities = np.empty((len(data), events.n_classes))
    done = np.zeros(folds)

    def fit(fold: int) -> Model:
        def report(share: float, message: str = "", /) -> object:
            done[fold] = share
            return progress(done.mean(), message)

        tested = np.flatnonzero(fold_of == fold)
        with one_library_thread():
            member = fit_any(learner, data[fold_of != fold], seed + fold, report, keep_ids=False)
            probabilities[tested] = class_probabilities(member, data[tested])
        return member

    model = FoldModels(data.domain, parallel_map(fit, range(folds)), np.ones(folds), seed, signal)
    untie(probabilities, drawn, signal)
    model.trained_ids = data.ids
    model.notes = getattr(model.members[0], "notes", ())
    return model, probabilities, standing_in(drawn, fold_of, model.sizes)
