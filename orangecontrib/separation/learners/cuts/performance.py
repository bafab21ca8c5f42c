"""The figures by which the field compares classifiers, as rows and as a table."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from ...core.errors import warn
from ...core.measures import UNKNOWN, Estimate, RocCurve
from ...core.significance import Observation
from ..binning.discretization import Discretization
from ..binning.routing import Routing
from .choosing import rows_by_bin
from .scored import Scored

#: The background acceptances at which Bock et al. (2004) compare classifiers.
ACCEPTANCES = (0.01, 0.02, 0.05, 0.1, 0.2)
MEASURES = (
    "AUC",
    *(f"Efficiency at {acceptance}" for acceptance in ACCEPTANCES),
    "Background kept",
    "Best Q",
    "Precision",
    "Significance",
)


class Performance(NamedTuple):
    """One model's measures by name, on all events or on those of one bin."""

    model: str
    bin: str | None
    measures: dict[str, Estimate]


def _measures(curve: RocCurve, recall: float, observation: Observation) -> dict[str, Estimate]:
    kept = curve.at_recall(recall)
    estimates = (
        curve.auc,
        *map(curve.efficiency_at, ACCEPTANCES),
        kept.background,
        curve.at(curve.best_q_cut).q,
        kept.derived(observation.precision),
        kept.derived(observation.significance),
    )
    return dict(zip(MEASURES, estimates, strict=True))


def measure(scored: Scored, recall: float, observation: Observation) -> Performance:
    """The measures on all events."""
    return Performance(scored.name, None, _measures(scored.curve, recall, observation))


def _bin_measures(
    scored: Scored, rows: np.ndarray, recall: float, observation: Observation
) -> dict[str, Estimate]:
    _, is_signal, weights, _ = arrays = scored.arrays(rows)
    if not np.bincount(is_signal, weights, 2).all():
        return dict.fromkeys(MEASURES, UNKNOWN)
    curve = RocCurve(*arrays)
    signal = curve.signal.total / scored.curve.signal.total
    background = curve.background.total / scored.curve.background.total
    its_share = replace(
        observation,
        signal_rate=observation.signal_rate * signal,
        class_ratio=observation.class_ratio * background / signal,
    )
    return _measures(curve, recall, its_share)


def measure_bins(
    scored: Scored, by: Discretization | str, recall: float, observation: Observation
) -> list[Performance]:
    """The measures in each bin, with its own cuts and its share of the observed events.

    They are unknown in a bin that lacks signal or background.
    """
    routing = Routing(by, scored.data)
    return [
        Performance(scored.name, label, _bin_measures(scored, rows, recall, observation))
        for label, rows in zip(routing.labels, rows_by_bin(routing, scored.data), strict=True)
    ]


def performance_table(rows: list[Performance]) -> Table:
    """A column for each measure and one for its standard error, named like ``AUC error``."""
    columns = [f"{name}{suffix}" for name in MEASURES for suffix in ("", " error")]
    labels = ["Model", "Bin"] if any(row.bin is not None for row in rows) else ["Model"]
    table = Table.from_numpy(
        Domain(
            [ContinuousVariable(name) for name in columns], None, [*map(StringVariable, labels)]
        ),
        np.reshape([list(row.measures.values()) for row in rows], (len(rows), len(columns))),
        metas=np.array([row[: len(labels)] for row in rows], object).reshape(-1, len(labels)),
    )
    table.name = "Separation performance"
    return table


def separation_performance(
    scored: Scored | Iterable[Scored],
    recall: float = 0.7,
    observation: Observation | None = None,
    by: Discretization | str | None = None,
) -> Table:
    """One row of measures for each set of scores; with ``by``, for each of its bins.

    The background kept, the precision and the significance hold at the cut for ``recall``.
    """
    observation = observation or Observation()
    rows = []
    for one in [scored] if isinstance(scored, Scored) else scored:
        warn([*one.notes, *filter(None, [one.leak])])
        if by is None:
            rows.append(measure(one, recall, observation))
        else:
            rows += measure_bins(one, by, recall, observation)
    return performance_table(rows)
