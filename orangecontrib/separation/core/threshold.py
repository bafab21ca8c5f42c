"""The cut that keeps a given share of the signal (Helf 2011, ch. 11)."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError
from .labelled import check_weights
from .roc import Ranked

#: Shares that differ by less than this are equal, so that 7 of 10 meets 0.7.
ROUNDING = 1e-11


def check_recall(min_recall: float) -> None:
    """Refuse a recall outside (0, 1]."""
    if not (isinstance(min_recall, Real) and 0 < min_recall <= 1):
        raise InputError(
            f"The recall must be above 0 and at most 1, not {min_recall!r}. For 70 %, give 0.7."
        )


def checked_events(
    scores: ArrayLike, is_signal: ArrayLike, weights: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
    """The three as arrays, if they describe scored events among which there is signal."""
    scores, labels = np.asarray(scores), np.asarray(is_signal)
    if scores.dtype.kind != "f":
        scores = scores.astype(float)
    if scores.ndim != 1 or labels.shape != scores.shape:
        raise InputError(
            f"Give one score and one label per event, not {scores.shape} and {labels.shape}."
        )
    if labels.dtype != bool and not np.isin(labels, (0, 1)).all():
        raise InputError("is_signal must be true or false for each event, as in y == 'gamma'.")
    labels = labels.astype(bool, copy=False)
    if missing := np.count_nonzero(np.isnan(scores)):
        raise InputError(f"{missing:,} events have a missing score (NaN). Remove them.")
    if not labels.any():
        raise InputError("There are no signal events. Check which class is the signal.")
    if weights is None:
        return scores, labels, None
    weights = np.asarray(weights, float)
    if weights.shape != scores.shape:
        raise InputError(f"There are {weights.size:,} weights for {len(scores):,} events.")
    check_weights(weights)
    if not weights[labels].any():
        raise InputError("There are no signal events with a positive weight.")
    return scores, labels, weights


def lowest_kept(signal: Ranked, min_recall: float) -> float:
    """The largest score from which upwards the signal has ``min_recall`` of its weight."""
    if min_recall == 1:
        return signal.scores[0]
    shares = signal.weight_from(np.arange(len(signal.scores))) / signal.total
    return signal.scores[np.count_nonzero(shares >= min_recall * (1 - ROUNDING)) - 1]


def choose_threshold(
    scores: ArrayLike, is_signal: ArrayLike, min_recall: float, weights: ArrayLike | None = None
) -> float:
    """The tightest cut that keeps at least ``min_recall`` of the signal's weight.

    An event is signal if ``score >= threshold``. The cut lies midway between the lowest
    score that is kept and the next lower one. Events with equal scores pass or fail together.
    The scores must come from a model that was not trained on these events.
    """
    check_recall(min_recall)
    scores, is_signal, weights = checked_events(scores, is_signal, weights)
    rows = np.flatnonzero(is_signal)
    kept = lowest_kept(Ranked(scores[rows], None if weights is None else weights[rows]), min_recall)
    dropped = np.where(scores < kept, scores, -np.inf).max()
    midpoint = float(kept) / 2 + float(dropped) / 2
    # The midpoint of two neighbouring floats can round to the lower one.
    return midpoint if scores.dtype.type(midpoint) > dropped else float(kept)
