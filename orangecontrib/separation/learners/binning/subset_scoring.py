"""Cross-validated scores of subsets of features, and of subsets of edges."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any, TypeVar

import numpy as np
from Orange.base import Learner, Model
from Orange.classification import MajorityLearner
from Orange.data import Domain, Table
from Orange.regression import MeanLearner

from ...core.executors import job_progress
from ...core.progress import Progress
from ...core.search import Search, Subset, Trial
from ...core.search_scores import LOG_LOSS, Predicted, Score, auc_terms
from ...core.search_strategies import intervals
from ...core.threads import parallel_map
from ...events.groups import group_numbers
from ..stock import fit_any
from .bin_models import BinFitter, class_totals, predicted
from .jobs import Run

Key = TypeVar("Key", bound=Hashable)
#: For each binned column, a bin's first finest bin and the one after its last.
Cell = tuple[tuple[int, int], ...]

_SCORED_TOGETHER = 8
#: By how many standard errors edges must raise the AUC.
SIGNIFICANCE = 2.5


def with_features(data: Table, subset: Subset) -> Table:
    """The table with only the features at these positions."""
    domain = data.domain
    if len(subset) == len(domain.attributes):
        return data
    features = [domain.attributes[position] for position in subset]
    return data.transform(Domain(features, domain.class_vars, domain.metas))


def fit_features(learner: Learner, data: Table, seed: int, progress: Progress) -> Model:
    """The learner's model; without a feature that varies, one that knows only the target."""
    if not any(
        np.nanmin(x, initial=np.inf) < np.nanmax(x, initial=-np.inf) for x in _columns(data)
    ):
        learner = MajorityLearner() if data.domain.has_discrete_class else MeanLearner()
    return fit_any(learner, data, seed, progress, keep_ids=False)


def _columns(data: Table) -> Iterator[np.ndarray]:
    return (data.get_column(index) for index in range(len(data.domain.attributes)))


@dataclass(frozen=True)
class Folds:
    """What every fit of a search needs. For edges, ``positions`` has each row's finest bins."""

    data: Table
    numbers: np.ndarray
    fitter: BinFitter
    positions: Sequence[np.ndarray] = ()

    @property
    def count(self) -> int:
        return int(self.numbers.max()) + 1

    def rows_in(self, cell: Cell | None) -> np.ndarray:
        """A mask of the rows in a bin. None stands for those that are in no bin."""
        if cell is None:
            return np.min(self.positions, axis=0) < 0
        inside = np.ones(len(self.data), bool)
        for position, (start, stop) in zip(self.positions, cell, strict=True):
            inside &= (position >= start) & (position < stop)
        return inside


def _feature_job(folds: Folds, item: tuple[Subset, int]) -> Predicted:
    data, tested = with_features(folds.data, item[0]), folds.numbers == item[1]
    training = data[np.flatnonzero(~tested)]
    model = fit_features(folds.fitter.learner, training, folds.fitter.seed, job_progress())
    return predicted(model, data[np.flatnonzero(tested)])


def _cell_job(folds: Folds, item: tuple[Cell, int, np.ndarray | None]) -> Predicted | None:
    """The predictions of a bin's rows in a fold, or None if the overall model makes them."""
    cell, fold, overall_weights = item
    inside, tested = folds.rows_in(cell), folds.numbers == fold
    test_rows = np.flatnonzero(inside & tested)
    if not len(test_rows) or inside.all():
        return None
    fitter = replace(folds.fitter, overall_weights=overall_weights)
    fitted = fitter.fit_table(folds.data[np.flatnonzero(inside & ~tested)], job_progress())
    if fitted.model is None:
        return None
    return predicted(fitted.model, folds.data[test_rows], fitted.shift)


class Scoring:
    """Runs the fits, and gives each subset its fitness: the score, signed so more is better."""

    def __init__(self, folds: Folds, score: Score, run: Run, progress: Progress) -> None:
        self.folds, self.score, self.run, self.progress = folds, score, run, progress
        self.n_folds = folds.count

    def _by_fold(
        self, job: Callable[[Folds, Any], Any], keys: Sequence[Key], *per_fold: Sequence[Any]
    ) -> Iterator[tuple[Key, list[Any]]]:
        """Each key with its job's results in the order of the folds, as soon as all are there."""
        folds = range(self.n_folds)
        items = [(key, k, *(extra[k] for extra in per_fold)) for key in keys for k in folds]
        arrived: dict[int, dict[int, Any]] = defaultdict(dict)
        for index, result in self.run(job, items, self.progress):
            position, fold = divmod(index, self.n_folds)
            arrived[position][fold] = result
            if len(arrived[position]) == self.n_folds:
                results = arrived.pop(position)
                yield keys[position], [results[k] for k in folds]

    def __call__(self, subsets: Sequence[Subset]) -> Iterator[tuple[Subset, float]]:
        for subset, parts in self._by_fold(_feature_job, subsets):
            yield subset, self.score.sign * self.score.measure(Predicted.pooled(parts))

    def choice(self, found: Search, progress: Progress) -> Trial:
        """The trial to return."""
        return found.best


