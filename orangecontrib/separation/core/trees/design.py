"""Decides which columns the trees get, from a sample of the training events."""

import numpy as np

from ..labelled import Labelled
from ..threads import parallel_map
from .columns import learn_columns
from .oblique import with_oblique_columns
from .pool import Pool
from .recipe import PILOT, SMALL, TUNE
from .selection import Selection
from .training import Design, train

_MOST_INPUTS = 48
_PILOT_ROWS = 5_000


def _merit(codes: np.ndarray, levels: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's χ² against the class, in up to eight bins of ``codes[column, row]``."""
    n_classes = int(y.max()) + 1
    cell = y.astype(np.intp) * 8
    counts = np.array(
        [
            np.bincount(
                cell + (column >> max(0, int(n - 1).bit_length() - 3)), minlength=8 * n_classes
            )
            for column, n in zip(codes, levels, strict=True)
        ]
    ).reshape(len(codes), n_classes, 8)
    expected = counts.sum(1, keepdims=True) * counts.sum(2, keepdims=True) / len(y)
    return ((counts - expected) ** 2 / (expected + 1)).sum((1, 2)) + 1e-3


def designs(
    events: Labelled, pool: Selection, sample: Selection, seed: int
) -> list[tuple[Design, Pool]]:
    """The plain columns and, if there are two or more, those with the oblique ones added.

    Each comes with the sample in its codes.
    """
    encoder = learn_columns(events, pool.rows, sample.rows)
    coded = Pool.of(events, sample, encoder, learnt=True)
    codes = coded.columns(slice(None))
    merit = _merit(codes, encoder.levels, coded.y)
    plain = Design(encoder, merit), coded
    twins = encoder.numeric[encoder.numeric[:, 4] > 0, 0] + 1
    candidates = np.setdiff1d(np.flatnonzero(encoder.levels > 1), twins)
    inputs = np.sort(
        candidates[
            np.argsort(-merit[candidates], kind="stable")[: TUNE.get("inputs", _MOST_INPUTS)]
        ]
    )
    if len(inputs) < 2 or coded.y.min() == coded.y.max() or TUNE.get("obl") is False:
        return [plain]
    encoder = with_oblique_columns(
        encoder,
        inputs,
        codes[inputs],
        coded.y,
        most=TUNE.get("most", 12),
        triples=TUNE.get("triples", 12 if len(pool) < SMALL else 0),
        random=np.random.default_rng(seed),
    )
    coded = coded.extended(encoder)
    extra = slice(len(merit), None)
    merit = np.concatenate([merit, _merit(coded.columns(extra), encoder.levels[extra], coded.y)])
    return [plain, (Design(encoder, merit), coded)]


def piloted(
    candidates: list[tuple[Design, Pool]],
    priors: np.ndarray,
    events: Labelled,
    held: Selection,
    seed: int,
) -> Design:
    """The design that does better in a short fit on its sample."""
    if len(candidates) == 1 or not len(held) or TUNE.get("obl"):
        return candidates[-1][0]
    step = 1 + len(held) // _PILOT_ROWS
    held = Selection(held.rows[::step], held.weights[::step])

    def loss(candidate: tuple[Design, Pool]) -> float:
        design, sample = candidate
        held_out = Pool.of(events, held, design.encoder, learnt=False)
        _, curve = train(design, PILOT, priors, lambda: sample, held_out, seed=seed)
        return min(point.loss or 0 for point in curve)

    plain, oblique = parallel_map(loss, candidates)
    TUNE["ratio"] = round(oblique / plain, 4)
    return candidates[oblique < 0.995 * plain][0]
