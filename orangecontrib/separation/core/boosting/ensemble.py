"""Ada²Boost's model, and the two ways to fit it: on one set of events, or on draws."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..stored import Stored
from .ada2 import Ada2Rule, Base
from .draws import set_aside
from .factors import Factors, LogOdds
from .loop import Report, Round, boost
from .options import STOPPING, Ada2Options
from .prefetch import prefetched
from .working_set import WorkingSet

VALIDATION_SIZE = 10_000
_VALIDATION_SHARE = 0.2
_NEGLIGIBLE_SHARE = 0.05
_TOLERANCE = 0.002
_FEWEST_MEMBERS = 10  # So many subsets leave out hardly any event.


@dataclass(frozen=True)
class Ada2Ensemble(Stored):
    """Members, their factors, and the share of each class from which the odds start."""

    prior: np.ndarray
    members: list[Any]
    factors: list[Factors]
    curve: list[Round]
    events_used: int

    @property
    def size(self) -> int:
        """The number of members."""
        return len(self.members)

    def truncated(self, size: int) -> "Ada2Ensemble":
        """The ensemble of the first ``size`` members."""
        return replace(
            self, members=self.members[:size], factors=self.factors[:size], curve=self.curve[:size]
        )

    def probabilities(self, rows: Any, confidences: Callable[[Any, Any], np.ndarray]) -> np.ndarray:
        """The probability of each class, for each row."""
        log_odds = LogOdds(self.prior, len(rows))
        for member, factors in zip(self.members, self.factors, strict=True):
            log_odds.add(factors.evidence(confidences(member, rows)))
        return log_odds.probabilities()


def validation_rows(
    y: np.ndarray, groups: np.ndarray | None, share: float, seed: int
) -> np.ndarray:
    """A mask over the events that are kept for the learning curve."""
    return set_aside(y, groups, min(share, VALIDATION_SIZE / len(y)), seed)


def _best_size(curve: list[Round], y: np.ndarray) -> int:
    """By AUC: it goes on rising after members that memorise have made the log loss turn.

    Very few members are kept only if they are better than the chance in ``y`` explains.
    """
    aucs = np.nan_to_num(np.array([point.auc for point in curve], float))
    counts = np.bincount(y)
    aucs[: _FEWEST_MEMBERS - 1] -= 0.005 + 0.15 / np.sqrt(counts[counts > 0].min())
    return 1 + int(aucs.argmax())


def _until_no_gain(
    provide: Callable[[], WorkingSet],
    base: Base,
    rule: Ada2Rule,
    validation: WorkingSet,
    report: Report,
    interval: int | None = None,
) -> tuple[list[Round], int]:
    """Boost, and return the learning curve and the number of members to keep."""
    given, (most, patience) = rule.options.iterations, STOPPING[rule.options.effort]
    curve = boost(
        provide,
        base.fit,
        rule,
        members=given or most,
        interval=interval,
        patience=None if given else patience,
        tolerance=_TOLERANCE,
        report=report,
    )
    return curve, given or _best_size(curve, validation.y)


def fit_ada2(
    events: WorkingSet,
    prior: np.ndarray,
    base: Base,
    options: Ada2Options,
    signal: int,
    report: Report,
) -> Ada2Ensemble:
    """Boost on one set of events.

    Without ``iterations``, a first run that holds events out finds the number of members. Unless
    those events are few among many, a second run then fits that number on all events.
    """
    curve: list[Round] = []
    size = options.iterations or _FEWEST_MEMBERS
    if not options.iterations:
        held = validation_rows(events.y, events.groups, _VALIDATION_SHARE, options.seed)
        training, validation = (events.take(np.flatnonzero(mask)) for mask in (~held, held))
        if min(validation.n_classes_present, training.n_classes_present) > 1:
            rule = Ada2Rule(base, options, prior, signal, validation)
            curve, size = _until_no_gain(lambda: training, base, rule, validation, report)
            if len(validation) <= _NEGLIGIBLE_SHARE * len(events):
                members, factors = rule.members[:size], rule.factors[:size]
                return Ada2Ensemble(prior, members, factors, curve, len(training))

    def report_refit(point: Round) -> None:
        report(Round(len(curve) + point.members, len(curve) + size, None, None))

    def report_training(point: Round) -> None:
        report(replace(point, held_out=False))

    rule = Ada2Rule(base, options, prior, signal)
    listener = report_refit if curve else report_training
    own = boost(lambda: events, base.fit, rule, members=size, report=listener)
    curve = curve or [replace(point, held_out=False) for point in own]
    return Ada2Ensemble(prior, rule.members, rule.factors, curve, len(events))


def fit_ada2_on_draws(
    draw: Callable[[int], WorkingSet],
    note_use: Callable[[WorkingSet], object],
    validation: WorkingSet,
    prior: np.ndarray,
    base: Base,
    options: Ada2Options,
    signal: int,
    interval: int,
    report: Report,
) -> Ada2Ensemble:
    """VLDS-Ada²Boost (Helf 2011, ch. 13): take the next draw every ``interval`` members.

    Only the caller knows which events the draws repeat, so it counts them: ``note_use`` hears
    each draw that is used, which one that is fetched ahead may not be.
    """
    rule = Ada2Rule(base, options, prior, signal, validation)
    most = -(-options.iterations // interval) if options.iterations else None
    with prefetched(lambda number: rule.caught_up(draw(number)), most) as next_draw:

        def provide() -> WorkingSet:
            note_use(events := next_draw())
            return events

        curve, size = _until_no_gain(provide, base, rule, validation, report, interval)
    return Ada2Ensemble(prior, rule.members[:size], rule.factors[:size], curve, 0)
