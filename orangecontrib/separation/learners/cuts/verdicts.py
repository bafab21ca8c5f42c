"""Gives events their score and their verdict, and keeps count."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from Orange.base import Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from ...core.errors import InputError
from ...core.progress import Progress, silent
from ...events.names import match_columns
from ..columns import missing_columns, raw_variables
from ..wrapping import model_notes, variables_needed
from .defaults import likely_score_columns
from .scored import training_rows_in
from .scoring import class_probabilities, class_variable, numbers_in
from .signal import default_signal, signal_index
from .threshold import Threshold, ThresholdModel, uncut

SCORE, VERDICT, OUTSIDE = "score", "verdict", "outside_filter"
_COUNTING = re.compile(r"([\d,]+) of [\d,]+ (.*)", re.DOTALL)
_ROWS_TO_COMPARE = 200


@dataclass
class Tally:
    """How many events were judged and selected, and what was remarked on the way."""

    signal: str
    events: int = 0
    selected: int = 0
    remarks: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)

    def add_notes(self, notes: Iterable[str]) -> None:
        """Take in one chunk's notes. Those that start with ``3 of 10`` are added up."""
        for note in dict.fromkeys(notes):
            if counting := _COUNTING.fullmatch(note):
                self.counts[counting[2]] += int(counting[1].replace(",", ""))
            elif note not in self.remarks:
                self.remarks.append(note)

    @property
    def notes(self) -> list[str]:
        """What the user should know, as sentences."""
        counted = [f"{n:,} of {self.events:,} {what}" for what, n in self.counts.items() if n]
        return self.remarks + counted

    def __str__(self) -> str:
        share = f" ({100 * self.selected / self.events:.1f} %)" if self.events else ""
        return f"{self.selected:,} of {self.events:,} events{share} are selected as {self.signal}."


class Judged(NamedTuple):
    """Each event's score, and the index of its verdict, which is NaN where the score is."""

    scores: np.ndarray
    verdicts: np.ndarray
    selected: np.ndarray


