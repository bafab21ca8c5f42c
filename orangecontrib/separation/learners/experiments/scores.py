"""The measures of a sweep."""

from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import Table

from ...core.errors import InputError
from ...core.measures import RocCurve, q_factor
from ...core.roc import log_loss, mean_auc
from ...core.threshold import lowest_kept
from ..stock import probabilities_of
from ..tables import weights_of

AUC, FIT_TIME = "AUC", "Fit time"
#: Whether more is better, for each measure in the order of the columns.
MEASURES = {
    AUC: True,
    "Efficiency at 1 % background": True,
    "Background at 70 % recall": False,
    "Best Q": True,
    "Log loss": False,
    FIT_TIME: False,
}


def scores_of(model: Model, test: Table, signal: int) -> dict[str, float]:
    """All measures but the fit time. They honour the weights of the test events."""
    probabilities, weights = probabilities_of(model, test), weights_of(test)
    if not np.isfinite(probabilities).all():
        raise InputError("The model gave missing probabilities.")
    curve = RocCurve(probabilities[:, signal], signal == test.Y, weights)
    best_cut = curve.best_q_cut
    values: tuple[Any, ...] = (
        mean_auc(probabilities, test.Y, weights),
        curve.efficiency_at(0.01).value,
        curve.background.share_kept(lowest_kept(curve.signal, 0.7)),
        q_factor(*(float(side.share_kept(best_cut)) for side in (curve.signal, curve.background))),
        log_loss(probabilities, test.Y, weights),
    )
    return {name: float(value) for name, value in zip(MEASURES, values, strict=False)}
