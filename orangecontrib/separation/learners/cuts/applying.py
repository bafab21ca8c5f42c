"""Adds the score and the verdict to a table."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from Orange.base import Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from ...core.errors import warn
from ...core.progress import Progress, silent
from ..metas import with_metas
from .threshold import Threshold
from .verdicts import OUTSIDE, SCORE, VERDICT, Judge

if TYPE_CHECKING:
    from ...events.source import EventSource

#: A table made from an event source holds at most this many values, which is about 400 MB.
MOST_VALUES = 50_000_000


class Applied(NamedTuple):
    """All rows with their score and verdict, and the rows that are signal."""

    data: Table
    selected: Table


def judge_table(judge: Judge, data: Table, progress: Progress = silent) -> Applied:
    """Add what ``judge`` finds as metas. Every column, weight and row id stays."""
    domain = data.domain
    judged = judge(data, progress)
    verdict = judge.classes.copy(compute_value=None, name=get_unique_names(domain, VERDICT))
    added: list[tuple[Variable, np.ndarray]] = [(verdict, judged.verdicts)]
    if judge.model is not None:
        added.insert(0, (ContinuousVariable(get_unique_names(domain, SCORE)), judged.scores))
    if names := judge.filter_columns([variable.name for variable in domain]):
        from ...events.conversion import to_arrow

        read = to_arrow(data.transform(Domain([], None, [domain[name] for name in names])))
        marker = DiscreteVariable(get_unique_names(domain, OUTSIDE), ("False", "True"))
        added.append((marker, judge.outside_filter(read).astype(float)))
    table = with_metas(data, added)
    return Applied(table, table[np.flatnonzero(judged.selected)])


def judge_source(
    judge: Judge, source: "EventSource", progress: Progress = silent
) -> tuple[Table | None, Table | None]:
    """Like ``judge_table``, but None stands for a table that would exceed ``MOST_VALUES``."""
    n_events, most = source.n_events, MOST_VALUES // len(source.domain)
    everything, selected = [], []
    for chunk in source.chunks():
        progress(judge.tally.events / n_events)
        applied = judge_table(judge, chunk)
        if n_events <= most:
            everything.append(applied.data)
        selected.append(applied.selected)
        if judge.tally.selected > most:
            selected.clear()
    if n_events > most:
        unsent = "Data stays" if selected else "Data and Selected Data stay"
        note = f"{unsent} empty: over {most:,} such rows are too many. Write them to a file."
        judge.tally.add_notes([note])
    return (
        Table.concatenate(everything) if everything else None,
        Table.concatenate(selected) if selected else None,
    )


def apply_threshold(
    data: Table,
    threshold: Threshold | None = None,
    model: Model | None = None,
    column: str | None = None,
) -> Applied:
    """Cut on the scores of ``model``, or on those in ``column``. The data needs no labels.

    With neither, the scores come from the column or the model that the cut was chosen on.
    """
    judge = Judge.for_data(data, threshold, model, column)
    applied = judge_table(judge, data)
    warn(judge.tally.notes)
    return applied
