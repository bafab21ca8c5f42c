"""Measures several models side by side, overall and along a column."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from Orange.base import Model
from Orange.data import Table
from Orange.evaluation import Results

from ...core.errors import InputError
from ...core.progress import Progress, part_of, silent
from ...core.significance import Observation
from ..binning.discretization import Discretization
from .performance import Performance, measure, measure_bins
from .results import model_names, scored_results
from .scored import Scored


class Comparison(NamedTuple):
    """Each model's measures on all events, and in each bin of ``column``."""

    overall: list[Performance]
    column: str
    per_bin: list[list[Performance]]
    notes: list[str]


def scored_sets(
    results: Results | None,
    data: Table | None,
    models: Sequence[Model],
    columns: Sequence[str],
    signal: str | None,
    progress: Progress = silent,
) -> list[Scored]:
    """The scores of each evaluated model, then those of the models and columns on ``data``."""
    sets = []
    if results is not None:
        for index in range(max(1, len(model_names(results)))):
            progress(0)
            sets.append(scored_results(results, index, signal, with_model=False))
    if data is not None:
        for number, model in enumerate(models):
            step = part_of(progress, number / len(models), (number + 1) / len(models))
            step(0)
            sets.append(Scored.from_model(model, data, signal, progress=step))
        sets += [Scored.from_column(data, column, signal) for column in columns]
    return sets


def _bins(data: Table, column: str, n_bins: int) -> Discretization | str:
    if column in data.domain and data.domain[column].is_continuous:
        return Discretization.equal_frequency(data, column, n_bins)
    return column


def compare(
    sets: Sequence[Scored],
    recall: float,
    observation: Observation,
    column: str | None = None,
    n_bins: int = 5,
    progress: Progress = silent,
) -> Comparison:
    """Measure each set. A numeric ``column`` is cut into bins with equally many events."""
    overall, per_bin, notes = [], [], []
    for number, scored in enumerate(sets):
        progress(number / len(sets))
        overall.append(measure(scored, recall, observation))
        notes += [*filter(None, [scored.leak]), *scored.notes]
    try:
        if column:
            by = _bins(sets[0].data, column, n_bins)
            for scored in sets:
                progress(1)
                per_bin.append(measure_bins(scored, by, recall, observation))
                if count := np.count_nonzero(np.isnan(scored.data.get_column(column))):
                    notes.append(f"{count:,} rows without a value of '{column}' are in no bin.")
    except InputError as error:
        per_bin = []
        notes.append(f"Nothing is shown per bin. {error}")
    return Comparison(overall, column or "", per_bin, list(dict.fromkeys(notes)))