class EdgeScoring(Scoring):
    """Fits each bin once per fold, and shares it between all subsets of edges that make it.

    ``sizes`` is the number of candidate edges of each binned column.
    """

    def __init__(
        self, folds: Folds, score: Score, run: Run, progress: Progress, sizes: Sequence[int]
    ) -> None:
        super().__init__(folds, score, run, progress)
        self.sizes = sizes
        self.cost_score = score if score.additive else LOG_LOSS
        self.costs: dict[Cell | None, float] = {}
        self.ranked: dict[Cell | None, Predicted] = {}
        data = folds.data
        self.tested = [np.flatnonzero(folds.numbers == k) for k in range(self.n_folds)]
        everything = tuple(range(len(data.domain.attributes)))
        ((_, self.overall),) = self._by_fold(_feature_job, [everything])
        self.weight = sum(part.weight for part in self.overall)
        total = folds.fitter.overall_weights
        self.overall_weights = [
            None if total is None else np.maximum(total - class_totals(data[rows])[1], 0)
            for rows in self.tested
        ]
        self._keep(None, [None] * self.n_folds)

    def _keep(self, cell: Cell | None, parts: Sequence[Any]) -> None:
        """Remember a bin's part of the score."""
        inside = self.folds.rows_in(cell)
        rows = Predicted.pooled(
            [
                own or overall.take(inside[tested])
                for own, overall, tested in zip(parts, self.overall, self.tested, strict=True)
            ]
        )
        self.costs[cell] = -self.cost_score.sign * self.cost_score.total(rows)
        if not self.score.additive:
            self.ranked[cell] = rows.for_ranking()

    def _fitted(self, cells: Sequence[Cell]) -> Iterator[Cell]:
        for cell, parts in self._by_fold(_cell_job, cells, self.overall_weights):
            self._keep(cell, parts)
            yield cell

    def _cells(self, subset: Subset) -> list[Cell]:
        spans, first = [], 0
        for size in self.sizes:
            bounds = [edge - first + 1 for edge in subset if first <= edge < first + size]
            spans.append(list(pairwise([0, *bounds, size + 1])))
            first += size
        return list(product(*spans))

    def _fitness(self, subset: Subset) -> tuple[Subset, float]:
        cells = [None, *self._cells(subset)]
        if self.score.additive:
            return subset, -sum(self.costs[cell] for cell in cells) / self.weight
        return subset, self.score.measure(Predicted.pooled([self.ranked[c] for c in cells]))

    def __call__(self, subsets: Sequence[Subset]) -> Iterator[tuple[Subset, float]]:
        users: dict[Cell, list[Subset]] = defaultdict(list)
        lacking: Counter[Subset] = Counter()
        for subset in subsets:
            for cell in self._cells(subset):
                if cell not in self.costs:
                    users[cell].append(subset)
                    lacking[subset] += 1
        ready = [subset for subset in subsets if not lacking[subset]]
        for start in range(0, len(ready), _SCORED_TOGETHER):
            yield from parallel_map(self._fitness, ready[start : start + _SCORED_TOGETHER])
            self.progress(0)
        for cell in self._fitted(list(users)):
            lacking.subtract(users[cell])
            yield from (self._fitness(subset) for subset in users[cell] if not lacking[subset])

    def _auc_terms(self, subset: Subset) -> np.ndarray:
        cells, order = [None, *self._cells(subset)], np.concatenate(self.tested)
        rows = np.concatenate([order[self.folds.rows_in(cell)[order]] for cell in cells])
        terms = np.empty(len(rows))
        terms[rows] = auc_terms(Predicted.pooled([self.ranked[cell] for cell in cells]))
        return terms

    def choice(self, found: Search, progress: Progress) -> Trial:
        """By AUC, the best edges that beat none by more than chance would."""
        ranking = found.ranking()
        if self.score.additive or not ranking[0].subset:
            return ranking[0]
        plain = next(trial for trial in ranking if not trial.subset)
        plain_terms, groups = self._auc_terms(()), group_numbers(self.folds.data)
        for trial in ranking[: ranking.index(plain)]:
            gaps = self._auc_terms(trial.subset) - plain_terms
            error = np.linalg.norm(gaps if groups is None else np.bincount(groups, gaps))
            if trial.fitness - plain.fitness > SIGNIFICANCE * error:
                return trial
            progress(1)
        return plain

    def interval_costs(self) -> np.ndarray:
        """The cost of every bin that the edges of the one binned column allow."""
        (size,) = self.sizes
        spans = intervals(size)
        for _ in self._fitted([(span,) for span in spans if (span,) not in self.costs]):
            pass
        costs = np.full((size + 2, size + 2), np.inf)
        for span in spans:
            costs[span] = self.costs[(span,)]
        return costs
