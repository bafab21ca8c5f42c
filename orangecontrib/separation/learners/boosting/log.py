"""The training log: one row per member."""

from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from ...core.boosting.ensemble import Ada2Ensemble
from ...core.boosting.loop import Round


def _partition_columns(ensemble: Ada2Ensemble, target: DiscreteVariable) -> dict[str, np.ndarray]:
    shares = np.array([factors.shares for factors in ensemble.factors])
    odds = np.array([factors.odds for factors in ensemble.factors])
    cells = [(c, j) for j in range(len(target.values)) for c in range(len(target.values))]
    return {
        f"{what}: {target.values[c]} | predicted {target.values[j]}": tables[:, c, j]
        for what, tables in (("Weight", shares), ("Factor", odds))
        for c, j in cells
    }


def training_log(ensemble: Any, curve: list[Round], target: DiscreteVariable) -> Table:
    """The learning curve, with each tree's leaves or each member's contingency table and factors.

    A table can't hold the infinite factor of a pure partition, which so appears as missing.
    """
    members = np.arange(1, ensemble.size + 1)
    points = {point.members: (point.auc, point.loss) for point in curve}
    aucs, losses = np.array([points.get(member, (None, None)) for member in members], float).T
    events = "Held-out" if all(point.held_out for point in curve) else "Training"
    columns = {"Member": members, f"{events} AUC": aucs, f"{events} log loss": losses}
    if isinstance(ensemble, Ada2Ensemble):
        columns |= _partition_columns(ensemble, target)
    else:
        columns["Leaves"] = np.asarray(ensemble.leaf_counts)
    variables = [
        ContinuousVariable(name, 0 if column.dtype.kind in "iu" else 4)
        for name, column in columns.items()
    ]
    values = np.column_stack(list(columns.values())).astype(float)
    log = Table.from_numpy(Domain(variables), np.where(np.isinf(values), np.nan, values))
    log.name = "Training log"
    return log
