"""How much each original feature matters to a boosted model."""

import numpy as np
from Orange.data import Table

from ...core.errors import InputError
from ...core.progress import Progress, silent
from ..stock import probabilities_of
from ..tables import features_of
from .model import Ada2BoostModel

_SCORED_ROWS = 5000
_VALUES_AT_ONCE = 1 << 22


def feature_importances(
    model: Ada2BoostModel, data: Table | None = None, progress: Progress = silent
) -> dict[str, float]:
    """Each feature's share of the importance.

    The built-in trees know their gain. A base learner may be anything, so there it is how far
    the scores of some rows of ``data`` move when the feature is shuffled among them.
    """
    if model.importances is not None:
        return model.importances
    if data is None or not len(data):
        raise InputError("With a base learner, importances are measured on data. Give some rows.")
    names = [variable.name for variable in model.domain.attributes]
    random = np.random.default_rng(0)
    size = min(len(data), max(20, _SCORED_ROWS // len(names)))
    rows = data[random.choice(len(data), size, replace=False)].transform(model.domain)
    X, scores = features_of(rows), probabilities_of(model, rows)
    moves = np.zeros(len(names))
    step = max(1, _VALUES_AT_ONCE // X.size)
    for start in range(0, len(names), step):
        progress(start / len(names), "Measuring importances")
        columns = np.arange(start, min(start + step, len(names)))
        shuffled = np.tile(X, (len(columns), 1, 1))
        shuffled[np.arange(len(columns)), :, columns] = np.roll(X[:, columns], 1, axis=0).T
        copies = rows[np.tile(np.arange(size), len(columns))]
        probes = Table.from_numpy(
            rows.domain, shuffled.reshape(-1, len(names)), copies.Y, copies.metas
        )
        moved = probabilities_of(model, probes).reshape(len(columns), size, -1)
        moves[columns] = np.abs(moved - scores).sum(axis=(1, 2))
    return dict(zip(names, map(float, moves / (moves.sum() or 1)), strict=True))
