"""Ada²Boost's update rule, for members of any kind."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from ..roc import log_loss, mean_auc
from .draws import set_aside, thinned
from .factors import Factors, LogOdds, Voting
from .options import MOST_FINE_MEMBERS, TRAINING_SHARE, Ada2Options
from .working_set import WorkingSet

_WATCHED = 2000
# The first members show what the base is like. One won't do: it may only guess the commoner class.
_TRIALS = 3
_MEMORISED = 0.85  # A member memorises if it errs on its own rows less than this times as often.


@dataclass(frozen=True)
class Task:
    """What one member learns from. ``judges`` marks the rest of the working set, if any."""

    number: int
    seed: int
    rows: Any
    weights: np.ndarray
    judges: np.ndarray | None


class Base(Protocol):
    """The fitter of members."""

    def fit(self, task: Task) -> Any:
        """A member that has learnt the task."""

    def confidences(self, member: Any, rows: Any) -> np.ndarray:
        """The member's probability of each class, for each row."""


class Ada2Rule:
    """Owns the weight of each event; see ``loop.Rule``.

    ``prior`` is the share of each class. Without ``validation``, the learning curve is that of
    some training events, and there must be just one working set.
    """

    def __init__(
        self,
        base: Base,
        options: Ada2Options,
        prior: np.ndarray,
        signal: int = 1,
        validation: WorkingSet | None = None,
    ) -> None:
        self.members: list[Any] = []
        self.factors: list[Factors] = []
        self.options = self._given = options.with_defaults()
        self._coarse, self._memorises = True, False
        self._base, self._prior, self._signal, self._validation = base, prior, signal, validation
        self._random = np.random.default_rng(options.seed)

    @property
    def size(self) -> int:
        return len(self.members)

    def caught_up(self, events: WorkingSet) -> WorkingSet:
        """The events with the weights that all members imply. Another thread may call this."""
        weights, size = events.weights, len(self.factors)
        for number in range(events.members, size):
            confidences = self._base.confidences(self.members[number], events.rows)
            factors = self.factors[number].weight_factors(confidences, events.y)
            weights = _mean_one(weights * factors)
        return replace(events, weights=weights, members=size)

    def adopt(self, events: WorkingSet) -> None:
        weights = self.caught_up(events).weights
        if self.options.rescale_label_priors:
            weights = weights / np.where(self._prior > 0, self._prior, 1)[events.y]
        weights = _mean_one(weights)
        if events.keep:
            fresh = np.zeros(len(events), bool) if events.fresh is None else events.fresh
            candidates = np.flatnonzero(~fresh)
            kept, raised = thinned(weights[candidates], events.keep, self._random)
            weights[candidates[kept]] = raised
            indices = np.concatenate([candidates[kept], np.flatnonzero(fresh)])
            events, weights = events.take(indices), weights[indices]
        self._events, self._weights = events, weights
        if not self.members:
            self._watched = slice(None, None, 1 + len(events) // _WATCHED)
            watched = events.y[self._watched] if self._validation is None else self._validation.y
            self._log_odds = LogOdds(self._prior, len(watched))

    def task(self, most: int) -> Task | None:
        rows, weights = self._events.rows, self._weights
        if not weights.any() or self._has_enough():
            return None
        seed = int(self._random.integers(2**31))
        judges = self._judges(seed)
        if judges is not None:
            learnt = np.flatnonzero(~judges)
            rows, weights = rows[learnt], weights[learnt]
        return Task(self.size + 1, seed, rows, weights, judges)

    def _has_enough(self) -> bool:
        """On the same events, a base that isn't coarse gains little from many members."""
        limited = self.options.iterations is None and self._events.fresh is None
        return limited and not self._coarse and self.size >= MOST_FINE_MEMBERS[self.options.effort]

    def _judges(self, seed: int) -> np.ndarray | None:
        """The events to keep from the next member, unless a class is too small to part."""
        options = self._given if self.size < _TRIALS else self.options
        events, share = self._events, options.use_subset_for_training or TRAINING_SHARE
        judges = events.fresh
        if share < 1:
            rest = set_aside(events.y, events.groups, 1 - share, seed)
            judges = rest if judges is None else rest | judges
        if judges is None:
            return None
        cells = 2 * events.y.astype(np.intp, copy=False) + judges
        has_weight = np.bincount(cells, self._weights, 2 * len(self._prior)).reshape(-1, 2) > 0
        parted = has_weight.all(axis=1)
        return judges if np.count_nonzero(parted) >= 2 else None

    def update(self, task: Task, member: Any) -> None:
        events, weights = self._events, self._weights
        confidences = self._base.confidences(member, events.rows)
        if self.size < _TRIALS:
            self._coarse &= _is_coarse(confidences)
            self._memorises |= _memorises(confidences, events.y, weights, task.judges)
            fresh = events.fresh is not None
            self.options = self._given.suited_to(self._coarse, self._memorises, fresh)
        factors = self._estimate(confidences, task.judges)
        self._weights = _mean_one(weights * factors.weight_factors(confidences, events.y))
        self.members.append(member)
        self.factors.append(factors)
        if self._validation is None:
            watched = confidences[self._watched]
        else:
            watched = self._base.confidences(member, self._validation.rows)
        self._log_odds.add(factors.evidence(watched))

    def _estimate(self, confidences: np.ndarray, judges: np.ndarray | None) -> Factors:
        options, y, weights = self.options, self._events.y, self._weights
        if judges is not None:
            # A class of which no event could be spared is judged on the events that were learnt.
            unjudged = np.bincount(y, weights * judges, len(self._prior)) == 0
            rows = np.flatnonzero(judges | unjudged[y] if unjudged.any() else judges)
            confidences, y, weights = confidences.take(rows, axis=0), y[rows], weights[rows]
        voting = Voting(
            bool(options.fuzzy_partition_sizes),
            bool(options.fuzzy_reweighting),
            options.partition_threshold,
            self._signal,
        )
        return Factors.estimate(
            voting.contingency(confidences, y, _mean_one(weights)),
            voting,
            smoothing=options.smoothing or 0,
            learning_rate=options.learning_rate or 1,
            allow_marginal_skews=options.allow_marginal_skews,
        )

    def validation(self) -> tuple[float, float]:
        if self._validation is None:
            y, weights = self._events.y[self._watched], self._events.weights[self._watched]
        else:
            y, weights = self._validation.y, self._validation.weights
        given = weights if np.ptp(weights) else None
        probabilities = self._log_odds.probabilities()
        return log_loss(probabilities, y, given), mean_auc(probabilities, y, given)


def _mean_one(weights: np.ndarray) -> np.ndarray:
    return weights / (weights.mean() or 1)


def _is_coarse(confidences: np.ndarray) -> bool:
    """Whether a member tells no more than its prediction, and perhaps that a value is missing."""
    some = confidences[:: 1 + len(confidences) // _WATCHED]
    return len(np.unique(some, axis=0)) <= confidences.shape[1] + 1


def _memorises(
    confidences: np.ndarray, y: np.ndarray, weights: np.ndarray, judges: np.ndarray | None
) -> bool:
    if judges is None:
        return True
    doubt = 1 - confidences.take(np.arange(len(y)) * confidences.shape[1] + y)
    own, others = np.bincount(judges, weights * doubt) / np.bincount(judges, weights)
    return bool(own <= _MEMORISED * others)
