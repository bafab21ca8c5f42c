"""Deals events to the models of a cross-validation, so that their cut holds on new events.

A model refitted on all rows is surer than the fold models, and so is their average: a cut
from out-of-fold scores misses its recall on either. Instead, every event is scored by one fold
model, picked by a hash of its features. New events then have the very distribution of scores
that the cut was chosen on, however much the models overfit.
"""

import numpy as np

from .splits import fold_numbers
from .threads import parallel_ranges

#: Features that occur this often are worth learning by heart, so every fold gets copies.
_FREQUENT = 20
#: The most by which ``untie`` moves a probability.
NUDGE = 1e-12
_VALUES_PER_BLOCK = 1 << 16
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def _scrambled(keys: np.ndarray) -> np.ndarray:
    """The output function of SplitMix64. Saved models depend on it: it must never change."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def lots(X: np.ndarray, seed: int) -> np.ndarray:
    """A number in [0, 1) per row that looks random and depends only on the row's features.

    Features count in single precision, so an event draws the same lot from any file format.
    """
    first = np.uint64(seed % 2**32 << 32)
    factors = _scrambled((np.arange(X.shape[1], dtype=np.uint64) + first + 1) * _GOLDEN) | 1
    drawn, step = np.empty(len(X)), max(1, _VALUES_PER_BLOCK // max(1, X.shape[1]))

    def draw(start: int, stop: int) -> None:
        for at in range(start, stop, step):
            rows = slice(at, min(at + step, stop))
            with np.errstate(over="ignore"):
                block = X[rows].astype(np.float32) + np.float32(0)  # Turns -0.0 into 0.0.
            block[np.isnan(block)] = np.inf  # NaN has many bit patterns.
            drawn[rows] = (_scrambled(block.view(np.uint32) @ factors) >> np.uint64(11)) / 2**53

    parallel_ranges(draw, len(X), least=4 * step)
    return drawn


def owners(drawn: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The fold whose model scores each lot. Each fold gets events in proportion to its size."""
    bounds = np.cumsum(sizes)
    return np.searchsorted(bounds[:-1] / bounds[-1], drawn, side="right")


def untie(probabilities: np.ndarray, drawn: np.ndarray, signal: int) -> None:
    """Order events with equal probabilities by lot, in place, so that a cut can part them.

    A tree or a small forest has few different scores, and no cut between them is near the
    wanted recall. The signal's probability moves down, unless it is 0, so a cut inside a tie
    keeps all of that tie on scores that were not moved.
    """
    fresh = drawn * 2**20  # The leading digits have picked the model.
    shift = NUDGE * (fresh - np.floor(fresh))
    shift[probabilities[:, signal] < NUDGE] *= -1
    n_classes = probabilities.shape[1]
    for column in range(n_classes):
        probabilities[:, column] += -shift if column == signal else shift / (n_classes - 1)
    np.clip(probabilities, 0, 1, out=probabilities)


def _frequent(drawn: np.ndarray) -> np.ndarray:
    ordered = np.sort(drawn)
    later = ordered[_FREQUENT - 1 :]
    return np.isin(drawn, np.unique(later[later == ordered[: len(later)]]))


def deal_folds(
    drawn: np.ndarray, y: np.ndarray, groups: np.ndarray | None, folds: int, seed: int
) -> np.ndarray:
    """Each training row's fold: where possible the one whose model scores it later on.

    So even the training data gets scores from models that have not seen it. That is not
    possible for groups, which stay together, or if it left a model without one of the classes.
    """
    if groups is None:
        dealt, frequent = owners(drawn, np.ones(folds)), _frequent(drawn)
        if frequent.any():
            dealt[frequent] = np.random.default_rng(seed).integers(folds, size=frequent.sum())
        counts = np.bincount(y.astype(int) * folds + dealt, minlength=(int(y.max()) + 1) * folds)
        counts = counts.reshape(-1, folds)
        if counts[counts.any(axis=1)].all():
            return dealt
    return fold_numbers(y, groups, folds, seed)


def standing_in(drawn: np.ndarray, tested_by: np.ndarray, sizes: np.ndarray) -> np.ndarray | None:
    """Weights with which out-of-fold scores stand for those of new events; None if all are 1.

    New events with the same features all go to one model. If such features are frequent, the
    copies that this model was tested on count for the others too.
    """
    frequent = _frequent(drawn)
    if not frequent.any():
        return None
    _, kind = np.unique(drawn[frequent], return_inverse=True)
    owned = tested_by[frequent] == owners(drawn[frequent], sizes)
    copies, stand_ins = np.bincount(kind)[kind], np.bincount(kind, owned)[kind]
    weights = np.ones(len(drawn))
    weights[frequent] = np.where(stand_ins > 0, owned * copies / np.maximum(stand_ins, 1), 1)
    return weights
