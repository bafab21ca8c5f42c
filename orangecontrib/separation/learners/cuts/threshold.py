"""A cut on a score, and the model that applies it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from Orange.base import Model
from Orange.data import DiscreteVariable, Domain, Table, Variable

from ...core.errors import InputError
from ...core.stored import Stored
from ..binning.routing import Routing
from ..stock import probabilities_of, trained_ids, without_rows
from ..wrapping import WrappingModel, model_notes, variables_needed
from .scoring import class_variable
from .signal import signal_index


@dataclass(eq=False)
class Threshold(Stored):
    """An event is ``signal`` if its score is at least the cut; with ``low_is_signal``, at most.

    With a ``routing``, each of its bins has a cut in ``per_bin``, and events without a bin
    take ``overall``. The cut was chosen for the scores of ``model``, or for those in ``column``;
    ``out_of_fold`` says that they came from several models.
    """

    signal: str
    target: DiscreteVariable
    min_recall: float
    overall: float
    low_is_signal: bool = False
    routing: Routing | None = None
    per_bin: np.ndarray | None = None
    column: str = "score"
    model: Model | None = None
    out_of_fold: bool = False

    @property
    def value(self) -> float | np.ndarray:
        """The cut, or an array with the cut of each bin."""
        return self.overall if self.per_bin is None else self.per_bin

    def cuts_for(self, data: Table) -> float | np.ndarray:
        """The cut that holds for each row."""
        if self.routing is None:
            return self.overall
        return np.append(self.value, self.overall)[self.routing.bins_of(data)]

    def passes(self, scores: np.ndarray, data: Table) -> np.ndarray:
        """A mask over the rows that count as signal. A missing score does not pass."""
        cuts = self.cuts_for(data)
        return scores <= cuts if self.low_is_signal else scores >= cuts

    def scores_from(self, probabilities: np.ndarray, target: DiscreteVariable) -> np.ndarray:
        """A model's probabilities as scores that run in the cut's direction."""
        scores = probabilities[:, signal_index(target, self.signal)]
        return 1 - scores if self.low_is_signal else scores

    def notes_on(self, data: Table) -> list[str]:
        """Sentences that count the rows without a bin, and those outside the known range."""
        if self.routing is None:
            return []
        notes = self.routing.range_notes(data)
        if count := np.count_nonzero(self.routing.bins_of(data) < 0):
            notes.append(
                f"{count:,} of {len(data):,} events have a missing or new value of "
                f"'{self.routing.name}'. They got the cut of all bins together."
            )
        return notes

    def __float__(self) -> float:
        if self.routing is not None:
            raise InputError(f"There is a cut for each bin of '{self.routing.name}': see .value.")
        return self.overall

    @property
    def rule(self) -> str:
        """The cut in short, such as ``≥ 0.81``."""
        cuts = dict.fromkeys(f"{cut:.4g}" for cut in (np.min(self.value), np.max(self.value)))
        return f"{'≤' if self.low_is_signal else '≥'} {' to '.join(cuts)}"

    def __str__(self) -> str:
        by = "" if self.routing is None else f", by {self.routing.name}"
        return f"{self.signal} if score {self.rule}{by}"

    def __repr__(self) -> str:
        return f"<Threshold: {self}>"


class ThresholdModel(WrappingModel):
    """Predicts the signal where the base model's probability passes the cut.

    The probabilities are the base model's. Below the cut, the likeliest other class wins.
    """

    def __init__(self, base_model: Model, cut: Threshold) -> None:
        target = class_variable(base_model)
        signal_index(target, cut.signal)
        domain = base_model.original_domain
        super().__init__(Domain(domain.attributes, target), domain)
        self.name = name_at(base_model.name, cut.min_recall)
        self.base_model, self.cut = without_rows(base_model), cut
        self.trained_ids = trained_ids(base_model)
        self.row_filter = getattr(base_model, "row_filter", None)

    @property
    def threshold(self) -> float | np.ndarray:
        """The cut, or an array with the cut of each bin."""
        return self.cut.value

    def required_variables(self) -> Sequence[Variable]:
        routed_by = [] if self.cut.routing is None else self.cut.routing.variables
        return [*variables_needed(self.base_model), *routed_by]

    def notes_on(self, data: Table) -> list[str]:
        return list(dict.fromkeys([*model_notes(self.base_model, data), *self.cut.notes_on(data)]))

    def predict_storage(self, data: Table) -> tuple[np.ndarray, np.ndarray]:
        target = self.domain.class_var
        probabilities = probabilities_of(self.base_model, data)
        passed = self.cut.passes(self.cut.scores_from(probabilities, target), data)
        signal = signal_index(target, self.cut.signal)
        others = np.delete(np.arange(len(target.values)), signal)
        best = probabilities[:, others].argmax(axis=1) if len(others) > 1 else 0
        return np.where(passed, signal, others[best]).astype(float), probabilities


def name_at(name: str, min_recall: float) -> str:
    """What a learner or a model is called once it has a cut."""
    return f"{name} at {100 * min_recall:g} % recall"


def uncut(model: Model) -> Model:
    """The model that gives the scores, without any cut around it."""
    return model.base_model if isinstance(model, ThresholdModel) else model
