"""Searches for the best features, or the best edges of bins."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ...core import search_strategies as strategies
from ...core.errors import InputError, check_count, quoted, warn
from ...core.progress import Progress, part_of, silent
from ...core.search import Search, Stopped, Strategy, Subset, Trial, search
from ...core.search_scores import Score, chosen_score
from ...core.splits import fold_numbers, held_out
from ...events.groups import group_numbers
from ..base import SeparationModel
from ..tables import with_known_target
from .base import WrappingLearner
from .bin_models import predicted
from .discretization import Discretization
from .jobs import fitting_jobs
from .search_spaces import EdgeSpace, FeatureSpace
from .selection_result import Selection, trace_table

METHODS = ("exact", "forward", "backward", "evolutionary")

Space = FeatureSpace | EdgeSpace


def _starting_with(subset: Subset, strategy: Strategy) -> Strategy:
    yield [subset]
    yield from strategy


class SelectionLearner(WrappingLearner):
    """Searches at each fit, and fits ``base_learner`` on what it found: ``model.selected``.

    It selects features or, given ``candidates``, edges. Under cross-validation the search is
    repeated in each fold, so the score is fair. ``method`` is by default "exact" for the edges
    of one column and "forward" otherwise. ``score`` is "auc" (the default), "log_loss", "brier"
    or "accuracy"; for regression "mse" (the default) or "mae". ``executor`` is as for ``sweep``.
    """

    name = "Optimize Selection"

    def __init__(
        self,
        base_learner: Learner,
        candidates: Discretization | None = None,
        method: str | None = None,
        *,
        score: str | None = None,
        folds: int = 5,
        speculative_rounds: int = 1,
        population: int = 5,
        generations: int = 30,
        executor: Any = None,
        random_state: int = 0,
    ) -> None:
        super().__init__(base_learner, executor, random_state)
        if isinstance(candidates, Table):
            candidates = Discretization.from_table(candidates)
        if not isinstance(candidates, Discretization | None):
            raise InputError(f"Give the candidate edges as a Discretization, not {candidates!r}.")
        if method not in (None, *METHODS):
            raise InputError(f"There is no method {method!r}. Choose one of {quoted(METHODS)}.")
        check_count("The number of folds", folds, 2)
        check_count("The number of speculative rounds", speculative_rounds, 0)
        check_count("The population", population, 2)
        check_count("The number of generations", generations, 1)
        self.candidates, self.method, self.score, self.folds = candidates, method, score, folds
        self.speculative_rounds = speculative_rounds
        self.population, self.generations = population, generations

    @property
    def chosen_method(self) -> str:
        """The method, with the default filled in."""
        one_column = self.candidates is not None and len(self.candidates.columns) == 1
        return self.method or ("exact" if one_column else "forward")

    def _prepare(self, data: Table) -> tuple[Space, Score]:
        domain, seed = data.domain, self.random_state
        self.check_table(data)
        score = chosen_score(self.score, regression=not domain.has_discrete_class)
        space = (
            FeatureSpace(self.base_learner, domain, seed)
            if self.candidates is None
            else EdgeSpace(self.base_learner, domain, seed, self.candidates)
        )
        space.check_size(data, self.chosen_method, score)
        return space, score

    def _strategy(self, n: int, scoring: Any) -> Strategy:
        method, rounds = self.chosen_method, self.speculative_rounds
        if method == "exact":
            return strategies.exact(n, scoring.interval_costs, scoring.score.additive, rounds)
        if method == "evolutionary":
            return strategies.evolutionary(n, self.population, self.generations, self.random_state)
        greedy = (strategies.forward if method == "forward" else strategies.backward)(n, rounds)
        # The model without edges is fitted anyway, and often the best.
        return greedy if self.candidates is None else _starting_with((), greedy)

    def _search(
        self,
        data: Table,
        space: Space,
        score: Score,
        progress: Progress,
        report: Callable[[Table], object] | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> tuple[Search, Trial]:
        n, method = len(space.names), self.chosen_method
        most_rounds = 2 + (self.generations if method == "evolutionary" else n)
        rounds, scoring = 0, None

        def heard(done: float, message: str = "", /) -> None:
            share = (rounds + done) / most_rounds
            if method == "exact":
                share = len(getattr(scoring, "costs", ())) / ((n + 1) * (n + 2) / 2)
            progress(min(share, 1), message)
            if rounds and should_stop and should_stop():
                raise Stopped

        def round_done(found: Search) -> None:
            nonlocal rounds
            rounds += 1
            if report:
                report(trace_table(found, score, space.names))

        numbers = fold_numbers(data.Y, group_numbers(data), self.folds, self.random_state)
        folds = space.folds(data, numbers)
        with fitting_jobs(self.executor_for(data.domain, len(data)), folds) as run:
            scoring = space.scoring(folds, score, run, heard)
            found = search(self._strategy(n, scoring), scoring, round_done)
        return found, scoring.choice(found, progress)

    def fit_table(self, data: Table, progress: Progress) -> SeparationModel:
        space, score = self._prepare(data)
        _, best = self._search(data, space, score, part_of(progress, 0, 0.95))
        model = space.fit(data, best.subset, part_of(progress, 0.95, 1))
        model.selected = space.selected(best.subset)
        return model

    def select(
        self,
        data: Table,
        test_fraction: float = 0.2,
        progress: Progress = silent,
        report: Callable[[Table], object] | None = None,
        should_stop: Callable[[], bool] | None = None,
    ) -> Selection:
        """Search on all but ``test_fraction`` of the rows, and judge the result on those.

        ``report`` hears the trace after each round. Once ``should_stop`` returns true, the
        search ends with the best subset so far.
        """
        if not isinstance(test_fraction, Real) or not 0 <= test_fraction < 1:
            raise InputError(f"The test fraction must be from 0 to below 1, not {test_fraction!r}.")
        progress(0)
        data, notes = with_known_target(data, regression=True)
        space, score = self._prepare(data)
        classes = data.Y.astype(int) if data.domain.has_discrete_class else np.zeros(len(data), int)
        unseen = held_out(classes, group_numbers(data), test_fraction, self.random_state)
        seen = data[np.flatnonzero(~unseen)] if unseen.any() else data
        searching = part_of(progress, 0, 0.95)
        found, best = self._search(seen, space, score, searching, report, should_stop)
        trace = trace_table(found, score, space.names)
        if found.stopped:
            notes.append("The search was stopped. This is the best that it had found.")
        if found.best.subset and not best.subset:
            notes.append("No edges are selected: none raise the AUC by more than chance does.")
        if not best.subset and self.candidates is None:
            notes.append("No feature that was tried scores better than none.")
        selected, value = space.selected(best.subset), score.sign * best.fitness
        result = Selection(selected, value, score.name, trace, found.stopped, notes=notes)
        test = data[np.flatnonzero(unseen)]
        if len(test) and (not test.has_weights() or test.W.any()):
            ending = part_of(progress, 0.95, 0.95)
            scores = {
                subset: score.measure(predicted(space.fit(seen, subset, ending), test))
                for subset in {best.subset, space.baseline}
            }
            if not np.isnan(chosen := scores[best.subset]):
                result = replace(
                    result, unseen_score=chosen, unseen_baseline=scores[space.baseline]
                )
        progress(1)
        return result


def _selection(data: Table, *arguments: Any, **options: Any) -> Selection:
    steering = ("test_fraction", "progress", "report", "should_stop")
    for_select = {name: options.pop(name) for name in steering if name in options}
    result = SelectionLearner(*arguments, **options).select(data, **for_select)
    warn(result.notes)
    return result


def select_features(
    data: Table, learner: Learner, method: str = "forward", **options: Any
) -> Selection:
    """The features with which ``learner`` scores best: "forward", "backward" or "evolutionary".

    The options are those of ``SelectionLearner`` and of its ``select``.
    """
    return _selection(data, learner, None, method, **options)


def select_edges(
    data: Table, learner: Learner, candidates: Discretization, method: str = "exact", **options: Any
) -> Selection:
    """Those of the candidates' edges with which one model per bin scores best, possibly none.

    "exact" finds the optimum of every score but the AUC, for which it is at least as good as
    "forward" and "backward". The other methods and the options are as for ``select_features``.
    """
    if candidates is None:
        raise InputError("Give the candidate edges as a Discretization.")
    return _selection(data, learner, candidates, method, **options)
