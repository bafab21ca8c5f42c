"""What a search for features or edges found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from ...core.errors import InputError, quoted
from ...core.search import Search
from ...core.search_scores import Score
from .discretization import Discretization
from .subset_scoring import with_features


def trace_table(found: Search, score: Score, names: Sequence[str]) -> Table:
    """A row per subset that was scored, in the order of the search."""
    fitness = np.array([trial.fitness for trial in found.trials])
    fitness[np.isinf(fitness)] = np.nan
    columns = [
        [trial.round for trial in found.trials],
        [len(trial.subset) for trial in found.trials],
        score.sign * fitness,
        score.sign * np.fmax.accumulate(fitness),
    ]
    texts = [[", ".join(names[at] for at in trial.subset) or "none"] for trial in found.trials]
    domain = Domain(
        [
            *(ContinuousVariable(name, number_of_decimals=0) for name in ("Round", "Size")),
            *(ContinuousVariable(name) for name in (score.name, "Best so far")),
        ],
        None,
        [StringVariable("Selected")],
    )
    table = Table.from_numpy(domain, np.column_stack(columns), metas=np.array(texts, object))
    table.name = "Search trace"
    return table


@dataclass(frozen=True)
class Selection:
    """``selected`` holds the names of the features, or a ``Discretization``.

    ``score`` is cross-validated, but optimistic as the best of many. ``unseen_score`` is from
    rows that the search never saw, and ``unseen_baseline`` is theirs with all features or with
    no edges; both are None if too few rows were set aside.
    """

    selected: Any
    score: float
    score_name: str
    trace: Table = field(repr=False)
    stopped: bool = False
    unseen_score: float | None = None
    unseen_baseline: float | None = None
    notes: Sequence[str] = ()

    def __call__(self, data: Table) -> Table:
        """The table with only the selected features, or with the selected bins as a meta."""
        if isinstance(self.selected, Discretization):
            return self.selected(data, keep_feature=True)
        names = [variable.name for variable in data.domain.attributes]
        if lacking := [name for name in self.selected if name not in names]:
            raise InputError(f"The data lacks the selected features {quoted(lacking)}.")
        return with_features(data, tuple(at for at, n in enumerate(names) if n in self.selected))

    def facts(self) -> list[tuple[str, str]]:
        """The result as labelled lines."""
        if isinstance(self.selected, Discretization):
            chosen, baseline = ("Edges", str(self.selected)), "no edges"
        else:
            chosen, baseline = ("Features", ", ".join(self.selected) or "none"), "all features"
        scores = {
            "in the search (optimistic)": self.score,
            "on unseen rows": self.unseen_score,
            f"on unseen rows with {baseline}": self.unseen_baseline,
        }
        known = {where: value for where, value in scores.items() if value is not None}
        return [chosen, *((f"{self.score_name} {w}", f"{v:#.4g}") for w, v in known.items())]

    def __str__(self) -> str:
        return "\n".join(f"{label}: {text}" for label, text in self.facts())
