"""Decides which columns the trees get, from a sample of the training events."""

import numpy as np

from ..labelled import Labelled
from .columns import learn_columns
from .oblique import with_oblique_columns
from .options import TreeOptions
from .pool import Pool
from .recipe import EFFORTS, SMALL, pilot_recipe, planned_members
from .selection import Selection
from .training import Design, train

_MOST_INPUTS = 48
#: With fewer rows for each input, the directions would fit the noise.
_ROWS_PER_INPUT = 40
_EIGENVECTORS = 12
_TRIPLES = 26
_PILOT_ROWS = 7_000
#: The lead in loss that oblique columns need. Plain ones catch up on a pool far above the sample.
_LEAD_IF_SMALL, _LEAD_IF_LARGE = 0.003, 0.02
_MEMBERS_WORTH_A_PILOT = 50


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
    events: Labelled, pool: Selection, sample: Selection, options: TreeOptions
) -> list[tuple[Design, Pool]]:
    """The plain columns and, if there are two or more, those with the oblique ones added.

    Each comes with the sample in its codes.
    """
    encoder = learn_columns(events, pool.rows, sample.rows, EFFORTS[options.effort])
    coded = Pool.of(events, sample, encoder, learnt=True)
    codes = coded.columns(slice(None))
    merit = _merit(codes, encoder.levels, coded.y)
    plain = Design(encoder, merit), coded
    twins = encoder.numeric[encoder.numeric[:, 3] > 0, 0] + 1
    candidates = np.setdiff1d(np.flatnonzero(encoder.levels > 1), twins)
    n_inputs = min(_MOST_INPUTS, max(2, len(sample) // _ROWS_PER_INPUT))
    inputs = np.sort(candidates[np.argsort(-merit[candidates], kind="stable")[:n_inputs]])
    if len(inputs) < 2 or coded.y.min() == coded.y.max():
        return [plain]
    encoder = with_oblique_columns(
        encoder,
        inputs,
        codes[inputs],
        coded.y,
        most=_EIGENVECTORS,
        triples=_TRIPLES if len(pool) < SMALL else 0,
        random=np.random.default_rng(options.seed),
    )
    coded = coded.extended(encoder)
    extra = slice(len(merit), None)
    merit = np.concatenate([merit, _merit(coded.columns(extra), encoder.levels[extra], coded.y)])
    return [plain, (Design(encoder, merit), coded)]


def pilot_losses(
    candidates: list[tuple[Design, Pool]],
    priors: np.ndarray,
    events: Labelled,
    held: Selection,
    seed: int,
) -> np.ndarray:
    """Each design's least held-out loss in a short fit on its sample."""
    if len(candidates) == 1 or not len(held):
        return np.zeros(2)
    held = held.thinned(_PILOT_ROWS)
    losses = []
    for design, sample in candidates:
        held_out = Pool.of(events, held, design.encoder, learnt=False)
        recipe = pilot_recipe(sample.size, design.encoder.n_columns)
        _, curve = train(design, recipe, priors, lambda: sample, held_out, seed=seed)  # noqa: B023
        losses.append(min(point.loss or 0 for point in curve))
    return np.array(losses)


def is_oblique_better(losses: np.ndarray, n_held: int, *, small: bool) -> bool:
    """Whether the pilots show that the oblique columns are worth their time and their risk."""
    lead = _LEAD_IF_SMALL if small else _LEAD_IF_LARGE
    return bool(losses[1] < (1 - lead - 0.5 / max(n_held, 1) ** 0.5) * losses[0])


def chosen_design(
    candidates: list[tuple[Design, Pool]],
    priors: np.ndarray,
    events: Labelled,
    held: Selection,
    options: TreeOptions,
    *,
    small: bool,
) -> Design:
    """The better design by a pilot or, where there is no time for one, by its best column."""
    (plain, _), (oblique, _) = candidates[0], candidates[-1]
    if options.effort == "fast" and planned_members(options) < _MEMBERS_WORTH_A_PILOT:
        return oblique if oblique.merit.max() > 1.25 * plain.merit.max() else plain
    losses = pilot_losses(candidates, priors, events, held, options.seed)
    return oblique if is_oblique_better(losses, min(len(held), _PILOT_ROWS), small=small) else plain
