"""The area under the ROC curve and the log loss, with weights and tied scores."""

import numpy as np

_LEAST_PROBABILITY = 1e-15


class Ranked:
    """The scores of one class in ascending order, for asking how much lies above a cut."""

    def __init__(
        self,
        scores: np.ndarray,
        weights: np.ndarray | None = None,
        groups: np.ndarray | None = None,
    ) -> None:
        self.weights: np.ndarray | None = None
        self.groups: np.ndarray | None = None
        if weights is None and groups is None:
            self.scores = np.sort(scores)
        else:
            order = np.argsort(scores)
            if weights is not None:
                order = order[weights[order] > 0]
                self.weights = weights[order].astype(float, copy=False)
            self.scores = scores[order]
            self.groups = None if groups is None else groups[order]
        self._tail = None if self.weights is None else tail_sums(self.weights)
        self.total = float(self.weight_from(np.array(0)))

    def weight_from(self, ranks: np.ndarray) -> np.ndarray:
        """The weight of the events from each rank upwards."""
        return len(self.scores) - ranks if self._tail is None else self._tail[ranks]

    def share_kept(self, cuts: np.ndarray | float) -> np.ndarray:
        """The share of the weight with a score of at least each cut."""
        return self.weight_from(np.searchsorted(self.scores, cuts)) / self.total

    def share_above(self, scores: np.ndarray) -> np.ndarray:
        """The share of the weight that outranks each score. A tie counts half."""
        low, high = (np.searchsorted(self.scores, scores, side) for side in ("left", "right"))
        return (self.weight_from(low) + self.weight_from(high)) / (2 * self.total)


def tail_sums(values: np.ndarray) -> np.ndarray:
    """The sum of ``values[i:]`` for each i, up to and including their length."""
    return np.append(np.cumsum(values[::-1])[::-1], 0.0)


def ranked_classes(
    scores: np.ndarray,
    is_signal: np.ndarray,
    weights: np.ndarray | None = None,
    groups: np.ndarray | None = None,
) -> tuple[Ranked, Ranked]:
    """The signal's scores and the background's."""
    scores, is_signal = np.asarray(scores), np.asarray(is_signal, bool)
    signal, background = (
        Ranked(scores[rows], *(a if a is None else np.asarray(a)[rows] for a in (weights, groups)))
        for rows in (np.flatnonzero(is_signal), np.flatnonzero(~is_signal))
    )
    return signal, background


def auc(scores: np.ndarray, is_signal: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The chance that a signal event outranks a background event.

    It is NaN if a class has no weight or a score is missing.
    """
    signal, background = ranked_classes(scores, is_signal, weights)
    if not all(part.total and not np.isnan(part.scores[-1]) for part in (signal, background)):
        return np.nan
    if len(background.scores) <= len(signal.scores):
        return float(np.average(signal.share_above(background.scores), weights=background.weights))
    return float(1 - np.average(background.share_above(signal.scores), weights=signal.weights))


def mean_auc(probabilities: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The AUC of each class against the rest, averaged over the classes that occur."""
    n_classes = probabilities.shape[1]
    if n_classes == 2:
        return auc(probabilities[:, 1], y == 1, weights)
    present = np.flatnonzero(np.bincount(y.astype(int), weights, n_classes))
    if len(present) < 2:
        return np.nan
    return float(np.mean([auc(probabilities[:, c], y == c, weights) for c in present]))


def log_loss(probabilities: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The mean of -ln p(true class). A certain mistake costs 34.5, not infinity."""
    truth = probabilities[np.arange(len(y)), y.astype(np.intp, copy=False)].astype(float)
    return float(-np.average(np.log(np.maximum(truth, _LEAST_PROBABILITY)), weights=weights))
