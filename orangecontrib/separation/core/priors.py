"""Keeps the class shares of a bin out of its model's scores.

A model that knows its own uncertainty needs its log-odds shifted from the bin's class ratio to
the overall one, no more. But no shift moves a tree's scores of 0 and 1, and none evens out an
overfitted forest's. Those are recalibrated on rows that the model did not see.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import entr, log_softmax, softmax

from .roc import log_loss
from .search_scores import Predicted

#: A power on the probabilities, and what is then added to the logarithm of each.
Shift = tuple[float, np.ndarray]

_LEAST_PROBABILITY = 1e-3
_SMALL_SHIFT = 0.2
_CERTAIN_SHARE = 0.05
_TOLERANCE = 0.02
_HARMLESS_BIAS = 0.005


def _logarithms(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities + _LEAST_PROBABILITY)


def shifted(probabilities: np.ndarray, shift: Shift) -> np.ndarray:
    """The probabilities at the overall class ratio."""
    power, offsets = shift
    if power != 1:
        return softmax(power * _logarithms(probabilities) + offsets, axis=1)
    odds = probabilities * np.exp(offsets)
    totals = odds @ np.ones(len(offsets))
    return odds / np.maximum(totals, np.finfo(float).tiny)[:, None]


def _weights_at(rows: Predicted, shares: np.ndarray) -> np.ndarray:
    """Weights of sum 1 under which the classes have these shares."""
    y = rows.y.astype(np.intp)
    weights = np.ones(len(y)) if rows.weights is None else rows.weights
    totals = np.bincount(y, weights, len(shares))
    weights = weights * np.divide(shares, totals, np.zeros(len(shares)), where=totals > 0)[y]
    return weights / weights.sum()


def _bias(probabilities: np.ndarray, weights: np.ndarray, shares: np.ndarray) -> float:
    return float(np.abs(weights @ probabilities - shares).max())


def _knows_itself(rows: Predicted, shares: np.ndarray) -> bool:
    """Whether a model does as well on these rows as its probabilities say, and no better."""
    probabilities, weights = rows.predictions, _weights_at(rows, shares)
    expected_loss = weights @ entr(probabilities).sum(axis=1)
    return (
        np.mean(probabilities.max(axis=1) == 1) < _CERTAIN_SHARE
        and abs(log_loss(probabilities, rows.y, weights) - expected_loss) < _TOLERANCE
        and _bias(probabilities, weights, shares) < _TOLERANCE
    )


def _calibrated(rows: Predicted, weights: np.ndarray) -> Shift:
    """The shift with the least log loss: Platt's scaling, for any number of classes."""
    logarithms = _logarithms(rows.predictions)
    n_classes = logarithms.shape[1]
    truth = (rows.y[:, None] == np.arange(n_classes)) * weights[:, None]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = log_softmax(parameters[0] * logarithms + parameters[1:], axis=1)
        excess = np.exp(fitted) * weights[:, None] - truth
        return -(truth * fitted).sum(), np.r_[(excess * logarithms).sum(), excess.sum(axis=0)]

    # A power above 0 keeps the order of the bin's events, whatever the held-out rows say.
    bounds = [(0.01, 4.0), *[(None, None)] * n_classes]
    found = minimize(loss, np.r_[0.5, np.zeros(n_classes)], jac=True, bounds=bounds).x
    return float(found[0]), found[1:]


def shift_to_overall(
    shares: np.ndarray,
    overall: np.ndarray,
    seen: Callable[[], Predicted],
    unseen: Callable[[], Predicted],
    equal_classes: bool = False,
) -> Shift:
    """The shift from a bin's class ``shares`` to the ``overall`` ones, of the same classes.

    ``seen`` gives the model's predictions of its training rows, and ``unseen`` predictions of
    held-out rows; each is called only if it is needed. A model that was trained for
    ``equal_classes`` is kept at that ratio.
    """
    present = shares > 0
    offsets = np.log(np.divide(overall, shares, np.ones(len(shares)), where=present))
    is_small = np.ptp(offsets) < _SMALL_SHIFT
    if equal_classes:
        shares = overall = present / present.sum()
        offsets = np.zeros(len(shares))
    plain = (1.0, offsets)
    if is_small or _knows_itself(seen(), shares):
        return plain
    rows = unseen()
    if not np.bincount(rows.y.astype(np.intp), rows.weights, len(shares))[present].all():
        return plain
    weights = _weights_at(rows, overall)
    if _bias(shifted(rows.predictions, plain), weights, overall) < _HARMLESS_BIAS:
        return plain
    return _calibrated(rows, weights)
