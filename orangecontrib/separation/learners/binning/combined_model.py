"""A model per bin, and the model of all events behind them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    Variable,
)

from ...core.threads import parallel_map, thread_limit
from ..stock import refuse_infinity
from ..wrapping import WrappingModel, variables_needed
from .bin_models import FittedBin, has_cut, predictions_of, verdicts_of
from .jobs import FEW_ROWS
from .routing import Routing

OWN, OVERALL = "own", "overall"


class CombinedModel(WrappingModel):
    """Sends each event to the model of its bin, or to ``overall`` if the bin has none.

    ``members``, ``shifts`` and ``reasons`` have an entry for each of ``routing.labels``.
    ``counts`` has the training events per bin and class, and a last row for those of no bin.
    """

    row_filter: str | None = None

    def __init__(
        self,
        domain: Domain,
        routing: Routing,
        overall: Model,
        bins: Sequence[FittedBin],
        counts: np.ndarray,
    ) -> None:
        super().__init__(domain)
        self.routing, self.overall, self.counts = routing, overall, counts
        self.members = [fitted.model for fitted in bins]
        self.shifts = [fitted.shift for fitted in bins]
        self.reasons = [fitted.reason for fitted in bins]

    def required_variables(self) -> Sequence[Variable]:
        return [*self.routing.variables, *variables_needed(self.overall)]

    def notes_on(self, data: Table) -> list[str]:
        """Sentences that count the events of a kind that training did not see."""
        notes = self.routing.range_notes(data)
        if unknown := np.count_nonzero(self.routing.bins_of(data) < 0):
            notes.append(
                f"{unknown:,} of {len(data):,} events have no known value of "
                f"'{self.routing.name}'. The overall model scored them."
            )
        return notes

    def predict_storage(self, data: Table) -> Any:
        refuse_infinity(self.overall, data)
        target = self.domain.class_var
        has_own = np.array([*(member is not None for member in self.members), False])
        bins = self.routing.bins_of(data)
        bins = np.where(has_own[bins], bins, -1)
        result = np.empty((len(data), len(target.values)) if target.is_discrete else len(data))
        verdicts = np.empty(len(data)) if has_cut(self.overall) else None

        def fill(number: int) -> None:
            rows = np.flatnonzero(bins == number)
            part = data if len(rows) == len(data) else data[rows]
            model = self.overall if number < 0 else self.members[number]
            result[rows] = predictions_of(model, part, None if number < 0 else self.shifts[number])
            if verdicts is not None and model is not None:
                verdicts[rows] = verdicts_of(model, part)

        with thread_limit(1 if len(data) <= FEW_ROWS else None):
            parallel_map(fill, np.flatnonzero(np.bincount(bins + 1)) - 1)
        return result if verdicts is None else (verdicts, result)

    def summary(self) -> Table:
        """A row per bin: its training events, the model that it uses, and if not its own, why."""
        labels, reasons = [*self.routing.labels, "unknown"], [*self.reasons, "no value"]
        rows = len(labels) - (not self.counts[-1].any())
        target = self.domain.class_var
        classes = target.values if target.is_discrete else ()
        domain = Domain(
            [
                ContinuousVariable(name, number_of_decimals=0)
                for name in ("Events", *(f"Events: {value}" for value in classes))
            ],
            None,
            [
                StringVariable("Bin"),
                DiscreteVariable("Model", (OWN, OVERALL)),
                StringVariable("Reason"),
            ],
        )
        counts = np.column_stack([self.counts.sum(axis=1), self.counts[:, : len(classes)]])
        metas = [[a, float(bool(why)), why] for a, why in zip(labels, reasons, strict=True)]
        table = Table.from_numpy(domain, counts[:rows], metas=np.array(metas[:rows], object))
        table.name = f"Bins of {self.routing.name}"
        return table
