"""Learners × parameters × data sets × training sizes × folds."""

from collections.abc import Iterable
from copy import copy
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ...core.errors import InputError, quoted, warn
from ...core.executors import WorkerLost, workers
from ...core.executors.calls import add_on_version
from ...core.progress import Progress, silent
from .data_sets import Size, data_sets_of
from .fingerprints import fingerprint
from .grid import settings_of
from .placement import threads_here
from .results import DATA, ERROR, FOLD, LEARNER, SIZE, STATUS, cell, results_table
from .scores import AUC, MEASURES
from .store import Record, ResultStore
from .trials import DONE, FAILED, RUNNING, TRAINING_ROWS, WAITING, Fit, Trial, run_fit

MOST_TRIALS = 1_000_000
_MOST_NOTES = 5


class Sweep:
    """A checked plan of ``trials``, which can be watched while it runs. See ``sweep``."""

    def __init__(
        self,
        data: Any,
        grid: Iterable[Any],
        *,
        sizes: Iterable[Size] | None = None,
        folds: int = 5,
        signal: str | None = None,
        seed: int = 0,
    ) -> None:
        self.settings = settings_of(grid)
        self.data_sets = data_sets_of(data, sizes, folds, signal, seed)
        count = len(self.settings) * folds * sum(len(own.sizes) for own in self.data_sets)
        if count > MOST_TRIALS:
            raise InputError(f"The sweep has {count:,} jobs; the most is {MOST_TRIALS:,}.")
        for data_set, setting in product(self.data_sets, self.settings):
            data_set.check_learner(setting.learner)
        self.trials = [
            Trial(number, *rest)
            for number, own in enumerate(self.data_sets)
            for rest in product(range(len(self.settings)), own.sizes, range(folds))
        ]
        #: How many trials the last run found in its store.
        self.resumed = 0
        self._model_notes: dict[str, None] = {}

    def run(self, executor: Any = None, store: Any = None, progress: Progress = silent) -> None:
        """Run the trials that aren't done. ``store`` is a path, or a dict to keep results in."""
        if isinstance(store, str | PathLike):
            store = ResultStore(store)
            store.create()
        keys = {} if store is None else self._resume(store)
        families: dict[Any, list[Trial]] = {}
        for trial in self.trials:
            if trial.state != DONE:
                trial.state, trial.error = WAITING, ""
                family = self.settings[trial.setting].family
                families.setdefault((trial.data, family, trial.size, trial.fold), []).append(trial)
        if not (jobs := list(families.values())):
            return
        fits = [Fit.serving(trials, self.settings) for trials in jobs]
        here = min(threads_here(setting.learner) for setting in self.settings)

        shared = [own.for_local_workers() if executor is None else own for own in self.data_sets]

        def started(job: int) -> None:
            for trial in jobs[job]:
                trial.state = RUNNING

        try:
            with workers(executor, shared, threads_here=here) as session:
                for job, outcome in session.run(run_fit, fits, progress, started):
                    for trial, record in self._records(jobs[job], outcome):
                        if store is not None:
                            store[keys[id(trial)]] = record
        finally:
            for trial in self.trials:
                if trial.state == RUNNING:
                    trial.state = WAITING

    def _resume(self, store: Any) -> dict[int, str]:
        """Take over what the store has, and return the key of each trial by its id."""
        version = add_on_version()
        data = [fingerprint(version, *own.identity()) for own in self.data_sets]
        learners = [fingerprint(setting.learner) for setting in self.settings]
        keys, self.resumed = {}, 0
        for trial in self.trials:
            key = fingerprint(data[trial.data], learners[trial.setting], trial.size, trial.fold)
            keys[id(trial)] = key
            if record := store.get(key):
                scores = {name: record["row"][name] for name in (*MEASURES, TRAINING_ROWS)}
                self._finish(trial, scores, record["notes"])
                self.resumed += 1
        return keys

    def _finish(self, trial: Trial, scores: dict[str, float], notes: list[str]) -> None:
        trial.scores, trial.state = scores, DONE
        if trial.fold == 0:
            self._model_notes |= dict.fromkeys(notes)

    def _records(self, trials: list[Trial], outcome: Any) -> Iterable[tuple[Trial, Record]]:
        """Enter a job's outcome, and yield what is to be stored. A failure never is."""
        if isinstance(outcome, Exception):
            plain = isinstance(outcome, InputError | WorkerLost)
            message = str(outcome) if plain else f"{type(outcome).__name__}: {outcome}"
            for trial in trials:
                trial.error, trial.state = message, FAILED
            return
        results, notes = outcome
        for trial, scores in zip(trials, results, strict=True):
            self._finish(trial, scores, notes)
            yield trial, {"row": self.row(trial), "notes": notes}

    def row(self, trial: Trial) -> dict[str, Any]:
        """A trial's cells by column."""
        data, setting = self.data_sets[trial.data], self.settings[trial.setting]
        return {
            DATA: data.name,
            LEARNER: setting.name,
            **{name: cell(value) for name, value in setting.parameters.items()},
            SIZE: trial.size or data.full_size,
            FOLD: trial.fold + 1,
            **trial.scores,
            STATUS: trial.state,
            ERROR: trial.error,
        }

    def results(self) -> Table:
        """One row per data set, setting, size and fold."""
        return results_table([self.row(trial) for trial in self.trials])

    @property
    def notes(self) -> list[str]:
        """What the user should know: failures, rows that were left out, the models' own notes."""
        notes = [note for data_set in self.data_sets for note in data_set.notes]
        if failed := [trial for trial in self.trials if trial.state == FAILED]:
            first = f"{self.settings[failed[0].setting]}: {failed[0].error}"
            notes.insert(0, f"{len(failed):,} of {len(self.trials):,} jobs failed, first {first}")
        return list(dict.fromkeys([*notes, *sorted(self._model_notes)[:_MOST_NOTES]]))

    def best_learner(self, measure: str = AUC) -> Learner | None:
        """The learner with the best mean at the largest size, of those that finished every fold."""
        if measure not in MEASURES:
            raise InputError(f"The measure must be one of {quoted(MEASURES, 9)}, not {measure!r}.")
        largest = [max(own.sizes, key=lambda size: size or np.inf) for own in self.data_sets]
        values: list[list[float]] = [[] for _ in self.settings]
        for trial in self.trials:
            if trial.size == largest[trial.data]:
                values[trial.setting].append(trial.scores.get(measure, np.nan))
        means = np.mean(values, axis=1) * (1 if MEASURES[measure] else -1)
        if np.isnan(means).all():
            return None
        best = self.settings[int(np.nanargmax(means))]
        learner = copy(best.learner)
        learner.name = str(best)
        return learner


def sweep(
    data: Any,
    grid: Iterable[Any],
    *,
    sizes: Iterable[Size] | None = None,
    folds: int = 5,
    executor: Any = None,
    store: str | Path | None = None,
    signal: str | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> Table:
    """Fit and score every setting, and return a row per data set, setting, size and fold.

    ``data`` is a table or an event source, or a list or dict of them. ``grid`` lists pairs of a
    learner, or its class, and the values to try: ``(Ada2BoostLearner, {"iterations": [10, 99]})``.
    ``sizes`` are numbers of training events, None for all; each holds the smaller ones. A table
    is cross-validated, and a source is sampled ``folds`` times and scored on its test set.

    ``executor`` is None for all local cores, "serial", an ``Executor``, a Dask ``Client``, a
    scheduler's address or a ``Cluster``. The file ``store`` gets each result as it arrives, and
    what it already has for the same data and settings isn't run again. A job that fails gets
    missing scores and its "Error", and the rest go on.
    """
    plan = Sweep(data, grid, sizes=sizes, folds=folds, signal=signal, seed=seed)
    plan.run(executor, store, progress)
    warn(plan.notes)
    return plan.results()
