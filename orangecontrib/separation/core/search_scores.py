"""The scores that a search can optimise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .errors import InputError, quoted
from .roc import auc, log_loss, mean_auc, ranked_classes


@dataclass(frozen=True)
class Predicted:
    """Predictions beside the truth: a column per class, or one value per row for regression."""

    predictions: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None

    @classmethod
    def pooled(cls, parts: Sequence["Predicted"]) -> "Predicted":
        """All rows of the parts."""
        weights = [part.weights for part in parts if part.weights is not None]
        return cls(
            np.concatenate([part.predictions for part in parts]),
            np.concatenate([part.y for part in parts]),
            np.concatenate(weights) if weights else None,
        )

    def take(self, rows: np.ndarray) -> "Predicted":
        """The rows at the given indices or mask."""
        weights = None if self.weights is None else self.weights[rows]
        return Predicted(self.predictions[rows], self.y[rows], weights)

    def for_ranking(self) -> "Predicted":
        """What the AUC needs of class probabilities, in a fifth of the memory."""
        n_classes = self.predictions.shape[1]
        scores = self.predictions[:, 1] if n_classes == 2 else self.predictions
        classes = self.y.astype(np.min_scalar_type(n_classes))
        return Predicted(scores.astype(np.float32), classes, self.weights)

    @property
    def weight(self) -> float:
        """The total weight of the rows."""
        return float(len(self.y) if self.weights is None else self.weights.sum())

    def mean(self, values: np.ndarray) -> float:
        """The weighted mean of a value per row."""
        return float(np.average(values, weights=self.weights))


def _auc(rows: Predicted) -> float:
    if rows.predictions.ndim == 1:
        return auc(rows.predictions, rows.y == 1, rows.weights)
    return mean_auc(rows.predictions, rows.y, rows.weights)


def auc_terms(rows: Predicted) -> np.ndarray:
    """Each row's part in the error of the AUC (DeLong et al. 1988), of rows ``for_ranking``.

    For two models of the same rows, the squared differences sum to the variance of their gap.
    """
    weights = np.ones(len(rows.y)) if rows.weights is None else rows.weights
    if rows.predictions.ndim == 1:
        columns = {1: rows.predictions}
    else:
        columns = {c: rows.predictions[:, c] for c in np.unique(rows.y[weights > 0])}
    terms = np.zeros(len(rows.y))
    for value, scores in columns.items():
        is_signal = rows.y == value
        signal, background = ranked_classes(scores, is_signal, rows.weights)
        for own, other, sign in ((is_signal, background, -1), (~is_signal, signal, 1)):
            places, shares = other.share_above(scores[own]), weights[own] / weights[own].sum()
            terms[own] += sign * shares * (places - shares @ places)
    return terms / len(columns)


def _log_loss(rows: Predicted) -> float:
    return log_loss(rows.predictions, rows.y, rows.weights)


def _brier(rows: Predicted) -> float:
    truth = rows.y[:, None] == np.arange(rows.predictions.shape[1])
    return rows.mean(np.square(rows.predictions - truth).sum(axis=1))


def _accuracy(rows: Predicted) -> float:
    return rows.mean(rows.predictions.argmax(axis=1) == rows.y)


def _squared_error(rows: Predicted) -> float:
    return rows.mean(np.square(rows.predictions - rows.y))


def _absolute_error(rows: Predicted) -> float:
    return rows.mean(np.abs(rows.predictions - rows.y))


@dataclass(frozen=True)
class Score:
    """A measure of predictions. ``sign`` is 1 if higher is better, and -1 if lower is.

    An ``additive`` score is a mean over the rows, so each bin's part of it stands by itself.
    """

    name: str
    measure: Callable[[Predicted], float]
    sign: int
    additive: bool = True
    regression: bool = False

    def total(self, rows: Predicted) -> float:
        """The weighted sum over the rows, of an additive score."""
        return self.measure(rows) * rows.weight if rows.weight else 0.0


AUC = Score("AUC", _auc, 1, additive=False)
LOG_LOSS = Score("Log loss", _log_loss, -1)
MSE = Score("MSE", _squared_error, -1, regression=True)
SCORES = {
    "auc": AUC,
    "log_loss": LOG_LOSS,
    "brier": Score("Brier score", _brier, -1),
    "accuracy": Score("Accuracy", _accuracy, 1),
    "mse": MSE,
    "mae": Score("MAE", _absolute_error, -1, regression=True),
}


def chosen_score(name: str | None, regression: bool) -> Score:
    """The score of this name; by default the AUC, or for regression the mean squared error."""
    if name is None:
        return MSE if regression else AUC
    fitting = {key: score for key, score in SCORES.items() if score.regression == regression}
    key = str(name).lower().replace(" ", "_")
    if key not in fitting:
        raise InputError(
            f"'{name}' is no score for a {'numeric' if regression else 'categorical'} target. "
            f"Choose one of {quoted(fitting)}."
        )
    return fitting[key]