class Judge:
    """Scores events with ``model`` or reads their scores from ``column``, and applies the cut.

    Without ``threshold`` the cut is the model's own. A model that has none gives the
    probability of ``signal`` as the score, and its likeliest class as the verdict.
    """

    def __init__(
        self,
        model: Model | None,
        threshold: Threshold | None = None,
        column: str | None = None,
        signal: str | None = None,
    ) -> None:
        if threshold is None and isinstance(model, ThresholdModel):
            threshold = model.cut
        if model is None and not column:
            raise InputError("Give a model, or a threshold that knows where its scores come from.")
        self.model: Any = None if model is None else uncut(model)
        self.threshold, self.column = threshold, column or ""
        self.row_filter: str | None = getattr(model, "row_filter", None)
        if threshold is None:
            self.classes = class_variable(self.model)
            self.signal = default_signal(self.classes) if signal is None else signal
        elif signal not in (None, threshold.signal):
            raise InputError(f"The cut was chosen for '{threshold.signal}', not for '{signal}'.")
        else:
            self.signal, self.classes = threshold.signal, threshold.target
            if len(self.classes.values) != 2:
                self.classes = DiscreteVariable(VERDICT, (self.signal, f"not {self.signal}"))
        self.tally = Tally(self.signal)
        self._signal_index = signal_index(self.classes, self.signal)

    @classmethod
    def for_data(
        cls, data: Table, threshold: Threshold | None, model: Model | None, column: str | None
    ) -> "Judge":
        """Find where the scores of rows like ``data`` come from.

        That is ``model`` or ``column``. With neither, it is the model that the cut was chosen
        for or, where that lacks features or has seen the rows, the column with its scores.
        """
        if threshold is None:
            return cls(model)
        if model is not None:
            judge = cls(model, threshold)
            judge.tally.add_notes(_other_model_notes(threshold, judge.model, data))
            return judge
        if column:
            return cls(None, threshold, column)
        own = threshold.model
        usable = own is not None and _can_score(own, data.domain)
        if threshold.column in data.domain and (not usable or training_rows_in(data.ids, own)):
            return cls(None, threshold, threshold.column)
        if own is not None:
            likely = [] if usable else likely_score_columns(data, threshold.signal)
            named = [name for name in likely if name.endswith(f" ({threshold.signal})")]
            return cls(None, threshold, named[0]) if len(named) == 1 else cls(own, threshold)
        raise InputError(
            f"The data lacks '{threshold.column}', the column with the scores. "
            "Choose the score column, or connect the model."
        )

    @property
    def origin(self) -> str:
        """Where the scores come from, in words."""
        return f"column '{self.column}'" if self.model is None else f"model '{self.model.name}'"

    def raw_variables(self) -> list[Variable]:
        """The columns that judging reads, before any preprocessing."""
        needed = (
            [*variables_needed(self.model)] if self.model else [ContinuousVariable(self.column)]
        )
        if self.threshold is not None and self.threshold.routing is not None:
            needed += self.threshold.routing.variables
        return raw_variables(needed)

    def domain_for(self, names: Sequence[str]) -> Domain:
        """The domain in which to read a file with these columns.

        Beyond ``raw_variables`` it has the model's other training features, where the file has
        them: a preprocessor of another add-on may read them without saying so.
        """
        trained_on = raw_variables(self.model.original_domain.attributes) if self.model else []
        present = match_columns([variable.name for variable in trained_on], names)
        variables = [v for v in trained_on if v.name in present] + self.raw_variables()
        variables = list({variable.name: variable for variable in variables}.values())
        return Domain(
            [variable for variable in variables if variable.is_primitive()],
            metas=[variable for variable in variables if not variable.is_primitive()],
        )

    def __call__(self, data: Table, progress: Progress = silent) -> Judged:
        threshold, signal, tally = self.threshold, self._signal_index, self.tally
        notes = [] if threshold is None else threshold.notes_on(data)
        if self.model is None:
            scores = numbers_in(data, self.column, "scores")
        else:
            probabilities = class_probabilities(self.model, data, progress)
            notes += model_notes(self.model, data)
            if threshold is None:
                scores, verdicts = probabilities[:, signal], probabilities.argmax(axis=1)
            else:
                scores = threshold.scores_from(probabilities, self.model.domain.class_var)
        if threshold is not None:
            verdicts = np.where(threshold.passes(scores, data), signal, 1 - signal)
        unknown = np.isnan(scores)
        verdicts = np.where(unknown, np.nan, verdicts)
        selected = verdicts == signal
        tally.events += len(data)
        tally.selected += int(np.count_nonzero(selected))
        tally.counts["events have no score, and so no verdict."] += int(np.count_nonzero(unknown))
        tally.add_notes(notes)
        return Judged(scores, verdicts, selected)

    def filter_columns(self, names: list[str]) -> list[str]:
        """Which of these columns the model's row filter reads; none if it can't be checked."""
        if not self.row_filter:
            return []
        from ...events.filters import filter_columns

        try:
            return filter_columns(self.row_filter, names)
        except InputError:
            note = (
                f"The model was trained on events with {self.row_filter}. The data lacks a "
                "column of that filter, so events outside it could not be marked."
            )
            self.tally.add_notes([note])
            return []

    def outside_filter(self, batch: Any) -> np.ndarray:
        """A mask over the rows of an Arrow batch that the model's row filter would not pass."""
        from ...events.filters import passes_filter

        outside = ~passes_filter(self.row_filter, batch)
        what = (
            f"events are outside the filter that the model was trained under ({self.row_filter})."
        )
        self.tally.counts[what] += int(np.count_nonzero(outside))
        return outside


def _can_score(model: Model, domain: Domain) -> bool:
    return not missing_columns(variables_needed(model), domain)


def _scores_alike(threshold: Threshold, own: Model, model: Model, data: Table) -> bool:
    """Models are told apart by their scores, since either may be a copy or have been saved."""
    if own is model:
        return True
    if not _can_score(own, data.domain):
        return False
    head = data[:_ROWS_TO_COMPARE]
    ours, theirs = (
        threshold.scores_from(class_probabilities(one, head), one.domain.class_var)
        for one in (own, model)
    )
    return np.allclose(ours, theirs)


def _other_model_notes(threshold: Threshold, model: Model, data: Table) -> list[str]:
    own = threshold.model
    if own is not None and _scores_alike(threshold, own, model, data):
        return []
    if threshold.out_of_fold:
        return [
            "The cut was chosen for the models of a cross-validation, and on another model's "
            "scores its recall can be off by a few percent. For the exact recall, use the Model "
            "that Recall Chooser makes of a Learner and Data."
        ]
    if own is None:
        return []
    return ["The cut was chosen for another model's scores, so it may miss its recall."]
